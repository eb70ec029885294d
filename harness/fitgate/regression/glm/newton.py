"""Newton's method for a block of GLM likelihoods. A replicate leaves once it has converged."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fitgate.regression.glm.families import Family
from fitgate.regression.moments import inner, times, whitener
from fitgate.regression.problem import Batch
from fitgate_base.arrays import Flags, Floats

_CONVERGED = 1e-6
"""A step that moves no row's η by more than this leaves an error of about its square."""
_ALWAYS_GAINS = 1.0
"""A Newton step that moves no row's η by more than this raises the likelihood."""
_MOST_GROWTH = 100.0
MOST_INFLATION = 1e5
"""Past this the information matrix is too ill conditioned in the basis at hand to be trusted."""
_NUMBERS_IN_CACHE = 1 << 15


@dataclass(eq=False)
class Rows(Batch):
    """The linear predictor is offset + point·basis."""

    basis: Floats
    """(replicates, terms, n)"""
    reach: Floats
    """(replicates, terms): the largest size in each column of the basis."""
    outcomes: Floats
    """y, as the family prepared it."""
    weights: Floats | None
    offset: Floats | None

    def sums(self, family: Family, point: Floats) -> tuple[Floats, Floats]:
        """The gradient and the information matrix."""

        def derivatives(part: slice) -> tuple[Floats, Floats]:
            linear = (point[part, None] @ _part(self.basis, part))[:, 0]
            if self.offset is not None:
                linear += _part(self.offset, part)
            return family.derivatives(linear, self.outcomes[part])

        return self._summed(derivatives)

    def start(self, family: Family, y: Floats) -> Floats:
        """The weighted least-squares fit to a linear predictor that is near each y."""

        def working(part: slice) -> tuple[Floats, Floats]:
            linear = family.start(y[part])
            target = linear.copy() if self.offset is None else linear - _part(self.offset, part)
            residuals, variances = family.derivatives(linear, self.outcomes[part])
            return variances * target + residuals, variances

        return _newton_step(*self._summed(working))[0]

    def _summed(self, by_row: Callable[[slice], tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
        """Σ w·r·z and Σ w·v·z·zᵀ for the r and v of each row z, a few replicates at a time."""
        size, (_, k, n) = len(self.outcomes), self.basis.shape
        vector, matrix = np.empty((size, k)), np.empty((size, k, k))
        step = max(1, _NUMBERS_IN_CACHE // max(1, k * n))
        scratch = np.empty((min(step, size), k, n))
        for part in (slice(start, start + step) for start in range(0, size, step)):
            basis, (residuals, variances) = _part(self.basis, part), by_row(part)
            if self.weights is not None:
                residuals *= _part(self.weights, part)
                variances *= _part(self.weights, part)
            weighted = np.multiply(basis, variances[:, None], out=scratch[: len(variances)])
            np.matmul(basis, residuals[:, :, None], out=vector[part, :, None])
            np.matmul(weighted, basis.mT, out=matrix[part])
        return vector, matrix


def _part(array: Floats, part: slice) -> Floats:
    return array if len(array) == 1 else array[part]


def _newton_step(gradient: Floats, information: Floats) -> tuple[Floats, Floats]:
    """The step, and the factor by which solving for it may have magnified rounding errors."""
    squares = information.diagonal(axis1=1, axis2=2)
    factor = whitener(information, squares)
    inflation = inner(inner(factor, factor), squares)
    # A column of the factor is zero where the columns' sizes made it overflow.
    inflation[~factor.diagonal(axis1=1, axis2=2).all(axis=1)] = np.inf
    return times(factor, times(factor.mT, gradient)), inflation


def maximise(family: Family, rows: Rows, start: Floats, steps: int) -> tuple[Floats, Flags]:
    """The best point found for each replicate, and whether that is the maximum."""
    best, converged = start.copy(), np.zeros(len(start), bool)
    active, point, step = np.arange(len(start)), start, np.zeros(start.shape)
    for _ in range(steps):
        trial = point + step
        gradient, information = rows.sums(family, trial)
        # The likelihood is concave, so a step that ends on an upward slope has gained.
        slope, length = inner(gradient, step), inner(np.abs(step), rows.reach)
        gained = ((slope >= 0) & (slope < np.inf)) | (length <= _ALWAYS_GAINS)
        proposal, inflation = _newton_step(gradient, information)
        length = inner(np.abs(proposal), rows.reach)
        done = gained & (length <= _CONVERGED) & (inflation <= MOST_INFLATION)
        longest = _MOST_GROWTH * (1 + inner(np.abs(trial), rows.reach))
        proposal *= np.minimum(1, longest / length)[:, None]
        point = np.where(gained[:, None], trial, point)
        step = np.where(gained[:, None], proposal, step / 2)
        if (done := done & ~converged[active]).any():
            best[active[done]], converged[active[done]] = (point + step)[done], True
        left = np.flatnonzero(~converged[active])
        # Copying the rest costs about half a step, so a few finished replicates are carried along.
        if len(left) <= len(active) // 2:
            active, point, step, rows = active[left], point[left], step[left], rows.take(left)
        if not len(left):
            break
    best[~converged] = point[~converged[active]]
    return best, converged
