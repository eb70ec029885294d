"""Choose the windows of a long series that are worth an exact answer."""

from collections.abc import Iterator

import numpy as np

from fitgate.core.design import Design
from fitgate.core.kind import Kind
from fitgate.core.windows import cut, window_of
from fitgate.oracle.referee import Values
from fitgate.oracle.tolerance import Tolerance
from fitgate.subjects.builtin import HOME_GROWN
from fitgate_base.arrays import Floats, Ints

_MOST_WINDOWS = 300
_MOST_IF_SCREENED = 40
_MOST_ROWS = 20_000
_FEWEST_WINDOWS = 6
_SUSPECTS = 6
_ROWS_AT_ONCE = 2**18
_BLOCK_SIZES = (*(2**power for power in range(6, 21)), *(10**power for power in range(2, 7)))


def sample(starts: Ints, window: int, base: Kind) -> Ints:
    """All the `starts` if they are few. Else an even spread, and those where blocks tend to end."""
    most = _MOST_IF_SCREENED if _can_screen(base) else _MOST_WINDOWS
    most = max(min(most, _MOST_ROWS // window), _FEWEST_WINDOWS)
    if len(starts) <= most:
        return starts
    spread: Ints = starts[np.linspace(0, len(starts) - 1, most).astype(int)]
    if _can_screen(base):
        return spread
    edges = np.add.outer(_BLOCK_SIZES, [-window, 1 - window, -1, 0, 1])
    return np.union1d(spread, np.intersect1d(starts, edges))


@np.errstate(all="ignore")
def suspects(base: Kind, series: Design, starts: Ints, got: Values, tolerance: Tolerance) -> Ints:
    """The windows where `got` is not finite or is furthest from the home-grown code's answer.

    That code is fast enough to see every window. It only points: the referee judges.
    """
    chosen = []
    for distance in _distances(base, series, starts, got):
        distance = np.nan_to_num(distance, nan=np.inf).reshape(len(starts), -1).max(axis=1)
        far = np.flatnonzero(distance > tolerance.floor / 100)
        furthest = far[np.argsort(-distance[far], kind="stable")[:_SUSPECTS]]
        chosen += [*furthest, *np.flatnonzero(distance > tolerance.floor)[:_SUSPECTS]]
    return np.unique(starts[np.array(chosen, np.intp)])


def chunks(starts: Ints, window: int) -> Iterator[Ints]:
    """Windows overlap, so all of them at once would take far more memory than the series."""
    step = max(_ROWS_AT_ONCE // window, 1)
    return (starts[first : first + step] for first in range(0, len(starts), step))


def _can_screen(base: Kind) -> bool:
    """A user's definition has a solver too, but it is only the formula run in plain floats."""
    return HOME_GROWN in base.solvers and base.address is None


def _distances(base: Kind, series: Design, starts: Ints, got: Values) -> Iterator[Floats]:
    if not _can_screen(base):
        yield from (np.where(np.isfinite(values), 0, np.inf) for values in got.values())
        return
    window, solve = window_of(series), base.solvers[HOME_GROWN]
    solved = [
        solve(base, cut(series, some, window), list(got)).values for some in chunks(starts, window)
    ]
    for name in filter(solved[0].__contains__, got):
        theirs = np.concatenate([values[name] for values in solved]).reshape(got[name].shape)
        # Windows that have no answer must not crowd out those that have a wrong one.
        same = (got[name] == theirs) | np.isnan(theirs)
        distance = np.where(same, 0, np.abs(got[name] - theirs) / np.abs(theirs))
        # Near zero a relative distance means little, so it is also taken against a typical value.
        yield distance
        yield np.where(same, 0, np.abs(got[name] - theirs) / np.median(np.abs(theirs), axis=0))
