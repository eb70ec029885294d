"""Open a data file and hand it to the reader for its format."""

import gzip
import io
import zlib
from importlib.util import find_spec
from os import PathLike
from pathlib import Path

import numpy as np
lazy import pandas as pd

from fitgate_base.data.block import Block, Origin
from fitgate_base.data.tables.delimited import read_delimited
from fitgate_base.data.tables.frames import from_frame
from fitgate_base.data.tables.request import ColumnRequest
from fitgate_base.data.tables.workbook import read_workbook
from fitgate_base.errors import InputError

MAX_BYTES = 2 * 2**30
_PIECE_BYTES = 2**27


def read_table(path: str | PathLike[str], request: ColumnRequest) -> Block:
    """The requested columns of a CSV, TSV, xlsx or Parquet file, as a block of one."""
    path = Path(path)
    try:
        return _read(_contents(path), path, request)
    except InputError as error:
        raise InputError(error.message, path, error.line) from None


def _contents(path: Path) -> bytes:
    try:
        if path.stat().st_size <= MAX_BYTES:
            with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as stream:
                # In pieces: the size on disk says nothing of a pipe or a compressed file.
                pieces: list[bytes] = []
                while sum(map(len, pieces)) <= MAX_BYTES:
                    if not (piece := stream.read(_PIECE_BYTES)):
                        return b"".join(pieces)
                    pieces.append(piece)
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise InputError(f"cannot be read: {getattr(error, 'strerror', None) or error}") from None
    raise InputError(f"a data file may hold at most {MAX_BYTES / 2**30:g} GiB")


def _read(raw: bytes, path: Path, request: ColumnRequest) -> Block:
    if raw.startswith(b"PK\x03\x04"):
        _require("openpyxl", extra="xlsx")
        return read_workbook(raw, path, request, MAX_BYTES)
    if raw.startswith(b"PAR1") and raw.endswith(b"PAR1"):
        _require("pyarrow", extra="parquet")
        return _read_parquet(raw, path, request)
    if raw.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("this is an old or password-protected Excel file; save it as xlsx or CSV")
    return read_delimited(raw, path, request)


def _require(module: str, extra: str) -> None:
    if find_spec(module) is None:
        command = f'pip install ".[{extra}]"'
        raise InputError(f"reading {extra} needs {module}: run {command} in the fitgate checkout")


def _read_parquet(raw: bytes, path: Path, request: ColumnRequest) -> Block:
    try:
        frame = pd.read_parquet(io.BytesIO(raw))
    except Exception as error:  # Arrow's errors, and those of a damaged pandas header.
        raise InputError(f"cannot be read as Parquet: {error}") from None
    # pandas stores a named index as a column, which is how other programs show it.
    if named := [name for name in frame.index.names if name and name not in frame.columns]:
        frame = frame.reset_index(named)
    return from_frame(frame, request, Origin(path, np.arange(1, len(frame) + 1)))
