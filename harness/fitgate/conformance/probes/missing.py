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
from fitgate.oracle.sentinels import SENTINELS
from fitgate_base.arrays import Floats

family = Family("missing", Level.REAL)

_SENTINELS = (1, *SENTINELS)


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


@family.probe("sentinels")
def sentinels(factory: CaseFactory) -> Iterator[Case]:
    """Numbers that data files use for a missing value. In an array they are just numbers."""
    design = factory.tidy(30, 2)
    for role in ("y", "predicted", "X"):
        if role in design.arrays and design.arrays[role].size:
            # In units in which the sentinels are no outliers.
            enlarge = design.with_columns if role == "X" else design.with_outcome
            large = enlarge(partial(np.multiply, 3_000))
            for sign in (-1, 1):
                marked: dict[str, Any] = {role: _with_sentinels(large.arrays[role], sign)}
                new_rows = None if large.X_test is None else marked.get("X", large.X) + 1
                yield factory.case(replace(large, **marked, X_test=new_rows), CORE)


def _with_sentinels(values: Floats, sign: int) -> Floats:
    marked = values.copy()
    first_column = marked[0].reshape(values.shape[1], -1)[:, 0]
    first_column[2 : 2 + 3 * len(_SENTINELS) : 3] = sign * np.array(_SENTINELS)
    return marked


@family.probe("infinite", group=Group.SCORES)
def infinite(factory: CaseFactory) -> Iterator[Case]:
    """An infinite prediction may be treated as a gap, or make the score infinite."""
    design, main = _away_from_zero(factory), factory.kind.main

    def predicting(value: float) -> Design:
        predicted = design.arrays["predicted"].copy()
        predicted[:, 3] = value
        return replace(design, predicted=predicted)

    for sign in (1, -1):
        far, farther = (factory.case(predicting(sign * size)) for size in (1e6, 1e9))
        if far.is_valid and np.array_equal(far.referee.right(main), farther.referee.right(main)):
            # A median error, for one, has a finite limit that no gap would give.
            yield far
        elif far.is_valid and _is_unbounded(far, farther):
            yield from map(factory.case, factory.variants(predicting(sign * np.inf)))


def _is_unbounded(far: Case, farther: Case) -> bool:
    main = far.kind.main
    return bool((np.abs(farther.referee.right(main)) > 1.2 * np.abs(far.referee.right(main))).all())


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
