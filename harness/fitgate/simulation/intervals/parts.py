"""One summary's estimate, from its tally.

Rates get the exact binomial interval and quantiles one from order statistics; both are
guarantees. Means, SDs and variances get what a jackknife needs.
"""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
lazy from scipy import special

from fitgate.core.quantities import Unit
from fitgate.simulation.checks.summaries import FEWEST_REPLICATES, Summary, unit_of
from fitgate.simulation.intervals.binomial import binomial_interval
from fitgate.simulation.intervals.sample import GROUPS, Moments, Trials
from fitgate.simulation.intervals.unseen import Unseen, looks_heavy, unseen
from fitgate_base.arrays import Floats
from fitgate_base.expressions.syntax import Name

TOO_FEW = f"an interval on fewer than {FEWEST_REPLICATES} replicates cannot be trusted"
NONE_KEPT = "there is no replicate left to summarise"
DOMINATED = "a few replicates dominate the variance, so no interval can be trusted; try a median"
NEVER_VARIED = (
    "it has not varied yet, which does not prove it constant; `always` may suit it better"
)
NEARLY_SINGULAR = (
    "with so few residual degrees of freedom, rare fits are nearly singular and the mean or "
    "variance may not exist; try a median"
)
NO_MEAN = (
    "rare values of the declared draws move it without limit, so the mean or variance may not "
    "exist; try a median"
)

_MOST_FROM_ONE_GROUP = 0.6


@dataclass(frozen=True)
class Part:
    """It has either an interval of its own or `left_out`."""

    value: float
    left_out: Floats | None = None
    """The value with each group of replicates in turn left out."""
    interval: Callable[[float], tuple[float, float]] | None = None
    """Given by how many times the sample is supposed to have grown: 1 for the sample itself."""
    doubt: str | None = None
    unseen: Unseen = field(default_factory=Unseen)

    def moved(self, shift: float) -> Part:
        assert self.left_out is not None
        return replace(self, value=self.value + shift, left_out=self.left_out + shift)


def part_of(summary: Summary, tally: Any, trials: Trials, rounding: float, alpha: float) -> Part:
    if not (n := tally.size):
        return Part(np.nan, interval=lambda growth: (-np.inf, np.inf), doubt=NONE_KEPT)
    too_few = TOO_FEW if n < FEWEST_REPLICATES else None
    if summary.statistic == "quantile":
        ordered = tally.sorted()
        interval = partial(_quantile_interval, ordered, summary.level, alpha)
        return Part(_at(ordered, summary.level * (n - 1)), interval=interval, doubt=too_few)
    if summary.is_rate:
        return _rate(summary, tally, alpha)
    part = _of_moments(summary, tally, trials, rounding, alpha)
    in_doubt = part.left_out is not None and (part.doubt or is_dominated(part.left_out))
    if in_doubt and not too_few and _is_mean_probability(summary, tally):
        return Part(part.value, interval=partial(_between_0_and_1, part.value, n, alpha))
    return part


def _of_moments(
    summary: Summary, tally: Moments, trials: Trials, rounding: float, alpha: float
) -> Part:
    n, (value, left_out) = tally.size, tally.statistic(summary.statistic)
    too_few = TOO_FEW if n < FEWEST_REPLICATES else None
    if summary.nearly_singular and tally.high - tally.low > rounding:
        return Part(value, left_out, doubt=NEARLY_SINGULAR)
    if tally.high - tally.low > rounding:
        part = Part(value, left_out, doubt=too_few or (DOMINATED if looks_heavy(tally) else None))
    elif summary.fixed or n >= summary.constant_after:
        part = Part(value, np.full(GROUPS, value))
    elif summary.outcomes and summary.statistic == "mean":
        return Part(value, interval=partial(_towards_ends, summary, value, n, alpha))
    else:
        return Part(value, np.full(GROUPS, value), doubt=too_few or NEVER_VARIED)
    beyond = unseen(summary, tally, trials, rounding, alpha)
    limitless = np.isinf(beyond.below + beyond.above)
    return replace(part, doubt=too_few or NO_MEAN) if limitless else replace(part, unseen=beyond)


def is_dominated(left_out: Floats) -> bool:
    """One group gives most of the variance, so the sample says little of the tail it came from."""
    sizes = np.abs(left_out - np.mean(left_out))
    return bool(sizes.any() and np.sum((sizes / sizes.max()) ** 2) < 1 / _MOST_FROM_ONE_GROUP)


def _between_0_and_1(mean: float, n: int, alpha: float, growth: float) -> tuple[float, float]:
    """Bentkus: a mean of such values has at most e times a binomial's tails."""
    return binomial_interval(mean * n * growth, n * growth, alpha / math.e)


def steady_part(summary: Summary, tally: Any) -> Part:
    """For values that are the same in every replicate, and known to be."""
    if summary.statistic == "quantile":
        value = float(tally.sorted()[0])
    else:
        value = tally.low if summary.statistic == "mean" else 0.0
    return Part(value, np.full(GROUPS, value))


def _is_mean_probability(summary: Summary, tally: Moments) -> bool:
    """Small p-values span many powers of ten, so they look like a figure with no mean."""
    if summary.statistic != "mean" or not isinstance(summary.of, Name):
        return False
    return unit_of(summary.of) is Unit.PROBABILITY and 0 <= tally.low <= tally.high <= 1


def _ends(summary: Summary) -> tuple[float, float]:
    assert summary.outcomes
    return summary.outcomes[0], summary.outcomes[-1]


def _towards_ends(
    summary: Summary, value: float, n: int, alpha: float, growth: float
) -> tuple[float, float]:
    """For a value that has not varied: what the other outcomes could add."""
    chance = binomial_interval(0, n * growth, alpha)[1]
    low, high = (value + chance * (end - value) for end in _ends(summary))
    return low, high


def _rate(summary: Summary, tally: Moments, alpha: float) -> Part:
    first, second = _ends(summary)
    n, width = tally.size, second - first
    hits = round(n * (tally.statistic("mean")[0] - first) / width)

    def statistic(rate: float) -> float:
        if summary.statistic == "mean":
            return first + width * rate
        return float((width**2 * rate * (1 - rate)) ** (0.5 if summary.statistic == "sd" else 1))

    def interval(growth: float) -> tuple[float, float]:
        low, high = binomial_interval(hits * growth, n * growth, alpha)
        # A rate's spread is greatest at a half.
        values = [statistic(rate) for rate in (low, high, min(max(0.5, low), high))]
        return min(values), max(values)

    return Part(statistic(hits / n), interval=interval)


def _quantile_interval(
    ordered: Floats, level: float, alpha: float, growth: float
) -> tuple[float, float]:
    n = round(len(ordered) * growth)

    def spare(chance: float) -> int:
        """How many of the outermost values lie beyond the quantile, but for a chance of α/2."""
        return bisect_left(
            range(n), alpha / 2, key=lambda k: float(special.betaincc(k + 1, n - k, chance))
        )

    below, above = spare(level), spare(1 - level)
    if growth == 1:
        return ordered[below - 1] if below else -np.inf, ordered[n - above] if above else np.inf
    # A larger sample's values would lie closer together than these, so go by their density.
    value = _at(ordered, level * (len(ordered) - 1))
    reach = 3 * np.sqrt(level * (1 - level) / len(ordered))
    ends = np.clip([level - reach, level + reach], 0, 1)
    slope = np.diff([_at(ordered, end * (len(ordered) - 1)) for end in ends])[0] / np.diff(ends)[0]
    low = value + slope * (below / n - level) if below else -np.inf
    return low, value + slope * (1 - above / n - level) if above else np.inf


def _at(ordered: Floats, position: float) -> float:
    pair = ordered[int(position) :][:2]
    return float(np.interp(position % 1, range(len(pair)), pair))
