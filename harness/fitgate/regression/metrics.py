"""Scores of predictions against the truth, over the last axis."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fitgate.core.quantities import METRICS
from fitgate.regression.problem import MOST_ROWS, exponent
from fitgate_base.arrays import Floats
from fitgate_base.errors import InputError, unknown

_SAFE = 1e-250, 1e250


@np.errstate(all="ignore")
def score(name: str, y_true: Floats, y_pred: Floats, weights: Floats | None = None) -> Floats:
    """One of sse = Σwe², mse = sse/Σw, rmse = √mse, mae = Σw|e|/Σw and r2 = 1 − sse/Σw(y − ȳ)².

    r2 is NaN for a constant y. Rows of weight zero are ignored, whatever they hold.

    >>> float(score("r2", np.array([0.0, 2, 4]), np.array([1.0, 2, 3])))
    0.75
    """
    if name not in METRICS:
        raise InputError(unknown("metric", name, METRICS))
    if weights is not None and y_true.shape[-1]:
        arrays = np.broadcast_arrays(y_true, y_pred, weights)
        plain = _weighted_score(name, *arrays)
        return _rescaled_weighted_score(name, *arrays) if plain is None else plain
    n = y_true.shape[-1]
    if name == "mae":
        total, power = _in_range(_absolute_sum, y_true, y_pred)
        return np.asarray(np.ldexp(total / n, power))
    total, power = _in_range(_square_sum, y_true, y_pred)
    if name == "r2":
        spread, spread_power = _spread(y_true)
        ratio = np.ldexp(total / spread, 2 * (power - spread_power))
        return np.asarray(np.where(spread > 0, 1 - ratio, np.nan))
    if name == "rmse":
        return np.asarray(np.ldexp(np.sqrt(total / n), power))
    return np.asarray(np.ldexp(total / n if name == "mse" else total, 2 * power))


def _weighted_score(name: str, y_true: Floats, y_pred: Floats, weights: Floats) -> Floats | None:
    """In one pass. None if a sum is near the float limits, is not finite, or cancels."""
    heaviest = np.take_along_axis(y_true, weights.argmax(axis=-1, keepdims=True), axis=-1)
    sums: Any = 0.0
    for start in range(0, y_true.shape[-1], MOST_ROWS):
        truth, predicted, w = (a[..., start : start + MOST_ROWS] for a in (y_true, y_pred, weights))
        errors = truth - predicted
        # The weight comes first, since a square may underflow where its weighted value would not.
        factors = (np.abs(errors), w) if name == "mae" else (w * errors, errors)
        parts = [w.sum(axis=-1), np.vecdot(*factors)]
        if name == "r2":
            shifted = truth - heaviest
            parts += [np.vecdot(w, shifted), np.vecdot(w * shifted, shifted)]
        sums = sums + np.array(parts)
    weight, total, *of_truth = sums
    divisor = 1.0 if name == "sse" else weight
    if of_truth:
        spread = of_truth[1] - of_truth[0] * (of_truth[0] / weight)
        divisor = spread * (spread > 1e-3 * of_truth[1])
    ratio = total / divisor
    if not _is_safe(np.array(np.broadcast_arrays(weight, total, divisor, ratio))):
        return None
    return np.asarray(1 - ratio if of_truth else np.sqrt(ratio) if name == "rmse" else ratio)


def _rescaled_weighted_score(name: str, y_true: Floats, y_pred: Floats, weights: Floats) -> Floats:
    # Repeating the heaviest row in place of the ignored ones keeps a constant y constant.
    heaviest = weights.argmax(axis=-1, keepdims=True)
    first = np.take_along_axis(y_true, heaviest, axis=-1)
    y_true, y_pred = (np.where(weights > 0, y, first) for y in (y_true, y_pred))
    roots = np.sqrt(weights)
    root_power = exponent(np.take_along_axis(roots, heaviest, axis=-1))
    roots = np.ldexp(roots, -root_power)
    weights = roots * roots
    weight = weights.sum(axis=-1)
    errors, power = _scaled_difference(y_true, y_pred)
    if name == "mae":
        return np.asarray(np.ldexp((np.abs(errors) * weights).sum(axis=-1) / weight, power))
    total, power = _weighted_square_sum(errors, roots, power)
    if name == "r2":
        shifted, spread_power = _scaled_difference(y_true, first)
        shifted -= ((shifted * weights).sum(axis=-1) / weight)[..., None]
        spread, spread_power = _weighted_square_sum(shifted, roots, spread_power)
        ratio = np.ldexp(total / spread, 2 * (power - spread_power))
        return np.asarray(np.where(spread > 0, 1 - ratio, np.nan))
    if name == "rmse":
        return np.asarray(np.ldexp(np.sqrt(total / weight), power))
    if name == "mse":
        return np.asarray(np.ldexp(total / weight, 2 * power))
    return np.asarray(np.ldexp(total, 2 * (power + root_power[..., 0])))


def _weighted_square_sum(values: Floats, roots: Floats, power: Any) -> tuple[Any, Any]:
    """Σ(root·value)², scaled again since the largest values may have the smallest weights."""
    terms, further = _scaled_difference(values * roots, np.zeros(1))
    return np.square(terms).sum(axis=-1), power + further


def _absolute_sum(errors: Floats) -> Any:
    return np.abs(errors, out=errors).sum(axis=-1)


def _square_sum(errors: Floats) -> Any:
    return np.vecdot(errors, errors)


def _centred_square_sum(errors: Floats) -> Any:
    errors -= errors.mean(axis=-1, keepdims=True)
    return np.vecdot(errors, errors)


def _is_safe(total: Any) -> bool:
    safe = (total > _SAFE[0]) & (total < _SAFE[1])
    return bool(safe.all() if safe.ndim else safe)


def _in_range(summed: Callable[[Floats], Any], a: Floats, b: Floats) -> tuple[Any, Any]:
    """`summed` of (a − b) / 2**power, and a power that keeps it clear of the float limits."""
    total = summed(a[..., :MOST_ROWS] - b[..., :MOST_ROWS])
    for start in range(MOST_ROWS, a.shape[-1], MOST_ROWS):
        total = total + summed(
            a[..., start : start + MOST_ROWS] - b[..., start : start + MOST_ROWS]
        )
    return (total, 0) if _is_safe(total) else _rescaled(summed, a, b)


def _rescaled(summed: Callable[[Floats], Any], a: Floats, b: Floats) -> tuple[Any, Any]:
    errors, power = _scaled_difference(a, b)
    return summed(errors), power


def _scaled_difference(a: Floats, b: Floats) -> tuple[Floats, Any]:
    """(a − b) / 2**power, whose largest value is near 1, and the power."""
    errors = a - b
    overflowed = np.asarray(np.isinf(errors).any(axis=-1))
    if overflowed.any():
        errors = np.where(overflowed[..., None], a / 2 - b / 2, errors)
    power = exponent(np.abs(errors).max(axis=-1, initial=0.0))
    return np.ldexp(errors, -power[..., None]), power + overflowed


def _spread(y: Floats) -> tuple[Any, Any]:
    """Σ(y − ȳ)². Measuring from one of the values keeps a constant y at exactly zero."""
    first = y[..., :1]
    total: Any = 0.0
    squares: Any = 0.0
    for start in range(0, y.shape[-1], MOST_ROWS):
        shifted = y[..., start : start + MOST_ROWS] - first
        total, squares = total + shifted.sum(axis=-1), squares + np.vecdot(shifted, shifted)
    spread = squares - total * total / np.float64(y.shape[-1])
    if _is_safe(spread * (spread > 1e-3 * squares)):
        return spread, 0
    return _rescaled(_centred_square_sum, y, first)
