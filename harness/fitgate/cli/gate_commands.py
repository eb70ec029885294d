"""`fitgate run`, `check`, `replay` and `list`."""

import gc
import signal
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

import fitgate
from fitgate.cli import options
lazy from fitgate.cli.progress_bar import progress_bar
lazy from fitgate.kinds.registry import find_kind
lazy from fitgate.simulation.replay import replay as run_again
lazy from fitgate.simulation.runner.plan import make_plan
lazy from fitgate.simulation.runner.progress import Progress
lazy from fitgate.simulation.runner.run import select
lazy from fitgate.simulation.runner.selection import Selection
lazy from fitgate.simulation.scenario.options import Options
lazy from fitgate_base.process import worker
lazy from fitgate_reports.formats import markdown
lazy from fitgate_reports.formats.terminal import print_report
lazy from fitgate_reports.formats.wording import describe
lazy from fitgate_reports.output import folder
lazy from fitgate_reports.report import Report
lazy from fitgate_reports.text import printable


@options.with_shared
def run(
    paths: options.Paths = None,
    subject: options.Subject = None,
    assignments: options.Set = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    ] = None,
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A row per replicate: .csv or .parquet.")
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on with the interrupted run in --out.")
    ] = False,
    *,
    shared: options.Shared,
) -> None:
    """Run scenario files, and write pass/fail reports."""

    def work(progress: Progress) -> Report:
        return fitgate.run(
            paths or "scenarios",
            subject=subject,
            set=options.assignments(assignments),
            cluster=cluster,
            save=save,
            checkpoint=shared.out,
            resume=resume,
            progress=progress,
            **shared.for_python(),
        )

    _gate(work, shared.out, shared.baseline)


@options.with_shared
def check(
    subject: Annotated[
        str, typer.Argument(help="file.py:name, package.module:name, file.R:name or cmd:COMMAND.")
    ],
    level: Annotated[
        str, typer.Option("--level", metavar="LEVEL", help="basic, real or extreme.")
    ] = "real",
    strd: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also run these NIST StRD files.")
    ] = None,
    *,
    shared: options.Shared,
) -> None:
    """Find the faults in an implementation, with their causes. Needs no YAML."""

    def work(progress: Progress) -> Report:
        return fitgate.check(
            subject, level=level, strd=strd, progress=progress, **shared.for_python()
        )

    _gate(work, shared.out, shared.baseline)


def replay(
    counterexample: Annotated[Path, typer.Argument(help="A file from a report's counterexamples.")],
    subject: Annotated[
        str | None, typer.Option("--subject", metavar="SUBJECT", help="In place of the saved one.")
    ] = None,
    kind: options.Kind = None,
) -> None:
    """Run one saved failure again, in this process, so that a debugger works."""
    report = run_again(counterexample, subject, kind)
    typer.echo(describe(report.checks[0]))
    raise typer.Exit(report.exit_code)


def list_checks(
    paths: options.Paths = None,
    subject: options.Subject = None,
    kind: options.Kind = None,
    assignments: options.Set = None,
    keep: options.Keep = None,
    skip: options.Skip = None,
) -> None:
    """Print the id of each check that a run would make. Fits nothing."""
    given = Options(
        None, subject, find_kind(kind) if kind else None, options.assignments(assignments)
    )
    with worker.scope():
        plan = make_plan(paths or ["scenarios"], given)
        chosen = set(select(plan, Selection(keep or (), skip or ()), given))
    for claim in plan.checks or plan.claims:
        if claim in chosen:
            typer.echo(printable(claim.label.id))


def _gate(work: Callable[[Progress], Report], out: Path, baseline: Path | None) -> None:
    # A cancelled CI job gets its report, and loses its workers, as after Ctrl-C.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    with folder.reserved(out, keep=baseline) as write:
        try:
            _import_the_runner()
            with progress_bar() as progress:
                report = work(progress)
        except KeyboardInterrupt as interrupt:
            report = getattr(interrupt, "report", None) or Report((), complete=False)
        write(report)
    markdown.add_to_job_summary(report)
    print_report(report, out)
    raise typer.Exit(report.exit_code)


def _import_the_runner() -> None:
    """What an import makes is never garbage, and searching it takes a fifth of a short run."""
    gc.disable()
    import_module("fitgate.api")
    gc.freeze()
    gc.enable()
