"""Confidence intervals for a measure.

Means, SDs and variances get a jackknife, widened for skew, for heavy tails, and for rare values
that the sample has not reached. Other summaries bring intervals of their own.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
lazy from scipy import special

from fitgate.oracle.tolerance import ROUNDING
from fitgate.simulation.checks.measure import Measure, rounding_error
from fitgate.simulation.intervals.parts import DOMINATED, Part, is_dominated, part_of, steady_part
from fitgate.simulation.intervals.sample import GROUPS, Sample
from fitgate_base.arrays import Floats
from fitgate_base.expressions.syntax import Call, Name, walk

_GRID_POINTS = 5000


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    rounding: float = 0.0
    doubt: str | None = None
    """Why the interval must not be used for a verdict."""
    outlook: Outlook | None = field(default=None, compare=False)

    @property
    def width(self) -> float:
        return self.high - self.low

    @property
    def exact(self) -> bool:
        return not self.doubt and not self.low < self.high


@dataclass(frozen=True)
class Outlook:
    alpha: float
    after: Callable[[float], Estimate]
    """The estimate from that many times the replicates, were they like those seen so far."""


def estimate(measure: Measure, sample: Sample, alpha: float) -> Estimate:
    """The interval misses the truth with a chance of at most about `alpha`."""
    with np.errstate(all="ignore"):
        share = alpha / max(len(measure.summaries), 1)
        tallies = zip(measure.summaries, sample.parts, sample.trials, sample.rounding, strict=True)
        parts = [
            steady_part(*tally[:2]) if steady and tally[1].size else part_of(*tally, share)
            for tally, steady in zip(tallies, sample.steady, strict=True)
        ]
        centre = np.array([part.value for part in parts])
        value, rounding = float(measure.at(centre)), _rounding(measure, centre, sample.rounding)

    def after(growth: float) -> Estimate:
        low, high, _ = _interval(measure, parts, alpha, growth)
        return Estimate(value, low, high, rounding)

    low, high, doubt = _interval(measure, parts, alpha)
    doubt = next((part.doubt for part in parts if part.doubt), doubt)
    down, up = _widening(measure, parts, alpha, low, high) if np.isfinite(high - low) else (0, 0)
    return Estimate(value, low - down, high + up, rounding, doubt, Outlook(alpha, after))


def _interval(
    measure: Measure, parts: list[Part], alpha: float, growth: float = 1.0
) -> tuple[float, float, str | None]:
    with np.errstate(all="ignore"):
        if all(part.interval is None for part in parts):
            return _jointly(measure, parts, alpha, growth)
        return _one_by_one(measure, parts, alpha / len(parts), growth)


def _widening(
    measure: Measure, parts: list[Part], alpha: float, low: float, high: float
) -> tuple[float, float]:
    """How far each end moves out, in all, as each summary is moved by what it has not seen."""
    down = up = 0.0
    for index, part in enumerate(parts):
        for shift in filter(None, (-part.unseen.below, part.unseen.above)):
            moved = [*parts[:index], part.moved(shift), *parts[index + 1 :]]
            least, most, _ = _interval(measure, moved, alpha)
            down, up = down + max(low - least, 0), up + max(most - high, 0)
    return down, up


def _jackknife(
    value: float, left_out: Floats, alpha: float, growth: float
) -> tuple[float, float, str | None]:
    if (left_out == value).all():
        return value, value, None
    pull = np.mean(left_out) - left_out
    peak = np.abs(pull).max()
    pull /= peak
    squares = np.sum(pull**2)
    if not np.isfinite(squares):
        return -np.inf, np.inf, None
    error = peak * np.sqrt(squares * (GROUPS - 1) / GROUPS / growth)
    # Satterthwaite: the heavier the tails, the less the variance is known.
    excess_kurtosis = (np.sum(pull**4) / squares**2 - 3 / GROUPS) / growth
    df = min(GROUPS - 1, 2 / max(excess_kurtosis + 2 / GROUPS, 1e-9))
    reach = -special.stdtrit(df, alpha / 2)
    # Cornish and Fisher: a skewed mean is most often short of its long tail.
    skew = np.sum(pull**3) / squares**1.5 / np.sqrt(growth)
    lean = skew * (2 * special.ndtri(alpha / 2) ** 2 + 1) / 6
    low, high = value - error * (reach - min(lean, 0)), value + error * (reach + max(lean, 0))
    return float(low), float(high), DOMINATED if is_dominated(left_out) else None


def _jointly(
    measure: Measure, parts: list[Part], alpha: float, growth: float
) -> tuple[float, float, str | None]:
    """One jackknife of the whole figure, which gains from summaries that move together."""
    centre = np.array([part.value for part in parts])
    left_out = np.array([part.left_out for part in parts]).reshape(len(parts), GROUPS)
    value = float(measure.at(centre))
    if (left_out == centre[:, None]).all():
        return value, value, None
    low, high, doubt = _jackknife(value, measure.at(left_out), alpha, growth)
    if isinstance(measure.root, Name):
        return low, high, doubt
    # A jackknife sees only the slope. Points across the confidence ellipsoid show any kink,
    # step or pole, and for a straight figure they all lie inside the interval already.
    pulls = left_out - left_out.mean(axis=1, keepdims=True)
    sizes = np.abs(pulls).max(axis=1, keepdims=True)
    axes, lengths, _ = np.linalg.svd(np.nan_to_num(pulls / sizes), full_matrices=False)
    directions = np.random.default_rng(0).standard_normal((len(parts), 400))
    directions *= np.linspace(0, 1, 400) ** 0.25 / np.linalg.norm(directions, axis=0)
    radius = -special.ndtri(alpha / 2) / np.sqrt(growth)
    points = centre[:, None] + radius * sizes * (axes * lengths) @ directions
    least, most = _range_over(measure, points)
    return min(low, least), max(high, most), doubt


def _one_by_one(
    measure: Measure, parts: list[Part], alpha: float, growth: float
) -> tuple[float, float, str | None]:
    """The figure's range while each summary stays in its own interval."""
    steps = max(int(_GRID_POINTS ** (1 / len(parts))), 2)
    axes, doubts = [], []
    for part in parts:
        if part.interval:
            low, high = part.interval(growth)
        else:
            assert part.left_out is not None
            low, high, doubt = _jackknife(part.value, part.left_out, alpha, growth)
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
