"""From a plan to a report."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from fitgate.simulation.checks.check import Claim
from fitgate.simulation.checks.conforms import suggested_accept
from fitgate.simulation.runner.checkpoint import Checkpoint, database_in
from fitgate.simulation.runner.engine import Engine
from fitgate.simulation.runner.environment import environment
from fitgate.simulation.runner.inputs import data_files, fingerprint
from fitgate.simulation.runner.plan import Plan, require_subject_used
from fitgate.simulation.runner.pool import Helpers, Pool
from fitgate.simulation.runner.progress import Interrupted, Progress, silent
from fitgate.simulation.runner.saving import require_savable, save_replicates
from fitgate.simulation.runner.screening import screening
from fitgate.simulation.runner.selection import Selection
from fitgate.simulation.runner.state import Recorder, RunState
from fitgate.simulation.scenario.options import Options
from fitgate.simulation.scenario.summary import summarise
from fitgate.simulation.scenario.vocabulary import FAILED
from fitgate_base.errors import InputError
from fitgate_reports.report import Report
from fitgate_reports.results.records import CheckResult, Figure, Status, Table
from fitgate_reports.text import cell_label
lazy from fitgate.simulation.runner.cluster import Cluster


def select(plan: Plan, selection: Selection, options: Options) -> list[Claim]:
    checks = [claim.label.id for claim in plan.checks]
    selection.require_some(checks, [claim.label.id for claim in plan.claims])
    chosen = [claim for claim in plan.claims if claim.label.id in selection]
    judging = set(plan.checks)
    require_subject_used(plan, [c for c in chosen if c in judging] or chosen, options)
    return chosen


@dataclass(frozen=True)
class Storage:
    """What a run keeps on disk."""

    save: Path | None = None
    """The file for a row per replicate."""
    checkpoint: Path | None = None
    """The folder in which progress is kept."""
    resume: bool = False

    def __post_init__(self) -> None:
        if self.resume and not self.checkpoint:
            raise InputError("resume needs checkpoint, the folder of the interrupted run")


def execute(
    plan: Plan,
    claims: Sequence[Claim],
    storage: Storage,
    *,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: Progress = silent,
) -> Report:
    began, state = time.perf_counter(), RunState(claims)
    try:
        with _recorder(plan, state, storage) as recorder, _helpers(claims, jobs, cluster) as pool:
            _run(Engine(state, pool, progress, recorder), claims, jobs)
    except KeyboardInterrupt:
        raise Interrupted(replace(_report(plan, state, began), complete=False)) from None
    return _report(plan, state, began)


def decide(plan: Plan, claims: Sequence[Claim], jobs: int | None) -> dict[Claim, list[CheckResult]]:
    """Each check's results, for a caller that makes no report."""
    state = RunState(claims)
    with Pool(jobs) as helpers:
        _run(Engine(state, helpers), claims, jobs)
    return {
        claim: [plan.finished(claim, each) for each in found if isinstance(each, CheckResult)]
        for claim, found in state.outcomes
    }


def _run(engine: Engine, claims: Sequence[Claim], jobs: int | None) -> None:
    with screening(claims, jobs):
        engine.run()


@contextmanager
def _recorder(plan: Plan, state: RunState, storage: Storage) -> Iterator[Recorder]:
    if not (storage.save or storage.checkpoint):
        yield Recorder()
        return
    claims = [each.claim for each in state.claims]
    if storage.save:
        require_savable(storage.save, data_files(plan.claims))
    with database_in(storage.checkpoint, resume=storage.resume) as database:
        checkpoint = Checkpoint(database, state, saving=bool(storage.save))
        resumed = checkpoint.begin(fingerprint(plan, claims) if storage.checkpoint else {})
        if storage.resume and not resumed:
            plan.notes.append("there was no interrupted run to resume, so this one began afresh")
        try:
            yield checkpoint
        except KeyboardInterrupt:
            checkpoint.keep_tallies()
            if storage.save:
                save_replicates(storage.save, claims, checkpoint)
            raise
        if storage.save:
            save_replicates(storage.save, claims, checkpoint)


def _helpers(
    claims: Sequence[Claim], jobs: int | None, cluster: str | None
) -> AbstractContextManager[Helpers]:
    if cluster is None:
        return Pool(jobs)
    return Cluster(cluster, claims)


def _report(plan: Plan, state: RunState, began: float) -> Report:
    checks: list[CheckResult] = []
    figures: dict[str, list[Figure]] = defaultdict(list)
    for claim, outcome in state.outcomes:
        for found in outcome:
            if isinstance(found, Figure):
                figures[claim.label.scenario].append(found)
            else:
                checks.append(plan.finished(claim, found))
    chosen = {each.claim for each in state.claims}
    about_subject = [found[0] for c, found in state.outcomes if found and plan.uses_offered(c)]
    statuses = {
        found.status
        for found in about_subject
        if isinstance(found, CheckResult) and found.kind != "show"
    }
    names = tuple(dict.fromkeys(study.name for study in plan.studies))
    seeds = {study.name: study.seed for study in plan.studies}
    return Report(
        tuple(checks),
        tuple(Table(name, _without_repeats(found)) for name, found in figures.items()),
        seed=plan.studies[0].seed,
        title=names[0] if len(names) == 1 else f"{len(names)} scenarios",
        suites=names,
        scenarios=tuple(map(summarise, plan.studies)),
        environment={**environment(), **_differing(seeds)},
        notes=tuple(dict.fromkeys([*plan.notes, *(n for c, _ in state.outcomes for n in c.notes)])),
        subjects=plan.subject_names,
        suggested_accept=suggested_accept(chosen, checks),
        deselected=tuple(claim.label.id for claim in plan.checks if claim not in chosen),
        complete=len(state.outcomes) == len(chosen),
        beside_the_point=statuses == {Status.SKIP},
        seconds=time.perf_counter() - began,
    )


def _without_repeats(figures: list[Figure]) -> tuple[Figure, ...]:
    """Every claim on a model gives its rate of failure. Keep the one from the most replicates."""

    def key(figure: Figure) -> object:
        return cell_label(figure.cell), figure.expression

    rates = [figure for figure in figures if figure.expression.rpartition(".")[2] == FAILED]
    best = {key(f): f for f in sorted(rates, key=lambda f: (bool(f.performance), f.replicates))}
    return tuple(f for f in figures if f.performance or best.get(key(f), f) is f)


def _differing(seeds: dict[str, int]) -> dict[str, str]:
    """The report has room for one seed, the first scenario's. The others go beside the versions."""
    first = next(iter(seeds.values()))
    return {f"seed of {name}": str(seed) for name, seed in seeds.items() if seed != first}
