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
def score(name: str, y_true: Floats, y_pred: Floats) -> Floats:
    """One of sse = Σe², mse = sse/n, rmse = √mse, mae = Σ|e|/n and r2 = 1 − sse/Σ(y − ȳ)².

    r2 is NaN for a constant y.

    >>> float(score("r2", np.array([0.0, 2, 4]), np.array([1.0, 2, 3])))
    0.75
    """
    if name not in METRICS:
        raise InputError(unknown("metric", name, METRICS))
    n = y_true.shape[-1]
    if name == "mae":
        total, power = _in_range(_absolute_sum, y_true, y_pred)
        return np.asarray(np.ldexp(total / n, power))
    total, power = _in_range(_square_sum, y_true, y_pred)
    if name == "r2":
        spread, spread_power = _spread(y_true)
        ratio = np.ldexp(total / spread, 2 * (power - spread_power))
        return np.where(spread > 0, 1 - ratio, np.nan)
    if name == "rmse":
        return np.asarray(np.ldexp(np.sqrt(total / n), power))
    return np.asarray(np.ldexp(total / n if name == "mse" else total, 2 * power))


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
    errors = a - b
    overflowed = np.asarray(np.isinf(errors).any(axis=-1))
    if overflowed.any():
        errors = np.where(overflowed[..., None], a / 2 - b / 2, errors)
    power = exponent(np.abs(errors).max(axis=-1, initial=0.0))
    return summed(np.ldexp(errors, -power[..., None])), power + overflowed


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
