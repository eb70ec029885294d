"""The home-grown regression code. Everything works on blocks of replicates."""

from fitgate.regression.least_squares import LeastSquares

__all__ = ["LeastSquares"]
