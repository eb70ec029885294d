"""Compare and sort balls. Those that overlap are equal, and the run is noted as in doubt."""

from typing import Any

import numpy as np
from flint import arb

from fitgate.exact.balls import run
from fitgate.exact.balls.constants import Raw, each, lifted

_SORT_WORK = 8


def sign_of_difference(a: arb, b: arb) -> float:
    """−1, 0 or 1, or NaN if either is NaN."""
    if a < b:
        return -1.0
    if a > b:
        return 1.0
    if a == b:
        return 0.0
    run.current().in_doubt = True
    return 0.0 if a.is_finite() and b.is_finite() else np.nan


def signs(a: Raw, b: Raw) -> Any:
    """`sign_of_difference`, elementwise."""
    if isinstance(a, arb) and isinstance(b, arb):
        return np.float64(sign_of_difference(a, b))
    a, b = np.broadcast_arrays(np.asarray(a, object), np.asarray(b, object))
    found = np.greater(a, b).astype(float) - np.less(a, b)
    close = found == 0
    close[close] = ~np.equal(a[close], b[close])
    if close.any():
        found[close] = each(sign_of_difference, a[close], b[close])
    return found


def compare(relation: np.ufunc, a: Raw, b: Raw) -> Any:
    found = signs(a, b)
    if relation not in (np.equal, np.not_equal) and np.isnan(found).any():
        run.current().undefined = True
    return relation(found, 0)


def ranks(values: Raw) -> Any:
    """Whole numbers of the same shape, in the same order and with the same ties."""
    flat = np.ravel(values)
    run.charge(flat.size, _SORT_WORK)
    order = np.argsort(flat.astype(float))
    steps = _steps(flat[order])
    if (steps < 0).any():
        # Some differ by less than floats can tell.
        order = order[np.argsort(each(arb.mid, flat[order]), kind="stable")]
        steps = _steps(flat[order])
    if np.isnan(steps).any():
        run.current().undefined = True
    found = np.zeros(flat.size, np.intp)
    found[order[1:]] = np.cumsum(steps != 0)
    return found.reshape(np.shape(values))


def _steps(ordered: Raw) -> Any:
    return signs(ordered[1:], ordered[:-1])


def by_rank(function: Any) -> Any:
    """A NumPy function that picks some of an array's values by their order alone."""

    def picking(values: Raw, *args: Any, **options: Any) -> Any:
        values = lifted(values)
        rank = ranks(values)
        table = np.empty(rank.max(initial=0) + 1, object)
        table[rank] = values
        picked = function(rank, *args, **options)
        return (table[picked[0]], *picked[1:]) if isinstance(picked, tuple) else table[picked]

    return picking


def on_ranks(function: Any, arrays: int = 1) -> Any:
    """A NumPy function that gives positions or flags from the order of its first arguments."""

    def locating(*args: Any, **options: Any) -> Any:
        given = [lifted(array) for array in args[:arrays]]
        joint = ranks(np.concatenate([np.ravel(array) for array in given]))
        parts = np.split(joint, np.cumsum([np.size(array) for array in given])[:-1])
        ranked = (part.reshape(np.shape(a)) for part, a in zip(parts, given, strict=True))
        return function(*ranked, *args[arrays:], **options)

    return locating


def argsort(values: Raw, axis: int | None = -1, kind: Any = None, stable: Any = None) -> Any:
    """NumPy's default sort leaves ties in any order, so the formula is tried with two."""
    rank = ranks(values)
    if axis is None:
        rank, axis = rank.ravel(), 0
    if not stable and kind not in ("stable", "mergesort") and rank.max(initial=0) + 1 < rank.size:
        state = run.current()
        state.sorted_ties = True
        if state.reverse_ties:
            return np.flip(np.argsort(-rank, axis, kind="stable"), axis)
    return np.argsort(rank, axis, kind="stable")
