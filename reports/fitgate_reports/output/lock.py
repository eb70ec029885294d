"""Let one run at a time use an output folder. The system frees the lock if the run is killed."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
lazy import fcntl

from fitgate_base.errors import InputError


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    descriptor = _acquire(folder)
    if descriptor is None:
        raise InputError("another run is writing its reports here; give each its own --out", folder)
    try:
        yield
    finally:
        os.close(descriptor)


def _acquire(folder: Path) -> int | None:
    if sys.platform == "win32":
        try:
            # Windows deletes such a file when its last handle is closed.
            return os.open(folder / ".lock", os.O_CREAT | os.O_EXCL | os.O_TEMPORARY)
        except FileExistsError:
            return None
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        return None
    return descriptor
