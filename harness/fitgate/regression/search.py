"""Indexes that shortlist the rows nearest to a point, and say how far rounding could mislead."""

from typing import NamedTuple, Protocol

import numpy as np

from fitgate_base.arrays import Floats, Ints

_MOST_TREE_COLUMNS = 7
_SCORES_AT_ONCE = 1 << 23
_GROUP = 32


class Shortlist(NamedTuple):
    rows: Ints
    """(m, width), nearest first."""
    squares: Floats
    """Their squared distances, in the index's own units."""
    slack: Floats
    """(m,): squares that differ by no more than this may be in the wrong order."""


class Search(Protocol):
    def nearest(self, new: Floats, width: int) -> Shortlist: ...


def searcher(rows: Floats, new: Floats) -> Search:
    peak = max(rows.max(), -rows.min(), new.max(), -new.min())
    power = int(np.frexp(peak)[1])
    return (_Tree if rows.shape[1] <= _MOST_TREE_COLUMNS else _Products)(rows, power)


class _Tree:
    def __init__(self, rows: Floats, power: int) -> None:
        from scipy.spatial import cKDTree

        # The largest values go near the top of the range, leaving most room for small distances.
        self._shift = 500 - power
        self._tree = cKDTree(
            np.ldexp(rows, self._shift), leafsize=32, balanced_tree=False, compact_nodes=False
        )

    def nearest(self, new: Floats, width: int) -> Shortlist:
        distances, rows = self._tree.query(np.ldexp(new, self._shift), width)
        squares = np.square(distances)
        return Shortlist(np.asarray(rows), squares, 1e-14 * squares[:, -1] + 1e-300)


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

    def _lowest(self, queries: Floats, width: int) -> tuple[Ints, Floats]:
        """The lowest scores lie in the groups with the lowest minima, which are quick to find."""
        scores = queries @ self._table.T
        groups = scores.shape[1] // _GROUP
        minima = scores.reshape(len(scores), _GROUP, groups).min(axis=1)
        best = np.argpartition(minima, min(width, groups) - 1, axis=1)[:, :width]
        rows = (best[:, :, None] + groups * np.arange(_GROUP)).reshape(len(scores), -1)
        scores = np.take_along_axis(scores, rows, axis=1)
        order = np.argsort(scores, axis=1)[:, :width]
        return np.take_along_axis(rows, order, axis=1), np.take_along_axis(scores, order, axis=1)
