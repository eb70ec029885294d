"""Scores of predictions against the truth, rounded once."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from fitgate.core.quantities import METRICS
from fitgate.exact.columns import Columns, ones
from fitgate.exact.rounding import exact, quotient, root, rounded
from fitgate_base.arrays import Floats
from fitgate_base.errors import InputError, unknown


@dataclass(frozen=True)
class ErrorSums:
    """All that the metrics need."""

    weight: Fraction
    """The sum of the weights."""
    squared: Fraction
    absolute: Fraction
    about_mean: Fraction
    """The truth's sum of squares."""

    def metric(self, name: str) -> float:
        match name:
            case "sse":
                return rounded(self.squared)
            case "mse":
                return rounded(quotient(self.squared, self.weight))
            case "rmse":
                return root(quotient(self.squared, self.weight))
            case "mae":
                return rounded(quotient(self.absolute, self.weight))
        return rounded(quotient(self.about_mean - self.squared, self.about_mean))


def score(name: str, y_true: Floats, y_pred: Floats, weights: Floats | None = None) -> Floats:
    """One of METRICS over the last axis. NaN where a value of nonzero weight is not finite.

    Means are divided by the sum of the weights.

    >>> score("r2", np.array([[0.0, 2, 4]]), np.array([[1.0, 2, 3]]))
    array([0.75])
    """
    if name not in METRICS:
        raise InputError(unknown("metric", name, METRICS))
    truth, predicted = np.asarray(y_true, np.float64), np.asarray(y_pred, np.float64)
    if truth.shape[-1] != predicted.shape[-1]:
        raise InputError(f"{truth.shape[-1]} true values but {predicted.shape[-1]} predictions")
    given = [] if weights is None else [np.asarray(weights, np.float64)]
    arrays = np.broadcast_arrays(truth, predicted, *given)
    scores = np.empty(arrays[0].shape[:-1])
    for index in np.ndindex(scores.shape):
        sums = error_sums(*(array[index] for array in arrays))
        scores[index] = math.nan if sums is None else sums.metric(name)
    return scores


def error_sums(truth: Floats, predicted: Floats, weights: Floats | None = None) -> ErrorSums | None:
    if weights is not None:
        truth, predicted, weights = (array[weights != 0] for array in (truth, predicted, weights))
    factors = None if weights is None else Columns(weights)
    n = len(truth)
    columns = Columns(ones(n), np.where(truth < predicted, -1.0, 1.0), truth, predicted)
    if not columns.finite or (factors and not factors.finite):
        return None
    gram, units = columns.gram(factors), columns.units
    weight_unit = factors.units[0] if factors else 0
    one, sign, y, prediction = range(4)

    def total(a: int, b: int) -> Fraction:
        return exact(gram[a, b], 1, units[a] + units[b] + weight_unit)

    return ErrorSums(
        total(one, one),
        squared=total(y, y) - 2 * total(y, prediction) + total(prediction, prediction),
        absolute=total(sign, y) - total(sign, prediction),
        about_mean=total(y, y) - total(one, y) ** 2 / (total(one, one) or 1),
    )
