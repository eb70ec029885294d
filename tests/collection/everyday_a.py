"""Everyday slips in regression and statistics code, set A: one fault per function.

Model-written without sight of the diagnosis. The causes are model-labelled.
"""

import math

import numpy as np
from scipy import stats


def _vec(x):
    return np.array(x, dtype=float)


def _pair(a, b):
    a, b = _vec(a), _vec(b)
    if len(a) != len(b):
        raise ValueError("lengths differ")
    return a, b


def _design(X):
    return np.column_stack([np.ones(len(X)), _vec(X)])


def _pinv(A):
    scale = np.linalg.norm(A, axis=0)
    return np.linalg.pinv(A / scale) / scale[:, None]


def _fit(X, y):
    """Return the coefficients, the residuals and the inverse of the Gram matrix."""
    X, y = _pair(X, y)
    A = _design(X)
    P = _pinv(A)
    b = P @ y
    return b, y - A @ b, P @ P.T


def _se(e, inv):
    return np.sqrt(np.diag(inv) * (e @ e) / (len(e) - len(inv)))


def _ss(v):
    v = _vec(v)
    return np.sum((v - v.mean()) ** 2)


def _sxy(x, y):
    return (x - x.mean()) @ (y - y.mean())


def _distances(X, X_new):
    return np.linalg.norm(_vec(X_new)[:, None, :] - _vec(X)[None, :, :], axis=2)


def ols_ones_appended(X, y):
    """The intercept comes last instead of first."""
    X, y = _pair(X, y)
    return _pinv(np.column_stack([X, np.ones(len(y))])) @ y


def ols_centred(X, y):
    """The intercept is the mean of y, never moved back from the centred columns."""
    X, y = _pair(X, y)
    return np.r_[y.mean(), _pinv(X - X.mean(axis=0)) @ (y - y.mean())]


def ols_column_by_column(X, y):
    """Each slope comes from its own simple regression."""
    X, y = _pair(X, y)
    b = np.array([_sxy(column, y) / _ss(column) for column in X.T])
    return np.r_[y.mean() - X.mean(axis=0) @ b, b]


def ols_normal_equations(X, y):
    """Inverting the Gram matrix loses accuracy on ill-conditioned columns."""
    X, y = _pair(X, y)
    A = _design(X)
    return np.linalg.inv(A.T @ A) @ A.T @ y


def ols_standard_errors(X, y):
    """The residual variance is divided by n, not the degrees of freedom."""
    b, e, inv = _fit(X, y)
    return {"coef": b, "se": np.sqrt(np.diag(inv) * np.mean(e**2))}


def ols_p_values(X, y):
    """The p-values are one-sided."""
    b, e, inv = _fit(X, y)
    t = b / _se(e, inv)
    return {"coef": b, "t": t, "p": stats.t.sf(np.abs(t), len(e) - len(b))}


def ols_intervals(X, y):
    """The intervals use 1.96 instead of a t quantile."""
    b, e, inv = _fit(X, y)
    half = 1.96 * _se(e, inv)
    return {"coef": b, "ci_low": b - half, "ci_high": b + half}


def ols_adjusted_r2(X, y):
    """Adjusted R-squared counts the intercept twice."""
    b, e, _ = _fit(X, y)
    n, r2 = len(e), 1 - e @ e / _ss(y)
    return {"coef": b, "r2": r2, "adj_r2": 1 - (1 - r2) * (n - 1) / (n - len(b) - 1)}


def ols_f_statistic(X, y):
    """The F statistic's numerator counts the intercept as a predictor."""
    b, e, _ = _fit(X, y)
    explained = _ss(y) - e @ e
    return {"coef": b, "f": (explained / len(b)) / (e @ e / (len(e) - len(b)))}


def ols_sigma(X, y):
    """sigma is the residual variance, without the square root."""
    b, e, _ = _fit(X, y)
    return {"coef": b, "sigma": e @ e / (len(e) - len(b))}


def ols_weighted_rows(X, y, weights=None):
    """Rows are multiplied by the weights instead of their roots."""
    X, y = _pair(X, y)
    w = np.ones(len(y)) if weights is None else _vec(weights)
    return _pinv(_design(X) * w[:, None]) @ (y * w)


def ols_optional_intercept(X, y, intercept=True):
    """Without an intercept, a degree of freedom is still spent on one."""
    X, y = _pair(X, y)
    A = _design(X) if intercept else X
    return {"coef": _pinv(A) @ y, "df_resid": len(y) - X.shape[1] - 1}


def ols_robust(X, y, cov="classical"):
    """HC3 divides by 1 - h instead of its square."""
    b, e, inv = _fit(X, y)
    if cov == "classical":
        return {"coef": b, "se": _se(e, inv)}
    A = _design(X)
    h = np.sum(A @ inv * A, axis=1)
    factor = {"HC0": 1, "HC1": len(e) / (len(e) - len(b)), "HC2": 1 / (1 - h), "HC3": 1 / (1 - h)}
    return {"coef": b, "se": np.sqrt((inv @ A.T) ** 2 @ (e**2 * factor[cov]))}


def ols_clustered(X, y, cov="classical", groups=None):
    """Clusters are taken to be runs of adjacent rows."""
    b, e, inv = _fit(X, y)
    if cov not in ("classical", "cluster"):
        raise NotImplementedError(cov)
    if cov == "classical":
        return {"coef": b, "se": _se(e, inv)}
    g = np.asarray(groups)
    starts = np.flatnonzero(np.r_[True, g[1:] != g[:-1]])
    scores = np.add.reduceat(_design(X) * e[:, None], starts) @ inv
    factor = len(starts) / (len(starts) - 1) * (len(e) - 1) / (len(e) - len(b))
    return {"coef": b, "se": np.sqrt(factor * np.sum(scores**2, axis=0))}


def line_from_numpy_moments(xs, ys):
    """A sample covariance is divided by a population variance."""
    x, y = _pair(xs, ys)
    slope = np.cov(x, y)[0, 1] / np.var(x)
    return slope, y.mean() - slope * x.mean()


def line_from_correlation(xs, ys):
    """The ratio of standard deviations is upside down."""
    x, y = _pair(xs, ys)
    slope = np.corrcoef(x, y)[0, 1] * x.std() / y.std()
    return slope, y.mean() - slope * x.mean()


def line_by_hand(xs, ys):
    """The intercept adds slope times the mean of x instead of subtracting it."""
    x, y = _pair(xs, ys)
    slope = _sxy(x, y) / _ss(x)
    return slope, y.mean() + slope * x.mean()


def line_from_solver(xs, ys):
    """It returns the intercept before the slope."""
    x, y = _pair(xs, ys)
    return tuple(_pinv(_design(x)) @ y)


def line_from_sums(xs, ys):
    """The raw-sums formula cancels when x is far from zero."""
    x, y = _pair(xs, ys)
    n = len(x)
    slope = (n * (x @ y) - x.sum() * y.sum()) / (n * (x @ x) - x.sum() ** 2)
    return slope, (y.sum() - slope * x.sum()) / n


def line_trend(xs, ys):
    """The slope is fitted against the row number, not x."""
    x, y = _pair(xs, ys)
    steps = np.arange(len(y), dtype=float)
    slope = _sxy(steps, y) / _ss(steps)
    return slope, y.mean() - slope * x.mean()


def line_for_report(xs, ys):
    """The results are rounded to four decimals."""
    x, y = _pair(xs, ys)
    slope = _sxy(x, y) / _ss(x)
    return round(slope, 4), round(y.mean() - slope * x.mean(), 4)


def r2_from_correlation(y_true, y_pred):
    """The squared correlation ignores bias and scale in the predictions."""
    t, p = _pair(y_true, y_pred)
    return np.corrcoef(t, p)[0, 1] ** 2


def r2_about_predictions(y_true, y_pred):
    """The total sum of squares is taken about the predictions' mean."""
    t, p = _pair(y_true, y_pred)
    return 1 - np.sum((t - p) ** 2) / np.sum((t - p.mean()) ** 2)


def r2_explained_share(y_true, y_pred):
    """Explained over total squares is right only for a least-squares fit."""
    t, p = _pair(y_true, y_pred)
    return np.sum((p - t.mean()) ** 2) / _ss(t)


def r2_from_mse(y_true, y_pred):
    """The mean squared error is divided by a sample variance."""
    t, p = _pair(y_true, y_pred)
    return 1 - np.mean((t - p) ** 2) / t.var(ddof=1)


def r2_guarded(y_true, y_pred):
    """An epsilon in the divisor inflates the score on small-scale data."""
    t, p = _pair(y_true, y_pred)
    return 1 - np.sum((t - p) ** 2) / (_ss(t) + 1e-8)


def rmse_from_norm(y_true, y_pred):
    """The division by n is outside the square root."""
    t, p = _pair(y_true, y_pred)
    return np.linalg.norm(t - p) / len(t)


def rmse_from_spread(y_true, y_pred):
    """The errors' standard deviation leaves out their bias."""
    t, p = _pair(y_true, y_pred)
    return np.std(t - p)


def rmse_elementwise(y_true, y_pred):
    """The root is taken before the mean, giving the MAE."""
    t, p = _pair(y_true, y_pred)
    return np.mean(np.sqrt((t - p) ** 2))


def mse_cost(y_true, y_pred):
    """It keeps the half from the gradient-descent cost."""
    t, p = _pair(y_true, y_pred)
    return np.sum((t - p) ** 2) / (2 * len(t))


def mse_one_liner(y_true, y_pred):
    """It squares the mean error instead of averaging the squares."""
    t, p = _pair(y_true, y_pred)
    return np.mean(t - p) ** 2


def mse_skipping_gaps(y_true, y_pred):
    """Rows with NaN are skipped in the sum but counted in the divisor."""
    t, p = _pair(y_true, y_pred)
    return np.nansum((t - p) ** 2) / len(t)


def sse_by_loop(y_true, y_pred):
    """The loop skips the first row."""
    t, p = _pair(y_true, y_pred)
    total = 0.0
    for i in range(1, len(t)):
        total += (t[i] - p[i]) ** 2
    return total


def sse_from_norm(y_true, y_pred):
    """The norm is never squared."""
    t, p = _pair(y_true, y_pred)
    return np.linalg.norm(t - p)


def mae_one_liner(y_true, y_pred):
    """The absolute value is taken after the mean."""
    t, p = _pair(y_true, y_pred)
    return abs(np.mean(t - p))


def mae_of_magnitudes(y_true, y_pred):
    """It compares magnitudes, so errors across zero are too small."""
    t, p = _pair(y_true, y_pred)
    return np.mean(np.abs(np.abs(t) - np.abs(p)))


def knn_skipping_self(X, y, X_new, k):
    """It skips the nearest neighbour as if it were the query itself."""
    X, y = _pair(X, y)
    return y[np.argsort(_distances(X, X_new), axis=1)[:, 1 : k + 1]].mean(axis=1)


def knn_top_k(X, y, X_new, k):
    """It takes the farthest rows."""
    X, y = _pair(X, y)
    return y[np.argsort(_distances(X, X_new), axis=1)[:, -k:]].mean(axis=1)


def knn_absolute_distance(X, y, X_new, k):
    """It uses Manhattan distance."""
    X, y = _pair(X, y)
    d = np.sqrt((_vec(X_new)[:, None] - X) ** 2).sum(axis=2)
    return y[np.argsort(d, axis=1)[:, :k]].mean(axis=1)


def knn_preallocated(X, y, X_new, k):
    """The output takes the dtype of y, truncating means of integers."""
    _pair(X, y)
    y = np.asarray(y)
    out = np.zeros(len(X_new), dtype=y.dtype)
    for i, d in enumerate(_distances(X, X_new)):
        out[i] = y[np.argsort(d)[:k]].mean()
    return out


def mean_running(x):
    """The running update divides by one more than the count."""
    x = _vec(x)
    mean = 0.0
    for count, value in enumerate(x, 1):
        mean += (value - mean) / (count + 1)
    return mean


def mean_of_values(x):
    """Repeated values are counted once."""
    x = _vec(x)
    return np.unique(x).mean()


def mean_with_weights(x, weights=None):
    """The weighted sum is divided by n, not the sum of the weights."""
    x = _vec(x)
    w = np.ones(len(x)) if weights is None else _vec(weights)
    return np.mean(w * x)


def variance_default(x):
    """It divides by n instead of n - 1."""
    x = _vec(x)
    return np.var(x)


def variance_by_hand(x):
    """Missing brackets subtract 1 from the result instead of from n."""
    x = _vec(x)
    return _ss(x) / len(x) - 1


def variance_online(x):
    """The online update uses the new mean in both factors."""
    x = _vec(x)
    mean = m2 = 0.0
    for n, value in enumerate(x, 1):
        mean += (value - mean) / n
        m2 += (value - mean) ** 2
    return m2 / (len(x) - 1)


def sd_of_sample(x):
    """It returns the standard error of the mean."""
    x = _vec(x)
    return x.std(ddof=1) / math.sqrt(len(x))


def sd_with_ddof(x, ddof=1):
    """The ddof argument is ignored."""
    x = _vec(x)
    return math.sqrt(_ss(x) / (len(x) - 1))


def sd_single_precision(x):
    """The data is cast to single precision."""
    x = _vec(x)
    return float(x.astype(np.float32).std(ddof=1))


def covariance_from_matrix(x, y):
    """It reads the variance of x from the matrix."""
    x, y = _pair(x, y)
    return np.cov(x, y)[0, 0]


def covariance_from_means(x, y):
    """It divides by n instead of n - 1."""
    x, y = _pair(x, y)
    return np.mean((x - x.mean()) * (y - y.mean()))


def correlation_cosine(x, y):
    """The columns are not centred."""
    x, y = _pair(x, y)
    return x @ y / (np.linalg.norm(x) * np.linalg.norm(y))


def correlation_from_cov(x, y):
    """A sample covariance is divided by population deviations."""
    x, y = _pair(x, y)
    return np.cov(x, y)[0, 1] / (x.std() * y.std())


def correlation_from_r2(x, y):
    """The root of R-squared loses the sign."""
    x, y = _pair(x, y)
    return math.sqrt(_sxy(x, y) ** 2 / (_ss(x) * _ss(y)))


def mape_percent(y_true, y_pred):
    """It returns a percentage instead of a fraction."""
    t, p = _pair(y_true, y_pred)
    return 100 * np.mean(np.abs((t - p) / t))


def mape_of_forecast(y_true, y_pred):
    """Errors are divided by the prediction."""
    t, p = _pair(y_true, y_pred)
    return np.mean(np.abs((t - p) / p))


def msle_plain_log(y_true, y_pred):
    """It takes log(y) instead of log(1 + y)."""
    t, p = _pair(y_true, y_pred)
    return np.mean((np.log(t) - np.log(p)) ** 2)


def explained_variance_ratio(y_true, y_pred):
    """It divides the predictions' variance by the truth's."""
    t, p = _pair(y_true, y_pred)
    return p.var() / t.var()


def max_error_signed(y_true, y_pred):
    """The absolute value is taken after the maximum."""
    t, p = _pair(y_true, y_pred)
    return abs(np.max(t - p))


def median_ae_deviation(y_true, y_pred):
    """It measures the errors from their median instead of from zero."""
    t, p = _pair(y_true, y_pred)
    return stats.median_abs_deviation(t - p)


CASES = {
    "ols_ones_appended": ("ols", "swapped-arguments"),
    "ols_centred": ("ols", "intercept"),
    "ols_column_by_column": ("ols", ""),
    "ols_normal_equations": ("ols", "cancellation"),
    "ols_standard_errors": ("ols", "degrees-of-freedom"),
    "ols_p_values": ("ols", "one-sided"),
    "ols_intervals": ("ols", "wrong-distribution"),
    "ols_adjusted_r2": ("ols", "degrees-of-freedom"),
    "ols_f_statistic": ("ols", "degrees-of-freedom"),
    "ols_sigma": ("ols", ""),
    "ols_weighted_rows": ("ols", "weights"),
    "ols_optional_intercept": ("ols", "degrees-of-freedom"),
    "ols_robust": ("ols", ""),
    "ols_clustered": ("ols", ""),
    "line_from_numpy_moments": ("line", "degrees-of-freedom"),
    "line_from_correlation": ("line", "swapped-arguments"),
    "line_by_hand": ("line", "intercept"),
    "line_from_solver": ("line", "swapped-arguments"),
    "line_from_sums": ("line", "cancellation"),
    "line_trend": ("line", ""),
    "line_for_report": ("line", "rounding"),
    "r2_from_correlation": ("r2", "squared-correlation"),
    "r2_about_predictions": ("r2", ""),
    "r2_explained_share": ("r2", "explained-variance"),
    "r2_from_mse": ("r2", "degrees-of-freedom"),
    "r2_guarded": ("r2", "regularisation"),
    "rmse_from_norm": ("rmse", ""),
    "rmse_from_spread": ("rmse", "explained-variance"),
    "rmse_elementwise": ("rmse", ""),
    "mse_cost": ("mse", ""),
    "mse_one_liner": ("mse", ""),
    "mse_skipping_gaps": ("mse", "missing-values"),
    "sse_by_loop": ("sse", "dropped-rows"),
    "sse_from_norm": ("sse", ""),
    "mae_one_liner": ("mae", ""),
    "mae_of_magnitudes": ("mae", ""),
    "knn_skipping_self": ("knn", "wrong-neighbours"),
    "knn_top_k": ("knn", "wrong-neighbours"),
    "knn_absolute_distance": ("knn", "wrong-neighbours"),
    "knn_preallocated": ("knn", "integer-arithmetic"),
    "mean_running": ("mean", "degrees-of-freedom"),
    "mean_of_values": ("mean", "dropped-rows"),
    "mean_with_weights": ("mean", "weights"),
    "variance_default": ("variance", "degrees-of-freedom"),
    "variance_by_hand": ("variance", ""),
    "variance_online": ("variance", ""),
    "sd_of_sample": ("sd", ""),
    "sd_with_ddof": ("sd", "degrees-of-freedom"),
    "sd_single_precision": ("sd", "precision"),
    "covariance_from_matrix": ("covariance", ""),
    "covariance_from_means": ("covariance", "degrees-of-freedom"),
    "correlation_cosine": ("correlation", "intercept"),
    "correlation_from_cov": ("correlation", "degrees-of-freedom"),
    "correlation_from_r2": ("correlation", "sign"),
    "mape_percent": ("mape", ""),
    "mape_of_forecast": ("mape", "swapped-arguments"),
    "msle_plain_log": ("msle", ""),
    "explained_variance_ratio": ("explained_variance", ""),
    "max_error_signed": ("max_error", "sign"),
    "median_ae_deviation": ("median_ae", ""),
}
