"""How far from the exact answer is still right."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from fitgate.core.design import Design
from fitgate.core.quantities import Unit
from fitgate_base.arrays import Flags, Floats
from fitgate_base.errors import InputError, unknown

Precision = Literal["float64", "float32"]

ROUNDING = 1e-12
"""A value below this share of its natural scale is a zero, to within rounding."""
SENSITIVITY_FACTOR = 32
"""A stable algorithm may err by this many times what rounding its inputs does."""
SQUARES = (Unit.MEAN_SQUARE, Unit.SUM_OF_SQUARES)

_NUDGE_ULPS = 4
_NUDGES = 4
_FLOORS = {"float64": 1e-8, "float32": 3e-4}
"""About the root of each machine epsilon: half the digits must be right."""
_CEILING = 1e-3
_SMALLEST = {"float64": 1e-300, "float32": 1e-36}
_SPREADS = (Unit.COEFFICIENT_SPREAD, Unit.RESPONSE_SPREAD, *SQUARES)


@dataclass(frozen=True)
class Tolerance:
    precision: Precision = "float64"
    rtol: float | None = None
    """The accuracy that an iterative solver aims for. It replaces the precision's usual one."""
    basic: bool = False
    """Set at the level `basic`, where a tiny p-value need only be tiny, not right by ratio."""
    within: float | None = None
    """From `agrees`: the error allowed, as a share of the right value and of nothing larger."""

    def __post_init__(self) -> None:
        if self.precision not in _FLOORS:
            raise InputError(unknown("precision", self.precision, _FLOORS))
        if self.rtol is not None and not 0 < self.rtol < 1:
            raise InputError(f"rtol must be above 0 and below 1, but got {self.rtol}")

    @property
    def epsilon(self) -> float:
        return float(np.finfo(self.precision).eps)

    @property
    def floor(self) -> float:
        """The relative error that is allowed however well conditioned the problem is."""
        return self.rtol or _FLOORS[self.precision]

    @property
    def ceiling(self) -> float:
        """A relative tolerance above this judges nothing."""
        return max(_CEILING, 30 * self.floor, self.within or 0)

    def allowance(self, unit: Unit, right: Floats, scale: Floats) -> Floats:
        """The floor as an absolute error, for values with this natural scale."""
        size = np.abs(right)
        if unit is Unit.COUNT:
            return np.zeros_like(size)
        if self.within:
            rounding = ROUNDING * self.epsilon / np.finfo(float).eps
            return np.asarray(self.within * size + min(rounding, self.floor) * scale)
        if unit is Unit.PROBABILITY:
            # The logarithm of a tail moves by the statistic's relative error, times itself.
            steepness = 1 + 2 * np.abs(np.log(np.maximum(size, _SMALLEST["float64"])))
            least = 64 * self.epsilon if self.basic else _SMALLEST[self.precision]
            return np.asarray(np.maximum(self.floor * steepness * size, least))
        scale = own_size(unit, right, scale)
        if unit in SQUARES:
            # A perfect fit's sum of squares may be a difference of sums, with their rounding.
            share = max(self.floor, 64 * self.epsilon / self.floor)
            scale = np.where(scale > size, scale * share, scale)
        return np.asarray(np.maximum(self.floor * np.maximum(size, scale), np.finfo(float).tiny))


def is_close(got: Floats, right: Floats, allowance: Floats) -> Flags:
    """An infinity is close only to itself, and NaN only to NaN."""
    near = np.isfinite(right) & np.isfinite(got) & (np.abs(got - right) <= allowance)
    return np.asarray(near | (got == right) | (np.isnan(got) & np.isnan(right)))


def own_size(unit: Unit, right: Floats, scale: Floats) -> Floats:
    """A spread, however tiny, is measured against itself, unless it is zero but for rounding."""
    if unit not in _SPREADS:
        return scale
    zero = scale * (ROUNDING**2 if unit in SQUARES else ROUNDING)
    return np.where(np.abs(right) > zero, np.abs(right), scale)


def nudged(design: Design, tolerance: Tolerance, y_scale: float) -> Iterator[Design]:
    """Copies of one replicate with every input moved by a few units in the last place.

    A stable algorithm returns the exact answer to such a copy. Its error is relative to each
    column's length, so a small entry moves as much as a typical one.
    """
    rng = np.random.default_rng(0)
    numeric = {name: array for name, array in design.arrays.items() if array.dtype == float}
    for _ in range(_NUDGES):
        moved = {}
        for name, array in numeric.items():
            size = np.abs(array)
            if name != "weights":
                size = np.maximum(size, size.mean(axis=1, keepdims=True))
            step = _NUDGE_ULPS * tolerance.epsilon * size
            if name == "y" and tolerance.rtol:
                step = step + tolerance.rtol * y_scale / SENSITIVITY_FACTOR
            moved[name] = array + step * rng.uniform(-1, 1, array.shape)
        yield replace(design, **moved)
