"""From an interval and an allowed range to pass, fail, or "draw more"."""

import math
from dataclasses import dataclass

from fitgate.oracle.tolerance import ROUNDING
from fitgate.simulation.intervals.estimate import Estimate
from fitgate_reports.results.evidence import Range
from fitgate_reports.results.records import Status
from fitgate_reports.text import estimate as estimate_text


@dataclass(frozen=True)
class Allowed:
    low: float = -math.inf
    high: float = math.inf
    strict: bool = False
    """A value on the bound, to within rounding, is outside. Otherwise it is inside."""

    @property
    def range(self) -> Range:
        return self.low, self.high

    def verdict(self, found: Estimate) -> Status:
        """INCONCLUSIVE while the interval has a bound inside it."""
        if found.exact and not math.isfinite(found.value):
            return Status.FAIL
        if found.doubt:
            return Status.INCONCLUSIVE
        low = self.low - self._slack(self.low, found)
        high = self.high + self._slack(self.high, found)
        if self.strict:
            inside, outside = low < found.low and found.high < high, found.high <= low
            outside = outside or found.low >= high
        else:
            inside, outside = low <= found.low and found.high <= high, found.high < low
            outside = outside or found.low > high
        return Status.PASS if inside else Status.FAIL if outside else Status.INCONCLUSIVE

    def _slack(self, bound: float, found: Estimate) -> float:
        slack = found.rounding + ROUNDING * abs(bound) if math.isfinite(bound) else 0.0
        return -slack if self.strict else slack


def spelled(found: Estimate) -> str:
    return estimate_text(found.value, None if found.exact else (found.low, found.high))
