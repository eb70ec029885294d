"""Sums and sums of products, and the triangular matrix that makes columns orthonormal."""

from typing import Any, NamedTuple

import numpy as np

from fitgate.regression.problem import MOST_ROWS
from fitgate_base.arrays import Floats

_MOST_COLUMNS_BY_DOTS = 12
_FEWEST_COLUMNS_BY_LAPACK = 32
_FEW_ROWS = 500
_PIVOT_FLOOR = 1e-14
_ONES = np.ones(MOST_ROWS)


class Moments(NamedTuple):
    """Weighted sums over rows. `weight` is the sum of the weights."""

    weight: Floats
    x: Floats
    y: Floats
    xx: Floats
    xy: Floats
    yy: Floats

    def plus(self, other: Moments | None) -> Moments:
        return self if other is None else Moments(*map(np.add, self, other, strict=True))


def moments(x: Floats, y: Floats, root_weights: Floats | None) -> Moments:
    """Of one chunk of rows: x is (replicates, p, rows) and y is (replicates, rows)."""
    if root_weights is None:
        ones, weight = _ONES[None, : y.shape[1]], np.array([float(y.shape[1])])
    else:
        ones, x, y = root_weights, x * root_weights[:, None], y * root_weights
        weight = np.vecdot(ones, ones)
    return Moments(weight, dots(x, ones), np.vecdot(y, ones), gram(x), dots(x, y), np.vecdot(y, y))


def dots(x: Floats, vector: Floats) -> Floats:
    """Each column times one vector: (replicates, p)."""
    if x.strides[2] == x.itemsize:
        return np.asarray(np.vecdot(x, vector[:, None]))
    return np.asarray(x @ vector[:, :, None])[:, :, 0]


def gram(x: Floats) -> Floats:
    """Each column times each. On few columns a BLAS matrix product is mostly overhead."""
    size, p, rows = x.shape
    if p > _MOST_COLUMNS_BY_DOTS or x.strides[2] != x.itemsize or size * rows < _FEW_ROWS:
        return np.asarray(x @ x.mT)
    products = np.empty((p, p, size))
    by_column = x.swapaxes(0, 1)
    for j in range(p):
        products[j, j:] = products[j:, j] = np.vecdot(by_column[j:], by_column[j])
    return products.transpose(2, 0, 1)


def combine(coefficients: Floats, x: Floats) -> Floats:
    """The sum of the columns, each times its coefficient: (replicates, rows)."""
    if x.shape[1] == 1:
        return coefficients * x[:, 0]
    return np.asarray((coefficients[:, None] @ x)[:, 0])


def whitener(products: Floats, squares: Floats, noise: Floats | None = None) -> Floats:
    """The upper triangular T with Tᵀ·products·T = I: the inverse of the Cholesky factor.

    LAPACK would raise for the whole block at one singular matrix. Here a pivot lost in the
    rounding of `squares`, the columns' sums of squares, is raised to that level, so T still
    improves the columns. A combination t no longer than Σ|noise·t| is dependent: its column of T
    is zero.
    """
    size, p, _ = products.shape
    if (
        p >= _FEWEST_COLUMNS_BY_LAPACK
        and (plain := _plain_whitener(products, squares, noise)) is not None
    ):
        return plain
    # With replicates last, each step is a few long loops and not thousands of short ones.
    matrix = np.ascontiguousarray(products.transpose(1, 2, 0))
    floors = _PIVOT_FLOOR * squares.T
    result = np.zeros((p, p, size))
    for j in range(p):
        column, pivot, floor = result[: j + 1, j], matrix[j, j], floors[j]
        column[j] = 1.0
        if j:
            done = result[:j, :j]
            overlap = np.einsum("ikr,ir->kr", done, matrix[j, :j])
            column[:j] = -np.einsum("ikr,kr->ir", done, overlap)
            pivot = pivot - np.einsum("kr,kr->r", overlap, overlap)
            floor = np.einsum("ir,ir,ir->r", column, column, floors[: j + 1])
        length = np.sqrt(np.maximum(pivot, floor))
        if noise is not None:
            rounding = np.abs(np.einsum("rik,kr->ir", noise[:, : j + 1, : j + 1], column))
            length[length <= rounding.sum(axis=0)] = np.inf
        column /= length
    return result.transpose(2, 0, 1)


def _plain_whitener(products: Floats, squares: Floats, noise: Floats | None) -> Floats | None:
    """LAPACK's answer, which is far faster on many columns. None if some pivot is near rounding."""
    try:
        factor = _triangular_inverse(np.linalg.cholesky(products).mT)
    except np.linalg.LinAlgError:
        return None
    valid = _PIVOT_FLOOR * (squares[:, None] @ factor**2) < 1
    if noise is not None:
        valid &= np.abs(noise @ factor).sum(axis=1, keepdims=True) < 1
    return factor if valid.all() else None


def _triangular_inverse(upper: Any) -> Floats:
    """By halves. NumPy has only the general inverse, which does eight times the work."""
    half = upper.shape[-1] // 2
    if half < _FEWEST_COLUMNS_BY_LAPACK // 2:
        return np.asarray(np.linalg.inv(upper), np.float64)
    result = np.zeros(upper.shape)
    first = result[:, :half, :half] = _triangular_inverse(upper[:, :half, :half])
    last = result[:, half:, half:] = _triangular_inverse(upper[:, half:, half:])
    result[:, :half, half:] = -(first @ upper[:, :half, half:]) @ last
    return result


def times(matrix: Floats, vector: Floats) -> Floats:
    """matrix · vector for each replicate."""
    return inner(matrix, vector[:, None])


def inner(left: Floats, right: Floats) -> Floats:
    """Dot products along a short last axis. vecdot starts sooner; einsum is faster on many."""
    if len(left) == len(right) == 1:
        return np.vecdot(left, right)  # type: ignore[no-any-return]
    return np.asarray(np.einsum("...i,...i->...", left, right))
