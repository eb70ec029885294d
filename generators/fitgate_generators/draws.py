"""The functions that a column's expression may call, and the random draws among them."""

from typing import Any

import numpy as np

from fitgate_base.expressions.functions import MATHS, Function, alike
from fitgate_generators.row_functions import row_functions
from fitgate_generators.sampler import Sampler

CONTINUOUS_DRAWS = frozenset(
    ("normal", "uniform", "t", "lognormal", "laplace", "exponential", "chisquare")
)
DRAWS = CONTINUOUS_DRAWS | {"poisson", "bernoulli", "choice", "shuffle"}


def column_functions(sampler: Sampler, size: int, n: int) -> dict[str, Function]:
    shape = (size, n)

    # Scaling a standard draw is several times faster than NumPy's broadcast of parameters.
    def normal(mean: Any = 0.0, sd: Any = 1.0) -> Any:
        return _stretched(mean, _spread(sd), sampler.draw("standard_normal", shape))

    def bernoulli(p: Any = 0.5) -> Any:
        if np.any((p < 0) | (p > 1)):
            raise ValueError("p must be between 0 and 1")
        return _missing_with(p, sampler.bernoulli(p, shape))

    def poisson(mean: Any = 1.0) -> Any:
        return _missing_with(
            mean, sampler.draw("poisson", shape, np.where(np.isnan(mean), 0.0, mean))
        )

    def choice(a: Any, *others: Any) -> Any:
        options = alike(a, *others)
        chosen = sampler.rng.integers(len(options), size=shape)
        if not any(map(np.ndim, options)):
            return np.array(options).take(chosen)
        return np.select([chosen == index for index in range(len(options))], options, options[0])

    return {
        **MATHS,
        **row_functions(sampler.rng, size, n),
        "normal": normal,
        "lognormal": lambda mean=0.0, sd=1.0: np.exp(normal(mean, sd)),
        "uniform": lambda low=0.0, high=1.0: _stretched(
            low, _spread(high - low), sampler.draw("random", shape)
        ),
        "t": lambda df: sampler.draw("standard_t", shape, df),
        "laplace": lambda mean=0.0, scale=1.0: sampler.draw("laplace", shape, mean, scale),
        "exponential": lambda mean=1.0: sampler.draw("exponential", shape, mean),
        "chisquare": lambda df: sampler.draw("chisquare", shape, df),
        "poisson": poisson,
        "bernoulli": bernoulli,
        "choice": choice,
    }


def _stretched(shift: Any, scale: Any, drawn: Any) -> Any:
    """shift + scale * drawn, in place, and with no pass over the draws that changes nothing."""
    if np.ndim(scale) or scale != 1:
        drawn *= scale
    if np.ndim(shift) or shift != 0:
        drawn += shift
    return drawn


def _spread(value: Any) -> Any:
    if np.any(value < 0):
        raise ValueError("the spread is negative")
    return value


def _missing_with(parameter: Any, drawn: Any) -> Any:
    """The draws as floats, missing wherever their parameter is."""
    missing = np.isnan(parameter)
    return np.where(missing, np.nan, drawn) if missing.any() else drawn
