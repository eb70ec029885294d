"""What only nearest neighbours can get wrong."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from fitgate.conformance.case_factory import CaseFactory, whole_numbers
from fitgate.conformance.probe import Family, Ladder, Level
from fitgate.oracle.case import Case

family = Family("neighbours", Level.BASIC)

_LARGE_K = Ladder("values of k", (17, 67, 263, 1_031), paced=True)


@family.probe("k", needs="k")
def every_k(factory: CaseFactory) -> Iterator[Case]:
    for n, p in ((9, 1), (12, 3)):
        design = factory.tidy(n, p)
        for k in (1, 2, 3, 4, n // 2, n - 1, n):
            yield factory.case(design.with_params(k=k))


@family.probe("large-k", level=Level.REAL, needs="k", ladder=_LARGE_K)
def large_k(factory: CaseFactory, k: int) -> Iterator[Case]:
    yield factory.case(factory.tidy(2 * k + 3, 2).with_params(k=k))


@family.probe("own-rows")
def own_rows(factory: CaseFactory) -> Iterator[Case]:
    """A row at distance zero is a neighbour like any other."""
    for p in (1, 2):
        design = factory.tidy(10, p)
        for k in (1, 3):
            yield factory.case(replace(design, X_test=design.X).with_params(k=k))
            yield factory.case(replace(design, X_test=design.X[:, 4:6]).with_params(k=k))


@family.probe("distance")
def distance(factory: CaseFactory) -> Iterator[Case]:
    """Enough new rows that any other measure of distance picks a wrong neighbour for one."""
    for n, p in ((40, 2), (60, 5), (40, 20), (150, 1)):
        design = replace(factory.tidy(n, p), X_test=factory.rng.standard_normal((1, 40, p)))
        yield factory.case(design.with_columns(partial(np.multiply, np.linspace(1, 3, p))))


@family.probe("ties")
def ties(factory: CaseFactory) -> Iterator[Case]:
    """Any choice among the tied rows will do, and so will the mean over all of them."""
    for p in (1, 2):
        design = factory.tidy(12, p)
        grid = replace(whole_numbers(design, -2, 2), y=design.y)
        for k in (1, 2, 5):
            yield factory.case(grid.with_params(k=k))
