"""The values that each data argument of a formula may take."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fitgate.core.design import Design
from fitgate.core.kind import Domain
from fitgate_base.arrays import Flags, Floats
from fitgate_base.errors import InputError, unknown
from fitgate_base.parameters import signature_of

DECLARED = "__fitgate_domains__"
"""The attribute in which the decorator leaves its arguments."""


@dataclass(frozen=True)
class Range:
    """Arrays are a design's, so their rows are on axis 1."""

    name: str
    holds: Callable[[Floats], Flags]
    from_real: Callable[[Floats], Floats]
    """An increasing map from numbers of about size 1."""
    from_whole: Callable[[Floats], Floats] | None = None
    """A map that keeps whole numbers whole and about as large, if the range has room for that."""
    discrete: bool = False

    def fitted(self, values: Floats) -> Floats:
        """Any numbers, brought into the range. NaN and infinities stay."""
        if self.from_whole and is_whole(values):
            return self.from_whole(values)
        gaps = ~np.isfinite(values)
        centred = np.where(gaps, np.nan, values)
        centred -= np.nanmean(centred, axis=1, keepdims=True)
        peak = np.nanmax(np.abs(centred), axis=1, keepdims=True)
        inside = self.from_real(np.nan_to_num(2 * centred / np.where(peak > 0, peak, 1)))
        return np.where(gaps, values, inside)


def is_whole(values: Floats) -> bool:
    return bool((values == np.round(values)).all())


def _positive(values: Floats) -> Floats:
    """Like exp near zero, but it grows no faster than its argument."""
    return np.asarray(np.exp(np.arcsinh(values)))


def _reflected(values: Floats) -> Floats:
    """−128 becomes 127, so that an integer type still holds it."""
    return np.where(values < 0, -1 - values, values)


REAL = Range("real", np.isfinite, lambda v: v)
POSITIVE = Range("positive", lambda v: v > 0, _positive, lambda v: np.maximum(_reflected(v), 1))
NONZERO = Range(
    "nonzero", lambda v: v != 0, lambda v: v + np.copysign(0.1, v), lambda v: np.where(v, v, 1.0)
)
COUNT = Range(
    "count",
    lambda v: (v >= 0) & (v == np.round(v)),
    lambda v: np.floor(2 * _positive(v)),
    _reflected,
    discrete=True,
)
BINARY = Range(
    "binary",
    lambda v: (v == 0) | (v == 1),
    lambda v: (v > np.quantile(v, 0.6, axis=1, keepdims=True)).astype(float),
    discrete=True,
)
UNIT = Range("unit", lambda v: (v > 0) & (v < 1), lambda v: 1 / (1 + _positive(-v)))
RANGES = {each.name: each for each in (REAL, POSITIVE, NONZERO, COUNT, BINARY, UNIT)}
ABOVE_MINUS_ONE = Range("above −1", lambda v: v > -1, _positive, _reflected)


@dataclass(frozen=True)
class Ranges(Domain):
    by_array: Mapping[str, Range]
    """By the name of the design's array."""
    most_rows: int
    """The formula would take too long on more."""

    def convert(self, design: Design, rng: np.random.Generator) -> Design:
        arrays: dict[str, Any] = {
            name: each.from_real(design.arrays[name]) for name, each in self.by_array.items()
        }
        return replace(design, X_test=None, **arrays)

    def contains(self, design: Design) -> bool:
        return 0 < design.n <= self.most_rows and not self.outside(design)

    def outside(self, design: Design) -> list[str]:
        """The arrays that hold a value outside their range. A missing value is not one."""
        arrays = design.arrays
        return [
            name
            for name, each in self.by_array.items()
            if not (each.holds(arrays[name]) | ~np.isfinite(arrays[name])).all()
        ]


def definition[Function: Callable[..., Any]](function: Any = None, /, **domains: str) -> Any:
    """Say which values a definition's data arguments may take. The function is not changed.

    The domains are real (the default), positive, nonzero, count, binary and unit.

    >>> @definition(x="positive")
    ... def geometric_mean(x):
    ...     return np.exp(np.log(x).mean())
    >>> float(geometric_mean(np.array([1.0, 1.0])))
    1.0
    """

    def declare(function: Function) -> Function:
        parameters = signature_of(function).parameters
        for argument, domain in domains.items():
            if argument not in parameters:
                raise InputError(unknown("argument", argument, parameters))
            if not isinstance(domain, str) or domain not in RANGES:
                raise InputError(unknown("domain", domain, RANGES))
        setattr(function, DECLARED, domains)
        return function

    if function is not None and not callable(function):
        raise InputError(f'name the argument, as in definition(x="positive"); got {function!r:.80}')
    return declare if function is None else declare(function)
