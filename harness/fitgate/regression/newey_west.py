"""Newey–West errors as plain sums of squares.

Weighting the product of two rows' scores by 1 − distance/(lags + 1) is the same as summing the
scores in every window of lags + 1 rows, squaring, and dividing by lags + 1.
"""

import math

import numpy as np

from fitgate.core.design import Design
from fitgate_base.arrays import Floats
from fitgate_base.errors import InputError


def window_scores(design: Design, scores: Floats) -> Floats:
    """(replicates, terms, windows), from (replicates, terms, rows)."""
    if design.lags is None:
        raise InputError("Newey–West standard errors need lags")
    if design.weights is not None and not design.weights.all():
        # Rows that are not used score zero. Moved to the end, they no longer part their neighbours.
        order = np.argsort(design.weights == 0, axis=1, kind="stable")
        scores = np.take_along_axis(scores, order[:, None], axis=2)
    # Scores sum to zero, so a window that is longer than the data adds nothing more.
    sums = _moving_sums(scores, min(design.lags + 1, design.n))
    sums /= math.sqrt(design.lags + 1)
    return sums


def _moving_sums(values: Floats, width: int) -> Floats:
    """The sum over each window that holds a row, in about log₂(width) passes.

    Differences of a running total would carry a large row's rounding into every later window.
    """
    n = values.shape[-1]
    sums = np.zeros((*values.shape[:-1], max(n + width - 1, 0)))
    sums[..., :n], done = values, 1
    for bit in f"{width:b}"[1:]:
        sums[..., done:] += sums[..., :-done]
        done *= 2
        if bit == "1":
            sums[..., done : done + n] += values
            done += 1
    return sums
