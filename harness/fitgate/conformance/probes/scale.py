"""Very large and very small units. A change of unit must change nothing else."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from fitgate.conformance.case_factory import CaseFactory
from fitgate.conformance.probe import Family, Group, Ladder, Level, decades
from fitgate.oracle.case import Case

family = Family("scale", Level.REAL)

_SMALL = Ladder("scales", decades(-2, -12))
_LARGE = Ladder("scales", decades(2, 12, 2))


@family.probe("small-x", group=Group.PREDICTORS, ladder=_SMALL)
@family.probe("large-x", group=Group.PREDICTORS, ladder=_LARGE)
def x(factory: CaseFactory, factor: float) -> Iterator[Case]:
    for p in (1, 2):
        design = factory.tidy(20, p).with_columns(partial(np.multiply, factor))
        yield from map(factory.case, factory.variants(design))


@family.probe("small-y", ladder=_SMALL)
@family.probe("large-y", ladder=_LARGE)
def y(factory: CaseFactory, factor: float) -> Iterator[Case]:
    design = factory.tidy(20, 2).with_outcome(partial(np.multiply, factor))
    yield from map(factory.case, factory.variants(design))


@family.probe("mixed-units", group=Group.COLUMNS, ladder=Ladder("ratios of scale", decades(2, 12)))
def mixed_units(factory: CaseFactory, ratio: float) -> Iterator[Case]:
    for factors in ([ratio, 1], [ratio**-0.5, 1, ratio**0.5]):
        yield factory.case(
            factory.tidy(24, len(factors)).with_columns(partial(np.multiply, factors))
        )
