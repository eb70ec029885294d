"""A failure that is being diagnosed, and the experiments that any step may make."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from fitgate.core.design import Design
from fitgate.core.input_format import InputFormat
from fitgate.oracle import perturbations
from fitgate.oracle.caller import Caller
from fitgate.oracle.case import Case, Evaluation
from fitgate.oracle.causes import Cause
from fitgate.oracle.fresh import Fresh
from fitgate.oracle.mismatch import Mismatch
from fitgate.oracle.relations import Relation, find_relation


@dataclass
class Inquiry:
    """A failed evaluation, and ways to put its case to the subject again with one change."""

    caller: Caller
    evaluation: Evaluation
    relation_told: Relation | None = None
    """Set once the relation has gone into the advice."""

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

    @cached_property
    def fresh(self) -> Fresh:
        return Fresh(self.ask, self.evaluation, self.caller.subject.free)

    @cached_property
    def relation(self) -> Relation | None:
        """How the wrong values relate to the right ones, here and on fresh data."""
        return find_relation(self.evaluation, self.fresh)

    def described(self, cause: Cause) -> Cause:
        """`cause`, with the relation put before its advice."""
        if self.relation is None:
            return cause
        self.relation_told = self.relation
        where = "Here and on fresh data" if self.fresh.always else "Where it is wrong"
        sentence = f"{where}, {self.relation}."
        if sentence in cause.advice:
            return cause
        return cause.advising(f"{sentence} {cause.advice}".strip())

    def holds_on_fresh_data(self, test: Callable[[Inquiry], bool]) -> bool:
        """It holds here and on one other failure. On a single data set it could be chance."""
        if not test(self):
            return False
        return any(test(Inquiry(self.caller, other)) for other in self.fresh.failures[:2])
