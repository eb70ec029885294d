"""A figure's interval against its allowed range, small enough for a table row."""

import math
from dataclasses import dataclass

from fitgate_reports.charts.axes import Scale
from fitgate_reports.results.evidence import Range
from fitgate_reports.results.records import CheckResult

_NARROWEST_BAND = 1.0


@dataclass(frozen=True)
class Gauge:
    """Places in percent of the width. Spans are a start and a length."""

    value: float
    interval: Range | None
    allowed: Range


def gauge(result: CheckResult) -> Gauge | None:
    if result.value is None or result.allowed is None:
        return None
    values = [result.value, *(result.interval or ()), *result.allowed]
    if any(map(math.isnan, values)):
        return None
    scale = Scale.around(values)

    def place(value: float) -> float:
        # Room is left on both sides, so that an open range visibly runs off the end.
        return round(max(0.0, min(10 + 80 * scale(value), 100.0)), 1)

    def span(bounds: Range, least: float = 0.0) -> Range:
        low, high = sorted(map(place, bounds))
        return low, round(max(high - low, least), 1)

    interval = span(result.interval) if result.interval else None
    return Gauge(place(result.value), interval, span(result.allowed, _NARROWEST_BAND))
