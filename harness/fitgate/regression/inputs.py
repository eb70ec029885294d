"""Lists, arrays, Series and DataFrames as float64 arrays, read by position and never changed."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import pandas as pd

from fitgate_base.arrays import Floats, Ints, predictor_names
from fitgate_base.errors import InputError


def numbers(values: Any, name: str) -> Floats:
    """Missing values of any kind become NaN."""
    if type(values) is np.ndarray and values.dtype == np.float64:
        return values
    try:
        array = _as_array(values)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be an array of real numbers: {error}") from None
    array = array.astype(np.float64, copy=False)
    return np.where(values.mask, np.nan, array) if _is_masked(values) else array


def _as_array(values: Any) -> Floats:
    if (
        hasattr(values, "iloc")
        and values.ndim == 2
        and all(t.kind in "biuf" for t in values.dtypes)
    ):
        # Columns of mixed types would otherwise go through one Python object for each value.
        values = values.astype(np.float64)
    array = np.asarray(values)
    if array.dtype.kind == "O":
        return _from_objects(array)
    if array.dtype.kind not in "biuf":
        what = {"c": "complex numbers", "M": "dates", "m": "durations"}
        raise TypeError(f"it holds {what.get(array.dtype.kind, 'text')}")
    return array


def _is_masked(values: Any) -> bool:
    return isinstance(values, np.ndarray) and np.ma.is_masked(values)


def _from_objects(array: Any) -> Floats:
    # NumPy would quietly read "1" as a number.
    if text := [value for value in array.flat if isinstance(value, str | bytes)]:
        raise TypeError(f"it holds text, such as {text[0]!r}")
    return np.asarray(np.where(pd.isna(array), np.nan, array).astype(np.float64))


def vector(values: Any, name: str) -> Floats:
    return _flat(numbers(values, name), name)


def _flat(array: NDArray[Any], name: str) -> NDArray[Any]:
    if array.ndim == 2 and array.shape[1] == 1:
        return array[:, 0]
    if array.ndim != 1:
        raise InputError(f"{name} must be one column of values, but has shape {array.shape}")
    return array


def matrix(values: Any, name: str) -> Floats:
    array = numbers(values, name)
    if array.ndim not in (1, 2):
        raise InputError(f"{name} must be rows by columns, but has shape {array.shape}")
    return array[:, None] if array.ndim == 1 else array


def new_rows(values: Any, name: str, predictors: Sequence[str]) -> Floats:
    """Rows to predict. A table with the training columns' names is matched by them."""
    labels = {str(label): label for label in getattr(values, "columns", ())}
    if len(labels) >= len(predictors) > 0 and all(column in labels for column in predictors):
        values = values[[labels[column] for column in predictors]]
    array, count = numbers(values, name), len(predictors)
    if array.ndim < 2 and array.size == count:
        return array.reshape(1, count)
    array = matrix(array, name)
    if array.shape[1] != count:
        raise InputError(f"{name} has {array.shape[1]} columns, but the training data has {count}")
    return array


def column_names(values: Any, count: int) -> tuple[str, ...]:
    """A table's or Series' own names, if they are text and tell the columns apart."""
    if type(values) is np.ndarray:
        return predictor_names(count)
    names = tuple(values.columns) if hasattr(values, "columns") else (getattr(values, "name", 0),)
    usable = all(isinstance(name, str) for name in names) and len(set(names)) == count
    return names if usable else predictor_names(count)


def group_codes(labels: Any) -> Ints:
    if _is_masked(labels):
        labels = np.where(labels.mask, None, labels.data)
    if isinstance(labels, list | tuple):
        # As objects, so that 1 and "1" stay apart and a tuple is one label.
        labels = np.fromiter(labels, dtype=object)
    try:
        codes: Ints = pd.factorize(_flat(np.asarray(labels), "groups"))[0]
    except TypeError as error:
        raise InputError(f"groups must hold one label for each row: {error}") from None
    if len(missing := np.flatnonzero(codes < 0)):
        raise InputError(f"groups has a missing value at position {missing[0]}")
    return codes


def require_same_length(**arrays: Any) -> None:
    (first, rows), *others = arrays.items()
    for name, array in others:
        if array is not None and len(array) != len(rows):
            raise InputError(f"{first} has {len(rows)} rows but {name} has {len(array)}")
    if not len(rows):
        raise InputError(f"{first} has no rows")
