"""What the solver finds, in the problem's scaled units."""

from dataclasses import dataclass

import numpy as np

from fitgate.regression.moments import combine, inner
from fitgate.regression.problem import Batch
from fitgate_base.arrays import Flags, Floats


@dataclass(eq=False)
class Solution(Batch):
    """The fit is y − y_shift = level + (x − x_shift)·slopes.

    A mean is held as shift + offset, so it keeps its digits far from the origin. Without an
    intercept, shifts, offsets and level are zero.
    """

    weight: Floats
    """The sum of the weights."""
    x_shift: Floats
    x_offset: Floats
    x_squares: Floats
    """Each column's sum of squares about its shift."""
    y_shift: Floats
    y_offset: Floats
    y_squares: Floats
    whitener: Floats
    """Upper triangular T with T·Tᵀ = (XᵀWX)⁻¹, X centred. A dependent column's is zero."""
    slopes: Floats
    level: Floats
    """The intercept of the shifted data."""
    explained: Floats
    unexplained: Floats
    """The residual sum of squares."""
    low_parts: Floats
    """The low halves of level and slopes in double-double arithmetic, where `refined`."""
    refined: Flags

    @property
    def dependent(self) -> Flags:
        return np.asarray(self.whitener.diagonal(axis1=1, axis2=2) == 0)

    @property
    def inverse_diagonal(self) -> Floats:
        return inner(self.whitener, self.whitener)

    @property
    def inflation(self) -> Floats:
        """The sum of the VIFs, about the shift: near the square of the condition number."""
        return inner(self.inverse_diagonal, self.x_squares)

    @property
    def term_squares(self) -> Floats:
        """The squared size of the terms that cancel to leave the residuals."""
        return inner(self.slopes**2, self.x_squares) + self.explained + self.unexplained

    def centred(self, x: Floats) -> Floats:
        return (x - self.x_shift[:, :, None]) - self.x_offset[:, :, None]

    def basis(
        self, x: Floats, root_weights: Floats | None, intercept: bool, size: int = 1
    ) -> Floats:
        """Orthonormal columns that span √w·X: (replicates, terms, rows), the constant first."""
        constant, size = int(intercept), max(size, len(x), len(self.whitener))
        basis = np.empty((size, constant + x.shape[1], x.shape[2]))
        basis[:, :constant] = self.weight[:, None, None] ** -0.5
        np.matmul(self.whitener.mT, self.centred(x), out=basis[:, constant:])
        if root_weights is not None:
            basis *= root_weights[:, None]
        return basis

    def shifted_predictions(self, x: Floats) -> Floats:
        """Predictions minus y_shift."""
        shifted = x - self.x_shift[:, :, None] if self.x_shift.any() else x
        result = combine(self.slopes, shifted)
        result += self.level[:, None]
        return result
