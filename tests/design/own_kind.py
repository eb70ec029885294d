"""A kind of the user's own: the mean absolute deviation from the mean."""

from fractions import Fraction

import numpy as np

import fitgate
from fitgate import kit


class Exact(fitgate.Referee):
    def solve(self, name):
        """A kind with one array finds it in `design.y`, a row for each replicate."""
        return np.array([deviation(row) for row in self.design.y])


def deviation(row):
    if not np.isfinite(row).all():
        return np.nan
    values = [Fraction(value) for value in row]
    mean = sum(values) / len(values)
    return float(sum(abs(value - mean) for value in values) / len(values))


DEVIATION = fitgate.Kind(
    name="deviation",
    call=fitgate.Call(("x",)),
    quantities=[fitgate.Quantity("deviation", fitgate.Unit.RESPONSE_SPREAD)],
    referee=Exact,
    probes=kit.select(kit.Group.ANY, without=["size/"]),
    laws=[kit.ROW_ORDER, kit.SHIFT_Y, kit.SCALE_Y],
)
