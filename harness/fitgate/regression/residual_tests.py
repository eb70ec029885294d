"""Tests of equal variance, normality and independence, on √w·e in row order."""

import numpy as np
lazy from scipy import special

from fitgate.regression.model import Formulas, Model
from fitgate.regression.moments import times
from fitgate.regression.problem import Problem
from fitgate.regression.solution import Solution
from fitgate.regression.solver import solve
from fitgate_base.arrays import Floats

_WHITE_MOST_COLUMNS = 500
_WHITE_MOST_NUMBERS = 7e7
_CONSTANT = 1e-12
"""Squared residuals that vary by less than this share of their size vary only by rounding."""


def white_is_feasible(rows: int, predictors: int) -> bool:
    columns = predictors * (predictors + 3) // 2
    return columns <= _WHITE_MOST_COLUMNS and rows * columns <= _WHITE_MOST_NUMBERS


def _counted(model: Model) -> Floats | None:
    """1 for rows of positive weight and 0 for the rest; None if all count."""
    weights = model.design.weights
    return None if weights is None or weights.all() else (weights > 0).astype(float)


def _residuals(model: Model) -> Floats:
    """Scaled to length 1; NaN for a perfect fit."""
    return model.weighted_residuals / np.sqrt(model.solution.unexplained)[:, None]


def _auxiliary(
    model: Model, columns: Floats, error_ulps: Floats | None = None
) -> tuple[Problem, Solution]:
    """The squared residuals regressed, unweighted, on a constant and the columns."""
    squares = model.cached(_residuals) ** 2
    squares[~(model.solution.unexplained > 0)] = 0.0
    return solve(
        Problem(columns, squares, True, _counted(model), error_ulps=error_ulps), may_refine=False
    )


def _on_predictors(model: Model) -> tuple[Problem, Solution]:
    return _auxiliary(model, model.problem.columns)


def _koenker_p(model: Model, fit: Solution) -> Floats:
    """n·R² against χ²(rank − 1)."""
    df = np.count_nonzero(~fit.dependent, axis=1)
    total = fit.explained + fit.unexplained
    varies = total > fit.weight * (_CONSTANT * (fit.y_shift + fit.y_offset)) ** 2
    defined = varies & (df > 0) & (df + 1 < model.nobs)
    return np.asarray(
        np.where(defined, special.chdtrc(df, model.nobs * fit.explained / total), np.nan)
    )


def breusch_pagan_p(model: Model) -> Floats:
    return _koenker_p(model, model.cached(_on_predictors)[1])


def white_p(model: Model) -> Floats:
    """Products of orthonormal columns span the same space as X's, and keep their digits."""
    _, n, p = model.design.X.shape
    if not white_is_feasible(n, p):
        return np.array([np.nan])
    same_as_main_fit = model.design.intercept and model.design.weights is None
    problem, fit = (
        (model.problem, model.solution) if same_as_main_fit else model.cached(_on_predictors)
    )
    columns = np.empty((max(len(problem.columns), len(fit.whitener)), p * (p + 3) // 2, n))
    basis, start = columns[:, :p], p
    np.matmul(fit.whitener.mT, fit.centred(problem.read_counted(slice(None))[0]), out=basis)
    for j in range(p):
        np.multiply(basis[:, j:], basis[:, j, None], out=columns[:, start : start + p - j])
        start += p - j
    sizes = np.sqrt(fit.x_squares + fit.weight[:, None] * fit.x_shift**2)
    error_ulps, (first, second) = times(np.abs(fit.whitener.mT), sizes), np.triu_indices(p)
    error_ulps = np.hstack((error_ulps, error_ulps[:, first] + error_ulps[:, second]))
    return _koenker_p(model, _auxiliary(model, columns, error_ulps)[1])


def jarque_bera_p(model: Model) -> Floats:
    residuals, counted = model.cached(_residuals), _counted(model)
    centred = residuals - (residuals.sum(axis=1) / model.nobs)[:, None]
    if counted is not None:
        centred *= counted
    squares = centred * centred
    spread = squares.sum(axis=1)
    skewness_squared = model.nobs * np.vecdot(squares, centred) ** 2 / spread**3
    kurtosis = model.nobs * np.vecdot(squares, squares) / spread**2
    statistic = model.nobs / 6 * (skewness_squared + (kurtosis - 3) ** 2 / 4)
    return np.asarray(np.where(spread > _CONSTANT**2, np.exp(-statistic / 2), np.nan))


def durbin_watson(model: Model) -> Floats:
    residuals, counted = model.cached(_residuals), _counted(model)
    if counted is not None:
        # A row that does not count repeats a neighbour that does, so it adds no step.
        first = counted.argmax(axis=1)[:, None]
        latest = np.maximum.accumulate(np.where(counted, np.arange(model.design.n), first), axis=1)
        residuals = np.take_along_axis(residuals, latest, axis=1)
    steps = np.diff(residuals, axis=1)
    return np.where(model.solution.unexplained > 0, np.vecdot(steps, steps), np.nan)


FORMULAS: Formulas = {
    "breusch_pagan_p": breusch_pagan_p,
    "white_p": white_p,
    "jarque_bera_p": jarque_bera_p,
    "durbin_watson": durbin_watson,
}
