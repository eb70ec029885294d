"""Real data: as it is, resampled, or with simulated columns beside it."""

from dataclasses import replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from pydantic import model_validator

from fitgate_base.arrays import Column, Floats, Ints
from fitgate_base.data.block import Block
from fitgate_base.data.tables import ColumnRequest
from fitgate_base.errors import InputError, at_key
from fitgate_base.expressions.expression import Expression
from fitgate_base.expressions.functions import CONSTANTS, is_missing
from fitgate_generators.columns import Computed
from fitgate_generators.generator import Rows
from fitgate_generators.sampler import Sampler


class File(Computed):
    """A CSV, TSV, xlsx or Parquet file."""

    name: ClassVar[str] = "file"

    path: str
    """Relative to the scenario file."""
    test: str | None = None
    """A second file, with test rows."""
    n: Rows | None = None
    """Resample this many complete rows, with replacement, for each replicate."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.test_n and self.test:
            raise InputError("give test or test_n, not both", key=("test_n",))
        if self.test_n and not self.random:
            message = "test_n needs simulated data: give n or a random column, or use test"
            raise InputError(message, key=("test_n",))
        self.require_length(self.shape[0])
        return self

    @property
    def shape(self) -> tuple[int, int]:
        # Not the count of columns read: that would let the checks change the streams.
        return self.n or self._table.n, 4 + len(self.columns)

    @property
    def random(self) -> bool:
        return self.n is not None or super().random

    @property
    def smooth(self) -> bool:
        return self.n is None and super().smooth

    @property
    def rows_left_out(self) -> int:
        return self._table.n - self._complete.n if self.n else 0

    def draw(self, sampler: Sampler, size: int) -> Block:
        rows = self._resample(sampler, size, self.n) if self.n else self._table
        block = self._extend(rows, sampler, size)
        test = self._resample(sampler, size, self.test_n) if self.test_n else self._test_table
        return replace(block, test=test and self._extend(test, sampler, size))

    def _extend(self, rows: Block, sampler: Sampler, size: int) -> Block:
        return replace(rows, size=size, columns=self.compute(rows.columns, sampler, size, rows.n))

    def _resample(self, sampler: Sampler, size: int, n: int) -> Block:
        chosen = sampler.rows(self._complete.n, (size, n), lambda: self._oddest_first)
        return Block(size, {name: c[0][chosen] for name, c in self._complete.columns.items()})

    @cached_property
    def _complete(self) -> Block:
        columns = self._table.columns
        needed = self._request.complete
        kept = np.ones(self._table.n, dtype=bool)
        for name, column in columns.items():
            if needed is None or name in needed:
                kept &= ~is_missing(column[0])
        if not kept.any():
            raise InputError("every row has a missing value, so none can be resampled", key=("n",))
        return Block(1, {name: column[:, kept] for name, column in columns.items()})

    @cached_property
    def _oddest_first(self) -> Ints:
        """The complete rows, by falling Mahalanobis distance. A label counts by how rare it is."""
        values = np.array([_as_numbers(column[0]) for column in self._complete.columns.values()])
        with np.errstate(all="ignore"):
            values -= np.nanmean(values, axis=1, keepdims=True)
            scores = np.nan_to_num(values / np.nanstd(values, axis=1, keepdims=True))
        weighted = np.linalg.pinv(scores @ scores.T, hermitian=True) @ scores
        return np.argsort(-np.sum(scores * weighted, axis=0), kind="stable")

    @cached_property
    def _table(self) -> Block:
        return self._read("path", self._request)

    @cached_property
    def _test_table(self) -> Block | None:
        if not self.test:
            return None
        texts = tuple(name for name, c in self._table.columns.items() if c.dtype.kind == "U")
        return self._read("test", replace(self._request, texts=texts))

    def _read(self, key: str, request: ColumnRequest) -> Block:
        with at_key(key):
            return self._context.read(self._context.folder / getattr(self, key), request)

    @property
    def _request(self) -> ColumnRequest:
        """What the models and expressions need that no definition supplies."""
        wanted = self._context.request
        supplied = {"row", "n", *CONSTANTS, *self._context.params}
        inputs: list[str] = []
        for name, definition in self.columns.items():
            if isinstance(definition, Expression):
                inputs += [str(used) for used in definition.names if str(used) not in supplied]
            supplied.add(name)

        def from_file(names: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(name for name in names if name not in self.columns)

        names = tuple(dict.fromkeys((*from_file(wanted.names), *inputs)))
        return replace(
            wanted,
            names=names,
            numbers=from_file(wanted.numbers),
            labels=tuple(name for name in from_file(wanted.labels) if name not in inputs),
            everything=wanted.everything or not names,
            complete=None if wanted.complete is None else (*wanted.complete, *inputs),
        )


def _as_numbers(column: Column) -> Floats:
    if column.dtype == float:
        return np.asarray(column, float)
    _, level, counts = np.unique(column, return_inverse=True, return_counts=True)
    return np.asarray(1 / counts[level])
