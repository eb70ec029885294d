"""Classes that get their rows in batches, and that merge what several instances have seen."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from fitgate.conformance.case_factory import CORE, CaseFactory, whole_numbers
from fitgate.conformance.probe import Family, Ladder, Level, decades
from fitgate.core.call import Ability
from fitgate.core.design import Design
from fitgate.oracle.case import Case

family = Family("streams", Level.BASIC)
merges = Family("merges", Level.BASIC)

_UNEVEN = ((5, 9), (9, 5), (1, 13), (13, 1), (2, 7, 1, 4), (6, 1, 1, 3, 2, 11))
_WITH_EMPTY = ((12, 0), (0, 12), (5, 0, 7), (0, 0, 4, 8), (4, 8, 0, 0))
_ORDERS = ("left to right", "right to left", "in pairs", "then update")
_LENGTHS = Ladder("rows", (307, 4_111, 16_411, 131_101), paced=True)
_MOST_BATCHES = 5_000
_MERGES = (
    {"parts": (8, 8, 1, 7), "merge": "left to right"},
    {"parts": (3, 5, 16), "merge": "in pairs"},
)
_SPLITS: Sequence[tuple[Family, Ability, Sequence[Mapping[str, Any]]]] = (
    (family, Ability.BATCHES, ({"parts": (8, 8, 8)}, {"batch": 1})),
    (merges, Ability.MERGE, _MERGES),
)

_HardCases = Callable[..., Iterator[Case]]


@family.probe("uneven-batches", needs=Ability.BATCHES)
def uneven_batches(factory: CaseFactory) -> Iterator[Case]:
    for variation, parts in enumerate(_UNEVEN):
        for design in factory.variants(factory.tidy(sum(parts), variation=variation)):
            yield factory.case(design, parts=parts)
    for design in factory.variants(_sorted(factory.tidy(18))):
        yield from (factory.case(design, batch=batch) for batch in (6, 1))


@family.probe("compute-twice", needs=Ability.BATCHES)
def compute_twice(factory: CaseFactory) -> Iterator[Case]:
    for design in factory.variants(factory.tidy(14)):
        yield factory.case(design, compute="twice")


@family.probe("compute-midway", needs=Ability.BATCHES)
def compute_midway(factory: CaseFactory) -> Iterator[Case]:
    for design in factory.variants(factory.tidy(20)):
        yield factory.case(design, parts=(8, 7, 5), compute="midway")
        yield factory.case(design, batch=1, compute="midway")


@merges.probe("uneven-parts", needs=Ability.MERGE)
def uneven_parts(factory: CaseFactory) -> Iterator[Case]:
    for variation, parts in enumerate(((7, 7), *_UNEVEN[:4])):
        design = factory.tidy(sum(parts), variation=variation)
        for each in (*factory.variants(design), _sorted(design)):
            yield factory.case(each, parts=parts, merge="left to right")


@merges.probe("orders", needs=Ability.MERGE)
def orders(factory: CaseFactory) -> Iterator[Case]:
    """A merge can give the right answer and yet leave a state that spoils the next step."""
    for parts in ((4, 7, 5), *_UNEVEN[4:], (1,) * 12):
        for design in factory.variants(factory.tidy(sum(parts))):
            yield from (factory.case(design, parts=parts, merge=order) for order in _ORDERS)


@merges.probe("empty-parts", needs=Ability.MERGE)
def empty_parts(factory: CaseFactory) -> Iterator[Case]:
    """On both sides of zero, which an empty part may hold as its mean, least or greatest value."""
    for parts in _WITH_EMPTY:
        design = factory.tidy(sum(parts))
        moved = (design.with_outcome(partial(np.add, shift)) for shift in (6, -6))
        for each in (*factory.variants(design), *moved):
            yield from (factory.case(each, parts=parts, merge=order) for order in _ORDERS[:2])
    yield factory.case(factory.tidy(12), parts=(0, 0, 12), merge="then update")


@merges.probe("after-compute", needs=Ability.MERGE)
def after_compute(factory: CaseFactory) -> Iterator[Case]:
    for design in factory.variants(factory.tidy(21)):
        yield factory.case(design, parts=(8, 6, 7), merge="left to right", compute="midway")


def _on_hard_data(name: str, **settings: Any) -> Callable[[_HardCases], _HardCases]:
    """Make a probe of batches and one of merges from the same cases."""

    def add(cases: _HardCases) -> _HardCases:
        for target, needs, splits in _SPLITS:
            probe = target.probe(name, level=Level.REAL, needs=needs, **settings)
            probe(partial(_split, cases, splits))
        return cases

    return add


def _split(
    cases: _HardCases, splits: Sequence[Mapping[str, Any]], factory: CaseFactory, *step: float
) -> Iterator[Case]:
    return (case.with_format(**split) for case in cases(factory, *step) for split in splits)


@_on_hard_data("offset", ladder=Ladder("offsets", decades(3, 9, 2)))
def offset(factory: CaseFactory, size: float) -> Iterator[Case]:
    design, moved = factory.tidy(24), partial(np.add, size)
    yield factory.case(design.with_outcome(moved), CORE)
    if design.predictors:
        yield factory.case(design.with_columns(moved), CORE)


@_on_hard_data("scale", ladder=Ladder("scales", decades(-3, -12, 3)))
def scale(factory: CaseFactory, factor: float) -> Iterator[Case]:
    scaled = partial(np.multiply, factor)
    yield factory.case(factory.tidy(24).with_outcome(scaled).with_columns(scaled), CORE)


@_on_hard_data("integers")
def integers(factory: CaseFactory) -> Iterator[Case]:
    for dtype, high in (("int64", 40), ("uint8", 255)):
        design = whole_numbers(factory.tidy(24), 1, high)
        yield factory.case(design, CORE, x_dtype=dtype, y_dtype=dtype)


@_on_hard_data("gaps")
def gaps(factory: CaseFactory) -> Iterator[Case]:
    design = away_from_zero(factory, factory.tidy(24))
    for row in (0, 12):
        y = np.where(np.arange(24) == row, np.nan, design.y)
        yield factory.case(replace(design, y=y), CORE)


@_on_hard_data("weak-batches")
def weak_batches(factory: CaseFactory) -> Iterator[Case]:
    """Batches that have no answer of their own, since they have no spread or no weight."""
    design, rows = factory.tidy(24), np.arange(24)
    yield factory.case(design.rows(np.where(rows < 10, 0, rows)), CORE)
    if Ability.WEIGHTS in factory.abilities:
        weights = factory.weighted(design).arrays["weights"]
        for counted in (rows >= 8, (rows < 8) | (rows >= 16)):
            yield factory.case(replace(design, weights=weights * counted), CORE)


@family.probe("long", level=Level.REAL, needs=Ability.BATCHES, ladder=_LENGTHS)
def many_batches(factory: CaseFactory, n: int) -> Iterator[Case]:
    yield factory.case(factory.tidy(n, 1), ("coef",), batch=1 + n // _MOST_BATCHES)


@merges.probe("long", level=Level.REAL, needs=Ability.MERGE, ladder=_LENGTHS)
def large_parts(factory: CaseFactory, n: int) -> Iterator[Case]:
    """At the last length, the product of two counts passes 2³¹."""
    parts = n // 3, n - n // 3
    yield factory.case(_sorted(factory.tidy(n, 1)), ("coef",), parts=parts, merge="left to right")


def away_from_zero(factory: CaseFactory, design: Design) -> Design:
    """So that a NaN that is taken for zero shows, if the kind's data may be moved."""
    moved = design.with_outcome(partial(np.add, 3))
    return moved if factory.kind.domain.contains(moved) else design


def _sorted(design: Design) -> Design:
    """So that the parts differ in their means by as much as they can."""
    return design.rows(np.argsort(design.y[0]))
