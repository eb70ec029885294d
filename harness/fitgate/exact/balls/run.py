"""What one run of a formula has met so far. Like flint's precision, it is global."""

import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from threading import RLock
from traceback import walk_stack
from types import FrameType
from typing import NamedTuple, NoReturn

from flint import ctx

MOST_WORK = 60_000_000
"""Operations on single balls in one run: a few seconds."""
MOST_CELLS = 12_000_000
"""Balls in one array: under a gigabyte."""
CALL_WORK = 20
"""What Python's own overhead for one call is worth, in operations on balls."""

_LIBRARIES = (
    str(Path(__file__).parent),
    "<frozen",
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
)


class Place(NamedTuple):
    file: str
    line: int


class Stop(BaseException):
    """Ends a run. It is no Exception, so that the formula's own `except` cannot swallow it."""


@dataclass
class Run:
    file: str = ""
    """Where the formula is written."""
    reverse_ties: bool = False
    """Whether a sort that need not be stable puts equal values in reverse order."""
    work: int = 0
    in_doubt: bool = False
    """Overlapping balls were taken as equal, which more precision might disprove."""
    undefined: bool = False
    """The course of the run hung on a comparison with NaN."""
    sorted_ties: bool = False
    rounded_at: Place | None = None
    """Where a float that had already been rounded first met a ball."""
    refusal: tuple[str, Place | None] | None = None
    failure: Exception | None = None
    """An error from inside a library. It is the balls' fault if floats give an answer."""


_runs = [Run()]
_lock = RLock()


def current() -> Run:
    return _runs[-1]


@contextmanager
def started(run: Run, bits: int) -> Iterator[None]:
    with _lock, ctx.workprec(bits):
        _runs.append(run)
        try:
            yield
        finally:
            _runs.pop()


def charge(cells: int, each: int = 1) -> None:
    """Count work before doing it. Counting, unlike a clock, stops at the same size everywhere."""
    run = _runs[-1]
    run.work += CALL_WORK + cells * each
    if run.work > MOST_WORK or cells > MOST_CELLS:
        run.work = max(run.work, MOST_WORK + 1)
        raise Stop


def refuse(message: str) -> NoReturn:
    """Noted as well as raised, because NumPy replaces some errors by its own."""
    run = current()
    run.refusal = run.refusal or (message, here())
    raise Stop


def here() -> Place | None:
    """The line of the formula that is running."""
    return own_place(walk_stack(sys._getframe()), current().file)


def own_place(frames: Iterable[tuple[FrameType, int]], file: str) -> Place | None:
    """The first of the frames that is in `file` or in other code of its author's."""
    places = (Place(frame.f_code.co_filename, line) for frame, line in frames)
    return next((at for at in places if at.file == file or not is_library(at.file)), None)


@cache
def is_library(file: str) -> bool:
    return file.startswith(_LIBRARIES) or "site-packages" in file or file.endswith(".pyx")
