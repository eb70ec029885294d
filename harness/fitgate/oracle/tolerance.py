"""How far from the exact answer is still right."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from fitgate.core.design import Design
from fitgate.core.quantities import QUANTITIES, Unit
from fitgate_base.arrays import Floats
from fitgate_base.errors import InputError, unknown

Precision = Literal["float64", "float32"]

ROUNDING = 1e-12
"""A value below this share of its natural scale is a zero, to within rounding."""

SENSITIVITY_FACTOR = 32
_NUDGE_ULPS = 4
_NUDGES = 4
_FLOORS = {"float64": 1e-8, "float32": 3e-4}
"""About the root of each machine epsilon: half the digits must be right."""
_CEILING = 1e-3
_SMALLEST = {"float64": 1e-300, "float32": 1e-36}
_SQUARES = (Unit.MEAN_SQUARE, Unit.SUM_OF_SQUARES)
_SPREADS = (Unit.COEFFICIENT_SPREAD, Unit.RESPONSE_SPREAD, *_SQUARES)


def own_size(name: str, right: Floats, scale: Floats) -> Floats:
    """A spread, however tiny, is measured against itself, unless it is zero but for rounding."""
    unit = QUANTITIES[name].unit
    if unit not in _SPREADS:
        return scale
    return np.where(
        np.abs(right) > scale * ROUNDING ** (1 + (unit in _SQUARES)), np.abs(right), scale
    )


@dataclass(frozen=True)
class Tolerance:
    precision: Precision = "float64"
    rtol: float | None = None
    """The user's, for an iterative solver."""
    tails: bool = True
    """Tiny p-values must be right by ratio too."""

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
        return self.rtol or _FLOORS[self.precision]

    @property
    def ceiling(self) -> float:
        """A relative tolerance above this judges nothing."""
        return max(_CEILING, 30 * self.floor)

    def allowance(self, name: str, right: Floats, scale: Floats) -> Floats:
        """The error that is allowed however well conditioned the problem is."""
        unit, size = QUANTITIES[name].unit, np.abs(right)
        if unit is Unit.COUNT:
            return np.zeros_like(size)
        if unit is Unit.PROBABILITY:
            # The logarithm of a tail moves by the statistic's relative error, times itself.
            steepness = 1 + 2 * np.abs(np.log(np.maximum(size, _SMALLEST["float64"])))
            least = _SMALLEST[self.precision] if self.tails else 64 * self.epsilon
            return np.asarray(np.maximum(self.floor * steepness * size, least))
        scale = own_size(name, right, scale)
        if unit in _SQUARES:
            # A perfect fit's sum of squares may be a difference of sums, with their rounding.
            share = max(self.floor, 64 * self.epsilon / self.floor)
            scale = np.where(scale > size, scale * share, scale)
        return np.asarray(np.maximum(self.floor * np.maximum(size, scale), np.finfo(float).tiny))

    def nudged(self, design: Design, y_scale: float) -> Iterator[Design]:
        """Copies of one replicate with every input moved by a few units in the last place.

        A stable algorithm returns the exact answer to such a copy. Its error is relative to each
        column's length, so a small entry moves as much as a typical one.
        """
        rng = np.random.default_rng(0)
        for _ in range(_NUDGES):
            moved = {}
            for name, array in design.arrays.items():
                if name == "groups":
                    continue
                size = np.abs(array)
                if name != "weights":
                    size = np.maximum(size, size.mean(axis=1, keepdims=True))
                step = _NUDGE_ULPS * self.epsilon * size
                if name == "y" and self.rtol:
                    step = step + self.rtol * y_scale / SENSITIVITY_FACTOR
                moved[name] = array + step * rng.uniform(-1, 1, array.shape)
            yield replace(design, **moved)
