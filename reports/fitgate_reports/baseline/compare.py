"""Judge a run against an earlier report: only what got worse fails it."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from fitgate_base.errors import InputError
from fitgate_reports.baseline.known import how_worse, no_longer_right
from fitgate_reports.baseline.moves import moves
from fitgate_reports.results.records import Changes, CheckResult, Lapse, Outcome, Status
from fitgate_reports.results.run import Run
from fitgate_reports.results.severity import Estimate
from fitgate_reports.results.subjects import SubjectName
lazy from fitgate_reports.baseline.saved import read_saved


@dataclass(frozen=True)
class Baseline:
    path: Path
    outcomes: Mapping[str, Outcome]
    figures: Mapping[str, Estimate]
    """Shown figures, by `figure_id`."""
    seed: int = 0
    subjects: tuple[SubjectName, ...] = ()
    release: str | None = None
    """The version of fitgate that wrote it."""

    @property
    def known_failures(self) -> dict[str, int]:
        """The id of each failure, and the seed on which to measure it again."""
        return {
            old.id: self.seed if old.seed is None else old.seed
            for old in self.outcomes.values()
            if old.status == Status.FAIL
        }

    def knowing(self, failures: Iterable[CheckResult]) -> Baseline:
        """The baseline as if it had recorded these failures."""
        return replace(self, outcomes={**self.outcomes, **{c.id: _outcome(c) for c in failures}})

    def require_same_code(self, subjects: Iterable[SubjectName]) -> None:
        """Refuse a baseline that was made for another function or kind.

        A scenario that had no failure may be given another function, since its baseline can
        forgive nothing. That is how a rewrite is held to all that the old code passed.
        """
        before = {(old.scenario, old.model): old for old in self.subjects}
        failed = {old.scenario for old in self.outcomes.values() if old.status == Status.FAIL}
        for now in subjects:
            old = before.get((now.scenario, now.model), now)
            may_differ = now.scenario and now.scenario not in failed
            if old.kind != now.kind or (old.function != now.function and not may_differ):
                place = f" in {now.scenario}" if now.scenario else ""
                message = f"this baseline was made for {old}{place}, but the run is of {now}"
                raise InputError(f"{message}; make a new one without --baseline", self.path)

    def require_overlap(self, ids: Iterable[str]) -> None:
        """Refuse a baseline from another suite. `ids` includes those deselected."""
        planned = set(ids)
        if (planned or self.outcomes) and planned.isdisjoint(self.outcomes):
            raise InputError(
                "this baseline shares no check with the run; is it from another suite?", self.path
            )

    def apply[R: Run](self, report: R) -> R:
        """The report with known failures marked, lapses failed and changes listed."""
        self.require_same_code(report.subjects)
        ids = {check.id for check in report.checks}.union(report.deselected)
        missing = []
        if report.complete:
            self.require_overlap(ids)
            missing = [old for old in self.outcomes.values() if old.id not in ids]
        checks = [_compare(check, self.outcomes.get(check.id)) for check in report.checks]
        checks += [_gone(old) for old in missing if old.status == Status.PASS]
        failed_before = [
            (check, old)
            for check in checks
            if (old := self.outcomes.get(check.id)) and old.status == Status.FAIL
        ]
        code = (*self.subjects, *report.subjects)
        changes = Changes(
            source=self.path.absolute(),
            fixed=tuple(
                check.id
                for check, old in failed_before
                if check.status == Status.PASS and not no_longer_right(check.judged, old)
            ),
            unjudged=(
                *(check.id for check, old in failed_before if _lapse(check, old)),
                *(old.id for old in missing if old.status == Status.FAIL),
            ),
            moved=tuple(moves(report, self.outcomes, self.figures)),
            standing=self._standing(checks),
            subjects=tuple({(s.scenario, s.model): s for s in code}.values()),
        )
        return replace(report, checks=tuple(checks), changes=changes)

    def _standing(self, checks: list[CheckResult]) -> tuple[Outcome, ...]:
        standing = dict(self.outcomes)
        for check in checks:
            if check.status == Status.PASS:
                standing[check.id] = _outcome(check)
            elif check.id not in standing:
                # The id still counts as shared, but a failure under it stays new.
                standing[check.id] = Outcome(check.id, Status.SKIP, check.kind)
        return tuple(standing.values())


def _outcome(check: CheckResult) -> Outcome:
    return Outcome(
        check.id,
        check.status,
        check.kind,
        check.cause,
        check.value,
        check.interval,
        check.judged,
        message=check.message,
        allowed=check.allowed,
        severity=check.severity,
        scenario=check.scenario,
    )


def _compare(check: CheckResult, old: Outcome | None) -> CheckResult:
    if old is None or check.known:
        return check
    if old.status == Status.FAIL and check.status == Status.FAIL:
        if reason := how_worse(_outcome(check), old):
            return replace(check, message=f"{check.message} (worse than the baseline: {reason})")
        return replace(check, known=True)
    if old.status == Status.FAIL and check.status == Status.INCONCLUSIVE:
        # A figure just outside its range fails on one seed and is undecided on the next.
        bounded = check.interval is not None and all(map(math.isfinite, check.interval))
        measured = bounded and old.interval is not None
        return replace(check, known=measured and not how_worse(_outcome(check), old))
    if old.status == Status.PASS and (lapse := _lapse(check, old)):
        now = f"no longer judges {', '.join(no_longer_right(check.judged, old))}"
        if lapse == Lapse.SKIPPED:
            now = f"is now skipped: {check.message}"
        message = f"passed in the baseline, but {now}"
        return replace(check, status=Status.FAIL, lapse=lapse, message=message)
    return check


def _lapse(check: CheckResult, old: Outcome) -> Lapse | None:
    if check.status == Status.SKIP:
        return Lapse.SKIPPED
    return (
        Lapse.NARROWED
        if check.status == Status.PASS and no_longer_right(check.judged, old)
        else None
    )


def _gone(old: Outcome) -> CheckResult:
    return CheckResult(
        old.id,
        old.kind,
        Status.FAIL,
        "passed in the baseline, but is not in this run",
        advice="If it was removed on purpose, make a new baseline from a run without --baseline.",
        lapse=Lapse.GONE,
    )


def read_baseline(path: str | PathLike[str]) -> Baseline:
    """Read a report.json. Anything but the whole report of a finished run is an InputError."""
    path = Path(path)
    saved = read_saved(path)
    kept = (_own_outcome(each) for each in saved.outcomes if each.lapse != Lapse.GONE)
    try:
        outcomes = {outcome.id: outcome for outcome in kept}
        release = saved.environment.get("fitgate")
        return Baseline(path, outcomes, saved.figures, saved.seed, saved.judged_code, release)
    except RecursionError:
        raise InputError("a cell in the baseline is nested too deeply", path) from None


def _own_outcome(outcome: Outcome) -> Outcome:
    """A lapse is no failure of the code, so it must not excuse one later."""
    if outcome.lapse is None:
        return outcome
    status = Status.SKIP if outcome.lapse == Lapse.SKIPPED else Status.PASS
    return replace(outcome, status=status, lapse=None)
