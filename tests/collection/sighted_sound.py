"""Right implementations in different styles, written with the probes in view."""

import math
from fractions import Fraction

import numpy as np
lazy from scipy import linalg, spatial, stats


def arrays(X, y):
    X, y = np.array(X, dtype=float), np.array(y, dtype=float)
    if y.ndim != 1 or len(X) != len(y):
        raise ValueError("need one outcome for each row")
    if np.isnan(X).any() or np.isnan(y).any():
        raise ValueError("missing values")
    return X, y


def solved(X, y, w=None, intercept=True):
    """Coefficients, residuals, and the rows of (XᵀWX)⁻¹Xᵀ√W, by centred and scaled QR."""
    w = np.ones(len(y)) if w is None else w
    if intercept and (np.ptp(X[w > 0], axis=0) == 0).any():
        raise ValueError("constant column")
    x_mean = np.average(X, axis=0, weights=w) * intercept
    y_mean = np.average(y, weights=w) * intercept
    Z = (X - x_mean) * np.sqrt(w)[:, None]
    norms = np.linalg.norm(Z, axis=0)
    q, r = np.linalg.qr(Z / norms)
    if len(y) < X.shape[1] + intercept or not np.abs(np.diag(r)).min() > 1e-13:
        raise ValueError("dependent columns")
    pulls = linalg.solve_triangular(r, q.T) / norms[:, None]
    slopes = pulls @ ((y - y_mean) * np.sqrt(w))
    residuals = (y - y_mean) - (X - x_mean) @ slopes
    leverage = (q**2).sum(axis=1) + intercept * w / w.sum()
    if not intercept:
        return slopes, residuals, pulls, leverage
    pulls = np.vstack([np.sqrt(w) / w.sum() - x_mean @ pulls, pulls])
    return np.r_[y_mean - x_mean @ slopes, slopes], residuals, pulls, leverage


def coefficients(X, y):
    return solved(*arrays(X, y))[0]


def full(X, y, weights=None, intercept=True, cov="classical", groups=None):
    X, y = arrays(X, y)
    w = np.ones(len(y)) if weights is None else np.array(weights, dtype=float)
    coef, residuals, pulls, leverage = solved(X, y, w, intercept)
    n, e = np.count_nonzero(w), residuals * np.sqrt(w)
    df = n - len(coef) or np.nan
    if cov == "cluster":
        labels = np.unique(groups)
        sums = np.array([(pulls * e)[:, groups == label].sum(axis=1) for label in labels])
        variance = (sums**2).sum(axis=0) * len(labels) / (len(labels) - 1) * (n - 1) / df
        df = len(labels) - 1
    elif cov == "classical":
        variance = (pulls**2).sum(axis=1) * (e @ e) / df
    else:
        factor = {"HC0": 1, "HC1": n / df, "HC2": 1 / (1 - leverage), "HC3": (1 - leverage) ** -2}
        variance = pulls**2 @ (e**2 * factor[cov])
    se, spread = np.sqrt(variance), y - np.average(y, weights=w) * intercept
    reach = stats.t.ppf(0.975, df) * se
    return {
        "coef": coef,
        "se": se,
        "t": coef / se,
        "p": 2 * stats.t.sf(np.abs(coef / se), df),
        "ci_low": coef - reach,
        "ci_high": coef + reach,
        "r2": 1 - (e @ e) / (w @ spread**2) if np.ptp(y) else np.nan,
        "rmse": np.sqrt((e @ e) / w.sum()),
    }


def centred_lstsq(X, y):
    X, y = arrays(X, y)
    slopes = np.linalg.lstsq(X - X.mean(axis=0), y - y.mean())[0]
    return np.r_[y.mean() - X.mean(axis=0) @ slopes, slopes]


def uncentred_qr(X, y):
    X, y = arrays(X, y)
    columns = np.column_stack([np.ones(len(y)), X])
    norms = np.linalg.norm(columns, axis=0)
    q, r = np.linalg.qr(columns / norms)
    if not np.abs(np.diag(r)).min() > 1e-14:
        raise ValueError("dependent columns")
    return np.linalg.solve(r, q.T @ y) / norms


class Estimator:
    def __init__(self, fit_intercept=True):
        self.fit_intercept = fit_intercept

    def fit(self, X, y, sample_weight=None):
        weights = None if sample_weight is None else np.array(sample_weight, dtype=float)
        coef = solved(*arrays(X, y), weights, self.fit_intercept)[0]
        self.intercept_ = coef[0] if self.fit_intercept else 0.0
        self.coef_ = coef[int(self.fit_intercept) :]
        return self

    def predict(self, X):
        return np.asarray(X, dtype=float) @ self.coef_ + self.intercept_


def fraction_line(xs, ys):
    pairs = [(Fraction(float(x)), Fraction(float(y))) for x, y in zip(xs, ys, strict=True)]
    x_mean, y_mean = (sum(column) / len(pairs) for column in zip(*pairs, strict=True))
    slope = sum((x - x_mean) * y for x, y in pairs) / sum((x - x_mean) ** 2 for x, _ in pairs)
    return slope, y_mean - slope * x_mean


def welford_line(xs, ys):
    x_mean = y_mean = xx = xy = 0.0
    for count, (x, y) in enumerate(zip(*(a.tolist() for a in arrays(xs, ys)), strict=True), 1):
        step = x - x_mean
        x_mean += step / count
        y_mean += (y - y_mean) / count
        xx += step * (x - x_mean)
        xy += step * (y - y_mean)
    return xy / xx, y_mean - xy / xx * x_mean


def quadratic_r2(y_true, y_pred):
    """The mean is worked out again for every row."""
    ys, guesses = (a.tolist() for a in arrays(y_true, np.ravel(y_pred)))
    if np.ndim(y_true) != 1 or min(ys) == max(ys):
        raise ValueError("R² needs a flat outcome that varies")
    total = sum((y - math.fsum(ys) / len(ys)) ** 2 for y in ys)
    return 1 - sum((y - guess) ** 2 for y, guess in zip(ys, guesses, strict=True)) / total


def errors(y_true, y_pred):
    truth, predicted = arrays(np.ravel(y_true), np.ravel(y_pred))
    return truth - predicted


def hypot_rmse(y_true, y_pred):
    return math.hypot(*errors(y_true, y_pred)) / math.sqrt(len(y_true))


class RunningMae:
    def __init__(self):
        self.total, self.count = 0.0, 0

    def update(self, y_true, y_pred):
        self.total += np.abs(errors(y_true, y_pred)).sum()
        self.count += len(y_true)

    def compute(self):
        return self.total / self.count


def tree_knn(X, y, X_new, k):
    X, y = arrays(X, y)
    _, rows = spatial.KDTree(X).query(np.asarray(X_new, dtype=float), k=[*range(1, k + 1)])
    return y[rows].mean(axis=1)


CASES = {
    "coefficients": ("ols", None),
    "full": ("ols", None),
    "centred_lstsq": ("ols", None),
    "uncentred_qr": ("ols", None),
    "Estimator": ("ols", None),
    "fraction_line": ("line", None),
    "welford_line": ("line", None),
    "quadratic_r2": ("r2", None),
    "hypot_rmse": ("rmse", None),
    "RunningMae": ("mae", None),
    "tree_knn": ("knn", None),
}
