"""Gather results that show the same fault, so that a reader meets each fault once."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace

from fitgate_reports.results.records import CheckResult, Status
from fitgate_reports.results.run import Run


@dataclass(frozen=True)
class Finding:
    """A result to show in full, and those that repeat it."""

    first: CheckResult
    others: tuple[CheckResult, ...]


def standing(result: CheckResult) -> str:
    """The status as a reader needs it: a known failure is not a failure."""
    return "known" if result.known else str(result.status)


def without_cell(result: CheckResult) -> str:
    """The part of the id that all cells of a check share."""
    starts = [result.id.rfind(f"[{key}=") for key in result.cell]
    start = max(starts, default=-1)
    return result.id[:start] if start > 0 else result.id


def problems(report: Run) -> list[Finding]:
    """What keeps the run from passing: failures, then inconclusive checks."""
    return with_standing(report, "fail") + with_standing(report, "inconclusive")


def with_standing(report: Run, wanted: str) -> list[Finding]:
    results = (check for check in report.checks if standing(check) == wanted)
    if wanted == Status.SKIP:
        return _gather(results, lambda result: result.message)
    return _gather(results, _fault)


def _fault(result: CheckResult) -> Hashable:
    """Equal for results that one example can stand for."""
    # Two faults can share a cause, so only `like` says that they are one.
    first = without_cell(replace(result, id=result.like or result.id))
    return result.because, result.cause, result.lapse or first


def others_wrong(report: Run) -> dict[str, list[str]]:
    """Who was wrong where the subject was right, and the ids of those checks."""
    ids: defaultdict[str, list[str]] = defaultdict(list)
    for check in report.checks:
        if check.status == Status.PASS:
            for who in dict.fromkeys(who for each in check.comparisons for who in each.wrong):
                ids[who].append(check.id)
    return dict(ids)


def _gather(
    results: Iterable[CheckResult], key: Callable[[CheckResult], Hashable]
) -> list[Finding]:
    groups: defaultdict[Hashable, list[CheckResult]] = defaultdict(list)
    for result in results:
        groups[key(result)].append(result)
    return [Finding(first, tuple(others)) for first, *others in groups.values()]
