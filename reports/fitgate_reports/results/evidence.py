"""The bounded data behind a result's picture. Writers read nothing else."""

from dataclasses import dataclass

Range = tuple[float, float]
"""Low and high; either may be infinite."""


@dataclass(frozen=True)
class Series:
    """A figure along a swept key, or right digits as the data gets harder."""

    x_label: str
    y_label: str
    x: tuple[float | str, ...]
    y: tuple[float, ...]
    intervals: tuple[Range, ...] = ()
    threshold: tuple[float, ...] = ()
    """What y had to reach at each x, if anything."""
    wrong: tuple[int, ...] = ()
    """The positions in x at which the subject was wrong."""


@dataclass(frozen=True)
class Histogram:
    """How a value is distributed across replicates."""

    label: str
    edges: tuple[float, ...]
    counts: tuple[int, ...]


@dataclass(frozen=True)
class Line:
    label: str
    x: tuple[float, ...]
    y: tuple[float, ...]


@dataclass(frozen=True)
class Scatter:
    """Up to a few hundred rows of data, with lines such as the subject's and the right one."""

    x_label: str
    y_label: str
    x: tuple[float, ...]
    y: tuple[float, ...]
    lines: tuple[Line, ...] = ()


Evidence = Series | Histogram | Scatter
