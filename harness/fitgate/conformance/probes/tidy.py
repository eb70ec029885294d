"""Well-behaved float data. Any logically right code passes."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from fitgate.conformance.case_factory import (
    CORE,
    CaseFactory,
    evenly_spaced,
    whole_numbers,
    with_first_column,
)
from fitgate.conformance.probe import Family, Group, Level
from fitgate.oracle.case import Case

family = Family("tidy", Level.BASIC)

_SHAPES = (
    (12, 2), (30, 3), (10, 1), (3, 1), (4, 1), (4, 2), (5, 3), (7, 2), (8, 6), (16, 4), (17, 1),
    (33, 5), (41, 8), (64, 2), (65, 1), (100, 3), (129, 2), (260, 1),
)  # fmt: skip


@family.probe("shapes")
def shapes(factory: CaseFactory) -> Iterator[Case]:
    for n, p in _SHAPES:
        yield factory.case(factory.tidy(n, p, variation=n + 1))


@family.probe("signs")
def signs(factory: CaseFactory) -> Iterator[Case]:
    design = factory.tidy(15, 2)
    for x_sign, y_sign in ((1, -1), (-1, 1), (-1, -1)):
        yield factory.case(
            design.with_columns(partial(np.multiply, x_sign)).with_outcome(
                partial(np.multiply, y_sign)
            )
        )
    for shift in (-6, 6):
        yield factory.case(design.with_outcome(partial(np.add, shift)))
        yield factory.case(design.with_columns(partial(np.add, shift)))


@family.probe("strength", group=Group.SIGNAL)
def strength(factory: CaseFactory) -> Iterator[Case]:
    """Weak fits have a negative adjusted R² and large p-values."""
    for noise in (0.05, 0.2, 3, 30):
        near_one = partial(np.multiply, 1 / max(noise, 1))
        for n in (8, 40):
            yield factory.case(factory.tidy(n, 2, noise=noise).with_outcome(near_one))


@family.probe("units")
def units(factory: CaseFactory) -> Iterator[Case]:
    """Mild enough for the normal equations. Fixed decimals and epsilons show here."""
    design = factory.tidy(14, 2)
    for factor in (30, 1 / 30):
        yield factory.case(design.with_columns(partial(np.multiply, factor)))
        yield factory.case(design.with_outcome(partial(np.multiply, factor)))
    if len(design.predictors) > 1:
        yield factory.case(design.with_columns(partial(np.multiply, [0.1, 10])))


@family.probe("order")
def order(factory: CaseFactory) -> Iterator[Case]:
    design = factory.tidy(15, 2)
    for key in (design.y[0], *design.X[0].T[:1]):
        yield factory.case(design.rows(np.argsort(key)))
        yield factory.case(design.rows(np.argsort(-key)))


@family.probe("evenly-spaced", group=Group.PREDICTORS)
def even_spacing(factory: CaseFactory) -> Iterator[Case]:
    """A shortcut for evenly spaced x may be wrong, or be taken for an x that only looks so."""
    for n, p, start, step in ((7, 1, 0, 1), (8, 1, 1, 1), (9, 1, 3, -0.5), (24, 2, -2, 0.25)):
        design = factory.tidy(n, p)
        # A kind that needs more rows gets them over the same range.
        yield factory.case(evenly_spaced(design, start, step * n / design.n))
    design = factory.tidy(12, 1)
    even, middle = np.arange(design.n) / 4, np.arange(design.n) == design.n // 2
    for shift in (0.1, 1e-6):
        yield factory.case(with_first_column(design, even + shift * middle))
    shuffled = factory.rng.permutation(design.n)
    yield factory.case(with_first_column(design, even).rows(shuffled))


@family.probe("zeros")
def zeros(factory: CaseFactory) -> Iterator[Case]:
    """Zero is a value, though code often takes it for missing."""
    design = factory.tidy(14, 2)
    spared = np.arange(design.n) % 5 != 1
    yield factory.case(replace(design, y=design.y * spared))
    yield factory.case(replace(design, X=design.X * spared[:, None]))
    yield factory.case(
        replace(design, X=design.X * spared[:, None]).with_outcome(lambda y: y * spared)
    )
    if design.predicted is not None:
        yield factory.case(replace(design, predicted=design.predicted * spared))
        yield factory.case(replace(design, predicted=np.where(spared, design.predicted, design.y)))
    # Halves are exact, so these means are exactly zero.
    mirrored = design.rows(np.tile(np.arange(7), 2))
    sign = np.repeat([1.0, -1.0], 7)
    yield factory.case(
        replace(mirrored, X=mirrored.X * sign[:, None]).with_outcome(lambda y: y * sign)
    )


@family.probe("repeats")
def repeats(factory: CaseFactory) -> Iterator[Case]:
    design = factory.tidy(12, 2)
    repeated = design.rows([0, 0, 0, 1, 1, *range(design.n)])
    yield factory.case(repeated)
    yield factory.case(replace(repeated, y=repeated.y + factory.rng.standard_normal(repeated.n)))
    yield factory.case(whole_numbers(factory.tidy(30, 2), -3, 3))


@family.probe("dummies", group=Group.FITS)
def dummies(factory: CaseFactory) -> Iterator[Case]:
    """A column that is mostly ones, or starts with them, is still not the intercept."""
    design = factory.tidy(16, 2)
    for ones in (3, 8, 13):
        X = design.X.copy()
        X[0, :, 0] = np.arange(design.n) < ones
        yield factory.case(replace(design, X=X), (*CORE, "p"))
    yield factory.case(design.with_outcome(lambda y: (y > np.median(y)).astype(float)))


@family.probe("outliers")
def outliers(factory: CaseFactory) -> Iterator[Case]:
    design = factory.tidy(60, 2)
    far = np.arange(design.n) == 17
    for size in (12, -12):
        yield factory.case(replace(design, y=design.y + size * far))
    yield factory.case(replace(design, X=design.X + 12 * far[:, None]))


@family.probe("perfect", group=Group.SIGNAL)
def perfect(factory: CaseFactory) -> Iterator[Case]:
    for n, p in ((9, 1), (12, 3), (2, 1), (3, 2)):
        design = factory.tidy(n, p, noise=0)
        if design.predicted is not None:
            design = replace(design, predicted=design.y)
        if n > len(design.terms):
            yield factory.case(design, ("coef", "r2", "predictions"))


@family.probe("poor-predictions", group=Group.SCORES)
def poor_predictions(factory: CaseFactory) -> Iterator[Case]:
    """Predictions that no least-squares fit would make, so that no identity of such fits holds."""
    design = factory.tidy(12)
    y, errors = design.y, factory.rng.standard_normal(design.y.shape)
    for predicted in (y + 3, -y, 3 * y, y + 5 * errors, 0 * y + y.mean(), 0 * y + 0.25, y + 40):
        yield factory.case(replace(design, predicted=predicted))
    for _ in range(2):
        yield factory.case(
            replace(
                factory.tidy(3).rows([0, 1]), y=factory.signed(0.5, 1, 1) + np.array([[0.0, 1.0]])
            )
        )


@family.probe("new-rows", group=Group.COLUMNS)
def new_rows(factory: CaseFactory) -> Iterator[Case]:
    design = factory.tidy(15, 2)
    for count in (1, 2, design.n, 40):
        new = 3 + 4 * factory.rng.standard_normal((1, count, 2))
        yield factory.case(replace(design, X_test=new), ("coef", "predictions"))
