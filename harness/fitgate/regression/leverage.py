"""Rows of leverage near 1, where subtracting it from 1 would leave few digits."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fitgate.regression import refinement
from fitgate.regression.model import Model
from fitgate.regression.problem import Problem
from fitgate.regression.solver import solve
from fitgate_base.arrays import Floats, Ints

_LEAST_SLACK = 1e-3
_NUMBERS_AT_ONCE = 1 << 20


class Refit(NamedTuple):
    """Fits to outcomes that are 1 in one row and 0 elsewhere."""

    replicate: Ints
    row: Ints
    """Counted from the start of the run."""
    slack: Floats
    """1 − leverage, which is what such a fit leaves unexplained; NaN where that is nothing."""
    coef: Floats
    """(XᵀWX)⁻¹·x·w for the row."""


def refits(model: Model, slack: Floats, rows: slice) -> Iterator[Refit]:
    """For the rows of one run whose `slack`, found by subtraction, is small."""
    if slack.min(initial=1.0) >= _LEAST_SLACK:
        return
    replicate, row = np.nonzero((slack < _LEAST_SLACK) & (model.df_resid > 0)[:, None])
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
    left, coef = fit.unexplained, fit.slopes
    if scaled.x_exponent is not None:
        coef = np.ldexp(coef, -scaled.x_exponent)
    if problem.intercept:
        coef = np.column_stack((refinement.intercept(fit), coef))
    if scaled.y_exponent is not None:
        left = np.ldexp(left, 2 * scaled.y_exponent)
        coef = np.ldexp(coef, scaled.y_exponent[:, None])
    if problem.weights is not None:
        left = left / np.broadcast_to(problem.weights, indicator.shape)[each, row]
    return np.where(left > 0, left, np.nan), coef
