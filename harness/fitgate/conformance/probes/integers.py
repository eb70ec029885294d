"""Integer arrays, whose arithmetic truncates, wraps round and overflows."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fitgate.conformance.case_factory import CORE, CaseFactory, whole_numbers
from fitgate.conformance.probe import Family, Group, Level
from fitgate.core.call import Ability
from fitgate.oracle.case import Case

family = Family("integers", Level.REAL)


@family.probe("small", needs=Ability.ARRAYS)
def small(factory: CaseFactory) -> Iterator[Case]:
    for p in (1, 2):
        floats = factory.tidy(15, p)
        whole = whole_numbers(floats, -20, 20)
        yield factory.case(whole, x_dtype="int64", y_dtype="int64")
        yield factory.case(replace(whole, y=floats.y), x_dtype="int64")
        yield factory.case(replace(floats, y=whole.y), y_dtype="int64")
        if Ability.WEIGHTS in factory.abilities:
            counts = replace(whole, weights=np.resize([1.0, 2, 3, 4], (1, 15)))
            yield factory.case(counts, x_dtype="int64", y_dtype="int64", weights_dtype="int64")
            yield factory.case(factory.weighted(whole), x_dtype="int64", y_dtype="int64")


@family.probe("narrow", needs=Ability.ARRAYS)
def narrow(factory: CaseFactory) -> Iterator[Case]:
    """Pixels, sensor counts and prices in cents."""
    for dtype in ("uint8", "int8", "int16", "uint16", "int32", "uint32"):
        limits = np.iinfo(dtype)
        design = whole_numbers(factory.tidy(15, 2), limits.min, limits.max)
        yield factory.case(design, x_dtype=dtype, y_dtype=dtype)


@family.probe("large", needs=Ability.ARRAYS)
def large(factory: CaseFactory) -> Iterator[Case]:
    """Squares past 2⁶³."""
    for dtype, low, high in (("int64", -4e10, 4e10), ("uint64", 0, 1000)):
        yield factory.case(
            whole_numbers(factory.tidy(15, 2), low, high), x_dtype=dtype, y_dtype=dtype
        )


@family.probe("booleans", group=Group.SIGNAL, needs=Ability.ARRAYS)
def booleans(factory: CaseFactory) -> Iterator[Case]:
    design = factory.tidy(16, 2)
    flags = (np.arange(16)[:, None] // [1, 3] % 2).astype(float)
    if design.predicted is None:
        design = replace(design, X=flags[None, :, : len(design.predictors)])
        yield factory.case(
            design.with_columns(lambda X: (X > 0.5).astype(float)), CORE, x_dtype="bool"
        )
    else:
        design = replace(design, y=flags[None, :, 0], predicted=flags[None, :, 1])
        yield factory.case(design, x_dtype="bool", y_dtype="bool")
