"""Nearest-neighbour regressors with one fault each."""

import numpy as np


def _floats(X, y, X_new):
    X, y, X_new = (np.array(a, dtype=float) for a in (X, y, X_new))
    if len(X) != len(y) or X.shape[1] != X_new.shape[1]:
        raise ValueError("shapes differ")
    if np.isnan(X).any() or np.isnan(X_new).any():
        raise ValueError("missing values")
    return X, y.ravel(), X_new


def blockwise_search(X, y, X_new, k):
    X, y, X_new = _floats(X, y, X_new)
    predictions = []
    for query in X_new:
        distances, rows = [], []
        for start in range(0, len(X), 512):
            block = ((X[start : start + 512] - query) ** 2).sum(axis=1)
            best = np.argsort(block, kind="stable")[:k]
            distances.extend(block[best])
            rows.extend(best)
        predictions.append(y[np.array(rows)[np.argsort(distances, kind="stable")[:k]]].mean())
    return np.array(predictions)


class NeighbourSmoother:
    def __init__(self, n_neighbors=5):
        self.n_neighbors = n_neighbors

    def fit(self, X, y):
        self.X_, self.y_, _ = _floats(X, y, X)
        return self

    def predict(self, X):
        train, y, queries = _floats(self.X_, self.y_, X)
        predictions = np.empty(len(queries))
        for i, query in enumerate(queries):
            distances = np.linalg.norm(train - query, axis=1)
            distances[distances == 0] = np.inf
            predictions[i] = y[np.argsort(distances, kind="stable")[: self.n_neighbors]].mean()
        return predictions


CASES = {
    "blockwise_search": ("knn", "wrong-neighbours"),
    "NeighbourSmoother": ("knn", "wrong-neighbours"),
}
