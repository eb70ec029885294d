"""A whole run: plan it, do it, and hold it to its baseline."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from os import PathLike

from fitgate.simulation.runner.plan import Source, make_plan
from fitgate.simulation.runner.progress import Interrupted, Progress, silent
from fitgate.simulation.runner.remeasuring import held_to
from fitgate.simulation.runner.run import Storage, execute, select
from fitgate.simulation.runner.selection import Selection
from fitgate.simulation.scenario.options import Options
from fitgate_base.errors import InputError
from fitgate_base.process import worker
from fitgate_reports.baseline.compare import read_baseline
from fitgate_reports.report import Report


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
            return held_to(baseline, report, self._run_again) if baseline else report

    def _run_again(self, seed: int, ids: Collection[str]) -> Report:
        plan = make_plan(self.sources, replace(self.options, seed=seed))
        claims = [claim for claim in plan.checks if claim.label.id in ids]
        return execute(plan, claims, Storage(), jobs=self.jobs, progress=self.progress)
