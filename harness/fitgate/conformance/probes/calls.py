"""One call must not reach the next, through the caller's arrays or through hidden state."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fitgate.conformance.case_factory import CaseFactory
from fitgate.conformance.probe import Family, Level
from fitgate.core.call import Ability
from fitgate.oracle.case import Case

family = Family("calls", Level.BASIC)


@family.probe("inputs-unchanged", needs=Ability.ARRAYS)
def inputs_unchanged(factory: CaseFactory) -> Iterator[Case]:
    """Many a copy is made only by the way, when the layout is not the one that a routine likes."""
    for p in (1, 3):
        for design in factory.variants(factory.tidy(12, p)):
            yield factory.case(design, layout="rows")
            yield factory.case(design, layout="columns")


@family.probe("no-state")
def no_state(factory: CaseFactory) -> Iterator[Case]:
    first = factory.tidy(9, 2)
    for design in factory.variants(first):
        other = factory.tidy(9, 2)
        # Each shares something with the first that a cache might be keyed by.
        same_ends = np.where(np.arange(9) % 4 == 0, design.y, other.y)
        for later in (
            replace(design, y=other.y),
            replace(design, X=other.X),
            replace(design, y=same_ends),
            replace(design, y=design.y[:, ::-1]),
        ):
            yield factory.case(later, earlier=design)
        yield (
            factory.case(other, earlier=design)
            if design.intercept
            else factory.case(design, earlier=design)
        )
        yield factory.case(design, earlier=design)
    yield factory.case(factory.tidy(14, 3), earlier=first)
    yield factory.case(factory.tidy(6, 1), earlier=first)
    if first.predicted is not None:
        yield factory.case(replace(first, predicted=first.predicted + 1), earlier=first)


@family.probe("layouts", needs=Ability.ARRAYS)
def layouts(factory: CaseFactory) -> Iterator[Case]:
    for p in (1, 3):
        for layout in ("columns", "strided", "reversed"):
            yield factory.case(factory.tidy(11, p), layout=layout)


@family.probe("batches", needs=Ability.BATCHES)
def batches(factory: CaseFactory) -> Iterator[Case]:
    for n, batch in ((12, 4), (11, 3), (23, 10), (9, 2), (6, 1)):
        yield factory.case(factory.tidy(n), batch=batch)
