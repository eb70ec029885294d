"""Data with no single right answer. Refusing is right; a made-up number is not."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fitgate.conformance.case_factory import CORE, WITHOUT_INFERENCE, CaseFactory, whole_numbers
from fitgate.conformance.probe import Family, Group, Level
from fitgate.core.call import Ability
from fitgate.core.design import Design
from fitgate.oracle.case import Case
from fitgate_base.arrays import predictor_names

family = Family("degenerate", Level.REAL)

_OF_AN_EXACT_FIT = (*WITHOUT_INFERENCE, "se", "p", "sigma")


@family.probe("constant-column", group=Group.PREDICTORS)
def constant_column(factory: CaseFactory) -> Iterator[Case]:
    """The mean of several 0.1s is not 0.1, so centring leaves rounding noise."""
    for value in (0.0, 1.0, 0.1, 2024.7):
        for p in (1, 2):
            design = factory.tidy(12, p)
            X = design.X.copy()
            X[:, :, -1] = value
            yield factory.case(replace(design, X=X), ("coef",))


@family.probe("dependent-columns", group=Group.LINEAR_FITS)
def dependent_columns(factory: CaseFactory) -> Iterator[Case]:
    design = whole_numbers(factory.tidy(12, 2), -9, 9)
    first, second = design.X[0].T
    dummy = np.arange(12) % 2
    for columns in ((first, first), (first, second, first + second), (first, dummy, 1 - dummy)):
        X = np.stack(columns, axis=1)[None].astype(float)
        yield factory.case(Design(X, design.y, predictor_names(len(columns))), ("coef",))
    yield factory.case(factory.tidy(3, 4), ("coef",))


@family.probe("constant-outcome")
def constant_outcome(factory: CaseFactory) -> Iterator[Case]:
    for n, value in ((12, 0.0), (12, 3.0), (3, 0.1), (12, 0.1), (7, 2024.7)):
        design = replace(factory.tidy(n, 1), y=np.full((1, n), value))
        yield factory.case(design, WITHOUT_INFERENCE)
        if design.predicted is not None:
            yield factory.case(replace(design, predicted=design.y))


@family.probe("fewest-rows", group=Group.ONE_ROW)
def one_row(factory: CaseFactory) -> Iterator[Case]:
    yield factory.case(factory.tidy(1, 1))


@family.probe("fewest-rows", group=Group.FITS)
def fewest_rows(factory: CaseFactory) -> Iterator[Case]:
    """As many rows as coefficients: the fit is exact, and nothing is left to estimate its error."""
    for p in (1, 2):
        design = factory.tidy(p + 2, p)
        corners = np.eye(len(design.terms), len(design.predictors), k=-1)[None]
        design = replace(design.rows(np.arange(len(design.terms))), X=corners)
        for y in (design.y, 1 + corners.sum(axis=2)):
            yield factory.case(replace(design, y=y), _OF_AN_EXACT_FIT)


@family.probe("fewest-rows-no-intercept", group=Group.FITS, needs=Ability.INTERCEPT)
def fewest_rows_without_intercept(factory: CaseFactory) -> Iterator[Case]:
    for p in (1, 2, 3):
        design = factory.tidy(p + 2, p).rows(np.arange(p))
        square = replace(design, X=(np.tri(p) + np.eye(p))[None], intercept=False)
        yield factory.case(square, _OF_AN_EXACT_FIT)


@family.probe("no-slope", group=Group.FITS)
def no_slope(factory: CaseFactory) -> Iterator[Case]:
    """Exactly no correlation, and exactly no intercept, are answers like any other."""
    x = np.arange(-3.0, 4.0)[None]
    for y in (x**2, 2 * x + x**2 - 4):
        yield factory.case(Design(x[:, :, None], y, ("x",)), (*CORE, "t", "p"))
