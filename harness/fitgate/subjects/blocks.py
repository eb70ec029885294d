"""The two binary files through which a program answers many replicates in one request.

Both hold little-endian doubles. docs/subjects.md gives their layout.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from fitgate.subjects.adapter import Malformed
from fitgate_base.arrays import Floats

_DOUBLE = np.dtype("<f8")


def write_arrays(path: Path, arrays: Mapping[str, Floats]) -> list[dict[str, Any]]:
    """Write arrays whose last axis is the replicate, and describe them for the request."""
    # Writing over the last block's pages is several times faster than getting new ones.
    with path.open("r+b") as file:
        for array in arrays.values():
            file.write(np.ascontiguousarray(array.T, _DOUBLE).data)
    return [
        {"name": name, "shape": array.shape[:-1], "count": array.shape[-1]}
        for name, array in arrays.items()
    ]


@dataclass(frozen=True)
class Run:
    """Consecutive records that have as many numbers as each other for each name."""

    start: int
    lengths: Mapping[str, int]
    numbers: Floats
    """A row for each record."""

    def named(self, row: Floats) -> Iterator[tuple[str, Any]]:
        """One row by name, as a reply in JSON would have it."""
        parts = np.split(row, np.cumsum(list(self.lengths.values()))[:-1])
        for name, part in zip(self.lengths, parts, strict=True):
            if len(part):
                yield name, float(part[0]) if len(part) == 1 else part.copy()


class Records:
    """What the program has answered so far. How far it got tells where it crashed or hangs."""

    def __init__(self, path: Path, names: Sequence[str], size: int) -> None:
        path.write_bytes(b"")
        self._path, self._names, self._size = path, names, size
        self.count = self._numbers_read = 0
        self.runs: list[Run] = []

    @property
    def in_progress(self) -> int:
        """The first replicate that has no record, or else the last."""
        return min(self.count, self._size - 1)

    def read_on(self) -> None:
        numbers = np.fromfile(self._path, _DOUBLE, offset=self._numbers_read * _DOUBLE.itemsize)
        while len(records := self._first_run(numbers)):
            if self.count + len(records) > self._size:
                raise Malformed(f"wrote too many records for a block of {self._size:,}")
            lengths, values = np.split(records, [len(self._names)], axis=1)
            by_name = dict(zip(self._names, map(int, lengths[0]), strict=True))
            # R's NA is a signalling NaN, on which NumPy would warn.
            self.runs.append(Run(self.count, by_name, np.where(np.isnan(values), np.nan, values)))
            self.count += len(records)
            self._numbers_read += records.size
            numbers = numbers[records.size :]

    def _first_run(self, numbers: Floats) -> Floats:
        lengths = numbers[: len(self._names)]
        if not all(length >= 0 and length.is_integer() for length in lengths.tolist()):
            raise Malformed(f"began a record with {lengths.tolist()!r:.80}, which are not counts")
        width = len(self._names) + sum(map(int, lengths))
        if width > len(numbers):
            return numbers[:0]
        records = numbers[: len(numbers) // width * width].reshape(-1, width)
        alike = (records[:, : len(lengths)] == lengths).all(axis=1)
        return records if alike.all() else records[: alike.argmin()]
