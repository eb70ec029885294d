"""Find the named numbers in whatever an estimator returned, and gather them by replicate."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import is_dataclass
from typing import Any, NamedTuple

import numpy as np

from fitgate.core.design import INTERCEPT
from fitgate.subjects.adapter import Malformed
from fitgate.subjects.results import read_statsmodels
from fitgate_base.arrays import Floats

VALUE = "value"
"""The name of a result that is one number."""

_MOST_NAMES_LISTED = 8
_MOST_DEPTH = 4


class Named(NamedTuple):
    numbers: dict[str, Any]
    """By names such as "coef.x". Each is a number, or an array with one for each replicate."""
    is_model: bool = False
    """A fitted model's terms may differ between replicates, as after selecting predictors."""


def named_numbers(result: Any, reads: Collection[str], size: int | None) -> Named:
    """`size` is the number of replicates in a vectorised call."""
    found: dict[str, Any] = {}
    if hasattr(result, "params") and hasattr(result, "model") and not is_dataclass(result):
        _gather(_from_statsmodels(result, reads), "", found, size)
        return Named(found, is_model=True)
    _gather(result, "", found, size)
    if not found:
        raise Malformed(f"returned {result!r:.80}, which holds no number")
    return Named(found)


def _gather(value: Any, name: str, found: dict[str, Any], size: int | None) -> None:
    if size is None and isinstance(value, float):
        found[name or VALUE] = value
    elif name.count(".") < _MOST_DEPTH and (items := _items(value, size)) is not None:
        for key, item in items:
            _gather(item, f"{name}.{key}" if name else str(key), found, size)
    else:
        found[name or VALUE] = _numbers(value, name or VALUE, size)


def _items(value: Any, size: int | None) -> Iterable[tuple[Any, Any]] | None:
    if isinstance(value, dict | Mapping):
        return value.items()
    if hasattr(value, "to_frame") and size is None:
        return zip(value.index.tolist(), value.tolist(), strict=True)
    if hasattr(value, "columns") and size is not None:
        return ((name, value[name]) for name in value.columns)
    if hasattr(value, "_fields"):
        return zip(value._fields, value, strict=False)
    if is_dataclass(value):
        return ((name, getattr(value, name)) for name in value.__dataclass_fields__)
    return None


def _numbers(value: Any, name: str, size: int | None) -> Any:
    wanted = "a number" if size is None else f"an array of {size} numbers, one for each replicate,"
    try:
        array = np.asarray(value)
    except ValueError:
        array = np.array(None)
    if array.dtype.kind not in "fiub":
        raise Malformed(f"returned {value!r:.80} for {name}, where {wanted} should be")
    if np.ma.isMaskedArray(value):
        array = np.ma.filled(value.astype(float), np.nan)
    # Any other lone number from a vectorised estimator is likely a sum that lacks its axis.
    is_constant = array.ndim == 0 and (type(value) is int or name.startswith("df_"))
    if size is not None and is_constant:
        return array
    if array.size != (size or 1) or array.squeeze().ndim > 1:
        got = "one number" if array.ndim == 0 else f"an array of shape {array.shape}"
        advice = "" if size else '; name its parts, as in {"coef": {"x": 1.9}}'
        raise Malformed(f"returned {got} for {name}, where {wanted} should be{advice}")
    return array.ravel() if size else float(array.item())


def _from_statsmodels(results: Any, reads: Collection[str]) -> dict[str, Any]:
    labels = getattr(results.params, "index", None)
    terms = list(results.model.exog_names if labels is None else labels)
    # The wrapper spends longer on labelling each quantity than the model does on computing it.
    bare = getattr(results, "_results", results)
    wanted = {"coef", *(name.partition(".")[0] for name in reads)} - {"fitted", "residuals"}
    found = read_statsmodels(bare, wanted)
    for name, value in found.items():
        if np.ndim(value) == 1 and len(value) >= len(terms):
            found[name] = by_term = dict(zip(terms, value.tolist(), strict=False))
            if "const" in by_term:
                by_term.setdefault(INTERCEPT, by_term["const"])
    return found


class Collector:
    """Copies numbers as they come, since an estimator may reuse the array that it returned."""

    def __init__(self, size: int, names: tuple[str, ...] | None) -> None:
        self._size, self._learning = size, names is None
        self.values: dict[str, Floats] = {name: np.full(size, np.nan) for name in names or ()}

    def add(self, where: int | slice, named: Named) -> None:
        numbers, values = named.numbers, self.values
        if numbers.keys() != values.keys():
            if values and not named.is_model:
                raise Malformed(_other_names(numbers, values))
            if self._learning:
                values |= {n: np.full(self._size, np.nan) for n in numbers if n not in values}
            numbers = {name: number for name, number in numbers.items() if name in values}
        for name, number in numbers.items():
            values[name][where] = number


def _other_names(now: Collection[str], before: Collection[str]) -> str:
    changes = {
        "lacks": [name for name in before if name not in now],
        "adds": [name for name in now if name not in before],
    }
    said = " and ".join(f"{verb} {listed(names)}" for verb, names in changes.items() if names)
    return f"returned other names than on earlier replicates: this one {said}"


def listed(names: Collection[str]) -> str:
    more = ", …" if len(names) > _MOST_NAMES_LISTED else ""
    return ", ".join(list(names)[:_MOST_NAMES_LISTED]) + more
