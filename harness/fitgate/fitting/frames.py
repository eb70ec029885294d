"""Fit a formula to a DataFrame, a mapping of columns or a file."""

from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from typing import Any

import numpy as np

from fitgate.core.design import Design
from fitgate.fitting.arrays import cov_named
from fitgate.fitting.fitted import Fit
from fitgate.formula import Formula, Layout
from fitgate.regression import LeastSquares, inputs
from fitgate_base.arrays import Floats
from fitgate_base.data.block import Block
from fitgate_base.data.tables import ColumnRequest, from_frame, level_order, read_table
from fitgate_base.errors import InputError


def fit(
    formula: str,
    data: Any,
    *,
    weights: Any = None,
    cov: str = "classical",
    groups: Any = None,
    lags: int | None = None,
    test: Any = None,
) -> Fit:
    """Fit an R-style formula by least squares.

    `data` and `test` are DataFrames, mappings of names to columns, or paths of data files.
    `weights` and `groups` are column names, or arrays with one entry for each row. Rows with a
    missing value in a used column are left out, and counted in the result's `dropped`. `lags` asks
    for Newey–West standard errors over the rows that are left, in order.

    >>> fit("y ~ x", {"x": [1, 2, 3, 4, 5], "y": [1, 3, 2, 5, 4]}).coef.round(6)
    array([0.6, 0.8])
    """
    return analyse(formula, data, weights=weights, cov=cov, groups=groups, lags=lags, test=test).fit


@dataclass(frozen=True)
class Analysis:
    """A fit, with the data behind it."""

    fit: Fit
    layout: Layout
    block: Block
    design: Design

    @property
    def test_dropped(self) -> int:
        test, scored = self.block.test, self.design.y_test
        return 0 if test is None or scored is None else test.n - scored.shape[1]

    @property
    def lone_predictor(self) -> tuple[str, Floats] | None:
        """The numeric column behind every term, if there is just one."""
        if len(self.layout.input_names) != 1 or self.layout.levels:
            return None
        (name,) = self.layout.input_names
        values = self.block.columns[name][0, self.layout.training_rows(self.block)[0]]
        return (name, values) if values.dtype.kind == "f" else None


def analyse(
    formula: str,
    data: Any,
    *,
    weights: Any,
    cov: str,
    groups: Any,
    test: Any,
    lags: int | None = None,
) -> Analysis:
    parsed = Formula.parse(formula)
    kind_of_errors = cov_named(cov, clustered=groups is not None, lags=lags)
    request = parsed.request(numbers=_if_name(weights), labels=_if_name(groups))
    block = _load(data, request)
    block, weights = _attach(block, data, "weights", weights)
    block, groups = _attach(block, data, "groups", groups)
    order = {} if _is_path(data) else level_order(data, request)
    layout = parsed.bind(block, weights=weights, groups=groups, level_order=order, observed=True)
    if test is not None:
        block = replace(block, test=_load(test, layout.request(response=True)))
    design = replace(
        layout.design(block, cov=kind_of_errors), lags=None if lags is None else int(lags)
    )
    result = Fit(
        design,
        LeastSquares(design),
        formula=parsed.text,
        dropped=block.n - design.n,
        encode=partial(_encode, layout),
    )
    return Analysis(result, layout, block, design)


def _if_name(given: Any) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else ()


def _is_path(data: Any) -> bool:
    return isinstance(data, str | PathLike)


def _load(data: Any, request: ColumnRequest) -> Block:
    if isinstance(data, Block):
        return data
    return read_table(data, request) if _is_path(data) else from_frame(data, request)


def _attach(block: Block, data: Any, role: str, given: Any) -> tuple[Block, str | None]:
    """Make an array of weights or groups a column, so that it loses the same rows as the rest."""
    if given is None or isinstance(given, str):
        return block, given
    _refuse_shuffled_index(data, role, given)
    name = f"({role})"
    if role == "weights":
        values = inputs.vector(given, role).copy()
    else:
        values = from_frame({name: given}, ColumnRequest((name,), labels=(name,))).columns[name][0]
    if len(values) != block.n:
        raise InputError(f"the data has {block.n} rows but {role} has {len(values)}")
    return replace(block, columns={**block.columns, name: values[np.newaxis]}), name


def _refuse_shuffled_index(data: Any, role: str, given: Any) -> None:
    """Pairing by label and by position would differ, and either might be meant."""
    ours, theirs = getattr(data, "index", None), getattr(given, "index", None)
    labelled = hasattr(ours, "equals") and hasattr(theirs, "equals")
    if labelled and not ours.equals(theirs) and set(ours) == set(theirs):  # type: ignore[union-attr, arg-type]
        raise InputError(f"{role} has the data's index in another order; reindex it to match")


def _encode(layout: Layout, new: Any) -> Floats:
    """X for each new row; NaN for a row that lacks a predictor."""
    X, kept = layout.encode(_load(new, layout.request(response=False)))
    rows = np.full((len(kept), len(layout.predictors)), np.nan)
    rows[kept] = X[0]
    return rows
