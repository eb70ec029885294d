"""The output folder: whole files or none, nothing stale, and nothing of the user's lost."""

import hashlib
import itertools
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from fitgate_base.errors import InputError
from fitgate_reports import counterexamples
from fitgate_reports.formats import json_report, junit, markdown, page
from fitgate_reports.output.files import check_writable, write_atomically
from fitgate_reports.report import Report
from fitgate_reports.text import SIGNATURE

FORMATS: dict[str, Callable[[Report, Path], str]] = {
    json_report.NAME: json_report.render,
    "junit.xml": junit.render,
    "report.md": markdown.render,
    "report.html": page.render,
}
"""Each format carries SIGNATURE within its first few lines."""

_SIGNED_WITHIN = 400
# Counterexamples cannot be signed: a copy that the user keeps would be signed too.
_LEDGER = ".counterexamples.sha256"


def begin(folder: Path, keep: Path | None = None) -> None:
    """Clear what an earlier run wrote, apart from the baseline `keep`."""
    with _writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for name in _replaceable(folder, keep):
            if _is_signed(folder / name):
                (folder / name).unlink(missing_ok=True)
        check_writable(folder)
        _clear_counterexamples(folder)


def write(report: Report, folder: Path, keep: Path | None = None) -> None:
    """Write every format. A run that judged nothing, or was cut short, spares its baseline."""
    keep = keep or (report.changes.source if report.changes else None)
    begin(folder, keep)
    finished = report.complete and report.verdict != "empty"
    with _writing_to(folder):
        _write_counterexamples(report, folder)
        for name in FORMATS if finished else _replaceable(folder, keep):
            text = FORMATS[name](report, folder)
            if not _is_signed(folder / name):
                _set_aside(folder / name)
            write_atomically(folder / name, text)


@contextmanager
def _writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        reason = "it is not a folder" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"cannot write reports here: {reason}", folder) from None


def _replaceable(folder: Path, keep: Path | None) -> list[str]:
    spared = json_report.NAME if json_report.is_report_of(folder, keep) else None
    return [name for name in FORMATS if name != spared]


def _is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _is_signed(path: Path) -> bool:
    if not _is_plain_file(path):
        return False
    with path.open("rb") as file:
        return SIGNATURE.encode() in file.read(_SIGNED_WITHIN)


def _set_aside(path: Path) -> None:
    """Rename whatever of the user's has a name that we need."""
    if os.path.lexists(path):
        spares = (path.with_name(f"{path.name}.{count}.bak") for count in itertools.count(1))
        path.rename(next(spare for spare in spares if not os.path.lexists(spare)))


def _ledger_line(name: str, content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode() + b"  " + os.fsencode(name)


def _clear_counterexamples(folder: Path) -> None:
    saved, ledger = folder / counterexamples.FOLDER, folder / _LEDGER
    if saved.resolve() != folder.resolve() / saved.name or saved.is_file():
        raise InputError("cannot write counterexamples here: it is a link or a file", saved)
    if not _is_plain_file(ledger):
        return
    # The ledger only vouches for files found in the folder. No path is built from it.
    ours = set(ledger.read_bytes().splitlines())
    for path in filter(_is_plain_file, saved.glob("*.json")):
        if _ledger_line(f"{saved.name}/{path.name}", path.read_bytes()) in ours:
            path.unlink(missing_ok=True)
    ledger.unlink(missing_ok=True)


def _write_counterexamples(report: Report, folder: Path) -> None:
    (folder / counterexamples.FOLDER).mkdir(exist_ok=True)
    texts = {
        counterexamples.relative_path(check.id): json_report.key_per_line(
            check.counterexample.document
        )
        for check in report.checks
        if check.counterexample
    }
    if texts:
        # The ledger goes first, so that a kill half way leaves no file unaccounted for.
        lines = (_ledger_line(name, text.encode()).decode() for name, text in texts.items())
        write_atomically(folder / _LEDGER, "\n".join(lines) + "\n")
    for name, text in texts.items():
        path = folder / name
        if not (_is_plain_file(path) and path.read_bytes() == text.encode()):
            _set_aside(path)
            write_atomically(path, text)
