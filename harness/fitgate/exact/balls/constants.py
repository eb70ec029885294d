"""Turn plain numbers into balls.

Data is exact. A float that a formula works out for itself, such as 1 / n, has been rounded, and
cancellation could blow that up. So it is read as the simple fraction that it stands for, or else
as a ball wide enough to hold its rounding.
"""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from flint import arb, fmpq

from fitgate.exact.balls import run

Raw = Any
"""An `arb`, or an object array of them."""

_EPSILON = 2.0**-52
_ROUNDINGS = 8
"""A float that is no simple fraction is taken to be within this many epsilons of its true value."""
_SHORT_BITS = 36
_FRACTION_ERROR = 1e-12
"""1 - 0.9999 is this far from 1/10,000."""
_COINCIDENCE = 2.0**-10
_CONSTANT_WORK = 40


def each(function: Any, *arrays: Any) -> Any:
    return np.frompyfunc(function, len(arrays), 1)(*arrays)


def exactly(values: Any) -> Raw:
    """Each number as it is stored."""
    array = np.asarray(values)
    run.charge(array.size, 2)
    return each(arb, array.astype(np.int8) if array.dtype == bool else array)


def as_meant(value: float) -> arb:
    """A float in arithmetic."""
    if _is_short(value):
        return arb(value)
    if (fraction := _fraction(value)) is not None:
        return arb(fraction)
    state = run.current()
    state.rounded_at = state.rounded_at or run.here()
    return arb(value, abs(value) * _EPSILON * _ROUNDINGS)


def as_bound(value: float) -> arb:
    """A float in a comparison. Both the stored 0.1 and a true tenth are equal to 0.1."""
    if _is_short(value):
        return arb(value)
    fraction = _fraction(value)
    return arb(value) if fraction is None else arb(value).union(arb(fraction))


def lifted(values: Any, read_float: Any = as_meant) -> Raw:
    """Any mix of balls and plain numbers, as balls."""
    if isinstance(values, arb):
        return values
    if isinstance(values, float):
        return read_float(float(values))
    if isinstance(values, int):
        return arb(int(values))
    array = np.asarray(values)
    if array.dtype.kind in "biu":
        return exactly(array)
    if array.dtype.kind == "f":
        distinct, index = np.unique(array, return_inverse=True)
        run.charge(array.size)
        run.charge(distinct.size, _CONSTANT_WORK)
        return each(read_float, distinct.astype(float))[index.reshape(array.shape)]
    if array.dtype.kind != "O" or (array.ndim == 0 and array[()] is values):
        return _other_number(values)
    if set(map(type, array.flat)) <= {arb}:
        return array if array.ndim else array[()]
    return each(lambda value: lifted(value, read_float), array)


def _other_number(value: Any) -> arb:
    if not hasattr(value, "as_integer_ratio"):
        raise TypeError(f"expected real numbers, but got {type(value).__name__}")
    return arb(fmpq(*value.as_integer_ratio()))


def _is_short(value: float) -> bool:
    """Whether its last bits are zeros, which rounding would hardly have left."""
    if not math.isfinite(value) or (value.is_integer() and abs(value) <= 2**53):
        return True
    return math.ldexp(math.frexp(value)[0], _SHORT_BITS).is_integer()


@lru_cache(maxsize=4096)
def _fraction(value: float) -> fmpq | None:
    """The first convergent of its continued fraction that is too near to be a coincidence."""
    top, bottom = abs(value).as_integer_ratio()
    p, q, last_p, last_q = 1, 0, 0, 1
    while bottom:
        whole, rest = divmod(top, bottom)
        top, bottom = bottom, rest
        p, q, last_p, last_q = whole * p + last_p, whole * q + last_q, p, q
        if p * q > _COINCIDENCE / _EPSILON:
            break
        error = abs(p / q / abs(value) - 1)
        # Next to a whole number, as in 1 - 1e-15, the difference is meant.
        if q > 1 and error <= min(_FRACTION_ERROR, _COINCIDENCE / max(p * q, 1)):
            return fmpq(p if value > 0 else -p, q)
    return None
