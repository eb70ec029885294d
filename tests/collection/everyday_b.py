"""Everyday slips in regression and statistics code, set B: one fault per function.

Model-written without sight of the diagnosis. The causes are model-labelled.
"""

import math

import numpy as np
from everyday_a import _design, _distances, _fit, _pair, _pinv, _se, _ss, _sxy, _vec
from scipy import stats


def ols_standardised(X, y):
    """Slopes are left in standardised units."""
    X, y = _pair(X, y)
    return _fit(X / X.std(axis=0), y)[0]


def ols_grand_centred(X, y):
    """X is centred on its grand mean instead of each column's."""
    X, y = _pair(X, y)
    b = _pinv(X - X.mean()) @ (y - y.mean())
    return np.r_[y.mean() - X.mean(axis=0) @ b, b]


def ols_with_jitter(X, y):
    """A fixed ridge of 1e-6 biases columns on a small scale."""
    X, y = _pair(X, y)
    Z = X - X.mean(axis=0)
    b = np.linalg.solve(Z.T @ Z + 1e-6 * np.eye(X.shape[1]), Z.T @ (y - y.mean()))
    return np.r_[y.mean() - X.mean(axis=0) @ b, b]


def ols_gradient_descent(X, y):
    """A fixed 200 steps stop short when columns are correlated."""
    X, y = _pair(X, y)
    Z = stats.zscore(X)
    b = np.zeros(X.shape[1])
    for _ in range(200):
        b += Z.T @ (y - y.mean() - Z @ b) / Z.size
    b /= X.std(axis=0)
    return np.r_[y.mean() - X.mean(axis=0) @ b, b]


def ols_errors_from_gram(X, y):
    """It inverts the Gram matrix's diagonal instead of the matrix."""
    b, e, _ = _fit(X, y)
    s2 = e @ e / (len(e) - len(b))
    return {"coef": b, "se": np.sqrt(s2 / np.sum(_design(X) ** 2, axis=0))}


def ols_t_values(X, y):
    """The t values divide by the variance instead of the standard error."""
    b, e, inv = _fit(X, y)
    variance = np.diag(inv) * (e @ e) / (len(e) - len(b))
    return {"coef": b, "se": np.sqrt(variance), "t": b / variance}


def ols_significance(X, y):
    """Without an absolute value, negative effects get p above 1."""
    b, e, inv = _fit(X, y)
    return {"coef": b, "p": 2 * stats.t.sf(b / _se(e, inv), len(e) - len(b))}


def ols_confidence(X, y):
    """The 0.95 quantile gives 90% intervals."""
    b, e, inv = _fit(X, y)
    half = stats.t.ppf(0.95, len(e) - len(b)) * _se(e, inv)
    return {"coef": b, "ci_low": b - half, "ci_high": b + half}


def ols_f_test(X, y):
    """The F test's two degrees of freedom are swapped in its p-value."""
    b, e, _ = _fit(X, y)
    model, resid = len(b) - 1, len(e) - len(b)
    f = (_ss(y) - e @ e) / model / (e @ e / resid)
    return {"coef": b, "f": f, "f_p": stats.f.sf(f, resid, model)}


def ols_fit_quality(X, y):
    """The RMSE is divided by the degrees of freedom instead of n."""
    b, e, _ = _fit(X, y)
    return {"coef": b, "sse": e @ e, "rmse": math.sqrt(e @ e / (len(e) - len(b)))}


def ols_residual_df(X, y):
    """The residual degrees of freedom forget the intercept."""
    b, e, _ = _fit(X, y)
    return {"coef": b, "df_resid": len(e) - np.shape(X)[1]}


def ols_weighted_errors(X, y, weights=None):
    """A weighted fit's standard errors use unweighted residuals."""
    X, y = _pair(X, y)
    root = np.ones(len(y)) if weights is None else np.sqrt(_vec(weights))
    A = _design(X)
    P = _pinv(A * root[:, None])
    b = P @ (y * root)
    return {"coef": b, "se": _se(y - A @ b, P @ P.T)}


def ols_through_origin(X, y, intercept=True):
    """The data is centred even when no intercept is wanted."""
    X, y = _pair(X, y)
    b = _pinv(X - X.mean(axis=0)) @ (y - y.mean())
    return np.r_[y.mean() - X.mean(axis=0) @ b, b] if intercept else b


def ols_sandwich(X, y, cov="classical"):
    """HC1 scales by n / (n - 1) instead of n / (n - k)."""
    b, e, inv = _fit(X, y)
    if cov == "classical":
        return {"coef": b, "se": _se(e, inv)}
    A, n = _design(X), len(e)
    h = np.sum(A @ inv * A, axis=1)
    factor = {"HC0": 1, "HC1": n / (n - 1), "HC2": 1 / (1 - h), "HC3": 1 / (1 - h) ** 2}[cov]
    return {"coef": b, "se": np.sqrt((inv @ A.T) ** 2 @ (e**2 * factor))}


def line_reversed_roles(xs, ys):
    """The slope divides by the spread of y instead of x."""
    x, y = _pair(xs, ys)
    slope = _sxy(x, y) / _ss(y)
    return slope, y.mean() - slope * x.mean()


def line_rise_over_run(xs, ys):
    """The slope uses only the two end points."""
    x, y = _pair(xs, ys)
    low, high = x.argmin(), x.argmax()
    slope = (y[high] - y[low]) / (x[high] - x[low])
    return slope, y.mean() - slope * x.mean()


def line_dot_products(xs, ys):
    """The slope is that of a line through the origin."""
    x, y = _pair(xs, ys)
    slope = x @ y / (x @ x)
    return slope, y.mean() - slope * x.mean()


def line_sorted(xs, ys):
    """x is sorted without reordering y."""
    x, y = _pair(xs, ys)
    x = np.sort(x)
    slope = _sxy(x, y) / _ss(x)
    return slope, y.mean() - slope * x.mean()


def line_from_table(xs, ys):
    """Storing points by x keeps only the last y for a repeated x."""
    x, y = _pair(xs, ys)
    points = dict(zip(x, y, strict=True))
    x, y = _pair(list(points), list(points.values()))
    slope = _sxy(x, y) / _ss(x)
    return slope, y.mean() - slope * x.mean()


def line_flat_guard(xs, ys):
    """An absolute threshold treats small-scale x as constant."""
    x, y = _pair(xs, ys)
    slope = 0.0 if _ss(x) < 1e-10 else _sxy(x, y) / _ss(x)
    return slope, y.mean() - slope * x.mean()


def line_anchored(xs, ys):
    """The intercept passes the line through the first point."""
    x, y = _pair(xs, ys)
    slope = _sxy(x, y) / _ss(x)
    return slope, y[0] - slope * x[0]


def r2_swapped(y_true, y_pred):
    """The total sum of squares comes from the predictions."""
    t, p = _pair(y_true, y_pred)
    return 1 - np.sum((t - p) ** 2) / _ss(p)


def r2_from_variances(y_true, y_pred):
    """The residuals' variance hides a constant bias."""
    t, p = _pair(y_true, y_pred)
    return 1 - np.var(t - p) / np.var(t)


def r2_raw_total(y_true, y_pred):
    """The total sum of squares is not centred."""
    t, p = _pair(y_true, y_pred)
    return 1 - np.sum((t - p) ** 2) / np.sum(t**2)


def r2_non_negative(y_true, y_pred):
    """Negative scores are raised to zero."""
    t, p = _pair(y_true, y_pred)
    return np.maximum(0.0, 1 - np.sum((t - p) ** 2) / _ss(t))


def r2_from_norms(y_true, y_pred):
    """The ratio of norms is not squared."""
    t, p = _pair(y_true, y_pred)
    return 1 - np.linalg.norm(t - p) / np.linalg.norm(t - t.mean())


def rmse_sample(y_true, y_pred):
    """It divides by n - 1."""
    t, p = _pair(y_true, y_pred)
    return math.sqrt(np.sum((t - p) ** 2) / (len(t) - 1))


def rmse_by_power(y_true, y_pred):
    """A power of 1 / 2 without brackets halves the MSE."""
    t, p = _pair(y_true, y_pred)
    return np.mean((t - p) ** 2) ** 1 / 2


def rmse_column(y_true, y_pred):
    """A column of predictions broadcasts against the row of truths."""
    t, p = _pair(y_true, y_pred)
    return np.sqrt(np.mean((t - p.reshape(-1, 1)) ** 2))


def mse_expanded(y_true, y_pred):
    """Expanding the square cancels when values are far from zero."""
    t, p = _pair(y_true, y_pred)
    return (t @ t - 2 * (t @ p) + p @ p) / len(t)


def mse_weighted(y_true, y_pred, sample_weight=None):
    """The weights are squared along with the errors."""
    t, p = _pair(y_true, y_pred)
    w = np.ones(len(t)) if sample_weight is None else _vec(sample_weight)
    return np.sum((w * (t - p)) ** 2) / w.sum()


def sse_native(y_true, y_pred):
    """Squares overflow in small integer types."""
    _pair(y_true, y_pred)
    e = np.asarray(y_true) - np.asarray(y_pred)
    return float(np.sum(e * e))


def sse_regression(y_true, y_pred):
    """It returns the explained sum of squares."""
    t, p = _pair(y_true, y_pred)
    return np.sum((p - t.mean()) ** 2)


def mae_by_loop(y_true, y_pred):
    """The loop overwrites the total instead of adding to it."""
    t, p = _pair(y_true, y_pred)
    total = 0.0
    for actual, predicted in zip(t, p, strict=True):
        total = abs(actual - predicted)
    return total / len(t)


def mae_masked(y_true, y_pred):
    """Rows whose truth is zero are dropped."""
    t, p = _pair(y_true, y_pred)
    keep = t != 0
    return np.mean(np.abs(t[keep] - p[keep]))


def knn_summed_differences(X, y, X_new, k):
    """Differences are summed before they are squared."""
    X, y = _pair(X, y)
    d = (_vec(X_new)[:, None] - X).sum(axis=2) ** 2
    return y[np.argsort(d, axis=1)[:, :k]].mean(axis=1)


def knn_median(X, y, X_new, k):
    """It takes the neighbours' median instead of their mean."""
    X, y = _pair(X, y)
    return np.median(y[np.argsort(_distances(X, X_new), axis=1)[:, :k]], axis=1)


def knn_by_radius(X, y, X_new, k):
    """With ties, more than k outcomes are summed but divided by k."""
    X, y = _pair(X, y)
    d = _distances(X, X_new)
    return (d <= np.sort(d, axis=1)[:, [k - 1]]) @ y / k


def knn_expanded(X, y, X_new, k):
    """The expanded distance cancels when points are far from zero."""
    X, y = _pair(X, y)
    Q = _vec(X_new)
    d = (Q**2).sum(axis=1)[:, None] - 2 * Q @ X.T + (X**2).sum(axis=1)
    return y[np.argsort(d, axis=1)[:, :k]].mean(axis=1)


def knn_index_lookup(X, y, X_new, k):
    """Looking rows up by distance repeats the first of any tied rows."""
    X, y = _pair(X, y)
    out = []
    for d in _distances(X, X_new).tolist():
        out.append(np.mean([y[d.index(v)] for v in sorted(d)[:k]]))
    return np.array(out)


def mean_floor_division(x):
    """It uses floor division."""
    x = _vec(x)
    return x.sum() // len(x)


def mean_filled(x):
    """Missing values are counted as zeros."""
    x = _vec(x)
    return np.nan_to_num(x).mean()


def mean_of_halves(x):
    """The halves count equally when the length is odd."""
    x = _vec(x)
    if len(x) == 1:
        return x[0]
    half = len(x) // 2
    return (x[:half].mean() + x[half:].mean()) / 2


def variance_corrected(x):
    """Bessel's correction is upside down."""
    x = _vec(x)
    return x.var() * (len(x) - 1) / len(x)


def variance_about_centre(x):
    """Deviations are taken from the median."""
    x = _vec(x)
    return np.sum((x - np.median(x)) ** 2) / (len(x) - 1)


def variance_with_ddof(x, ddof=1):
    """ddof is subtracted on top of the built-in 1."""
    x = _vec(x)
    return _ss(x) / (len(x) - 1 - ddof)


def sd_absolute(x):
    """It averages absolute deviations instead of squared ones."""
    x = _vec(x)
    return np.sum(np.abs(x - x.mean())) / (len(x) - 1)


def sd_corrected(x):
    """Bessel's correction is applied outside the square root."""
    x = _vec(x)
    return x.std() * len(x) / (len(x) - 1)


def covariance_shortcut(x, y):
    """The one-pass formula cancels on data far from zero."""
    x, y = _pair(x, y)
    return (x @ y - x.sum() * y.sum() / len(x)) / (len(x) - 1)


def covariance_two_means(x, y):
    """It divides by n - 2, one for each mean."""
    x, y = _pair(x, y)
    return _sxy(x, y) / (len(x) - 2)


def correlation_ranked(x, y):
    """It returns Spearman's coefficient."""
    x, y = _pair(x, y)
    return np.corrcoef(stats.rankdata(x), stats.rankdata(y))[0, 1]


def correlation_by_hand(x, y):
    """The divisor uses the spread of x twice."""
    x, y = _pair(x, y)
    return _sxy(x, y) / math.sqrt(_ss(x) * _ss(x))


def mape_of_totals(y_true, y_pred):
    """It divides total error by total truth."""
    t, p = _pair(y_true, y_pred)
    return np.abs(t - p).sum() / np.abs(t).sum()


def mape_guarded(y_true, y_pred):
    """Adding 1e-8 to the divisor shrinks the result for tiny truths."""
    t, p = _pair(y_true, y_pred)
    return np.mean(np.abs(t - p) / (np.abs(t) + 1e-8))


def msle_rooted(y_true, y_pred):
    """It returns the root of the metric."""
    t, p = _pair(y_true, y_pred)
    return math.sqrt(np.mean((np.log1p(t) - np.log1p(p)) ** 2))


def msle_decimal(y_true, y_pred):
    """It uses base-10 logarithms."""
    t, p = _pair(y_true, y_pred)
    return np.mean((np.log10(1 + t) - np.log10(1 + p)) ** 2)


def explained_variance_from_mse(y_true, y_pred):
    """The errors are not centred, giving R-squared."""
    t, p = _pair(y_true, y_pred)
    return 1 - np.mean((t - p) ** 2) / t.var()


def max_error_position(y_true, y_pred):
    """It returns the position of the largest error."""
    t, p = _pair(y_true, y_pred)
    return float(np.argmax(np.abs(t - p)))


def median_ae_sorted(y_true, y_pred):
    """The errors are sorted before their signs are removed."""
    t, p = _pair(y_true, y_pred)
    e = np.abs(np.sort(t - p))
    return (e[(len(e) - 1) // 2] + e[len(e) // 2]) / 2


def sse_of_difference(y_true, y_pred):
    """It subtracts the squares instead of squaring the differences."""
    t, p = _pair(y_true, y_pred)
    return np.sum(np.abs(t**2 - p**2))


CASES = {
    "ols_standardised": ("ols", ""),
    "ols_grand_centred": ("ols", ""),
    "ols_with_jitter": ("ols", "regularisation"),
    "ols_gradient_descent": ("ols", "convergence"),
    "ols_errors_from_gram": ("ols", ""),
    "ols_t_values": ("ols", ""),
    "ols_significance": ("ols", "one-sided"),
    "ols_confidence": ("ols", "one-sided"),
    "ols_f_test": ("ols", "degrees-of-freedom"),
    "ols_fit_quality": ("ols", "degrees-of-freedom"),
    "ols_residual_df": ("ols", "degrees-of-freedom"),
    "ols_weighted_errors": ("ols", "weights"),
    "ols_through_origin": ("ols", "intercept"),
    "ols_sandwich": ("ols", "degrees-of-freedom"),
    "line_reversed_roles": ("line", "swapped-arguments"),
    "line_rise_over_run": ("line", ""),
    "line_dot_products": ("line", "intercept"),
    "line_sorted": ("line", ""),
    "line_from_table": ("line", "dropped-rows"),
    "line_flat_guard": ("line", "rank-cutoff"),
    "line_anchored": ("line", ""),
    "r2_swapped": ("r2", "swapped-arguments"),
    "r2_from_variances": ("r2", "explained-variance"),
    "r2_raw_total": ("r2", "intercept"),
    "r2_non_negative": ("r2", "clipping"),
    "r2_from_norms": ("r2", ""),
    "rmse_sample": ("rmse", "degrees-of-freedom"),
    "rmse_by_power": ("rmse", ""),
    "rmse_column": ("rmse", "broadcasting"),
    "mse_expanded": ("mse", "cancellation"),
    "mse_weighted": ("mse", "weights"),
    "sse_native": ("sse", "integer-arithmetic"),
    "sse_regression": ("sse", ""),
    "mae_by_loop": ("mae", ""),
    "mae_masked": ("mae", "dropped-rows"),
    "knn_summed_differences": ("knn", "wrong-neighbours"),
    "knn_median": ("knn", ""),
    "knn_by_radius": ("knn", ""),
    "knn_expanded": ("knn", "cancellation"),
    "knn_index_lookup": ("knn", ""),
    "mean_floor_division": ("mean", ""),
    "mean_filled": ("mean", "missing-values"),
    "mean_of_halves": ("mean", "batch-average"),
    "variance_corrected": ("variance", ""),
    "variance_about_centre": ("variance", ""),
    "variance_with_ddof": ("variance", ""),
    "sd_absolute": ("sd", ""),
    "sd_corrected": ("sd", "degrees-of-freedom"),
    "covariance_shortcut": ("covariance", "cancellation"),
    "covariance_two_means": ("covariance", "degrees-of-freedom"),
    "correlation_ranked": ("correlation", ""),
    "correlation_by_hand": ("correlation", ""),
    "mape_of_totals": ("mape", ""),
    "mape_guarded": ("mape", "regularisation"),
    "msle_rooted": ("msle", ""),
    "msle_decimal": ("msle", ""),
    "explained_variance_from_mse": ("explained_variance", ""),
    "max_error_position": ("max_error", ""),
    "median_ae_sorted": ("median_ae", ""),
    "sse_of_difference": ("sse", ""),
}
