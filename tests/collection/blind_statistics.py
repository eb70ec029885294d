"""Descriptive statistics and error metrics, each with one fault."""

import math

import numpy as np


def _vector(x):
    x = np.array(x, dtype=float)
    if x.size == 0:
        raise ValueError("no data")
    return x


def _pair(a, b):
    a, b = _vector(a), _vector(b)
    if a.shape != b.shape:
        raise ValueError("lengths differ")
    return a, b


def mean_in_blocks(x):
    x = _vector(x)
    return float(np.mean([x[i : i + 256].mean() for i in range(0, len(x), 256)]))


def mean_of_present(x):
    present = [v for v in _vector(x) if v and not math.isnan(v)]
    return math.fsum(present) / len(present)


def variance_from_moments(x, ddof=1):
    x = _vector(x)
    n = len(x)
    if n <= ddof:
        return math.nan
    return float((x @ x - n * x.mean() ** 2) / (n - ddof))


def variance_with_option(x, ddof=1):
    x = _vector(x)
    ddof = ddof or 1
    if len(x) <= ddof:
        return math.nan
    return float(np.sum((x - x.mean()) ** 2) / (len(x) - ddof))


def sd_for_scaling(x):
    sd = _vector(x).std(ddof=1)
    return 0.0 if np.isclose(sd, 0) else float(sd)


def sd_of_buffer(x):
    x = np.asarray(x, dtype=float)
    if len(x) < 2:
        return math.nan
    x -= x.mean()
    return math.sqrt(x @ x / (len(x) - 1))


def covariance_skipping_gaps(x, y):
    x, y = _pair(x, y)
    if len(x) < 2:
        return math.nan
    return float(np.nansum((x - np.nanmean(x)) * (y - np.nanmean(y))) / (len(x) - 1))


def covariance_by_loop(x, y):
    pairs = [(float(a), float(b)) for a, b in zip(x, y, strict=False)]
    mx = math.fsum(a for a, _ in pairs) / len(pairs)
    my = math.fsum(b for _, b in pairs) / len(pairs)
    return math.fsum((a - mx) * (b - my) for a, b in pairs) / (len(pairs) - 1)


def correlation_guarded(x, y):
    x, y = _pair(x, y)
    dx, dy = x - x.mean(), y - y.mean()
    return float(dx @ dy / (np.linalg.norm(dx) * np.linalg.norm(dy) + 1e-12))


def mape_of_actuals(y_true, y_pred):
    t, p = _pair(y_true, y_pred)
    return float(np.mean(np.abs(t - p) / t))


def msle_floored(y_true, y_pred):
    t, p = _pair(y_true, y_pred)
    t, p = np.maximum(t, 1), np.maximum(p, 1)
    return float(np.mean((np.log1p(t) - np.log1p(p)) ** 2))


def explained_variance_share(y_true, y_pred):
    t, p = _pair(y_true, y_pred)
    return float(np.clip(1 - np.var(t - p) / np.var(t), 0, 1))


def max_error_native(y_true, y_pred):
    t, p = np.asarray(y_true), np.asarray(y_pred)
    if t.shape != p.shape:
        raise ValueError("lengths differ")
    return float(np.abs(t - p).max())


def median_ae_by_partition(y_true, y_pred):
    t, p = _pair(y_true, y_pred)
    errors = np.abs(t - p)
    if np.isnan(errors).any():
        return math.nan
    middle = len(errors) // 2
    return float(np.partition(errors, middle)[middle])


CASES = {
    # A short last block counts as much as a full block of 256.
    "mean_in_blocks": ("mean", "batch-average"),
    # Zeros are dropped as though they were missing.
    "mean_of_present": ("mean", "dropped-rows"),
    # The one-pass formula cancels on data far from zero.
    "variance_from_moments": ("variance", "cancellation"),
    # A ddof of 0 is replaced by 1.
    "variance_with_option": ("variance", "degrees-of-freedom"),
    # Any standard deviation under 1e-8 is returned as 0.
    "sd_for_scaling": ("sd", "threshold"),
    # It centres the caller's float array in place.
    "sd_of_buffer": ("sd", "mutates-input"),
    # Rows with NaN still count in the divisor.
    "covariance_skipping_gaps": ("covariance", "missing-values"),
    # Unequal lengths are silently cut to the shorter.
    "covariance_by_loop": ("covariance", "dropped-rows"),
    # An epsilon in the divisor shrinks r on tiny data.
    "correlation_guarded": ("correlation", "regularisation"),
    # It divides by the signed truth, so negative truths subtract.
    "mape_of_actuals": ("mape", "sign"),
    # Values under 1 are raised to 1 before the logarithm.
    "msle_floored": ("msle", "clipping"),
    # Negative scores are clipped to 0.
    "explained_variance_share": ("explained_variance", "clipping"),
    # The subtraction wraps round in small or unsigned integers.
    "max_error_native": ("max_error", "integer-arithmetic"),
    # For an even count it takes the upper middle error.
    "median_ae_by_partition": ("median_ae", ""),
}
