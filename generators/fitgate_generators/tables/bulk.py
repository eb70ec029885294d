"""Read a large, regular file with pandas' parser.

pandas pads short rows and knows no line numbers, so it is used only on files shown to have one
row to a line, all equally long. Anything unexpected is left to the row-by-row reader, which
can say what is wrong.
"""

import csv
import io
import re
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from fitgate_base.arrays import Flags, Floats
from fitgate_generators.tables.body import Body, Shape
from fitgate_generators.tables.header import Row
from fitgate_generators.tables.request import ColumnRequest, Role
from fitgate_generators.tables.spelling import MISSING_NUMBERS
from fitgate_generators.tables.totals import TAIL_ROWS


def read_in_bulk(data: bytes, separator: str, shape: Shape, request: ColumnRequest) -> Body | None:
    if separator == " " or not shape.sample or len(shape.sample[0].cells) != shape.width:
        return None
    first = shape.sample[0].line
    start, stop = _span(data, separator, first)
    count = _count_regular_rows(data, separator, shape.width, first, stop)
    if count is None:
        return None
    columns = _parse(data, start, count, separator, shape, request)
    if columns is None or _has_empty_row(data, separator, columns, first):
        return None
    lines = np.arange(first, first + count)
    written = reversed(list(_last_lines(data, stop, min(TAIL_ROWS, count))))
    cells = csv.reader(written, delimiter=separator, skipinitialspace=True)
    return Body(columns, lines, list(map(Row, lines[-TAIL_ROWS:].tolist(), cells)))


def _span(data: bytes, separator: str, first_line: int) -> tuple[int, int]:
    """From the first row to the end of the last that is not empty."""
    start = 0
    for _ in range(first_line - 1):
        start = data.find(b"\n", start) + 1
    stop = len(data)
    while (cut := data.rfind(b"\n", start, stop)) >= 0 and _is_empty(data[cut:stop], separator):
        stop = cut
    return start, stop


def _count_regular_rows(
    data: bytes, separator: str, width: int, first_line: int, stop: int
) -> int | None:
    """Delete all but separators, quotes and line ends: each line must then look the same."""
    kept = b'"\r\n' + separator.encode()
    others = bytes(byte for byte in range(256) if byte not in kept)
    skeleton = data.translate(None, others)
    if b"\r" in skeleton:
        if skeleton.count(b"\r") != data.count(b"\r\n"):
            return None
        skeleton = skeleton.replace(b"\r", b"")
    after = len(data[stop:].translate(None, others + b"\r"))
    skeleton = skeleton[: len(skeleton) - after].split(b"\n", first_line - 1)[-1] + b"\n"
    skeleton = re.sub(rb'"[^"\n]*"', b"", skeleton.replace(b'""', b""))
    count = len(skeleton) // width
    return count if skeleton == (separator.encode() * (width - 1) + b"\n") * count else None


def _parse(
    data: bytes, start: int, count: int, separator: str, shape: Shape, request: ColumnRequest
) -> dict[str, list[str] | Floats] | None:
    import pandas as pd

    decimal = "," if "," in shape.marks and separator != "," else "."
    numeric = _plainly_numeric(shape, request, decimal)
    stream = io.BytesIO(data)
    stream.seek(start)
    options: dict[str, Any] = {
        "names": range(shape.width),
        "usecols": list(shape.positions.values()),
        "dtype": {place: float if place in numeric else object for place in range(shape.width)},
        "na_values": dict.fromkeys(numeric, tuple(MISSING_NUMBERS)),
        # Newer pandas always rounds correctly, and warns that it need not be asked.
        "float_precision": "round_trip",
    }
    try:
        with warnings.catch_warnings(action="ignore"):
            frame = pd.read_csv(
                stream,
                sep=separator,
                decimal=decimal,
                nrows=count,
                keep_default_na=False,
                skipinitialspace=True,
                **options,
            )
    except ValueError:
        return None
    if len(frame) != count or any(np.isinf(frame[place]).any() for place in numeric):
        return None
    return {
        name: frame[place].to_numpy() if place in numeric else frame[place].tolist()
        for name, place in shape.positions.items()
    }


def _plainly_numeric(shape: Shape, request: ColumnRequest, decimal: str) -> set[int]:
    """The columns that start with numbers that pandas reads as we would."""
    plain = re.compile(rf"[-+]?\d*[{decimal}]?\d*([eE][-+]?\d+)?", re.ASCII)

    def starts_plainly(place: int) -> bool:
        cells = {cell.strip() for row in shape.sample for cell in row.cells[place : place + 1]}
        present = cells - MISSING_NUMBERS
        return bool(present) and all(map(plain.fullmatch, present))

    unlabelled = (p for name, p in shape.positions.items() if request.role(name) is not Role.LABEL)
    return set(filter(starts_plainly, unlabelled))


def _has_empty_row(
    data: bytes, separator: str, columns: dict[str, list[str] | Floats], first_line: int
) -> bool:
    """An empty row is no row at all, whereas a row of missing values is counted."""
    suspect: Flags | bool = True
    for cells in columns.values():
        if not isinstance(cells, list):
            suspect = suspect & np.isnan(cells)
    if not np.any(suspect):
        return False
    if suspect is True:
        return True
    lines = data.split(b"\n")
    return any(_is_empty(lines[row + first_line - 1], separator) for row in np.flatnonzero(suspect))


def _is_empty(line: bytes, separator: str) -> bool:
    return not line.replace(b'""', b"").strip(b" \t\r\n" + separator.encode())


def _last_lines(data: bytes, stop: int, count: int) -> Iterator[str]:
    for _ in range(count):
        start = data.rfind(b"\n", 0, stop) + 1
        yield data[start:stop].decode()
        stop = start - 1
