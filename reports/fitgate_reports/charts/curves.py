"""Figures along a swept key, with a line for each setting of the other keys."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from fitgate_reports.charts.axes import Scale, is_number, linear, swept
from fitgate_reports.charts.chart import LINE_STYLES, Chart
from fitgate_reports.charts.draw import FEWEST_POINTS, differ, label_values
from fitgate_reports.results.evidence import Range
from fitgate_reports.results.records import CheckResult, Figure, Table
from fitgate_reports.text import allowed_range, cell_label, levels, setting

_MOST_CHARTS = 24
_MOST_CATEGORIES = 8
_MOST_LABELLED_LINES = 2
_MOST_POINTS = 2000
_DODGE = 0.012
_LINE_WIDTH = 0.012
"""Like `_DODGE`, as a fraction of the frame."""
_Z_95 = 1.959964
_NOMINAL = {"bias": 0.0, "coverage": 0.95}

_Lines = dict[str, list[Figure]]


def curves(table: Table) -> list[Chart]:
    """A chart for each expression that varies by more than its intervals."""
    return [_chart(*each) for each in _groups(table) if _varies(each[-1])]


def performance_curves(table: Table) -> list[Chart]:
    """A chart for each measure, with bars of 1.96 Monte Carlo errors as in Morris et al. (2019)."""
    figures = (
        replace(f, interval=(f.value - _Z_95 * f.mcse, f.value + _Z_95 * f.mcse), level=0.95)
        for f in table.figures
        if f.mcse is not None
    )
    charts = []
    for along, measure, lines in _groups(Table(table.title, tuple(figures))):
        if measure in _NOMINAL:
            nominal = _NOMINAL[measure]
            charts.append(_chart(along, measure, lines, (nominal,), f"ideal: {nominal:g}"))
        elif _varies(lines, fewest=2):
            charts.append(_chart(along, measure, lines))
    return charts


def check_curves(name: str, cells: Sequence[CheckResult]) -> list[Chart]:
    """One check's figure across its cells, with the allowed range if they all share it."""
    figures = tuple(
        Figure(each.cell, name, each.value, each.interval, level=each.level)
        for each in cells
        if each.value is not None and each.allowed
    )
    ranges = {each.allowed for each in cells if each.allowed}
    bounds = ranges.pop() if len(ranges) == 1 else None
    text = f"allowed: {allowed_range(bounds)}" if bounds else ""
    groups = _groups(Table(name, figures))
    return [_chart(*each, bounds or (), text) for each in groups if _varies(each[-1])]


def _groups(table: Table) -> list[tuple[str, str, _Lines]]:
    """For each chart: the key along it, its expression, and its lines by label."""
    along = _best_key(table)
    if along is None or len(table.figures) > _MOST_POINTS:
        return []
    lines: defaultdict[str, _Lines] = defaultdict(dict)
    for figure in table.figures:
        if along in figure.cell:
            others = {key: value for key, value in figure.cell.items() if key != along}
            lines[figure.expression].setdefault(cell_label(others), []).append(figure)
    groups = [
        (along, expression, batch)
        for expression, named in lines.items()
        for batch in _batches(named)
    ]
    return groups[:_MOST_CHARTS]


def _best_key(table: Table) -> str | None:
    """Numbers before names, then the most values. Many names make a table, not a picture."""
    ranks = {}
    for key in table.swept_keys:
        values = _values(key, table.figures)
        numeric = all(map(is_number, values))
        if len(values) > 1 and (numeric or len(values) <= _MOST_CATEGORIES):
            ranks[key] = (numeric, len(values))
    return max(ranks, key=ranks.__getitem__, default=None)


def _values(key: str, figures: Sequence[Figure]) -> list[Any]:
    values = (each.cell[key] for each in figures if key in each.cell)
    return list({setting(value): value for value in values}.values())


def _batches(lines: _Lines) -> Iterator[_Lines]:
    """No chart gets more lines than there are styles, so each can be told from the others."""
    named = list(lines.items())
    for start in range(0, len(named), LINE_STYLES):
        yield dict(named[start : start + LINE_STYLES])


def _interval(figure: Figure) -> Range:
    return figure.interval or (figure.value, figure.value)


def _varies(lines: _Lines, fewest: int = FEWEST_POINTS) -> bool:
    intervals = [_interval(figure) for line in lines.values() for figure in line]
    return len(intervals) >= fewest and differ(intervals)


def _merged(lines: _Lines, along: str, scale: Scale) -> dict[str, str]:
    """The lines to draw, each with its legend, which also names any that would lie on it."""
    heights = {
        label: {setting(figure.cell[along]): scale(figure.value) for figure in line}
        for label, line in lines.items()
    }
    groups: dict[str, list[str]] = {}
    for label, own in heights.items():
        alike = (other for other in groups if _coincide(own, heights[other]))
        groups.setdefault(next(alike, label), []).append(label)
    return {first: "; ".join(labels) for first, labels in groups.items()}


def _coincide(one: dict[str, float], other: dict[str, float]) -> bool:
    return one.keys() == other.keys() and all(abs(one[x] - other[x]) < _LINE_WIDTH for x in one)


def _chart(
    along: str, expression: str, lines: _Lines, bounds: Sequence[float] = (), bounds_text: str = ""
) -> Chart:
    figures = [figure for line in lines.values() for figure in line]
    values = _values(along, figures)
    if numeric := all(map(is_number, values)):
        values.sort()
    x_axis, places = swept(along, values)
    place_of = dict(zip(map(setting, values), places, strict=True))
    heights = [y for figure in figures for y in (figure.value, *_interval(figure))]
    chart = Chart(x_axis, linear(expression, [*heights, *bounds]))
    merged = _merged(lines, along, chart.y.scale)
    # Each line is moved sideways a little, so that intervals do not hide each other.
    dodge = _DODGE * x_axis.scale.high - _DODGE * x_axis.scale.low
    for index, (first, label) in enumerate(merged.items()):
        # A line keeps its style in every chart, whichever others are merged there.
        line, style = lines[first], f"s{list(lines).index(first)}"
        line.sort(key=lambda figure: place_of[setting(figure.cell[along])])
        shift = (index - (len(merged) - 1) / 2) * dodge
        xs = [place_of[setting(figure.cell[along])] + shift for figure in line]
        ys, intervals = [figure.value for figure in line], list(map(_interval, line))
        if numeric or label:
            chart.line(xs, ys, style, label)
        if any(figure.interval for figure in line):
            chart.whiskers(xs, intervals, style)
        chart.dots(xs, ys, style)
        if len(merged) <= _MOST_LABELLED_LINES:
            label_values(chart, xs, ys, intervals)
    for bound in bounds:
        chart.bound(bound, bounds_text)
    if level := levels(figure.level for figure in figures if figure.interval):
        chart.caption = f"bars: {level} intervals"
    return chart
