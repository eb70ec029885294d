"""Data far from the origin, as timestamps, years and coordinates are."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from fitgate.conformance.case_factory import CaseFactory, evenly_spaced
from fitgate.conformance.probe import Family, Group, Ladder, Level, decades
from fitgate.core.call import Ability
from fitgate.core.design import Cov
from fitgate.oracle.case import Case

family = Family("offset", Level.REAL)

_OFFSETS = Ladder("offsets", decades(2, 9))


@family.probe("x", group=Group.PREDICTORS, ladder=_OFFSETS)
def x(factory: CaseFactory, offset: float) -> Iterator[Case]:
    for p in (1, 2):
        design = factory.tidy(20, p).with_columns(partial(np.add, offset))
        yield from (factory.case(each) for each in factory.variants(design) if each.intercept)


@family.probe("y", ladder=_OFFSETS)
def y(factory: CaseFactory, offset: float) -> Iterator[Case]:
    design = factory.tidy(20, 2).with_outcome(partial(np.add, offset))
    yield from (factory.case(each) for each in factory.variants(design) if each.intercept)
    if Ability.BATCHES in factory.abilities:
        yield factory.case(design, batch=7)


@family.probe("timestamps", group=Group.PREDICTORS)
def timestamps(factory: CaseFactory) -> Iterator[Case]:
    """Unix time by the second, minute and day, and in milliseconds."""
    for n, start, step in ((6, 1.7e9, 1), (100, 1.7e9, 60), (50, 1.7e9, 86400), (60, 1.7e12, 6e4)):
        for p in (1, 2):
            yield factory.case(evenly_spaced(factory.tidy(n, p), start, step))


@family.probe("years", group=Group.PREDICTORS)
def years(factory: CaseFactory) -> Iterator[Case]:
    for n, step in ((30, 1), (24, 1 / 12)):
        yield factory.case(evenly_spaced(factory.tidy(n, 2), 1995, step))


@family.probe("robust", group=Group.INFERENCE, needs=Ability.COV, may_decline=True)
def robust(factory: CaseFactory) -> Iterator[Case]:
    design = factory.tidy(30, 2)
    for cov in (Cov.HC1, Cov.HC3):
        yield factory.case(replace(evenly_spaced(design, 1.7e9, 60), cov=cov))
