"""Figures that differ from the baseline's by more than their errors."""

import math
from collections.abc import Iterator, Mapping

from fitgate_reports.results.records import Move, Outcome
from fitgate_reports.results.run import Run
from fitgate_reports.results.severity import ROUNDING, Estimate
from fitgate_reports.text import figure_id


def moves(
    run: Run, outcomes: Mapping[str, Outcome], figures: Mapping[str, Estimate]
) -> Iterator[Move]:
    for check in run.checks:
        # Without an interval or a range, a value is an error size or a count of digits.
        if (old := outcomes.get(check.id)) and (check.interval or check.allowed):
            now = Estimate(check.value, check.interval, check.allowed)
            yield from _move(check.id, Estimate(old.value, old.interval), now)
    for table in run.tables:
        for figure in table.figures:
            name = figure_id(table.title, figure.name, figure.cell)
            if before := figures.get(name):
                yield from _move(name, before, Estimate(figure.value, figure.interval))


def _move(name: str, before: Estimate, now: Estimate) -> Iterator[Move]:
    if before.value is None or now.value is None:
        return
    (old_low, old_high), (low, high) = before.ends, now.ends
    gap = max(low - old_high, old_low - high)
    # The allowed range gives a scale to a figure that is zero but for rounding.
    sizes = (0.0, before.value, now.value, *now.range)
    size = max(abs(each) for each in sizes if math.isfinite(each))
    if not math.isfinite(now.value) or gap > ROUNDING * size:
        yield Move(name, before.value, now.value)
