"""A whole run: plan it, do it, and hold it to its baseline."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike

from fitgate.simulation.runner.plan import Source, make_plan
from fitgate.simulation.runner.progress import Interrupted, Progress, silent
from fitgate.simulation.runner.run import Storage, execute, select
from fitgate.simulation.runner.selection import Selection
from fitgate.simulation.scenario.options import Options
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
            return baseline.apply(self._measured_as_in(baseline, report)) if baseline else report

    def _measured_as_in(self, baseline: Baseline, report: Report) -> Report:
        """Measure each known wrong answer again, on the seed that the baseline had.

        The same fault's right digits vary by three from one seed to another.
        """
        seeds, by_seed = baseline.known_failures, defaultdict(set)
        for check in report.checks:
            severity = check.severity
            if severity and severity.digits and seeds.get(check.id, severity.seed) != severity.seed:
                by_seed[seeds[check.id]].add(check.id)
        again: dict[str, tuple[CheckResult, int]] = {}
        for seed, ids in by_seed.items():
            plan = make_plan(self.sources, replace(self.options, seed=seed))
            claims = [claim for claim in plan.checks if claim.label.id in ids]
            measured = execute(plan, claims, Storage(), jobs=self.jobs, progress=self.progress)
            again |= {check.id: (check, seed) for check in measured.checks}
        checks = (_remeasured(c, *again[c.id]) if c.id in again else c for c in report.checks)
        return replace(report, checks=tuple(checks))


def _remeasured(check: CheckResult, again: CheckResult, seed: int) -> CheckResult:
    assert check.severity is not None
    severity = again.severity if again.status is Status.FAIL else Severity(seed=seed)
    if severity is None:
        return check
    # A new kind of crash is worse on whichever seed it shows.
    errors = tuple(dict.fromkeys((*severity.errors, *check.severity.errors)))
    return replace(check, severity=replace(severity, errors=errors), judged=again.judged)
