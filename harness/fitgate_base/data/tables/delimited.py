"""Read CSV, TSV and their like."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, tee
from pathlib import Path

from fitgate_base.data.block import Block
from fitgate_base.data.tables.body import Shape, gather, to_block
from fitgate_base.data.tables.bulk import read_in_bulk
from fitgate_base.data.tables.header import HEAD_ROWS, Row, find_header
from fitgate_base.data.tables.request import ColumnRequest
from fitgate_base.errors import InputError
from fitgate_base.text_files import as_utf8

BULK_BYTES = 2_000_000
"""From here on, pandas' parser repays the time that it takes to import."""

_SEPARATORS = ",;\t| "


def read_delimited(raw: bytes, path: Path, request: ColumnRequest) -> Block:
    data = as_utf8(raw)
    separator, header = _choose_separator(data, request)
    shape = Shape.under(header, _head(data, separator), request, separator)
    body = None
    if len(data) > BULK_BYTES:
        with suppress(csv.Error):
            body = read_in_bulk(data, separator, shape, request)
    body = body or gather(_rows(data, separator), shape)
    return to_block(body, shape, request, path)


def _choose_separator(data: bytes, request: ColumnRequest) -> tuple[str, Row]:
    """The separator that brings out the wanted names, and the row that holds them."""
    ranks = {}
    for separator in _SEPARATORS:
        if candidate := find_header(_head(data, separator), request.names):
            row, found = candidate
            # Spaces also split a title into words, so they come last.
            rank = found, row.filled > 1, separator != " ", row.words, all(row.numbers)
            ranks[separator] = rank, row
            if found == len(request.names) > 1:
                break
    if not ranks:
        next(_rows(data, ","), None)  # Raises if the first row is what cannot be read.
        raise InputError("the file is empty")
    separator = max(ranks, key=lambda separator: ranks[separator][0])
    header = ranks[separator][1]
    # In a lone column a comma is a decimal mark, unless R has put quoted row names before it.
    lone = len(header.cells) == 1 and separator == "," and b'",' not in data
    return ";" if lone else separator, header


def _head(data: bytes, separator: str) -> list[Row]:
    head: list[Row] = []
    # Broken quoting is reported later, if this proves to be the separator.
    with suppress(InputError):
        head.extend(islice(_rows(data, separator), HEAD_ROWS))
    return head


def _rows(data: bytes, separator: str) -> Iterator[Row]:
    """The rows that are not empty, each with the line that it starts on."""
    source = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")
    lines, lines_again = tee(source)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if reader.line_num == line:
                next(lines_again)
            else:
                # A stray quote is harmless within a line, but not if it swallows rows.
                written = list(islice(lines_again, reader.line_num + 1 - line))
                next(csv.reader(written, reader.dialect, strict=True))
            if "".join(cells).strip():
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        problem = f"a quotation mark is never closed, or a field is too long ({error})"
        raise InputError(problem, line=line) from None
