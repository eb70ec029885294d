"""y = intercept + X·coef + noise."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import Field, model_validator

from fitgate_base.arrays import Floats, predictor_names
from fitgate_base.data.block import Block, Truth
from fitgate_base.errors import InputError, at_key
from fitgate_base.expressions.functions import KINKS
from fitgate_base.settings import Number, one_or_many
from fitgate_generators.generator import MAX_COLUMNS, Generator, Rows
from fitgate_generators.linear.noise import Noise
from fitgate_generators.linear.predictors import Correlation, Population, Predictors, whiten
from fitgate_generators.moments import requested_moments
from fitgate_generators.sampler import Sampler
from fitgate_generators.streams import stream, stream_key

Slopes = Annotated[
    tuple[Number, ...], Field(min_length=1, max_length=MAX_COLUMNS), one_or_many(float)
]


class Linear(Generator):
    """y = intercept + X·coef + noise."""

    name: ClassVar[str] = "linear"

    n: Rows
    """Rows."""
    coef: Slopes = (1.0,)
    """The slopes. Their number is the number of predictors."""
    intercept: Number = 0
    """The value of y where every predictor is 0."""
    predictors: Predictors = Field(default_factory=Predictors)
    """Default: standard normal, independent, redrawn for each replicate."""
    noise: Noise = Field(default_factory=Noise)
    """Default: standard normal."""
    r2: Annotated[Number, Field(ge=0, le=1)] | None = None
    """The population R², in place of the noise's size. 0 means no slopes."""
    correlation: Correlation | None = None
    """With one predictor: its correlation with y, in place of the noise's size."""
    empirical: bool = False
    """Give each sample itself these means, variances, correlations and R²."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        sizes = [key for key in ("r2", "correlation") if getattr(self, key) is not None]
        if len(sizes) + (self.noise.stated_variance is not None) > 1:
            message = "give only one of r2, correlation and the noise's variance or sd"
            raise InputError(message, key=(sizes[0],))
        if self.correlation is not None and len(self.coef) > 1:
            message = "correlation is between x and y, so it needs one predictor; "
            raise InputError(message + "see r2 and predictors.correlation", key=("correlation",))
        if self._target_r2 and not any(self.coef):
            raise InputError(f"{sizes[0]} cannot be reached with no slope", key=(sizes[0],))
        if self.empirical and self.n < len(self.coef) + 2:
            raise InputError(f"empirical needs at least {len(self.coef) + 2} rows", key=("n",))
        return self

    @property
    def shape(self) -> tuple[int, int]:
        return self.n, len(self.coef) + 1

    @property
    def random(self) -> bool:
        return not self.predictors.fixed or self._noise_variance > 0 or self.test_n is not None

    @property
    def smooth(self) -> bool:
        return self.noise.scale is None or not self.noise.scale.functions & KINKS

    @property
    def predictor_names(self) -> tuple[str, ...]:
        return predictor_names(len(self.coef))

    @property
    def used_params(self) -> Mapping[str, Any]:
        used = {str(name) for name in self.noise.scale.names} if self.noise.scale else set()
        return {name: value for name, value in self._context.params.items() if name in used}

    def requested(self, truth: Truth | None) -> Mapping[str, float]:
        assert truth is not None
        return requested_moments(self.predictor_names, self._population.covariance, truth)

    def draw(self, sampler: Sampler, size: int) -> Block:
        if self.predictors.fixed:
            X = self._fixed_predictors
        else:
            X = self._population.draw(sampler, size, self.n, empirical=self.empirical)
        noise, mean_square = self._unscaled_noise(X, sampler, size)
        # A target R² fixes the noise's average variance; a stated size is what `scale` multiplies.
        variance = self._noise_variance * (1.0 if self._target_r2 else mean_square)
        with np.errstate(all="ignore"):
            sd = np.sqrt(variance / mean_square if self._target_r2 else self._noise_variance)
        test = self._test_block(sampler, size, sd) if self.test_n else None
        if self.empirical:
            X_each = np.broadcast_to(X - X.mean(axis=2, keepdims=True), (len(X), size, self.n))
            noise, sd = whiten(np.concatenate([X_each, noise[None]]))[-1], np.sqrt(variance)
        columns, truth = self._columns(X, noise, sd), self._truth(variance)
        return Block(size, columns, test, truth, stacked={self.predictor_names: X}, complete=True)

    def _test_block(self, sampler: Sampler, size: int, sd: Any) -> Block:
        X = self._population.draw(sampler, size, self.test_n or 0, empirical=False)
        noise = self._unscaled_noise(X, sampler, size)[0]
        return Block(size, self._columns(X, noise, sd), complete=True)

    def _unscaled_noise(self, X: Floats, sampler: Sampler, size: int) -> tuple[Floats, Any]:
        """The noise before it is given its size, and its variance averaged over rows."""
        noise = self.noise.draw(sampler, size, X.shape[2])
        named = dict(zip(self.predictor_names, X, strict=True))
        multiplier = self.noise.multiplier(sampler, {**self._context.params, "n": self.n, **named})
        if multiplier is None:
            return noise, 1.0
        return noise * multiplier, np.mean(multiplier**2, axis=1)

    def _columns(self, X: Floats, noise: Floats, sd: Any) -> dict[str, Floats]:
        y = noise
        with np.errstate(all="ignore"):
            if np.any(sd != 1):
                y *= np.reshape(sd, (-1, 1))
            # BLAS is slow to multiply by a matrix of one row.
            y += self._slopes[0] * X[0] if len(X) == 1 else np.tensordot(self._slopes, X, 1)
            if self.intercept:
                y += self.intercept
        columns = {**dict(zip(self.predictor_names, X, strict=True)), "y": y}
        if (clusters := self.noise.clusters(X.shape[2])) is not None:
            columns["cluster"] = clusters[None].astype(float)
        return columns

    def _truth(self, variance: Any) -> Truth:
        slopes = dict(zip(self.predictor_names, self._slopes.tolist(), strict=True))
        with np.errstate(all="ignore"):
            r2 = np.divide(self._signal_variance, self._signal_variance + variance)
        return Truth({"Intercept": self.intercept, **slopes}, r2, variance)

    @property
    def _target_r2(self) -> float | None:
        return self.r2 if self.correlation is None else self.correlation**2

    @cached_property
    def _slopes(self) -> Floats:
        slopes = np.array(self.coef)
        if self._target_r2 == 0:
            return np.zeros_like(slopes)
        return slopes if self.correlation is None else np.copysign(slopes, self.correlation)

    @cached_property
    def _signal_variance(self) -> float:
        with np.errstate(all="ignore"):
            return float(self._slopes @ self._population.covariance @ self._slopes)

    @cached_property
    def _noise_variance(self) -> float:
        if self._target_r2:
            return self._signal_variance * (1 - self._target_r2) / self._target_r2
        return 1.0 if self.noise.stated_variance is None else self.noise.stated_variance

    @cached_property
    def _population(self) -> Population:
        with at_key("predictors"), np.errstate(all="ignore"):
            return self.predictors.population(len(self.coef))

    @cached_property
    def _fixed_predictors(self) -> Floats:
        # Cells that differ only in noise or slopes share X, so a trend across them is not luck.
        settings = self.predictors.model_dump(mode="json", exclude_defaults=True)
        sampler = Sampler(stream(stream_key(self._context.seed, [self.shape, settings])))
        return self._population.draw(sampler, 1, self.n, empirical=self.empirical)
