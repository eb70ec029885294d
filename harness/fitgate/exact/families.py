"""The two distributions of a GLM with its canonical link, in balls and roughly in floats."""

from typing import Protocol

import numpy as np
from flint import arb

from fitgate_base.arrays import Flags, Floats


class Family(Protocol):
    """A row's log-likelihood is y·η − cumulant(η) + constant(y), for a linear predictor η."""

    outcomes: str
    """The valid values of y, in words."""

    def is_valid(self, y: Floats) -> bool: ...

    def limits(self, y: Floats) -> tuple[Flags, Flags]:
        """The rows that become impossible as η falls without limit, and as it rises."""

    def cumulant(self, linear: arb) -> arb: ...

    def moments(self, linear: arb) -> tuple[arb, arb]:
        """The mean and the variance: the cumulant's first two derivatives."""

    def constant(self, y: arb) -> arb: ...

    def best(self, y: arb) -> arb:
        """The most that y·η − cumulant(η) can be."""

    def start(self, y: Floats) -> Floats:
        """A finite η for each row, whose mean is near y."""

    def in_floats(self, linear: Floats, y: Floats) -> tuple[Floats, Floats, Floats]:
        """y·η − cumulant(η), y − mean and the variance."""


class Binomial:
    outcomes = "0 or 1"

    def is_valid(self, y: Floats) -> bool:
        return bool(((y == 0) | (y == 1)).all())

    def limits(self, y: Floats) -> tuple[Flags, Flags]:
        return y == 1, y == 0

    def cumulant(self, linear: arb) -> arb:
        return linear + (-linear).exp().log1p() if linear > 0 else linear.exp().log1p()

    def moments(self, linear: arb) -> tuple[arb, arb]:
        odds = linear.exp()
        rest = 1 / (1 + odds)
        mean = odds * rest
        return mean, mean * rest

    def constant(self, y: arb) -> arb:
        return arb(0)

    def best(self, y: arb) -> arb:
        return arb(0)

    def start(self, y: Floats) -> Floats:
        return 2 * y - 1

    def in_floats(self, linear: Floats, y: Floats) -> tuple[Floats, Floats, Floats]:
        sign = 2 * y - 1
        loglik = -np.logaddexp(0, -sign * linear)
        other = np.exp(loglik - sign * linear)
        return loglik, sign * other, other * np.exp(loglik)


class Poisson:
    outcomes = "a whole number from 0"

    def is_valid(self, y: Floats) -> bool:
        return bool(((y >= 0) & (y % 1 == 0)).all())

    def limits(self, y: Floats) -> tuple[Flags, Flags]:
        return y > 0, np.ones(y.shape, bool)

    def cumulant(self, linear: arb) -> arb:
        return linear.exp()

    def moments(self, linear: arb) -> tuple[arb, arb]:
        mean = linear.exp()
        return mean, mean

    def constant(self, y: arb) -> arb:
        return -(y + 1).lgamma()

    def best(self, y: arb) -> arb:
        return y * y.log() - y if y > 0 else arb(0)

    def start(self, y: Floats) -> Floats:
        return np.log(y + 0.5)

    def in_floats(self, linear: Floats, y: Floats) -> tuple[Floats, Floats, Floats]:
        mean = np.exp(linear)
        return y * linear - mean, y - mean, mean
