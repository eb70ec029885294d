"""Rows of leverage near 1, where subtracting it from 1 would leave few digits."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fitgate.regression import refinement
from fitgate.regression.model import Model
from fitgate.regression.problem import Problem
from fitgate.regression.solver import solve
from fitgate_base.arrays import Floats, Ints

_LEAST_ONE_MINUS_H = 1e-3
_NUMBERS_AT_ONCE = 1 << 20


class Refit(NamedTuple):
    """Fits to outcomes that are 1 in one row and 0 elsewhere."""

    replicate: Ints
    row: Ints
    """Counted from the start of the chunk."""
    one_minus_h: Floats
    """1 − leverage, which equals the residual sum of squares of such a fit. NaN for zero."""
    coef: Floats
    """(XᵀWX)⁻¹·x·w for the row."""


def refits(model: Model, one_minus_h: Floats, rows: slice) -> Iterator[Refit]:
    """For the rows of one chunk whose `one_minus_h`, found by subtraction, is small."""
    if one_minus_h.min(initial=1.0) >= _LEAST_ONE_MINUS_H:
        return
    replicate, row = np.nonzero((one_minus_h < _LEAST_ONE_MINUS_H) & (model.df_resid > 0)[:, None])
    step = max(1, _NUMBERS_AT_ONCE // (model.design.n * len(model.design.terms)))
    for start in range(0, len(row), step):
        some = slice(start, start + step)
        found = _indicator_fits(model.problem.take(replicate[some]), row[some] + rows.start)
        yield Refit(replicate[some], row[some], *found)


def _indicator_fits(problem: Problem, row: Ints) -> tuple[Floats, Floats]:
    columns, each = problem.read_counted(slice(None))[0], np.arange(len(row))
    indicator = np.zeros((len(row), columns.shape[2]))
    indicator[each, row] = 1.0
    scaled, fit = solve(Problem(columns, indicator, problem.intercept, problem.weights))
    unexplained, coef = fit.unexplained, fit.slopes
    if scaled.x_exponent is not None:
        coef = np.ldexp(coef, -scaled.x_exponent)
    if problem.intercept:
        coef = np.column_stack((refinement.intercept(fit), coef))
    if scaled.y_exponent is not None:
        unexplained = np.ldexp(unexplained, 2 * scaled.y_exponent)
        coef = np.ldexp(coef, scaled.y_exponent[:, None])
    if problem.weights is not None:
        unexplained = unexplained / np.broadcast_to(problem.weights, indicator.shape)[each, row]
    return np.where(unexplained > 0, unexplained, np.nan), coef
