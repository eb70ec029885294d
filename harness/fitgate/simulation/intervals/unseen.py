"""What values beyond the sample's range could add to a mean or a variance.

A sample speaks only for values up to its own extremes. Trial replicates speak for the rest.
"""

import math
from dataclasses import dataclass

import numpy as np

from fitgate.core.quantities import Unit
from fitgate.simulation.checks.summaries import FEWEST_REPLICATES, Summary, unit_of
from fitgate.simulation.intervals.sample import Moments, Trials
from fitgate_base.arrays import Floats
from fitgate_base.expressions.syntax import Name
from fitgate_generators.trials.source import expression_trials

_SAFETY = 2
"""The trials' weights are multiplied by this, since they are few."""
_REMOTE = 1e-11
_MOST_FROM_REMOTE = 0.1
"""If events rarer than `_REMOTE` give more of the sum than this, it has not converged."""
_NEGLIGIBLE = 0.05
"""Of a standard error."""

_TAIL_SHARE = 0.2
_HEAVIEST_TAIL = 1.0
_HEAVIEST_TWO_TAILS = 0.6
"""Hill's estimate is about 0.3 for normal values, and 1 where the mean ceases to exist."""


@dataclass(frozen=True)
class Unseen:
    """How far the statistic could lie below and above what the sample says. May be infinite."""

    below: float = 0.0
    above: float = 0.0


def unseen(
    summary: Summary, moments: Moments, trials: Trials, rounding: float, alpha: float
) -> Unseen:
    values, weights = _all_trials(summary, trials, moments.size)
    # Had values beyond the range been commoner than this, the sample would hold one.
    most = math.log(1 / alpha) / moments.size
    low, high = moments.low - rounding, moments.high + rounding
    statistic = "mean" if summary.statistic == "mean" else "var"
    value, left_out = moments.statistic(statistic)
    floor = _NEGLIGIBLE * np.std(left_out) * math.sqrt(len(left_out))
    if statistic == "mean":
        below, above = (_excess(e, weights, most, floor) for e in (low - values, values - high))
        return Unseen(below if below > rounding else 0.0, above if above > rounding else 0.0)
    mean = moments.statistic("mean")[0]
    farthest = max(mean - low, high - mean)
    above = _excess((values - mean) ** 2 - farthest**2, weights, most, max(floor, rounding**2))
    if summary.statistic == "sd":
        above = math.sqrt(value + above) - math.sqrt(value)
    return Unseen(above=above)


def _all_trials(summary: Summary, trials: Trials, kept: int) -> tuple[Floats, Floats]:
    """The values and weights of the trials of the data, and then of the expression's own parts."""
    results = np.empty((2 + len(summary.names), 0)) if trials.results is None else trials.results
    # The weights are chances among all replicates, and the summary is of those that it keeps.
    values, weights = results[0], results[1] * trials.drawn / kept
    if not trials.inputs.size:
        return values, weights
    real, extreme = (dict(zip(summary.names, a, strict=True)) for a in (trials.inputs, results[2:]))
    # A coefficient can have either sign, whether or not a trial happened to show it.
    extreme = {
        name: np.append(found, real[name] * (-1 if _is_coefficient(name) else 1))
        for name, found in extreme.items()
    }
    more_values, more_weights = expression_trials(summary.of, real, extreme)
    return np.append(values, more_values), np.append(weights, more_weights)


def _is_coefficient(name: Name) -> bool:
    return unit_of(name) is Unit.COEFFICIENT


def _excess(excesses: Floats, weights: Floats, most: float, floor: float) -> float:
    """The expected excess, from the largest ones whose chances add up to at most `most`."""
    beyond = np.flatnonzero(np.isfinite(excesses) & (excesses > 0))
    largest_first = beyond[np.argsort(-excesses[beyond])]
    chances = np.minimum(np.cumsum(_SAFETY * weights[largest_first]), most)
    shares = np.diff(chances, prepend=0.0) * excesses[largest_first]
    total, remote = float(shares.sum()), shares[chances < _REMOTE].sum()
    if not total > floor:
        return 0.0
    return math.inf if remote > _MOST_FROM_REMOTE * total else total


def looks_heavy(moments: Moments) -> bool:
    """Whether the groups' means have the tails of a figure with no mean, by Hill's estimate.

    This is all that there is to go on where the user's own code draws or divides. A denominator
    that passes through zero throws values out on both sides, so that case is held to more.
    """
    means = moments.mean[moments.count > 0]
    if len(np.unique(means)) < FEWEST_REPLICATES:
        return False
    gaps = means - np.median(means)
    edge, *outer = gaps[np.argsort(np.abs(gaps))][-int(_TAIL_SHARE * len(gaps)) - 1 :]
    index = np.mean(np.log(np.abs(np.array(outer) / edge)))
    two_sided = abs(np.mean(np.sign(outer))) < 0.6
    return bool(index > (_HEAVIEST_TWO_TAILS if two_sided else _HEAVIEST_TAIL))
