"""Ridge regression on a block of replicates: minimise Σwe² + alpha·Σb²."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from fitgate.core.design import Design
from fitgate.regression.block_fit import BlockFit, Predictor, replicates, weighted_design
from fitgate.regression.least_squares import LeastSquares
from fitgate.regression.moments import inner, moments, times, whitener
from fitgate.regression.problem import Problem
from fitgate_base.arrays import Flags, Floats

_MOST_INFLATION = 1e3
"""The normal equations lose about this factor of accuracy."""
_SAFE_SQUARES = 1e-60, 1e60


class Ridge(BlockFit):
    names = (*BlockFit.names, "r2", "rmse", "mse", "sse", "mae")

    @np.errstate(all="ignore")
    def __init__(self, design: Design, imposed: Mapping[str, Floats] | None = None) -> None:
        """With `imposed` coef, from any penalty, the quantities describe those in place of ours."""
        design = weighted_design(design)
        if imposed is None:
            super().__init__(design, *_solve(design))
        else:
            super().__init__(design, Predictor.of(imposed["coef"], design.intercept), {})

    @cached_property
    def _residuals(self) -> Floats:
        return self.design.y - self.predictor.at(self.design.X)

    def _average(self, values: Floats) -> Floats:
        return self._sum_over_rows(values) / self._sum_over_rows(np.ones((1, self.design.n)))

    def _sse(self) -> Floats:
        return self._sum_over_rows(self._residuals**2)

    def _mse(self) -> Floats:
        return self._average(self._residuals**2)

    def _rmse(self) -> Floats:
        return np.sqrt(self._mse())

    def _mae(self) -> Floats:
        return self._average(np.abs(self._residuals))

    def _r2(self) -> Floats:
        # Measuring from one of the values keeps a constant y at exactly zero.
        y = self.design.y - _origin(self.design)[1][:, None]
        total = self._average((y - self._average(y)[:, None] if self.design.intercept else y) ** 2)
        return np.where(total > 0, 1 - self._mse() / total, np.nan)


def _solve(design: Design) -> tuple[Predictor, Mapping[int, str]]:
    predictor, accurate = _by_normal_equations(design)
    if not len(which := np.flatnonzero(~accurate)):
        return predictor, {}
    better, errors = _by_added_rows(replicates(design, which))
    return predictor.put(which, better, design.size), {int(which[i]): errors[i] for i in errors}


def _origin(design: Design) -> tuple[Floats, Floats]:
    """The x and y of the heaviest row, to measure from. Zero without an intercept."""
    if not design.intercept or not design.n:
        return np.zeros((1, len(design.predictors))), np.zeros(design.size)
    if design.weights is None:
        return design.X[:, 0], design.y[:, 0]
    heaviest = design.weights.argmax(axis=1)[:, None]
    x = np.take_along_axis(design.X, heaviest[:, :, None], axis=1)
    return x[:, 0], np.take_along_axis(design.y, heaviest, axis=1)[:, 0]


def _by_normal_equations(design: Design) -> tuple[Predictor, Flags]:
    x_origin, y_origin = _origin(design)
    problem, sums = Problem(design.X.mT, design.y, design.intercept, design.weights), None
    for rows in problem.chunks():
        x, y = problem.read(rows)
        x, y = x - x_origin[:, :, None], y - y_origin[:, None]
        sums = moments(x, y, problem.root_weights(rows)).plus(sums)
    assert sums is not None
    x_mean, y_mean = sums.x / sums.weight[:, None], sums.y / sums.weight
    if not design.intercept:
        x_mean, y_mean = np.zeros_like(x_mean), np.zeros_like(y_mean)
    penalised = sums.xx + design.params["alpha"] * np.eye(len(design.predictors))
    squares = penalised.diagonal(axis1=1, axis2=2)
    factor = whitener(penalised - sums.x[:, :, None] * x_mean[:, None], squares)
    slopes = times(factor, times(factor.mT, sums.xy - sums.x * y_mean[:, None]))
    level = y_origin + (y_mean - inner(x_mean, slopes))
    inflation = inner(inner(factor, factor), squares) - len(design.predictors)
    sizes = np.vstack((squares.T + np.zeros(design.size), sums.yy))
    in_range = ((sizes > _SAFE_SQUARES[0]) & (sizes < _SAFE_SQUARES[1])).all(axis=0)
    return Predictor(x_origin, level, slopes), in_range & (inflation <= _MOST_INFLATION)


def _by_added_rows(design: Design) -> tuple[Predictor, Mapping[int, str]]:
    """Least squares with one more row for each slope, which says with weight alpha that it is 0."""
    x_origin, y_origin = _origin(design)
    if design.intercept and design.n:
        # Measuring from an outlier would round the other rows. Blank rows stand in for the origin.
        counted = True if design.weights is None else design.weights[:, :, None] != 0
        x_origin = np.median(np.where(counted, design.X, x_origin[:, None]), axis=1)
    p, first = len(design.predictors), int(design.intercept)
    terms = np.pad(design.X - x_origin[:, None], ((0, 0), (0, p), (first, 0)))
    terms[:, : design.n, :first] = 1.0
    terms[:, design.n :, first:] = np.eye(p)
    y = np.pad(design.y - y_origin[:, None], ((0, 0), (0, p)))
    weights = np.ones((1, design.n)) if design.weights is None else design.weights
    weights = np.pad(weights, ((0, 0), (0, p)), constant_values=design.params["alpha"])
    fit = LeastSquares(
        Design(terms, y, design.terms, design.response, intercept=False, weights=weights)
    )
    found = Predictor.of(fit.value("coef"), design.intercept)
    return Predictor(x_origin, found.level + y_origin, found.slopes), fit.errors
