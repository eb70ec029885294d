"""Noise with a chosen size, shape and dependence between rows."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from fitgate_base.arrays import Floats, Ints
from fitgate_base.errors import InputError
from fitgate_base.expressions.expression import lookup_in
from fitgate_base.settings import Count, ExpressionSetting, Number
from fitgate_generators.linear.distributions import Shaped
from fitgate_generators.sampler import Sampler


class Noise(Shaped):
    """What is added to the line."""

    variance: Annotated[Number, Field(ge=0)] | None = None
    """Its variance. Default 1."""
    sd: Annotated[Number, Field(ge=0)] | None = None
    """Its standard deviation, in place of `variance`."""
    scale: ExpressionSetting | None = None
    """An expression of the predictors that multiplies the standard deviation."""
    ar1: Annotated[Number, Field(gt=-1, lt=1)] = 0
    """The correlation between one row's noise and the next's."""
    cluster_size: Annotated[Count, Field(ge=1, le=10**9)] | None = None
    """Rows in each cluster. Adds the column `cluster`."""
    icc: Annotated[Number, Field(ge=0, le=1)] = 0
    """The share of the variance that the rows of a cluster have in common."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.variance is not None and self.sd is not None:
            raise InputError("give variance or sd, not both", key=("sd",))
        if self.icc and self.cluster_size is None:
            raise InputError("icc needs cluster_size", key=("icc",))
        return self

    @property
    def stated_variance(self) -> float | None:
        return self.variance if self.sd is None else self.sd * self.sd

    def clusters(self, n: int) -> Ints | None:
        return None if self.cluster_size is None else np.arange(n) // self.cluster_size

    def draw(self, sampler: Sampler, size: int, n: int) -> Floats:
        """Noise of variance 1 in every row."""
        values = self.standard(sampler, (size, n))
        if self.ar1:
            _autocorrelate(values, self.ar1)
        if self.icc and (clusters := self.clusters(n)) is not None:
            shared = self.standard(sampler, (size, clusters[-1] + 1))
            values = np.sqrt(1 - self.icc) * values + np.sqrt(self.icc) * shared[:, clusters]
        return values

    def multiplier(self, sampler: Sampler, names: Mapping[str, Any]) -> Floats | None:
        """Each row's factor on the standard deviation, given the predictors and params."""
        if self.scale is None:
            return None
        try:
            factor = np.asarray(sampler.evaluate(self.scale, lookup_in(names)))
            if factor.dtype != float or not np.isfinite(factor).all():
                raise InputError(f"{self.scale} is not a finite number for every row drawn")
        except InputError as error:
            raise InputError(f"noise.scale: {error.message}", key=("noise", "scale")) from None
        return np.atleast_2d(np.abs(factor))


def _autocorrelate(values: Floats, rho: float) -> None:
    """Make each row a stationary AR(1) series, in log₂ n passes rather than n."""
    values[:, 1:] *= np.sqrt(1 - rho**2)
    lag = 1
    while lag < values.shape[1]:
        values[:, lag:] += rho**lag * values[:, :-lag]
        lag *= 2
