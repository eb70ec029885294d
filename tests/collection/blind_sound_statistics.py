"""Carefully written statistics. A missing value gives NaN or an error."""

import math
from fractions import Fraction

import numpy as np


def _vector(x):
    x = np.array(x, dtype=float)
    if x.ndim != 1 or x.size == 0:
        raise ValueError("expected a non-empty vector")
    if not np.isfinite(x).all():
        raise ValueError("values must be finite")
    return x


def _pair(a, b):
    a, b = _vector(a), _vector(b)
    if len(a) != len(b):
        raise ValueError("lengths differ")
    return a, b


def _centred(x):
    shifted = x - np.median(x)
    return shifted - math.fsum(shifted) / len(x)


def compensated_mean(x):
    x = _vector(x)
    return math.fsum(x) / len(x)


def two_pass_sd(x, ddof=1):
    x = _vector(x)
    if len(x) <= ddof:
        return math.nan
    return math.hypot(*_centred(x)) / math.sqrt(len(x) - ddof)


def exact_covariance(x, y, ddof=1):
    x, y = _pair(x, y)
    n = len(x)
    if n <= ddof:
        return math.nan
    a, b = [Fraction(v) for v in x], [Fraction(v) for v in y]
    products = sum(u * v for u, v in zip(a, b, strict=True))
    return float((products - sum(a) * sum(b) / n) / Fraction(n - ddof))


def unit_vector_correlation(x, y):
    dx, dy = (_centred(v) for v in _pair(x, y))
    nx, ny = math.hypot(*dx), math.hypot(*dy)
    if nx == 0 or ny == 0:
        return math.nan
    return min(1.0, max(-1.0, math.fsum((dx / nx) * (dy / ny))))


def log_ratio_msle(y_true, y_pred):
    t, p = _pair(y_true, y_pred)
    low = np.minimum(t, p)
    if low.min() <= -1:
        raise ValueError("values must exceed -1")
    return math.fsum(np.log1p(np.abs(t - p) / (1 + low)) ** 2) / len(t)


CASES = {
    "compensated_mean": ("mean", None),
    "two_pass_sd": ("sd", None),
    "exact_covariance": ("covariance", None),
    "unit_vector_correlation": ("correlation", None),
    "log_ratio_msle": ("msle", None),
}
