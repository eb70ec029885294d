"""Confidence intervals for a measure.

Rates get the exact binomial interval and quantiles one from order statistics; both are
guarantees. Everything else gets a jackknife, widened for skew and heavy tails.
"""

from bisect import bisect_left
from dataclasses import dataclass
from typing import Any

import numpy as np

from fitgate.oracle.tolerance import ROUNDING
from fitgate.simulation.checks.measure import Measure, rounding_error
from fitgate.simulation.checks.summaries import FEWEST_REPLICATES, Summary
from fitgate.simulation.intervals.sample import GROUPS, Moments, Sample
from fitgate_base.arrays import Floats
from fitgate_base.expressions.syntax import Call, Name, walk

_MOST_FROM_ONE_GROUP = 0.6
"""Of the variance. Past this, the sample says little about the tail that it came from."""
_GRID_POINTS = 5000

TOO_FEW = f"an interval on fewer than {FEWEST_REPLICATES} replicates cannot be trusted"
NONE_KEPT = "there is no replicate left to summarise"
DOMINATED = "a few replicates dominate the variance, so no interval can be trusted; try a median"
NEVER_VARIED = (
    "it has not varied yet, which does not prove it constant; `always` may suit it better"
)


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    rounding: float = 0.0
    doubt: str | None = None
    """Why the interval must not be used for a verdict."""

    @property
    def exact(self) -> bool:
        return not self.doubt and not self.low < self.high


@dataclass(frozen=True)
class _Part:
    """One summary's estimate, with either its own interval or what a jackknife needs."""

    value: float
    left_out: Floats | None = None
    interval: tuple[float, float] | None = None
    doubt: str | None = None


def estimate(measure: Measure, sample: Sample, alpha: float) -> Estimate:
    """The interval misses the truth with a chance of at most about `alpha`."""
    with np.errstate(all="ignore"):
        share = alpha / max(len(measure.summaries), 1)
        tallies = zip(measure.summaries, sample.parts, sample.rounding, strict=True)
        parts = [_part(summary, tally, rounding, share) for summary, tally, rounding in tallies]
        centre = np.array([part.value for part in parts])
        value = float(measure.at(centre))
        if all(part.interval is None for part in parts):
            low, high, doubt = _jointly(measure, parts, centre, alpha)
        else:
            low, high, doubt = _one_by_one(measure, parts, share)
        doubt = next((part.doubt for part in parts if part.doubt), doubt)
        return Estimate(value, low, high, _rounding(measure, centre, sample.rounding), doubt)


def _part(summary: Summary, tally: Any, rounding: float, alpha: float) -> _Part:
    if not (n := tally.size):
        return _Part(np.nan, interval=(-np.inf, np.inf), doubt=NONE_KEPT)
    if summary.statistic == "quantile":
        return _quantile(tally.sorted(), summary.level, alpha)
    if summary.is_rate:
        return _rate(summary, tally, n, alpha)
    value, left_out = tally.statistic(summary.statistic)
    if tally.high - tally.low > rounding:
        return _Part(value, left_out, doubt=TOO_FEW if n < FEWEST_REPLICATES else None)
    if summary.fixed or n >= summary.constant_after:
        return _Part(value, np.full(GROUPS, value))
    if summary.outcomes and summary.statistic == "mean":
        unseen = _binomial(0, n, alpha)[1]
        low, high = (value + unseen * (end - value) for end in _ends(summary))
        return _Part(value, interval=(low, high))
    return _Part(
        value, np.full(GROUPS, value), doubt=TOO_FEW if n < FEWEST_REPLICATES else NEVER_VARIED
    )


def _ends(summary: Summary) -> tuple[float, float]:
    assert summary.outcomes
    return summary.outcomes[0], summary.outcomes[-1]


def _rate(summary: Summary, tally: Moments, n: int, alpha: float) -> _Part:
    first, second = _ends(summary)
    width = second - first
    hits = round(n * (tally.statistic("mean")[0] - first) / width)
    low, high = _binomial(hits, n, alpha)
    if summary.statistic == "mean":
        return _Part(first + width * hits / n, interval=(first + width * low, first + width * high))
    rates = np.array([hits / n, low, high, np.clip(0.5, low, high)])
    spreads = (width**2 * rates * (1 - rates)) ** (0.5 if summary.statistic == "sd" else 1)
    return _Part(float(spreads[0]), interval=(spreads.min(), spreads.max()))


def _binomial(hits: int, n: int, alpha: float) -> tuple[float, float]:
    """Clopper and Pearson's interval."""
    from scipy import special

    low = special.betaincinv(hits, n - hits + 1, alpha / 2) if hits else 0.0
    high = special.betainccinv(hits + 1, n - hits, alpha / 2) if hits < n else 1.0
    return float(low), float(high)


def _quantile(ordered: Floats, level: float, alpha: float) -> _Part:
    from scipy import special

    n = len(ordered)

    def spare(chance: float) -> int:
        """How many of the outermost values lie beyond the quantile, but for a chance of α/2."""
        return bisect_left(range(n), alpha / 2, key=lambda k: float(special.bdtr(k, n, chance)))

    below, above = spare(level), spare(1 - level)
    low = ordered[below - 1] if below else -np.inf
    high = ordered[n - above] if above else np.inf
    value = float(np.interp(level * (n - 1), np.arange(n), ordered))
    return _Part(value, interval=(low, high), doubt=TOO_FEW if n < FEWEST_REPLICATES else None)


def _jackknife(value: float, left_out: Floats, alpha: float) -> tuple[float, float, str | None]:
    if (left_out == value).all():
        return value, value, None
    from scipy import special

    pull = np.mean(left_out) - left_out
    peak = np.abs(pull).max()
    pull /= peak
    squares = np.sum(pull**2)
    if not np.isfinite(squares):
        return -np.inf, np.inf, None
    error = peak * np.sqrt(squares * (GROUPS - 1) / GROUPS)
    # Satterthwaite: the heavier the tails, the less the variance is known.
    df = min(GROUPS - 1, 2 / max(np.sum(pull**4) / squares**2 - 1 / GROUPS, 1e-9))
    reach = -special.stdtrit(df, alpha / 2)
    # Cornish and Fisher: a skewed mean is most often short of its long tail.
    lean = np.sum(pull**3) / squares**1.5 * (2 * special.ndtri(alpha / 2) ** 2 + 1) / 6
    low, high = value - error * (reach - min(lean, 0)), value + error * (reach + max(lean, 0))
    return float(low), float(high), DOMINATED if squares < 1 / _MOST_FROM_ONE_GROUP else None


def _jointly(
    measure: Measure, parts: list[_Part], centre: Floats, alpha: float
) -> tuple[float, float, str | None]:
    """One jackknife of the whole figure, which gains from summaries that move together."""
    left_out = np.array([part.left_out for part in parts]).reshape(len(parts), GROUPS)
    value = float(measure.at(centre))
    if (left_out == centre[:, None]).all():
        return value, value, None
    low, high, doubt = _jackknife(value, measure.at(left_out), alpha)
    if isinstance(measure.root, Name):
        return low, high, doubt
    from scipy import special

    # A jackknife sees only the slope. Points across the confidence ellipsoid show any kink,
    # step or pole, and for a straight figure they all lie inside the interval already.
    pulls = left_out - left_out.mean(axis=1, keepdims=True)
    sizes = np.abs(pulls).max(axis=1, keepdims=True)
    axes, lengths, _ = np.linalg.svd(np.nan_to_num(pulls / sizes), full_matrices=False)
    directions = np.random.default_rng(0).standard_normal((len(parts), 400))
    directions *= np.linspace(0, 1, 400) ** 0.25 / np.linalg.norm(directions, axis=0)
    points = centre[:, None] - special.ndtri(alpha / 2) * sizes * (axes * lengths) @ directions
    least, most = _range_over(measure, points)
    return min(low, least), max(high, most), doubt


def _one_by_one(
    measure: Measure, parts: list[_Part], alpha: float
) -> tuple[float, float, str | None]:
    """The figure's range while each summary stays in its own interval."""
    steps = max(int(_GRID_POINTS ** (1 / len(parts))), 2)
    axes, doubts = [], []
    for part in parts:
        if part.left_out is None:
            low, high = part.interval or (-np.inf, np.inf)
        else:
            low, high, doubt = _jackknife(part.value, part.left_out, alpha)
            doubts.append(doubt)
        bounded = np.isfinite(high - low) and low < high
        axes.append(np.linspace(low, high, steps) if bounded else np.unique([low, high]))
    if np.prod([len(axis) for axis in axes], dtype=float) > 20 * _GRID_POINTS:
        return -np.inf, np.inf, "it holds too many rates and quantiles to bound"
    points = np.reshape(np.meshgrid(*axes), (len(parts), -1))
    return *_range_over(measure, points), next(filter(None, doubts), None)


def _range_over(measure: Measure, points: Floats) -> tuple[float, float]:
    values = measure.at(points)
    divisions = (n for n in walk(measure.root) if isinstance(n, Call) and n.function == "/")
    divisors = (measure.at(points, division.arguments[1]) for division in divisions)
    if np.isnan(values).any() or any(divisor.min() < 0 < divisor.max() for divisor in divisors):
        return -np.inf, np.inf
    return float(values.min()), float(values.max())


def _rounding(measure: Measure, centre: Floats, rounding: Floats) -> float:
    # A variance is in squared units, so its share of rounding is its root's, squared out.
    is_variance = np.array([summary.statistic == "var" for summary in measure.summaries], bool)
    rounding = np.where(is_variance, rounding * (2 * np.sqrt(centre) + rounding), rounding)
    rounding = np.fmax(rounding, ROUNDING * np.abs(centre))

    def position(name: Name) -> int:
        return int(name.path[0])

    return float(
        rounding_error(measure.root, lambda n: centre[position(n)], lambda n: rounding[position(n)])
    )
