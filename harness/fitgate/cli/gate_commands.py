"""`fitgate run`, `check`, `replay` and `list`."""

import signal
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

import fitgate
from fitgate.cli import options
from fitgate_base.process.worker import DEFAULT_TIMEOUT

if TYPE_CHECKING:
    from fitgate.simulation.runner.progress import Progress
    from fitgate_reports.report import Report


def run(
    paths: options.Paths = None,
    subject: options.Subject = None,
    kind: options.Kind = None,
    assignments: options.Set = None,
    keep: options.Keep = None,
    skip: options.Skip = None,
    out: options.Out = options.DEFAULT_OUT,
    baseline: options.Baseline = None,
    seed: options.Seed = None,
    jobs: options.Jobs = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    ] = None,
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A row per replicate: .csv or .parquet.")
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on with the interrupted run in --out.")
    ] = False,
    timeout: options.Timeout = DEFAULT_TIMEOUT,
    rtol: options.Rtol = None,
    precision: options.Precision = "float64",
) -> None:
    """Run scenario files, and write pass/fail reports."""

    def work(progress: "Progress") -> "Report":
        return fitgate.run(
            paths or "scenarios",
            subject=subject,
            kind=kind,
            seed=seed,
            jobs=jobs,
            set=options.overrides(assignments),
            keep=keep or (),
            skip=skip or (),
            baseline=baseline,
            timeout=timeout,
            rtol=rtol,
            precision=cast(Any, precision),
            cluster=cluster,
            save=save,
            checkpoint=out,
            resume=resume,
            progress=progress,
        )

    _gate(work, out, baseline)


def check(
    subject: Annotated[
        str, typer.Argument(help="file.py:name, package.module:name, file.R:name or cmd:COMMAND.")
    ],
    kind: options.Kind = None,
    level: Annotated[
        str, typer.Option("--level", metavar="LEVEL", help="basic, real or extreme.")
    ] = "real",
    strd: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also run these NIST StRD files.")
    ] = None,
    keep: options.Keep = None,
    skip: options.Skip = None,
    out: options.Out = options.DEFAULT_OUT,
    baseline: options.Baseline = None,
    seed: options.Seed = None,
    jobs: options.Jobs = None,
    timeout: options.Timeout = DEFAULT_TIMEOUT,
    rtol: options.Rtol = None,
    precision: options.Precision = "float64",
) -> None:
    """Find the faults in an implementation, with their causes. Needs no YAML."""

    def work(progress: "Progress") -> "Report":
        return fitgate.check(
            subject,
            kind or "ols",
            level=level,
            strd=strd,
            seed=seed,
            jobs=jobs,
            keep=keep or (),
            skip=skip or (),
            baseline=baseline,
            timeout=timeout,
            rtol=rtol,
            precision=cast(Any, precision),
            progress=progress,
        )

    _gate(work, out, baseline)


def replay(
    counterexample: Annotated[Path, typer.Argument(help="A file from a report's counterexamples.")],
    subject: Annotated[
        str | None, typer.Option("--subject", metavar="SUBJECT", help="In place of the saved one.")
    ] = None,
) -> None:
    """Run one saved failure again, in this process, so that a debugger works."""
    from fitgate.simulation.replay import replay
    from fitgate_reports.formats.wording import describe

    report = replay(counterexample, subject)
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
    from fitgate.simulation.runner.plan import make_plan
    from fitgate.simulation.runner.run import select
    from fitgate.simulation.runner.selection import Selection
    from fitgate.simulation.scenario.options import Options
    from fitgate.subjects.registry import kind_named
    from fitgate_base.process import worker
    from fitgate_reports.text import printable

    given = Options(
        None, subject, kind_named(kind) if kind else None, options.overrides(assignments)
    )
    with worker.scope():
        plan = make_plan(paths or ["scenarios"], given)
        chosen = set(select(plan, Selection(keep or (), skip or ()), given))
    for claim in plan.checks or plan.claims:
        if claim in chosen:
            typer.echo(printable(claim.label.id))


def _gate(work: Callable[["Progress"], "Report"], out: Path, baseline: Path | None) -> None:
    from fitgate.cli.progress_bar import progress_bar
    from fitgate_reports.formats import markdown
    from fitgate_reports.formats.terminal import print_report
    from fitgate_reports.output import folder
    from fitgate_reports.report import Report

    # A cancelled CI job gets its report, and loses its workers, as after Ctrl-C.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    with folder.reserved(out, keep=baseline) as write:
        try:
            with progress_bar() as progress:
                report = work(progress)
        except KeyboardInterrupt as interrupt:
            report = getattr(interrupt, "report", None) or Report((), complete=False)
        write(report)
    markdown.add_to_job_summary(report)
    print_report(report, out)
    raise typer.Exit(report.exit_code)
