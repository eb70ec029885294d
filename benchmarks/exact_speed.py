"""The exact referee's time beside statsmodels', for coef, se, r2 and p."""

import time
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import statsmodels.api as sm

import fitgate
from fitgate_base.arrays import Floats

MOST_RATIO = 2
SHAPES = ((100, 3, 500), (1_000_000, 10, 3))
"""Rows, predictors and rounds of timing."""


def exact(X: Floats, y: Floats) -> tuple[object, ...]:
    fit = fitgate.exact_ols(X, y)
    return fit.coef, fit.se, fit.r2, fit.p


def peer(X_with_constant: Floats, y: Floats) -> tuple[object, ...]:
    fit = sm.OLS(y, X_with_constant).fit()
    return fit.params, fit.bse, fit.rsquared, fit.pvalues


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def rows() -> Iterator[tuple[str, str, float, bool]]:
    """Work, target, our time ÷ statsmodels' (best of interleaved rounds), and whether it is met."""
    rng = np.random.default_rng(0)
    for n, p, rounds in SHAPES:
        X = rng.normal(size=(n, p))
        y = X.sum(axis=1) + rng.normal(size=n)
        ours, theirs = partial(exact, X, y), partial(peer, sm.add_constant(X), y)
        best = np.min([(seconds(ours), seconds(theirs)) for _ in range(rounds)], axis=0)
        ratio = float(best[0] / best[1])
        target = f"at most {MOST_RATIO} × statsmodels' time"
        yield f"exact_ols, {n:,} × {p}", target, ratio, ratio <= MOST_RATIO


if __name__ == "__main__":
    for work, target, ratio, met in rows():
        print(f"{work:28}{target:32}{ratio:6.2f}  {'met' if met else 'MISSED'}")
