"""The variances, correlations and R² that were asked for, and those that a sample has."""

from itertools import combinations

import numpy as np

from fitgate_base.arrays import Floats
from fitgate_base.data.block import Block, Truth

NOISE_VARIANCE = "noise variance"
R2 = "R²"

_MOST_COLUMNS_PAIRED = 12


def requested_moments(names: tuple[str, ...], covariance: Floats, truth: Truth) -> dict[str, float]:
    """The population's moments, from the predictors' covariance and the true model."""
    slopes = np.array([truth.coef[name] for name in names])
    noise = float(np.mean(truth.variance))
    with_y = covariance @ slopes
    joint = np.block([[covariance, with_y[:, None]], [with_y, slopes @ with_y + noise]])
    return {**_labelled((*names, "y"), joint), NOISE_VARIANCE: noise, R2: float(np.mean(truth.r2))}


def achieved_moments(block: Block) -> dict[str, float]:
    """The moments of a block's first replicate, over its complete rows. Variances are ÷ (n−1)."""
    numeric = {name: column[0] for name, column in block.columns.items() if column.dtype == float}
    if block.truth:
        numeric.pop("cluster", None)
    rows = np.array(list(numeric.values())).reshape(len(numeric), block.n)
    rows = rows[:, np.isfinite(rows).all(axis=0)]
    if not numeric or rows.shape[1] < 2:
        return {}
    with np.errstate(all="ignore"):
        moments = _labelled(tuple(numeric), np.atleast_2d(np.cov(rows)))
        if block.truth:
            signal = sum(block.truth.coef.get(name, 0) * numeric[name] for name in numeric)
            moments[NOISE_VARIANCE] = float(np.var(numeric["y"] - signal, ddof=1))
    return moments


def _labelled(names: tuple[str, ...], covariance: Floats) -> dict[str, float]:
    moments = {f"variance of {name}": float(covariance[j, j]) for j, name in enumerate(names)}
    with np.errstate(all="ignore"):
        sd = np.sqrt(np.diag(covariance))
        correlation = covariance / np.outer(sd, sd)
    for i, j in combinations(range(len(names)), 2):
        if len(names) <= _MOST_COLUMNS_PAIRED or j == len(names) - 1:
            moments[f"correlation of {names[i]} and {names[j]}"] = float(correlation[i, j])
    return moments
