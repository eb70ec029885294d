"""`fitgate.run` and `fitgate.check`. The command line calls these too."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any, TypedDict, Unpack

from fitgate.conformance.certified import TITLE
from fitgate.conformance.probe import Level
from fitgate.kinds.registry import find_kind
from fitgate.kinds.subjects import label_of
from fitgate.oracle.tolerance import Precision, Tolerance
from fitgate.simulation.runner.gate import Gate
from fitgate.simulation.runner.progress import Interrupted, Progress, silent
from fitgate.simulation.runner.run import Storage
from fitgate.simulation.runner.selection import Selection
from fitgate.simulation.scenario.options import Options
from fitgate_base.errors import InputError, unknown
from fitgate_base.process import DEFAULT_TIMEOUT
from fitgate_reports.report import Report
from fitgate_reports.results.records import Table

_Path = str | PathLike[str]
_Source = _Path | Mapping[str, Any]


class Shared(TypedDict, total=False):
    """The options of both `run` and `check`. `keep` is `-k`, and `args` is `--arg`."""

    args: Mapping[str, Any] | None
    seed: int | None
    jobs: int | None
    keep: str | Sequence[str] | None
    skip: str | Sequence[str] | None
    baseline: _Path | None
    timeout: float
    rtol: float | None
    precision: Precision
    progress: Progress


def run(
    scenario: _Source | Iterable[_Source] = "scenarios",
    *,
    subject: Any = None,
    kind: Any = None,
    set: Mapping[str, Any] | None = None,
    cluster: str | None = None,
    save: _Path | None = None,
    checkpoint: _Path | None = None,
    resume: bool = False,
    **shared: Unpack[Shared],
) -> Report:
    """Run a scenario file, a folder of them, a mapping, or a list of any of these.

    The arguments are the options of `fitgate run`, where `kind` is `--as`. It also takes the
    keywords `args`, `seed`, `jobs`, `keep`, `skip`, `baseline`, `timeout`, `rtol` and `precision`.

    It returns a `Report`, prints nothing, and raises `InputError` for bad input. It writes only
    the file `save` and, if you name a `checkpoint` folder, the progress from which `resume`
    continues.

    >>> run({"data": {"generator": "linear", "n": 30}, "checks": [{"always": "r2 <= 1"}]}).verdict
    'pass'
    """
    sources = [scenario] if isinstance(scenario, str | PathLike | Mapping) else list(scenario)
    options = Options(
        subject=subject,
        kind=find_kind(kind) if kind else None,
        overrides=set or {},
        args=shared.get("args") or {},
    )
    storage = Storage(
        Path(save) if save else None, Path(checkpoint) if checkpoint else None, resume
    )
    return replace(_gate(sources, options, shared), cluster=cluster).run(storage)


def check(
    subject: Any,
    kind: Any = "ols",
    *,
    level: str = "real",
    strd: _Path | None = None,
    **shared: Unpack[Shared],
) -> Report:
    """Look for faults in a function, an estimator, or a reference such as "my.py:fit".

    The arguments are the options of `fitgate check`. `kind` is `--as`: a name, a definition or a
    `Kind`. It takes the same further keywords as `run`, and returns a `Report`.

    >>> check(lambda y, predicted: abs(y - predicted).mean(), "rmse", level="basic").verdict
    'fail'
    """
    levels = [each.name.lower() for each in Level]
    if level not in levels:
        raise InputError(unknown("level", level, levels))
    if subject is None:
        raise InputError("there is no subject to check")
    kind = find_kind(kind)
    scenario = {
        "model": {"subject": subject, "as": kind, "args": dict(shared.get("args") or {})},
        "checks": [{"conforms": level, "strd": strd and fspath(strd)}],
    }

    def titled(report: Report) -> Report:
        ids = [*(result.id for result in report.checks), *report.deselected]
        return replace(
            report,
            title=f"{label_of(subject)} as {kind}, level {level}",
            suites=tuple(dict.fromkeys(check_id.partition("/")[0] for check_id in ids)),
            scenarios=(),
            tables=tuple(Table(TITLE, table.figures) for table in report.tables),
        )

    try:
        return titled(_gate([scenario], Options(short_ids=True), shared).run(Storage()))
    except Interrupted as interrupted:
        raise Interrupted(titled(interrupted.report)) from None


def _gate(sources: Sequence[_Source], options: Options, shared: Shared) -> Gate:
    if strangers := shared.keys() - Shared.__annotations__.keys():
        raise TypeError(unknown("keyword argument", min(strangers), Shared.__annotations__))
    options = replace(
        options,
        seed=shared.get("seed"),
        timeout=shared.get("timeout", DEFAULT_TIMEOUT),
        tolerance=Tolerance(shared.get("precision", "float64"), shared.get("rtol")),
    )
    return Gate(
        sources,
        options,
        Selection.of(shared.get("keep") or (), shared.get("skip") or ()),
        shared.get("baseline"),
        shared.get("jobs"),
        shared.get("progress", silent),
    )
