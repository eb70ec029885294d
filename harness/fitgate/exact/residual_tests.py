"""Tests on √w·e, over the rows that have weight, in their order."""

import math
from fractions import Fraction
from functools import cached_property

import numpy as np

from fitgate.exact.auxiliary import OUTCOME_BITS, Auxiliary
from fitgate.exact.rounding import Integers, bit_lengths, integers, leading, nearest, rounded
from fitgate.exact.system import KEPT_BITS, System
from fitgate.exact.tails import chi_square_tail
from fitgate_base.arrays import Flags, Ints

_WORKING_BITS = OUTCOME_BITS


class ResidualTests:
    """All of them ignore the residuals' scale, so units are dropped."""

    def __init__(self, system: System) -> None:
        self._system = system
        weights = system.design.weights
        self._kept: Flags | slice = slice(None) if weights is None else weights[0] > 0
        self._n = system.used

    @cached_property
    def _squares(self) -> Integers:
        system = self._system
        return integers(system.integer_weights * system.residuals.values**2)[self._kept]

    @cached_property
    def _residuals(self) -> Integers:
        residuals = self._system.residuals.values[self._kept]
        if self._system.weights is None:
            return residuals
        # So many places that unequal roots differ in at least _WORKING_BITS of them.
        squares = self._squares
        places = max(bit_lengths(squares)) // 2 + _WORKING_BITS
        roots = integers([math.isqrt(square << 2 * places) for square in squares])
        return np.where(residuals < 0, -roots, roots)

    def _deviations(self, values: Integers) -> Integers | None:
        """Deviations from the mean, in an arbitrary unit. None if the values are all the same."""
        spread = values.max() - values.min()
        rounding_error = (
            np.abs(values).max() >> (KEPT_BITS - 8) if self._system.residuals.trimmed else 0
        )
        if spread <= rounding_error:
            return None
        return leading(values * self._n - values.sum(), _WORKING_BITS)

    def durbin_watson(self) -> float:
        steps, total = np.diff(self._residuals), self._residuals @ self._residuals
        return nearest(int(steps @ steps), int(total)) if total else math.nan

    def jarque_bera_p(self) -> float:
        deviations = self._deviations(self._residuals)
        if deviations is None:
            return math.nan
        n, squares = self._n, deviations * deviations
        second, third, fourth = squares.sum(), squares @ deviations, squares @ squares
        squared_skew, kurtosis = Fraction(n * third**2, second**3), Fraction(n * fourth, second**2)
        return math.exp(-rounded(n * (squared_skew + (kurtosis - 3) ** 2 / 4) / 12))

    def breusch_pagan_p(self) -> float:
        predictors = np.arange(self._system.columns.count - 1)
        return self._koenker_p(np.zeros_like(predictors), predictors)

    def white_p(self) -> float:
        return self._koenker_p(*np.triu_indices(self._system.columns.count - 1))

    @cached_property
    def _auxiliary(self) -> Auxiliary | None:
        deviations = self._deviations(self._squares)
        if deviations is None:
            return None
        return Auxiliary(self._system.design.X[0][self._kept], deviations, self._system.shortcuts)

    def _koenker_p(self, first: Ints, second: Ints) -> float:
        """From n·R² of the squares on the products of columns first[j] and second[j]."""
        if self._auxiliary is None:
            return math.nan
        rank, r2 = self._auxiliary.rank_and_r2(first, second)
        return chi_square_tail(rounded(self._n * r2), rank - 1) if 1 < rank < self._n else math.nan
