"""A straight line on x = 0, 1, 2, … with uniform integer noise."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from fitgate_base.arrays import Floats
from fitgate_base.data.block import Block, Truth
from fitgate_base.settings import Count, Number
from fitgate_generators.generator import Generator, Rows
from fitgate_generators.moments import requested_moments
from fitgate_generators.sampler import Sampler


class Ramp(Generator):
    """y = 1 + slope·x + e on x = 0…n−1, where e is a uniform integer."""

    name: ClassVar[str] = "ramp"

    n: Rows
    """Rows."""
    variance: Annotated[Count, Field(ge=0, le=10**15)]
    """A half-width: the noise runs from −variance to variance − 1."""
    step: Number = 2
    """The size of the slope."""
    correlation: Literal["pos", "neg", "none", False] = "none"
    """The sign of the slope."""

    @property
    def shape(self) -> tuple[int, int]:
        return self.n, 2

    @property
    def random(self) -> bool:
        return self.variance > 0

    @property
    def smooth(self) -> bool:
        return True

    @property
    def predictor_names(self) -> tuple[str, ...]:
        return ("x",)

    def requested(self, truth: Truth | None) -> Mapping[str, float]:
        x_variance = np.array([[self.n * (self.n + 1) / 12]])
        return requested_moments(("x",), x_variance, self._truth)

    def draw(self, sampler: Sampler, size: int) -> Block:
        block = self._on(np.arange(float(self.n))[None], sampler, size)
        if self.test_n is None:
            return block
        # Test rows come from the same range of x: a longer ramp would test extrapolation.
        x_test = sampler.rng.integers(self.n, size=(size, self.test_n)).astype(float)
        return replace(block, test=self._on(x_test, sampler, size))

    def _on(self, x: Floats, sampler: Sampler, size: int) -> Block:
        y = 1 + self._slope * x
        if self.random:
            y = y + sampler.rng.integers(-self.variance, self.variance, (size, x.shape[1]))
        return Block(size, {"x": x, "y": y}, truth=self._truth)

    @property
    def _slope(self) -> float:
        return {"pos": self.step, "neg": -self.step}.get(str(self.correlation), 0.0)

    @property
    def _truth(self) -> Truth:
        noise = (4 * self.variance**2 - 1) / 12 if self.random else 0.0
        signal = self._slope * self._slope * (self.n**2 - 1) / 12
        return Truth(
            coef={"Intercept": 0.5 if self.random else 1.0, "x": self._slope},
            r2=signal / (signal + noise) if signal + noise else np.nan,
            variance=noise,
        )
