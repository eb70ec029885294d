"""Judge a run against an earlier report: only what got worse fails it."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from fitgate_base.errors import InputError
from fitgate_reports.report import Report
from fitgate_reports.results.records import Changes, CheckResult, Lapse, Move, Outcome, Status
from fitgate_reports.text import figure_id

_ROUNDING = 1e-9

_Interval = tuple[float | None, float | None] | None
_Estimate = tuple[float | None, _Interval]


@dataclass(frozen=True)
class Baseline:
    path: Path
    outcomes: Mapping[str, Outcome]
    figures: Mapping[str, _Estimate]
    """Shown figures, by `figure_id`."""

    def require_overlap(self, ids: Iterable[str]) -> None:
        """Refuse a baseline from another suite. `ids` includes those deselected."""
        planned = set(ids)
        if (planned or self.outcomes) and planned.isdisjoint(self.outcomes):
            raise InputError(
                "this baseline shares no check with the run; is it from another suite?", self.path
            )

    def apply(self, report: Report) -> Report:
        """The report with known failures marked, lapses failed and changes listed."""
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
        changes = Changes(
            source=self.path.absolute(),
            fixed=tuple(
                check.id
                for check, old in failed_before
                if check.status == Status.PASS and not _lost(check, old)
            ),
            unjudged=(
                *(check.id for check, old in failed_before if _lapse(check, old)),
                *(old.id for old in missing if old.status == Status.FAIL),
            ),
            moved=tuple(self._moves(report)),
            standing=self._standing(checks),
        )
        return replace(report, checks=tuple(checks), changes=changes)

    def _moves(self, report: Report) -> Iterator[Move]:
        for check in report.checks:
            # Without an interval or a range, a value is an error size or a count of digits.
            if (old := self.outcomes.get(check.id)) and (check.interval or check.allowed):
                before, after = (old.value, old.interval), (check.value, check.interval)
                yield from _move(check.id, before, after, check.allowed or ())
        for table in report.tables:
            for figure in table.figures:
                name = figure_id(table.title, figure.expression, figure.cell)
                if earlier := self.figures.get(name):
                    yield from _move(name, earlier, (figure.value, figure.interval))

    def _standing(self, checks: list[CheckResult]) -> tuple[Outcome, ...]:
        standing = dict(self.outcomes)
        for check in checks:
            outcome = Outcome(
                check.id,
                check.status,
                check.kind,
                check.cause,
                check.value,
                check.interval,
                check.judged,
            )
            if check.status == Status.PASS:
                standing[check.id] = outcome
            elif check.id not in standing:
                # The id still counts as shared, but a failure under it stays new.
                standing[check.id] = Outcome(check.id, Status.SKIP, check.kind)
        return tuple(standing.values())


def _compare(check: CheckResult, old: Outcome | None) -> CheckResult:
    if old is None:
        return check
    if old.status == Status.FAIL and check.status == Status.FAIL:
        if old.cause and check.cause != old.cause:
            return replace(check, message=f"{check.message} (the baseline's cause was {old.cause})")
        if lost := _lost(check, old):
            return replace(check, message=f"{check.message} (in the baseline, {lost[0]} was right)")
        return replace(check, known=True)
    if old.status == Status.PASS and (lapse := _lapse(check, old)):
        now = f"no longer judges {', '.join(_lost(check, old))}"
        if lapse == Lapse.SKIPPED:
            now = f"is now skipped: {check.message}"
        message = f"passed in the baseline, but {now}"
        return replace(check, status=Status.FAIL, lapse=lapse, message=message)
    return check


def _lapse(check: CheckResult, old: Outcome) -> Lapse | None:
    if check.status == Status.SKIP:
        return Lapse.SKIPPED
    return Lapse.NARROWED if check.status == Status.PASS and _lost(check, old) else None


def _lost(check: CheckResult, old: Outcome) -> list[str]:
    return [quantity for quantity in old.judged if quantity not in check.judged]


def _gone(old: Outcome) -> CheckResult:
    return CheckResult(
        old.id,
        old.kind,
        Status.FAIL,
        "passed in the baseline, but is not in this run",
        advice="If it was removed on purpose, make a new baseline from a run without --baseline.",
        lapse=Lapse.GONE,
    )


def _move(
    name: str, before: _Estimate, after: _Estimate, bounds: Iterable[float] = ()
) -> Iterator[Move]:
    (old, _), (new, _) = before, after
    if old is None or new is None:
        return
    (old_low, old_high), (new_low, new_high) = _reach(old, before[1]), _reach(new, after[1])
    gap = max(new_low - old_high, old_low - new_high)
    # The bounds give a scale to a figure that is zero but for rounding.
    size = max(abs(each) for each in (0.0, old, new, *bounds) if math.isfinite(each))
    if not math.isfinite(new) or gap > _ROUNDING * size:
        yield Move(name, old, new)


def _reach(value: float, interval: _Interval) -> tuple[float, float]:
    low, high = interval or (value, value)
    return -math.inf if low is None else low, math.inf if high is None else high


def read_baseline(path: str | PathLike[str]) -> Baseline:
    """Read a report.json. Anything but the whole report of a finished run is an InputError."""
    from fitgate_reports.baseline.saved import read_saved

    path = Path(path)
    saved = read_saved(path)
    outcomes = (saved.baseline and saved.baseline.standing) or saved.checks
    kept = (_own_outcome(each) for each in outcomes if each.lapse != Lapse.GONE)
    try:
        return Baseline(path, {outcome.id: outcome for outcome in kept}, saved.figures)
    except RecursionError:
        raise InputError("a cell in the baseline is nested too deeply", path) from None


def _own_outcome(outcome: Outcome) -> Outcome:
    """A lapse is no failure of the code, so it must not excuse one later."""
    if outcome.lapse is None:
        return outcome
    status = Status.SKIP if outcome.lapse == Lapse.SKIPPED else Status.PASS
    return replace(outcome, status=status, lapse=None)
