"""Save the data of failures, and remove what an earlier run saved."""

import hashlib
import os
from pathlib import Path

from fitgate_base.errors import InputError
from fitgate_reports.formats import json_report
from fitgate_reports.output.files import is_plain_file, set_aside, write_atomically
from fitgate_reports.results import counterexamples
from fitgate_reports.results.run import Run

# These files are known by their checksums. A mark inside them would be in a user's copy too.
_CHECKSUMS = ".counterexamples.sha256"


def _checksum_line(name: str, content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode() + b"  " + os.fsencode(name)


def clear_counterexamples(folder: Path) -> None:
    saved, listing = folder / counterexamples.FOLDER, folder / _CHECKSUMS
    if saved.resolve() != folder.resolve() / saved.name or saved.is_file():
        raise InputError("cannot write counterexamples here: it is a link or a file", saved)
    if not is_plain_file(listing):
        return
    # No path is built from the list, so an edited list cannot remove a file elsewhere.
    ours = set(listing.read_bytes().splitlines())
    for path in filter(is_plain_file, saved.glob("*.json")):
        if _checksum_line(f"{saved.name}/{path.name}", path.read_bytes()) in ours:
            path.unlink(missing_ok=True)
    listing.unlink(missing_ok=True)


def write_counterexamples(report: Run, folder: Path) -> None:
    (folder / counterexamples.FOLDER).mkdir(exist_ok=True)
    texts = {
        counterexamples.relative_path(check.id): json_report.key_per_line(
            check.counterexample.document
        )
        for check in report.checks
        if check.counterexample
    }
    if texts:
        # The list goes first, so that a kill half way leaves no file unaccounted for.
        lines = (_checksum_line(name, text.encode()).decode() for name, text in texts.items())
        write_atomically(folder / _CHECKSUMS, "\n".join(lines) + "\n")
    for name, text in texts.items():
        path = folder / name
        if not (is_plain_file(path) and path.read_bytes() == text.encode()):
            set_aside(path)
            write_atomically(path, text)
