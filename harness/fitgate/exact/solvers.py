"""Linear algebra on Gram matrices of integers.

A column that depends on earlier ones is left out: it is zero in solutions and in the inverse.
"""

import math
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from fitgate.exact.rounding import Integers, bit_lengths, integers

INVERSE_BITS = 128
"""Entry (i, j) of an inverse is off by less than 2^−INVERSE_BITS / √(Aᵢᵢ·Aⱼⱼ)."""

# The first prime after the digits of π, so that it has nothing to do with any data. A pivot that
# is not zero passes for zero only if this divides it: a chance of about 1e-72.
PRIME = 3141592653589793238462643383279502884197169399375105820974944592307816739
_MOST_BITS_TO_ELIMINATE = 1200
FIRST_PRECISION = 208


class Ratios(NamedTuple):
    numerators: Integers
    denominator: int


class Solver(Protocol):
    @property
    def independent(self) -> list[int]:
        """The columns that are not combinations of earlier ones."""

    @property
    def inverse(self) -> Ratios:
        """Right to INVERSE_BITS."""

    def solve(self, vector: Integers) -> Ratios:
        """Exactly."""


def solver_for(gram: Integers) -> Solver:
    small = len(gram) <= 2 or sum(bit_lengths(gram.diagonal())) <= _MOST_BITS_TO_ELIMINATE
    return Elimination(gram) if small else Lifting(gram)


def quadratic_form(solver: Solver, vector: Integers) -> tuple[int, int]:
    """vᵀ·A⁻¹·v, to far more digits than a float has, as numerator and denominator."""
    inverse, denominator = solver.inverse
    return int(vector @ inverse @ vector), denominator


class Elimination:
    """Bareiss's fraction-free elimination. Quickest on few columns, but its cost grows as k⁵."""

    def __init__(self, gram: Integers) -> None:
        table, determinant = gram, 1
        self.independent: list[int] = []
        for j in range(len(gram)):
            row = table[j]
            if pivot := row[j]:
                table = (table * pivot - row[:, None] * row) // determinant
                table[j] = table[:, j] = row
                table[j, j], determinant = -determinant, pivot
                self.independent.append(j)
        self.inverse = Ratios(_only(-table, self.independent), determinant)

    def solve(self, vector: Integers) -> Ratios:
        return Ratios(self.inverse.numerators @ vector, self.inverse.denominator)


class Lifting:
    """Dixon's method: solve modulo a prime, lift to its powers, and recover the fractions."""

    def __init__(self, gram: Integers) -> None:
        self._gram = gram

    @property
    def independent(self) -> list[int]:
        return self._modular[0]

    @cached_property
    def _modular(self) -> tuple[list[int], Integers]:
        table, independent = _Symmetric(self._gram % PRIME), []
        for j in range(len(self._gram)):
            row = table.row(j) % PRIME
            if row[j]:
                reciprocal = pow(row[j], -1, PRIME)
                unit = row * reciprocal % PRIME
                table.sweep(j, table.outer(row, unit), unit, reciprocal)
                independent.append(j)
        return independent, _only(-table.whole() % PRIME, independent)

    def solve(self, vector: Integers) -> Ratios:
        # Hadamard's inequality bounds the determinant, and Cramer's rule then the numerators.
        most_denominator = math.prod(self._gram.diagonal()[self.independent])
        most_numerator = most_denominator * (int(np.abs(vector).sum()) + 1)
        enough = 2 * most_denominator * most_numerator
        solution, rest, modulus = np.zeros(len(vector), dtype=object), vector, 1
        while modulus <= enough:
            digits = self._modular[1] @ (rest % PRIME) % PRIME
            rest = (rest - self._gram @ digits) // PRIME
            solution += digits * modulus
            modulus *= PRIME
        return _fractions(solution, modulus, most_numerator)

    @cached_property
    def inverse(self) -> Ratios:
        kept = np.ix_(self.independent, self.independent)
        halves = integers([bits // 2 for bits in bit_lengths(self._gram[kept].diagonal())])
        scales = halves[:, None] + halves
        precision = FIRST_PRECISION
        while (found := _invert((self._gram[kept] << precision) >> scales, precision)) is None:
            precision *= 2
        most = 2 * max(halves, default=0)
        numerators = np.zeros(self._gram.shape, dtype=object)
        numerators[kept] = found << (most - scales)
        return Ratios(numerators, 1 << (precision + most))


class _Symmetric:
    """One triangle of a symmetric matrix. Sweeping every column turns it into minus its inverse."""

    def __init__(self, matrix: Integers) -> None:
        self._rows, self._columns = upper = np.triu_indices(len(matrix))
        self._entries = matrix[upper]
        self._places = np.empty(matrix.shape, dtype=np.intp)
        self._places[upper] = self._places.T[upper] = np.arange(len(self._entries))

    def row(self, j: int) -> Integers:
        return integers(self._entries[self._places[j]])

    def whole(self) -> Integers:
        return self._entries[self._places]

    def outer(self, a: Integers, b: Integers) -> Integers:
        return a[self._rows] * b[self._columns]

    def sweep(self, j: int, update: Integers, unit_row: Integers, reciprocal: int) -> None:
        self._entries -= update
        self._entries[self._places[j]] = unit_row
        self._entries[self._places[j, j]] = -reciprocal


def _invert(matrix: Integers, precision: int) -> Integers | None:
    """Invert in fixed point, given a diagonal near 1. None if that takes more precision."""
    table = _Symmetric(matrix)
    for j in range(len(matrix)):
        row = table.row(j)
        if row[j] <= 0:
            return None
        unit = (row << precision) // row[j]
        table.sweep(j, table.outer(row, unit) >> precision, unit, (1 << 2 * precision) // row[j])
    inverse = -table.whole()
    # The error is at most the rounding of the matrix times the squared norm of its inverse.
    norm_bits = int(inverse.trace()).bit_length() - precision
    lost = 2 * (norm_bits + len(matrix).bit_length()) + 4
    return inverse if precision - lost >= INVERSE_BITS else None


def _only(table: Integers, kept: list[int]) -> Integers:
    for j in set(range(len(table))).difference(kept):
        table[j] = table[:, j] = 0
    return table


def _fractions(residues: Integers, modulus: int, most_numerator: int) -> Ratios:
    """Wang's rational reconstruction. Most entries share the denominator of the first."""
    numerators: list[int] = []
    denominator = 1
    for residue in residues:
        before, rest, factor_before, factor = modulus, residue * denominator % modulus, 0, 1
        while rest > most_numerator:
            times, remainder = divmod(before, rest)
            before, rest = rest, remainder
            factor_before, factor = factor, factor_before - times * factor
        if abs(factor) > 1:
            numerators = [numerator * abs(factor) for numerator in numerators]
            denominator *= abs(factor)
        numerators.append(rest if factor > 0 else -rest)
    return Ratios(integers(numerators), denominator)
