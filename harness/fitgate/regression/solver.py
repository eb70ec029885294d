"""Least squares by repeated Cholesky steps. Each replicate takes only the steps it needs.

One pass over the data solves a well-conditioned replicate. For the others, the columns are
multiplied by the inverse factor found so far and the step is repeated on what is left of y, which
is as accurate as QR (CholeskyQR2: Yamamoto, Nakatsukasa, Yanagisawa and Fukaya, 2015). Those that
would still lose digits are refined in double-double arithmetic.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from fitgate.regression.moments import Moments, combine, dots, inner, moments, times, whitener
from fitgate.regression.problem import Problem
from fitgate.regression.refinement import refine
from fitgate.regression.solution import Solution
from fitgate_base.arrays import Flags, Floats

_EPSILON = float(np.finfo(float).eps)
_MOST_INFLATION = 1e3
"""One step loses about this factor of accuracy: a VIF, about the shift."""
_LEAST_UNEXPLAINED = 1e-4
"""Below this share of the terms it is subtracted from, a residual sum of squares is redone."""
_SAFE_SQUARES = 1e-60, 1e60
"""Within these, the fourth powers that inference takes neither overflow nor underflow."""
_DEPENDENT = 2 * _EPSILON
_MOST_ERROR = 1e-11
_TINY_WEIGHT = 1e-6
_FEW_ROWS = 100
_MOST_STEPS = 8
_ROWS_SAMPLED = 32
_MOST_NUMBERS_ALWAYS_SHIFTED = 20_000


def solve(problem: Problem, *, may_refine: bool = True) -> tuple[Problem, Solution]:
    """The problem as it was scaled, and its solution. Data that is not finite gives NaN."""
    solution, converged, in_range = _first_step(problem)
    if not in_range:
        problem = problem.rescaled()
        solution, converged, _ = _first_step(problem)
    if problem.weights is not None:
        converged &= ~_has_uneven_weights(problem.weights)
    if np.count_nonzero(converged) == problem.size:
        return problem, solution
    finite = np.isfinite(solution.x_squares.sum(axis=1) + solution.y_squares)
    if not len(which := np.flatnonzero(~converged & finite)):
        return problem, solution
    hard = problem.take(which)
    better = _iterate(hard, solution.take(which), _MOST_STEPS)
    if may_refine and len(inaccurate := np.flatnonzero(_loses_digits(hard, better))):
        best = refine(hard.take(inaccurate), better.take(inaccurate))
        better = better.put(inaccurate, best, hard.size)
    return problem, solution.put(which, better, problem.size)


def solve_if_easy(problem: Problem) -> Solution | None:
    """The solution, if one pass over the unscaled data solves every replicate."""
    solution, converged, in_range = _first_step(problem)
    uneven = problem.weights is not None and _has_uneven_weights(problem.weights).any()
    return solution if in_range and converged.all() and not uneven else None


def _has_uneven_weights(weights: Floats) -> Flags:
    """Whether a few rows may so outweigh the rest that their residuals are mostly rounding."""
    n = weights.shape[1]
    light = (weights > 0) & (
        weights < _TINY_WEIGHT * weights.max(axis=1, keepdims=True, initial=0.0)
    )
    return np.asarray(light.any(axis=1) & (weights.sum(axis=1) < min(n / 2, _FEW_ROWS)))


def _first_step(problem: Problem) -> tuple[Solution, Flags, bool]:
    shifts = _first_shifts(problem)
    sums: Any = None
    for rows in problem.chunks():
        x, y = problem.read_counted(rows)
        if shifts:
            x, y = x - shifts[0][:, :, None], y - shifts[1][:, None]
        sums = moments(x, y, problem.root_weights(rows)).plus(sums)
    solution, converged = _step(sums, problem.intercept, shifts=shifts)
    squares = np.concatenate((solution.x_squares.ravel(), sums.yy))
    # argmin and argmax find a NaN too, and start far sooner than min and max.
    least, most = squares.item(squares.argmin()), squares.item(squares.argmax())
    return solution, converged, _SAFE_SQUARES[0] < least and most < _SAFE_SQUARES[1]


def _first_shifts(problem: Problem) -> tuple[Floats, Floats] | None:
    """A row to subtract from the data, against cancellation. None if that is not needed."""
    if not problem.intercept or not problem.y.size:
        return None
    if problem.weights is not None:
        heaviest = problem.weights.argmax(axis=1)[:, None]
        x = np.take_along_axis(problem.columns, heaviest[:, None], axis=2)
        y = np.take_along_axis(problem.y, heaviest, axis=1)
        problem = replace(problem, columns=x, y=y)
    elif problem.columns.size + problem.y.size > _MOST_NUMBERS_ALWAYS_SHIFTED:
        sample = np.vstack((problem.columns[0, :, :_ROWS_SAMPLED], problem.y[0, :_ROWS_SAMPLED]))
        if (np.abs(sample[:, 0]) < 2 * np.ptp(sample, axis=1)).all():
            return None
    x, y = problem.read(slice(1))
    return x[:, :, 0].copy(), y[:, 0].copy()


def _step(
    sums: Moments,
    intercept: bool,
    noise: Floats | None = None,
    shifts: tuple[Floats, Floats] | None = None,
) -> tuple[Solution, Flags]:
    """Solve the normal equations, and say where that was accurate enough.

    `shifts` were subtracted before summing. Without an intercept there are none.
    """
    weight, x_sum, y_sum, xx, xy, yy = sums
    squares = xx.diagonal(axis1=1, axis2=2)
    x_shift, y_shift = shifts or (np.zeros(x_sum.shape), np.zeros(y_sum.shape))
    x_mean, y_mean, total = x_shift, y_shift, yy
    if intercept:
        x_mean, y_mean = x_sum / weight[:, None], y_sum / weight
        xx = xx - x_sum[:, :, None] * x_mean[:, None]
        xy = xy - x_sum * y_mean[:, None]
        total = yy - y_sum * y_mean
    factor = whitener(xx, squares, noise)
    effects = times(factor.mT, xy)
    slopes = times(factor, effects)
    explained = inner(effects, effects)
    solution = Solution(
        weight=weight,
        x_shift=x_shift,
        x_offset=x_mean,
        x_squares=squares,
        y_shift=y_shift,
        y_offset=y_mean,
        y_squares=yy,
        whitener=factor,
        slopes=slopes,
        level=y_mean - inner(x_mean, slopes),
        explained=explained,
        unexplained=total - explained,
        low_parts=np.zeros((len(yy), xy.shape[1] + 1)),
        refined=np.zeros(len(yy), dtype=bool),
    )
    return solution, is_accurate(solution)


def is_accurate(solution: Solution) -> Flags:
    """Where one pass over the data loses few digits."""
    terms = solution.y_squares + inner(solution.slopes * solution.slopes, solution.x_squares)
    return (solution.unexplained >= _LEAST_UNEXPLAINED * terms) & _well_conditioned(solution)


def _well_conditioned(solution: Solution) -> Flags:
    return np.asarray(solution.inflation <= _MOST_INFLATION + solution.slopes.shape[1])


def _iterate(problem: Problem, previous: Solution, steps: int) -> Solution:
    solution, converged = _next_step(problem, previous)
    if converged.all() or steps == 1:
        return solution
    which = np.flatnonzero(~converged)
    better = _iterate(problem.take(which), solution.take(which), steps - 1)
    return solution.put(which, better, problem.size)


def _next_step(problem: Problem, previous: Solution) -> tuple[Solution, Flags]:
    """Regress the previous step's residuals on the columns that it made nearly orthonormal."""
    x_shift, y_shift = previous.x_shift + previous.x_offset, previous.y_shift + previous.y_offset
    factor, slopes = _finite_start(previous)
    plain: Any = None
    whitened: Any = None
    for rows in problem.chunks():
        x, y = problem.read_counted(rows)
        x, y, roots = x - x_shift[:, :, None], y - y_shift[:, None], problem.root_weights(rows)
        basis = factor.mT @ x
        whitened = moments(basis, y - combine(slopes, x), roots).plus(whitened)
        plain = _column_sums(x, y, basis, roots).plus(plain)
    sizes = np.sqrt(plain.xx + plain.weight[:, None] * x_shift**2)
    if problem.error_ulps is not None:
        sizes = sizes * problem.error_ulps
    step, converged = _step(whitened, problem.intercept, _DEPENDENT * sizes[:, :, None] * factor)
    x_mean = plain.x / plain.weight[:, None] * problem.intercept
    y_mean = plain.y / plain.weight * problem.intercept
    effects = times(step.whitener.mT, plain.xy - step.x_offset * plain.y[:, None])
    varies = plain.yy > 0
    slopes = (slopes + times(factor, step.slopes)) * varies[:, None]
    solution = replace(
        step,
        x_shift=x_shift,
        x_offset=x_mean,
        x_squares=plain.xx,
        y_shift=y_shift,
        y_offset=y_mean,
        y_squares=plain.yy,
        whitener=factor @ step.whitener,
        slopes=slopes,
        level=y_mean - inner(x_mean, slopes),
        explained=inner(effects, effects),
        unexplained=np.maximum(step.unexplained, 0.0) * varies,
    )
    # Residuals that are all rounding never converge, so refinement takes over from there.
    at_rounding = whitened.yy < 1e-24 * solution.term_squares
    centred = plain.y * y_mean <= 0.99 * plain.yy
    return solution, (converged | (_well_conditioned(step) & (at_rounding | ~varies))) & centred


def _finite_start(previous: Solution) -> tuple[Floats, Floats]:
    """The previous factor and slopes, or a fresh start where a constant column made them NaN."""
    valid = np.asarray(np.isfinite(previous.whitener).all(axis=(1, 2)))
    if valid.all():
        return previous.whitener, previous.slopes
    identity = np.eye(previous.slopes.shape[1])
    factor = np.where(valid[:, None, None], previous.whitener, identity)
    return factor, np.where(valid[:, None], previous.slopes, 0.0)


def _column_sums(x: Floats, y: Floats, basis: Floats, roots: Floats | None) -> Moments:
    """Moments of x and y, but `xx` is the diagonal alone and `xy` is the basis times y."""
    weights = np.ones((1, y.shape[1])) if roots is None else roots * roots
    wx, wy = (x, y) if roots is None else (x * weights[:, None], y * weights)
    sums = weights.sum(axis=1), dots(x, weights), np.vecdot(y, weights)
    return Moments(*sums, np.vecdot(wx, x), dots(basis, wy), np.vecdot(wy, y))


def _loses_digits(problem: Problem, solution: Solution) -> Flags:
    """Where the usual error bounds for QR allow too much, in a slope or in the residuals."""
    inverse, inflation = solution.inverse_diagonal, solution.inflation
    terms = solution.term_squares
    allowed = (_MOST_ERROR / _EPSILON) ** 2
    # Rounding errors are roughly independent, so their variance in a slope falls as 1/n.
    slope_error = inverse * (terms + inflation * solution.unexplained)[:, None] / problem.y.shape[1]
    inaccurate = (
        (inflation > allowed)
        | (problem.weights is not None and _has_uneven_weights(problem.weights))
        | (terms > allowed * solution.unexplained)
        | (slope_error > allowed * solution.slopes**2).any(axis=1)
    )
    return np.asarray(inaccurate & ~solution.dependent.any(axis=1))
