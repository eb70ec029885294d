"""What a generator draws with."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from fitgate_base.arrays import Floats, Ints
from fitgate_base.expressions.expression import Expression, Lookup
from fitgate_base.expressions.functions import MATHS, Function

Shape = tuple[int, ...]
"""(replicate, row), or (column, replicate, row)."""


class Sampler:
    """A generator makes its draws through this, so that trial replicates can intercept them."""

    is_trial = False

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng
        """For draws that have no rare outcome, or that only the user's code knows."""

    def draw(self, distribution: str, shape: Shape, *parameters: Any) -> Floats:
        """From the method of NumPy's `Generator` with that name."""
        return np.asarray(getattr(self.rng, distribution)(*parameters, size=shape), float)

    def bernoulli(self, p: Any, shape: Shape) -> Floats:
        return np.asarray(self.rng.random(shape) < p, float)

    def rows(self, count: int, shape: Shape, oddest_first: Callable[[], Ints]) -> Ints:
        """Row numbers, with replacement. Only trials ask which rows are the outliers."""
        return self.rng.integers(count, size=shape)

    def evaluate(
        self, expression: Expression, lookup: Lookup, functions: Mapping[str, Function] = MATHS
    ) -> Any:
        return expression.evaluate(lookup, functions)
