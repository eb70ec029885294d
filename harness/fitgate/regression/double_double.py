"""Sums and matrix products to about 30 digits, each held as a pair: high + low."""

import numpy as np

from fitgate.regression.problem import exponent
from fitgate_base.arrays import Floats

Pair = tuple[Floats, Floats]


def two_sum(a: Floats, b: Floats) -> Pair:
    """a + b rounded, and exactly what the rounding lost (Knuth)."""
    high = a + b
    b_part = high - a
    return high, (a - (high - b_part)) + (b - b_part)


def add(a: Pair, b: Pair) -> Pair:
    high, low = two_sum(a[0], b[0])
    return two_sum(high, low + (a[1] + b[1]))


def matmul(a: Pair, b: Pair) -> Pair:
    """The leading bits are cut into pieces so short that BLAS multiplies them exactly (Ozaki).

    Accuracy is relative to the largest entries in a row of `a` and a column of `b`.
    """
    bits = (52 - a[0].shape[-1].bit_length()) // 2
    a1, a2, a3 = _pieces(a[0], bits, axis=-1)
    b1, b2, b3 = _pieces(b[0], bits, axis=-2)
    high, low = two_sum(a1 @ b1, a1 @ b2 + a2 @ b1)
    return two_sum(high, low + (a2 @ b2 + (a3 + a[1]) @ b[0] + (a1 + a2) @ (b3 + b[1])))


def _pieces(values: Floats, bits: int, axis: int) -> tuple[Floats, Floats, Floats]:
    peak = np.abs(values).max(axis=axis, keepdims=True, initial=0.0)
    # Adding a large number and taking it away again rounds to a multiple of its last place.
    large = np.ldexp(1.5, exponent(peak) + 52 - bits)
    first = (values + large) - large
    rest = values - first
    large = np.ldexp(large, -bits)
    second = (rest + large) - large
    return first, second, rest - second
