"""`fitgate.run` and `fitgate.check`. The command line calls these too."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from fitgate.oracle.tolerance import Precision, Tolerance
from fitgate.simulation.runner.progress import Interrupted, Progress, silent
from fitgate.simulation.runner.selection import Selection
from fitgate.simulation.scenario.options import Options
from fitgate.subjects.registry import kind_named
from fitgate_base.errors import InputError
from fitgate_base.process import worker
from fitgate_reports.baseline.compare import read_baseline
from fitgate_reports.report import Report

_Path = str | PathLike[str]
_Source = _Path | Mapping[str, Any]
_Texts = str | Sequence[str]


def run(
    scenario: _Source | Iterable[_Source] = "scenarios",
    *,
    subject: Any = None,
    kind: str | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    set: Mapping[str, Any] | None = None,
    keep: _Texts = (),
    skip: _Texts = (),
    baseline: _Path | None = None,
    timeout: float = worker.DEFAULT_TIMEOUT,
    rtol: float | None = None,
    precision: Precision = "float64",
    cluster: str | None = None,
    save: _Path | None = None,
    checkpoint: _Path | None = None,
    resume: bool = False,
    progress: Progress = silent,
) -> Report:
    """Run a scenario file, a folder of them, a mapping, or a list of any of these.

    The arguments are the options of `fitgate run`; `kind` is `--as` and `keep` is `-k`.
    Bad input raises `InputError`. Nothing is printed. Nothing is written but `save`, and the
    run's progress in the folder `checkpoint`, from where `resume` takes it up.

    >>> run({"data": {"generator": "linear", "n": 30}, "checks": [{"always": "r2 <= 1"}]}).verdict
    'pass'
    """
    from fitgate.simulation.runner.plan import make_plan
    from fitgate.simulation.runner.run import Storage, execute, select

    _require_jobs(jobs)
    sources = [scenario] if isinstance(scenario, str | PathLike | Mapping) else list(scenario)
    options = Options(
        seed,
        subject,
        kind_named(kind) if kind else None,
        set or {},
        timeout,
        Tolerance(precision, rtol),
    )
    storage = Storage(
        Path(save) if save else None, Path(checkpoint) if checkpoint else None, resume
    )
    with worker.scope():
        plan = make_plan(sources, options)
        claims = select(plan, Selection.of(keep, skip), options)
        return _against(
            baseline,
            [claim.label.id for claim in plan.checks],
            lambda: execute(plan, claims, storage, jobs=jobs, cluster=cluster, progress=progress),
        )


def check(
    subject: Any,
    kind: str = "ols",
    *,
    level: str = "real",
    strd: _Path | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    keep: _Texts = (),
    skip: _Texts = (),
    baseline: _Path | None = None,
    timeout: float = worker.DEFAULT_TIMEOUT,
    rtol: float | None = None,
    precision: Precision = "float64",
    progress: Progress = silent,
) -> Report:
    """Run the conformance suite on a function, an estimator, or a reference such as "my.py:fit".

    The arguments are the options of `fitgate check`. One process makes every call, whatever
    `jobs` is, so that state kept between calls shows.

    >>> check(lambda y, predicted: abs(y - predicted).mean(), "rmse", level="basic").verdict
    'fail'
    """
    from fitgate.conformance import Suite

    _require_jobs(jobs)
    options = Options(seed, subject, kind_named(kind), {}, timeout, Tolerance(precision, rtol))
    with worker.scope():
        suite = Suite(options, level, strd, Selection.of(keep, skip))
        return _against(baseline, suite.ids, lambda: suite.run(progress))


def _require_jobs(jobs: int | None) -> None:
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be 1 or more, but got {jobs}")


def _against(path: _Path | None, ids: Sequence[str], work: Callable[[], Report]) -> Report:
    """Do the work, once the baseline is known to fit it."""
    if path is None:
        return work()
    baseline = read_baseline(path)
    baseline.require_overlap(ids)
    try:
        return baseline.apply(work())
    except Interrupted as interrupted:
        raise Interrupted(baseline.apply(interrupted.report)) from None
