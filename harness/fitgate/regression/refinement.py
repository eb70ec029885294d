"""Iterative refinement in double-double, for ill-conditioned and nearly perfect fits."""

from dataclasses import replace
from typing import Any

import numpy as np

from fitgate.regression.double_double import Pair, add, matmul, two_sum
from fitgate.regression.moments import inner, moments, times, whitener
from fitgate.regression.problem import Problem, exponent
from fitgate.regression.solution import Solution
from fitgate_base.arrays import Floats, Ints

_MOST_ROUNDS = 12
_MOST_INFLATION = 1e5
_NEGLIGIBLE = 2.0**-88
"""Relative to the terms of the fit, what double-double cannot tell from zero."""


class Rows:
    """The columns 1, x − x_shift and y − y_shift without rounding, scaled to a like size."""

    def __init__(self, solution: Solution, x: Floats, y: Floats) -> None:
        size, p, n = len(y), x.shape[1], y.shape[1]
        high, low = np.ones((size, p + 2, n)), np.zeros((size, p + 2, n))
        high[:, 1:-1], low[:, 1:-1] = two_sum(x, -solution.x_shift[:, :, None])
        high[:, -1], low[:, -1] = two_sum(y, -solution.y_shift[:, None])
        self._exponent: Ints = exponent(np.abs(high).max(axis=2, keepdims=True))
        scale = np.ldexp(1.0, -self._exponent)
        self._columns = high * scale, low * scale

    def combined(self, coefficients: Pair) -> Pair:
        """Each row of `coefficients` times the columns."""
        high, low = (np.ldexp(part, self._exponent.mT) for part in coefficients)
        return matmul((high, low), self._columns)

    def times(self, vector: Pair) -> Pair:
        """The product of each column but y with a (replicates, 1, rows) vector."""
        high, low = matmul(self._columns, (vector[0].mT, vector[1].mT))
        return np.ldexp(high, self._exponent)[:, :-1, 0], np.ldexp(low, self._exponent)[:, :-1, 0]

    def residuals(self, solution: Solution) -> Pair:
        ones = np.ones((len(solution.level), 1))
        high = np.hstack((-solution.level[:, None], -solution.slopes, ones))
        return self.combined((high[:, None], np.hstack((-solution.low_parts, 0 * ones))[:, None]))

    def basis(self, solution: Solution) -> Floats:
        """The centred columns times the whitener."""
        factor = solution.whitener.mT
        constant = -times(factor, solution.x_offset)[:, :, None]
        coefficients = np.concatenate((constant, factor, 0 * constant), axis=2)
        return self.combined((coefficients, 0 * coefficients))[0]


def refine(problem: Problem, solution: Solution) -> Solution:
    """Refine until the coefficients stop changing. A perfect fit gets residuals of exactly zero."""
    if (solution.inflation > _MOST_INFLATION).any():
        solution = _with_better_whitener(problem, solution)
    zero_squares = _NEGLIGIBLE**2 * solution.term_squares
    last_change = np.full(problem.size, np.inf)
    for _ in range(_MOST_ROUNDS):
        solution, change = _refined(problem, solution)
        # The next round would move far less, but is needed if `unexplained` has just cancelled.
        left = np.where(change > solution.unexplained, change, 1e-28 * solution.inflation * change)
        if not ((left > zero_squares / 1e4) & (change < last_change / 4)).any():
            break
        last_change = change
    negligible = solution.slopes**2 * solution.x_squares <= zero_squares[:, None]
    perfect = solution.unexplained <= zero_squares
    solution.low_parts[:, 1:][negligible] = 0.0
    return replace(
        solution,
        slopes=np.where(negligible, 0.0, solution.slopes),
        unexplained=np.where(perfect, 0.0, solution.unexplained),
        refined=np.ones(problem.size, dtype=bool),
    )


def intercept(solution: Solution) -> Floats:
    """y_shift + level − x_shift·slopes, where the terms may cancel."""
    terms = np.column_stack((solution.y_shift, solution.level, solution.slopes))
    low_parts = np.column_stack((0 * solution.level, solution.low_parts))
    factors = np.ones(terms.shape)
    factors[:, 2:] = -solution.x_shift
    factors, powers = np.frexp(factors)
    terms, low_parts = (np.ldexp(part, powers) * (factors != 0) for part in (terms, low_parts))
    factors = factors[:, :, None]
    value = matmul((terms[:, None], low_parts[:, None]), (factors, 0 * factors))[0][:, 0, 0]
    return np.where(np.abs(value) <= _NEGLIGIBLE * np.abs(terms).sum(axis=1), 0.0, value)


def _with_better_whitener(problem: Problem, solution: Solution) -> Solution:
    sums: Any = None
    for rows in problem.chunks():
        x, y = problem.read_counted(rows)
        basis = Rows(solution, x, y).basis(solution)
        sums = moments(basis, y - solution.y_shift[:, None], problem.root_weights(rows)).plus(sums)
    mean = sums.x / sums.weight[:, None] * problem.intercept
    products = sums.xx - sums.x[:, :, None] * mean[:, None]
    factor = whitener(products, sums.xx.diagonal(axis1=1, axis2=2), noise=0 * products)
    effects = times(factor.mT, sums.xy - mean * sums.y[:, None])
    return replace(solution, whitener=solution.whitener @ factor, explained=inner(effects, effects))


def _refined(problem: Problem, solution: Solution) -> tuple[Solution, Floats]:
    """One correction from Xᵀ·W·residuals, and the sum of squares that it moved the fit by."""
    gradient = (np.zeros(solution.low_parts.shape),) * 2
    squares = np.zeros(problem.size)
    for rows in problem.chunks():
        data = Rows(solution, *problem.read_counted(rows))
        high, low = data.residuals(solution)
        weights = 1.0 if problem.weights is None else problem.weights[:, None, rows]
        gradient = add(gradient, data.times((high * weights, low * weights)))
        squares += np.vecdot(high * weights, high)[:, 0]
    total = gradient[0][:, 0] * problem.intercept
    effects = times(solution.whitener.mT, gradient[0][:, 1:] - solution.x_offset * total[:, None])
    step = times(solution.whitener, effects)
    step = np.column_stack((total / solution.weight - inner(solution.x_offset, step), step))
    current = np.column_stack((solution.level, solution.slopes))
    new, low_parts = add((current, solution.low_parts), (step, 0 * step))
    change = inner(effects, effects) + total**2 / solution.weight
    left = np.maximum(squares - change, 0.0)
    return replace(
        solution, level=new[:, 0], slopes=new[:, 1:], low_parts=low_parts, unexplained=left
    ), change
