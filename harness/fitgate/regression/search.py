"""Indexes that shortlist the rows nearest to a point, and say how far rounding could mislead."""

from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
lazy from scipy.spatial import cKDTree

from fitgate_base.arrays import Floats, Ints

_MOST_TREE_COLUMNS = 8
_FEWEST_POINTS_ORDERED = 4000
_SCORES_AT_ONCE = 1 << 23
_GROUP = 32
_SCALED_EXPONENT = 500
"""The largest value is scaled to 2 to this power, which leaves most room for small squares."""


class Shortlist(NamedTuple):
    rows: Ints
    """(m, width), nearest first."""
    squares: Floats
    """Their squared distances, in the index's own units."""
    rounding_error: Floats
    """(m,): squares that differ by no more than this may be in the wrong order."""


class Search(Protocol):
    def nearest(self, new: Floats, width: int) -> Shortlist: ...


def searcher(rows: Floats, new: Floats) -> Search:
    peak = max(rows.max(), -rows.min(), new.max(), -new.min())
    power = int(np.frexp(peak)[1])
    p = rows.shape[1]
    return (_Line if p == 1 else _Tree if p <= _MOST_TREE_COLUMNS else _Products)(rows, power)


class _Line:
    """On one column the nearest rows are a window of the sorted values."""

    def __init__(self, rows: Floats, power: int) -> None:
        self._shift = _SCALED_EXPONENT - power
        self._order = np.argsort(rows[:, 0])
        self._values = np.ldexp(rows[self._order, 0], self._shift)

    def nearest(self, new: Floats, width: int) -> Shortlist:
        points, values = np.ldexp(new, self._shift), self._values
        # The window moves up a row once the point is nearer the row it gains than the row it loses.
        first = np.searchsorted(values[:-width] + values[width:], 2 * points)
        places = first + np.arange(width)
        squares = np.square(values[places] - points)
        order = np.argsort(squares, axis=1)
        squares = np.take_along_axis(squares, order, axis=1)
        # The midpoints compared above are rounded, which can put a window's end one row off.
        rounding_error = 1e-14 * (squares[:, -1] + np.sqrt(squares[:, -1]) * np.abs(points[:, 0]))
        return Shortlist(self._order[first + order], squares, rounding_error + 1e-300)


class _Tree:
    """Rows and new points are both put in Z-order, which keeps a search's data in cache."""

    def __init__(self, rows: Floats, power: int) -> None:
        self._shift = _SCALED_EXPONENT - power
        self._order = _z_order(rows)
        points, leaf = np.ldexp(rows.take(self._order, axis=0), self._shift), 12 * rows.shape[1]
        self._tree: Any = cKDTree(points, leaf, balanced_tree=False, compact_nodes=False)

    def nearest(self, new: Floats, width: int) -> Shortlist:
        order = _z_order(new)
        distances, places = self._tree.query(np.ldexp(new[order], self._shift), width)
        back = np.argsort(order)
        squares = np.square(distances, out=distances).take(back, axis=0)
        rows = self._order.take(places.take(back, axis=0))
        return Shortlist(rows, squares, 1e-14 * squares[:, -1] + 1e-300)


def _z_order(points: Floats) -> Ints:
    """Roughly by place: the bits of each point's cell in a coarse grid, interleaved and sorted."""
    n, p = points.shape
    if n < _FEWEST_POINTS_ORDERED:
        return np.arange(n)
    sample, bits = points[:: n // 256 + 1], 16 // p
    low, cells = sample.min(axis=0), np.arange(1 << bits, dtype=np.uint16)
    scales = len(cells) / (sample.max(axis=0) - low)
    spread = np.sum([(cells >> bit & 1) << bit * p for bit in range(bits)], axis=0, dtype=np.uint16)
    keys = np.zeros(n, np.uint16)
    for j in range(p):
        keys |= (spread << j).take(((points[:, j] - low[j]) * scales[j]).astype(int), mode="clip")
    return np.argsort(keys, kind="stable")


class _Products:
    """With many columns a tree visits nearly every row, and a float32 matrix product is faster."""

    def __init__(self, rows: Floats, power: int) -> None:
        n, p = rows.shape
        self._shift = 50 - power
        self._centre = np.median(np.ldexp(rows[:: n // 256 + 1], self._shift), axis=0)
        points = self._points(rows)
        # Row i scores |xᵢ|² − 2·xᵢ·q. Padding fills the last groups with rows that are never near.
        self._table = np.zeros((-(-n // _GROUP) * _GROUP, p + 1), dtype=np.float32)
        self._table[:n, :p] = points
        self._table[:n, p] = np.vecdot(points, points)
        self._table[n:, p] = 1e38

    def _points(self, rows: Floats) -> Floats:
        return np.asarray(np.ldexp(rows, self._shift) - self._centre)

    def nearest(self, new: Floats, width: int) -> Shortlist:
        points = self._points(new)
        queries = np.column_stack((-2 * points, np.ones(len(new)))).astype(np.float32)
        step = max(1, _SCORES_AT_ONCE // len(self._table))
        parts = [self._lowest(queries[i : i + step], width) for i in range(0, len(new), step)]
        rows, scores = map(np.concatenate, zip(*parts, strict=True))
        lengths = np.vecdot(points, points)
        squares = scores + lengths[:, None]
        # A score errs by at most (p + 4)·u·(|x| + |q|)², and |x| ≤ |q| + distance.
        error = (new.shape[1] + 4) * 2.0**-24 * (8 * lengths + 2 * np.abs(squares[:, -1]))
        return Shortlist(rows, squares, 2 * error + 1e-30)

    def _lowest(self, queries: NDArray[np.float32], width: int) -> tuple[Ints, Floats]:
        """The lowest scores lie in the groups with the lowest minima, which are quick to find."""
        scores: Any = queries @ self._table.T
        groups = scores.shape[1] // _GROUP
        minima = scores.reshape(len(scores), _GROUP, groups).min(axis=1)
        best = np.argpartition(minima, min(width, groups) - 1, axis=1)[:, :width]
        rows = (best[:, :, None] + groups * np.arange(_GROUP)).reshape(len(scores), -1)
        scores = np.take_along_axis(scores, rows, axis=1)
        order = np.argsort(scores, axis=1)[:, :width]
        return np.take_along_axis(rows, order, axis=1), np.take_along_axis(scores, order, axis=1)
