"""Weighted, rolling, streaming and multi-output code, each with one fault."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def _pair(a, b):
    a, b = np.array(a, dtype=float), np.array(b, dtype=float)
    if a.shape != b.shape:
        raise ValueError("shapes differ")
    return a, b


def _weights(weights, n):
    w = np.ones(n) if weights is None else np.array(weights, dtype=float)
    if w.shape != (n,):
        raise ValueError("one weight per row is needed")
    return w


def _line(x, y):
    dx = x - x.mean()
    slope = dx @ (y - y.mean()) / (dx @ dx)
    return slope, y.mean() - slope * x.mean()


def _ols(X, y):
    centre = X.mean(axis=0)
    Z = X - centre
    scale = np.linalg.norm(Z, axis=0)
    scale[scale == 0] = 1
    b = np.linalg.lstsq(Z / scale, y - y.mean(), rcond=None)[0] / scale
    return np.r_[y.mean() - centre @ b, b]


def weighted_mean(x, weights=None):
    x = np.array(x, dtype=float)
    w = _weights(weights, len(x))
    w[w <= 0] = 1.0
    return float(np.average(x, weights=w))


def weighted_r2(y_true, y_pred, sample_weight=None):
    t, p = _pair(y_true, y_pred)
    w = _weights(sample_weight, len(t))
    return float(1 - w @ (t - p) ** 2 / (w @ (t - t.mean()) ** 2))


def weighted_mae(y_true, y_pred, weights=None):
    t, p = _pair(y_true, y_pred)
    w = _weights(weights, len(t))
    return float(w @ np.abs(t - p) / max(w.sum(), 1.0))


def weighted_line(xs, ys, weights=None):
    x, y = _pair(xs, ys)
    w = _weights(weights, len(x))
    centre = x.mean()
    slope, level = np.polyfit(x - centre, y, 1, w=w)
    return slope, level - slope * centre


def rolling_mean(x, window):
    totals = np.r_[0.0, np.cumsum(np.array(x, dtype=float))]
    return (totals[window:] - totals[:-window]) / window


def rolling_sd(x, window):
    x = np.array(x, dtype=float)
    out = np.full(len(x), np.nan)
    for i in range(window - 1, len(x)):
        out[i] = x[max(0, i - window) : i + 1].std(ddof=1)
    return out


def rolling_line(xs, ys, window):
    x, y = _pair(xs, ys)
    slopes = np.array(
        [_line(x[i : i + window], y[i : i + window])[0] for i in range(len(x) - window + 1)]
    )
    return slopes, sliding_window_view(y, window).mean(axis=1) - slopes * x.mean()


def rolling_ols(X, y, window):
    X, y = np.array(X, dtype=float), np.array(y, dtype=float)
    if len(X) != len(y):
        raise ValueError("lengths differ")
    out = np.full((len(y), X.shape[1] + 1), np.nan)
    for end in range(window, len(y)):
        out[end - 1] = _ols(X[end - window : end], y[end - window : end])
    return out


class RunningRMSE:
    def __init__(self):
        self.total = 0.0
        self.rows = 0

    def update(self, y_true, y_pred):
        t, p = _pair(y_true, y_pred)
        self.total += len(t) * math.sqrt(np.mean((t - p) ** 2))
        self.rows += len(t)

    def compute(self):
        return self.total / self.rows


class RunningVariance:
    def __init__(self, ddof=1):
        self.ddof = ddof
        self.n, self.mean, self.m2 = 0, 0.0, 0.0

    def update(self, x):
        x = np.array(x, dtype=float)
        m = len(x)
        delta = x.mean() - self.mean
        self.m2 += x.var(ddof=1) * (m - 1) + delta**2 * self.n * m / (self.n + m)
        self.n += m
        self.mean += delta * m / self.n

    def compute(self):
        return self.m2 / (self.n - self.ddof) if self.n > self.ddof else math.nan


class RunningMedianError:
    errors = []  # noqa: RUF012

    def update(self, y_true, y_pred):
        t, p = _pair(y_true, y_pred)
        self.errors.extend(np.abs(t - p))

    def compute(self):
        return float(np.median(self.errors))


class ShardedCovariance:
    def __init__(self):
        self.n, self.mx, self.my, self.c = 0, 0.0, 0.0, 0.0

    def update(self, x, y):
        for a, b in zip(*_pair(x, y), strict=True):
            self.n += 1
            dx = a - self.mx
            self.mx += dx / self.n
            self.my += (b - self.my) / self.n
            self.c += dx * (b - self.my)

    def merge(self, other):
        if other.n == 0:
            return
        n = self.n + other.n
        dx, dy = other.mx - self.mx, other.my - self.my
        self.c += other.c + dx * dy * self.n * other.n / n
        self.mx += dx * other.n / n
        self.my += dy * self.n / n
        self.n = n

    def compute(self):
        return self.c / (self.n - 1) if self.n > 1 else math.nan


class ShardedMean:
    def __init__(self):
        self.n, self.mean = 0, math.nan

    def update(self, x):
        x = np.array(x, dtype=float)
        before = self.mean * self.n if self.n else 0.0
        self.n += len(x)
        self.mean = (before + x.sum()) / self.n

    def merge(self, other):
        out = ShardedMean()
        out.n = self.n + other.n
        if out.n:
            out.mean = (self.mean * self.n + other.mean * other.n) / out.n
        return out

    def compute(self):
        return self.mean


class ShardedOLS:
    def __init__(self):
        self.n, self.mean, self.scatter = 0, 0.0, 0.0

    def update(self, X, y):
        rows = np.column_stack([X, y]).astype(float)
        mean = rows.mean(axis=0)
        delta = mean - self.mean
        n = self.n + len(rows)
        between = np.outer(delta, delta) * self.n * len(rows) / n
        self.scatter = self.scatter + (rows - mean).T @ (rows - mean) + between
        self.mean = self.mean + delta * len(rows) / n
        self.n = n

    def merge(self, other):
        if other.n:
            n = self.n + other.n
            self.mean = self.mean + (other.mean - self.mean) * other.n / n
            self.scatter = self.scatter + other.scatter
            self.n = n
        return self

    def compute(self):
        b = np.linalg.solve(self.scatter[:-1, :-1], self.scatter[:-1, -1])
        return np.r_[self.mean[-1] - self.mean[:-1] @ b, b]


def r2_by_target(y_true, y_pred):
    t, p = _pair(y_true, y_pred)
    return 1 - ((t - p) ** 2).sum(axis=0) / ((t - t.mean()) ** 2).sum(axis=0)


def mse_all_targets(y_true, y_pred):
    t, p = _pair(y_true, y_pred)
    return float(((t - p) ** 2).sum() / len(t))


CASES = {
    # A weight of zero is treated as a weight of one.
    "weighted_mean": ("mean", "weights"),
    # The total sum of squares is taken about the unweighted mean.
    "weighted_r2": ("r2", "weights"),
    # The divisor is floored at 1, so weights with a small sum shrink it.
    "weighted_mae": ("mae", "weights"),
    # polyfit squares the weights, which are passed without a root.
    "weighted_line": ("line", "weights"),
    # A gap or huge value in the running total spoils all later windows.
    "rolling_mean": ("mean", "stale-window"),
    # Every window after the first holds one row too many.
    "rolling_sd": ("sd", "window-off-by-one"),
    # Intercepts use the whole series' mean of x, not the window's.
    "rolling_line": ("line", "looks-ahead"),
    # The loop stops early and leaves the last window as NaN.
    "rolling_ols": ("ols", "window-off-by-one"),
    # It averages the batches' RMSEs instead of their squared errors.
    "RunningRMSE": ("rmse", "batch-average"),
    # A batch of one row turns the state into NaN.
    "RunningVariance": ("variance", ""),
    # All instances share one list of errors.
    "RunningMedianError": ("median_ae", "keeps-state"),
    # merge moves the mean of y by the wrong part's share.
    "ShardedCovariance": ("covariance", "bad-merge"),
    # Merging with an empty part gives NaN.
    "ShardedMean": ("mean", "bad-merge"),
    # merge omits the scatter between the two parts' means.
    "ShardedOLS": ("ols", "bad-merge"),
    # Each column is compared with the grand mean of all the columns.
    "r2_by_target": ("r2", "mixed-outputs", {"outputs": 2}),
    # The sum over all cells is divided by the rows only.
    "mse_all_targets": ("mse", "", {"outputs": 2}),
}
