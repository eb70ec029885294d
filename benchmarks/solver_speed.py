"""Speed of ols, the metrics and knn beside their peers, through public names and equal threads."""

import tracemalloc
from collections.abc import Iterator
from functools import partial

import numpy as np
import statsmodels.api as sm
from sklearn import metrics
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor
from threadpoolctl import threadpool_limits

import fitgate
from timing import Row, Work, at_least, at_most, best_seconds


def rows() -> Iterator[Row]:
    with threadpool_limits(1):
        yield from _large_ols("1e6 × 10", 1_000_000, 10)
        yield from _large_ols("2e5 × 100", 200_000, 100)
        yield _small_ols()
        yield from _metrics()
        yield from _knn()


def _faster(work: str, peer: str, target: float, ratio: float) -> Row:
    return at_least(work, target, f"× {peer}", ratio)


def _data(n: int, p: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, p))
    return X, 1 + X @ rng.normal(size=p) + rng.normal(size=n)


def _polars_ols(X: np.ndarray, y: np.ndarray) -> Work:
    """The table is built beforehand, so that only the fit is timed."""
    import polars as pl
    import polars_ols

    names = [f"x{j}" for j in range(X.shape[1])]
    table = pl.DataFrame(dict(zip(names, X.T, strict=True)) | {"y": y})
    fit = polars_ols.compute_least_squares("y", *names, add_intercept=True, mode="coefficients")
    return partial(table.select, fit)


def _large_ols(shape: str, n: int, p: int) -> Iterator[Row]:
    X, y = _data(n, p)
    with_ones = sm.add_constant(X)
    seconds = best_seconds(
        {
            "fitgate": lambda: fitgate.ols(X, y).coef,
            "lstsq": lambda: np.linalg.lstsq(with_ones, y),
            "scikit-learn": lambda: LinearRegression().fit(X, y),
            "polars-ols": _polars_ols(X, y),
            "statsmodels": lambda: sm.OLS(y, with_ones).fit().params,
        }
    )
    ours, work = seconds["fitgate"], f"`ols` at {shape}"
    peer = min(("lstsq", "scikit-learn", "polars-ols"), key=seconds.__getitem__)
    yield _faster(work, f"the fastest peer ({peer})", 3, seconds[peer] / ours)
    yield _faster(work, "statsmodels", 5, seconds["statsmodels"] / ours)
    tracemalloc.start()
    fitgate.ols(X, y)
    share = tracemalloc.get_traced_memory()[1] / (X.nbytes + y.nbytes)
    tracemalloc.stop()
    yield at_most(work, 0.5, "× the input in extra memory", share)


def _small_ols() -> Row:
    X, y = _data(40, 1)
    with_ones = sm.add_constant(X)

    def ours() -> object:
        fit = fitgate.ols(X, y)
        return fit.coef, fit.se, fit.t, fit.p, fit.ci_low, fit.ci_high, fit.r2, fit.f_p

    def theirs() -> object:
        fit = sm.OLS(y, with_ones).fit()
        table = fit.params, fit.bse, fit.tvalues, fit.pvalues, fit.conf_int()
        return table, fit.rsquared, fit.f_pvalue

    seconds = best_seconds({"ours": ours, "theirs": theirs}, rounds=20, calls=20)
    ratio = seconds["theirs"] / seconds["ours"]
    return _faster("`ols` at 40 × 1 with inference", "statsmodels", 3, ratio)


def _metrics() -> Iterator[Row]:
    peers = {
        "r2": metrics.r2_score,
        "rmse": metrics.root_mean_squared_error,
        "mae": metrics.mean_absolute_error,
    }
    rng = np.random.default_rng(0)
    for label, n, target, rounds, calls in ("1e7", 10**7, 2, 5, 1), ("100", 100, 15, 20, 30):
        truth = rng.normal(size=n)
        pair = truth, truth + rng.normal(size=n)
        for name, peer in peers.items():
            works = {"ours": partial(getattr(fitgate, name), *pair), "theirs": partial(peer, *pair)}
            seconds = best_seconds(works, rounds, calls)
            ratio = seconds["theirs"] / seconds["ours"]
            yield _faster(f"`{name}` on {label} values", "scikit-learn", target, ratio)


def _knn() -> Iterator[Row]:
    def theirs(X: np.ndarray, y: np.ndarray, new: np.ndarray, k: int) -> object:
        return KNeighborsRegressor(k).fit(X, y).predict(new)

    shapes = (100_000, 1, 30, 1), (100_000, 5, 30, 2), (60_000, 5, 20, 2), (100_000, 20, 30, 1)
    for n, p, k, target in shapes:
        X, y = _data(n + 10_000, p)
        task = X[:n], y[:n], X[n:], k
        seconds = best_seconds(
            {"ours": partial(fitgate.knn, *task), "theirs": partial(theirs, *task)}
        )
        work = f"`knn`, {n:,} × {p}, 10,000 new rows, k = {k}"
        yield _faster(work, "scikit-learn", target, seconds["theirs"] / seconds["ours"])
