"""Run plain NumPy code on balls: numbers of any precision, each with a proven error bound.

The balls are python-flint's `arb`. The precision is raised until the result is right as a float.
"""

from fitgate.exact.balls.formula import Answer, Formula

__all__ = ["Answer", "Formula"]
