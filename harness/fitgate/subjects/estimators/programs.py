"""Estimators in other languages: a program gets JSON, and an R function gets binary blocks."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from fitgate.subjects.adapter import Interface, Reported, Traits
from fitgate.subjects.blocks import write_arrays
from fitgate.subjects.connection import Connection
from fitgate.subjects.estimators.calling import TEST, Call, Estimator, whole_arrays
from fitgate.subjects.estimators.data_sets import Columns, DataSets
from fitgate.subjects.estimators.results import Named, named_numbers
from fitgate_base.arrays import Column, Floats
from fitgate_base.strict_json import numbers_to_json
from fitgate_generators.streams import stream_key

_GREETING = DataSets.of(1, {"x": np.array([[1.0, 2, 3, 4]]), "y": np.array([[1.0, 3, 2, 5]])})


class ProgramEstimator(Estimator):
    def __init__(
        self, command: Sequence[str], folder: Path, interface: Interface, args: Mapping[str, Any]
    ) -> None:
        self._fixed = {"kind": interface.kind, "args": args}
        self._program = Connection(command, folder, self._message(_GREETING))
        self.traits = Traits()

    def each(self, data: DataSets) -> Iterator[Call]:
        return (partial(self.together, data.take(i, i + 1)) for i in range(data.size))

    def together(self, data: DataSets) -> Named:
        return self._read(self._program.exchange(self._message(data)), data)

    def _read(self, reply: dict[str, Any], data: DataSets) -> Named:
        if isinstance(error := reply.get("error"), str):
            raise Reported(f"raised an error: {error}")
        if error is None:
            reply.pop("error", None)
        self._drew |= bool(reply.pop(".drew", False))
        result = _numbers(reply.get(".model", reply.get(".named", reply)))
        named = named_numbers(result, data.reads, data.size if data.vectorised else None)
        return named._replace(is_model=".model" in reply)

    def _heading(self, data: DataSets) -> dict[str, Any]:
        return {**self._fixed, "reads": data.reads, "vectorised": data.vectorised}

    def _message(self, data: DataSets) -> dict[str, Any]:
        tables = {name: _as_json(columns, data) for name, columns in _tables(data).items()}
        return {**self._heading(data), **tables, "seed": _seed(data, 0)}


class REstimator(ProgramEstimator):
    """One request carries a whole block. R replies for each call, as soon as it returns."""

    _replies_due = 0

    def each(self, data: DataSets) -> Iterator[Call]:
        return (partial(self._call, data, index) for index in range(data.size))

    def together(self, data: DataSets) -> Named:
        return self._call(data, 0)

    def _call(self, data: DataSets, index: int) -> Named:
        if index:
            reply = self._program.next_reply()
        else:
            if self._replies_due:
                # The last block was given up midway.
                self._program.abandon()
            self._replies_due = 1 if data.vectorised else data.size
            reply = self._program.exchange(self._block_message(data, self._replies_due))
        stopped = "error" in reply and not data.keep_going
        self._replies_due = 0 if stopped else self._replies_due - 1
        return self._read(reply, data)

    def _block_message(self, data: DataSets, calls: int) -> dict[str, Any]:
        columns = [
            (table, name, *_as_numbers(column))
            for table, named in _tables(data).items()
            for name, column in named.items()
        ]
        path = self._program.file("input")
        stored = write_arrays(path, {str(i): each[2].T for i, each in enumerate(columns)})
        described = [
            {**array, "table": table, "name": name, "levels": levels}
            for array, (table, name, _, levels) in zip(stored, columns, strict=True)
        ]
        block = {"size": data.size, "input": str(path), "arrays": described}
        seeds = [_seed(data, index) for index in range(calls)]
        return {
            **self._heading(data),
            "block": block,
            "seeds": seeds,
            "keep_going": data.keep_going,
        }


def _tables(data: DataSets) -> dict[str, Columns]:
    return {"data": data.columns, **({TEST: data.test} if data.test else {})}


def _seed(data: DataSets, index: int) -> int:
    """Hashed, since simple generators give related draws for neighbouring seeds."""
    return stream_key((data.seed or 0) + index, "program") % 2**31


def _as_numbers(column: Column) -> tuple[Floats, list[str | None] | None]:
    """Text becomes each value's place among the levels, counted from 1."""
    if column.dtype == float:
        return column, None
    levels = np.unique(column)
    places = np.searchsorted(levels, column).astype(np.float64) + 1
    return places, [level or None for level in levels.tolist()]


def _as_json(columns: Columns, data: DataSets) -> dict[str, Any]:
    found = {}
    for name, column in whole_arrays(columns, data.size).items():
        missing = np.isnan(column) if column.dtype == float else column == ""
        if missing.any():
            column = np.where(missing, None, column)
        found[name] = column.tolist() if data.vectorised else column[0].tolist()
        if column.dtype != float or np.isinf(column).any():
            found[name] = numbers_to_json(found[name])
    return found


def _numbers(value: Any) -> Any:
    """JSON has no NaN or infinity, so they come as null or as text."""
    if isinstance(value, dict):
        return {name: _numbers(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(map(_numbers, value))
    if value in ("NaN", "Inf", "-Inf", "Infinity", "-Infinity"):
        return float(value)
    return np.nan if value is None else value
