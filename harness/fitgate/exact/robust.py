"""Sandwich covariances: A⁻¹·M·A⁻¹, with A = XᵀWX and M the "meat"."""

from fractions import Fraction
from functools import cached_property

import numpy as np

from fitgate.core.design import Cov
from fitgate.exact.bounded_sandwich import LEVERAGE_POWER, BoundedSandwich, suits
from fitgate.exact.columns import MANTISSA_BITS, WIDEST_FOR_LIMBS, Columns
from fitgate.exact.rounding import Integers, bit_lengths, exact, integers, trim
from fitgate.exact.solvers import INVERSE_BITS, Solver, matrix_product
from fitgate.exact.system import System
from fitgate_base.errors import InputError

_MOST_CANCELLED_BITS = INVERSE_BITS - 80
"""A result that cancels by more bits than this is worked out again without the rounded inverse."""
_FACTOR_BITS = 64
_SCORE_BITS = 100


class Sandwich:
    """Without the corrections for small samples, which depend on conventions."""

    def __init__(self, system: System, *, frequencies: bool, every_row: bool) -> None:
        """With `frequencies`, weights count rows. With `every_row`, a weightless row is a lag."""
        self._system = system
        self._frequencies = frequencies
        self._every_row = every_row

    @cached_property
    def _bounded(self) -> BoundedSandwich | None:
        plain = not self._frequencies and suits(self._system)
        return BoundedSandwich(self._system) if plain else None

    @cached_property
    def _meat(self) -> tuple[Integers, Fraction] | None:
        """M over all the system's columns, and its unit apart from theirs and the weights'."""
        system = self._system
        if system.design.cov == Cov.CLUSTER:
            scores = _cluster_scores(system)
            unit = exact(1, system.solution.denominator, system.columns.units[-1])
            return matrix_product(scores.T, scores), unit**2
        if system.design.cov == Cov.HAC:
            return _newey_west_meat(system, self._every_row)
        # One observation has its row's whole weight, or a weight of 1 if the weights are counts.
        own, own_unit = system.integer_weights, Fraction(1)
        if self._frequencies:
            own, own_unit = np.minimum(own, 1), exact(1, 1, -system.weight_unit)
        factors = system.integer_weights * own * system.residuals.values**2
        unit = system.residuals.unit**2 * own_unit
        if power := LEVERAGE_POWER.get(system.design.cov):
            if (
                inflation := _inflations(system, own * own_unit.numerator, own_unit.denominator)
            ) is None:
                return None
            factors, unit = factors * inflation**power, unit / (1 << _FACTOR_BITS * power)
        meat, exponent = _weighted_gram(system.columns, factors)
        return meat, unit * exact(1, 1, exponent)

    @cached_property
    def variances(self) -> list[Fraction] | None:
        if self._bounded and self._bounded.variances:
            return self._bounded.variances
        if self._meat is None:
            return None
        system = self._system
        meat, unit = self._meat[0][system.terms, system.terms], self._meat[1]
        sizes = system.gram.diagonal()[system.terms]
        noise = sum(map(Fraction, meat.diagonal(), sizes, strict=True), Fraction()) / (
            1 << 2 * _MOST_CANCELLED_BITS
        )
        inverse, denominator = system.solver.inverse
        variances = []
        for j, product in enumerate((matrix_product(inverse, meat) * inverse).sum(axis=1)):
            variance = Fraction(product, denominator**2)
            if variance * sizes[j] < noise:
                row, below = system.solver.solve(np.eye(system.k, dtype=object)[j])
                variance = Fraction(row @ meat @ row, below**2)
            variances.append(variance * unit * exact(1, 1, -2 * system.term_units[j]))
        return variances

    @cached_property
    def wald(self) -> Fraction | None:
        """The χ² statistic that all slopes are zero. None if their covariance is singular.

        With the predictors centred it is gᵀ·M⁻¹·g for g = XᵀWy, so A need not be inverted.
        """
        if self._bounded and self._bounded.wald is not None:
            return self._bounded.wald
        if self._meat is None:
            return None
        system, (meat, unit) = self._system, self._meat
        gram = system.gram
        if system.design.intercept:
            # Column j becomes total·xⱼ − sumⱼ·1. The factor `total` cancels in the statistic.
            total, sums = gram[0, 0], gram[0]
            gram = gram * total - sums[:, None] * gram[0]
            meat = meat * total - sums[:, None] * meat[0]
            meat = meat * total - meat[:, :1] * sums
        solver = Solver(meat[1:-1, 1:-1])
        if len(solver.independent) < len(meat) - 2:
            return None
        return (
            solver.quadratic_form(gram[1:-1, -1]) * exact(1, 1, 2 * system.columns.units[-1]) / unit
        )


def _cluster_scores(system: System) -> Integers:
    """Σw·e·x in each cluster. These sums cancel, so nothing is rounded."""
    assert system.design.groups is not None
    labels, codes = np.unique(system.design.groups[0], return_inverse=True)
    scores = np.zeros((len(labels), system.columns.count), dtype=object)
    for rows, residuals in system.exact_residuals():
        terms = system.columns.integers(rows)[system.terms]
        shares = terms * (system.integer_weights[rows] * residuals)
        np.add.at(scores[:, system.terms], codes[rows], shares.T)
    return scores


def _newey_west_meat(system: System, every_row: bool) -> tuple[Integers, Fraction]:
    """Bartlett's weights are the overlaps of windows of lags + 1 rows, so sum within windows.

    The weights form a positive definite matrix, so rounding each w·e by a tiny share of itself
    changes no rank, and no variance by more than a like share.
    """
    if (lags := system.design.lags) is None:
        raise InputError("Newey–West standard errors need lags")
    factors, shift = trim(system.integer_weights * system.residuals.values, _SCORE_BITS)
    scores = (system.columns.integers(slice(None)) * factors).T
    if not every_row:
        scores = scores[system.integer_weights != 0]
    totals = np.cumsum(np.insert(scores, 0, 0, axis=0), axis=0)
    # The scores of the terms sum to zero, so longer windows than the data add nothing.
    n, width = len(scores), min(lags + 1, len(scores))
    ends = np.arange(1, n + width)
    windows = totals[np.minimum(ends, n)] - totals[np.maximum(ends - width, 0)]
    return matrix_product(windows.T, windows), system.residuals.unit**2 * exact(
        1, lags + 1, 2 * shift
    )


def _inflations(system: System, own: Integers, below: int) -> Integers | None:
    """2^_FACTOR_BITS / (1 − leverage) for each row. None if some leverage is 1.

    `own` / `below` is the weight of one observation in each row, in the weights' unit.
    """
    inverse, denominator = system.solver.inverse
    denominator *= below
    inflations = []
    for rows in system.columns.chunks():
        X, weights = system.columns.integers(rows)[system.terms].T, own[rows]
        differences = denominator - weights * (matrix_product(X, inverse) * X).sum(axis=1)
        for x, weight, one_minus_h in zip(X, weights, differences, strict=True):
            whole = denominator
            if one_minus_h << _MOST_CANCELLED_BITS < whole:
                solution, whole = system.solver.solve(x)
                whole *= below
                one_minus_h = whole - weight * (x @ solution)
            if not one_minus_h:
                return None
            inflations.append((whole << _FACTOR_BITS) // one_minus_h)
    return integers(inflations)


def _weighted_gram(columns: Columns, factors: Integers) -> tuple[Integers, int]:
    """Σ factor·a·b and its power of two, with each factor rounded to a float's precision.

    The terms are all positive semi-definite, so every quadratic form keeps that precision, and
    the rank is untouched, however ill-conditioned the columns.
    """
    lengths = [length for length in bit_lengths(factors) if length] or [0]
    shift = max(0, min(lengths) - _FACTOR_BITS)
    factors = factors >> shift
    if max(lengths) - min(lengths) + MANTISSA_BITS < WIDEST_FOR_LIMBS:
        weights = Columns(factors.astype(np.float64))
        return columns.gram(weights), shift + weights.units[0]
    total = np.zeros((columns.count, columns.count), dtype=object)
    for rows in columns.chunks():
        total += (columns.integers(rows) * factors[rows]) @ columns.integers(rows).T
    return total, shift
