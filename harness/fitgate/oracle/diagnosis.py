"""Name a cause only on evidence: the output matches a mistake, or one change mends it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from fitgate.core.design import Design
from fitgate.core.input_format import InputFormat
from fitgate.core.quantities import Unit
from fitgate.oracle import causes, perturbations, row_evidence, stream_evidence
from fitgate.oracle.caller import Caller
from fitgate.oracle.case import INPUTS, Case, Evaluation
from fitgate.oracle.causes import UNKNOWN, Cause
from fitgate.oracle.mismatch import Mismatch
from fitgate.oracle.mistakes import matching_mistake

_BY_CONTAINER = {
    "labelled": causes.INDEX_ALIGNMENT,
    "column y": causes.BROADCASTING,
    "column predicted": causes.BROADCASTING,
    "columns": causes.BROADCASTING,
    "short": causes.DROPPED_ROWS,
}
_TOWARDS_TIDY = (
    perturbations.offset,
    perturbations.scale,
    perturbations.collinearity,
    perturbations.noise,
)


@dataclass
class Inquiry:
    """A failed evaluation, and ways to put its case to the subject again with one change."""

    caller: Caller
    evaluation: Evaluation

    @property
    def case(self) -> Case:
        return self.evaluation.case

    @property
    def design(self) -> Design:
        return self.case.design

    @property
    def fault(self) -> str:
        return self.evaluation.faults[0]

    @property
    def wrong(self) -> Mismatch:
        return self.evaluation.mismatches[0]

    def ask(self, design: Design) -> Evaluation:
        """Changed data seldom fits an integer type, so it is sent as floats."""
        case = self.case.with_format(x_dtype="float64", y_dtype="float64", weights_dtype="float64")
        names = (self.fault,) if self.fault in case.names else case.names
        return self.caller.put(replace(case, design=design, names=names))

    def mended_by(self, **changes: Any) -> bool:
        return self.ask(replace(self.design, **changes)).is_right_about(self.fault)

    def mended_in_plain_format(self) -> bool:
        if self.case.input_format == InputFormat():
            return False
        plain = replace(self.case, input_format=InputFormat())
        return self.caller.put(plain).is_right_about(self.fault)

    def first_to_help(self, choices: Iterable[perturbations.Perturbation]) -> Cause | None:
        return next(filter(None, (each.diagnose(self.ask, self.fault) for each in choices)), None)


Step = Callable[[Inquiry], Cause | None]
"""One experiment. None leaves the question to the next."""


def diagnose(caller: Caller, evaluation: Evaluation) -> Cause:
    """The cause of the evaluation's first fault."""
    if evaluation.faults == (INPUTS,):
        return causes.MUTATES_INPUT
    inquiry = Inquiry(caller, evaluation)
    if evaluation.crash:
        return _crash(inquiry)
    if inquiry.fault not in evaluation.answers.values:
        return Cause(None, "Return it for all valid data.")
    steps = evaluation.case.kind.diagnosis or USUAL_STEPS
    with np.errstate(all="ignore"):
        return next(filter(None, (step(inquiry) for step in steps)), UNKNOWN)


def _crash(inquiry: Inquiry) -> Cause:
    crash, input_format = inquiry.evaluation.crash, inquiry.case.input_format
    fine_when_plain = crash and not crash.fatal and inquiry.mended_in_plain_format()
    if fine_when_plain and input_format.earlier:
        return causes.KEEPS_STATE
    if fine_when_plain and input_format.is_integer:
        return causes.CRASH.advising(f"It works on floats. {causes.INTEGER_ARITHMETIC.advice}")
    if fine_when_plain and (
        step := stream_evidence.in_compute_or_merge(inquiry.caller, inquiry.evaluation)
    ):
        return causes.CRASH.advising(step.advice)
    return causes.CRASH


def missing_values(inquiry: Inquiry) -> Cause | None:
    if inquiry.case.complete is None:
        return None
    evaluation = inquiry.ask(inquiry.case.complete)
    if evaluation.is_right_about(inquiry.fault):
        return causes.MISSING_VALUES
    return diagnose(inquiry.caller, evaluation) if evaluation.faults else UNKNOWN


def constant_outcome(inquiry: Inquiry) -> Cause | None:
    undefined = np.isnan(inquiry.wrong.right) and inquiry.case.input_format.container == "array"
    if undefined and inquiry.case.referee.is_constant:
        advice = "The outcome is constant, and its rounded mean leaves noise: test max == min."
        return causes.CANCELLATION.advising(advice)
    return None


def input_format(inquiry: Inquiry) -> Cause | None:
    given = inquiry.case.input_format
    if not inquiry.mended_in_plain_format():
        return UNKNOWN if given.container == "short" else None
    if given.earlier:
        return causes.KEEPS_STATE
    if given.is_integer and (not given.is_split or inquiry.mended_by()):
        return causes.INTEGER_ARITHMETIC
    if given.is_split or given.compute != "once":
        return _in_a_stream(inquiry)
    layout = Cause(None, "It is right on C-ordered arrays of the same values.")
    return _BY_CONTAINER.get(given.container) or changed_inputs(inquiry) or layout


def _in_a_stream(inquiry: Inquiry) -> Cause:
    caller, evaluation = inquiry.caller, inquiry.evaluation
    return (
        hard_numbers(inquiry)
        or stream_evidence.in_compute_or_merge(caller, evaluation)
        or stream_evidence.in_batches(caller, evaluation)
    )


def mistake_in_a_tail(inquiry: Inquiry) -> Cause | None:
    """A tiny p-value is wrong only on hard data, which would otherwise take the blame."""
    is_tail = inquiry.case.kind.by_name[inquiry.fault].unit is Unit.PROBABILITY
    return known_mistake(inquiry) if is_tail else None


def hard_numbers(
    inquiry: Inquiry, ways_to_ease: Sequence[perturbations.Maker] = _TOWARDS_TIDY
) -> Cause | None:
    found = inquiry.first_to_help(perturbations.in_turn(inquiry.design, ways_to_ease))
    if found and found.tag == causes.CANCELLATION.tag:
        # Cancellation loses digits in any units. A fixed decimal place does not.
        return small_numbers(inquiry) or found
    return found


def small_numbers(inquiry: Inquiry) -> Cause | None:
    return inquiry.first_to_help(perturbations.enlarging(inquiry.design))


def weights(inquiry: Inquiry) -> Cause | None:
    weighted = inquiry.design.weights is not None
    return causes.WEIGHTS if weighted and inquiry.mended_by(weights=None) else None


def known_mistake(inquiry: Inquiry) -> Cause | None:
    cause, y = matching_mistake(inquiry.evaluation), inquiry.design.y
    # On round numbers, two formulas can give the same value by chance.
    shaken = y + 1e-3 * y.std() * np.random.default_rng(0).standard_normal(y.shape)
    again = cause and matching_mistake(inquiry.ask(replace(inquiry.design, y=shaken)))
    return cause if again == cause else None


def changed_inputs(inquiry: Inquiry) -> Cause | None:
    return causes.MUTATES_INPUT if inquiry.evaluation.answers.changed_inputs else None


def single_precision(inquiry: Inquiry) -> Cause | None:
    """Noise of float32's size, which doubling the data, being exact, leaves as it is."""
    if inquiry.wrong.digits < 4 or inquiry.case.tolerance.precision == "float32":
        return None
    scaled = partial(np.multiply, 2.0**10)
    again = inquiry.ask(inquiry.design.with_columns(scaled).with_outcome(scaled)).mismatches
    if not again or abs(again[0].digits - inquiry.wrong.digits) > 0.01:
        return None
    return causes.PRECISION if perturbations.is_erratic(inquiry.ask, inquiry.evaluation) else None


def intercept(inquiry: Inquiry) -> Cause | None:
    design = inquiry.design
    if not design.intercept:
        return causes.INTERCEPT if inquiry.mended_by(intercept=True) else None
    x_mean, y_mean = design.X.mean(axis=1, keepdims=True), design.y.mean()
    centred = design.with_columns(lambda X: X - x_mean).with_outcome(lambda y: y - y_mean)
    # A slight error that centring hides is a ridge or a rounding of the intercept.
    gross = inquiry.wrong.digits < 2.5
    return (
        causes.INTERCEPT if gross and inquiry.ask(centred).is_right_about(inquiry.fault) else None
    )


def rows(inquiry: Inquiry) -> Cause | None:
    if row_evidence.drops_rows(inquiry.ask, inquiry.evaluation):
        return causes.DROPPED_ROWS
    averages = row_evidence.averages_batches(inquiry.ask, inquiry.evaluation)
    return causes.BATCH_AVERAGE if averages else None


def small_error(inquiry: Inquiry) -> Cause | None:
    if inquiry.wrong.digits <= 3 or inquiry.case.tolerance.rtol:
        return None
    advice = "The error is small. If the solver is iterative, state its accuracy with --rtol."
    return Cause(None, advice)


def usual_steps(*, first: Iterable[Step] = (), last: Iterable[Step] = ()) -> tuple[Step, ...]:
    """With a kind's own. Where several would explain a fault, the more particular comes first."""
    return (
        missing_values,
        *first,
        input_format,
        mistake_in_a_tail,
        hard_numbers,
        weights,
        known_mistake,
        changed_inputs,
        single_precision,
        intercept,
        rows,
        small_numbers,
        *last,
        small_error,
    )


USUAL_STEPS = usual_steps()
