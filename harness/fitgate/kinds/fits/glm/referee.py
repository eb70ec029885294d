"""The right logistic and Poisson fits."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fitgate.core.design import Design
from fitgate.kinds.fits.referee import FitReferee, weights_of
from fitgate.oracle.tolerance import SENSITIVITY_FACTOR
from fitgate_base.arrays import Floats
lazy from fitgate.exact.glm import ExactGlm, ExactLogistic, ExactPoisson

_MOST_WORK = 3e7
"""Rows × (terms + 3)²: about ten seconds."""


class GlmReferee(FitReferee):
    @abstractmethod
    def variance(self, mean: Floats) -> Floats: ...

    def linear_scale(self) -> Floats:
        return np.ones(self.design.size)

    def penalty(self) -> tuple[float, float]:
        return 0.0, 0.0

    def too_costly(self, name: str) -> str | None:
        n, k = self.design.n, len(self.design.terms)
        if n * (k + 3) ** 2 <= _MOST_WORK:
            return None
        return f"a certified fit of {n:,} rows and {k:,} terms would take over 10 s"

    def scale(self, name: str) -> Floats:
        if name not in ("deviance", "loglik"):
            return super().scale(name)
        weights = self.design.weights
        return np.ones(1) if weights is None else weights.mean(axis=1)

    def nudged(self) -> Iterator[Design]:
        """The outcomes are whole numbers, which are not rounded."""
        return (replace(copy, y=self.design.y) for copy in super().nudged())

    def sensitivity(self, name: str) -> Floats:
        if name not in ("deviance", "loglik"):
            return super().sensitivity(name)
        # The textbook formulas are differences of terms as large as y·log y.
        y = self.design.y[0]
        terms = float(weights_of(self.design) @ (y * (1 + np.log1p(y))))
        return super().sensitivity(name) + SENSITIVITY_FACTOR * self.tolerance.epsilon * terms


class LogisticReferee(GlmReferee):
    def exact(self) -> ExactGlm:
        return ExactLogistic(self.design)

    def mean(self, linear: Floats) -> Floats:
        return np.exp(-np.logaddexp(0, -linear))

    def variance(self, mean: Floats) -> Floats:
        return mean * (1 - mean)


class PoissonReferee(GlmReferee):
    def exact(self) -> ExactGlm:
        return ExactPoisson(self.design)

    def mean(self, linear: Floats) -> Floats:
        return np.exp(linear)

    def variance(self, mean: Floats) -> Floats:
        return mean
