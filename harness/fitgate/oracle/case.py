"""One data set put to a subject, and the evaluation of what came back."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from fitgate.core.call import Ability
from fitgate.core.design import Design
from fitgate.core.input_format import InputFormat
from fitgate.core.kind import Kind
from fitgate.core.windows import rows_with_gaps
from fitgate.oracle.conventions import Choice, contradiction
from fitgate.oracle.judging import judge
from fitgate.oracle.mismatch import Judgement, Mismatch
from fitgate.oracle.peer import PeerReferee
from fitgate.oracle.referee import Referee, Values
from fitgate.oracle.tolerance import Tolerance
from fitgate.subjects.subject import Answers, Failure, FailureMode, Subject
from fitgate_reports.results.severity import Severity

CRASH = "crash"
INPUTS = "inputs"
CONVENTIONS = "conventions"
"""The faults that are not a wrong quantity: no answer, changed arrays, and mixed conventions."""


@dataclass(frozen=True, eq=False)
class Case:
    kind: Kind
    design: Design
    """A block of one."""
    names: tuple[str, ...]
    """The quantities to judge, if the subject returns them."""
    tolerance: Tolerance = field(default_factory=Tolerance)
    input_format: InputFormat = field(default_factory=InputFormat)
    must_answer: bool = False
    """Raising is wrong even where the data has no single right answer."""
    owed: tuple[str, ...] = ()
    """Quantities that the subject returns on tidy data, and so may not leave out here."""
    peer: Subject | None = None
    """A second subject, whose values stand for the right ones."""
    precedent: Case | None = None
    """Other data, whose answer must follow the same conventions."""

    def put_to(self, subject: Subject) -> Evaluation:
        # A copy, since a referee may adopt the answer that it judges.
        precedent = replace(self.precedent).put_to(subject) if self.precedent else None
        input_format = self.input_format
        if self.tolerance.precision == "float32" and Ability.ARRAYS in subject.abilities:
            input_format = input_format.in_float32()
        return Evaluation(self, subject.answer(self._as_sent, self.names, input_format), precedent)

    @cached_property
    def _as_sent(self) -> Design:
        if self.tolerance.precision == "float64":
            return self.design
        with np.errstate(over="ignore"):
            return self.input_format.in_float32().rounded(self.design)

    def with_format(self, **changes: Any) -> Case:
        return replace(self, input_format=replace(self.input_format, **changes))

    @cached_property
    def complete(self) -> Design | None:
        """The rows that have every value, if some do not."""
        gaps = rows_with_gaps(self.design)
        return self._as_sent.rows(~gaps) if gaps.any() and not self.kind.base else None

    @property
    def is_valid(self) -> bool:
        return self.kind.domain.contains(self.complete or self.design)

    @cached_property
    def referee(self) -> Referee:
        design = self.complete or self._as_sent
        if self.peer:
            return PeerReferee(self.peer, self.names, design, self.tolerance)
        return self.kind.referee(self.kind, design, self.tolerance)

    @property
    def may_raise(self) -> bool:
        if self.must_answer:
            return False
        unusual = self.input_format.is_unpromised or self.complete is not None
        return unusual or self.referee.may_refuse(self.names)


@dataclass(frozen=True, eq=False)
class Evaluation:
    case: Case
    answers: Answers
    precedent: Evaluation | None = None

    @cached_property
    def crash(self) -> Failure | None:
        """The subject's failure, unless the data excuses it."""
        failure = self.answers.failure
        if failure is None or failure.mode not in (FailureMode.RAISED, FailureMode.MALFORMED):
            return failure
        # An array where one number should be is a silent wrong answer, not a refusal.
        if failure.mode is FailureMode.MALFORMED and self.case.input_format.has_column_vector:
            return failure
        return None if self.case.may_raise else failure

    @cached_property
    def values(self) -> Values:
        """What the subject returned, with NaN for what it owed and left out."""
        case, returned = self.case, self.answers.values
        lacking = [name for name in case.owed if name in case.names and name not in returned]
        if not lacking or self.answers.failure or case.may_raise:
            return returned
        gaps = {name: np.full(case.referee.right(name).shape, np.nan) for name in lacking}
        return {**returned, **gaps}

    @cached_property
    def judgement(self) -> Judgement:
        values, case = self.values, self.case
        if self.answers.failure:
            return Judgement()
        if case.input_format.container == "short":
            return _any_number_is_wrong(self)
        if case.complete:
            # NaN says "I cannot tell", which is right. A count beside it means nothing.
            if "coef" in values and np.isnan(values["coef"]).any():
                return Judgement()
            if any(np.isinf(array).any() for array in case.design.arrays.values()):
                values = {n: np.where(np.isinf(v), np.nan, v) for n, v in values.items()}
            # Which rows a subject's residuals belong to cannot be told once some are left out.
            values = {n: v for n, v in values.items() if v.shape == case.referee.right(n).shape}
            values = {n: np.where(np.isnan(v), case.referee.right(n), v) for n, v in values.items()}
        return judge(case.referee, values)

    @cached_property
    def mixed_conventions(self) -> str | None:
        """How right values fail to follow the same conventions, if they do."""
        between = self.contradiction(self.precedent) if self.precedent else None
        return self.contradiction(self) or between

    def contradiction(self, other: Evaluation) -> str | None:
        among = self.judgement.conventions | other.judgement.conventions
        if not among:
            return None
        where = "" if other is self else f" on other data of {other.case.design.n:,} rows"
        return contradiction(self._choices(among), other._choices(among), where)

    def _choices(self, among: frozenset[str]) -> list[Choice]:
        if self.answers.failure or self.mismatches or self.case.complete or self.case.peer:
            return []
        found = (self.case.referee.choice(name, got, among) for name, got in self.values.items())
        return [choice for choice in found if choice]

    @property
    def mismatches(self) -> tuple[Mismatch, ...]:
        return self.judgement.mismatches

    @cached_property
    def faults(self) -> tuple[str, ...]:
        """The wrong quantities in the kind's order; else one of the other faults; else nothing."""
        if self.crash:
            return (CRASH,)
        if self.mismatches:
            return tuple(mismatch.name for mismatch in self.mismatches)
        if self.mixed_conventions:
            return (CONVENTIONS,)
        return (INPUTS,) if self.answers.changed_inputs else ()

    @property
    def digits(self) -> float:
        """How many digits of the first wrong value are right."""
        return self.mismatches[0].digits if self.mismatches else 0.0

    @property
    def severity(self) -> Severity:
        if self.crash:
            return Severity(errors=(self.crash.error,))
        digits = {mismatch.name: mismatch.digits for mismatch in self.mismatches}
        return Severity(digits or dict.fromkeys(self.faults, 0.0))

    @property
    def right_names(self) -> frozenset[str]:
        """The quantities that were judged and found right."""
        if self.mismatches and not self.case.referee.errors:
            return frozenset(self.values) - set(self.faults)
        return frozenset(self.judgement.digits)

    @property
    def is_excused(self) -> bool:
        """It gave no number, or one of several that will do, where that is right."""
        return not self.faults and self.case.may_raise

    def is_right_about(self, fault: str) -> bool:
        """The subject answered, and `fault` is known to be absent."""
        answered = self.answers.values and not self.answers.failure
        return bool(answered) and fault not in (*self.judgement.undecided, *self.faults)

    def only(self, fault: str) -> Evaluation:
        """The same evaluation, with any other wrong quantity left out."""
        if fault not in self.values:
            return self
        own = {name: value for name, value in self.answers.values.items() if name == fault}
        return Evaluation(replace(self.case, names=(fault,)), replace(self.answers, values=own))

    def ignoring_inputs(self) -> Evaluation:
        return replace(self, answers=replace(self.answers, changed_inputs=()))

    def describe(self) -> str:
        """One line on what went wrong."""
        if self.crash:
            return f"the subject {self.crash.message}"
        if self.mixed_conventions:
            return f"the subject mixes conventions: {self.mixed_conventions}"
        if not self.mismatches:
            # A kind of one array holds it as the design's y.
            renamed = {"y": "x"} if self.case.kind.call.arguments == ("x",) else {}
            changed = (renamed.get(name, name) for name in self.answers.changed_inputs)
            return f"the subject changed the caller's {' and '.join(changed)}"
        first = self.mismatches[0]
        if first.name not in self.answers.values:
            return f"{first.name} is missing, though the subject returns it on tidy data"
        if self.case.input_format.container == "short":
            return f"{first.label} is {first.got:.6g}, though the inputs differ in length"
        if self.case.complete:
            return replace(first, authority="the complete rows give").describe()
        return first.describe()


def _any_number_is_wrong(evaluation: Evaluation) -> Judgement:
    for name, values in evaluation.values.items():
        if np.isfinite(values).all():
            position = 0 if values.ndim == 2 else None
            label = evaluation.case.kind.by_name[name].label(position, evaluation.case.design)
            return Judgement((Mismatch(name, position, float(values.flat[0]), np.nan, 0, label),))
    return Judgement()
