"""NaN in the data. An error, NaN, or the answer for the complete rows is right."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from fitgate.conformance.case_factory import CORE, CaseFactory
from fitgate.conformance.probe import Family, Group, Level
from fitgate.core.design import Design
from fitgate.oracle.case import Case
from fitgate_base.arrays import Floats

family = Family("missing", Level.REAL)


@family.probe("outcome")
def outcome(factory: CaseFactory) -> Iterator[Case]:
    for design in factory.variants(_away_from_zero(factory)):
        for rows in ([3], [0, 11]):
            yield factory.case(replace(design, y=_without(design.y, rows)), CORE)


@family.probe("input", group=Group.TWO_ARRAYS)
def predictor(factory: CaseFactory) -> Iterator[Case]:
    design = _away_from_zero(factory)
    for rows in ([3], [0, 11]):
        if design.predicted is not None:
            yield factory.case(replace(design, predicted=_without(design.predicted, rows)))
        else:
            X = design.X.copy()
            X[:, :, -1] = _without(X[:, :, -1], rows)
            yield factory.case(replace(design, X=X), CORE)


@family.probe("both", group=Group.TWO_ARRAYS)
def both(factory: CaseFactory) -> Iterator[Case]:
    """Dropping each column's own gaps leaves equal lengths, and the wrong pairs."""
    design = _away_from_zero(factory)
    role = "X" if design.predicted is None else "predicted"
    gaps: dict[str, Any] = {"y": _without(design.y, [2]), role: _without(design.arrays[role], [8])}
    yield factory.case(replace(design, **gaps), CORE)


def _away_from_zero(factory: CaseFactory) -> Design:
    """So that a NaN made zero shows. A new row lies beside each row, the gaps included."""
    design = factory.tidy(12, 2)
    if design.X_test is not None:
        design = replace(design, X_test=design.X + 0.01)
    return design.with_outcome(partial(np.add, 3))


def _without(values: Floats, rows: list[int]) -> Floats:
    values = values.copy()
    values[:, rows] = np.nan
    return values
