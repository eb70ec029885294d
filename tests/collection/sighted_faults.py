"""One planted fault each, written with the probes in view. The first of each cause runs in CI."""

import numpy as np
from sighted_sound import Estimator, RunningMae, arrays, coefficients, errors, full, solved
lazy import pandas as pd
lazy from scipy import stats


def line(xs, ys):
    intercept, slope = coefficients(np.reshape(xs, (-1, 1)), ys)
    return slope, intercept


def spread(y_true):
    y = np.ravel(np.array(y_true, dtype=float))
    return np.sum((y - y.mean()) ** 2) if np.ptp(y) else np.nan


def r2(y_true, y_pred):
    return 1 - np.sum(errors(y_true, y_pred) ** 2) / spread(y_true)


def rmse(y_true, y_pred):
    return np.sqrt(np.mean(errors(y_true, y_pred) ** 2))


def nearest(X, y, X_new, k, distance):
    X, y = arrays(X, y)
    return np.array([y[np.argsort(distance(X, row))[:k]].mean() for row in np.array(X_new, float)])


def euclid(X, row):
    return ((X - row) ** 2).sum(axis=1)


def raw_sums(xs, ys):
    x, y = arrays(xs, ys)
    n = len(x) if np.ptp(x) else np.nan
    slope = (n * (x @ y) - x.sum() * y.sum()) / (n * (x @ x) - x.sum() ** 2)
    return slope, y.mean() - slope * x.mean()


def sse_by_subtraction(X, y):
    X, y = arrays(X, y)
    coef, residuals, *_ = solved(X, y)
    centred = y - y.mean()
    return {"coef": coef, "sse": centred @ centred - np.sum((centred - residuals) ** 2)}


def dot_product_distances(X, y, X_new, k):
    return nearest(X, y, X_new, k, lambda X, row: (X**2).sum(axis=1) - 2 * X @ row + row @ row)


def default_lstsq(X, y):
    X, y = arrays(X, y)
    return np.linalg.lstsq(np.column_stack([np.ones(len(y)), X]), y)[0]


def flat_if_small(xs, ys):
    return (0.0, np.mean(arrays(xs, ys)[1])) if np.var(xs) < 1e-12 else line(xs, ys)


def loose_pivot(X, y):
    X, y = arrays(X, y)
    scale = np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1)
    slopes = np.linalg.lstsq((X - X.mean(axis=0)) / scale, y - y.mean(), rcond=1e-4)[0] / scale
    return np.r_[y.mean() - X.mean(axis=0) @ slopes, slopes]


def epsilon_slope(xs, ys):
    x, y = arrays(xs, ys)
    slope = (x - x.mean()) @ (y - y.mean()) / (np.sum((x - x.mean()) ** 2) + 1e-12)
    return slope, y.mean() - slope * x.mean()


def hidden_ridge(X, y):
    X, y = arrays(X, y)
    columns = np.column_stack([np.ones(len(y)), X])
    return np.linalg.solve(columns.T @ columns + 1e-3 * np.eye(columns.shape[1]), columns.T @ y)


def epsilon_in_root(y_true, y_pred):
    return np.sqrt(rmse(y_true, y_pred) ** 2 + 1e-14)


def se_over_n(X, y):
    fit = full(X, y)
    return {"coef": fit["coef"], "se": fit["se"] * np.sqrt(1 - len(fit["coef"]) / len(y))}


def rmse_over_n_less_one(y_true, y_pred):
    return np.sqrt(np.sum(errors(y_true, y_pred) ** 2) / max(len(y_true) - 1, 1))


def zero_se_with_no_rows_to_spare(X, y):
    fit = full(X, y)
    return {"coef": fit["coef"], "se": np.nan_to_num(fit["se"])}


def normal_p(X, y):
    fit = full(X, y)
    return fit | {"p": 2 * stats.norm.sf(np.abs(fit["t"]))}


def two_sigma_interval(X, y):
    fit = full(X, y)
    return fit | {"ci_low": fit["coef"] - 1.96 * fit["se"]}


def half_p(X, y):
    fit = full(X, y)
    return fit | {"p": fit["p"] / 2}


def one_minus_cdf(X, y):
    fit = full(X, y)
    return fit | {"p": 2 * (1 - stats.t.cdf(np.abs(fit["t"]), len(y) - len(fit["coef"])))}


def subtracts_in_place_type(y_true, y_pred):
    arrays(np.ravel(y_true), np.ravel(y_pred))
    return np.sqrt(np.mean((np.ravel(y_true) - np.ravel(y_pred)).astype(float) ** 2))


def result_in_input_type(X, y):
    return coefficients(X, y).astype(np.asarray(X).dtype)


def stored_in_float32(X, y):
    return coefficients(np.asarray(X, np.float32), np.asarray(y, np.float32))


def summed_in_float32(y_true, y_pred):
    return float(np.abs(errors(y_true, y_pred)).sum(dtype=np.float32)) / len(y_true)


def six_decimals(xs, ys):
    return np.round(line(xs, ys), 6)


def ten_decimals(y_true, y_pred):
    return round(rmse(y_true, y_pred), 10)


def rounded_means(xs, ys):
    x, y = arrays(xs, ys)
    slope = line(x, y)[0]
    return slope, round(y.mean(), 4) - slope * round(x.mean(), 4)


def squared_weights(X, y, weights=None):
    return full(X, y, None if weights is None else np.array(weights, float) ** 2)["coef"]


def unweighted_mean_in_r2(X, y, weights=None):
    fit, w = full(X, y, weights), np.ones(len(y)) if weights is None else np.array(weights, float)
    y = np.array(y, dtype=float)
    total = w @ (y - y.mean()) ** 2 if np.ptp(y) else np.nan
    return {"coef": fit["coef"], "r2": 1 - fit["rmse"] ** 2 * w.sum() / total}


def through_the_origin(X, y):
    return np.r_[0, solved(*arrays(X, y), intercept=False)[0]]


def uncentred_total(y_true, y_pred):
    return 1 - np.sum(errors(y_true, y_pred) ** 2) / np.sum(np.array(y_true, float) ** 2)


def always_centres(X, y, intercept=True):
    return coefficients(X, y)[0 if intercept else 1 :]


def nan_as_zero(X, y):
    return coefficients(np.nan_to_num(np.array(X, float)), np.nan_to_num(np.array(y, float)))


def nansum_over_all_rows(y_true, y_pred):
    truth, predicted = np.ravel(np.array(y_true, float)), np.ravel(np.array(y_pred, float))
    return np.nansum(np.abs(truth - predicted)) / len(truth)


def skips_the_last_row(X, y):
    X, y = arrays(X, y)
    return coefficients(X[:-1], y[:-1]) if len(y) > X.shape[1] + 1 else coefficients(X, y)


def whole_blocks_only(y_true, y_pred):
    gaps = errors(y_true, y_pred)
    return np.mean(gaps[: len(gaps) // 4096 * 4096 or None] ** 2)


def drops_duplicates(X, y):
    table = np.unique(np.column_stack(arrays(X, y)), axis=0)
    return coefficients(table[:, :-1], table[:, -1])


def zips_unequal_lengths(y_true, y_pred):
    pairs = list(zip(np.ravel(y_true).tolist(), np.ravel(y_pred).tolist(), strict=False))
    return sum(abs(float(a) - float(b)) for a, b in pairs) / len(pairs)


class MeanOfBatches(RunningMae):
    def update(self, y_true, y_pred):
        self.total += rmse(y_true, y_pred)
        self.count += 1


def mean_of_chunks(y_true, y_pred):
    gaps = np.abs(errors(y_true, y_pred))
    return np.mean([gaps[start : start + 1000].mean() for start in range(0, len(gaps), 1000)])


def broadcasts(y_true, y_pred):
    return np.mean((np.array(y_true, float) - np.array(y_pred, float)) ** 2)


def pairs_by_label(y_true, y_pred):
    if isinstance(y_true, pd.Series):
        return (y_true - y_pred).abs().mean()
    return np.abs(errors(y_true, y_pred)).mean()


def swapped_r2(y_true, y_pred):
    return r2(y_pred, y_true)


def intercept_last(X, y):
    return np.roll(coefficients(X, y), -1)


def correlation_squared(y_true, y_pred):
    return np.corrcoef(*arrays(np.ravel(y_true), np.ravel(y_pred)))[0, 1] ** 2


def variance_of_errors(y_true, y_pred):
    return 1 - np.var(errors(y_true, y_pred)) * len(y_true) / spread(y_true)


def never_negative(y_true, y_pred):
    return np.maximum(r2(y_true, y_pred), 0)


def centres_in_place(X, y):
    coef = coefficients(X, y)
    if isinstance(X, np.ndarray) and X.dtype == float:
        X -= X.mean(axis=0)
    return coef


_BY_SHAPE = {}


def cached_by_shape(X, y):
    return _BY_SHAPE.setdefault(np.shape(X), coefficients(X, y))


class KeepsFirstIntercept(Estimator):
    def fit(self, X, y, sample_weight=None):
        first = getattr(self, "intercept_", None)
        super().fit(X, y, sample_weight)
        self.intercept_ = self.intercept_ if first is None else first
        return self


def skips_itself(X, y, X_new, k):
    return nearest(X, y, X_new, k, lambda X, row: np.where(euclid(X, row), euclid(X, row), np.inf))


def city_blocks(X, y, X_new, k):
    return nearest(X, y, X_new, k, lambda X, row: np.abs(X - row).sum(axis=1))


def needs_two_predictors(X, y):
    np.linalg.inv(np.cov(np.array(X, float).T) + np.eye(np.shape(X)[1]).squeeze())
    return coefficients(X, y)


CASES = {
    "raw_sums": ("line", "cancellation"),
    "sse_by_subtraction": ("ols", "cancellation"),
    "dot_product_distances": ("knn", "cancellation"),
    "default_lstsq": ("ols", "rank-cutoff"),
    "flat_if_small": ("line", "rank-cutoff"),
    "loose_pivot": ("ols", "rank-cutoff"),
    "epsilon_slope": ("line", "regularisation"),
    "hidden_ridge": ("ols", "regularisation"),
    "epsilon_in_root": ("rmse", "regularisation"),
    "se_over_n": ("ols", "degrees-of-freedom"),
    "rmse_over_n_less_one": ("rmse", "degrees-of-freedom"),
    "zero_se_with_no_rows_to_spare": ("ols", "degrees-of-freedom"),
    "normal_p": ("ols", "wrong-distribution"),
    "two_sigma_interval": ("ols", "wrong-distribution"),
    "half_p": ("ols", "one-sided"),
    "one_minus_cdf": ("ols", "tail-underflow"),
    "subtracts_in_place_type": ("rmse", "integer-arithmetic"),
    "result_in_input_type": ("ols", "integer-arithmetic"),
    "stored_in_float32": ("ols", "precision"),
    "summed_in_float32": ("mae", "precision"),
    "six_decimals": ("line", "rounding"),
    "ten_decimals": ("rmse", "rounding"),
    "rounded_means": ("line", "rounding"),
    "squared_weights": ("ols", "weights"),
    "unweighted_mean_in_r2": ("ols", "weights"),
    "through_the_origin": ("ols", "intercept"),
    "uncentred_total": ("r2", "intercept"),
    "always_centres": ("ols", "intercept"),
    "nansum_over_all_rows": ("mae", "missing-values"),
    "nan_as_zero": ("ols", "missing-values"),
    "skips_the_last_row": ("ols", "dropped-rows"),
    "whole_blocks_only": ("mse", "dropped-rows"),
    "drops_duplicates": ("ols", "dropped-rows"),
    "zips_unequal_lengths": ("mae", "dropped-rows"),
    "MeanOfBatches": ("rmse", "batch-average"),
    "mean_of_chunks": ("mae", "batch-average"),
    "broadcasts": ("mse", "broadcasting"),
    "pairs_by_label": ("mae", "index-alignment"),
    "swapped_r2": ("r2", "swapped-arguments"),
    "intercept_last": ("ols", "swapped-arguments"),
    "correlation_squared": ("r2", "squared-correlation"),
    "variance_of_errors": ("r2", "explained-variance"),
    "never_negative": ("r2", "clipping"),
    "centres_in_place": ("ols", "mutates-input"),
    "cached_by_shape": ("ols", "keeps-state"),
    "KeepsFirstIntercept": ("ols", "keeps-state"),
    "skips_itself": ("knn", "wrong-neighbours"),
    "city_blocks": ("knn", "wrong-neighbours"),
    "needs_two_predictors": ("ols", "crash"),
}
