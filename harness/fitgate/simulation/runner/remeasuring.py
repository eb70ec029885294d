"""Hold a run to a baseline that was measured on other data: another seed's, or another release's.

From one seed to another, the same fault's right digits vary by three, and a probe on which it
barely shows may pass or fail. So wrong answers are measured again on the baseline's seed.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace

from fitgate.subjects.subject import FailureMode
from fitgate_reports.baseline.compare import Baseline
from fitgate_reports.report import Report
from fitgate_reports.results.records import CheckResult, Outcome, Severity, Status

RunAgain = Callable[[int, Collection[str]], Report]
"""Runs the checks with these ids on this seed."""


def held_to(baseline: Baseline, report: Report, run_again: RunAgain) -> Report:
    wrong = {check.id: check for check in report.checks if _is_wrong_answer(check)}
    again = _on_the_baselines_seeds(baseline, wrong, run_again)
    checks = {c.id: _remeasured(c, *again[c.id]) if c.id in again else c for c in report.checks}
    held = baseline.apply(replace(report, checks=tuple(checks.values())))
    known = {c.id: wrong[c.id] for c in held.checks if c.known and c.id in wrong}
    other_release = baseline.release not in (None, report.environment["fitgate"])

    def was_missed(check: CheckResult) -> bool:
        if check.id in again and again[check.id][0].status is Status.PASS:
            return _shares_a_fault(check, known.values())
        old = baseline.outcomes.get(check.id)
        return other_release and _missed_by_another_release(check, old, known.values())

    if missed := {c.id: c for c in wrong.values() if c.id not in known and was_missed(c)}:
        as_measured = replace(report, checks=tuple((checks | missed).values()))
        held = baseline.knowing(missed.values()).apply(as_measured)
    all_known = all(check.known for check in held.checks if check.status is Status.FAIL)
    return replace(held, suggested_accept=()) if all_known else held


def _on_the_baselines_seeds(
    baseline: Baseline, wrong: Mapping[str, CheckResult], run_again: RunAgain
) -> dict[str, tuple[CheckResult, int]]:
    """The result and the seed, for each wrong answer that the baseline saw on another seed."""
    seeds = dict(baseline.known_failures)
    if seeds.keys() & wrong.keys():
        passed = (old.id for old in baseline.outcomes.values() if old.status is Status.PASS)
        seeds |= dict.fromkeys(passed, baseline.seed)
    by_seed = defaultdict(set)
    for result in wrong.values():
        if result.severity and seeds.get(result.id, result.severity.seed) != result.severity.seed:
            by_seed[seeds[result.id]].add(result.id)
    return {
        check.id: (check, seed)
        for seed, ids in by_seed.items()
        for check in run_again(seed, ids).checks
        if check.id in ids
    }


def _is_wrong_answer(check: CheckResult) -> bool:
    """A wrong value or an exception. Figures have their own allowance for chance."""
    severity = check.severity
    if severity is None or check.known:
        return False
    return bool(severity.digits) or any(error != FailureMode.HUNG for error in severity.errors)


def _remeasured(check: CheckResult, again: CheckResult, seed: int) -> CheckResult:
    severity = again.severity if again.status is Status.FAIL else Severity(seed=seed)
    return replace(check, severity=severity or check.severity, judged=again.judged)


def _missed_by_another_release(
    check: CheckResult, old: Outcome | None, known: Collection[CheckResult]
) -> bool:
    """That release lacked this probe, or passed it on data that cannot be drawn again."""
    if old and old.status is Status.PASS:
        # What is wrong on tidy data is wrong everywhere. Any other fault may have spread since.
        known = [each for each in known if re.search("(^|/)tidy/", each.id)]
    elif old or check.kind != "probe":
        return False
    return _shares_a_fault(check, known) and _wrong_names([check]) <= _wrong_names(known)


def _shares_a_fault(check: CheckResult, known: Iterable[CheckResult]) -> bool:
    """Its example is that of a known failure of the same subject, and it has no other crash."""
    same = [each for each in known if (each.like or each.id) == (check.like or check.id)]
    return bool(same) and _errors([check]) <= _errors(same)


def _errors(checks: Iterable[CheckResult]) -> set[str]:
    return {error for check in checks if check.severity for error in check.severity.errors}


def _wrong_names(checks: Iterable[CheckResult]) -> set[str]:
    return {name for check in checks if check.severity for name in check.severity.digits}
