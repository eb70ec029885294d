"""Distributions scaled to mean 0 and variance 1."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator
lazy from scipy import special

from fitgate_base.arrays import Floats
from fitgate_base.errors import InputError
from fitgate_base.settings import Number, Settings
from fitgate_generators.sampler import Sampler

_LOGNORMAL_MEAN = np.exp(0.5)
_LOGNORMAL_SD = np.sqrt(np.exp(2) - np.exp(1))
_UNIFORM_REACH = np.sqrt(3)
_LAPLACE_SCALE = np.sqrt(0.5)


class Shaped(Settings):
    """Settings that choose a distribution."""

    distribution: Literal["normal", "uniform", "t", "laplace", "lognormal"] = "normal"
    """The shape. Each is shifted and scaled to the mean and variance asked for."""
    df: Annotated[Number, Field(gt=2)] = 5
    """Degrees of freedom of `t`. Above 2, or there is no variance to scale."""

    @model_validator(mode="after")
    def _df_needs_t(self) -> Self:
        # A sweep over distributions shares one df, so only a missing choice is a mistake.
        if "df" in self.model_fields_set and "distribution" not in self.model_fields_set:
            raise InputError("df has no effect without distribution: t", key=("df",))
        return self

    def standard(self, sampler: Sampler, shape: tuple[int, ...]) -> Floats:
        """Independent draws."""
        match self.distribution:
            case "uniform":
                return sampler.draw("uniform", shape, -_UNIFORM_REACH, _UNIFORM_REACH)
            case "t":
                return sampler.draw("standard_t", shape, self.df) * self._t_scale
            case "laplace":
                return sampler.draw("laplace", shape, 0, _LAPLACE_SCALE)
        return self.from_normal(sampler.draw("standard_normal", shape))

    def from_normal(self, z: Floats) -> Floats:
        """The value at the same quantile as each standard normal `z`."""
        if self.distribution == "normal":
            return z
        if self.distribution == "lognormal":
            return np.asarray((np.exp(z) - _LOGNORMAL_MEAN) / _LOGNORMAL_SD)
        # The three others are symmetric, and the lower tail keeps its digits.
        tail = special.ndtr(-np.abs(z))
        if self.distribution == "uniform":
            size = _UNIFORM_REACH * (1 - 2 * tail)
        elif self.distribution == "laplace":
            size = -_LAPLACE_SCALE * np.log(2 * tail)
        else:
            size = -special.stdtrit(self.df, tail) * self._t_scale
        return np.asarray(np.copysign(size, z))

    @property
    def _t_scale(self) -> float:
        return float(np.sqrt((self.df - 2) / self.df))
