"""Robust covariances, HC0–HC3 and CR1, formed on orthonormal columns to keep their digits."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from fitgate.design import Cov
from fitgate.regression import polish
from fitgate.regression.model import Model
from fitgate.regression.moments import gram, inner, times, whitener
from fitgate.regression.solver import solve
from fitgate_base.arrays import Floats, Ints
from fitgate_base.errors import InputError

_LEAST_SLACK = 1e-5
"""Below this, 1 − leverage is found by refitting and not by subtraction."""
_SINGULAR = 1e-13


class Covariance(NamedTuple):
    variances: Floats
    """Of the coefficients."""
    meat: Floats
    """The covariance of the slopes on the orthonormal columns."""
    effects: Floats
    """Those slopes."""


def covariance(model: Model) -> Covariance:
    to_coefficients, constant = _to_coefficients(model), int(model.design.intercept)
    variances: Any = 0.0
    meat: Any = 0.0
    for scores in _scores(model):
        influence = to_coefficients @ scores
        variances = variances + np.vecdot(influence, influence)
        meat = meat + gram(scores[:, constant:])
    factor = _small_sample_factor(model)[:, None]
    return Covariance(variances * factor, meat * factor[:, None], _effects(model))


def wald(model: Model) -> Floats:
    """bᵀV⁻¹b for the slopes; NaN where V is singular."""
    _, meat, effects = model.once(covariance)
    squares = meat.diagonal(axis1=1, axis2=2)
    factor = whitener(meat, squares)
    standardised = times(factor.mT, effects)
    regular = inner(inner(factor, factor), squares) < 1 / _SINGULAR
    if model.design.cov is Cov.CLUSTER:
        regular &= model.once(cluster_count) > effects.shape[1]
    return np.where(regular, inner(standardised, standardised), np.nan)


def cluster_count(model: Model) -> Floats:
    weights = model.design.weights
    counted = np.ones((1, model.design.n)) if weights is None else (weights > 0).astype(float)
    sizes = _group_sums(_groups(model), counted[:, None])[:, 0]
    return np.asarray(np.count_nonzero(sizes, axis=1), dtype=float)


def _groups(model: Model) -> Ints:
    if model.design.groups is None:
        raise InputError("cluster standard errors need groups")
    return model.design.groups


def _small_sample_factor(model: Model) -> Floats:
    df = np.where(model.df_resid > 0, model.df_resid, np.nan)
    if model.design.cov is Cov.CLUSTER:
        count = model.once(cluster_count)
        return np.where(count > 1, count / (count - 1), np.nan) * (model.nobs - 1) / df
    return (model.nobs if model.design.cov is Cov.HC1 else df) / df


def _basis(model: Model, rows: slice) -> Floats:
    """Orthonormal columns that span √w·X: (replicates, terms, rows), the constant first."""
    solution, constant = model.solution, int(model.design.intercept)
    x, y = model.problem.read_counted(rows)
    which = np.flatnonzero(solution.polished)
    size = len(y) if len(which) else max(len(x), len(solution.whitener))
    basis = np.empty((size, constant + x.shape[1], x.shape[2]))
    basis[:, :constant] = solution.weight[:, None, None] ** -0.5
    np.matmul(solution.whitener.mT, solution.centred(x), out=basis[:, constant:])
    if len(which):
        polished = solution.take(which)
        data = polish.Rows(polished, x[which] if len(x) > 1 else x, y[which])
        basis[which, constant:] = data.basis(polished)
    if (roots := model.problem.root_weights(rows)) is not None:
        basis *= roots[:, None]
    return basis


def _to_coefficients(model: Model) -> Floats:
    """The matrix that turns coefficients on the basis into coefficients of the terms."""
    solution = model.solution
    if not model.design.intercept:
        return np.ascontiguousarray(solution.whitener)
    matrix = np.pad(solution.whitener, ((0, 0), (1, 0), (1, 0)))
    matrix[:, 0, 0] = solution.weight**-0.5
    matrix[:, 0, 1:] = -times(solution.whitener.mT, solution.x_shift + solution.x_offset)
    return matrix


def _effects(model: Model) -> Floats:
    """T⁻¹·slopes, by back substitution."""
    factor, effects = model.solution.whitener, model.solution.slopes.copy()
    for j in reversed(range(effects.shape[1])):
        effects[:, j] -= inner(factor[:, j, j + 1 :], effects[:, j + 1 :])
        effects[:, j] /= factor[:, j, j]
    return effects


def _scores(model: Model) -> Iterator[Floats]:
    """What each row, or each cluster, adds to the coefficients on the basis."""
    if model.design.cov is not Cov.CLUSTER:
        yield from (_row_scores(model, rows) for rows in model.problem.runs())
        return
    groups = _groups(model)
    runs = list(model.problem.runs())
    if len(runs) == 1:
        yield _group_sums(groups, _row_scores(model, runs[0]))
        return
    size, terms = model.coef.shape
    totals = np.zeros((size, terms, int(groups.max()) + 1))
    for rows in runs:
        scores = _row_scores(model, rows)
        for index in np.ndindex(size, terms):
            np.add.at(totals[index], groups[index[0] % len(groups), rows], scores[index])
    yield from (totals[:, :, rows] for rows in runs)


def _group_sums(groups: Ints, values: Floats) -> Floats:
    """(replicates, columns, n) summed within each group: (replicates, columns, groups)."""
    if len(groups) == 1 and (np.diff(groups[0]) >= 0).all():
        starts = np.flatnonzero(np.diff(groups[0], prepend=-1))
        return np.add.reduceat(values, starts, axis=2)
    size, count = max(len(groups), len(values)), int(groups.max(initial=0)) + 1
    codes = (groups + count * np.arange(size)[:, None]).ravel()
    columns = np.broadcast_to(values, (size, *values.shape[1:])).swapaxes(0, 1)
    sums = [np.bincount(codes, column.ravel(), size * count) for column in columns]
    return np.reshape(sums, (len(columns), size, count)).swapaxes(0, 1)


def _row_scores(model: Model, rows: slice) -> Floats:
    basis, residuals = _basis(model, rows), model.weighted_residuals[:, rows]
    if model.design.cov in (Cov.HC2, Cov.HC3):
        slack = _slack(model, basis, rows)
        residuals = residuals / (slack if model.design.cov is Cov.HC3 else np.sqrt(slack))
    return basis * residuals[:, None]


def _slack(model: Model, basis: Floats, rows: slice) -> Floats:
    """1 − leverage; NaN where the leverage is 1."""
    slack: Floats = 1 - np.einsum("rkn,rkn->rn", basis, basis)
    replicate, row = np.nonzero((slack < _LEAST_SLACK) & (model.df_resid > 0)[:, None])
    step = max(1, 2**20 // max(model.design.X[0].size, 1))
    for start in range(0, len(row), step):
        some = slice(start, start + step)
        slack[replicate[some], row[some]] = _refitted_slack(
            model, replicate[some], row[some] + rows.start
        )
    return slack


def _refitted_slack(model: Model, replicate: Ints, row: Ints) -> Floats:
    """1 − leverage is what is left unexplained of an outcome that is 1 in that row alone."""
    problem, each = model.problem.take(replicate), np.arange(len(row))
    indicator = np.zeros((len(row), model.design.n))
    indicator[each, row] = 1.0
    scaled, solution = solve(replace(problem, y=indicator, x_exponent=None, y_exponent=None))
    left = solution.unexplained
    if scaled.y_exponent is not None:
        left = np.ldexp(left, 2 * scaled.y_exponent)
    if problem.weights is not None:
        left = left / np.broadcast_to(problem.weights, indicator.shape)[each, row]
    return np.where(left > 0, left, np.nan)
