"""In the worker: call the user's data function many times, and stack what it returns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
lazy import pandas as pd

from fitgate_base.arrays import Column
from fitgate_base.data.block import Block
from fitgate_base.data.tables import ColumnRequest, from_frame
from fitgate_base.errors import InputError
from fitgate_base.parameters import signature_of
from fitgate_base.process import worker
from fitgate_base.process.loading import blame, load_object

Table = Mapping[str, Column]
"""One data set. Each column is flat."""
Streams = list[np.random.Generator]

_NUMERIC = "fiub"


@dataclass(frozen=True)
class DataFunction:
    place: Path | str
    name: str
    params: Mapping[str, Any]
    request: ColumnRequest

    def tables(self, rngs: Streams, count: int) -> tuple[list[Table], bool]:
        """That many data sets from each stream, and whether the function drew from any."""
        before = repr([rng.bit_generator.state for rng in rngs])
        tables = [call(index) for call in self._callers(rngs) for index in range(count)]
        return tables, repr([rng.bit_generator.state for rng in rngs]) != before

    def block(self, rngs: Streams, count: int, rows: int | None) -> Block:
        """That many data sets from each stream, cut or extended to `rows` if that is given."""
        tables = [
            self._resized(call, index, rows) if rows else call(index)
            for call in self._callers(rngs)
            for index in range(count)
        ]
        size = len(tables)
        if len(set(map(row_count, tables))) > 1:
            raise self._changed("number of rows")
        return Block(size, {name: c.reshape(size, -1) for name, c in self._joined(tables).items()})

    def _resized(self, call: Callable[[int], Table], index: int, rows: int) -> Table:
        parts, left = [], rows
        while left > 0:
            parts.append(call(index))
            left -= row_count(parts[-1])
        return {name: column[:rows] for name, column in self._joined(parts).items()}

    def _joined(self, tables: list[Table]) -> Table:
        if any(table.keys() != tables[0].keys() for table in tables):
            raise self._changed("columns")
        return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}

    def _changed(self, what: str) -> InputError:
        return InputError(f"{self.name} returned the same {what} at first, but not later")

    def _callers(self, rngs: Streams) -> list[Callable[[int], Table]]:
        function, params = load_object(self.place, self.name), self.params
        if not callable(function):
            raise InputError(f"{self.name} is not a function")
        accepted = signature_of(function).parameters
        if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in accepted.values()):
            params = {key: value for key, value in params.items() if key in accepted}
        reader = _reader(self.name, self.request)

        def call(rng: np.random.Generator, index: int) -> Table:
            worker.starting(index)
            try:
                returned = function(rng, **params)
            except (Exception, SystemExit) as error:
                raise blame(error, self.place, f"{self.name} raised") from None
            return reader.read(returned)

        return [partial(call, rng) for rng in rngs]


class _Reader:
    """The general reader costs more than most functions do. So once it has shown that the wanted
    columns are plain numbers, later results of the same form are only copied."""

    def __init__(self, function_name: str, request: ColumnRequest) -> None:
        self._function_name, self._request = function_name, request
        self._labels: Any = None
        """The column labels of the latest DataFrame that was plain."""
        self._keys: list[Any] | None = None
        """The same for a mapping."""
        self._places: dict[str, int] = {}

    def read(self, returned: Any) -> Table:
        if isinstance(returned, pd.DataFrame):
            return self._copy_frame(returned) or self._read_in_full(returned)
        if isinstance(returned, Mapping):
            return self._copy_mapping(returned) or self._read_in_full(returned)
        raise InputError(
            f"{self._function_name} should return a DataFrame with rows, or a mapping of names "
            f"to columns, not {returned!r:.80}"
        )

    def _read_in_full(self, returned: Any) -> Table:
        labels = list(returned)
        if not labels:
            raise InputError(f"{self._function_name} returned no columns")
        table = {name: c[0] for name, c in from_frame(returned, self._request).columns.items()}
        self._labels = self._keys = None
        if all(column.dtype == float and name in labels for name, column in table.items()):
            self._places = {name: labels.index(name) for name in table}
            if isinstance(returned, Mapping):
                self._keys = labels
            elif returned.values.dtype.kind in _NUMERIC:
                self._labels = returned.columns.array
        return table

    def _copy_frame(self, frame: Any) -> Table | None:
        if self._labels is None or not self._labels.equals(frame.columns.array):
            return None
        values = frame.values
        if values.dtype.kind not in _NUMERIC or not len(values):
            return None
        # A copy, since the function may write to its arrays again.
        columns = values.T.astype(float)
        return {name: columns[place] for name, place in self._places.items()}

    def _copy_mapping(self, mapping: Mapping[Any, Any]) -> Table | None:
        if list(mapping) != self._keys:
            return None
        table = {}
        for name in self._places:
            array = mapping[name]
            if type(array) is not np.ndarray or array.dtype.kind not in _NUMERIC or array.ndim != 1:
                return None
            table[name] = array.astype(float)
        lengths = set(map(len, table.values()))
        return table if len(lengths) == 1 and 0 not in lengths else None


_reader = lru_cache(_Reader)
"""What a reader has learnt serves the next block too."""


def row_count(table: Table) -> int:
    return len(next(iter(table.values())))
