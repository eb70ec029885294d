"""Remove an earlier run's reports. This is the first thing a command does, so it imports little."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from fitgate_reports.formats import names
from fitgate_reports.output.files import is_plain_file

_SIGNED_WITHIN = 400


def remove_reports(folder: Path, keep: Iterable[Path]) -> None:
    """Remove the reports that fitgate wrote, but not a report.json that is among `keep`."""
    for name in replaceable(folder, keep):
        if is_signed(folder / name):
            (folder / name).unlink(missing_ok=True)


def replaceable(folder: Path, keep: Iterable[Path]) -> list[str]:
    others = [names.JUNIT, names.MARKDOWN, names.HTML]
    for path in keep:
        with suppress(OSError, ValueError):
            if path.samefile(folder / names.JSON):
                return others
    return [names.JSON, *others]


def is_signed(path: Path) -> bool:
    if not is_plain_file(path):
        return False
    with path.open("rb") as file:
        return names.SIGNATURE.encode() in file.read(_SIGNED_WITHIN)
