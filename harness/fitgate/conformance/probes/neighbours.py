"""What only nearest neighbours can get wrong."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from fitgate.conformance.bench import Bench, whole_numbers
from fitgate.conformance.probe import KNN, Family, Level
from fitgate.judge.case import Case

family = Family("neighbours", Level.BASIC)


@family.probe("k", kinds=KNN)
def every_k(bench: Bench) -> Iterator[Case]:
    for n, p in ((9, 1), (12, 3)):
        design = bench.tidy(n, p)
        for k in (1, 2, 3, 4, n // 2, n - 1, n):
            yield bench.case(replace(design, k=k))


@family.probe("own-rows", kinds=KNN)
def own_rows(bench: Bench) -> Iterator[Case]:
    """A row at distance zero is a neighbour like any other."""
    for p in (1, 2):
        design = bench.tidy(10, p)
        for k in (1, 3):
            yield bench.case(replace(design, X_test=design.X, k=k))
            yield bench.case(replace(design, X_test=design.X[:, 4:6], k=k))


@family.probe("distance", kinds=KNN)
def distance(bench: Bench) -> Iterator[Case]:
    """Enough new rows that any other measure of distance picks a wrong neighbour for one."""
    for n, p in ((40, 2), (60, 5), (40, 20), (150, 1)):
        design = replace(bench.tidy(n, p), X_test=bench.rng.standard_normal((1, 40, p)))
        yield bench.case(design.with_columns(partial(np.multiply, np.linspace(1, 3, p))))


@family.probe("ties", kinds=KNN)
def ties(bench: Bench) -> Iterator[Case]:
    """Any k of the tied rows will do, but not all of them."""
    for p in (1, 2):
        design = bench.tidy(12, p)
        grid = replace(whole_numbers(design, -2, 2), y=design.y)
        for k in (1, 2, 5):
            yield bench.case(replace(grid, k=k))
