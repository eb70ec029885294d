"""`property`: Hypothesis finds no data on which the subject breaks a law."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, model_validator

from fitgate.oracle.causes import Cause
from fitgate.oracle.law_search import Search
from fitgate.oracle.laws import LAWS, Law
from fitgate.oracle.tolerance import Tolerance
from fitgate.simulation.checks.check import Check, Claim, Outcome
from fitgate.simulation.scenario.study import PreparedCell, Study
from fitgate.simulation.scenario.sweep import Point
from fitgate.subjects.shape import require_shape
from fitgate.subjects.subject import Subject
from fitgate_base.errors import InputError, unknown
from fitgate_base.settings import one_or_many
from fitgate_generators.streams import stream_key
from fitgate_reports.results.records import Status
from fitgate_reports.text import counted

_ALL = "all"
_EXAMPLES = 50
_SHRINK_CALLS = 150


class Property(Check):
    """The subject keeps a law of least squares. It draws its own data."""

    kind: ClassVar[str] = "property"
    needs_data: ClassVar[bool] = False

    laws: Annotated[tuple[str, ...], Field(min_length=1), one_or_many(str)] = Field(
        alias="property"
    )
    """A law such as row-order or shift-x, a list of them, or `all` that apply."""

    @model_validator(mode="after")
    def _known_laws(self) -> Self:
        for index, name in enumerate(self.laws):
            if name not in LAWS and self.laws != (_ALL,):
                raise InputError(unknown("law", name, LAWS), key=("property", index))
        return self

    def claims_in(
        self, study: Study, point: Point, prepared: PreparedCell | None
    ) -> Iterable[Claim]:
        everything = self.laws == (_ALL,)
        for model, subject in study.subjects(point, prepared).items():
            for law in LAWS.values():
                if not (law.applies_to(subject) if everything else law.name in self.laws):
                    continue
                label = self.label(study, law.name, point.values)
                if self.name and (everything or len(self.laws) > 1):
                    label = label.extended(law.name)
                label = label.extended(f"({model})") if model else label
                seed = stream_key(study.seed, law.name)
                yield _Keeps(label, (), (0,), law, subject, study.options.tolerance, seed)

    def gather(self, study: Study, claims: list[Claim]) -> list[Claim]:
        """A law does not see the cell's data, so cells differ only where the subject's args do."""
        distinct: dict[tuple[str, Subject], Claim] = {}
        for claim in claims:
            distinct.setdefault((claim.label.title, claim.subjects[0]), claim)
        titles = [title for title, _ in distinct]
        for claim in distinct.values():
            if titles.count(claim.label.title) == 1:
                claim.label = replace(claim.label, cell={})
        return list(distinct.values())


@dataclass(eq=False)
class _Keeps(Claim):
    law: Law
    subject: Subject
    tolerance: Tolerance
    seed: int

    @property
    def subjects(self) -> list[Subject]:
        return [self.subject]

    def decide(self, tallies: Sequence[Any], look: int) -> Outcome:
        law, subject, result = self.law, self.subject, self.label.result
        if not law.applies_to(subject):
            return [result(Status.SKIP, f"the law {law.name} does not apply to {subject.label}")]
        require_shape(subject)
        search = Search(law, subject, self.tolerance)
        violation = search.run(self.seed, _EXAMPLES, _SHRINK_CALLS)
        if violation is None:
            if not search.tried:
                return [
                    result(Status.SKIP, f"{subject.label} returns nothing that this law covers")
                ]
            message = f"{law.statement}, on {counted(search.tried, 'data set')}"
            return [result(Status.PASS, message, replicates=search.tried)]
        crash = violation.crash
        failed = result(
            Status.FAIL,
            violation.describe(),
            replicates=search.tried,
            cause=crash and Cause.CRASH,
            details=crash and crash.details,
            counterexample=violation.save(subject, self.tolerance),
        )
        return [failed]
