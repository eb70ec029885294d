"""Read an Excel workbook."""

import io
import re
import warnings
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

lazy import openpyxl

from fitgate_base.data.block import Block
from fitgate_base.data.tables.body import Shape, gather, to_block
from fitgate_base.data.tables.header import HEAD_ROWS, Row, find_header
from fitgate_base.data.tables.request import ColumnRequest
from fitgate_base.data.tables.spelling import float_text
from fitgate_base.errors import InputError

_FORMULA = re.compile(rb"[<:]f[ >/]")


def read_workbook(raw: bytes, path: Path, request: ColumnRequest, max_bytes: int) -> Block:
    """Read the first visible sheet that holds the wanted columns."""
    try:
        if sum(part.file_size for part in ZipFile(io.BytesIO(raw)).infolist()) > max_bytes:
            raise InputError(f"a workbook may unpack to at most {max_bytes / 2**30:g} GiB")
        # openpyxl warns of styles and extensions, which do not touch the values.
        with warnings.catch_warnings(action="ignore"):
            sheet, header = _choose_sheet(_open(raw, formulas=False), request)
            shape = Shape.under(header, _head(sheet, len(header.cells)), request, separator=None)
            _refuse_uncalculated_formulas(raw, sheet, shape)
            body = gather(_rows(sheet, len(header.cells)), shape)
    except InputError:
        raise
    except Exception as error:  # A damaged file can raise anything from the zip and XML readers.
        raise InputError(f"cannot be read as an xlsx workbook: {error}") from None
    return to_block(body, shape, request, path)


def _open(raw: bytes, *, formulas: bool) -> Any:
    return openpyxl.load_workbook(io.BytesIO(raw), read_only=True, data_only=not formulas)


def _refuse_uncalculated_formulas(raw: bytes, sheet: Any, shape: Shape) -> None:
    """Libraries that write formulas do not calculate them: they store no value, or 0."""
    archive = ZipFile(io.BytesIO(raw))
    parts = [name for name in archive.namelist() if name.endswith(".xml")]
    if not any(_FORMULA.search(archive.read(name)) for name in parts):
        return
    never_calculated = any(b'fullCalcOnLoad="1"' in archive.read(name) for name in parts)
    written = _open(raw, formulas=True)[sheet.title]
    written.reset_dimensions()
    area = {"min_row": shape.header.line + 1, "max_col": len(shape.header.cells)}
    for formulas, values in zip(written.iter_rows(**area), sheet.iter_rows(**area), strict=True):
        for name, place in shape.positions.items():
            cell = values[place]
            # A formula that gave empty text has the type "str".
            unset = cell.data_type == "n" and (
                cell.value is None or (never_calculated and cell.value == 0)
            )
            if unset and formulas[place].data_type == "f":
                raise InputError(
                    f"column {name!r} has a formula whose value is not stored; open the workbook "
                    "in a spreadsheet program and save it",
                    line=cell.row,
                )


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
