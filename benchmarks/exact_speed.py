"""The exact referee's time beside statsmodels', for coef, se, r2 and p."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import statsmodels.api as sm

import fitgate
from fitgate_base.arrays import Floats
from timing import Row, at_most, best_seconds

MOST_RATIO = 2
SHAPES = ((100, 3, 500), (1_000_000, 10, 3))
"""Rows, predictors and rounds of timing."""


def exact(X: Floats, y: Floats) -> tuple[object, ...]:
    fit = fitgate.exact_ols(X, y)
    return fit.coef, fit.se, fit.r2, fit.p


def peer(X_with_constant: Floats, y: Floats) -> tuple[object, ...]:
    fit = sm.OLS(y, X_with_constant).fit()
    return fit.params, fit.bse, fit.rsquared, fit.pvalues


def rows() -> Iterator[Row]:
    rng = np.random.default_rng(0)
    for n, p, rounds in SHAPES:
        X = rng.normal(size=(n, p))
        y = X.sum(axis=1) + rng.normal(size=n)
        ours, theirs = partial(exact, X, y), partial(peer, sm.add_constant(X), y)
        best = best_seconds({"ours": ours, "theirs": theirs}, rounds)
        work, ratio = f"`exact_ols` at {n:,} × {p}", best["ours"] / best["theirs"]
        yield at_most(work, MOST_RATIO, "× the time of statsmodels", ratio)
