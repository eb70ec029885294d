"""The natural scale of each quantity: how large it could well have been, given the data."""

from functools import cached_property

import numpy as np

from fitgate.core.design import Design
from fitgate.core.quantities import Extent, Quantity, Unit
from fitgate_base.arrays import Floats


class Scales:
    """Errors are measured against these, so that a true zero asks for no infinite precision."""

    def __init__(self, design: Design) -> None:
        self._design = design

    @np.errstate(all="ignore")
    def of(self, quantity: Quantity) -> Floats:
        """Broadcasts against the quantity's values."""
        if quantity.unit in (Unit.COEFFICIENT, Unit.COEFFICIENT_SPREAD):
            return self._coefficients
        scale = self._per_replicate(quantity)
        return scale if quantity.extent is Extent.ONE else scale[:, None]

    def _per_replicate(self, quantity: Quantity) -> Floats:
        match quantity.unit:
            case Unit.RESPONSE_SPREAD if quantity.name == "sigma":
                return self.y_spread * np.sqrt(self._mean_weight)
            case Unit.RESPONSE | Unit.RESPONSE_SPREAD:
                return self.y_spread
            case Unit.MEAN_SQUARE:
                return self.y_spread**2
            case Unit.SUM_OF_SQUARES:
                return self.y_spread**2 * self._mean_weight * self._design.n
        return np.full(1, 1.0 if quantity.unit is Unit.RATIO else 0.0)

    @cached_property
    def y_spread(self) -> Floats:
        """The SD of y or, if y is constant, its size."""
        spread, centre = self.moments(self._design.y[:, :, None])
        return np.where(spread > 0, spread, np.abs(centre))[:, 0]

    @cached_property
    def _coefficients(self) -> Floats:
        spread, centre = self.moments(self._design.X)
        slopes = self.y_spread[:, None] / np.where(spread > 0, spread, np.inf)
        if not self._design.intercept:
            return slopes
        # The intercept is the line's height far from the data, so it inherits the slopes' scale.
        intercept = self.y_spread + (np.abs(centre) * slopes).sum(axis=1)
        return np.column_stack([intercept, slopes])

    @cached_property
    def _mean_weight(self) -> Floats:
        weights = self._design.weights
        return np.ones(1) if weights is None else weights.mean(axis=1)

    @np.errstate(all="ignore")
    def moments(self, columns: Floats) -> tuple[Floats, Floats]:
        """Each column's spread and the centre that it is measured from."""
        weights = self._design.weights
        share = np.ones((1, self._design.n, 1)) if weights is None else weights[:, :, None]
        share = share / share.sum(axis=1, keepdims=True)
        columns = np.where(share > 0, columns, 0.0)
        # Dividing by the peak keeps squares finite, and makes a constant column exactly so.
        peak = np.abs(columns).max(axis=1, keepdims=True)
        unit = columns / np.where(peak > 0, peak, 1.0)
        centre = (share * unit).sum(axis=1, keepdims=True) * self._design.intercept
        spread = np.sqrt((share * (unit - centre) ** 2).sum(axis=1))
        spread[spread < 4 * np.finfo(float).eps] = 0
        return spread * peak[:, 0], (centre * peak)[:, 0]
