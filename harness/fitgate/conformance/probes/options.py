"""Weights, no intercept and robust errors, for a subject that has parameters for them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from fitgate.conformance.case_factory import CaseFactory
from fitgate.conformance.probe import Family, Group, Level
from fitgate.core.call import Ability
from fitgate.core.design import Cov
from fitgate.oracle.case import Case
from fitgate.subjects.subject import ability_for

family = Family("options", Level.BASIC)

_SHAPES = ((12, 2), (6, 1), (40, 4))


@family.probe("weights", needs=Ability.WEIGHTS)
def weights(factory: CaseFactory) -> Iterator[Case]:
    for n, p in _SHAPES:
        design = factory.tidy(n, p)
        yield factory.case(factory.weighted(design))
        yield factory.case(replace(design, weights=np.resize([1.0, 2, 3], (1, n))))
        yield factory.case(replace(design, weights=np.full((1, n), 0.25)))


@family.probe("no-intercept", group=Group.LINEAR_FITS, needs=Ability.INTERCEPT)
def no_intercept(factory: CaseFactory) -> Iterator[Case]:
    for n, p in _SHAPES:
        design = replace(factory.tidy(n, p), intercept=False)
        for shift in (0, 5):
            yield factory.case(design.with_outcome(partial(np.add, shift)))
        if Ability.WEIGHTS in factory.abilities:
            yield factory.case(factory.weighted(design))


def robust(cov: Cov, factory: CaseFactory) -> Iterator[Case]:
    for n, p, lags in ((24, 2, 3), (12, 1, 1), (60, 4, 7)):
        design = replace(factory.tidy(n, p), cov=cov, lags=lags if cov is Cov.HAC else None)
        if cov is Cov.CLUSTER:
            # Uneven, unsorted, and with gaps among the labels.
            labels = 3 * (np.arange(n) ** 1.2 // (n / 5)).astype(np.intp) + 1
            design = replace(design, groups=factory.rng.permutation(labels)[None])
        yield from map(factory.case, factory.variants(design))
    if cov is Cov.HAC:
        yield factory.case(replace(factory.tidy(20, 2), cov=cov, lags=0))


for _cov in list(Cov)[1:]:
    _add = family.probe(_cov, group=Group.INFERENCE, needs=ability_for(_cov), may_decline=True)
    _add(partial(robust, _cov))


@family.probe("zero-weights", level=Level.REAL, needs=Ability.WEIGHTS)
def zero_weights(factory: CaseFactory) -> Iterator[Case]:
    counted = np.arange(15) % 4 != 0
    design = replace(factory.tidy(15, 2), weights=counted * factory.rng.uniform(0.3, 4, (1, 15)))
    yield factory.case(design)
    yield factory.case(replace(design, y=design.y + 100 * ~counted))


@family.probe("weight-units", level=Level.REAL, needs=Ability.WEIGHTS)
def weight_units(factory: CaseFactory) -> Iterator[Case]:
    design = factory.tidy(30, 2)
    for factor in (1e-9, 1e9):
        yield factory.case(replace(design, weights=factor * factory.rng.uniform(0.3, 4, (1, 30))))
    yield factory.case(
        replace(design, weights=factory.rng.permutation(np.logspace(-2, 2, 30))[None])
    )
