"""Tell data whose likelihood has no finite maximum from data whose estimate is merely large."""

import numpy as np
lazy from scipy.optimize import nnls

from fitgate.regression.glm.families import Family
from fitgate_base.arrays import Floats

_ROUNDING = 64 * float(np.finfo(float).eps)


def is_separated(family: Family, X: Floats, y: Floats, intercept: bool) -> bool:
    """For one replicate with independent columns, to within rounding.

    Each row allows the coefficients to move for ever only in directions d with a·d ≥ 0, where a is
    the row, its negative or both. If a unit vector d suits every row, no non-negative combination
    of the a comes nearer to −Σa than Σa·d, which is at least their least singular value.
    Otherwise some combination equals −Σa (Stiemke's lemma).
    """
    terms = _balanced(X, intercept)
    may_not_fall, may_not_rise = family.limits(y)
    rows = np.vstack((terms[may_not_fall], -terms[may_not_rise]))
    multiples, distance = nnls(rows.T, -rows.sum(axis=0), maxiter=100 * len(rows))
    least = np.linalg.svd(rows, compute_uv=False)[-1]
    return bool(distance + _ROUNDING * multiples.sum() >= least / 2)


def _balanced(X: Floats, intercept: bool) -> Floats:
    """Rescale columns and rows, which keeps separation as it is, so that no outlier dominates."""
    if intercept:
        X = np.column_stack((np.ones(len(X)), X - np.sort(X, axis=0)[len(X) // 2]))
    sizes = np.sort(np.abs(X), axis=0)
    middle = len(X) - (np.count_nonzero(sizes, axis=0) + 1) // 2
    X = X / sizes[middle, np.arange(X.shape[1])]
    peaks = np.abs(X).max(axis=1, keepdims=True)
    return np.asarray(X / np.where(peaks > 0, peaks, 1.0))
