"""Decide without rounding whether a logistic or Poisson likelihood has a finite maximum.

It has none when the coefficients can move for ever in a direction d that makes no row less likely
(Albert and Anderson, 1984). Each row limits d by a·d ≥ 0, with a = x, −x or both. For independent
columns, no such d exists exactly when −Σa is a non-negative combination of the a (Stiemke's lemma).
"""

from collections.abc import Sequence

import numpy as np
from flint import fmpq_mat, fmpz_mat

from fitgate.exact.active_set import Point, minimise
from fitgate.exact.columns import Columns
from fitgate.exact.gram import column
from fitgate_base.arrays import Flags, Floats


def is_separated(terms: Floats, may_not_fall: Flags, may_not_rise: Flags) -> bool:
    """The flags say which rows become less likely if their linear predictor moves that way."""
    cone = _NearestInCone(np.unique(np.vstack((terms[may_not_fall], -terms[may_not_rise])), axis=0))
    return any(cone.residual(minimise(cone, {})).entries())


class _NearestInCone:
    """Non-negative least squares for −Σa on the rows a."""

    def __init__(self, rows: Floats) -> None:
        # Each column is read in its own power of two, which rescales d and nothing else.
        self._integers = Columns(rows).integers(slice(None)).T
        self._all = fmpz_mat(self._integers.tolist())
        self._target = column(-self._integers.sum(axis=0))

    def curvature(self, rows: Sequence[int], columns: Sequence[int]) -> fmpq_mat:
        return self._rows(rows) * self._rows(columns).transpose()

    def linear(self, rows: Sequence[int]) -> fmpq_mat:
        return self._rows(rows) * self._target

    def entering(self, point: Point) -> int | None:
        gains = (self._all * self.residual(point).numer_denom()[0]).entries()
        best = max(range(len(gains)), key=gains.__getitem__)
        return best if gains[best] > 0 else None

    def residual(self, point: Point) -> fmpq_mat:
        return self._target - self._rows(list(point)).transpose() * column(point.values())

    def _rows(self, chosen: Sequence[int]) -> fmpq_mat:
        entries = self._integers[list(chosen)]
        return fmpq_mat(len(entries), entries.shape[1], entries.ravel().tolist())
