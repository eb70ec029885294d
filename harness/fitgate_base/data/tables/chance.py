"""How likely it is that a row of data would equal a statistic of the other rows by chance."""

import math
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

import numpy as np

from fitgate_base.arrays import Floats

_SAMPLED = 200


@dataclass(frozen=True)
class Values:
    """The values of one column in some rows, less the missing ones."""

    count: int
    mean: float
    squares: float
    """The sum of squares about the mean."""
    sample: Floats
    """The first of them."""

    @classmethod
    def of(cls, column: Floats) -> Values:
        values = column[~np.isnan(column)]
        mean = float(values.mean()) if len(values) else 0.0
        return cls(len(values), mean, float(np.square(values - mean).sum()), values[:_SAMPLED])

    def plus(self, value: float) -> Values:
        """With one more row, by Welford's update."""
        if math.isnan(value):
            return self
        mean = self.mean + (value - self.mean) / (self.count + 1)
        squares = self.squares + (value - self.mean) * (value - mean)
        return Values(self.count + 1, mean, squares, np.append(self.sample, value)[:_SAMPLED])

    def sd(self, ddof: int = 1) -> float:
        return math.sqrt(max(self.squares, 0) / max(self.count - ddof, 1))

    def chance_of_total(self, cell: float) -> float | None:
        """None where `cell` is not the sum. So too for the other statistics."""
        # Printed parts need not add up to the printed whole.
        return self._chance(cell, self.mean * self.count, rounded=self.count + 1)

    def chance_of_mean(self, cell: float) -> float | None:
        return self._chance(cell, self.mean)

    def chance_of_sd(self, cell: float) -> float | None:
        return self._chance(cell, self.sd()) or self._chance(cell, self.sd(ddof=0))

    def _chance(self, cell: float, statistic: float, rounded: int = 1) -> float | None:
        """`rounded` counts the printed numbers whose rounding can set the two apart."""
        if math.isnan(cell):
            return 1.0
        error, sd = abs(cell - statistic), self.sd()
        arithmetic = 1e-12 * abs(statistic)
        if not error <= 0.05 * sd + arithmetic or not math.isfinite(statistic + sd):
            return None
        if error > 0.5001 * math.sqrt(rounded) * _last_place(cell) + arithmetic + 1e-12 * sd:
            return None
        # Centred columns and designed experiments are full of zeros that equal the mean.
        if cell == 0 or self.count < 2:
            return 1.0
        spread = sd or abs(self.mean) or 1.0
        # A column of few distinct values meets any round number often.
        near = max(error / spread, 1 / len(np.unique(self.sample)) ** 2)
        distance = (cell - self.mean) / spread
        has_more_digits = _last_place(cell) < self._last_place
        return near / (1 + distance**2) / (self.count if has_more_digits else 1)

    @cached_property
    def _last_place(self) -> float:
        return min(map(_last_place, self.sample.tolist()))


def _last_place(value: float) -> float:
    """0.01 for 2.75, and 1 for any whole number."""
    exponent = Decimal(repr(float(value))).normalize().as_tuple().exponent
    return 10.0 ** min(int(exponent), 0)
