"""A chart: two axes, and marks as SVG paths."""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from fitgate_reports.charts.axes import Axis
from fitgate_reports.results.evidence import Range

_Point = tuple[float, float]
_FAR = 1e12
_CHARACTER_WIDTH = 6
_LINE_HEIGHT = 12
LINE_STYLES = 5
"""How many pairs of a colour and a dash pattern the style sheet has."""


@dataclass
class Chart:
    """Each mark has a `style`, its CSS classes. All dots of a style share one path, for size."""

    WIDTH: ClassVar[int] = 300
    HEIGHT: ClassVar[int] = 170

    x: Axis
    y: Axis
    title: str = ""
    marks: list[tuple[str, str]] = field(default_factory=list)
    legend: list[tuple[str, str]] = field(default_factory=list)
    labels: list[tuple[float, float, str]] = field(default_factory=list)
    """Text beside the marks, with its place in SVG units."""
    caption: str = ""
    undrawn: int = 0
    """How many points were not finite."""

    def dots(self, xs: Iterable[float], ys: Iterable[float], style: str) -> None:
        points = self._place(xs, ys)
        drawn = [point for point in points if point]
        self.undrawn += len(points) - len(drawn)
        self._add(f"dot {style}", (f"M{self._at(point)}h0" for point in drawn))

    def line(self, xs: Iterable[float], ys: Iterable[float], style: str, label: str = "") -> None:
        """A line that breaks at values that are not finite, and stops at the frame."""
        points = self._place(xs, ys)
        steps, pen = [], None
        for start, end in itertools.pairwise(points):
            if start and end and (visible := _clip(start, end)):
                if visible[0] != pen:
                    steps.append(f"M{self._at(visible[0])}")
                steps.append(f"L{self._at(pen := visible[1])}")
        self._add(f"line {style}", steps)
        if label:
            why = "off the chart" if any(points) else "not finite"
            hidden = not steps and not any(point and 0 <= point[1] <= 1 for point in points)
            self.legend.append((f"line {style}", f"{label} ({why})" if hidden else label))

    def whiskers(self, xs: Iterable[float], intervals: Iterable[Range], style: str) -> None:
        steps = []
        for x, interval in zip(xs, intervals, strict=False):
            if not any(map(math.isnan, interval)):
                ends = [self._at((self.x.scale(x), _inside(self.y.scale(y)))) for y in interval]
                caps = (end for end, y in zip(ends, interval, strict=True) if math.isfinite(y))
                steps += [f"M{ends[0]}L{ends[1]}", *(f"M{end}m-3 0h6" for end in caps)]
        self._add(f"whisker {style}", steps)

    def label(self, xs: Iterable[float], ys: Iterable[float], texts: Iterable[str]) -> None:
        """Write each text above its point, unless it would run into one already written."""
        for point, text in zip(self._place(xs, ys), texts, strict=False):
            if point:
                reach = len(text) * _CHARACTER_WIDTH / 2
                x = max(reach, min(point[0] * self.WIDTH, self.WIDTH - reach))
                y = (1 - _inside(point[1])) * self.HEIGHT - 7
                if not any(_collide((x, y, text), other) for other in self.labels):
                    self.labels.append((round(x, 1), round(y, 1), text))

    def bound(self, y: float, text: str) -> None:
        """A dashed line across the frame."""
        if math.isfinite(y):
            place = _inside(self.y.scale(y))
            self._add("line limit", [f"M{self._at((0, place))}L{self._at((1, place))}"])
            self.legend += {("line limit", text)} - set(self.legend)

    def bars(self, edges: Sequence[float], heights: Sequence[float]) -> None:
        steps = []
        for bounds, height in zip(itertools.pairwise(edges), heights, strict=False):
            if height and not any(map(math.isnan, bounds)):
                left, right = (_inside(self.x.scale(edge)) for edge in bounds)
                width = max((right - left) * self.WIDTH - 0.6, 1.5)
                top = self._at((left, self.y.scale(height)))
                floor = (1 - self.y.scale(0)) * self.HEIGHT
                steps.append(f"M{top}h{width:.1f}V{floor:.1f}h-{width:.1f}z")
        self._add("bar", steps)

    def _add(self, style: str, steps: Iterable[str]) -> None:
        if path := "".join(steps):
            self.marks.append((style, path))

    def _place(self, xs: Iterable[float], ys: Iterable[float]) -> list[_Point | None]:
        return [
            (_inside(self.x.scale(x)), max(-_FAR, min(self.y.scale(y), _FAR)))
            if math.isfinite(x) and math.isfinite(y)
            else None
            for x, y in zip(xs, ys, strict=False)
        ]

    def _at(self, point: _Point) -> str:
        return f"{point[0] * self.WIDTH:.1f} {(1 - point[1]) * self.HEIGHT:.1f}"


def _collide(one: tuple[float, float, str], other: tuple[float, float, str]) -> bool:
    reach = (len(one[2]) + len(other[2]) + 1) * _CHARACTER_WIDTH / 2
    return abs(one[0] - other[0]) < reach and abs(one[1] - other[1]) < _LINE_HEIGHT


def _inside(place: float) -> float:
    return max(0.0, min(place, 1.0))


def _clip(start: _Point, end: _Point) -> tuple[_Point, _Point] | None:
    """The part of a segment between the bottom and the top of the frame."""
    (x0, y0), (x1, y1) = start, end
    if max(y0, y1) < 0 or min(y0, y1) > 1:
        return None

    def pulled_in(x: float, y: float) -> _Point:
        edge = _inside(y)
        return (x, y) if edge == y else (x0 + (x1 - x0) * (edge - y0) / (y1 - y0), edge)

    return pulled_in(x0, y0), pulled_in(x1, y1)
