"""Careful rolling, streaming, weighted and many-column code, written with the probes in view."""

from collections import deque

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def floats(*arrays):
    arrays = [np.ravel(np.array(array, dtype=float)) for array in arrays]
    if len({len(array) for array in arrays}) > 1:
        raise ValueError("the lengths differ")
    return arrays


def centred_windows(values, window):
    """Measured from each window's first value, so that a constant window gives exact zeros."""
    windows = sliding_window_view(values, window)
    moved = windows - windows[:, :1]
    return moved - moved.mean(axis=1, keepdims=True)


def rolling_mae(y_true, y_pred, window):
    y_true, y_pred = floats(y_true, y_pred)
    return sliding_window_view(np.abs(y_true - y_pred), window).mean(axis=1)


def rolling_variance(x, window, ddof=1):
    (x,) = floats(x)
    squares = (centred_windows(x, window) ** 2).sum(axis=1)
    return np.append(np.full(window - 1, np.nan), squares / (window - ddof or np.nan))


def rolling_line(xs, ys, window):
    xs, ys = floats(xs, ys)
    dx, dy = centred_windows(xs, window), centred_windows(ys, window)
    slopes = (dx * dy).sum(axis=1) / (dx * dx).sum(axis=1)
    x_mean, y_mean = (sliding_window_view(each, window).mean(axis=1) for each in (xs, ys))
    return slopes, y_mean - slopes * x_mean


def least_squares(X, y):
    if not (np.isfinite(X).all() and np.isfinite(y).all() and np.ptp(X, axis=0).all()):
        return np.full(X.shape[1] + 1, np.nan)
    centre, spread = X.mean(axis=0), X.std(axis=0)
    columns = np.insert((X - centre) / spread, 0, 1.0, axis=1)
    level, *slopes = np.linalg.lstsq(columns, y - y.mean())[0]
    slopes = slopes / spread
    return np.append(y.mean() + level - centre @ slopes, slopes)


def rolling_ols(X, y, window):
    X = np.array(X, dtype=float)
    y, _ = floats(y, X[:, 0])
    rows = [least_squares(X[i : i + window], y[i : i + window]) for i in range(len(y) - window + 1)]
    return [None] * (window - 1) + rows


class LatestRmse:
    """`compute` gives the latest window alone."""

    def __init__(self, window):
        self.errors = deque(maxlen=window)

    def update(self, y_true, y_pred):
        self.errors.extend(np.subtract(*floats(y_true, y_pred)).tolist())

    def compute(self):
        return (sum(error * error for error in self.errors) / len(self.errors)) ** 0.5


class Moments:
    """Chan's pairwise update of the weight, the means and the centred cross products."""

    def __init__(self):
        self.weight, self.means, self.products = 0.0, 0.0, 0.0

    def add(self, weight, means, products):
        if weight:
            total, step = self.weight + weight, means - self.means
            between = np.outer(step, step) * (self.weight * weight / total)
            self.products = self.products + products + between
            self.weight, self.means = total, self.means + step * (weight / total)

    def add_rows(self, rows, weights):
        rows, weights = rows[weights > 0], weights[weights > 0]
        if len(rows):
            means = rows[0] + weights @ (rows - rows[0]) / weights.sum()
            self.add(weights.sum(), means, (weights * (rows - means).T) @ (rows - means))

    def merge(self, other):
        self.add(other.weight, other.means, other.products)


class MergingLine(Moments):
    def update(self, xs, ys):
        self.add_rows(np.column_stack(floats(xs, ys)), np.ones(len(xs)))

    def compute(self):
        slope = self.products[0, 1] / self.products[0, 0]
        return slope, self.means[1] - slope * self.means[0]


class PredictionsFirstR2(Moments):
    def __init__(self):
        super().__init__()
        self.sse = 0.0

    def update(self, preds, target, sample_weight=None):
        given = np.ones(len(target)) if sample_weight is None else sample_weight
        preds, target, weights = floats(preds, target, given)
        self.add_rows(target[:, None], weights)
        self.sse += weights @ (target - preds) ** 2

    def merge(self, other):
        merged = type(self)()
        for part in (self, other):
            Moments.merge(merged, part)
            merged.sse += part.sse
        return merged

    def compute(self):
        return 1 - self.sse / self.products[0, 0]


class Welford:
    """In pure Python."""

    def __init__(self, ddof=1):
        self.ddof, self.n, self.mean, self.squares = ddof, 0, 0.0, 0.0

    def update(self, x):
        for value in floats(x)[0].tolist():
            self.n += 1
            step = value - self.mean
            self.mean += step / self.n
            self.squares += step * (value - self.mean)

    def merge(self, other):
        if other.n:
            n, step = self.n + other.n, other.mean - self.mean
            self.squares += other.squares + step * step * self.n * other.n / n
            self.n, self.mean = n, self.mean + step * (other.n / n)

    def compute(self):
        return self.squares / (self.n - self.ddof) if self.n > self.ddof else float("nan")


def column_sums(y_true, y_pred, weights):
    """For each column: the weighted sums of squares of the errors and of the truth."""
    y_true, y_pred = np.array(y_true, dtype=float), np.array(y_pred, dtype=float)
    if y_true.shape != y_pred.shape:
        raise ValueError("the shapes differ")
    weights = np.ones(len(y_true)) if weights is None else np.array(weights, dtype=float)
    moved = y_true - y_true[weights.argmax()]
    centred = moved - weights @ moved / weights.sum()
    return weights @ (y_true - y_pred) ** 2, weights @ centred**2


def r2_by_column(y_true, y_pred, weights=None):
    errors, spread = column_sums(y_true, y_pred, weights)
    return 1 - errors / spread


def r2_weighted_by_variance(y_true, y_pred, weights=None):
    errors, spread = column_sums(y_true, y_pred, weights)
    return 1 - errors.sum() / spread.sum()


def rmse_of_all_cells(y_true, y_pred):
    return np.sqrt(column_sums(y_true, y_pred, None)[0].mean() / len(y_true))


CASES = {
    "rolling_mae": ("mae", None),
    "rolling_variance": ("variance", None),
    "rolling_line": ("line", None),
    "rolling_ols": ("ols", None),
    "LatestRmse": ("rmse", None),
    "MergingLine": ("line", None),
    "PredictionsFirstR2": ("r2", None),
    "Welford": ("variance", None),
    "r2_by_column": ("r2", None, {"outputs": 2}),
    "r2_weighted_by_variance": ("r2", None, {"outputs": 3}),
    "rmse_of_all_cells": ("rmse", None, {"outputs": 2}),
}
