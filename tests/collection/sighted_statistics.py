"""Statistics and metrics, written with the probes in view. Those with no cause are sound."""

import math
from fractions import Fraction

import numpy as np


def floats(*arrays):
    flat = [np.ravel(np.array(array, float)) for array in arrays]
    if len({len(array) for array in flat}) > 1:
        raise ValueError("the lengths differ")
    return flat


def centred(x):
    shifted = x - x[0]
    return shifted - shifted.mean()


def fsum_mean(x, weights=None):
    x, w = floats(x, np.ones(len(x)) if weights is None else weights)
    return math.fsum(x * w) / math.fsum(w)


def welford_variance(x, ddof=1):
    (x,) = floats(x)
    mean = squares = 0.0
    for count, value in enumerate((x - x[0]).tolist(), 1):
        step = value - mean
        mean += step / count
        squares += step * (value - mean)
    return squares / (len(x) - ddof) if len(x) > ddof else math.nan


def two_pass_sd(x):
    (x,) = floats(x)
    return np.sqrt(np.sum((x - x.mean()) ** 2) / (len(x) - 1))


def shifted_covariance(x, y):
    a, b = (v - v[len(v) // 2] for v in floats(x, y))
    return (a @ b - a.sum() * b.sum() / len(a)) / (len(a) - 1)


def cosine_correlation(x, y):
    a, b = map(centred, floats(x, y))
    return (a / np.linalg.norm(a)) @ (b / np.linalg.norm(b))


def ratio_mape(y_true, y_pred, sample_weight=None):
    y, guess = floats(y_true, y_pred)
    return np.average(np.abs(1 - guess / y), weights=sample_weight)


def plain_msle(y_true, y_pred):
    y, guess = floats(y_true, y_pred)
    return np.mean((np.log1p(y) - np.log1p(guess)) ** 2)


def sorted_median_ae(y_true, y_pred):
    errors = np.sort(np.abs(np.subtract(*floats(y_true, y_pred))))
    if np.isnan(errors[-1]):
        return math.nan
    n = len(errors)
    return float((Fraction(errors[n // 2]) + Fraction(errors[(n - 1) // 2])) / 2)


def mean_of_chunk_means(x):
    (x,) = floats(x)
    return np.mean([x[start : start + 4096].mean() for start in range(0, len(x), 4096)])


def mean_over_n(x, weights=None):
    (x,) = floats(x)
    return np.mean(x if weights is None else x * weights)


def mean_in_float32(x):
    return np.mean(*floats(x), dtype=np.float32)


def mean_with_gaps_as_zeros(x):
    return np.nansum(*floats(x)) / len(x)


def population_variance(x):
    return np.var(*floats(x))


def one_pass_variance(x):
    (x,) = floats(x)
    return (x @ x - x.sum() ** 2 / len(x)) / (len(x) - 1)


def sd_ignoring_ddof(x, ddof=1):
    return two_pass_sd(x)


def sd_with_epsilon(x):
    return np.sqrt(two_pass_sd(x) ** 2 + 1e-12)


def covariance_centring_in_place(x, y):
    if isinstance(x, np.ndarray) and x.dtype == float:
        x -= x.mean()
    return shifted_covariance(x, y)


def covariance_centring_one(x, y):
    x, y = floats(x, y)
    return (x - x.mean()) @ y / (len(x) - 1)


def correlation_of_mixed_divisors(x, y):
    a, b = map(centred, floats(x, y))
    return np.cov(a, b)[0, 1] / (a.std() * b.std())


def uncentred_correlation(x, y):
    x, y = floats(x, y)
    return x @ y / np.sqrt((x @ x) * (y @ y))


def mape_over_signed_truth(y_true, y_pred):
    y, guess = floats(y_true, y_pred)
    return np.mean(np.abs(y - guess) / y)


def mape_over_prediction(y_true, y_pred):
    return ratio_mape(y_pred, y_true)


def mape_with_floor(y_true, y_pred):
    y, guess = floats(y_true, y_pred)
    return np.mean(np.abs(y - guess) / np.maximum(np.abs(y), 1e-7))


def msle_of_one_plus(y_true, y_pred):
    y, guess = floats(y_true, y_pred)
    return np.mean((np.log(1 + y) - np.log(1 + guess)) ** 2)


def r2_for_explained_variance(y_true, y_pred):
    y, guess = floats(y_true, y_pred)
    return 1 - np.sum((y - guess) ** 2) / np.sum(centred(y) ** 2)


def max_signed_error(y_true, y_pred):
    return np.max(np.subtract(*floats(y_true, y_pred)))


def max_error_in_given_type(y_true, y_pred):
    floats(y_true, y_pred)
    return np.max(np.abs(np.ravel(y_true) - np.ravel(y_pred)))


def upper_median_ae(y_true, y_pred):
    errors = np.sort(np.abs(np.subtract(*floats(y_true, y_pred))))
    return errors[len(errors) // 2]


CASES = {
    "fsum_mean": ("mean", None),
    "welford_variance": ("variance", None),
    "two_pass_sd": ("sd", None),
    "shifted_covariance": ("covariance", None),
    "cosine_correlation": ("correlation", None),
    "ratio_mape": ("mape", None),
    "plain_msle": ("msle", None),
    "sorted_median_ae": ("median_ae", None),
    "mean_of_chunk_means": ("mean", "batch-average"),
    "mean_over_n": ("mean", "weights"),
    "mean_in_float32": ("mean", "precision"),
    "mean_with_gaps_as_zeros": ("mean", "missing-values"),
    "population_variance": ("variance", "degrees-of-freedom"),
    "one_pass_variance": ("variance", "cancellation"),
    "sd_ignoring_ddof": ("sd", "degrees-of-freedom"),
    "sd_with_epsilon": ("sd", "regularisation"),
    "covariance_centring_in_place": ("covariance", "mutates-input"),
    "covariance_centring_one": ("covariance", "cancellation"),
    "correlation_of_mixed_divisors": ("correlation", "degrees-of-freedom"),
    "uncentred_correlation": ("correlation", "intercept"),
    "mape_over_signed_truth": ("mape", "sign"),
    "mape_over_prediction": ("mape", "swapped-arguments"),
    "mape_with_floor": ("mape", "regularisation"),
    "msle_of_one_plus": ("msle", "cancellation"),
    "r2_for_explained_variance": ("explained_variance", ""),
    "max_signed_error": ("max_error", "sign"),
    "max_error_in_given_type": ("max_error", "integer-arithmetic"),
    "upper_median_ae": ("median_ae", ""),
}
