"""One replicate of a design, as a subject is handed it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from fitgate.core.call import Call
from fitgate.core.design import Cov, Design
from fitgate.core.input_format import PLAIN, InputFormat
from fitgate.core.outputs import as_given

_ARRAYS = ("X", "y", "weights", "groups", "predicted", "offset", "X_test")


class Request(NamedTuple):
    """The arrays are copies, so a subject that changes them harms nobody."""

    X: Any
    y: Any
    weights: Any
    groups: Any
    predicted: Any
    offset: Any
    X_test: Any
    intercept: bool
    cov: Cov
    lags: int | None
    params: Mapping[str, float]
    input_format: InputFormat

    @property
    def column(self) -> Any:
        """The one column of X, in the same sort of container."""
        if isinstance(self.X, np.ndarray):
            return self.X[:, 0]
        return [row[0] for row in self.X] if isinstance(self.X, list) else self.X.iloc[:, 0]

    def data(self, call: Call) -> list[Any]:
        """The call's data arguments, in order."""
        return [getattr(self, name) for name in call.arrays]

    def keyword(self, name: str) -> Any:
        """The value of an option or a parameter."""
        return self.params[name] if name in self.params else getattr(self, name)


def requests(design: Design) -> Iterator[Request]:
    """One for each replicate, in plain float arrays."""
    if design.kept is not None:
        # Every new row is predicted, so that each replicate's predictions have one shape.
        whole = replace(design, test_kept=None)
        return (request(whole.replicate(index), PLAIN) for index in range(design.size))

    design = as_given(design)

    def copies(array: Any) -> Any:
        if array is None:
            return repeat(None)
        return np.array(np.broadcast_to(array, (design.size, *array.shape[1:])), order="C")

    arrays = [copies(getattr(design, name)) for name in _ARRAYS]
    return map(Request._make, zip(*arrays, *map(repeat, _settings(design, PLAIN)), strict=False))


def request(design: Design, input_format: InputFormat) -> Request:
    """For a design of one replicate."""
    given = as_given(design).arrays
    arrays = [input_format.present(n, given[n][0]) if n in given else None for n in _ARRAYS]
    return Request._make((*arrays, *_settings(design, input_format)))


def in_memory_of(earlier: Request, later: Request) -> Request:
    """`later`, written over the arrays of `earlier`. This catches a cache keyed by id()."""
    reused: dict[str, Any] = {}
    for name in _ARRAYS:
        old, new = getattr(earlier, name), getattr(later, name)
        if isinstance(old, np.ndarray) and old.shape == np.shape(new) and old.flags.writeable:
            old[...] = new
            reused[name] = old
    return later._replace(**reused)


def changed_arrays(after: Request, before: Request) -> tuple[str, ...]:
    def same(name: str) -> bool:
        was, now = getattr(before, name), getattr(after, name)
        return was is None or np.array_equal(np.asarray(was), np.asarray(now), equal_nan=True)

    return tuple(name for name in _ARRAYS if not same(name))


def _settings(design: Design, input_format: InputFormat) -> tuple[Any, ...]:
    return design.intercept, design.cov, design.lags, design.params, input_format
