"""Robust covariances, HC0–HC3 and CR1, formed on orthonormal columns to keep their digits."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from fitgate.design import Cov
from fitgate.regression import polish
from fitgate.regression.model import Model
from fitgate.regression.moments import inner, times
from fitgate.regression.problem import Problem
from fitgate.regression.solver import solve
from fitgate_base.arrays import Flags, Floats, Ints
from fitgate_base.errors import InputError

_LEAST_SLACK = 1e-3
"""Below this, 1 − leverage is found by refitting and not by subtraction."""
_MOST_CANCELLED = 1e6
_SINGULAR = 1e26

_Estimate = Callable[[Model], tuple[Floats, Flags]]
"""Gives values, and the replicates for which they need more accurate residuals."""


def variances(model: Model) -> Floats:
    """Of the coefficients."""
    return _carefully(_variances, model) * _small_sample_factor(model)[:, None]


def wald(model: Model) -> Floats:
    """bᵀV⁻¹b for the slopes; NaN where V is singular."""
    statistic = _carefully(_wald, model) / _small_sample_factor(model)
    if model.design.cov is Cov.CLUSTER:
        return np.where(model.once(cluster_count) > len(model.design.predictors), statistic, np.nan)
    return statistic


def _carefully(estimate: _Estimate, model: Model) -> Floats:
    values, doubtful = estimate(model)
    if len(which := np.flatnonzero(doubtful & ~model.solution.polished & (model.df_resid > 0))):
        values[which] = estimate(model.polished(which))[0]
    return values


def _variances(model: Model) -> tuple[Floats, Flags]:
    to_coefficients, extreme = _to_coefficients(model), np.zeros(model.problem.size, dtype=bool)
    total: Any = 0.0
    for scores in _scores(model, extreme):
        influence = to_coefficients @ scores
        total = total + np.vecdot(influence, influence)
    usual = inner(to_coefficients, to_coefficients) * _typical_square(model)[:, None]
    return total, extreme | (total * _MOST_CANCELLED < usual).any(axis=1)


def _typical_square(model: Model) -> Floats:
    return model.solution.unexplained / model.nobs


def _wald(model: Model) -> tuple[Floats, Flags]:
    """The solver factors the scores, since forming their products could lose half the digits."""
    extreme, constant = np.zeros(model.problem.size, dtype=bool), int(model.design.intercept)
    parts = [scores[:, constant:] for scores in _scores(model, extreme)]
    scores = parts[0] if len(parts) == 1 else np.concatenate(parts, axis=2)
    outcome = np.broadcast_to(np.cos(np.arange(scores.shape[2])), scores[:, 0].shape)
    scaled, fit = solve(Problem(scores, outcome, intercept=False), may_polish=False)
    factor = fit.whitener
    if scaled.x_exponent is not None:
        factor = np.ldexp(factor, -scaled.x_exponent[:, :, None])
    standardised = times(factor.mT, _effects(model))
    cancelled = inner(factor, factor).sum(axis=1) * _typical_square(model)
    regular = (cancelled < _SINGULAR) & ~fit.dependent.any(axis=1)
    statistic = np.where(regular, inner(standardised, standardised), np.nan)
    return statistic, extreme | (cancelled > _MOST_CANCELLED)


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
    df = model.df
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


def _scores(model: Model, extreme: Flags) -> Iterator[Floats]:
    """What each row, or each cluster, adds to the coefficients on the basis.

    Marks in `extreme` the replicates that divide by a leverage near 1.
    """
    if model.design.cov is not Cov.CLUSTER:
        yield from (_row_scores(model, rows, extreme) for rows in model.problem.runs())
        return
    groups = _groups(model)
    runs = model.problem.runs()
    if len(runs) == 1:
        yield _group_sums(groups, _row_scores(model, runs[0], extreme))
        return
    size, terms = model.coef.shape
    totals = np.zeros((size, terms, int(groups.max()) + 1))
    for rows in runs:
        scores = _row_scores(model, rows, extreme)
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


def _row_scores(model: Model, rows: slice, extreme: Flags) -> Floats:
    basis, residuals = _basis(model, rows), model.weighted_residuals[:, rows]
    if model.design.cov in (Cov.HC2, Cov.HC3):
        slack = _slack(model, basis, rows)
        extreme |= (slack < _LEAST_SLACK).any(axis=1)
        residuals = residuals / (slack if model.design.cov is Cov.HC3 else np.sqrt(slack))
    return np.multiply(basis, residuals[:, None], out=basis if len(basis) > 1 else None)


def _slack(model: Model, basis: Floats, rows: slice) -> Floats:
    """1 − leverage; NaN where the leverage is 1."""
    slack: Floats = 1 - np.einsum("rkn,rkn->rn", basis, basis)
    if slack.min(initial=1.0) >= _LEAST_SLACK:
        return slack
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
