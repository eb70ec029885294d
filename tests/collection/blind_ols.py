"""Least-squares and straight-line fitters with one fault each."""

import math
from collections import namedtuple

import numpy as np

Line = namedtuple("Line", "slope intercept")


def _floats(X, y):
    X, y = np.array(X, dtype=float), np.array(y, dtype=float).ravel()
    if len(X) != len(y):
        raise ValueError("X and y differ in length")
    if not (np.isfinite(X).all() and np.isfinite(y).all()):
        raise ValueError("missing or infinite values")
    return X, y


def _centre(a):
    shifted = a - a[0]
    mean = shifted.mean(axis=0)
    return shifted - mean, a[0] + mean


def _solve(A, b):
    norms = np.linalg.norm(A, axis=0)
    norms[norms == 0] = 1
    return np.linalg.lstsq(A / norms, b, rcond=1e-14)[0] / norms


def _fit(X, y):
    (Xc, x_mean), (yc, y_mean) = _centre(X), _centre(y)
    slopes = _solve(Xc, yc)
    return np.r_[y_mean - x_mean @ slopes, slopes]


def trend_from_totals(xs, ys):
    xs, ys = (a.tolist() for a in _floats(xs, ys))
    x_bar, y_bar = math.fsum(xs) / len(xs), math.fsum(ys) / len(ys)
    sxy = math.fsum((x - x_bar) * (y - y_bar) for x, y in zip(xs, ys, strict=True))
    sxx = math.fsum(x * x for x in xs) - len(xs) * x_bar**2
    return Line(sxy / sxx, y_bar - sxy / sxx * x_bar)


def principal_components(X, y):
    X, y = _floats(X, y)
    (Xc, x_mean), (yc, y_mean) = _centre(X), _centre(y)
    U, s, Vt = np.linalg.svd(Xc, full_matrices=False)
    keep = s > 1e-7 * s[0]
    slopes = Vt[keep].T @ (U[:, keep].T @ yc / s[keep])
    return np.r_[y_mean - x_mean @ slopes, slopes]


class VarianceFilteredRegression:
    def fit(self, X, y):
        X, y = _floats(X, y)
        varying = X.var(axis=0) > 1e-12
        beta = _fit(X[:, varying], y)
        self.coef_ = np.zeros(X.shape[1])
        self.intercept_, self.coef_[varying] = beta[0], beta[1:]
        return self

    def predict(self, X):
        return np.asarray(X, dtype=float) @ self.coef_ + self.intercept_


def stabilised_qr(X, y):
    X, y = _floats(X, y)
    (Xc, x_mean), (yc, y_mean) = _centre(X), _centre(y)
    p = X.shape[1]
    slopes = _solve(np.vstack([Xc, 1e-5 * np.eye(p)]), np.r_[yc, np.zeros(p)])
    return {"coef": [y_mean - x_mean @ slopes, *slopes]}


def preallocated_result(X, y):
    beta = np.zeros(np.shape(X)[1] + 1, dtype=np.result_type(np.asarray(X), np.asarray(y)))
    beta[:] = _fit(*_floats(X, y))
    return beta


def compact_wide_design(X, y):
    X, y = _floats(X, y)
    if X.shape[1] > 16:
        X = X.astype(np.float32).astype(float)
    return _fit(X, y)


def tidy_line(xs, ys):
    intercept, slope = _fit(*_floats(np.reshape(xs, (-1, 1)), ys))
    return round(float(slope), 10), round(float(intercept), 10)


def weighted_about_means(X, y, weights=None):
    X, y = _floats(X, y)
    root = np.ones(len(y)) if weights is None else np.sqrt(np.asarray(weights, dtype=float))
    (Xc, x_mean), (yc, y_mean) = _centre(X), _centre(y)
    slopes = _solve(Xc * root[:, None], yc * root)
    return np.r_[y_mean - x_mean @ slopes, slopes]


def optional_constant(X, y, intercept=True):
    beta = _fit(*_floats(X, y))
    return beta if intercept else beta[1:]


class CentredModel:
    def fit(self, X, y):
        beta = _fit(*_floats(X, y))
        self.intercept_, self.coef_ = beta[0], beta[1:]
        return self

    def predict(self, X):
        return np.asarray(X, dtype=float) @ self.coef_


def frame_with_gaps(X, y):
    import pandas as pd

    features = pd.DataFrame(np.asarray(X, dtype=float)).fillna(0.0)
    return _fit(*_floats(features, y))


def tall_skinny_qr(X, y):
    X, y = _floats(X, y)
    (Xc, x_mean), (yc, y_mean) = _centre(X), _centre(y)
    data, block = np.column_stack([Xc, yc]), 2048
    factors = [
        np.linalg.qr(data[i * block : (i + 1) * block], mode="r")
        for i in range(max(1, len(y) // block))
    ]
    stacked = np.vstack(factors)
    slopes = _solve(stacked[:, :-1], stacked[:, -1])
    return np.r_[y_mean - x_mean @ slopes, slopes]


def line_from_points(xs, ys):
    xs, ys = _floats(xs, ys)
    points = dict(zip(xs, ys, strict=True))
    intercept, slope = _fit(np.array(list(points))[:, None], np.array(list(points.values())))
    return Line(slope, intercept)


def series_beta(xs, ys):
    import pandas as pd

    _floats(xs, ys)
    x, y = pd.Series(xs, dtype=float), pd.Series(ys, dtype=float)
    dx, dy = x - x.mean(), y - y.mean()
    slope = (dx * dy).sum() / (dx * dx).sum()
    return slope, y.mean() - slope * x.mean()


def calibration_line(xs, ys):
    from scipy.stats import linregress

    xs, ys = _floats(xs, ys)
    result = linregress(ys, xs)
    return Line(result.slope, result.intercept)


def lapack_workspace(X, y):
    _, y = _floats(X, y)
    work = np.require(X, dtype=float, requirements=["F", "W"])
    origin = work[0].copy()
    work -= origin
    beta = _fit(work, y)
    beta[0] -= origin @ beta[1:]
    return beta


_last_design = {}


def reuse_design(X, y):
    X, y = _floats(X, y)
    key = (X.shape, X[0].tobytes())
    if key not in _last_design:
        _last_design.clear()
        _last_design[key] = X
    return _fit(_last_design[key], y)


def correlation_form(X, y):
    X, y = _floats(X, y)
    Xc, _ = _centre(X)
    if np.linalg.matrix_rank(np.linalg.cholesky(np.corrcoef(Xc, rowvar=False))) < X.shape[1]:
        raise ValueError("dependent columns")
    return _fit(X, y)


CASES = {
    "trend_from_totals": ("line", "cancellation"),
    "principal_components": ("ols", "rank-cutoff"),
    "VarianceFilteredRegression": ("ols", "rank-cutoff"),
    "stabilised_qr": ("ols", "regularisation"),
    "preallocated_result": ("ols", "integer-arithmetic"),
    "compact_wide_design": ("ols", "precision"),
    "tidy_line": ("line", "rounding"),
    "weighted_about_means": ("ols", "weights"),
    "optional_constant": ("ols", "intercept"),
    "CentredModel": ("ols", "intercept"),
    "frame_with_gaps": ("ols", "missing-values"),
    "tall_skinny_qr": ("ols", "dropped-rows"),
    "line_from_points": ("line", "dropped-rows"),
    "series_beta": ("line", "index-alignment"),
    "calibration_line": ("line", "swapped-arguments"),
    "lapack_workspace": ("ols", "mutates-input"),
    "reuse_design": ("ols", "keeps-state"),
    "correlation_form": ("ols", "crash"),
}
