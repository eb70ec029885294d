"""Read an Excel workbook."""

import io
import warnings
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from fitgate_base.data.block import Block
from fitgate_base.data.tables.body import Shape, gather, to_block
from fitgate_base.data.tables.header import HEAD_ROWS, Row, find_header
from fitgate_base.data.tables.request import ColumnRequest
from fitgate_base.data.tables.spelling import float_text
from fitgate_base.errors import InputError


def read_workbook(raw: bytes, path: Path, request: ColumnRequest, max_bytes: int) -> Block:
    """Read the first visible sheet that holds the wanted columns."""
    import openpyxl

    try:
        if sum(part.file_size for part in ZipFile(io.BytesIO(raw)).infolist()) > max_bytes:
            raise InputError(f"a workbook may unpack to at most {max_bytes / 2**30:g} GiB")
        # openpyxl warns of styles and extensions, which do not touch the values.
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(raw), read_only=True, data_only=True)
            sheet, header = _choose_sheet(book, request)
            shape = Shape.under(header, _head(sheet, len(header.cells)), request)
            body = gather(_rows(sheet, len(header.cells)), shape)
    except InputError:
        raise
    except Exception as error:  # A damaged file can raise anything from the zip and XML readers.
        raise InputError(f"cannot be read as an xlsx workbook: {error}") from None
    return to_block(body, shape, request, path, point_is_decimal=False)


def _choose_sheet(book: Any, request: ColumnRequest) -> tuple[Any, Row]:
    sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    headers = {s: found for s in sheets if (found := find_header(_head(s), request.names))}
    if not headers:
        raise InputError("the workbook is empty")
    sheet = max(headers, key=lambda sheet: headers[sheet].found)
    return sheet, headers[sheet].row


def _head(sheet: Any, width: int | None = None) -> list[Row]:
    return list(islice(_rows(sheet, width), HEAD_ROWS))


def _rows(sheet: Any, width: int | None) -> Iterator[Row]:
    # Some programs record too small a range, which would hide rows.
    sheet.reset_dimensions()
    for line, values in enumerate(sheet.iter_rows(max_col=width, values_only=True), start=1):
        cells = [_as_text(value) for value in values]
        if "".join(cells).strip():
            yield Row(line, cells)


def _as_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return float_text(value)
    return "" if value is None else str(value)
