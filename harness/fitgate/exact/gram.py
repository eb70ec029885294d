"""One replicate's sums of products as FLINT rationals, and its rows as FLINT balls."""

from collections.abc import Iterable, Sequence

import numpy as np
from flint import arb_mat, fmpq, fmpq_mat

from fitgate.core.design import Design
from fitgate.exact.columns import Columns
from fitgate_base.arrays import Floats


def with_ones(X: Floats, intercept: bool) -> Floats:
    """(rows, terms) from one replicate's (rows, predictors)."""
    return np.column_stack((np.ones(len(X)), X)) if intercept else X


def counted_rows(design: Design) -> Design:
    """One replicate without its rows of weight zero, which may hold anything."""
    return design if design.weights is None else design.rows(design.weights[0] != 0)


def rational(value: float) -> fmpq:
    return fmpq(*float(value).as_integer_ratio())


def rational_gram(columns: Floats, weights: Floats | None = None) -> fmpq_mat:
    """Σ w·a·b for each pair of the (rows, count) columns, without rounding."""
    exact, by_row = Columns(columns), None if weights is None else Columns(weights)
    units = [fmpq(2) ** unit for unit in exact.units]
    weight_unit = fmpq(2) ** (by_row.units[0] if by_row else 0)
    return fmpq_mat(
        [
            [total * unit * row_unit for total, unit in zip(row, units, strict=True)]
            for row, row_unit in zip(
                exact.gram(by_row).tolist(), (u * weight_unit for u in units), strict=True
            )
        ]
    )


def submatrix(matrix: fmpq_mat, rows: Sequence[int], columns: Sequence[int]) -> fmpq_mat:
    return fmpq_mat(len(rows), len(columns), [matrix[i, j] for i in rows for j in columns])


def column(values: Iterable[fmpq]) -> fmpq_mat:
    entries = list(values)
    return fmpq_mat(len(entries), 1, entries)


def balls(values: Floats) -> arb_mat:
    """A matrix of floats, each as a ball of radius zero."""
    return arb_mat(len(values), values.shape[1], values.ravel().tolist())
