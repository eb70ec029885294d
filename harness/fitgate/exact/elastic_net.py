"""The slopes b that minimise ½·bᵀAb − cᵀb + λ·Σ|b|, in rational arithmetic."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from flint import arb, fmpq, fmpq_mat
lazy from scipy.optimize import nnls

from fitgate.exact.active_set import Point, minimise
from fitgate.exact.gram import column, rational, submatrix
from fitgate_base.arrays import Floats

_MOST_SWEEPS = 30
_EQUALITY_WEIGHT = 1e7
"""In a least-squares problem, equations with this weight hold to about 14 digits."""


@dataclass(frozen=True)
class ElasticNet:
    """A slope is split into two non-negative variables: b[j] = u[2j] − u[2j + 1]."""

    products: fmpq_mat
    """A: the centred sums of products, with any ridge penalty on the diagonal."""
    targets: fmpq_mat
    """c, as a column."""
    threshold: fmpq
    """λ"""

    @cached_property
    def slopes(self) -> fmpq_mat:
        """A minimum. Raises ZeroDivisionError if λ is zero and A is singular."""
        if not self.threshold:
            return self.products.solve(self.targets)
        start = self._guess()
        if self.curvature(list(start), list(start)).rank() < len(start):
            start = {}
        return self._as_slopes(minimise(self, start))

    @cached_property
    def has_several_minima(self) -> bool:
        """All minima have the same gradient, so they differ only in columns where that is ±λ."""
        return self._tied_rank < len(self._tied)

    def nearest_minimum(self, slopes: Floats) -> Floats:
        """Minima have the same fitted values, and the signs of the gradient (Tibshirani, 2013)."""
        tied, rank = list(self._tied), self._tied_rank
        units = self._lengths[tied] * list(self._tied.values())
        signed = self._correlations[np.ix_(tied, tied)] * np.outer(np.sign(units), np.sign(units))
        fixed = _EQUALITY_WEIGHT * np.linalg.eigh(signed)[1][:, -rank:].T
        own = _floats(self.slopes)[tied, 0] * units
        system = np.vstack((fixed, np.eye(len(tied))))
        nearest = np.zeros(len(slopes))
        nearest[tied] = nnls(system, np.append(fixed @ own, slopes[tied] * units))[0] / units
        return nearest

    def curvature(self, rows: Sequence[int], columns: Sequence[int]) -> fmpq_mat:
        entries = [_signed(self.products[i // 2, j // 2], i + j) for i in rows for j in columns]
        return fmpq_mat(len(rows), len(columns), entries)

    def linear(self, rows: Sequence[int]) -> fmpq_mat:
        return column(_signed(self.targets[i // 2, 0], i) - self.threshold for i in rows)

    def entering(self, point: Point) -> int | None:
        gradient = (self.targets - self.products * self._as_slopes(point)).entries()
        violating = [j for j, value in enumerate(gradient) if abs(value) > self.threshold]
        if not violating:
            return None
        worst = max(violating, key=lambda j: abs(gradient[j]))
        return 2 * worst if gradient[worst] > 0 else 2 * worst + 1

    @cached_property
    def _tied(self) -> dict[int, int]:
        """The columns whose gradient is ±λ, and its sign."""
        gradient = enumerate((self.targets - self.products * self.slopes).entries())
        return {j: 1 if value > 0 else -1 for j, value in gradient if abs(value) == self.threshold}

    @cached_property
    def _tied_rank(self) -> int:
        return submatrix(self.products, list(self._tied), list(self._tied)).rank()

    def _as_slopes(self, point: Point) -> fmpq_mat:
        slopes = fmpq_mat(self.targets.nrows(), 1)
        for i, value in point.items():
            slopes[i // 2, 0] += _signed(value, i)
        return slopes

    @cached_property
    def _lengths(self) -> Floats:
        squares = (self.products[j, j] for j in range(self.products.nrows()))
        return np.array([float(arb(square).sqrt()) or 1.0 for square in squares])

    @cached_property
    @np.errstate(all="ignore")
    def _correlations(self) -> Floats:
        return _floats(self.products) / self._lengths / self._lengths[:, None]

    @np.errstate(all="ignore")
    def _guess(self) -> Point:
        """Coordinate descent in floats. Right signs save exact solves; wrong ones do no harm."""
        gradient = _floats(self.targets)[:, 0] / self._lengths
        limits = float(arb(self.threshold)) / self._lengths
        scaled = np.zeros(len(limits))
        for _ in range(_MOST_SWEEPS):
            signs = np.sign(scaled)
            for j, limit in enumerate(limits):
                free = gradient[j] + scaled[j]
                change = free - min(max(free, -limit), limit) - scaled[j]
                scaled[j] += change
                gradient -= change * self._correlations[j]
            if (np.sign(scaled) == signs).all():
                break
        slopes = np.nan_to_num(scaled / self._lengths).tolist()
        return {2 * j if b > 0 else 2 * j + 1: rational(abs(b)) for j, b in enumerate(slopes) if b}


def _signed(value: fmpq, variable: int) -> fmpq:
    return -value if variable % 2 else value


def _floats(matrix: fmpq_mat) -> Floats:
    values = [float(arb(entry)) for entry in matrix.entries()]
    return np.reshape(values, (matrix.nrows(), matrix.ncols()))
