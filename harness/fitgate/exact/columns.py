"""Columns of floats read as integers, and their sums of products without rounding.

Numbers are cut into limbs so short that BLAS multiplies and adds them exactly: the error-free
matrix product of Ozaki, Ogita, Oishi and Rump.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from fitgate.exact.rounding import Integers, integers
from fitgate.exact.twofold import Twofold
from fitgate_base.arrays import Floats, Ints

MANTISSA_BITS = 53
LIMB_BITS = 20
WIDEST_FOR_LIMBS = 300
"""Past this many bits in a column, Python's integers beat limbs, and products could underflow."""

_LIMB = float(1 << LIMB_BITS)
_MOST_ROWS = 1 << (MANTISSA_BITS - 2 * LIMB_BITS)
_CHUNK_NUMBERS = 50_000
_LEAST_ROWS = 256
_BAND_NUMBERS = 2_000_000


def ones(n: int) -> Floats:
    return np.ndarray((n,), np.float64, np.float64(1).tobytes(), strides=(0,))


class Columns:
    """Column j holds integers of at most `widths[j]` bits, in units of 2^`units[j]`.

    Each part is one column (n,) or several (n, count). They are read a chunk of rows at a time.
    If `finite` is false, a value is missing or infinite, and no other result is valid.
    """

    def __init__(self, *parts: Floats) -> None:
        self._parts = [part.T if part.ndim == 2 else part[None] for part in parts]
        self.n = len(parts[0])
        self.count = sum(map(len, self._parts))
        largest, least = np.zeros(self.count), np.full(self.count, np.inf)
        for rows in self.chunks():
            sizes = np.abs(self._floats(rows))
            largest = np.maximum(largest, sizes.max(axis=1))
            sizes[sizes == 0] = np.inf
            least = np.minimum(least, sizes.min(axis=1))
        self.finite = bool(np.isfinite(largest).all())
        self.tops = np.frexp(largest)[1][:, None]
        """(count, 1): each column is below 2 to this power."""
        units = np.frexp(np.minimum(least, largest))[1] - MANTISSA_BITS
        self.units: list[int] = units.tolist()
        self.widths: list[int] = (self.tops[:, 0] - units).tolist()
        self._last_integers: tuple[slice, Integers] | None = None

    def chunks(self, numbers_per_row: int = 0) -> Iterator[slice]:
        fitting = _CHUNK_NUMBERS // (numbers_per_row or self.count)
        step = min(_MOST_ROWS, max(_LEAST_ROWS, fitting))
        return (slice(start, start + step) for start in range(0, self.n, step))

    def integers(self, rows: slice) -> Integers:
        """(count, rows), in the columns' units."""
        if self._last_integers is None or self._last_integers[0] != rows:
            fractions, exponents = np.frexp(self._floats(rows))
            mantissas = np.ldexp(fractions, MANTISSA_BITS).astype(np.int64)
            shifts = exponents - MANTISSA_BITS - np.array(self.units)[:, None]
            self._last_integers = rows, mantissas.astype(object) << np.maximum(shifts, 0)
        return self._last_integers[1]

    def gram(self, weights: Columns | None = None) -> Integers:
        """Σ w·a·b for each pair of columns, in the product of the three's units."""
        total = np.zeros((self.count, self.count), dtype=object)
        widths, weight_width = integers(self.widths), weights.widths[0] if weights else 0
        for rows in self.chunks():
            if max(*self.widths, weight_width) > WIDEST_FOR_LIMBS:
                whole = self.integers(rows)
                total += (whole * weights.integers(rows) if weights else whole) @ whole.T
                continue
            scaled = self.scaled(rows)
            right = _limbs(scaled)
            left = _product_limbs(scaled, weights.scaled(rows)) if weights else right
            total += _multiply(left, right, widths[:, None] + (widths + weight_width))
        return total

    def gram_of_products(self, first: Ints, second: Ints) -> Integers:
        """The Gram matrix of the exact products of columns first[j] and second[j]."""
        total = np.zeros((len(first), len(first)), dtype=object)
        widths = integers(self.widths)[first] + integers(self.widths)[second]
        for rows in self.chunks(len(first) // 4):
            if max(self.widths) > WIDEST_FOR_LIMBS:
                products = self.integers(rows)[first] * self.integers(rows)[second]
                total += products @ products.T
                continue
            scaled = self.scaled(rows)
            limbs = _product_limbs(scaled[first], scaled[second])
            total += _multiply(limbs, limbs, widths[:, None] + widths)
        return total

    def common_unit(self, factors: Sequence[int], exponents: Sequence[int]) -> tuple[Integers, int]:
        """Multipliers for the integers, and the unit of the sum, for Σ factor·2^exponent·column."""
        units = [a + b for a, b in zip(exponents, self.units, strict=True)]
        least = min(units)
        return integers([f << (u - least) for f, u in zip(factors, units, strict=True)]), least

    def _floats(self, rows: slice) -> Floats:
        floats = np.empty((self.count, len(range(self.n)[rows])))
        return np.concatenate([part[:, rows] for part in self._parts], out=floats)

    def scaled(self, rows: slice) -> Floats:
        """The columns, brought inside (−1, 1) by powers of two."""
        return np.ldexp(self._floats(rows), -self.tops)


def _limbs(scaled: Floats) -> Floats:
    """Digits after the point, in base 2^LIMB_BITS. All but the first are at most half the base."""
    rest = scaled * _LIMB
    limbs = []
    while True:
        limbs.append(np.rint(rest))
        rest -= limbs[-1]
        if len(limbs) > 2 and not rest.any():
            return np.array(limbs)
        rest *= _LIMB


def _product_limbs(a: Floats, b: Floats) -> Floats:
    """The limbs of a·b, from Dekker's split into the rounded product and its error."""
    (a_high, a_low), (b_high, b_low) = Twofold.halves(a), Twofold.halves(b)
    product = a * b
    error = ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low
    shorter, longer = sorted((_limbs(product), _limbs(error)), key=len)
    longer[: len(shorter)] += shorter
    return longer


def _multiply(left: Floats, right: Floats, widths: Integers) -> Integers:
    """left · rightᵀ · 2^widths, from (limb, column, row) arrays."""
    depth, count, rows = right.shape
    flat = right.reshape(-1, rows)
    places = np.zeros((len(left) + depth - 1, count, count), dtype=np.int64)
    band = max(1, _BAND_NUMBERS // (count * len(flat)))
    for start in range(0, len(left), band):
        products = (left[start : start + band].reshape(-1, rows) @ flat.T).astype(np.int64)
        by_limb = products.reshape(-1, count, depth, count).swapaxes(1, 2)
        for place, product in enumerate(by_limb, start):
            places[place : place + depth] += product
    values = integers([1 << LIMB_BITS * place for place in reversed(range(len(places)))])
    total = (places.transpose(1, 2, 0).astype(object) @ values) << widths
    return integers(total >> LIMB_BITS * (len(left) + depth))
