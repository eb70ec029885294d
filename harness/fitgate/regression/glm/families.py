"""The two distributions of a GLM with its canonical link. η is the linear predictor."""

from abc import ABC, abstractmethod

import numpy as np
lazy from scipy import special

from fitgate_base.arrays import Flags, Floats


class Family(ABC):
    outcomes: str
    """The valid values of y, in words."""

    @abstractmethod
    def is_valid(self, y: Floats) -> Flags: ...

    @abstractmethod
    def limits(self, y: Floats) -> tuple[Flags, Flags]:
        """The rows that become impossible as η falls without limit, and as it rises."""

    @abstractmethod
    def mean(self, linear: Floats) -> Floats: ...

    @abstractmethod
    def start(self, y: Floats) -> Floats:
        """A finite η for each row, whose mean is near y."""

    def prepared(self, y: Floats) -> Floats:
        """y in the form that `derivatives` takes."""
        return y

    @abstractmethod
    def derivatives(self, linear: Floats, prepared: Floats) -> tuple[Floats, Floats]:
        """y − mean and the variance. `linear` is overwritten."""

    @abstractmethod
    def deviance(self, linear: Floats, y: Floats) -> Floats:
        """Of each row."""

    @abstractmethod
    def best_loglik(self, y: Floats) -> Floats:
        """Of each row, if its mean were y."""


class Binomial(Family):
    outcomes = "0 or 1"

    def is_valid(self, y: Floats) -> Flags:
        return np.asarray((y == 0) | (y == 1))

    def limits(self, y: Floats) -> tuple[Flags, Flags]:
        return y == 1, y == 0

    def mean(self, linear: Floats) -> Floats:
        return np.asarray(1 / (1 + np.exp(-linear)))

    def start(self, y: Floats) -> Floats:
        return 3 * y - 1.5

    def prepared(self, y: Floats) -> Floats:
        return 2 * y - 1

    def derivatives(self, linear: Floats, prepared: Floats) -> tuple[Floats, Floats]:
        # The chance of the other outcome keeps its digits where 1 − mean would not.
        linear *= prepared
        odds = np.exp(linear, out=linear)
        odds += 1
        residuals = np.divide(prepared, odds, out=odds)
        variances = prepared - residuals
        variances *= residuals
        return residuals, variances

    def deviance(self, linear: Floats, y: Floats) -> Floats:
        against = linear * (1 - 2 * y)
        return np.asarray(2 * (np.maximum(against, 0) + np.log1p(np.exp(-np.abs(against)))))

    def best_loglik(self, y: Floats) -> Floats:
        return np.zeros(y.shape)


class Counts(Family):
    outcomes = "a whole number from 0"

    def is_valid(self, y: Floats) -> Flags:
        return np.asarray((y >= 0) & (y == np.floor(y)))

    def limits(self, y: Floats) -> tuple[Flags, Flags]:
        return y > 0, np.ones(y.shape, bool)

    def mean(self, linear: Floats) -> Floats:
        return np.exp(linear)

    def start(self, y: Floats) -> Floats:
        return np.log(y + 0.5)

    def derivatives(self, linear: Floats, prepared: Floats) -> tuple[Floats, Floats]:
        means = np.exp(linear, out=linear)
        return prepared - means, means

    def deviance(self, linear: Floats, y: Floats) -> Floats:
        excess = linear - np.log(np.maximum(y, 1))
        return 2 * np.where(y > 0, y * (np.expm1(excess) - excess), np.exp(linear))

    def best_loglik(self, y: Floats) -> Floats:
        # y·log y − y − log y! cancels for large counts, where Stirling's series is exact in floats.
        series = -np.log(2 * np.pi * y) / 2 - 1 / (12 * y) + 1 / (360 * y**3)
        return np.where(y > 500, series, special.xlogy(y, y) - y - special.gammaln(y + 1))
