"""Arrays held as the sum of two floats, and their dot products to about 22 digits."""

from typing import NamedTuple

import numpy as np

from fitgate_base.arrays import Floats

MOST_TERMS = 2048
PRODUCT_ERROR = 2.0**-74
"""A dot product of up to MOST_TERMS terms is off by less than this times the vectors' lengths.

That covers the rounding of one `times` behind each vector, which is 2⁻⁷⁶ of each value.
"""

_HALF_BITS = 26
_VELTKAMP = float((1 << 27) + 1)


class Twofold(NamedTuple):
    high: Floats
    low: Floats

    @classmethod
    def sum_of(cls, a: Floats, b: Floats) -> Twofold:
        """Without rounding (Knuth)."""
        high = a + b
        from_b = high - a
        return cls(high, (a - (high - from_b)) + (b - from_b))

    @classmethod
    def halves(cls, values: Floats) -> Twofold:
        """Parts of 26 bits, so that their products need no rounding (Veltkamp)."""
        spread = values * _VELTKAMP
        high = spread - (spread - values)
        return cls(high, values - high)

    @classmethod
    def root(cls, values: Floats) -> Twofold:
        """With a `high` of 26 bits."""
        roots = np.sqrt(values)
        high = cls.halves(roots).high
        return cls(high, (values - high * high) / np.where(roots > 0, roots + high, 1.0))

    def shortened(self) -> Twofold:
        """With a `high` of 26 bits."""
        high, rest = self.halves(self.high)
        return Twofold(high, rest + self.low)

    def take(self, index: object) -> Twofold:
        return Twofold(self.high[index], self.low[index])  # type: ignore[call-overload]

    def scaled(self, powers_of_two: Floats) -> Twofold:
        return Twofold(self.high * powers_of_two, self.low * powers_of_two)

    def plus(self, other: Twofold) -> Twofold:
        high, low = self.sum_of(self.high, other.high)
        return self.sum_of(high, low + self.low + other.low)

    def times(self, other: Twofold) -> Twofold:
        """Each `high` must have at most 26 bits."""
        low = self.high * other.low + self.low * (other.high + other.low)
        return Twofold(self.high * other.high, low)


def dot_products(left: Twofold, right: Twofold) -> Twofold:
    """Each row of `left` times each row of `right`.

    Rows are cut into slices of 26 bits below their length. By the Cauchy–Schwarz inequality no
    partial sum of two slices' product needs more than 53 bits, so BLAS finds it exactly.
    """
    a1, a2, a3 = _slices(left)
    if right is left:
        middle, small = a1 @ a2.T, a3 @ (a1 + a2 + a3 / 2).T
        parts = a1 @ a1.T, middle, middle.T, a2 @ a2.T + small + small.T
    else:
        b1, b2, b3 = _slices(right)
        small = a2 @ b2.T + a3 @ (b1 + b2 + b3).T + (a1 + a2) @ b3.T
        parts = a1 @ b1.T, a1 @ b2.T, a2 @ b1.T, small
    return Twofold.sum_of(parts[0], parts[1]).plus(Twofold(parts[2], parts[3]))


def _slices(values: Twofold) -> tuple[Floats, Floats, Floats]:
    first = leading(values.high)
    rest = values.high - first
    second = leading(rest + values.low)
    rest -= second
    rest += values.low
    return first, second, rest


def leading(rows: Floats) -> Floats:
    """Each row, rounded to 26 bits below its length."""
    # Adding a large number and taking it away again rounds to a multiple of its last place.
    lengths = np.sqrt(np.vecdot(rows, rows))[:, None]
    large = np.ldexp(1.5, np.frexp(lengths)[1] + 52 - _HALF_BITS)
    rounded: Floats = rows + large
    rounded -= large
    return rounded
