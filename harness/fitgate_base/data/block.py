"""A block: several replicates of one data set, drawn together."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from fitgate_base.arrays import Column, Floats, Ints


@dataclass(frozen=True)
class Truth:
    """The population behind a block. An array holds one value per replicate."""

    coef: Mapping[str, float]
    """By predictor, and "Intercept"."""
    r2: float | Floats
    variance: float | Floats
    """Of the noise, averaged over rows."""


@dataclass(frozen=True, eq=False)
class Origin:
    """Where rows were read, so that a message can name the line."""

    file: Path
    lines: Ints


@dataclass(frozen=True, eq=False)
class Block:
    size: int
    """How many replicates it holds. A file is a block of one."""
    columns: Mapping[str, Column]
    """Each is (size, n), or (1, n) when it is the same in every replicate."""
    test: Block | None = None
    truth: Truth | None = None
    origin: Origin | None = None
    stacked: Mapping[tuple[str, ...], Floats] = field(default_factory=dict)
    """Columns that already lie in one (column, replicate, row) array, which spares a copy."""
    complete: bool = False
    """It is known to have no missing value, which spares a search."""

    @property
    def n(self) -> int:
        return int(next(iter(self.columns.values())).shape[1])

    def take(self, start: int, stop: int) -> Block:
        """The replicates from `start` up to `stop`."""
        if (start, stop) == (0, self.size):
            return self

        def cut(values: Any) -> Any:
            return values[start:stop] if np.ndim(values) and len(values) > 1 else values

        truth = self.truth and Truth(self.truth.coef, cut(self.truth.r2), cut(self.truth.variance))
        columns = {name: cut(column) for name, column in self.columns.items()}
        test = self.test and self.test.take(start, stop)
        stacked = {
            names: a[:, start:stop] if a.shape[1] > 1 else a for names, a in self.stacked.items()
        }
        return Block(stop - start, columns, test, truth, self.origin, stacked, self.complete)
