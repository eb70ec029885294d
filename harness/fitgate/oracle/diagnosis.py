"""Name a cause only on evidence: the output matches a mistake, or one change mends it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from fitgate.core.design import Cov, Design
from fitgate.core.input_format import InputFormat
from fitgate.core.quantities import QUANTITIES, Unit
from fitgate.oracle import perturbations, row_evidence
from fitgate.oracle.caller import Caller
from fitgate.oracle.case import INPUTS, Case, Evaluation
from fitgate.oracle.causes import Cause
from fitgate.oracle.mismatch import FITTED
from fitgate.oracle.mistakes import matching_mistake, other_metric
from fitgate.oracle.perturbations import Diagnosis

UNKNOWN: Diagnosis = None, ""

_BY_CONTAINER = {
    "labelled": Cause.INDEX_ALIGNMENT,
    "column y": Cause.BROADCASTING,
    "column predicted": Cause.BROADCASTING,
    "columns": Cause.BROADCASTING,
    "short": Cause.DROPPED_ROWS,
}


def diagnose(caller: Caller, evaluation: Evaluation) -> Diagnosis:
    """The cause of the evaluation's first fault, and a line of advice."""
    if evaluation.faults == (INPUTS,):
        return Cause.MUTATES_INPUT, Cause.MUTATES_INPUT.advice
    inquiry = _Inquiry(caller, evaluation)
    if evaluation.crash:
        return inquiry.crash()
    with np.errstate(all="ignore"):
        return next(filter(None, (step() for step in inquiry.steps)), UNKNOWN)


def _named(cause: Cause | None, advice: str = "") -> Diagnosis | None:
    return (cause, advice or cause.advice) if cause else None


@dataclass
class _Inquiry:
    caller: Caller
    evaluation: Evaluation

    @property
    def steps(self) -> Iterable[Callable[[], Diagnosis | None]]:
        """Where several would explain a fault, the more particular evidence comes first."""
        return (
            self._missing_values,
            self._no_single_answer,
            self._manner,
            self._mistake_in_a_tail,
            self._hard_numbers,
            self._weights,
            self._mistake,
            self._changed_inputs,
            self._single_precision,
            self._intercept,
            self._neighbours,
            self._rows,
            self._small_numbers,
            self._circumstance,
        )

    @property
    def case(self) -> Case:
        return self.evaluation.case

    @property
    def design(self) -> Design:
        return self.case.design

    @property
    def fault(self) -> str:
        return self.evaluation.faults[0]

    def ask(self, design: Design) -> Evaluation:
        input_format = replace(
            self.case.input_format, x_dtype="float64", y_dtype="float64", weights_dtype="float64"
        )
        names = (self.fault,) if self.fault in QUANTITIES else self.case.names
        return self.caller.put(
            replace(self.case, design=design, names=names, input_format=input_format)
        )

    def mended_by(self, **changes: object) -> bool:
        return self._is_right(self.ask(replace(self.design, **changes)))  # type: ignore[arg-type]

    def crash(self) -> Diagnosis:
        assert self.evaluation.crash
        fine_when_plain = not self.evaluation.crash.fatal and self._mended_in(InputFormat())
        if fine_when_plain and self.case.input_format.earlier:
            return Cause.KEEPS_STATE, Cause.KEEPS_STATE.advice
        if fine_when_plain and self._is_integer:
            return Cause.CRASH, f"It works on floats. {Cause.INTEGER_ARITHMETIC.advice}"
        return Cause.CRASH, Cause.CRASH.advice

    def _is_right(self, evaluation: Evaluation) -> bool:
        return evaluation.is_right_about(self.fault)

    def _mended_in(self, input_format: InputFormat) -> bool:
        return input_format != self.case.input_format and self._is_right(
            self.caller.put(replace(self.case, input_format=input_format))
        )

    @property
    def _is_integer(self) -> bool:
        input_format = self.case.input_format
        return {input_format.x_dtype, input_format.y_dtype, input_format.weights_dtype} != {
            "float64"
        }

    def _missing_values(self) -> Diagnosis | None:
        if self.case.complete is None:
            return None
        evaluation = self.ask(self.case.complete)
        if self._is_right(evaluation):
            return _named(Cause.MISSING_VALUES)
        return diagnose(self.caller, evaluation) if evaluation.faults else UNKNOWN

    def _no_single_answer(self) -> Diagnosis | None:
        if self.fault == FITTED:
            return None, "The columns are dependent: raise, or return coefficients that fit."
        wrong = self.evaluation.mismatches[0]
        if (
            self.case.input_format.container == "array"
            and wrong.name == "r2"
            and np.isnan(wrong.right)
        ):
            advice = "The outcome is constant, and its rounded mean leaves noise: test max == min."
            return _named(Cause.CANCELLATION, advice)
        return None

    def _manner(self) -> Diagnosis | None:
        input_format = self.case.input_format
        if not self._mended_in(InputFormat()):
            return UNKNOWN if input_format.container == "short" else None
        if input_format.earlier:
            return _named(Cause.KEEPS_STATE)
        if self._is_integer:
            return _named(Cause.INTEGER_ARITHMETIC)
        if input_format.batch:
            dropped = row_evidence.drops_rows(self.ask, self.evaluation)
            return self._hard_numbers() or _named(
                Cause.DROPPED_ROWS if dropped else Cause.BATCH_AVERAGE
            )
        if input_format.container in _BY_CONTAINER:
            return _named(_BY_CONTAINER[input_format.container])
        return self._changed_inputs() or (
            None,
            "It is right on C-ordered arrays of the same values.",
        )

    def _mistake_in_a_tail(self) -> Diagnosis | None:
        is_tail = QUANTITIES[self.fault].unit is Unit.PROBABILITY
        return self._mistake() if is_tail or self.design.k is not None else None

    def _hard_numbers(self) -> Diagnosis | None:
        found = self._turn(perturbations.towards_tidy(self.design))
        # Cancellation loses digits in any units. A fixed decimal place does not.
        return (found and found[0] is Cause.CANCELLATION and self._small_numbers()) or found

    def _small_numbers(self) -> Diagnosis | None:
        return self._turn(perturbations.enlarging(self.design))

    def _turn(self, choices: Iterable[perturbations.Perturbation]) -> Diagnosis | None:
        return next(filter(None, (each.diagnose(self.ask, self.fault) for each in choices)), None)

    def _weights(self) -> Diagnosis | None:
        weighted = self.design.weights is not None
        return _named(Cause.WEIGHTS) if weighted and self.mended_by(weights=None) else None

    def _mistake(self) -> Diagnosis | None:
        if other := other_metric(self.evaluation):
            return None, f"That is the {other}; if so intended, check it with --as {other}."
        cause, y = matching_mistake(self.evaluation), self.design.y
        # On round numbers, two formulas can give the same value by chance.
        shaken = y + 1e-3 * y.std() * np.random.default_rng(0).standard_normal(y.shape)
        again = cause and matching_mistake(self.ask(replace(self.design, y=shaken)))
        return _named(cause) if again is cause else None

    def _changed_inputs(self) -> Diagnosis | None:
        return _named(Cause.MUTATES_INPUT) if self.evaluation.answers.changed_inputs else None

    def _single_precision(self) -> Diagnosis | None:
        """Noise of float32's size, which doubling the data, being exact, leaves as it is."""
        wrong = self.evaluation.mismatches[0]
        if wrong.digits < 4 or self.case.tolerance.precision == "float32":
            return None
        scaled = partial(np.multiply, 2.0**10)
        again = self.ask(self.design.with_columns(scaled).with_outcome(scaled)).mismatches
        if not again or abs(again[0].digits - wrong.digits) > 0.01:
            return None
        return (
            _named(Cause.PRECISION) if perturbations.is_erratic(self.ask, self.evaluation) else None
        )

    def _intercept(self) -> Diagnosis | None:
        design = self.design
        if not design.intercept:
            return _named(Cause.INTERCEPT) if self.mended_by(intercept=True) else None
        if design.k is not None:
            return None
        x_mean, y_mean = design.X.mean(axis=1, keepdims=True), design.y.mean()
        centred = design.with_columns(lambda X: X - x_mean).with_outcome(lambda y: y - y_mean)
        # A slight error that centring hides is a ridge or a rounding of the intercept.
        gross = self.evaluation.mismatches[0].digits < 2.5
        return _named(Cause.INTERCEPT) if gross and self._is_right(self.ask(centred)) else None

    def _neighbours(self) -> Diagnosis | None:
        wrong = row_evidence.picks_wrong_neighbours(self.ask, self.evaluation)
        return _named(Cause.WRONG_NEIGHBOURS) if wrong else None

    def _rows(self) -> Diagnosis | None:
        if row_evidence.drops_rows(self.ask, self.evaluation):
            return _named(Cause.DROPPED_ROWS)
        return (
            _named(Cause.BATCH_AVERAGE)
            if row_evidence.averages_batches(self.ask, self.evaluation)
            else None
        )

    def _circumstance(self) -> Diagnosis | None:
        robust = self.design.cov is not Cov.CLASSICAL
        if robust and self.mended_by(cov=Cov.CLASSICAL, groups=None):
            return None, f"It is right with classical errors, but not with {self.design.cov}."
        if self.evaluation.mismatches[0].digits > 3 and not self.case.tolerance.rtol:
            return (
                None,
                "The error is small. If the solver is iterative, state its accuracy with --rtol.",
            )
        return None
