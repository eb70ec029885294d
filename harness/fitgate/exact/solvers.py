"""Linear algebra on Gram matrices of integers, by FLINT.

A column that depends on earlier ones is left out: it is zero in solutions and in the inverse.
FLINT is imported on use, since that takes longer than a small scenario takes to run.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
lazy from flint import arb, arb_mat, ctx, fmpz_mat, fmpz_mod_ctx, fmpz_mod_mat, nmod_mat

from fitgate.exact.rounding import Integers, bit_lengths, exact, integers

INVERSE_BITS = 128
"""Entry (i, j) of an inverse is off by less than 2^−INVERSE_BITS / √(Aᵢᵢ·Aⱼⱼ)."""

FIRST_PRECISION = 192
_WORD_PRIME = 2**61 - 1
# The first prime after the digits of π, so that it has nothing to do with any data. A pivot that
# is not zero passes for zero only if this divides it: a chance of about 1e-72.
_LONG_PRIME = 3141592653589793238462643383279502884197169399375105820974944592307816739
_FEWEST_COLUMNS_FOR_FLINT = 10
_MOST_COLUMNS_INVERTED_EXACTLY = 5
"""Up to here, the exact inverse is quicker than one in ball arithmetic."""


class Ratios(NamedTuple):
    numerators: Integers
    denominator: int


class Solver:
    def __init__(self, gram: Integers) -> None:
        self._gram = gram
        self.independent = _independent_columns(self._matrix)
        """The columns that are not combinations of earlier ones."""
        if len(self.independent) < len(gram):
            self._gram = gram[np.ix_(self.independent, self.independent)]
            del self._matrix
        self._size = len(gram)
        self._is_tiny = len(self.independent) == len(gram) <= _MOST_COLUMNS_INVERTED_EXACTLY

    @cached_property
    def _matrix(self) -> Any:
        return _to_flint(self._gram)

    def __getstate__(self) -> dict[str, Any]:
        # FLINT's matrices cannot be pickled.
        return {name: value for name, value in vars(self).items() if name != "_matrix"}

    def solve(self, vector: Integers) -> Ratios:
        """Exactly."""
        if self._is_tiny:
            return Ratios(self.inverse.numerators @ vector, self.inverse.denominator)
        found, denominator = self._matrix.solve(
            _to_flint(vector[self.independent, None])
        ).numer_denom()
        numerators = np.zeros(self._size, dtype=object)
        numerators[self.independent] = _from_flint(found)[:, 0]
        return Ratios(numerators, int(denominator))

    @cached_property
    def inverse(self) -> Ratios:
        """Right to INVERSE_BITS."""
        if self._is_tiny:
            whole, denominator = self._matrix.inv().numer_denom()
            return Ratios(_from_flint(whole), int(denominator))
        count, places = len(self.independent), INVERSE_BITS + 2
        balls = self._with_enough_precision(
            lambda matrix: matrix.inv(nonstop=True).entries(),
            lambda ball: ball.rad() < 2.0**-places,
        )
        found = integers([_in_units(ball, -places) for ball in balls]).reshape(count, count)
        most = 2 * max(self._scales, default=0)
        numerators = np.zeros((self._size, self._size), dtype=object)
        shifts = most - self._scales[:, None] - self._scales
        numerators[np.ix_(self.independent, self.independent)] = found << shifts
        return Ratios(numerators, 1 << (places + most))

    def quadratic_form(self, vector: Integers) -> Fraction:
        """vᵀ·A⁻¹·v, to far more digits than a float has."""
        scaled = zip(vector[self.independent], self._scales, strict=True)
        column = arb_mat([[arb((value, -scale))] for value, scale in scaled])
        (ball,) = self._with_enough_precision(
            lambda matrix: (column.transpose() * matrix.solve(column, nonstop=True)).entries(),
            lambda ball: ball.rel_accuracy_bits() > INVERSE_BITS,
        )
        mantissa, exponent = ball.mid().man_exp()
        return exact(int(mantissa), 1, int(exponent))

    @cached_property
    def _scales(self) -> Integers:
        """Dividing each row and column by 2 to this power brings the diagonal near 1."""
        return integers([bits // 2 for bits in bit_lengths(self._gram.diagonal())])

    def _with_enough_precision(
        self, work: Callable[[Any], list[Any]], accurate: Callable[[Any], bool]
    ) -> list[Any]:
        """`work` on the scaled matrix in ball arithmetic, until each ball is `accurate`."""
        scaling = arb_mat(len(self._scales), len(self._scales))
        for j, scale in enumerate(self._scales):
            scaling[j, j] = arb((1, -scale))
        precision = FIRST_PRECISION
        while True:
            with ctx.workprec(precision):
                balls = work(scaling * arb_mat(self._matrix) * scaling)
            if all(ball.is_finite() and accurate(ball) for ball in balls):
                return balls
            precision *= 2


def matrix_product(left: Integers, right: Integers) -> Integers:
    """On few columns, converting the entries for FLINT would cost more than it saves."""
    if min(*left.shape, *right.shape) < _FEWEST_COLUMNS_FOR_FLINT:
        return integers(left @ right)
    return _from_flint(_to_flint(left) * _to_flint(right))


def _independent_columns(matrix: Any) -> list[int]:
    # Full rank modulo any prime is a proof, and arithmetic in one word is far faster.
    if nmod_mat(matrix, _WORD_PRIME).rank() == matrix.ncols():
        return list(range(matrix.ncols()))
    echelon, rank = fmpz_mod_mat(matrix, fmpz_mod_ctx(_LONG_PRIME)).rref()
    return [next(j for j in range(i, matrix.ncols()) if echelon[i, j] != 0) for i in range(rank)]


def _in_units(ball: Any, unit: int) -> int:
    """The midpoint as a multiple of 2^unit, rounded down."""
    mantissa, exponent = map(int, ball.mid().man_exp())
    return mantissa << (exponent - unit) if exponent >= unit else mantissa >> (unit - exponent)


def _to_flint(matrix: Integers) -> Any:
    return fmpz_mat(len(matrix), matrix.shape[1], matrix.ravel().tolist())


def _from_flint(matrix: Any) -> Integers:
    return integers(list(map(int, matrix.entries()))).reshape(matrix.nrows(), matrix.ncols())
