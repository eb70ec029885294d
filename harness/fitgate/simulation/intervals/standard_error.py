"""The Monte Carlo standard error of a figure: how much it would vary between seeds."""

import math

import numpy as np

from fitgate.simulation.checks.measure import Measure
from fitgate.simulation.checks.summaries import Summary
from fitgate.simulation.intervals.sample import GROUPS, Moments, Ordered, Sample
from fitgate_base.arrays import Floats

_STEP = 1e-3
"""Of a summary's own error: the step by which a figure's slope is measured."""


@np.errstate(all="ignore")
def standard_error(measure: Measure, sample: Sample) -> float | None:
    """By the delta method for one summary, and by a jackknife for several. None if unknown."""
    pairs = list(zip(measure.summaries, sample.parts, strict=True))
    if all(sample.steady) or any(part.size < 2 for _, part in pairs):
        return None
    values, left_out, errors = map(np.array, zip(*(_spread(*pair) for pair in pairs), strict=True))
    if len(pairs) > 1:
        error = _jackknife(measure.at(left_out))
    else:
        step = max(_STEP * errors[0], np.spacing(abs(values[0])) / _STEP)
        below, above = measure.at(values[:, None] + step * np.array([-1, 1]))
        error = errors[0] and abs(above - below) / (2 * step) * errors[0]
    return float(error) if np.isfinite(error) else None


def _spread(summary: Summary, part: Moments | Ordered) -> tuple[float, Floats, float]:
    """The summary, the same with each group of replicates left out, and its standard error."""
    if isinstance(part, Ordered):
        return _of_quantile(part, summary.level)
    value, left_out = part.statistic(summary.statistic)
    if summary.statistic != "mean":
        return value, left_out, _jackknife(left_out)
    # A rate's variance is p(1 − p), which divides by n where the sample variance has n − 1.
    share = (part.size - 1) / part.size if summary.is_rate else 1
    return value, left_out, math.sqrt(part.statistic("var")[0] * share / part.size)


def _of_quantile(part: Ordered, level: float) -> tuple[float, Floats, float]:
    """A quantile moves as the share of values below it does, divided by the density there."""
    values, groups = np.concatenate(part.pieces), np.concatenate(part.groups)
    share_error = math.sqrt(level * (1 - level) / part.size)
    levels = np.clip(level + 2 * share_error * np.array([-1, 0, 1]), 0, 1)
    low, value, high = np.quantile(values, levels)
    sparsity = (high - low) / (levels[2] - levels[0])
    below = values <= value
    excess = np.bincount(groups, below - below.mean(), GROUPS) / part.size
    return value, value + sparsity * excess, sparsity * share_error


def _jackknife(left_out: Floats) -> float:
    return float(np.std(left_out - left_out[0]) * math.sqrt(GROUPS - 1))
