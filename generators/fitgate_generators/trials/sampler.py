"""A sampler that hands each of its draws to a `Pusher`."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
lazy from scipy import special

from fitgate_base.arrays import Flags, Floats, Ints
from fitgate_base.expressions.expression import Expression, Lookup
from fitgate_base.expressions.functions import MATHS, Function
from fitgate_generators.sampler import Sampler, Shape
from fitgate_generators.trials.pusher import Pusher
from fitgate_generators.trials.sites import (
    RARE,
    Branch,
    Quantile,
    Tails,
    candidates,
    normal_quantile,
    signed,
)


class TrialSampler(Sampler):
    is_trial = True

    def __init__(self, rng: np.random.Generator, pusher: Pusher) -> None:
        super().__init__(rng)
        self._pusher = pusher

    def draw(self, distribution: str, shape: Shape, *parameters: Any) -> Floats:
        values = super().draw(distribution, shape, *parameters)
        if distribution == "poisson":
            (mean,) = parameters
            site = Branch(1.0, mean) if np.all(mean < RARE) else None
            values = self._pusher.draw(values, site)
        return np.asarray(self._pusher.draw(values, Tails(_QUANTILES[distribution], parameters)))

    def bernoulli(self, p: Any, shape: Shape) -> Floats:
        chance = np.minimum(p, 1 - p)
        site = Branch(p < 0.5, chance) if np.any((chance > 0) & (chance < RARE)) else None
        return np.asarray(self._pusher.draw(super().bernoulli(p, shape), site))

    def rows(self, count: int, shape: Shape, oddest_first: Callable[[], Ints]) -> Ints:
        site = Tails(lambda chance, upper: oddest_first()[(2 * chance * count).astype(int)])
        return np.asarray(self._pusher.draw(super().rows(count, shape, oddest_first), site))

    def evaluate(
        self, expression: Expression, lookup: Lookup, functions: Mapping[str, Function] = MATHS
    ) -> Any:
        return self._pusher.evaluate(
            expression.root, lookup, functions, candidates(expression.root)
        )


def _uniform(chance: Floats, upper: Flags, low: Any = 0.0, high: Any = 1.0) -> Any:
    return np.where(upper, high - chance * (high - low), low + chance * (high - low))


def _t(chance: Floats, upper: Flags, df: Any) -> Any:
    return signed(np.abs(special.stdtrit(df, chance)), upper)


def _laplace(chance: Floats, upper: Flags, mean: Any, scale: Any) -> Any:
    return mean + scale * signed(-np.log(2 * chance), upper)


def _exponential(chance: Floats, upper: Flags, mean: Any) -> Any:
    return -mean * np.where(upper, np.log(chance), np.log1p(-chance))


def _chisquare(chance: Floats, upper: Flags, df: Any) -> Any:
    high, low = special.gammainccinv(df / 2, chance), special.gammaincinv(df / 2, chance)
    return 2 * np.where(upper, high, low)


def _poisson(chance: Floats, upper: Flags, mean: Any) -> Any:
    """By bisection: SciPy's own inverse works on 1 − chance, which rounds to 1."""
    low, high = np.full(len(chance), -1.0), np.ceil(mean + 12 * np.sqrt(mean) + 40)
    for _ in range(int(np.log2(high.max(initial=1) + 1)) + 1):
        middle = np.ceil((low + high) / 2)
        above, up_to = special.pdtrc(middle, mean), special.pdtr(middle, mean)
        far_enough = np.where(upper, above <= chance, up_to >= chance)
        low, high = np.where(far_enough, low, middle), np.where(far_enough, middle, high)
    return high


_QUANTILES: Mapping[str, Quantile] = {
    "standard_normal": normal_quantile,
    "random": _uniform,
    "uniform": _uniform,
    "standard_t": _t,
    "laplace": _laplace,
    "exponential": _exponential,
    "chisquare": _chisquare,
    "poisson": _poisson,
}
