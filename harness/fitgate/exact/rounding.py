"""Exact numbers, and the way back to floats. None stands for an undefined value."""

import math
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[Any]
"""An object array of Python integers."""

_ROOT_BITS = 80


def exact(numerator: int, denominator: int = 1, exponent: int = 0) -> Fraction:
    """numerator / denominator · 2^exponent"""
    if exponent >= 0:
        return Fraction(numerator << exponent, denominator)
    return Fraction(numerator, denominator << -exponent)


def nearest(numerator: int, denominator: int, exponent: int = 0) -> float:
    """The float nearest numerator / denominator · 2^exponent, for a positive denominator."""
    try:
        if exponent >= 0:
            return (numerator << exponent) / denominator
        return numerator / (denominator << -exponent)
    except OverflowError:
        return math.inf if numerator > 0 else -math.inf


def rounded(value: Fraction | None) -> float:
    return math.nan if value is None else nearest(value.numerator, value.denominator)


def quotient(top: Fraction | int, bottom: Fraction | int) -> Fraction | None:
    return Fraction(top, bottom) if bottom else None


def root(value: Fraction | None) -> float:
    """The square root, which may be a float even where `value` is beyond their range."""
    return math.nan if value is None else root_of_ratio(value.numerator, value.denominator)


def root_of_ratio(top: int, bottom: int) -> float:
    """√(top / bottom), where x / 0 is infinite and 0 / 0 is NaN."""
    if not bottom:
        return math.inf if top else math.nan
    digits, exponent = root_digits(top, bottom)
    return nearest(digits, 1, exponent)


def root_digits(top: int, bottom: int) -> tuple[int, int]:
    """√(top / bottom) as an integer of far more than 53 bits, and its power of two."""
    shift = _ROOT_BITS - (top.bit_length() - bottom.bit_length()) // 2
    square = (top << 2 * shift) // bottom if shift >= 0 else top // (bottom << -2 * shift)
    return math.isqrt(square), -shift


def bit_lengths(values: Integers) -> list[int]:
    return list(map(int.bit_length, values.tolist()))


def leading(values: Integers, bits: int) -> Integers:
    """`values` in a coarser unit, in which the largest has at most `bits` bits."""
    return values >> max(0, max(bit_lengths(values)) - bits)


def trim(values: Integers, bits: int) -> tuple[Integers, int]:
    """`values` shifted right until the smallest has `bits` bits, and the shift. Zero stays zero."""
    least = min(filter(None, bit_lengths(values)), default=0)
    shift = max(0, least - bits)
    return integers(values >> shift), shift


def integers(values: Any) -> Integers:
    return np.array(values, dtype=object)
