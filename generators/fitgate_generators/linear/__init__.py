"""The linear model, with chosen predictors and noise."""

from fitgate_generators.linear.model import Linear

__all__ = ["Linear"]
