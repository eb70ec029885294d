"""Sound implementations, each with its own algorithm and conventions."""

import heapq
import math
from collections import namedtuple
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

Line = namedtuple("Line", "slope intercept")


def _floats(a, b):
    a, b = np.array(a, dtype=float), np.array(b, dtype=float).ravel()
    if len(a) != len(b):
        raise ValueError("lengths differ")
    if not (np.isfinite(a).all() and np.isfinite(b).all()):
        raise ValueError("missing or infinite values")
    return a, b


def _pairs(a, b):
    return zip(*(v.tolist() for v in _floats(np.ravel(a), b)), strict=True)


def _centre(a, weights=None):
    shift = np.average(a - a[0], axis=0, weights=weights)
    return a - a[0] - shift, a[0] + shift


def _require_full_rank(R, size):
    """Judges against the uncentred column sizes, which set the rounding in the data."""
    if not size.all() or np.linalg.svd(R / size, compute_uv=False)[-1] < 1e-15:
        raise ValueError("dependent columns")


def centred_qr(X, y, weights=None, intercept=True):
    """Follows R: rows of weight zero do not count; R² is uncentred with no intercept."""
    from scipy.special import stdtr

    X, y = _floats(X, y)
    w = np.ones(len(y)) if weights is None else _floats(y, weights)[1]
    if (w < 0).any():
        raise ValueError("negative weights")
    X, y, w = X[w > 0], y[w > 0], w[w > 0]
    size = np.sqrt(w @ X**2)
    if intercept:
        (X, x_mean), (y, y_mean) = _centre(X, w), _centre(y, w)
        X = np.column_stack([np.ones(len(y)), X])
    A, b = X * np.sqrt(w)[:, None], y * np.sqrt(w)
    Q, R = np.linalg.qr(A)
    if len(b) < A.shape[1] or (abs(np.diag(R)) <= 1e-13 * np.linalg.norm(A, axis=0)).any():
        raise ValueError("dependent columns")
    _require_full_rank(R[-len(size) :, -len(size) :], size)
    coef, root = np.linalg.solve(R, Q.T @ b), np.linalg.inv(R)
    sse, df = np.sum((b - A @ coef) ** 2), len(b) - len(coef) or math.nan
    if intercept:
        coef[0] += y_mean - x_mean @ coef[1:]
        root[0] -= x_mean @ root[1:]
    se = np.linalg.norm(root, axis=1) * np.sqrt(sse / df)
    r2 = 1 - sse / (b @ b) if b.any() else math.nan
    return {"coef": coef, "se": se, "p": 2 * stdtr(df, -abs(coef / se)), "r2": r2}


class ScaledSVD:
    """Gives the shortest solution when columns are dependent."""

    def fit(self, X, y):
        (X, self.x_mean_), (y, self.y_mean_) = map(_centre, _floats(X, y))
        scale = np.linalg.norm(X, axis=0)
        scale[scale == 0] = 1
        U, s, Vt = np.linalg.svd(X / scale, full_matrices=False)
        rounding = 1e-15 * np.sqrt(len(y)) * (abs(Vt) @ abs(self.x_mean_ / scale))
        keep = s > 1e-13 * s[0] + rounding
        self.coef_ = Vt[keep].T @ (U[:, keep].T @ y / s[keep]) / scale
        self.intercept_ = self.y_mean_ - self.x_mean_ @ self.coef_
        return self

    def predict(self, X):
        if np.shape(X)[1] != len(self.coef_):
            raise ValueError("wrong number of columns")
        return (np.asarray(X, dtype=float) - self.x_mean_) @ self.coef_ + self.y_mean_


def givens_rotations(X, y):
    (X, x_mean), (y, y_mean) = map(_centre, _floats(X, y))
    p = X.shape[1]
    R = [[0.0] * (p + 1) for _ in range(p)]
    for row in np.column_stack([X, y]).tolist():
        for j, pivot in enumerate(R):
            if row[j]:
                length = math.hypot(pivot[j], row[j])
                c, s = pivot[j] / length, row[j] / length
                for m in range(j, p + 1):
                    pivot[m], row[m] = c * pivot[m] + s * row[m], c * row[m] - s * pivot[m]
    R = np.array(R)
    if (np.diag(R) <= 1e-13 * np.linalg.norm(X, axis=0)).any():
        raise ValueError("dependent columns")
    _require_full_rank(R[:, :p], np.linalg.norm(X + x_mean, axis=0))
    slopes = np.linalg.solve(R[:, :p], R[:, p])
    return [y_mean - x_mean @ slopes, *slopes]


@dataclass
class Projection:
    coef: np.ndarray
    rmse: float
    nobs: int


def gram_schmidt_twice(X, y):
    """Fits the complete rows."""
    data = np.column_stack([np.asarray(X, dtype=float), np.asarray(y, dtype=float)])
    data, mean = _centre(data[~np.isnan(data).any(axis=1)])
    n, p = len(data), data.shape[1] - 1
    Q, R = np.zeros((n, p)), np.zeros((p + 1, p + 1))
    for j in range(p + 1):
        v = data[:, j].copy()
        for _ in range(2):
            overlap = Q[:, :j].T @ v
            R[:j, j] += overlap
            v -= Q[:, :j] @ overlap
        R[j, j] = np.linalg.norm(v)
        if j < p:
            if not R[j, j] > 1e-13 * np.linalg.norm(data[:, j]):
                raise ValueError("dependent columns")
            Q[:, j] = v / R[j, j]
    _require_full_rank(R[:p, :p], np.linalg.norm(data + mean, axis=0)[:p])
    slopes = np.linalg.solve(R[:p, :p], R[:p, p])
    return Projection(np.r_[mean[p] - mean[:p] @ slopes, slopes], R[p, p] / math.sqrt(n), n)


def rational_line(xs, ys):
    points = [(Fraction(x), Fraction(y)) for x, y in _pairs(xs, ys)]
    n, sx, sy = len(points), sum(x for x, _ in points), sum(y for _, y in points)
    sxy, sxx = sum(x * y for x, y in points), sum(x * x for x, _ in points)
    slope = (n * sxy - sx * sy) / (n * sxx - sx * sx)
    return Line(float(slope), float((sy - slope * sx) / n))


class WelfordR2:
    """Scores a constant outcome as scikit-learn does: 1 if matched, else 0."""

    def __init__(self):
        self.n, self.origin, self.mean, self.m2, self.sse = 0, 0.0, 0.0, 0.0, 0.0

    def update(self, y_true, y_pred):
        for actual, predicted in _pairs(y_true, y_pred):
            if self.n == 0:
                self.origin = actual
            self.n += 1
            step = actual - self.origin - self.mean
            self.mean += step / self.n
            self.m2 += step * (actual - self.origin - self.mean)
            self.sse += (actual - predicted) ** 2

    def compute(self):
        return 1 - self.sse / self.m2 if self.m2 else float(self.sse == 0)


def hypot_rmse(y_true, y_pred):
    errors = [a - b for a, b in _pairs(y_true, y_pred)]
    return math.hypot(*errors) / math.sqrt(len(errors))


def complete_rows_mse(y_true, y_pred):
    import pandas as pd

    frame = pd.DataFrame({"a": np.ravel(y_true), "b": np.ravel(y_pred)}, dtype=float).dropna()
    return frame["a"].sub(frame["b"]).pow(2).mean()


def fsum_sse(y_true, y_pred):
    return math.fsum((a - b) ** 2 for a, b in _pairs(y_true, y_pred))


@dataclass
class StreamingMAE:
    total: float = 0.0
    count: int = 0

    def update(self, y_true, y_pred):
        gaps = [abs(a - b) for a, b in _pairs(y_true, y_pred)]
        self.total = math.fsum([self.total, *gaps])
        self.count += len(gaps)

    def compute(self):
        return self.total / self.count


def heap_neighbours(X, y, X_new, k):
    """Ties go to the later row."""
    X, y = (a.tolist() for a in _floats(X, y))
    queries = np.asarray(X_new, dtype=float)
    if not 1 <= k <= len(y) or np.isnan(queries).any():
        raise ValueError("k is out of range, or a query has missing values")
    predictions = []
    for query in queries.tolist():
        nearest = heapq.nsmallest(k, ((math.dist(row, query), -i) for i, row in enumerate(X)))
        predictions.append(math.fsum(y[-i] for _, i in nearest) / k)
    return predictions


class TreeNeighbours:
    def __init__(self, n_neighbors=5):
        self.n_neighbors = n_neighbors

    def fit(self, X, y):
        from scipy.spatial import KDTree

        X, self.y_ = _floats(X, y)
        self.tree_ = KDTree(X)
        return self

    def predict(self, X):
        ranks = list(range(1, self.n_neighbors + 1))
        _, rows = self.tree_.query(np.asarray(X, dtype=float), k=ranks)
        return self.y_[rows].mean(axis=1)


CASES = {
    "centred_qr": ("ols", None),
    "ScaledSVD": ("ols", None),
    "givens_rotations": ("ols", None),
    "gram_schmidt_twice": ("ols", None),
    "rational_line": ("line", None),
    "WelfordR2": ("r2", None),
    "hypot_rmse": ("rmse", None),
    "complete_rows_mse": ("mse", None),
    "fsum_sse": ("sse", None),
    "StreamingMAE": ("mae", None),
    "heap_neighbours": ("knn", None),
    "TreeNeighbours": ("knn", None),
}
