"""k-nearest-neighbour regression with exact distances. Floats only pick the candidates."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from fractions import Fraction
from itertools import accumulate

import numpy as np
from numpy.typing import ArrayLike

from fitgate.exact.columns import Columns
from fitgate.exact.rounding import Integers, exact, integers, nearest
from fitgate_base.arrays import Flags, Floats, Ints
from fitgate_base.errors import InputError

_DISTANCES_AT_ONCE = 100_000
_MOST_SEARCH_STEPS = 10_000
_UNDERFLOW = 1e-300


def predict(X: Floats, y: Floats, X_new: Floats, k: int) -> Floats:
    """The mean of the k nearest rows, rounded once; ties go to the earlier row.

    Arrays lead with the replicate axis, or 1. The answer is NaN where the data is not finite.

    >>> predict(np.array([[[0.0], [4]]]), np.array([[5.0, 9]]), np.array([[[2.0], [3]]]), 1)
    array([[5., 9.]])
    """
    predictions = np.full(_shape(X, y, X_new), np.nan)
    for index, search in _searches(X, y, X_new, k):
        for query, certain, borderline in search.shortlists():
            predictions[index, query] = search.mean(query, certain, borderline)
    return predictions


def admissible(
    X: Floats,
    y: Floats,
    X_new: Floats,
    k: int,
    predictions: Floats,
    tolerance: ArrayLike,
    *,
    all_tied: bool | None = None,
) -> Flags:
    """Whether each prediction is within `tolerance` of the mean for some choice among tied rows.

    Rows are tied if computing their distances in floats could put them in either order. Where
    there are too many choices to search, anything between the extreme means may be accepted.
    Where the data is not finite, only NaN is.

    Two conventions are right: taking exactly k rows, and taking all that tie for the last place.
    `all_tied=False` accepts only the first, and `all_tied=True` only the second.
    """
    shape = np.broadcast_shapes(_shape(X, y, X_new), predictions.shape)
    given = np.broadcast_to(predictions, shape)
    allowed = np.broadcast_to(np.asarray(tolerance, np.float64), shape)
    accepted = np.isnan(given)
    for index, search in _searches(X, np.broadcast_to(y, (shape[0], y.shape[1])), X_new, k):
        for query, certain, borderline in search.shortlists():
            at = index, query
            accepted[at] = search.admits(
                query, certain, borderline, given[at], allowed[at], all_tied
            )
    return accepted


def _shape(X: Floats, y: Floats, X_new: Floats) -> tuple[int, int]:
    return max(len(X), len(y), len(X_new)), X_new.shape[1]


def _searches(X: Floats, y: Floats, X_new: Floats, k: int) -> Iterator[tuple[int, _Search]]:
    if not 1 <= k <= y.shape[1]:
        raise InputError(f"k is {k}; it must be from 1 to the number of rows, {y.shape[1]}")
    if X.shape[2] != X_new.shape[2]:
        raise InputError(f"the new rows have {X_new.shape[2]} columns, not {X.shape[2]}")
    for index in range(_shape(X, y, X_new)[0]):
        rows, outcomes, queries = (
            np.asarray(array[index % len(array)], np.float64) for array in (X, y, X_new)
        )
        if np.isfinite(rows).all() and np.isfinite(outcomes).all():
            yield index, _Search(rows, outcomes, queries, k)


class _Search:
    def __init__(self, X: Floats, y: Floats, queries: Floats, k: int) -> None:
        self._X, self._queries, self._k = X, queries, k
        self._y, self._y_unit = _as_integers(y)
        # The relative gap that rounding can close between two squared distances, or their roots.
        self._tie = (X.shape[1] + 8) * 2.0**-52

    def shortlists(self) -> Iterator[tuple[int, Ints, Ints]]:
        """For each finite query, the rows surely among the nearest, and those that may be."""
        margin = 4 * self._tie
        for query, distances in self._rough_distances():
            kth = np.partition(distances, self._k - 1)[self._k - 1]
            near = np.flatnonzero(distances <= kth * (1 + margin) + _UNDERFLOW)
            certain = distances[near] < kth * (1 - margin) - _UNDERFLOW
            yield query, near[certain], near[~certain]

    def _rough_distances(self) -> Iterator[tuple[int, Floats]]:
        finite = np.flatnonzero(np.isfinite(self._queries).all(axis=1))
        queries = self._queries[finite]
        _, top = math.frexp(max(np.abs(self._X).max(initial=0), np.abs(queries).max(initial=0)))
        columns, queries = np.ldexp(self._X.T, -top, order="C"), np.ldexp(queries, -top)
        step = max(1, _DISTANCES_AT_ONCE // len(self._X))
        for start in range(0, len(queries), step):
            some = queries[start : start + step]
            distances = np.zeros((len(some), len(self._X)))
            for column, wanted in zip(columns, some.T, strict=True):
                distances += np.square(column - wanted[:, None])
            yield from zip(finite[start : start + step].tolist(), distances, strict=True)

    def _exact_distances(self, query: int, rows: Ints) -> Integers:
        """Squared distances, in an arbitrary unit."""
        if len(rows) == 1:
            return integers([0])
        points = np.vstack([self._queries[query], self._X[rows]])
        whole = _as_integers(points.ravel())[0].reshape(points.shape)
        return integers(((whole[1:] - whole[0]) ** 2).sum(axis=1))

    def mean(self, query: int, certain: Ints, borderline: Ints) -> float:
        order = np.argsort(self._exact_distances(query, borderline), kind="stable")
        chosen = borderline[order[: self._k - len(certain)]]
        return nearest(self._y[certain].sum() + self._y[chosen].sum(), self._k, self._y_unit)

    def admits(
        self,
        query: int,
        certain: Ints,
        borderline: Ints,
        mean: float,
        tolerance: float,
        all_tied: bool | None,
    ) -> bool:
        if not (math.isfinite(mean) and math.isfinite(tolerance)):
            return math.isfinite(mean) and tolerance > 0
        distances = self._exact_distances(query, borderline)
        kth = sorted(distances)[self._k - len(certain) - 1]
        gap = math.floor(kth * Fraction(self._tie))
        taken = np.append(certain, borderline[distances < kth - gap])
        near_kth = np.abs(distances - kth) <= gap
        tied, distances = self._y[borderline[near_kth]], distances[near_kth]
        # The nearest float to a right mean is right, whatever the tolerance.
        allowed = Fraction(tolerance) + Fraction(math.ulp(mean)) / 2
        low, high = (
            (Fraction(mean) + side) * exact(1, 1, -self._y_unit) for side in (-allowed, allowed)
        )
        base, places = self._y[taken].sum(), self._k - len(taken)
        if all_tied is not False:
            totals = _sums_within_each_distance(tied, distances)
            means = (Fraction(base + total, len(taken) + n) for n, total in totals if n >= places)
            if any(low <= each <= high for each in means):
                return True
        least, most = math.ceil(low * self._k - base), math.floor(high * self._k - base)
        return not all_tied and _some_sum_between(sorted(tied), places, least, most)


def _sums_within_each_distance(values: Integers, distances: Integers) -> list[tuple[int, int]]:
    """The count and sum of the values no further than each distinct distance.

    Floats may or may not tell nearly equal distances apart, so each is a valid end to a tie.
    """
    order = np.argsort(distances, kind="stable")
    sums, ranked = np.cumsum(values[order]), distances[order]
    ends = np.flatnonzero(np.append(ranked[1:] != ranked[:-1], True)).tolist()
    return [(end + 1, sums[end]) for end in ends]


def _as_integers(values: Floats) -> tuple[Integers, int]:
    column = Columns(values)
    return column.integers(slice(None))[0], column.units[0]


def _some_sum_between(values: list[int], count: int, low: int, high: int) -> bool:
    """Whether `count` of the sorted values sum into [low, high]. True if the search gives up."""
    totals = [0, *accumulate(values)]
    pending, seen = [(0, count, 0)], set()
    for _ in range(_MOST_SEARCH_STEPS):
        if not pending:
            return False
        start, left, total = state = pending.pop()
        if state in seen or left > len(values) - start:
            continue
        seen.add(state)
        least = total + totals[start + left] - totals[start]
        most = total + totals[-1] - totals[-1 - left]
        if least > high or most < low:
            continue
        if least >= low or most <= high:
            return True
        if left > 1:
            pending += [(start + 1, left, total), (start + 1, left - 1, total + values[start])]
        elif total + values[bisect_left(values, low - total, start)] <= high:
            return True
    return bool(pending)
