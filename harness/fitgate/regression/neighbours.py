"""k-nearest-neighbour regression: Euclidean distance on raw X, ties to the earlier row."""

import numpy as np

from fitgate.regression.search import Search, searcher
from fitgate_base.arrays import Flags, Floats, Ints
from fitgate_base.errors import InputError

_NUMBERS_AT_ONCE = 1 << 17
_MOST_PAIRS_BY_BRUTE_FORCE = 50_000
_SAFE_SQUARES = 1e-280, 1e280


def predict(X: Floats, y: Floats, X_new: Floats, k: int) -> Floats:
    """The mean y of the k rows nearest to each new row: (replicates, m).

    X is (replicates or 1, n, p) and X_new is (replicates or 1, m, p). A new row that is not finite
    gets NaN, and so does a replicate whose X is not.
    """
    n, m = X.shape[1], X_new.shape[1]
    if not 1 <= k <= n:
        raise InputError(f"k must be from 1 to the number of training rows ({n}), not {k}")
    finite_rows = np.asarray(np.isfinite(X).all(axis=(1, 2)))[:, None]
    finite_new = np.isfinite(X_new).all(axis=2)
    with np.errstate(all="ignore"):
        if not (finite_rows.all() and finite_new.all()):
            result = predict(np.nan_to_num(X), y, np.nan_to_num(X_new), k)
            return np.where(finite_rows & finite_new, result, np.nan)
        direct = n * m <= _MOST_PAIRS_BY_BRUTE_FORCE or m < 8 or k == n or not X.shape[2]
        return (_by_brute_force if direct else _by_search)(X, y, X_new, k)


def _by_brute_force(X: Floats, y: Floats, X_new: Floats, k: int) -> Floats:
    """Measure every pair, for many replicates at once."""
    (size, n), m = y.shape, X_new.shape[1]
    queries = max(1, _NUMBERS_AT_ONCE // n)
    step = size if len(X) == len(X_new) == 1 else max(1, queries // max(m, 1))
    result = np.empty((size, m))
    for first in range(0, size, step):
        some = slice(first, first + step)
        rows, new = (part[some] if len(part) > 1 else part for part in (X, X_new))
        for start in range(0, m, queries):
            chosen = _nearest(rows[:, None], new[:, start : start + queries], k)
            result[some, start : start + queries] = _mean(y[some], _positions(chosen, k))
    return result


def _by_search(X: Floats, y: Floats, X_new: Floats, k: int) -> Floats:
    """Build an index for each distinct X. The search dwarfs the cost of this loop."""
    size, m = len(y), X_new.shape[1]
    result = np.empty((size, m))
    distinct = max(len(X), len(X_new))
    queries = max(1, 8 * _NUMBERS_AT_ONCE // k)
    for index in range(distinct):
        some = slice(index, index + 1) if distinct > 1 else slice(None)
        rows, new = X[index % len(X)], X_new[index % len(X_new)]
        search = searcher(rows, new)
        for start in range(0, m, queries):
            found = _find(search, rows, new[start : start + queries], k, k + 1)
            result[some, start : start + queries] = _mean(y[some], found[None])
    return result


def _find(search: Search, rows: Floats, new: Floats, k: int, width: int) -> Ints:
    """The k nearest rows, from the search's `width` nearest; wider where a tie may reach past."""
    step = max(1, 16 * _NUMBERS_AT_ONCE // width)
    if len(new) > step:
        parts = (new[start : start + step] for start in range(0, len(new), step))
        return np.concatenate([_find(search, rows, part, k, width) for part in parts])
    candidates, squares, rounding_error = search.nearest(new, width)
    found = candidates[:, :k]
    tie_limit = squares[:, k - 1] + rounding_error
    tied = squares[:, k] <= tie_limit
    holds_all_ties = (squares[:, -1] > tie_limit) | (width == len(rows))
    if len(which := np.flatnonzero(tied & holds_all_ties)):
        in_order = np.sort(candidates[which], axis=1)
        found[which] = in_order[_nearest(rows[in_order], new[which], k)].reshape(-1, k)
    if len(which := np.flatnonzero(~holds_all_ties)):
        found[which] = _find_wider(search, rows, new[which], k, width)
    return found


def _find_wider(search: Search, rows: Floats, new: Floats, k: int, width: int) -> Ints:
    if 8 * k < width <= 32 * k and k < len(kept := _first_copies(rows, k + 1)) < len(rows):
        return kept[_find(searcher(rows[kept], new), rows[kept], new, k, k + 1)]
    return _find(search, rows, new, k, min(4 * width, len(rows)))


def _first_copies(rows: Floats, count: int) -> Ints:
    """The rows that are among the first `count` of their value. Later copies are never chosen."""
    order = np.lexsort(rows.T)
    ranked = rows[order]
    late = (ranked[count:] == ranked[:-count]).all(axis=1)
    return np.sort(np.concatenate((order[:count], order[count:][~late])))


def _nearest(rows: Floats, new: Floats, k: int) -> Flags:
    """Mark k of the (…, n, p) rows for each (…, p) new row."""
    squares = _squared_distances(rows, new)
    kth = _kth(squares, k)
    if not (_SAFE_SQUARES[0] < kth.min(initial=1) and kth.max(initial=1) < _SAFE_SQUARES[1]):
        squares = _rescaled_distances(rows, new, k)
        kth = _kth(squares, k)
    chosen = squares <= kth
    if np.count_nonzero(chosen) == kth.size * k:
        return chosen
    closer, tied = squares < kth, squares == kth
    places = k - np.count_nonzero(closer, axis=-1, keepdims=True)
    return np.asarray(closer | (tied & (tied.cumsum(axis=-1) <= places)))


def _squared_distances(rows: Floats, new: Floats) -> Floats:
    """From differences: expanding the square would cancel far from the origin."""
    squares = np.zeros(np.broadcast_shapes(rows.shape[:-1], (*new.shape[:-1], 1)))
    for j in range(new.shape[-1]):
        gap = rows[..., j] - new[..., j, None]
        squares += np.multiply(gap, gap, out=gap)
    return squares


def _rescaled_distances(rows: Floats, new: Floats, k: int) -> Floats:
    """In units near the distance of the k-th row, where squares can tell rows apart."""
    gaps = np.abs(rows - new[..., None, :])
    kth = _kth(gaps.max(axis=-1, initial=0.0), k)[..., None]
    if np.isinf(kth).any():
        gaps = np.where(np.isinf(kth), np.abs(rows / 2 - new[..., None, :] / 2), gaps)
    gaps = np.ldexp(gaps, -np.frexp(np.clip(kth, 5e-324, 1e308))[1])
    return np.asarray(np.vecdot(gaps, gaps))


def _kth(values: Floats, k: int) -> Floats:
    return np.partition(values, k - 1, axis=-1)[..., k - 1 : k]


def _positions(chosen: Flags, k: int) -> Ints:
    return np.asarray(np.flatnonzero(chosen) % chosen.shape[-1]).reshape(*chosen.shape[:-1], k)


def _mean(y: Floats, positions: Ints) -> Floats:
    """(replicates, n) averaged over (replicates or 1, m, k) positions."""
    values = (
        y.take(positions[0], axis=1)
        if len(positions) == 1
        else y[np.arange(len(y))[:, None, None], positions]
    )
    mean: Floats = values.mean(axis=2)
    if np.isfinite(mean).all():
        return mean
    return np.where(np.isfinite(mean), mean, (values / values.shape[2]).sum(axis=2))
