"""Read a large, regular file with pandas' parser.

pandas pads short rows and knows no line numbers, so it is used only on files shown to have one
row to a line, all equally long. Anything unexpected is left to the row-by-row reader, which
can say what is wrong.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np
lazy import pandas as pd

from fitgate_base.arrays import Column, Flags, Ints
from fitgate_base.data.tables.body import Body, Shape
from fitgate_base.data.tables.header import Row
from fitgate_base.data.tables.request import ColumnRequest
from fitgate_base.data.tables.spelling import MISSING_LABELS, Point, is_missing_number
from fitgate_base.data.tables.totals import TAIL_ROWS


def read_in_bulk(data: bytes, separator: str, shape: Shape, request: ColumnRequest) -> Body | None:
    if separator == " " or not shape.sample:
        return None
    first, width = shape.sample[0].line, len(shape.sample[0].cells)
    fields = _fields_in_each_line(data, separator, first)
    if fields is None or not shape.width <= width <= len(shape.header.cells) + shape.row_names:
        return None
    columns = _parse(data, separator, shape, request)
    if columns is None or any(len(cells) != len(fields) for cells in columns.values()):
        return None
    suspect = (fields != width) | _lack_all_numbers(columns.values(), len(fields))
    kept = ~_empty_lines(data, separator, first, suspect)
    if (fields[kept] != width).any():
        return None
    if not kept.all():
        columns = {name: cells[kept] for name, cells in columns.items()}
    lines = first + np.flatnonzero(kept)
    cells = {name: c.tolist() if c.dtype == object else c for name, c in columns.items()}
    return Body(cells, lines, _tail(data, separator, lines))


def _fields_in_each_line(data: bytes, separator: str, first_line: int) -> Ints | None:
    """Delete all but separators, quotes and line ends, and measure what is left."""
    kept = b'"\r\n' + separator.encode()
    skeleton = data.translate(None, bytes(byte for byte in range(256) if byte not in kept))
    if b"\r" in skeleton:
        if skeleton.count(b"\r") != data.count(b"\r\n"):
            return None
        skeleton = skeleton.replace(b"\r", b"")
    skeleton = skeleton.split(b"\n", first_line - 1)[-1] + b"\n" * (not data.endswith(b"\n"))
    skeleton = re.sub(rb'"[^"\n]*"', b"", skeleton.replace(b'""', b""))
    if b'"' in skeleton:
        return None
    return np.diff(np.flatnonzero(np.frombuffer(skeleton, np.uint8) == ord("\n")), prepend=-1)


def _parse(
    data: bytes, separator: str, shape: Shape, request: ColumnRequest
) -> dict[str, Column] | None:
    decimal = "," if "," in shape.marks and separator != "," else "."
    # pandas would take a point that groups thousands for a decimal one.
    may_group = decimal == "." and shape.point is not Point.DECIMAL and b"." in data
    numeric = set() if may_group else _plainly_numeric(shape, request, decimal)
    seen = (cell.strip() for row in shape.sample for cell in row.cells)
    missing = MISSING_LABELS.union(filter(is_missing_number, seen))
    places = range(len(shape.sample[0].cells))
    stream = io.BytesIO(data)
    for _ in range(shape.sample[0].line - 1):
        stream.readline()
    options: dict[str, Any] = {
        "names": places,
        "usecols": list(shape.positions.values()),
        "dtype": {place: float if place in numeric else object for place in places},
        "na_values": dict.fromkeys(numeric, tuple(missing)),
        "keep_default_na": False,
        "skip_blank_lines": False,
        "skipinitialspace": True,
    }
    # From 3.1 on, pandas gives the nearest float without being asked, and the option is going.
    if tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1):
        options["float_precision"] = "round_trip"
    try:
        frame = pd.read_csv(stream, sep=separator, decimal=decimal, **options)
    except ValueError:
        return None
    if any(np.isinf(frame[place]).any() for place in numeric):
        return None
    return {name: frame[place].to_numpy() for name, place in shape.positions.items()}


def _plainly_numeric(shape: Shape, request: ColumnRequest, decimal: str) -> set[int]:
    """The columns that start with numbers that pandas reads as we would."""
    plain = re.compile(rf"[-+]?\d*[{decimal}]?\d*([eE][-+]?\d+)?", re.ASCII)

    def starts_plainly(place: int) -> bool:
        cells = {cell.strip() for row in shape.sample for cell in row.cells[place : place + 1]}
        present = [cell for cell in cells if not is_missing_number(cell)]
        return bool(present) and all(map(plain.fullmatch, present))

    unlabelled = (p for name, p in shape.positions.items() if not request.role(name).is_label)
    return set(filter(starts_plainly, unlabelled))


def _lack_all_numbers(columns: Iterable[Column], count: int) -> Flags:
    lacking = np.ones(count, dtype=bool)
    for cells in columns:
        if cells.dtype != object:
            lacking &= np.isnan(cells)
    return lacking


def _empty_lines(data: bytes, separator: str, first_line: int, suspect: Flags) -> Flags:
    """An empty line is no row at all, whereas a row of missing values is counted."""
    empty = np.zeros_like(suspect)
    if suspect.any():
        lines = data.split(b"\n")[first_line - 1 :]
        empty[suspect] = [_is_empty(lines[row], separator) for row in np.flatnonzero(suspect)]
    return empty


def _is_empty(line: bytes, separator: str) -> bool:
    if line.translate(None, b' \t\r"' + separator.encode()).decode().strip():
        return False
    return not "".join(_cells(line, separator)).strip()


def _cells(line: bytes, separator: str) -> list[str]:
    return next(csv.reader([line.decode()], delimiter=separator, skipinitialspace=True))


def _tail(data: bytes, separator: str, lines: Ints) -> list[Row]:
    filled = (line for line in _lines_from_the_end(data) if not _is_empty(line, separator))
    last = zip(lines[::-1], islice(filled, TAIL_ROWS), strict=False)
    return [Row(int(number), _cells(line, separator)) for number, line in last][::-1]


def _lines_from_the_end(data: bytes) -> Iterator[bytes]:
    stop = len(data)
    while stop > 0:
        start = data.rfind(b"\n", 0, stop) + 1
        yield data[start:stop]
        stop = start - 1
