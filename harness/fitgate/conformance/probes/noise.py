"""Fits so good that the residuals, or the p-values, are tiny."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fitgate.conformance.case_factory import CaseFactory
from fitgate.conformance.probe import Family, Group, Ladder, Level, decades
from fitgate.oracle.case import Case

family = Family("noise", Level.REAL)


@family.probe("far-tails", group=Group.INFERENCE)
def far_tails(factory: CaseFactory) -> Iterator[Case]:
    for n, noise in ((32, 0.4), (32, 0.15), (32, 0.03), (200, 0.3)):
        design = factory.tidy(n, 1, noise=noise)
        yield factory.case(design)
        yield factory.case(design.with_outcome(np.negative))
    design = factory.tidy(150, 1)
    for y in (design.y * np.exp(design.X[:, :, 0]), design.y + 6 * (np.arange(150) == 9)):
        yield factory.case(replace(design, y=y))


@family.probe("tiny", group=Group.SIGNAL, ladder=Ladder("relative noise", decades(-2, -9)))
def tiny(factory: CaseFactory, noise: float) -> Iterator[Case]:
    design = factory.tidy(20, 2, noise=noise)
    if design.predicted is not None:
        design = replace(design, predicted=design.y + noise * factory.rng.standard_normal(design.n))
    yield from (factory.case(each) for each in factory.variants(design) if each.intercept)
