"""Data from the user's own function."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from fitgate_base.data.block import Block
from fitgate_base.errors import InputError
from fitgate_base.expressions.functions import is_missing
from fitgate_base.process import worker
from fitgate_base.process.loading import split_reference
from fitgate_generators.generator import Generator
from fitgate_generators.python_calls import DataFunction, Streams, Table, row_count
from fitgate_generators.sampler import Sampler
from fitgate_generators.streams import stream

_BLOCK_SIZE = 100
_NUMBERS_PER_BLOCK = 2_000_000
_MOST_JOINED = 1600
_FIRST_CALLS = 8


class Python(Generator):
    """A function, called as `name(rng, **params)`, that returns a DataFrame or a mapping."""

    name: ClassVar[str] = "python"

    function: str
    """`file.py:name` or `package.module:name`."""

    @property
    def shape(self) -> tuple[int, int]:
        first = self._first_calls[0][0]
        return row_count(first), len(first)

    @cached_property
    def random(self) -> bool:
        """A function that leaves its stream alone, and repeats itself, gives one data set."""
        (first, *others), drew = self._first_calls
        return drew or any(not _same(first, other) for other in others)

    @property
    def declares_draws(self) -> bool:
        return False

    @property
    def random_gaps(self) -> bool:
        tables = self._first_calls[0]
        gaps = any(is_missing(column).any() for table in tables for column in table.values())
        return self.random and (gaps or len(set(map(row_count, tables))) > 1)

    @property
    def used_params(self) -> Mapping[str, Any]:
        return self._context.params

    @cached_property
    def block_size(self) -> int:
        # Replicates with different numbers of rows cannot be stacked. The size also fixes the
        # streams, so it must stay as it is for those with gaps.
        if self.random_gaps or not self.random:
            return 1
        return int(np.clip(_NUMBERS_PER_BLOCK // self.shape[0] // 4, 1, _BLOCK_SIZE))

    def span(self, replicate: int) -> range:
        """As a run grows, several blocks are fetched and fitted at once. Each keeps its stream."""
        if self.block_size != _BLOCK_SIZE:
            return super().span(replicate)
        # At most an eighth of the replicates so far, so that few are drawn and never used.
        most = min(replicate // 8, _MOST_JOINED, _NUMBERS_PER_BLOCK // math.prod(self.shape))
        size = _BLOCK_SIZE << max((most // _BLOCK_SIZE).bit_length() - 1, 0)
        start = replicate - replicate % size
        return range(start, start + size)

    def block(self, replicate: int = 0) -> Block:
        starts = self.span(replicate)[:: self.block_size]
        return self._draw([stream(self.key, start) for start in starts], self.block_size)

    def draw(self, sampler: Sampler, size: int) -> Block:
        return self._draw([sampler.rng], size)

    def _draw(self, rngs: Streams, count: int) -> Block:
        block = self._call(DataFunction.block, rngs, count, None)
        if not self.test_n:
            return block
        return replace(block, test=self._call(DataFunction.block, rngs, count, self.test_n))

    @cached_property
    def code(self) -> tuple[Path | str, str]:
        return split_reference(self.function, self._context.folder)

    @cached_property
    def _first_calls(self) -> tuple[list[Table], bool]:
        """Some data sets that show the function's habits, and whether it drew from its stream."""
        return self._call(DataFunction.tables, [stream(self.key)], _FIRST_CALLS)

    def _call[T](self, method: Callable[..., T], rngs: Streams, *arguments: Any) -> T:
        context = self._context
        try:
            function = DataFunction(*self.code, context.params, context.request)
            # The worker gets copies of the streams, so it must have ones of its own.
            own = [rng.spawn(1)[0] for rng in rngs]
            return worker.call(function.place, context.timeout, method, function, own, *arguments)
        except worker.Lost as lost:
            raise InputError(f"{self.function} {lost.reason}", key=("function",)) from None
        except InputError as error:
            raise error.under("function") from None


def _same(one: Table, other: Table) -> bool:
    def content(table: Table) -> dict[str, bytes]:
        return {name: column.tobytes() for name, column in table.items()}

    return content(one) == content(other)
