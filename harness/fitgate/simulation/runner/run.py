"""From a plan to a report."""

import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import AbstractContextManager

from fitgate.simulation.checks.check import Claim
from fitgate.simulation.runner.engine import Engine
from fitgate.simulation.runner.environment import environment
from fitgate.simulation.runner.plan import Plan, require_subject_used
from fitgate.simulation.runner.pool import Helpers, Pool
from fitgate.simulation.runner.progress import Interrupted, Progress, silent
from fitgate.simulation.runner.selection import Selection
from fitgate.simulation.scenario.options import Options
from fitgate_reports.report import Report
from fitgate_reports.results.records import CheckResult, Figure, Status, Table


def select(plan: Plan, selection: Selection, options: Options) -> list[Claim]:
    checks = [claim.label.id for claim in plan.checks]
    selection.require_some(checks, [claim.label.id for claim in plan.claims])
    chosen = [claim for claim in plan.claims if claim.label.id in selection]
    judging = set(plan.checks)
    require_subject_used(plan, [c for c in chosen if c in judging] or chosen, options)
    return chosen


def execute(
    plan: Plan,
    claims: Sequence[Claim],
    *,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: Progress = silent,
) -> Report:
    began = time.perf_counter()
    with _helpers(claims, jobs, cluster) as helpers:
        engine = Engine(claims, helpers, progress)
        try:
            engine.run()
        except KeyboardInterrupt:
            raise Interrupted(_report(plan, engine, began)) from None
    return _report(plan, engine, began)


def decide(claims: Sequence[Claim], jobs: int | None) -> dict[Claim, list[CheckResult]]:
    """Each check's results, for a caller that makes no report."""
    with Pool(jobs) as helpers:
        engine = Engine(claims, helpers)
        engine.run()
    return {c: [r for r in found if isinstance(r, CheckResult)] for c, found in engine.outcomes}


def _helpers(
    claims: Sequence[Claim], jobs: int | None, cluster: str | None
) -> AbstractContextManager[Helpers]:
    if cluster is None:
        return Pool(jobs)
    from fitgate.simulation.runner.cluster import Cluster

    return Cluster(cluster, claims)


def _report(plan: Plan, engine: Engine, began: float) -> Report:
    checks: list[CheckResult] = []
    figures: dict[str, list[Figure]] = defaultdict(list)
    for claim, outcome in engine.outcomes:
        for found in outcome:
            if isinstance(found, Figure):
                figures[claim.label.scenario].append(found)
            else:
                checks.append(found)
    chosen = set(engine.claims)
    about_subject = [found[0] for claim, found in engine.outcomes if plan.uses_offered(claim)]
    statuses = {
        found.status
        for found in about_subject
        if isinstance(found, CheckResult) and found.kind != "show"
    }
    names = tuple(dict.fromkeys(study.name for study in plan.studies))
    seeds = {study.name: study.seed for study in plan.studies}
    return Report(
        tuple(checks),
        tuple(Table(name, tuple(found)) for name, found in figures.items()),
        seed=plan.studies[0].seed,
        title=names[0] if len(names) == 1 else f"{len(names)} scenarios",
        suites=names,
        environment={**environment(), **_differing(seeds)},
        notes=tuple(dict.fromkeys(plan.notes)),
        deselected=tuple(claim.label.id for claim in plan.checks if claim not in chosen),
        complete=len(engine.outcomes) == len(chosen),
        beside_the_point=statuses == {Status.SKIP},
        seconds=time.perf_counter() - began,
    )


def _differing(seeds: dict[str, int]) -> dict[str, str]:
    """The report has room for one seed, the first scenario's. The others go beside the versions."""
    first = next(iter(seeds.values()))
    return {f"seed of {name}": str(seed) for name, seed in seeds.items() if seed != first}
