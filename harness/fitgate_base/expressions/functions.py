"""The operators and maths functions of expressions.

True and false are 1.0 and 0.0, and NaN spreads through comparisons and logic, so that a value
that is not a number can never count as a quiet "no".
"""

from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np
lazy from scipy import special

Function = Callable[..., Any]

CONSTANTS: Mapping[str, float] = {
    "pi": np.pi,
    "inf": np.inf,
    "nan": np.nan,
    "true": 1.0,
    "True": 1.0,
    "false": 0.0,
    "False": 0.0,
}


def is_missing(value: Any) -> Any:
    """Where a number is NaN or a text is empty."""
    value = np.asarray(value)
    return value == "" if value.dtype.kind == "U" else np.isnan(value)


def alike(*values: Any) -> list[Any]:
    """Values that are to share an array. Beside text, NaN is the empty text, which is missing."""
    arrays = [np.asarray(value) for value in values]
    if all(array.dtype.kind != "U" for array in arrays):
        return arrays
    return [np.where(is_missing(array), "", array) for array in arrays]


def _predicate(test: Function) -> Function:
    def apply(left: Any, right: Any) -> Any:
        return np.where(is_missing(left) | is_missing(right), np.nan, test(left, right))

    return apply


def _either(left: Any, right: Any) -> Any:
    # One true side settles it, so a condition can guard a value that is undefined.
    settled = (np.abs(left) > 0) | (np.abs(right) > 0)
    return np.where(settled, 1.0, np.abs(left) + np.abs(right))


def _negation(value: Any) -> Any:
    return 1.0 - np.abs(np.sign(value))


def _where(condition: Any, if_true: Any, if_false: Any) -> Any:
    chosen = np.where(condition, *alike(if_true, if_false))
    return np.where(np.isnan(condition), "" if chosen.dtype.kind == "U" else np.nan, chosen)


def _unary(ufunc: Function) -> Function:
    # A bare ufunc would take a second argument as the array to overwrite.
    return lambda x: ufunc(x)


def _special(name: str) -> Function:
    def apply(x: Any) -> Any:
        return getattr(special, name)(x)

    return apply


def _t_probability(t: Any, df: Any) -> Any:
    return special.stdtr(df, t)


def _t_quantile(p: Any, df: Any) -> Any:
    # SciPy gives +inf at 0 as well as at 1.
    return np.where((p == 0) & (df > 0), -np.inf, special.stdtrit(df, p))


OPERATORS: Mapping[str, Function] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "//": np.floor_divide,
    "%": np.mod,
    "**": np.power,
    "unary -": np.negative,
    "unary +": np.positive,
    "<": _predicate(np.less),
    "<=": _predicate(np.less_equal),
    ">": _predicate(np.greater),
    ">=": _predicate(np.greater_equal),
    "==": _predicate(np.equal),
    "!=": _predicate(np.not_equal),
    "and": lambda left, right: _negation(_either(_negation(left), _negation(right))),
    "or": _either,
    "not": _negation,
}

_NUMPY_NAMES = "abs ceil cos cosh exp expm1 floor log log10 log1p log2 sign sin sinh sqrt tan tanh"

MATHS: Mapping[str, Function] = {
    **{name: _unary(getattr(np, name)) for name in _NUMPY_NAMES.split()},
    **{name: _unary(getattr(np, f"arc{name[1:]}")) for name in ("acos", "asin", "atan", "atanh")},
    "round": lambda x, digits=0: np.round(x, int(digits)),
    "min": lambda x, y, *more: reduce(np.minimum, (x, y, *more)),
    "max": lambda x, y, *more: reduce(np.maximum, (x, y, *more)),
    "clip": lambda x, low, high: np.clip(x, low, high),
    "where": _where,
    "gamma": _special("gamma"),
    "lgamma": _special("gammaln"),
    "pnorm": _special("ndtr"),
    "qnorm": _special("ndtri"),
    "expit": _special("expit"),
    "pt": _t_probability,
    "qt": _t_quantile,
}

COMPARISONS = frozenset(("<", "<=", ">", ">=", "==", "!="))
CONDITIONS = COMPARISONS | {"and", "or", "not"}
"""What gives only true or false."""
STEPS = CONDITIONS | {"//", "ceil", "clip", "floor", "max", "min", "round", "sign", "where"}
"""What can be flat over a stretch of its input, and so can hide a rare event."""
KINKS = STEPS | {"abs"}
