"""A whole run: plan it, do it, and hold it to its baseline."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike

from fitgate.simulation.runner.plan import Source, make_plan
from fitgate.simulation.runner.progress import Interrupted, Progress, silent
from fitgate.simulation.runner.run import Storage, execute, select
from fitgate.simulation.runner.selection import Selection
from fitgate.simulation.scenario.options import Options
from fitgate.subjects.subject import FailureMode
from fitgate_base.errors import InputError
from fitgate_base.process import worker
from fitgate_reports.baseline.compare import Baseline, read_baseline
from fitgate_reports.report import Report
from fitgate_reports.results.records import CheckResult, Severity, Status


@dataclass(frozen=True)
class Gate:
    sources: Sequence[Source]
    options: Options
    selection: Selection
    baseline: str | PathLike[str] | None = None
    jobs: int | None = None
    progress: Progress = silent
    cluster: str | None = None

    def run(self, storage: Storage) -> Report:
        if self.jobs is not None and self.jobs < 1:
            raise InputError(f"jobs must be 1 or more, but got {self.jobs}")
        with worker.scope():
            plan = make_plan(self.sources, self.options)
            claims = select(plan, self.selection, self.options)
            baseline = None if self.baseline is None else read_baseline(self.baseline)
            if baseline:
                baseline.require_overlap(claim.label.id for claim in plan.checks)
                baseline.require_same_code(plan.subject_names)
            try:
                report = execute(
                    plan,
                    claims,
                    storage,
                    jobs=self.jobs,
                    cluster=self.cluster,
                    progress=self.progress,
                )
            except Interrupted as stop:
                raise Interrupted(
                    baseline.apply(stop.report) if baseline else stop.report
                ) from None
            return self._held_to(baseline, report) if baseline else report

    def _held_to(self, baseline: Baseline, report: Report) -> Report:
        """Measure wrong answers again on the baseline's seed, and then compare.

        From one seed to another, the same fault's right digits vary by three, and a probe on
        which it barely shows may pass or fail.
        """
        wrong = {check.id: check for check in report.checks if _is_wrong_answer(check)}
        seeds = dict(baseline.known_failures)
        if seeds.keys() & wrong.keys():
            passed = (old.id for old in baseline.outcomes.values() if old.status is Status.PASS)
            seeds |= dict.fromkeys(passed, baseline.seed)
        again = self._run_again(wrong.values(), seeds)
        checks = [_remeasured(c, *again[c.id]) if c.id in again else c for c in report.checks]
        held = baseline.apply(replace(report, checks=tuple(checks)))
        known = [wrong[check.id] for check in held.checks if check.known and check.id in wrong]
        by_chance = {
            check_id
            for check_id, (result, _) in again.items()
            if result.status is Status.PASS and _shares_a_fault(wrong[check_id], known)
        }
        final = tuple(replace(c, known=True) if c.id in by_chance else c for c in held.checks)
        all_known = all(check.known for check in final if check.status is Status.FAIL)
        return replace(
            held, checks=final, suggested_accept=() if all_known else held.suggested_accept
        )

    def _run_again(
        self, results: Iterable[CheckResult], seeds: Mapping[str, int]
    ) -> dict[str, tuple[CheckResult, int]]:
        by_seed = defaultdict(set)
        for result in results:
            if (
                result.severity
                and seeds.get(result.id, result.severity.seed) != result.severity.seed
            ):
                by_seed[seeds[result.id]].add(result.id)
        again: dict[str, tuple[CheckResult, int]] = {}
        for seed, ids in by_seed.items():
            plan = make_plan(self.sources, replace(self.options, seed=seed))
            claims = [claim for claim in plan.checks if claim.label.id in ids]
            measured = execute(plan, claims, Storage(), jobs=self.jobs, progress=self.progress)
            again |= {check.id: (check, seed) for check in measured.checks if check.id in ids}
        return again


def _is_wrong_answer(check: CheckResult) -> bool:
    """A wrong value or an exception. Figures have their own allowance for chance."""
    severity = check.severity
    if severity is None or check.known:
        return False
    return bool(severity.digits) or any(error != FailureMode.HUNG for error in severity.errors)


def _remeasured(check: CheckResult, again: CheckResult, seed: int) -> CheckResult:
    severity = again.severity if again.status is Status.FAIL else Severity(seed=seed)
    return replace(check, severity=severity or check.severity, judged=again.judged)


def _shares_a_fault(result: CheckResult, known: Iterable[CheckResult]) -> bool:
    """Its example is that of a known failure of the same subject, and nothing crashed."""
    if result.severity is None or result.severity.errors:
        return False
    first = result.like or result.id
    return any(first == (other.like or other.id) for other in known if other.id != result.id)
