"""Find the levels of a category, and match rows to them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fitgate.formula.coding import Level, level_name
from fitgate_base.arrays import Column, Flags, Ints
from fitgate_base.expressions.functions import is_missing

_FEW_LEVELS = 16


def levels_in(values: Column, order: Sequence[Level] = ()) -> tuple[Level, ...]:
    """The values that occur, in the given order or else sorted."""
    found = np.unique(values)
    rank = {level: place for place, level in enumerate(order)}
    present = found[~is_missing(found)].tolist()
    return tuple(sorted(present, key=lambda level: rank.get(level, len(rank))))


def match_levels(values: Column, levels: tuple[Level, ...]) -> tuple[Any, Flags]:
    """The position of each value's level, and whether it has one."""
    known = np.array(levels)
    if (known.dtype.kind == "U") != (values.dtype.kind == "U"):
        # The same labels read as text in one file and as numbers in another.
        known, values = _as_text(known), _as_text(values)
    if len(known) <= _FEW_LEVELS:
        # Comparing is several times faster than a binary search, whose branches are random.
        positions = np.zeros(values.shape, dtype=np.int8)
        for place, level in enumerate(known, start=1):
            positions += (values == level) * np.int8(place)
        return positions - np.int8(1), positions > 0
    order = np.argsort(known)
    nearest = order[np.searchsorted(known[order], values).clip(max=len(known) - 1)]
    return nearest, known[nearest] == values


def cluster_codes(values: Column) -> Ints:
    """Number the distinct values of each replicate from 0."""
    if values.dtype.kind != "U" and values.min() >= 0 and values.max() <= values.shape[1]:
        whole = values.astype(np.intp)
        if (whole == values).all():
            return whole
    order = np.argsort(values, axis=1)
    ordered = np.take_along_axis(values, order, axis=1)
    codes = np.zeros(values.shape, dtype=np.intp)
    ranks = np.cumsum(ordered[:, 1:] != ordered[:, :-1], axis=1)
    np.put_along_axis(codes, order[:, 1:], ranks, axis=1)
    return codes


def _as_text(values: Column) -> Column:
    distinct, positions = np.unique(values, return_inverse=True)
    names = np.array([level_name(level) for level in distinct.tolist()], dtype=str)
    return np.asarray(names[positions].reshape(values.shape))
