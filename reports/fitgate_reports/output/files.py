"""Write a file so that a reader sees all of it or none."""

import itertools
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fitgate_base.errors import InputError


def write_atomically(path: Path, text: str) -> None:
    with replacing(path) as draft, draft.open("xb") as file:
        file.write(text.encode())


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A new name to write to. Its file takes the place of `path` once it is whole."""
    # Not tempfile: its files are private, and a CI job's next step may be another user.
    draft = _draft_in(path.parent)
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_plots(path: Path, page: str) -> None:
    try:
        if path.exists() and not path.is_file():
            raise InputError("cannot write the plots here: it is not a file", path)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, page)
    except OSError as error:
        raise InputError(f"cannot write the plots here: {error.strerror}", path) from None


def is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def set_aside(path: Path) -> None:
    """Rename whatever of the user's has a name that we need."""
    if os.path.lexists(path):
        spares = (path.with_name(f"{path.name}.{count}.bak") for count in itertools.count(1))
        path.rename(next(spare for spare in spares if not os.path.lexists(spare)))


def check_writable(folder: Path) -> None:
    """Raise OSError now if writing would later. Permission bits alone do not tell."""
    draft = _draft_in(folder)
    draft.touch(exist_ok=False)
    draft.unlink()


def _draft_in(folder: Path) -> Path:
    return folder / f".fitgate-{os.urandom(8).hex()}.tmp"
