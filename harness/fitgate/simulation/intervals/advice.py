"""What would settle an inconclusive check."""

import math
from bisect import bisect_left
from dataclasses import replace
from statistics import NormalDist

from fitgate.simulation.intervals.estimate import Estimate, Outlook
from fitgate.simulation.intervals.verdict import Allowed
from fitgate_reports.results.records import Status

_GROWTHS = [1.1**power for power in range(240)]
_MARGIN = 1.6
"""The estimate will wander, and is only looked at now and then."""
_LARGE_GROWTH = 1e6
_PLAUSIBLE = 0.65
"""The part of an interval where the truth is at all likely to be."""
_MOST_REPLICATES = 1e12

RARE_VALUES = (
    "the declared draws can give rare values far beyond any seen so far, and those could move "
    "it out of the range or into it; try a median or a rate"
)
ON_THE_BOUND = "no number of replicates is sure to settle it; the value may lie on the bound"


def what_would_settle(allowed: Allowed, found: Estimate, replicates: int) -> str:
    if found.doubt or not (outlook := found.outlook):
        return found.doubt or ON_THE_BOUND
    now = outlook.after(1.0)
    if allowed.verdict(now) is not Status.INCONCLUSIVE or found.width > 2 * now.width:
        return RARE_VALUES
    truth, proviso = _likely_truth(allowed, now, _standard_error(outlook))

    def settles(growth: float) -> bool:
        later = outlook.after(growth)
        shift = truth - later.value
        moved = replace(later, low=later.low + shift, high=later.high + shift)
        return allowed.verdict(moved) is not Status.INCONCLUSIVE

    index = bisect_left(_GROWTHS, True, key=settles)
    needed = _MARGIN * replicates * _GROWTHS[index] if index < len(_GROWTHS) else math.inf
    if needed > _MOST_REPLICATES:
        return ON_THE_BOUND
    return f"about {float(f'{needed:.2g}'):,.0f} replicates would settle it{proviso}"


def _standard_error(outlook: Outlook) -> float:
    """From a large sample's interval, which has no allowance for skew or few replicates left."""
    reach = -NormalDist().inv_cdf(outlook.alpha / 2)
    return outlook.after(_LARGE_GROWTH).width * math.sqrt(_LARGE_GROWTH) / (2 * reach)


def _likely_truth(allowed: Allowed, found: Estimate, error: float) -> tuple[float, str]:
    """Where to suppose that the true value lies, and the words that say so.

    An estimate may fall beside a bound by chance. Taken at its word, it would then ask for
    hundreds of times too many replicates.
    """
    value, middle = found.value, (allowed.low + allowed.high) / 2
    plausible = (
        _PLAUSIBLE * (found.low - value) < middle - value < _PLAUSIBLE * (found.high - value)
    )
    if plausible and 0 < allowed.high - allowed.low < _PLAUSIBLE * found.width:
        return middle, " if the true value is in the middle of the range"
    bound = min(allowed.range, key=lambda end: abs(end - value))
    if not abs(value - bound) < 2 * error:
        return value, ""
    # About the median distance of the truth from the bound, given this estimate and its error.
    distance = max(abs(value - bound), 0.7 * error)
    proviso = ", or far more if the value lies on the bound"
    return bound + math.copysign(distance, value - bound), proviso
