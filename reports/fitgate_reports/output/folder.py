"""The output folder: whole files or none, nothing stale, and nothing of the user's lost."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from fitgate_base.errors import InputError
from fitgate_reports.formats import json_report, junit, markdown, names
from fitgate_reports.formats.html import page
from fitgate_reports.output.counterexamples import clear_counterexamples, write_counterexamples
from fitgate_reports.output.files import check_writable, set_aside, write_atomically
from fitgate_reports.output.lock import locked
from fitgate_reports.output.stale import is_signed, remove_reports, replaceable
from fitgate_reports.results.run import Run

FORMATS: dict[str, Callable[[Run, Path], str]] = {
    names.JSON: json_report.render,
    names.JUNIT: junit.render,
    names.MARKDOWN: markdown.render,
    names.HTML: page.render,
}
"""Each format carries the signature within its first few lines."""


@contextmanager
def reserved(folder: Path, keep: Path | None = None) -> Iterator[Callable[[Run], None]]:
    """Keep other runs out, and clear what an earlier one wrote, apart from the baseline `keep`.

    Gives the function that writes this run's report.
    """
    kept = [keep] if keep else []
    with ExitStack() as stack:
        with _writing_to(folder):
            folder.mkdir(parents=True, exist_ok=True)
            stack.enter_context(locked(folder))
            remove_reports(folder, kept)
            check_writable(folder)
            clear_counterexamples(folder)
        yield lambda run: _write(run, folder, kept)


def write(run: Run, folder: Path) -> None:
    with reserved(folder, run.changes.source if run.changes else None) as write_report:
        write_report(run)


def _write(run: Run, folder: Path, kept: list[Path]) -> None:
    """A run that judged nothing, or was cut short, does not replace its baseline."""
    finished = run.complete and run.verdict != "empty"
    with _writing_to(folder):
        write_counterexamples(run, folder)
        for name in FORMATS if finished else replaceable(folder, kept):
            text = FORMATS[name](run, folder)
            if not is_signed(folder / name):
                set_aside(folder / name)
            write_atomically(folder / name, text)


@contextmanager
def _writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        reason = "it is not a folder" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"cannot write reports here: {reason}", folder) from None
