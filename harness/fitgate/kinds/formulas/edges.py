"""Probes at the edges of each argument's domain."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from fitgate.conformance.case_factory import CaseFactory
from fitgate.conformance.probe import Ladder, Level, Probe, decades
from fitgate.core.design import Design
from fitgate.kinds.formulas.domains import ABOVE_MINUS_ONE, BINARY, UNIT, Range, Ranges
from fitgate.oracle.case import Case
from fitgate_base.arrays import Floats

_ROWS = 16
_OPEN_ENDS = {
    "positive": ((0, 1),),
    "nonzero": ((0, 1), (0, -1)),
    UNIT.name: ((0, 1), (1, -1)),
    ABOVE_MINUS_ONE.name: ((0, 1), (-1, 1)),
}
"""For each range: the points that values may come near, and from which side."""


def probes_for(domain: Ranges) -> Iterator[Probe]:
    ranges = domain.by_array.values()
    if any(each.name in _OPEN_ENDS for each in ranges):
        near = partial(_near_the_edge, domain)
        yield Probe("domain/edges", Level.REAL, near, ladder=Ladder("gaps", decades(-3, -15, 3)))
        ladder = Ladder("gaps", decades(-20, -300, 70))
        yield Probe("extreme/edges", Level.EXTREME, near, ladder=ladder)
    if any(each.discrete for each in ranges):
        yield Probe("domain/zeros-and-ones", Level.REAL, partial(_zeros_and_ones, domain))


def _near_the_edge(domain: Ranges, factory: CaseFactory, gap: float) -> Iterator[Case]:
    design = factory.tidy(_ROWS, 2)
    for name, allowed in domain.by_array.items():
        for edge, side in _OPEN_ENDS.get(allowed.name, ()):
            near = edge + side * gap * factory.rng.uniform(0.25, 1, design.arrays[name].shape)
            for count in (1, _ROWS // 2, _ROWS):
                yield factory.case(_with_rows(design, name, near, count))


def _zeros_and_ones(domain: Ranges, factory: CaseFactory) -> Iterator[Case]:
    """Rare events, and none at all, in floats and in the types that such data comes in."""
    design = factory.tidy(_ROWS, 2)
    discrete = {name: allowed for name, allowed in domain.by_array.items() if allowed.discrete}
    for name, allowed in discrete.items():
        for value in (0.0, 1.0):
            for count in (_ROWS // 2, _ROWS - 1, _ROWS):
                yield factory.case(_with_rows(design, name, value + 0 * design.arrays[name], count))
        yield from _typed(factory, name, allowed)


def _typed(factory: CaseFactory, name: str, allowed: Range) -> Iterator[Case]:
    """Long enough for a sum in a narrow type to wrap round."""
    design = factory.tidy(700 if allowed.name == BINARY.name else 260, 2)
    for dtype in ("int64", "uint8", "int8", *(["bool"] if allowed.name == BINARY.name else [])):
        case = factory.case(design, None, **{"y_dtype" if name == "y" else "x_dtype": dtype})
        if case.input_format.can_hold(design):
            yield case


def _with_rows(design: Design, name: str, values: Floats, count: int) -> Design:
    """The design with the first `count` rows of one array taken from `values`."""
    changed: dict[str, Any] = {name: np.array(design.arrays[name])}
    changed[name][:, :count] = values[:, :count]
    return replace(design, **changed)
