"""Robust covariances, HC0–HC3, CR1 and HAC, formed on orthonormal columns to keep their digits."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from fitgate.core.design import Cov
from fitgate.regression import clusters, newey_west, refinement
from fitgate.regression.leverage import refits
from fitgate.regression.model import Model
from fitgate.regression.moments import inner, times
from fitgate.regression.problem import MOST_ROWS, Problem
from fitgate.regression.solver import solve
from fitgate_base.arrays import Flags, Floats, Ints

_MOST_CANCELLATION = 1e6
_SINGULAR = 1e26
_EPSILON = float(np.finfo(float).eps)
_MOST_ERROR = 3e-9
_ROUNDING_MARGIN = 100
_MOST_TAKEN_FOR_ZERO = 1e-24
_LEVERAGE_POWERS = {Cov.HC2: 0.5, Cov.HC3: 1}

_Estimate = Callable[[Model], tuple[Floats, Flags]]
"""Gives values, and the replicates for which they need more accurate residuals."""


class _Scores(NamedTuple):
    values: Floats
    """What each row, cluster or window of rows adds to the coefficients on the basis."""
    refitted: list[tuple[Ints, Ints, Floats]]
    """Replicates and rows of leverage near 1, with what they add to the coefficients themselves."""


def variances(model: Model) -> Floats:
    """The robust variance of each coefficient."""
    return _refined_if_needed(_variances, model) * _small_sample_factor(model)[:, None]


def wald(model: Model) -> Floats:
    """bᵀV⁻¹b for the slopes; NaN where V is singular."""
    statistic = _refined_if_needed(_wald, model) / _small_sample_factor(model)
    if model.design.cov is Cov.CLUSTER:
        return np.where(
            model.cached(clusters.count) > len(model.design.predictors), statistic, np.nan
        )
    return statistic


def _refined_if_needed(estimate: _Estimate, model: Model) -> Floats:
    values, inaccurate = estimate(model)
    if len(which := np.flatnonzero(inaccurate & ~model.solution.refined & (model.df_resid > 0))):
        values[which] = estimate(model.refined(which))[0]
    return values


def _variances(model: Model) -> tuple[Floats, Flags]:
    to_coefficients, high_leverage = (
        _to_coefficients(model),
        np.zeros(model.problem.size, dtype=bool),
    )
    total: Any = 0.0
    for scores, refitted in _scores(model):
        influence = to_coefficients @ scores
        for replicate, row, exact_influence in refitted:
            influence[replicate, :, row], high_leverage[replicate] = exact_influence, True
        total = total + np.vecdot(influence, influence)
    homoskedastic = inner(to_coefficients, to_coefficients) * _mean_square(model)[:, None]
    inaccurate = total * _MOST_CANCELLATION < homoskedastic
    if model.design.cov is Cov.CLUSTER and inaccurate.any():
        harmless, vanished = _cancelled_in_clusters(model, total / homoskedastic)
        total, inaccurate = np.where(vanished, 0.0, total), inaccurate & ~harmless & ~vanished
    return total, high_leverage | inaccurate.any(axis=1)


def _cancelled_in_clusters(model: Model, shares: Floats) -> tuple[Flags, Flags]:
    """Which variances keep their digits, and which are really zero.

    `shares` are the variances divided by what independent noise would give.

    Residuals sum to zero in a cluster that has its own dummy, so with fixed effects such
    cancellation is the rule, and refining it all would cost fifty times the fit.
    """
    solution = model.solution
    rounding = (_EPSILON * solution.inflation) ** 2 * solution.term_squares / solution.unexplained
    harmless = shares * _MOST_ERROR**2 > rounding[:, None]
    # Where a cluster's own residuals are tiny, so is the true variance, but it is not zero.
    even = clusters.least_mean_square(model) * _MOST_CANCELLATION > _mean_square(model)
    zero = np.where(even, np.minimum(_ROUNDING_MARGIN * rounding, _MOST_TAKEN_FOR_ZERO), 0.0)
    return harmless, shares < zero[:, None]


def _mean_square(model: Model) -> Floats:
    return np.asarray(model.solution.unexplained / model.nobs)


def _wald(model: Model) -> tuple[Floats, Flags]:
    """The solver factors the scores, since forming their products could lose half the digits."""
    high_leverage, constant = np.zeros(model.problem.size, dtype=bool), int(model.design.intercept)
    parts = []
    for scores, refitted in _scores(model):
        parts.append(scores[:, constant:])
        for replicate, _, _ in refitted:
            high_leverage[replicate] = True
    scores = parts[0] if len(parts) == 1 else np.concatenate(parts, axis=2)
    outcome = np.broadcast_to(np.cos(np.arange(scores.shape[2])), scores[:, 0].shape)
    scaled, fit = solve(Problem(scores, outcome, intercept=False), may_refine=False)
    factor = fit.whitener
    if scaled.x_exponent is not None:
        factor = np.ldexp(factor, -scaled.x_exponent[:, :, None])
    standardised = times(factor.mT, _effects(model))
    cancelled = inner(factor, factor).sum(axis=1) * _mean_square(model)
    regular = (cancelled < _SINGULAR) & ~fit.dependent.any(axis=1)
    statistic = np.where(regular, inner(standardised, standardised), np.nan)
    return statistic, high_leverage | (cancelled > _MOST_CANCELLATION)


def _small_sample_factor(model: Model) -> Floats:
    df: Floats = model.df
    if model.design.cov is Cov.CLUSTER:
        count = model.cached(clusters.count)
        return np.where(count > 1, count / (count - 1) * (model.nobs - 1) / df, np.nan)
    return (model.nobs if model.design.cov is Cov.HC1 else df) / df


def _bases(model: Model, rows: slice) -> list[Floats]:
    """Orthonormal columns that span √w·X, in parts of (replicates or 1, terms, rows)."""
    if model.partitioned:
        return [part[:, :, rows] for part in model.partitioned.bases]
    solution, intercept = model.solution, model.design.intercept
    (x, y), roots = model.problem.read_counted(rows), model.problem.root_weights(rows)
    which = np.flatnonzero(solution.refined)
    basis = solution.basis(x, None, intercept, size=len(y) if len(which) else 1)
    if len(which):
        refined = solution.take(which)
        data = refinement.Rows(refined, x[which] if len(x) > 1 else x, y[which])
        basis[which, int(intercept) :] = data.basis(refined)
    if roots is not None:
        basis *= roots[:, None]
    return [basis]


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


def _scores(model: Model) -> Iterator[_Scores]:
    chunks = model.problem.chunks()
    if model.design.cov is Cov.CLUSTER:
        totals = clusters.sums(
            model.design,
            ((chunk, _bases(model, chunk), model.weighted_residuals[:, chunk]) for chunk in chunks),
        )
        return (_Scores(totals[:, :, chunk], []) for chunk in chunks)
    if model.design.cov is Cov.HAC:
        by_row = np.concatenate([_row_scores(model, chunk).values for chunk in chunks], axis=2)
        windows = newey_west.window_scores(model.design, by_row)
        starts = range(0, max(windows.shape[2], 1), MOST_ROWS)
        return (_Scores(windows[:, :, start : start + MOST_ROWS], []) for start in starts)
    return (_row_scores(model, chunk) for chunk in chunks)


def _row_scores(model: Model, rows: slice) -> _Scores:
    parts, residuals = _bases(model, rows), model.weighted_residuals[:, rows]
    basis = parts[0] if len(parts) == 1 else _side_by_side(parts, len(residuals))
    refitted = []
    if power := _LEVERAGE_POWERS.get(model.design.cov):
        one_minus_h = 1 - np.einsum("rkn,rkn->rn", basis, basis)
        plain, residuals = residuals, residuals / one_minus_h**power
        for replicate, row, refitted_one_minus_h, coef in refits(
            model, np.broadcast_to(one_minus_h, plain.shape), rows
        ):
            residuals[replicate, row] = plain[replicate, row] / refitted_one_minus_h**power
            size = model.residuals[replicate, row + rows.start] / refitted_one_minus_h**power
            refitted.append((replicate, row, coef * size[:, None]))
    values = np.multiply(basis, residuals[:, None], out=basis if len(basis) > 1 else None)
    return _Scores(values, refitted)


def _side_by_side(parts: list[Floats], size: int) -> Floats:
    return np.concatenate(
        [np.broadcast_to(part, (size, *part.shape[1:])) for part in parts], axis=1
    )
