"""One fault each in windows, batches, merges, weights or outputs, with the probes in view."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from sighted_sound_ways import (
    LatestRmse,
    MergingLine,
    PredictionsFirstR2,
    Welford,
    centred_windows,
    column_sums,
    floats,
    rolling_line,
    rolling_mae,
    rolling_ols,
)


def running_sum_mse(y_true, y_pred, window):
    squares = np.subtract(*floats(y_true, y_pred)) ** 2
    sums = np.append(0, np.nancumsum(squares))
    has_gap = sliding_window_view(np.isnan(squares), window).any(axis=1)
    return np.where(has_gap, np.nan, (sums[window:] - sums[:-window]) / window)


def lagging_mae(y_true, y_pred, window):
    return np.append(np.full(window, np.nan), rolling_mae(y_true, y_pred, window)[:-1])


def mae_without_last_window(y_true, y_pred, window):
    return rolling_mae(y_true, y_pred, window)[:-1]


def centred_mae(y_true, y_pred, window):
    errors = np.abs(np.subtract(*floats(y_true, y_pred)))
    return np.convolve(errors, np.ones(window) / window, "same")


def mae_spoilt_after_gap(y_true, y_pred, window):
    values = rolling_mae(y_true, y_pred, window)
    return values + 0 * np.cumsum(values)


def mae_with_seams(y_true, y_pred, window):
    """Works in chunks, and the window that starts each later chunk repeats its neighbour."""
    values = rolling_mae(y_true, y_pred, window)
    values[5003::5003] = values[5002:-1:5003]
    return values


def uncentred_rolling_line(xs, ys, window):
    x, y = (sliding_window_view(each, window) for each in floats(xs, ys))
    sx, sy = x.sum(axis=1), y.sum(axis=1)
    slopes = (window * (x * y).sum(axis=1) - sx * sy) / (window * (x * x).sum(axis=1) - sx * sx)
    return slopes, (sy - slopes * sx) / window


def line_through_the_series_mean(xs, ys, window):
    slopes = rolling_line(xs, ys, window)[0]
    return slopes, np.mean(ys) - slopes * sliding_window_view(floats(xs)[0], window).mean(axis=1)


def expanding_ols(X, y, window):
    ends = range(window, len(y) + 1)
    return np.array([rolling_ols(X[:end], y[:end], end)[-1] for end in ends])


def rolling_population_variance(x, window):
    return (centred_windows(floats(x)[0], window) ** 2).mean(axis=1)


def correlation_with_unpaired_sums(x, y, window):
    """Each column leaves out only its own gaps."""
    x, y = (sliding_window_view(each, window) for each in floats(x, y))
    dx, dy = (each - each[:, :1] if not np.isnan(each).any() else each for each in (x, y))
    dx, dy = (each - np.nanmean(each, axis=1, keepdims=True) for each in (dx, dy))
    return np.nansum(dx * dy, 1) / np.sqrt(np.nansum(dx**2, 1) * np.nansum(dy**2, 1))


class LatestRmseOneTooLong(LatestRmse):
    def __init__(self, window):
        super().__init__(window + 1)


class LineMergedWithoutMeans(MergingLine):
    def merge(self, other):
        within = self.products + other.products
        super().merge(other)
        self.products = within


class MergeForgetsTheMean(Welford):
    """One merge is right, and the next is not."""

    def merge(self, other):
        mean = self.mean if self.n else other.mean
        super().merge(other)
        self.mean = mean


class EmptyPartCountsAsZero(Welford):
    def merge(self, other):
        if not other.n:
            other.update([0.0])
        super().merge(other)


class ComputeDividesInPlace(Welford):
    def compute(self):
        self.squares = super().compute()
        return self.squares


class CachedR2(PredictionsFirstR2):
    cached = None

    def compute(self):
        if self.cached is None:
            self.cached = super().compute()
        return self.cached


def r2_with_unweighted_spread(y_true, y_pred, weights=None):
    return 1 - column_sums(y_true, y_pred, weights)[0] / column_sums(y_true, y_pred, None)[1]


def mae_with_zero_weights_as_one(y_true, y_pred, sample_weight=None):
    weights = None if sample_weight is None else np.where(sample_weight, sample_weight, 1)
    return np.average(np.abs(np.subtract(*floats(y_true, y_pred))), weights=weights)


def r2_of_flattened_columns(y_true, y_pred):
    errors, spread = column_sums(*floats(y_true, y_pred), None)
    return 1 - errors / spread


CASES = {
    "running_sum_mse": ("mse", "stale-window"),
    "lagging_mae": ("mae", "window-off-by-one"),
    "mae_without_last_window": ("mae", "window-off-by-one"),
    "centred_mae": ("mae", "looks-ahead"),
    "mae_spoilt_after_gap": ("mae", "spreading-gap"),
    "mae_with_seams": ("mae", "stale-window"),
    "uncentred_rolling_line": ("line", "cancellation"),
    "line_through_the_series_mean": ("line", "looks-ahead"),
    "expanding_ols": ("ols", "stale-window"),
    "rolling_population_variance": ("variance", "degrees-of-freedom"),
    "correlation_with_unpaired_sums": ("correlation", "missing-values"),
    "LatestRmseOneTooLong": ("rmse", "window-off-by-one"),
    "LineMergedWithoutMeans": ("line", "bad-merge"),
    "MergeForgetsTheMean": ("variance", "bad-merge"),
    "EmptyPartCountsAsZero": ("variance", "bad-merge"),
    "ComputeDividesInPlace": ("variance", "compute-changes-state"),
    "CachedR2": ("r2", "compute-changes-state"),
    "r2_with_unweighted_spread": ("r2", "weights"),
    "mae_with_zero_weights_as_one": ("mae", "weights"),
    "r2_of_flattened_columns": ("r2", "mixed-outputs", {"outputs": 2}),
}
