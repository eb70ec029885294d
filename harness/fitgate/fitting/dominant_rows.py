"""Exact arithmetic for the quantities that floats lose when a few rows outweigh all the others.

Robust errors and residual tests square each row's share. The other rows' shares then vanish in the
rounding of the large ones, although the answer depends on them.
"""

from dataclasses import replace

import numpy as np

from fitgate.core.design import Design
from fitgate_base.arrays import Floats
lazy from fitgate.exact import ExactLeastSquares

RESIDUAL_TESTS = ("breusch_pagan_p", "white_p", "jarque_bera_p", "durbin_watson")

_MOST_DOMINANCE = 1e7
"""Up to here, floats keep eight digits or more."""
_ROWS_SAMPLED = 128


def exact_if_dominated(design: Design) -> ExactLeastSquares | None:
    if not _dominance(design) > _MOST_DOMINANCE:
        return None
    # The design may hold the caller's own arrays.
    copies = {name: array.copy() for name, array in design.arrays.items()}
    return ExactLeastSquares(replace(design, **copies))


@np.errstate(all="ignore")
def _dominance(design: Design) -> float:
    """The most that one row could outweigh n typical ones, by its weight and squared distance."""
    X, step = design.X[0], design.n // _ROWS_SAMPLED | 1
    sample = np.sort(X[::step], axis=0)
    centre = sample[len(sample) // 2]
    farthest = np.maximum(_reduced(np.maximum, X) - centre, centre - _reduced(np.minimum, X))
    distances = np.fmax.reduce(farthest / _typical(np.abs(sample - centre)), initial=1.0)
    if design.weights is None:
        return float(distances**2 / design.n)
    heaviest = design.weights.max() / _typical(design.weights[:, ::step].T)[0]
    return float(heaviest * distances**2 / design.n)


def _typical(sizes: Floats) -> Floats:
    """Each column's lower median, apart from its zeros, of which a dummy has many."""
    ordered = np.sort(np.where(sizes > 0, sizes, np.nan), axis=0)
    middle = np.maximum(np.count_nonzero(sizes > 0, axis=0) - 1, 0) // 2
    return np.asarray(ordered[middle, np.arange(len(middle))])


def _reduced(extreme: np.ufunc, X: Floats) -> Floats:
    """For each column. Rows are first joined into long ones, since NumPy is slow on short ones."""
    n, p = X.shape
    joined = n // _ROWS_SAMPLED * _ROWS_SAMPLED
    if X.flags.c_contiguous and joined and p:
        wide = extreme.reduce(X[:joined].reshape(-1, _ROWS_SAMPLED * p))
        X = np.vstack((wide.reshape(-1, p), X[joined:]))
    return np.asarray(extreme.reduce(X))
