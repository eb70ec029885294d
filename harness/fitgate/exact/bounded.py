"""Least squares in floats with a proven bound on the error, for fits with many columns.

The cost of exact arithmetic grows with the fourth power of the columns. Here the Gram matrix is
formed to about 22 digits and inverted in floats. The residual of that inverse, also taken to 22
digits, both corrects it and bounds what error is left. Where the bound does not prove 13 digits of
every result there is no answer, and the caller solves exactly.
"""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from fitgate.exact.rounding import exact
from fitgate.exact.twofold import MOST_TERMS, PRODUCT_ERROR, Twofold, dot_products
from fitgate_base.arrays import Floats, Ints

FEWEST_COLUMNS = 16
"""With fewer, exact arithmetic takes less than three times as long."""

_MOST_ERROR = 2.0**-44
"""As a share of each result."""
_PLACES = 110
ROUNDING = 2.0**-53
LEAST_SUM_OF_SQUARES = 2.0**-400
"""Above this sum of squares, what underflow takes from a column is far below PRODUCT_ERROR."""


class BoundedFit(NamedTuple):
    coef: list[Fraction]
    inverse_diagonal: list[Fraction]
    sse: Fraction


class _Inverse(NamedTuple):
    """Of a Gram matrix whose column j was divided by 2^exponents[j]."""

    value: Twofold
    error: Floats
    exponents: Ints


def row_chunks(n: int) -> Iterator[slice]:
    return (slice(start, start + MOST_TERMS) for start in range(0, n, MOST_TERMS))


@np.errstate(all="ignore")
def are_independent(columns: Iterable[Twofold]) -> bool:
    """True is a proof. False means only that there is none."""
    return _invert(columns, slice(None)) is not None


@np.errstate(all="ignore")
def bounded_fit(columns: Iterable[Twofold], units: Ints, total: Fraction) -> BoundedFit | None:
    """The last column regressed on the others. None unless they are proven independent.

    `columns` gives (columns, rows) chunks of values below about 1, in units of 2^`units`.
    The explained sum of squares, `total` − sse, is held to 13 digits too.
    """
    if (inverse := _invert(columns, slice(None))) is None:
        return None
    (high, low), error, exponents = inverse
    # With H the inverse and y its last index, coefficient j is −Hjy/Hyy.
    # Without y, the inverse has the diagonal Hjj − Hjy²/Hyy.
    shares = error[:, -1] / np.abs(high[:, -1])
    through_y = high[:-1, -1] ** 2 / high[-1, -1]
    diagonal_error = error.diagonal()[:-1] + through_y * (2 * shares[:-1] + shares[-1])
    diagonal_shares = diagonal_error / np.abs(high.diagonal()[:-1] - through_y)
    *powers, y_power = (exponents + units).tolist()
    sse = _sse(inverse, y_power, total)
    if sse is None or not np.append(shares + shares[-1], diagonal_shares).max() < _MOST_ERROR:
        return None
    *last, corner = _fixed_point(high[:, -1], low[:, -1])
    diagonal = _fixed_point(high.diagonal()[:-1], low.diagonal()[:-1])
    coef, inverse_diagonal = [], []
    for power, with_y, own in zip(powers, last, diagonal, strict=True):
        coef.append(exact(-with_y, corner, y_power - power))
        inverse_diagonal.append(exact(own * corner - with_y**2, corner, -2 * power - _PLACES))
    return BoundedFit(coef, inverse_diagonal, sse)


@np.errstate(all="ignore")
def bounded_sse(columns: Iterable[Twofold], y_unit: int, total: Fraction) -> Fraction | None:
    """The sse of `bounded_fit`, which can be proven even where a coefficient is near zero."""
    inverse = _invert(columns, slice(-1, None))
    return None if inverse is None else _sse(inverse, int(inverse.exponents[-1]) + y_unit, total)


def _sse(inverse: _Inverse, y_power: int, total: Fraction) -> Fraction | None:
    """The reciprocal of the inverse's last entry."""
    high, low = inverse.value
    share = inverse.error[-1, -1] / abs(high[-1, -1]) / _MOST_ERROR
    if not share < 1:
        return None
    (corner,) = _fixed_point(high[-1, -1:], low[-1, -1:])
    sse = exact(1, corner, 2 * y_power + _PLACES)
    return sse if sse * Fraction(share) < total - sse else None


def _fixed_point(high: Floats, low: Floats) -> list[int]:
    """Sums in units of 2^−_PLACES."""
    parts = np.ldexp([high, low], _PLACES).tolist()
    return [int(a) + int(b) for a, b in zip(*parts, strict=True)]


def _invert(columns: Iterable[Twofold], wanted: slice) -> _Inverse | None:
    """For any R, with E = I − G·R, the inverse of G is R + R·E + G⁻¹·E², provided that ‖E‖ < 1.

    Only the `wanted` columns of E are found to 22 digits. Floats suffice to bound the others.
    """
    gram = gram_of(columns)
    if not gram.high.diagonal().min() > LEAST_SUM_OF_SQUARES:
        return None
    exponents = np.frexp(np.sqrt(gram.high.diagonal()))[1].astype(np.intp)
    scales = np.ldexp(1.0, -exponents)
    gram, k = gram.scaled(np.outer(scales, scales)), len(scales)
    try:
        rough = np.asarray(np.linalg.inv(gram.high), np.float64)
    except np.linalg.LinAlgError:
        return None
    identity = np.eye(k)
    residual = identity - gram.high @ rough
    product = dot_products(gram, Twofold(rough.T[wanted], np.zeros(1)))
    residual[:, wanted] = (identity[:, wanted] - product.high) - product.low
    product_errors = np.full(k, (k + 3) * ROUNDING)
    product_errors[wanted] = PRODUCT_ERROR
    row_sums, column_sums = np.abs(rough).sum(axis=1), np.abs(rough).sum(axis=0)
    # No entry of G exceeds 1, so these bound each column of E: first its error, then its size.
    lengths = np.linalg.norm(gram.high, axis=1).max() * np.linalg.norm(rough, axis=0)
    unknown = product_errors * (column_sums + lengths)
    sizes = np.abs(residual).max(axis=0) + unknown
    if k > MOST_TERMS or not k * sizes.max() < 0.5:
        return None
    by_column = unknown + (k + 2) * sizes * (ROUNDING + 2 * sizes.max())
    return _Inverse(Twofold(rough, rough @ residual), np.outer(row_sums, by_column), exponents)


def gram_of(columns: Iterable[Twofold]) -> Twofold:
    total = None
    for chunk in columns:
        part = dot_products(chunk, chunk)
        total = part if total is None else total.plus(part)
    assert total is not None
    return total
