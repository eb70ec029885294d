"""The referee: regression in exact arithmetic.

Every float is an integer times a power of two, so sums of products can be had without rounding.
Nothing here is shared with `fitgate.regression`: a common bug would go unseen.
"""

from fitgate.exact.conventions import Conventions
from fitgate.exact.least_squares import ExactLeastSquares
from fitgate.exact.limits import beyond_limit

__all__ = ["Conventions", "ExactLeastSquares", "beyond_limit"]
