"""Read a `cmd:` command, and find its program, as the user's system would."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from fitgate_base.errors import InputError

_READ_BY_CMD_EXE = re.compile(r'[&|<>^%!"\r\n]')


def split_command(text: str) -> tuple[str, ...]:
    """Either kind of quote groups words on every system, so `shlex.join` is the inverse."""
    words = shlex.shlex(text, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if sys.platform == "win32":
        # There a backslash separates folders.
        words.escape = ""
    try:
        found = tuple(words)
    except ValueError as error:
        raise InputError(f"cannot read the command {text!r}: {error}") from None
    if not found:
        raise InputError("cmd: needs a command after it")
    return found


def runnable(words: Sequence[str], folder: Path) -> list[str]:
    """`words`, ready to be started in `folder` without a shell."""
    name, *arguments = words
    if sys.platform != "win32":
        return [name, *arguments]
    # Left to itself, Windows tries only .exe, and looks in our folder rather than in `folder`.
    place = folder / name
    on_path = os.get_exec_path() if place.name == name else []
    program = shutil.which(place.name, path=os.pathsep.join([str(place.parent), *on_path]))
    if program is None:
        raise InputError(f"cannot start {name!r}: there is no such program")
    unsafe = next(filter(_READ_BY_CMD_EXE.search, arguments), None)
    if unsafe and Path(program).suffix.lower() in (".bat", ".cmd"):
        raise InputError(
            f"Windows runs {name!r} through cmd.exe, which would take {unsafe!r} for shell "
            "syntax; put that argument inside the script"
        )
    return [str(Path(program).absolute()), *arguments]
