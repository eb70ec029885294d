"""The chart for each kind of evidence."""

import math
from collections.abc import Sequence

from fitgate_reports.charts.axes import Scale, linear, swept
from fitgate_reports.charts.chart import LINE_STYLES, Chart
from fitgate_reports.results.evidence import Evidence, Histogram, Range, Scatter, Series
from fitgate_reports.results.records import CheckResult
from fitgate_reports.text import levels, number

FEWEST_POINTS = 3
"""Two numbers are read as easily as they are seen."""

_CROWD = 60
_VISIBLE_GAP = 0.03


def pictures(result: CheckResult) -> list[Chart]:
    """The charts that say more than the result's numbers do."""
    return [draw(each, result.level) for each in result.evidence if _is_worth_drawing(each)]


def draw(evidence: Evidence, level: float | None = None) -> Chart:
    match evidence:
        case Series():
            return _series(evidence, level)
        case Histogram():
            return _histogram(evidence)
        case Scatter():
            return scatter(evidence)


def scatter(data: Scatter, title: str = "", extremes: int = 0) -> Chart:
    """The last `extremes` points were picked, not sampled, so they are drawn apart."""
    # A wild line must not flatten the data, so lines widen the frame only so far.
    near = Scale.around(data.y)
    lines_y = [y for line in data.lines for y in line.y]
    in_reach = [y for y in lines_y if near.low == near.high or -1.5 < near(y) < 2.5]
    chart = Chart(
        linear(data.x_label, [*data.x, *(x for line in data.lines for x in line.x)]),
        linear(data.y_label, [*data.y, *in_reach]),
        title,
    )
    usual = len(data.x) - extremes
    chart.dots(data.x[:usual], data.y[:usual], "data crowd" if usual > _CROWD else "data")
    if extremes:
        chart.dots(data.x[usual:], data.y[usual:], "extreme")
        chart.legend.append(("dot extreme", "the most extreme of all rows"))
    for index, line in enumerate(data.lines):
        chart.line(line.x, line.y, f"s{index % LINE_STYLES}", line.label)
    return chart


def differ(intervals: Sequence[Range]) -> bool:
    """Whether some two of them do not overlap."""
    known = [each for each in intervals if not any(map(math.isnan, each))]
    return bool(known) and max(low for low, _ in known) > min(high for _, high in known)


def label_values(
    chart: Chart, xs: Sequence[float], ys: Sequence[float], intervals: Sequence[Range]
) -> None:
    """Write each value above the top of its interval."""
    tops = [high if math.isfinite(high) else y for y, (_, high) in zip(ys, intervals, strict=False)]
    span = chart.y.scale.high - chart.y.scale.low
    size = max((abs(y) for y in ys if math.isfinite(y)), default=0)
    # Enough digits to tell apart the values that the axis tells apart.
    extra = math.log10(size / span) if 0 < span < size < span * 1e12 else 0
    chart.label(xs, tops, (number(y, 3 + int(extra)) for y in ys))


def _is_worth_drawing(evidence: Evidence) -> bool:
    match evidence:
        case Series():
            return len(evidence.x) >= FEWEST_POINTS and differ(_intervals(evidence))
        case Histogram():
            return sum(map(bool, evidence.counts)) >= FEWEST_POINTS
        case Scatter():
            points = set(zip(evidence.x, evidence.y, strict=False))
            return len(points) > 1 and not _lines_coincide(evidence)


def _lines_coincide(data: Scatter) -> bool:
    """The picture would show the subject's line on the right one, as if nothing were wrong."""
    scale = Scale.around(data.y)
    heights = zip(*(line.y for line in data.lines), strict=False)
    gaps = (abs(scale(y) - scale(ys[0])) for ys in heights for y in ys[1:])
    return len(data.lines) > 1 and all(gap < _VISIBLE_GAP for gap in gaps)


def _intervals(series: Series) -> Sequence[Range]:
    return series.intervals or [(y, y) for y in series.y]


def _series(series: Series, level: float | None) -> Chart:
    x_axis, places = swept(series.x_label, series.x)
    heights = [*series.y, *series.threshold, *(end for each in series.intervals for end in each)]
    chart = Chart(x_axis, linear(series.y_label, heights))
    if series.threshold:
        chart.line(places, series.threshold, "limit", "needed")
    chart.line(places, series.y, "s0")
    chart.whiskers(places, series.intervals, "s0")
    chart.dots(places, series.y, "s0")
    label_values(chart, places, series.y, _intervals(series))
    if series.intervals and level:
        chart.caption = f"bars: {levels([level])} intervals"
    return chart


def _histogram(histogram: Histogram) -> Chart:
    counts = linear("replicates", [0, *histogram.counts, 1])
    chart = Chart(linear(histogram.label, histogram.edges), counts)
    chart.bars(histogram.edges, histogram.counts)
    return chart
