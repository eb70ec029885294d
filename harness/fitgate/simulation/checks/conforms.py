"""`conforms`: the subject passes every probe and law of its kind, as in `fitgate check`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar, Literal

from fitgate.conformance.probe import Level
from fitgate.conformance.suite import Outcome as SuiteOutcome
from fitgate.conformance.suite import Suite
from fitgate.kinds.guess import require_shape
from fitgate.kinds.subjects import make_subject
from fitgate.simulation.checks.check import Check, Claim, Label, Outcome, per_subject
from fitgate.simulation.scenario.accept import suggested
from fitgate.simulation.scenario.study import PreparedCell, Study
from fitgate.simulation.scenario.sweep import Point
from fitgate.subjects.subject import Subject
from fitgate_base.errors import InputError, at_key
from fitgate_reports.results.records import CheckResult, Status


class Conforms(Check):
    """The subject passes the suite of `fitgate check`. It draws its own data."""

    kind: ClassVar[str] = "conforms"
    needs_data: ClassVar[bool] = False

    conforms: Literal["basic", "real", "extreme"]
    """The level: tidy data, the hard data that real work meets, or the hardest there is."""
    strd: str | None = None
    """A folder of NIST StRD files to run as well."""

    def claims_in(
        self, study: Study, point: Point, prepared: PreparedCell | None
    ) -> Iterable[Claim]:
        for model, subject in study.subjects(point, prepared).items():
            with at_key("conforms"):
                suite = self._suite(study, model, subject)
                ids = list(suite.checks)
            for check_id in ids:
                yield Probed(
                    self._label(study, model, check_id, point), (), (0,), subject, suite, check_id
                )

    def gather(self, study: Study, claims: list[Claim]) -> list[Claim]:
        return per_subject(claims)

    def _suite(self, study: Study, model: str, subject: Subject) -> Suite:
        kind = subject.kind
        if not (kind.probes or kind.laws):
            raise InputError(f"the kind {kind} has no probes, so there is no suite for it")
        if subject.vectorised and kind.public_function:
            # The home-grown code is checked as its users meet it.
            public = f"fitgate:{kind.public_function}"
            subject = make_subject(public, kind, args=subject.fixed, timeout=study.options.timeout)
        strd = study.document.folder / self.strd if self.strd else None
        level = Level[self.conforms.upper()]
        return Suite(subject, level, study.tolerance(model), study.seed, require_shape, strd)

    def _label(self, study: Study, model: str, check_id: str, point: Point) -> Label:
        family, _, name = check_id.partition("/")
        kind = "property" if family == "law" else "probe"
        if study.options.short_ids:
            return Label(family, kind, name, {})
        title = "/".join(filter(None, [self.name, model, check_id]))
        return Label(study.name, kind, title, point.values)


@dataclass(eq=False)
class Probed(Claim):
    subject: Subject
    suite: Suite
    check_id: str
    screened: Callable[[Probed], SuiteOutcome | None] = lambda claim: None
    """Gives what another process found, if one has run this check."""

    @property
    def subjects(self) -> list[Subject]:
        return [self.subject]

    @property
    def notes(self) -> Iterable[str]:
        whose = self.label.id.rpartition(self.check_id)[0].rstrip("/")
        return (f"{whose}: {note}" if whose else note for note in self.suite.notes)

    @property
    def prefix(self) -> str:
        """The part of its id that tells its model from the scenario's others."""
        return self.label.title.rpartition(self.check_id)[0]

    def apart(self) -> Callable[[], SuiteOutcome]:
        """The check as a task for another process."""
        return partial(self.suite.fresh().screen, self.check_id, self.label.result(Status.SKIP, ""))

    def decide(self, tallies: Sequence[Any], look: int) -> Outcome:
        blank = self.label.result(Status.SKIP, "")
        outcome = self.suite.run(self.check_id, blank, self.screened(self))
        prefix = self.prefix.replace("/", ".")
        figures = (replace(each, expression=prefix + each.expression) for each in outcome.figures)
        return [outcome.result, *figures]


def suggested_accept(claims: Iterable[Claim], results: Iterable[CheckResult]) -> tuple[str, ...]:
    probed = {claim.label.id: claim for claim in claims if isinstance(claim, Probed)}
    failed = (each for each in results if each.status is Status.FAIL and not each.known)
    parts = ((probed[r.id].prefix, probed[r.id].check_id, r) for r in failed if r.id in probed)
    return tuple(dict.fromkeys(suggested(parts)))
