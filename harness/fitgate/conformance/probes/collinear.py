"""Columns that nearly repeat each other, but still have one right answer."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from fitgate.conformance.case_factory import CORE, CaseFactory
from fitgate.conformance.probe import Family, Group, Ladder, Level, decades
from fitgate.core.design import Design
from fitgate.oracle.case import Case
from fitgate_base.arrays import predictor_names

family = Family("collinear", Level.REAL)


@family.probe(
    "near-copy", group=Group.LINEAR_FITS, ladder=Ladder("condition numbers", decades(1, 6))
)
def near_copy(factory: CaseFactory, condition: float) -> Iterator[Case]:
    for p in (2, 4):
        mixing = np.eye(p)
        mixing[:-1, -1], mixing[-1, -1] = 1 / np.sqrt(p - 1), 2 / condition
        yield factory.case(factory.tidy(40, p).with_columns(partial(np.dot, b=mixing)))


@family.probe("powers", group=Group.LINEAR_FITS)
def powers(factory: CaseFactory) -> Iterator[Case]:
    for start, degree in ((1, 2), (1, 4), (1990, 2)):
        x = start + np.arange(25.0)
        X = np.power.outer(x[None], range(1, degree + 1))
        y = np.sin(x / 6) + 0.3 * factory.rng.standard_normal((1, len(x)))
        yield factory.case(Design(X, y, predictor_names(degree)), (*CORE, "p"))
