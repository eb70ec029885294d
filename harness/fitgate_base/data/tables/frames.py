"""Make a block from a DataFrame, or from a mapping of names to columns."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
lazy import pandas as pd

from fitgate_base.arrays import Column
from fitgate_base.data.block import Block, Origin
from fitgate_base.data.tables.cells import CellError, Cells
from fitgate_base.data.tables.header import locate
from fitgate_base.data.tables.request import ColumnRequest, Role
from fitgate_base.data.tables.spelling import float_text
from fitgate_base.errors import InputError


def from_frame(frame: Any, request: ColumnRequest, origin: Origin | None = None) -> Block:
    """Rows are paired by position; an index is ignored."""
    columns = {}
    for name, series in _wanted_series(frame, request).items():
        try:
            columns[name] = _convert(name, series, request.role(name))[np.newaxis]
        except CellError as mistake:
            if origin:
                raise InputError(
                    str(mistake), origin.file, int(origin.lines[mistake.row])
                ) from None
            raise InputError(f"at row {mistake.row} (counting from 0), {mistake}") from None
    return Block(1, columns, origin=origin)


def level_order(frame: Any, request: ColumnRequest) -> dict[str, tuple[float | str, ...]]:
    """The levels of each categorical column, as `from_frame` spells them, in the frame's order."""
    orders = {}
    for name, series in _wanted_series(frame, request).items():
        if series.dtype.name == "category" and request.role(name) is not Role.NUMBER:
            orders[name] = tuple(_levels(name, series).tolist())
    return orders


def _wanted_series(frame: Any, request: ColumnRequest) -> dict[str, Any]:
    if isinstance(frame, Mapping) or (hasattr(frame, "columns") and hasattr(frame, "items")):
        pairs = list(frame.items())
    elif hasattr(frame, "columns") and hasattr(frame, "to_dict"):
        pairs = list(frame.to_dict().items())
    else:
        kind = type(frame).__name__
        raise InputError(f"expected a DataFrame or a mapping of names to columns, but got {kind}")
    positions = locate([str(name) for name, _ in pairs], request)
    wanted = {name: _as_series(name, pairs[place][1]) for name, place in positions.items()}
    first, *others = wanted
    for name in others:
        if len(wanted[name]) != len(wanted[first]):
            lengths = f"{len(wanted[first])} and {len(wanted[name])}"
            raise InputError(f"columns {first!r} and {name!r} differ in length: {lengths}")
    if not len(wanted[first]):
        raise InputError("the data has no rows")
    return wanted


def _as_series(name: str, values: Any) -> Any:
    if isinstance(values, pd.Series):
        return values
    try:
        if np.ndim(values) <= 1 and values is not None:
            return pd.Series(values)
    except TypeError, ValueError:
        pass
    raise InputError(f"column {name!r} should be a flat sequence with one value for each row")


def _convert(name: str, series: Any, role: Role) -> Column:
    if series.dtype.name == "category":
        if role is Role.NUMBER:
            return _convert(name, series.astype(object), role)
        levels = _levels(name, series)
        # The code of a missing value is -1.
        with_missing = np.append(levels, "" if levels.dtype.kind == "U" else np.nan)
        return np.asarray(with_missing[np.asarray(series.cat.codes)])
    if series.dtype.kind in "fb" or (series.dtype.kind in "iu" and not role.is_label):
        return np.asarray(series.to_numpy(dtype=np.float64, na_value=np.nan, copy=True))
    if series.dtype.kind == "c" or (series.dtype.kind in "Mm" and not role.is_label):
        raise InputError(
            f"column {name!r} holds {series.dtype} values; turn them into real numbers"
        )
    values = series.astype(object).where(series.notna(), "").tolist()
    is_text = set(map(type, values)) == {str}
    cells = Cells(name, values if is_text else [_as_text(value, role) for value in values])
    # pandas reads digits as numbers, so digits held as text were made so on purpose.
    if role is not Role.NUMBER and is_text and all(v.isdigit() or not v for v in values):
        return cells.text()
    return cells.convert(role)


def _levels(name: str, series: Any) -> Column:
    categories = series.cat.categories
    if categories.dtype.kind in "fiu":
        return _convert(name, categories.to_series(), Role.LABEL)
    return np.array([str(level) for level in categories], dtype=str)


def _as_text(value: object, role: Role) -> str:
    if not role.is_label and isinstance(value, Real | np.bool_):
        return float_text(float(value))
    return str(value)
