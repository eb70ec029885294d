"""Tests of equal variance, normality and independence, on √w·e in row order."""

import numpy as np

from fitgate.regression.inference import special
from fitgate.regression.model import Formulas, Model
from fitgate.regression.problem import Problem
from fitgate.regression.solver import solve
from fitgate_base.arrays import Floats

WHITE_MOST_COLUMNS = 500
WHITE_MOST_WORK = 3e10
"""Rows times the square of the auxiliary columns."""
_CONSTANT = 1e-12
"""Squared residuals that vary by less than this share of their size vary only by rounding."""


def white_is_feasible(rows: int, predictors: int) -> bool:
    columns = predictors * (predictors + 3) // 2
    return columns <= WHITE_MOST_COLUMNS and rows * columns**2 <= WHITE_MOST_WORK


def _counted(model: Model) -> Floats | None:
    """1 for rows of positive weight and 0 for the rest; None if all count."""
    weights = model.design.weights
    return None if weights is None or weights.all() else (weights > 0).astype(float)


def _residuals(model: Model) -> Floats:
    """Scaled to length 1; NaN for a perfect fit."""
    return model.weighted_residuals / np.sqrt(model.solution.unexplained)[:, None]


def _koenker_p(model: Model, columns: Floats) -> Floats:
    """n·R² of the squared residuals on a constant and the columns, against χ²(rank − 1)."""
    squares = np.nan_to_num(model.once(_residuals) ** 2, posinf=0.0)
    _, fit = solve(Problem(columns, squares, True, _counted(model)), polished=False)
    df = columns.shape[1] - fit.dependent.sum(axis=1)
    total = fit.explained + fit.unexplained
    varies = total > fit.weight * (_CONSTANT * (fit.y_shift + fit.y_offset)) ** 2
    defined = varies & (df > 0) & (df + 1 < model.nobs)
    return np.where(defined, special().chdtrc(df, model.nobs * fit.explained / total), np.nan)


def breusch_pagan_p(model: Model) -> Floats:
    return _koenker_p(model, model.problem.columns)


def white_p(model: Model) -> Floats:
    if not white_is_feasible(*model.design.X.shape[1:]):
        return np.array([np.nan])
    x = model.problem.read_counted(slice(None))[0]
    size, p, n = x.shape
    centred = x - (model.solution.x_shift + model.solution.x_offset)[:, :, None]
    if not model.design.intercept:
        centred = x - x.sum(axis=2, keepdims=True) / model.nobs[:, None, None]
    result = np.empty((len(centred), p * (p + 3) // 2, n))
    result[:, :p], start = x, p
    for j in range(p):
        np.multiply(centred[:, j:], centred[:, j, None], out=result[:, start : start + p - j])
        start += p - j
    return _koenker_p(model, result)


def jarque_bera_p(model: Model) -> Floats:
    residuals, counted = model.once(_residuals), _counted(model)
    centred = residuals - (residuals.sum(axis=1) / model.nobs)[:, None]
    if counted is not None:
        centred *= counted
    squares = centred * centred
    spread = squares.sum(axis=1)
    skewness_squared = model.nobs * np.vecdot(squares, centred) ** 2 / spread**3
    kurtosis = model.nobs * np.vecdot(squares, squares) / spread**2
    statistic = model.nobs / 6 * (skewness_squared + (kurtosis - 3) ** 2 / 4)
    return np.where(spread > _CONSTANT**2, np.exp(-statistic / 2), np.nan)


def durbin_watson(model: Model) -> Floats:
    residuals, counted = model.once(_residuals), _counted(model)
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
