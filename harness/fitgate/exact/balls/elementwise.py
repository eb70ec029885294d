"""NumPy's elementwise functions, on balls."""

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from flint import arb

from fitgate.exact.balls import order, run
from fitgate.exact.balls.constants import Raw, as_bound, as_meant, each, lifted

_ZERO, _HALF = arb(0), arb(0.5)
_SLOW_WORK = 10
"""The cost of a logarithm, or of a function written in Python, in additions."""

TRANSCENDENTAL: dict[np.ufunc, Callable[..., arb]] = {
    np.sqrt: arb.sqrt,
    np.cbrt: lambda a: a.sgn() * abs(a) ** (arb(1) / 3),
    np.exp: arb.exp,
    np.exp2: lambda a: 2**a,
    np.expm1: arb.expm1,
    np.log: arb.log,
    np.log2: lambda a: a.log_base(2),
    np.log10: lambda a: a.log_base(10),
    np.log1p: arb.log1p,
    np.logaddexp: lambda a, b: (a.exp() + b.exp()).log(),
    np.hypot: lambda a, b: (a * a + b * b).sqrt(),
    np.sin: arb.sin,
    np.cos: arb.cos,
    np.tan: arb.tan,
    np.arcsin: arb.asin,
    np.arccos: arb.acos,
    np.arctan: arb.atan,
    np.arctan2: lambda a, b: arb.atan2(_snapped(a), _snapped(b)),
    np.sinh: arb.sinh,
    np.cosh: arb.cosh,
    np.tanh: arb.tanh,
    np.arcsinh: arb.asinh,
    np.arccosh: arb.acosh,
    np.arctanh: arb.atanh,
}


def _snapped(value: arb) -> arb:
    """The whole number that the ball overlaps, if there is one."""
    if not value.is_finite() or value.is_exact():
        return value
    whole = (value.mid() + _HALF).mid().floor()
    return whole if order.sign_of_difference(value, whole) == 0 else value


def floor(value: arb) -> arb:
    return _snapped(value).floor()


def ceil(value: arb) -> arb:
    return _snapped(value).ceil()


def trunc(value: arb) -> arb:
    return floor(value) if value > 0 else ceil(value)


def _rint(value: arb) -> arb:
    """Halves go to the even neighbour."""
    up, down = floor(value + _HALF), ceil(value - _HALF)
    return up if (up / 2).is_integer() else down


def _at_edge(ufunc: np.ufunc, function: Callable[..., arb], *args: arb) -> arb:
    """Redo a result that is not finite. Poles and the ends of domains are at whole numbers."""
    args = tuple(map(_snapped, args))
    if (result := function(*args)).is_finite():
        return result
    floats = [float(arg) for arg in args]
    in_floats = float(ufunc(*floats))
    if any(arg.is_exact() and not arg.is_finite() for arg in args):
        return as_meant(in_floats)
    if any(arg == 0 for arg in args) and not math.isfinite(in_floats):
        return arb(in_floats)
    run.current().in_doubt = True
    return arb.nan()


def _with_edges(ufunc: np.ufunc, function: Callable[..., arb], *args: Raw) -> Raw:
    result = each(function, *args)
    if isinstance(result, arb):
        return result if result.is_finite() else _at_edge(ufunc, function, *args)
    bad = ~_flags(arb.is_finite, result)
    if bad.any():
        at_bad = (np.broadcast_to(np.asarray(arg, object), bad.shape)[bad] for arg in args)
        result[bad] = each(partial(_at_edge, ufunc, function), *at_bad)
    return result


def _flags(test: Callable[[arb], bool], values: Raw) -> Any:
    return np.asarray(each(test, values), bool)[()]


def _is_finite(values: Raw) -> Any:
    finite = _flags(arb.is_finite, values)
    if not finite.all():
        run.current().in_doubt = True
    return finite


def _is_infinite(values: Raw) -> Any:
    return _flags(lambda value: value.is_exact() and math.isinf(value), values) & ~_is_finite(
        values
    )


def power(base: Raw, exponent: Raw) -> Raw:
    if isinstance(exponent, arb) and exponent == 2:
        return base * base
    run.charge(np.size(base), _SLOW_WORK // 2)
    return _with_edges(np.power, operator.pow, base, exponent)


def _extreme(function: Callable[[arb, arb], arb], a: Raw, b: Raw) -> Raw:
    """The larger of two overlapping balls is a ball too, so this needs no tie."""
    return each(lambda p, q: function(p, q) if p.overlaps(q) else _pick(function, p, q), a, b)


def _pick(function: Callable[[arb, arb], arb], a: arb, b: arb) -> arb:
    return a if (a > b) == (function is arb.max) else b


def divide(a: Raw, b: Raw) -> Raw:
    if isinstance(b, arb) and b != 0 and b.is_finite():
        return a / b
    return _with_edges(np.true_divide, operator.truediv, a, b)


_CHEAP: dict[np.ufunc, Callable[..., Any]] = {
    np.add: np.add,
    np.subtract: np.subtract,
    np.multiply: np.multiply,
    np.negative: np.negative,
    np.positive: np.positive,
    np.conjugate: np.positive,
    np.absolute: np.absolute,
    np.fabs: np.absolute,
    np.square: lambda a: a * a,
    np.true_divide: divide,
    np.reciprocal: lambda a: divide(arb(1), a),
    np.power: power,
    np.float_power: power,
    np.sign: lambda a: lifted(order.signs(a, _ZERO)),
    np.signbit: lambda a: order.compare(np.less, a, _ZERO),
    np.isfinite: _is_finite,
    np.isinf: _is_infinite,
    np.isnan: lambda a: ~_is_finite(a) & ~_is_infinite(a),
}
_SLOW: dict[np.ufunc, Callable[..., Any]] = {
    **{ufunc: partial(_with_edges, ufunc, f) for ufunc, f in TRANSCENDENTAL.items()},
    np.floor: partial(each, floor),
    np.ceil: partial(each, ceil),
    np.trunc: partial(each, trunc),
    np.rint: partial(each, _rint),
    np.floor_divide: lambda a, b: each(floor, divide(a, b)),
    np.remainder: lambda a, b: a - b * each(floor, divide(a, b)),
    np.fmod: lambda a, b: a - b * each(trunc, divide(a, b)),
    np.copysign: lambda a, b: abs(a) * lifted(np.where(order.signs(b, _ZERO) < 0, -1, 1)),
    np.deg2rad: lambda a: a * (arb.pi() / 180),
    np.radians: lambda a: a * (arb.pi() / 180),
    np.rad2deg: lambda a: a * (180 / arb.pi()),
    np.degrees: lambda a: a * (180 / arb.pi()),
}
EXTREMES: dict[np.ufunc, Callable[[arb, arb], arb]] = {
    np.maximum: arb.max,
    np.fmax: arb.max,
    np.minimum: arb.min,
    np.fmin: arb.min,
}
_RELATIONS = {np.less, np.less_equal, np.greater, np.greater_equal, np.equal, np.not_equal}
_LOGICAL = {np.logical_and, np.logical_or, np.logical_xor, np.logical_not}
UFUNCS: set[Any] = {*_CHEAP, *_SLOW, *EXTREMES, *_RELATIONS, *_LOGICAL}


def is_nonzero(values: Any) -> Any:
    return order.compare(np.not_equal, lifted(values), _ZERO)


def apply(ufunc: np.ufunc, *args: Any) -> Any:
    """One of UFUNCS. The arguments may be plain numbers or balls."""
    cells = np.broadcast(*args).size
    run.charge(cells, 1 if ufunc in _CHEAP else 3 if ufunc in _RELATIONS else _SLOW_WORK)
    if ufunc in _RELATIONS:
        return order.compare(ufunc, *(_as_balls(arg, as_bound) for arg in args))
    if ufunc in _LOGICAL:
        return ufunc(*map(is_nonzero, args))
    if ufunc in EXTREMES:
        # A limit such as 1 - 1e-15 means that very float.
        return _extreme(EXTREMES[ufunc], *(_as_balls(arg, arb) for arg in args))
    return (_CHEAP.get(ufunc) or _SLOW[ufunc])(*(_as_balls(arg, as_meant) for arg in args))


def _as_balls(values: Any, read_float: Any) -> Raw:
    """Object arrays reach this module only as arrays of balls, so they need no second look."""
    if isinstance(values, np.ndarray) and values.dtype == object and values.ndim:
        return values
    return lifted(values, read_float)
