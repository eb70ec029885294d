"""The code that the stored counterexamples name."""

import numpy as np


def right(X, y, weights=None):
    roots = np.ones(len(y)) if weights is None else np.sqrt(weights)
    return np.linalg.lstsq(np.c_[roots, X * roots[:, None]], y * roots)[0]


def wrong(X, y, weights=None):
    return 1.5 * right(X, y, weights)
