"""NumPy functions that are written here in terms of others, because NumPy's own need floats."""

import math
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from fitgate.exact.balls import run

Array = Any
"""An array of balls, or a plain one."""


def _count(a: Array, axis: Any) -> int:
    axes = range(np.ndim(a)) if axis is None else np.atleast_1d(axis)
    return math.prod(np.shape(a)[each] for each in axes)


def _mean(a: Array, axis: Any = None, *, keepdims: Any = False, where: Any = None) -> Array:
    if where is not None:
        return _average(np.where(where, a, 0), axis, np.broadcast_to(where, a.shape), keepdims)
    return np.sum(a, axis=axis, keepdims=keepdims) / _count(a, axis)


def _average(a: Array, axis: Any = None, weights: Any = None, keepdims: Any = False) -> Array:
    if weights is None:
        return _mean(a, axis, keepdims=keepdims)
    if np.shape(weights) != np.shape(a):
        if axis is None:
            raise TypeError("axis must be given when the shapes of a and weights differ")
        across = [each for each in range(np.ndim(a)) if each != axis % np.ndim(a)]
        weights = np.expand_dims(weights, tuple(across))
    total = partial(np.sum, axis=axis, keepdims=keepdims)
    return total(np.multiply(a, weights)) / total(weights)


def _var(a: Array, axis: Any = None, *, ddof: float = 0, keepdims: Any = False) -> Array:
    squares = (a - _mean(a, axis, keepdims=True)) ** 2
    return np.sum(squares, axis=axis, keepdims=keepdims) / max(_count(a, axis) - ddof, 0)


def _cov(
    m: Array,
    y: Array = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
    fweights: Array = None,
    aweights: Array = None,
) -> Array:
    parts = [a for a in (m, y) if a is not None]
    rows = np.vstack([a if rowvar or np.ndim(a) == 1 else np.transpose(a) for a in parts])
    ddof = int(not bias) if ddof is None else ddof
    given = [w for w in (fweights, aweights) if w is not None]
    weights = reduce(np.multiply, given) if given else None
    centred = rows - _average(rows, 1, weights, keepdims=True)
    if weights is None:
        return np.squeeze(centred @ centred.T / max(rows.shape[1] - ddof, 0))
    total = np.sum(weights)
    lost = ddof if aweights is None else ddof * np.sum(weights * aweights) / total
    return np.squeeze((centred * weights) @ centred.T / np.maximum(total - lost, 0))


def _corrcoef(x: Array, y: Array = None, rowvar: bool = True) -> Array:
    products = np.atleast_2d(_cov(x, y, rowvar))
    spreads = np.sqrt(np.diag(products))
    return np.squeeze(products / np.outer(spreads, spreads))


def _quantile(
    a: Array, q: Any, axis: Any = None, *, method: Any = "linear", keepdims: Any = False
) -> Array:
    ordered = np.sort(a, axis=None) if axis is None else np.moveaxis(np.sort(a, axis), axis, 0)
    # Every method is a position among the sorted values, which the quantile of 0, 1, 2… gives.
    position = np.quantile(
        np.arange(len(ordered), dtype=float), np.asarray(q, float), method=method
    )
    below, above = np.floor(position).astype(int), np.ceil(position).astype(int)
    share = np.reshape(position - below, np.shape(q) + (1,) * (ordered.ndim - 1))
    found = ordered[below] + share * (ordered[above] - ordered[below])
    if not keepdims:
        return found
    kept = [1 if axis is None or i == axis % a.ndim else n for i, n in enumerate(a.shape)]
    return np.reshape(found, (*np.shape(q), *kept))


def _extreme(ufunc: np.ufunc, a: Array, axis: Any = None, **options: Any) -> Array:
    return ufunc.reduce(a, axis=axis, **options)


def _clip(a: Array, a_min: Any = None, a_max: Any = None, min: Any = None, max: Any = None) -> Any:
    for limit, ufunc in zip(
        (a_min, min, a_max, max), 2 * [np.maximum] + 2 * [np.minimum], strict=True
    ):
        if limit is not None:
            a = ufunc(a, limit)
    return a


def _norm(x: Array, ord: Any = None, axis: Any = None, keepdims: Any = False) -> Array:
    if ord not in (None, "fro") and axis is None and x.ndim > 1:
        run.refuse("of a matrix's norms only 'fro' is supported; write the others with np.sum")
    if ord in (np.inf, -np.inf):
        return (np.max if ord > 0 else np.min)(abs(x), axis=axis, keepdims=keepdims)
    if ord == 0:
        return np.sum(x != 0, axis=axis, keepdims=keepdims)
    power = 2 if ord in (None, "fro") else ord
    return np.sum(abs(x) ** power, axis=axis, keepdims=keepdims) ** (1 / power)


def _isclose(a: Array, b: Array, rtol: float = 1e-5, atol: float = 1e-8) -> Any:
    return abs(a - b) <= atol + rtol * abs(b)


def _trapezoid(y: Array, x: Array = None, dx: Any = 1, axis: int = -1) -> Array:
    y = np.moveaxis(y, axis, -1)
    steps = dx if x is None else np.diff(x if np.ndim(x) == 1 else np.moveaxis(x, axis, -1))
    return np.sum((y[..., 1:] + y[..., :-1]) * steps, axis=-1) / 2


def _interp(x: Array, xp: Array, fp: Array) -> Array:
    x = np.clip(x, xp[0], xp[-1])
    right = np.clip(np.searchsorted(xp, x, side="right"), 1, len(xp) - 1)
    xp, fp = (a if hasattr(a, "shape") else np.array(a) for a in (xp, fp))
    share = np.where(x == xp[right], 1, (x - xp[right - 1]) / (xp[right] - xp[right - 1]))
    return fp[right - 1] + share * (fp[right] - fp[right - 1])


def _without_nan(function: Callable[..., Any], a: Array, *args: Any, **options: Any) -> Array:
    missing = np.isnan(a)
    if not missing.any():
        return function(a, *args, **options)
    if a.ndim > 1:
        run.refuse("skipping NaN is supported in one dimension only; select with a mask")
    return function(a[~missing], *args, **options)


def _along_axis(function: Any, axis: int, a: Array, *args: Any, **options: Any) -> Array:
    rows = np.moveaxis(a, axis, -1)
    found = np.stack([function(row, *args, **options) for row in rows.reshape(-1, a.shape[axis])])
    found = found.reshape(*rows.shape[:-1], *found.shape[1:])
    return np.moveaxis(found, -1, axis) if found.ndim == a.ndim else found


COMPOSITE: dict[Callable[..., Any], Callable[..., Any]] = {
    np.mean: _mean,
    np.average: _average,
    np.var: _var,
    np.std: lambda *args, **options: np.sqrt(_var(*args, **options)),
    np.cov: _cov,
    np.corrcoef: _corrcoef,
    np.quantile: _quantile,
    np.percentile: lambda a, q, *args, **options: _quantile(a, np.divide(q, 100), *args, **options),
    np.median: lambda a, *args, **options: _quantile(a, 0.5, *args, **options),
    **dict.fromkeys((np.max, np.amax), partial(_extreme, np.maximum)),
    **dict.fromkeys((np.min, np.amin), partial(_extreme, np.minimum)),
    np.ptp: lambda *args, **options: np.max(*args, **options) - np.min(*args, **options),
    np.clip: _clip,
    **dict.fromkeys(
        (np.round, np.around), lambda a, decimals=0: np.rint(a * 10**decimals) / 10**decimals
    ),
    np.linalg.norm: _norm,
    np.linalg.slogdet: lambda a: (np.sign(d := np.linalg.det(a)), np.log(abs(d))),
    np.vdot: lambda a, b: np.dot(np.ravel(a), np.ravel(b)),
    np.correlate: lambda a, v, mode="valid": np.convolve(a, v[::-1], mode),
    np.isclose: _isclose,
    np.allclose: lambda *args, **options: bool(np.all(_isclose(*args, **options))),
    np.trapezoid: _trapezoid,
    np.interp: _interp,
    np.polyval: lambda p, x: reduce(lambda value, coefficient: value * x + coefficient, p, 0 * x),
    np.vander: lambda x, N=None, increasing=False: (
        x[:, None] ** np.arange(len(x) if N is None else N)[:: 1 if increasing else -1]
    ),
    np.full_like: lambda a, fill_value: np.zeros_like(a) + fill_value,
    np.nan_to_num: lambda a, nan=0: np.where(np.isnan(a), nan, a),
    np.real: lambda a: a,
    np.apply_along_axis: _along_axis,
    **{
        getattr(np, f"nan{name}"): partial(_without_nan, getattr(np, name))
        for name in (
            "sum",
            "prod",
            "mean",
            "var",
            "std",
            "median",
            "quantile",
            "percentile",
            "max",
            "min",
        )
    },
}
