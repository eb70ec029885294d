"""Carefully written weighted, rolling, streaming and multi-output code."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def _pair(a, b):
    a, b = np.array(a, dtype=float), np.array(b, dtype=float)
    if a.shape != b.shape or a.size == 0:
        raise ValueError("expected two non-empty arrays of one shape")
    return a, b


def _weights(weights, n):
    w = np.ones(n) if weights is None else np.array(weights, dtype=float)
    if w.shape != (n,) or not np.isfinite(w).all() or (w < 0).any():
        raise ValueError("expected one finite, non-negative weight per row")
    return w


def _centred(a, axis):
    shifted = a - np.median(a, axis=axis, keepdims=True)
    return shifted - shifted.mean(axis=axis, keepdims=True)


def weighted_r2(y_true, y_pred, sample_weight=None):
    t, p = _pair(y_true, y_pred)
    if t.ndim != 1:
        raise ValueError("expected vectors")
    w = _weights(sample_weight, len(t))
    if not w.any():
        raise ValueError("all weights are zero")
    t, p, w = t[w > 0], p[w > 0], w[w > 0] / w.max()
    d = t - t[np.argmax(w)]
    d -= np.average(d, weights=w)
    total = math.fsum(w * d**2)
    return 1 - math.fsum(w * (t - p) ** 2) / total if total else math.nan


def rolling_variance(x, window, ddof=1):
    windows = sliding_window_view(np.array(x, dtype=float), window)
    if window <= ddof:
        return np.full(len(windows), np.nan)
    return (_centred(windows, 1) ** 2).sum(axis=1) / (window - ddof)


def rolling_line(xs, ys, window):
    x, y = (sliding_window_view(v, window) for v in _pair(xs, ys))
    dx, dy = _centred(x, 1), _centred(y, 1)
    sxx = (dx * dx).sum(axis=1)
    slopes = (dx * dy).sum(axis=1) / np.where(sxx > 0, sxx, np.nan)
    pad = np.full(window - 1, np.nan)
    return np.r_[pad, slopes], np.r_[pad, y.mean(axis=1) - slopes * x.mean(axis=1)]


class RunningMAE:
    def __init__(self):
        self.errors, self.weights = [], []

    def update(self, y_true, y_pred, weights=None):
        t, p = _pair(y_true, y_pred)
        if t.ndim != 1:
            raise ValueError("expected vectors")
        w = _weights(weights, len(t))
        self.errors.append(math.fsum((w * np.abs(t - p))[w > 0]))
        self.weights.append(math.fsum(w))

    def compute(self):
        total = math.fsum(self.weights)
        return math.fsum(self.errors) / total if total else math.nan


class ShardedCorrelation:
    """Pairwise updates, with each mean held as an anchor plus a small remainder."""

    def __init__(self):
        self.n = 0
        self.anchor, self.rest, self.scatter = np.zeros(2), np.zeros(2), np.zeros((2, 2))

    def _absorb(self, n, anchor, rest, scatter):
        if n == 0:
            return
        if self.n == 0:
            self.n, self.anchor, self.rest, self.scatter = n, anchor, rest, scatter
            return
        total = self.n + n
        delta = (anchor - self.anchor) + (rest - self.rest)
        self.scatter = self.scatter + scatter + np.outer(delta, delta) * (self.n * n / total)
        self.rest = self.rest + delta * (n / total)
        self.n = total

    def update(self, x, y):
        x, y = _pair(x, y)
        if x.ndim != 1:
            raise ValueError("expected vectors")
        rows = np.column_stack([x, y])
        anchor = np.median(rows, axis=0)
        rest = (rows - anchor).mean(axis=0)
        d = rows - anchor - rest
        self._absorb(len(rows), anchor, rest, d.T @ d)

    def merge(self, other):
        self._absorb(other.n, other.anchor, other.rest, other.scatter)

    def compute(self):
        sx, sy = np.sqrt(np.diag(self.scatter))
        if not (sx > 0 and sy > 0):
            return math.nan
        return float(np.clip(self.scatter[0, 1] / sx / sy, -1, 1))


class ShardedOLS:
    """Keeps the triangular factor of [1, X, y], measured from the first row seen."""

    def __init__(self):
        self.origin, self.factor = None, None

    def _absorb(self, origin, block):
        if self.factor is None:
            self.origin = origin
        else:
            moved = block + np.outer(block[:, 0], np.r_[0.0, origin - self.origin])
            block = np.vstack([self.factor, moved])
        self.factor = np.linalg.qr(block, mode="r")

    def update(self, X, y):
        X, y = np.array(X, dtype=float), np.array(y, dtype=float)
        if y.ndim != 1 or len(X) != len(y):
            raise ValueError("expected one outcome per row")
        rows = np.column_stack([X, y])
        if not np.isfinite(rows).all():
            raise ValueError("values must be finite")
        self._absorb(rows[0], np.column_stack([np.ones(len(rows)), rows - rows[0]]))

    def merge(self, other):
        out = ShardedOLS()
        for part in (self, other):
            if part.factor is not None:
                out._absorb(part.origin, part.factor)
        return out

    def compute(self):
        if self.factor is None or len(self.factor) < len(self.origin):
            raise ValueError("too few rows")
        k = len(self.origin)
        R, z = self.factor[:k, :k], self.factor[:k, k]
        scale = np.linalg.norm(R, axis=0)
        if not scale.all() or np.linalg.cond(R / scale) > 1e13:
            raise ValueError("the columns are dependent")
        b = np.linalg.solve(R, z)
        b[0] += self.origin[-1] - self.origin[:-1] @ b[1:]
        return b


def explained_variance_by_target(y_true, y_pred):
    t, p = _pair(y_true, y_pred)
    total = (_centred(t, 0) ** 2).sum(axis=0)
    unexplained = ((_centred(t, 0) - _centred(p, 0)) ** 2).sum(axis=0)
    return 1 - unexplained / np.where(total > 0, total, np.nan)


CASES = {
    "weighted_r2": ("r2", None),
    "rolling_variance": ("variance", None),
    "rolling_line": ("line", None),
    "RunningMAE": ("mae", None),
    "ShardedCorrelation": ("correlation", None),
    "ShardedOLS": ("ols", None),
    "explained_variance_by_target": ("explained_variance", None, {"outputs": 2}),
}
