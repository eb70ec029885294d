"""`property`: Hypothesis finds no data on which the subject breaks a law."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, ClassVar

from pydantic import Field

from fitgate.conformance.minimum import minimum_rows
from fitgate.kinds.guess import require_shape
from fitgate.kinds.registry import KINDS
from fitgate.oracle.caller import Caller
from fitgate.oracle.findings import Findings
from fitgate.oracle.law_check import check_law
from fitgate.oracle.law_search import Search
from fitgate.oracle.laws import Law
from fitgate.oracle.tolerance import Tolerance
from fitgate.simulation.checks.check import Check, Claim, Outcome, per_subject
from fitgate.simulation.scenario.study import PreparedCell, Study
from fitgate.simulation.scenario.sweep import Point
from fitgate.subjects.subject import FailureMode, Subject
from fitgate_base.errors import InputError, unknown
from fitgate_base.settings import one_or_many
from fitgate_reports.results.records import Status

LAW_NAMES = tuple(dict.fromkeys(law.name for kind in KINDS.values() for law in kind.laws))
"""Those of the built-in kinds."""

_ALL = "all"
_EXAMPLES = 50


class Property(Check):
    """The subject keeps a law of its kind. It draws its own data."""

    kind: ClassVar[str] = "property"
    needs_data: ClassVar[bool] = False

    laws: Annotated[tuple[str, ...], Field(min_length=1), one_or_many(str)] = Field(
        alias="property"
    )
    """A law such as row-order or shift-x, a list of them, or `all` that apply."""

    def claims_in(
        self, study: Study, point: Point, prepared: PreparedCell | None
    ) -> Iterable[Claim]:
        subjects = study.subjects(point, prepared)
        self._require_known(subjects.values())
        for model, subject in subjects.items():
            laws = {law.name: law for law in subject.kind.laws if law.applies_to(subject)}
            findings, tolerance = Findings(Caller(subject)), study.tolerance(model)
            # With no law at all, one skip says so.
            for name in (laws or self.laws) if self.laws == (_ALL,) else dict.fromkeys(self.laws):
                label = self.label(study, name, point.values)
                if self.name and (self.laws == (_ALL,) or len(self.laws) > 1):
                    label = label.extended(name)
                label = label.extended(f"({model})") if model else label
                law = laws.get(name, name)
                yield _Keeps(label, (), (0,), law, subject, findings, tolerance, study.seed)

    def gather(self, study: Study, claims: list[Claim]) -> list[Claim]:
        return per_subject(claims)

    def _require_known(self, subjects: Iterable[Subject]) -> None:
        known = [*LAW_NAMES, *(law.name for subject in subjects for law in subject.kind.laws)]
        for index, name in enumerate(self.laws):
            if name not in known and self.laws != (_ALL,):
                raise InputError(unknown("law", name, known), key=("property", index))


@dataclass(eq=False)
class _Keeps(Claim):
    law: Law | str
    """Only its name, if it does not apply to the subject."""
    subject: Subject
    findings: Findings
    tolerance: Tolerance
    seed: int

    @property
    def subjects(self) -> list[Subject]:
        return [self.subject]

    def decide(self, tallies: Sequence[Any], look: int) -> Outcome:
        if isinstance(self.law, str):
            which = "no law applies" if self.law == _ALL else f"the law {self.law} does not apply"
            reason = f"{which} to {self.subject.label}"
            return [self.label.result(Status.SKIP, reason)]
        caller = self.findings.caller
        if (failure := require_shape(caller.subject)) and failure.fatal:
            caller.lost(failure.mode)
        blank = self.label.result(Status.SKIP, "")
        minimum = partial(minimum_rows, self.subject)
        search = Search(self.law, caller.subject, self.tolerance, minimum)
        result = check_law(blank, search, self.findings, self.seed, _EXAMPLES)
        if result.severity and FailureMode.HUNG in result.severity.errors:
            self.hung = self.subject
        return [result]
