"""A least-squares problem as the solver reads it: by column, in cache-sized chunks of rows."""

from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np

from fitgate_base.arrays import Floats, Ints

_NUMBERS_PER_CHUNK = 1 << 16
_FEWEST_ROWS = 2048
# OpenBLAS splits longer dot products among threads, which changes their last bits.
MOST_ROWS = 8192


@dataclass(eq=False)
class Batch:
    """Arrays that lead with the replicate axis, which has length 1 where they never vary."""

    def take(self, which: Ints) -> Self:
        varying: dict[str, Any] = {
            field.name: array[which]
            for field in fields(self)
            if isinstance(array := getattr(self, field.name), np.ndarray) and len(array) > 1
        }
        return replace(self, **varying)

    def put(self, which: Ints, part: Self, size: int) -> Self:
        """A copy, of `size` replicates, in which those at `which` come from `part`."""
        if len(which) == size:
            return part
        merged = {}
        for field in fields(self):
            array = getattr(self, field.name)
            merged[field.name] = np.broadcast_to(array, (size, *array.shape[1:])).copy()
            merged[field.name][which] = getattr(part, field.name)
        return replace(self, **merged)


@dataclass(eq=False)
class Problem(Batch):
    """Columns near the float limits are read divided by 2**exponent, which is exact."""

    columns: Floats
    """(replicates, p, n)"""
    y: Floats
    intercept: bool
    weights: Floats | None = None
    """Scaled so that the largest is near 1."""
    x_exponent: Ints | None = None
    y_exponent: Ints | None = None
    error_ulps: Floats | None = None
    """(replicates, p): the units in the last place that a computed column may be off by."""
    order: tuple[int, ...] | None = None
    """Set when the columns are read in another order than they are stored in."""

    @property
    def size(self) -> int:
        return len(self.y)

    def chunks(self) -> list[slice]:
        _, p, n = self.columns.shape
        if n <= _FEWEST_ROWS:
            return [slice(0, n)]
        step = min(max(_NUMBERS_PER_CHUNK // (p + 1), _FEWEST_ROWS), MOST_ROWS)
        return [slice(start, start + step) for start in range(0, n, step)]

    def read_columns(self, rows: slice) -> Floats:
        x = self.columns[:, self.order or slice(None), rows]
        return x if self.x_exponent is None else np.ldexp(x, -self.x_exponent[:, :, None])

    def read(self, rows: slice) -> tuple[Floats, Floats]:
        y = self.y[:, rows]
        if self.y_exponent is not None:
            y = np.ldexp(y, -self.y_exponent[:, None])
        return self.read_columns(rows), y

    def read_counted(self, rows: slice) -> tuple[Floats, Floats]:
        """Like `read`, with zeros in rows of weight zero, whose values could overflow a sum."""
        x, y = self.read(rows)
        if self.weights is None or (counted := self.weights[:, rows] > 0).all():
            return x, y
        return np.where(counted[:, None], x, 0.0), np.where(counted, y, 0.0)

    def root_weights(self, rows: slice) -> Floats | None:
        return None if self.weights is None else np.sqrt(self.weights[:, rows])

    def rescaled(self) -> Problem:
        """The same problem with every column's largest value near 1."""
        x_peak: Any = 0.0
        y_peak: Any = 0.0
        for rows in self.chunks():
            x, y = self.read_counted(rows)
            x_peak = np.maximum(x_peak, np.abs(x).max(axis=-1, initial=0.0))
            y_peak = np.maximum(y_peak, np.abs(y).max(axis=-1, initial=0.0))
        return replace(self, x_exponent=exponent(x_peak), y_exponent=exponent(y_peak))


def exponent(values: Floats) -> Ints:
    """The power of two just above each value; 0 for zero and for what is not finite."""
    return np.frexp(values)[1].astype(np.intp)
