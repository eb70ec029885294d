"""Logistic and Poisson regression on a block of replicates."""

from fitgate.regression.glm.fit import Glm, Logistic, Poisson

__all__ = ["Glm", "Logistic", "Poisson"]
