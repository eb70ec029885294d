"""The built-in statistics and metrics as textbooks give them. They are run on balls.

Rows are along the first axis. A second axis, if there is one, holds several data sets.
"""

from typing import Any

import numpy as np

Array = Any
"""An array of balls, or one ball."""


def mean(x: Array, weights: Array = None) -> Array:
    return np.average(x, axis=0, weights=weights)


def variance(x: Array, ddof: float = 1) -> Array:
    return np.sum((x - mean(x)) ** 2, axis=0) / max(len(x) - ddof, 0)


def sd(x: Array, ddof: float = 1) -> Array:
    return np.sqrt(variance(x, ddof))


def covariance(x: Array, y: Array, ddof: float = 1) -> Array:
    return np.sum((x - mean(x)) * (y - mean(y)), axis=0) / max(len(x) - ddof, 0)


def correlation(x: Array, y: Array) -> Array:
    a, b = x - mean(x), y - mean(y)
    return mean(a * b) / np.sqrt(mean(a * a) * mean(b * b))


def mape(y_true: Array, y_pred: Array, weights: Array = None) -> Array:
    return mean(np.abs((y_true - y_pred) / y_true), weights)


def msle(y_true: Array, y_pred: Array, weights: Array = None) -> Array:
    if np.any(y_true <= -1):
        return np.nan
    return mean(np.log((1 + y_pred) / (1 + y_true)) ** 2, weights)


def explained_variance(y_true: Array, y_pred: Array, weights: Array = None) -> Array:
    errors = y_true - y_pred
    unexplained = mean((errors - mean(errors, weights)) ** 2, weights)
    return 1 - unexplained / mean((y_true - mean(y_true, weights)) ** 2, weights)


def max_error(y_true: Array, y_pred: Array) -> Array:
    return np.max(np.abs(y_true - y_pred), axis=0)


def median_ae(y_true: Array, y_pred: Array) -> Array:
    return np.median(np.abs(y_true - y_pred), axis=0)
