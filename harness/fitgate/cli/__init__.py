"""The command line's entry point."""

import gc
import sys
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from fitgate_base.errors import InputError
from fitgate_reports.formats.console import spell_missing_symbols
from fitgate_reports.formats.names import DEFAULT_FOLDER
from fitgate_reports.output.lock import locked
from fitgate_reports.output.stale import remove_reports
from fitgate_reports.text import printable
lazy from fitgate.cli.app import app


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        spell_missing_symbols(stream)  # type: ignore[arg-type]
    try:
        _remove_last_verdict(sys.argv[1:])
        app(prog_name="fitgate")
    except InputError as error:
        _refuse(str(error))
    except MemoryError:
        _refuse("there is not enough memory for this job")
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        # Python would otherwise search every imported object for garbage as it exits.
        gc.freeze()


def _remove_last_verdict(arguments: list[str]) -> None:
    """Remove old reports before any slow import, and before the options are parsed.

    Otherwise a misspelt option or an early SIGTERM would leave the last green report in place.
    """
    command = next((word for word in arguments if not word.startswith("-")), None)
    if command not in ("run", "check") or {"-h", "--help", "--version"} & set(arguments):
        return
    words = [part for w in arguments for part in (w.split("=", 1) if w[:2] == "--" else [w])]
    folders = [value for option, value in pairwise(words) if option == "--out"]
    folder = Path(folders[-1] if folders else DEFAULT_FOLDER)
    # The command itself reports a folder that cannot be written.
    with suppress(OSError), locked(folder):
        # Any argument may be the baseline, since `--baseline` itself may be what is misspelt.
        remove_reports(folder, keep=map(Path, words))


def _refuse(message: str) -> None:
    print(f"error: {printable(message)}", file=sys.stderr)
    sys.exit(2)
