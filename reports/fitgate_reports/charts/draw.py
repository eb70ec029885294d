"""The chart for each kind of evidence, and for a table over a swept key."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from fitgate_reports.charts.axes import Scale, is_number, linear, swept
from fitgate_reports.charts.chart import Chart
from fitgate_reports.results.evidence import Evidence, Histogram, Range, Scatter, Series
from fitgate_reports.results.records import Figure, Table
from fitgate_reports.text import cell_label, setting

_LINE_STYLES = 5
_MOST_CHARTS_PER_TABLE = 24
_MOST_CATEGORIES = 6
_CROWD = 60


def draw(evidence: Evidence) -> Chart:
    match evidence:
        case Series():
            return _series(evidence)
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
        chart.line(line.x, line.y, f"s{index % _LINE_STYLES}", line.label)
    return chart


def curves(table: Table) -> list[Chart]:
    """A chart per expression, along the key that was swept furthest."""
    along = _best_key(table)
    if along is None:
        return []
    lines: defaultdict[str, defaultdict[str, list[Figure]]] = defaultdict(lambda: defaultdict(list))
    for figure in table.figures:
        if along in figure.cell:
            others = {key: value for key, value in figure.cell.items() if key != along}
            lines[figure.expression][cell_label(others)].append(figure)
    batches = [
        (expression, batch) for expression, named in lines.items() for batch in _batches(named)
    ]
    return [_curves(along, *each) for each in batches[:_MOST_CHARTS_PER_TABLE]]


def _series(series: Series) -> Chart:
    x_axis, places = swept(series.x_label, series.x)
    heights = [*series.y, *series.threshold, *(end for each in series.intervals for end in each)]
    chart = Chart(x_axis, linear(series.y_label, heights))
    if series.threshold:
        chart.line(places, series.threshold, "limit", "needed")
    chart.line(places, series.y, "s0")
    _estimates(chart, places, series.y, series.intervals, "s0")
    return chart


def _histogram(histogram: Histogram) -> Chart:
    counts = linear("replicates", [0, *histogram.counts, 1])
    chart = Chart(linear(histogram.label, histogram.edges), counts)
    chart.bars(histogram.edges, histogram.counts)
    return chart


def _best_key(table: Table) -> str | None:
    """Numbers before names, then the most values. Many names make a table, not a picture."""
    ranks = {}
    for key in table.swept_keys:
        values = _values(key, table.figures)
        numeric = all(map(is_number, values.values()))
        if len(values) > 1 and (numeric or len(values) <= _MOST_CATEGORIES):
            ranks[key] = (numeric, len(values))
    return max(ranks, key=ranks.__getitem__, default=None)


def _values(key: str, figures: Sequence[Figure]) -> dict[str, Any]:
    return {setting(each.cell[key]): each.cell[key] for each in figures if key in each.cell}


def _batches(lines: dict[str, list[Figure]]) -> Iterator[dict[str, list[Figure]]]:
    named = list(lines.items())
    for start in range(0, len(named), _LINE_STYLES):
        yield dict(named[start : start + _LINE_STYLES])


def _curves(along: str, expression: str, lines: dict[str, list[Figure]]) -> Chart:
    figures = [figure for line in lines.values() for figure in line]
    values = list(_values(along, figures).values())
    if numeric := all(map(is_number, values)):
        values.sort()
    x_axis, places = swept(along, values)
    place_of = dict(zip(map(setting, values), places, strict=True))
    heights = [y for figure in figures for y in (figure.value, *(figure.interval or ()))]
    chart = Chart(x_axis, linear(expression, heights))
    for index, (label, line) in enumerate(lines.items()):
        line.sort(key=lambda figure: place_of[setting(figure.cell[along])])
        xs = [place_of[setting(figure.cell[along])] for figure in line]
        ys = [figure.value for figure in line]
        if numeric or label:
            chart.line(xs, ys, f"s{index}", label)
        intervals = [figure.interval or (math.nan, math.nan) for figure in line]
        _estimates(chart, xs, ys, intervals, f"s{index}")
    return chart


def _estimates(
    chart: Chart, xs: Sequence[float], ys: Sequence[float], intervals: Sequence[Range], style: str
) -> None:
    chart.whiskers(xs, intervals, style)
    chart.dots(xs, ys, style)
