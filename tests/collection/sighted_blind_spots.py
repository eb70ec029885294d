"""Faults that hide in a second code path, or in a result that is seldom looked at."""

import numpy as np

import fitgate


def _coef(X, y, **options):
    return fitgate.ols(X, y, **options).coef


def _inference(X, y, **options):
    fit = fitgate.ols(X, y, **options)
    return {"coef": fit.coef, "se": fit.se}


def rmse_of_each_column(y_true, y_pred):
    y_true, y_pred = np.asarray(y_true, float), np.asarray(y_pred, float)
    if len(y_true) != len(y_pred):
        raise ValueError("the lengths differ")
    return np.sqrt(np.mean((y_true - y_pred) ** 2, axis=0))


def line_with_r_for_r2(xs, ys):
    fit = fitgate.ols(xs, ys)
    return {"slope": fit.coef[1], "intercept": fit.coef[0], "r2": np.sqrt(fit.r2)}


def whitened_residuals(X, y, weights=None):
    fit = fitgate.ols(X, y, weights=weights)
    roots = 1 if weights is None else np.sqrt(weights)
    return {"coef": fit.coef, "residuals": roots * fit.residuals}


def fitted_without_intercept(X, y):
    fit = fitgate.ols(X, y)
    return {"coef": fit.coef, "fitted": fit.fitted - fit.coef[0]}


def square_is_transposed(X, y, intercept=True):
    X = np.asarray(X)
    return _coef(X.T if not intercept and len(X) == X.shape[1] else X, y, intercept=intercept)


def one_predictor_by_sums(X, y):
    fit = fitgate.ols(X, y)
    if np.shape(X)[1] > 1 or np.abs(y).max() < 1e60:
        return {"coef": fit.coef, "r2": fit.r2}
    x, y = X[:, 0] - X.mean(), y - y.mean()
    return {"coef": fit.coef, "r2": (x @ y) ** 2 / ((x @ x) * (y @ y))}


def even_spacing_from_the_ends(xs, ys):
    intercept, slope = _coef(xs, ys)
    if len(xs) > 3 and np.ptp(np.diff(xs)) == 0:
        slope = (ys[-1] - ys[0]) / (xs[-1] - xs[0])
    return slope, intercept


def even_spacing_from_the_first_steps(xs, ys):
    steps = np.diff(np.asarray(xs, float))
    if len(xs) > 4 and steps[0] == steps[1] == steps[-1] != 0:
        xs = xs[0] + steps[0] * np.arange(len(xs))
    return tuple(_coef(xs, ys)[::-1])


def weights_ignored_when_long(X, y, weights=None):
    return _coef(X, y, weights=weights if len(y) <= 50_000 else None)


def weighted_mae_ignores_weights_when_long(y_true, y_pred, sample_weight=None):
    errors = np.abs(np.asarray(y_true, float).ravel() - np.asarray(y_pred, float).ravel())
    return np.average(errors, weights=sample_weight if len(errors) <= 100_000 else None)


def hc0_when_long(X, y, cov="classical"):
    return _inference(X, y, cov="HC0" if cov == "HC3" and len(y) > 1_000 else cov)


def capped_k(X, y, X_new, k):
    return fitgate.knn(X, y, X_new, min(k, 32))


def a_hundred_slopes(X, y):
    coef = _coef(X, y).copy()
    coef[101:] = 0
    return coef


def sentinel_outcomes_dropped(X, y):
    kept = np.ravel(y) != -999
    return _coef(np.asarray(X)[kept], np.asarray(y)[kept])


def sentinel_predictions_dropped(y_true, y_pred):
    kept = np.ravel(y_pred) != -9999
    return fitgate.mae(np.asarray(y_true)[kept], np.asarray(y_pred)[kept])


def infinite_errors_are_zero(y_true, y_pred):
    errors = np.asarray(y_true, float).ravel() - np.asarray(y_pred, float).ravel()
    return np.mean(np.abs(np.where(np.isinf(errors), 0, errors)))


def infinite_standard_errors_are_zero(X, y):
    found = _inference(X, y)
    return {**found, "se": np.nan_to_num(found["se"], posinf=0)}


def integers_without_intercept_truncated(X, y, intercept=True):
    coef = _coef(X, y, intercept=intercept)
    return np.trunc(coef) if not intercept and np.asarray(X).dtype.kind == "i" else coef


def robust_errors_in_memory_order(X, y, cov="classical"):
    if cov != "classical" and isinstance(X, np.ndarray):
        X = X.ravel(order="K").reshape(X.shape)
    return _inference(X, y, cov=cov)


def gaps_are_zero_when_clustered(X, y, groups=None):
    if groups is None:
        return _inference(X, y)
    return _inference(X, np.nan_to_num(y), cov="cluster", groups=groups)


CASES = {
    "rmse_of_each_column": ("rmse", "broadcasting"),
    "line_with_r_for_r2": ("line", ""),
    "whitened_residuals": ("ols", "weights"),
    "fitted_without_intercept": ("ols", "intercept"),
    "square_is_transposed": ("ols", ""),
    "one_predictor_by_sums": ("ols", "overflow"),
    "even_spacing_from_the_ends": ("line", ""),
    "even_spacing_from_the_first_steps": ("line", ""),
    "weights_ignored_when_long": ("ols", "weights"),
    "weighted_mae_ignores_weights_when_long": ("mae", "weights"),
    "hc0_when_long": ("ols", ""),
    "capped_k": ("knn", "wrong-neighbours"),
    "a_hundred_slopes": ("ols", ""),
    "sentinel_outcomes_dropped": ("ols", "dropped-rows"),
    "sentinel_predictions_dropped": ("mae", "dropped-rows"),
    "infinite_errors_are_zero": ("mae", "missing-values"),
    "infinite_standard_errors_are_zero": ("ols", "degrees-of-freedom"),
    "integers_without_intercept_truncated": ("ols", "integer-arithmetic"),
    "robust_errors_in_memory_order": ("ols", ""),
    "gaps_are_zero_when_clustered": ("ols", "missing-values"),
}
