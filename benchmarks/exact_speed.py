"""The referee's time beside statsmodels': in `exact_ols`, and in `agrees`."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import statsmodels.api as sm
from threadpoolctl import threadpool_limits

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


def agrees(n: int, p: int, names: list[str]) -> None:
    """On 200 data sets, which is the default."""
    data = {"generator": "linear", "n": n, "coef": [1] * p}
    report = fitgate.run({"data": data, "checks": [{"agrees": names}]}, jobs=1)
    if report.exit_code:
        raise RuntimeError(f"agrees failed at {n} × {p}")


def rows() -> Iterator[Row]:
    with threadpool_limits(1):
        yield from _one_fit()
        yield _wide_agrees()
        yield from _agrees_on_all()


def _wide_agrees() -> Row:
    rng = np.random.default_rng(0)
    X, y = sm.add_constant(rng.normal(size=(1000, 100))), rng.normal(size=1000)
    ours = partial(agrees, 1000, 100, ["coef", "se", "r2"])
    best = best_seconds({"ours": ours, "theirs": lambda: [peer(X, y) for _ in range(200)]}, 2)
    work = "`agrees: [coef, se, r2]` at 1000 × 100"
    return at_most(work, 5, "× the time of 200 statsmodels fits", best["ours"] / best["theirs"])


def _agrees_on_all() -> Iterator[Row]:
    best = best_seconds({str(p): partial(agrees, 300, p, ["all"]) for p in (3, 10, 20)}, 2)
    for p, target in ("10", 3), ("20", 10):
        work = f"`agrees: all` at 300 × {p}"
        yield at_most(work, target, "× its time at 300 × 3", best[p] / best["3"])


def _one_fit() -> Iterator[Row]:
    rng = np.random.default_rng(0)
    for n, p, rounds in SHAPES:
        X = rng.normal(size=(n, p))
        y = X.sum(axis=1) + rng.normal(size=n)
        ours, theirs = partial(exact, X, y), partial(peer, sm.add_constant(X), y)
        best = best_seconds({"ours": ours, "theirs": theirs}, rounds)
        work, ratio = f"`exact_ols` at {n:,} × {p}", best["ours"] / best["theirs"]
        yield at_most(work, MOST_RATIO, "× the time of statsmodels", ratio)
