"""One data set put to a subject, and the evaluation on what came back."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from fitgate.core.design import Design
from fitgate.core.input_format import InputFormat
from fitgate.oracle.conventions import complete_rows
from fitgate.oracle.mismatch import Judgement, Mismatch
from fitgate.oracle.referee import Referee
from fitgate.oracle.tolerance import Tolerance
from fitgate.subjects.subject import Answers, Failure, FailureMode, Subject

CRASH = "crash"
INPUTS = "inputs"


@dataclass(frozen=True, eq=False)
class Case:
    design: Design
    """A block of one."""
    names: tuple[str, ...]
    """The quantities to judge, if the subject returns them."""
    tolerance: Tolerance = field(default_factory=Tolerance)
    input_format: InputFormat = field(default_factory=InputFormat)
    must_answer: bool = False
    """Raising is wrong even where the data has no single right answer."""

    def put_to(self, subject: Subject) -> "Evaluation":
        return Evaluation(self, subject.answer(self.design, self.names, self.input_format))

    def with_format(self, **changes: Any) -> "Case":
        return replace(self, input_format=replace(self.input_format, **changes))

    @cached_property
    def complete(self) -> Design | None:
        """The rows that have every value, if some do not."""
        return complete_rows(self.design)

    @cached_property
    def referee(self) -> Referee:
        return Referee(self.complete or self.design, self.tolerance)

    @property
    def may_raise(self) -> bool:
        if self.must_answer:
            return False
        input_format = self.input_format
        unpromised = input_format.container != "array" or "bool" in (
            input_format.x_dtype,
            input_format.y_dtype,
        )
        if unpromised or self.has_no_single_answer:
            return True
        # A perfect fit has no t or F, and working them out may divide by zero.
        return self.design.is_least_squares and self.referee.right("r2")[0] == 1

    @property
    def has_no_single_answer(self) -> bool:
        design = self.design
        if self.complete or self.referee.unanswerable:
            return True
        if design.k is not None:
            return False
        if (design.y == design.y[0, 0]).all():
            return design.predicted is None or "r2" in self.names
        if design.predicted is not None:
            return False
        return design.rows_counted == len(design.terms) or self.referee.is_ill_posed("coef")


@dataclass(frozen=True, eq=False)
class Evaluation:
    case: Case
    answers: Answers

    @cached_property
    def crash(self) -> Failure | None:
        """The subject's failure, unless the data excuses it."""
        failure = self.answers.failure
        refused = failure and failure.mode in (FailureMode.RAISED, FailureMode.MALFORMED)
        return None if refused and self.case.may_raise else failure

    @cached_property
    def judgement(self) -> Judgement:
        values, case = self.answers.values, self.case
        if self.answers.failure:
            return Judgement()
        if case.input_format.container == "short":
            return _any_number_is_wrong(self.answers)
        if case.complete:
            # NaN says "I cannot tell", which is right. A count beside it means nothing.
            if any(np.isnan(values[name]).any() for name in values.keys() & {"coef"}):
                return Judgement()
            values = {n: np.where(np.isnan(v), case.referee.right(n), v) for n, v in values.items()}
        return case.referee.judge(values)

    @property
    def mismatches(self) -> tuple[Mismatch, ...]:
        return self.judgement.mismatches

    @cached_property
    def faults(self) -> tuple[str, ...]:
        """The wrong quantities in the table's order; else CRASH or INPUTS; else nothing."""
        if self.crash:
            return (CRASH,)
        if self.mismatches:
            return tuple(mismatch.name for mismatch in self.mismatches)
        return (INPUTS,) if self.answers.changed_inputs else ()

    @property
    def digits(self) -> float:
        """How many digits of the first wrong value are right."""
        return self.mismatches[0].digits if self.mismatches else 0.0

    @property
    def right_names(self) -> frozenset[str]:
        """The quantities that were judged and found right."""
        if self.mismatches and self.mismatches[0].name in self.answers.values:
            return frozenset(self.answers.values) - set(self.faults)
        return frozenset(self.judgement.digits)

    @property
    def is_excused(self) -> bool:
        """It gave no number, or one of several that will do, where that is right."""
        return not self.faults and self.case.may_raise

    def is_right_about(self, fault: str) -> bool:
        """The subject answered, and `fault` is known to be absent."""
        unjudged = self.answers.failure or fault in self.judgement.undecided
        return not unjudged and fault not in self.faults

    def only(self, fault: str) -> "Evaluation":
        """The same evaluation, with any other wrong quantity left out."""
        if fault not in self.answers.values:
            return self
        answers = replace(self.answers, values={fault: self.answers.values[fault]})
        return Evaluation(replace(self.case, names=(fault,)), answers)

    def ignoring_inputs(self) -> "Evaluation":
        return replace(self, answers=replace(self.answers, changed_inputs=()))

    def describe(self) -> str:
        """One line on what went wrong."""
        if self.crash:
            return f"the subject {self.crash.message}"
        if not self.mismatches:
            return f"the subject changed the caller's {' and '.join(self.answers.changed_inputs)}"
        first, design = self.mismatches[0], self.case.design
        if self.case.input_format.container == "short":
            return f"{first.label(design)} is {first.got:.6g}, though the inputs differ in length"
        if self.case.complete:
            return first.describe(design, "the complete rows give")
        return first.describe(design)


def _any_number_is_wrong(answers: Answers) -> Judgement:
    name, values = next(iter(answers.values.items()), ("", np.array([np.nan])))
    if not np.isfinite(values).all():
        return Judgement()
    position = 0 if values.ndim == 2 else None
    return Judgement((Mismatch(name, position, float(values.flat[0]), np.nan, 0.0),))
