"""A formula with its columns and category levels settled, ready to apply to blocks."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any

import numpy as np

from fitgate.core.design import INTERCEPT, Cov, Design
from fitgate.formula.categories import cluster_codes, match_levels
from fitgate.formula.coding import Levels, Predictor
from fitgate.formula.factors import Factor
from fitgate.formula.rows import Rows, complete_rows
from fitgate_base.arrays import Flags, Floats, Ints
from fitgate_base.data.block import Block
from fitgate_base.data.tables import ColumnRequest
from fitgate_base.errors import InputError

MAX_VALUES = 500_000_000
"""In X, which then takes 4 GB."""


@dataclass(frozen=True, eq=False)
class Layout:
    outcome: Factor
    columns: tuple[Predictor, ...]
    intercept: bool
    levels: Levels
    outcome_names: tuple[str, ...]
    """The data columns behind the response."""
    input_names: tuple[str, ...]
    """The data columns behind the predictors."""
    label_names: tuple[str, ...]
    """Those that may hold text."""
    weights: str | None
    groups: str | None
    params: Mapping[str, float]
    observed: bool
    """The data is real even if it has no file, so a bad value is an error."""
    shared: tuple[str, ...] = ()
    """Other models' columns, under `missing: shared`. A row that lacks one is left out here too."""

    @property
    def response(self) -> str:
        return self.outcome.name

    @cached_property
    def predictors(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @property
    def terms(self) -> tuple[str, ...]:
        return (INTERCEPT, *self.predictors) if self.intercept else self.predictors

    def design(self, block: Block, *, cov: Cov = Cov.CLASSICAL) -> Design:
        rows = self._rows_to_fit(block, self.training_names)
        y = rows.zeroed(rows.numbers(self.outcome))
        design = Design(
            X=rows.zeroed(self._matrix(rows)),
            y=y if len(y) == block.size else np.broadcast_to(y, (block.size, rows.n)),
            predictors=self.predictors,
            response=self.response,
            intercept=self.intercept,
            weights=None if self.weights is None else self._weights(rows, self.weights),
            cov=cov,
            groups=None if self.groups is None else self._clusters(rows, self.groups),
            kept=rows.kept,
        )
        return design if block.test is None else self._with_test_rows(design, block.test)

    def training_rows(self, block: Block) -> Flags:
        """(replicates or 1, n): which of the block's rows are fitted."""
        return complete_rows(block, self.training_names)

    def test_rows(self, test: Block) -> Flags:
        """(replicates or 1, m): which of the test rows are predicted."""
        return complete_rows(test, self._test_names(test))

    def encode(self, block: Block) -> tuple[Floats, Flags]:
        """X for the new rows that have every predictor, and which rows those are."""
        rows = self._rows(block, self.input_names)
        return self._matrix(rows), rows.used

    def request(self, *, response: bool) -> ColumnRequest:
        """What to read from new data, so that each column is of the kind that it was here."""
        outcome = self.outcome_names if response else ()
        names = tuple(dict.fromkeys((*outcome, *self.input_names)))
        numbers = tuple(name for name in names if name not in self.label_names)
        # With no predictors, any column will do to count the rows.
        return ColumnRequest(names, numbers, texts=self.label_names, everything=not names)

    @cached_property
    def training_names(self) -> tuple[str, ...]:
        extras = (name for name in (self.weights, self.groups) if name is not None)
        return tuple(dict.fromkeys((*self.outcome_names, *self.input_names, *extras, *self.shared)))

    @cached_property
    def _factors(self) -> tuple[Factor, ...]:
        return tuple(dict.fromkeys(part for column in self.columns for part, _ in column.parts))

    def _rows(self, block: Block, names: tuple[str, ...]) -> Rows:
        return Rows(block, names, self.params, self.observed)

    def _rows_to_fit(self, block: Block, names: tuple[str, ...]) -> Rows:
        rows = self._rows(block, names)
        return rows.require_some() if rows.observed else rows

    def _has_response(self, test: Block) -> bool:
        return all(name in test.columns for name in self.outcome_names)

    def _test_names(self, test: Block) -> tuple[str, ...]:
        outcome = self.outcome_names if self._has_response(test) else ()
        shared = (name for name in self.shared if name in test.columns)
        return (*outcome, *self.input_names, *shared)

    def _with_test_rows(self, design: Design, test: Block) -> Design:
        rows = self._rows_to_fit(test, self._test_names(test))
        y = rows.zeroed(rows.numbers(self.outcome)) if self._has_response(test) else None
        X = rows.zeroed(self._matrix(rows))
        return replace(design, X_test=X, y_test=y, test_kept=rows.kept)

    def _weights(self, rows: Rows, name: str) -> Floats:
        weights: Floats = rows.numbers(Factor.column(name))
        if (negative := weights < 0).any():
            rows.refuse(negative, "a weight cannot be negative", [name])
            weights = np.where(negative, np.nan, weights)
        return np.asarray(rows.zeroed(weights))

    def _clusters(self, rows: Rows, name: str) -> Ints:
        return np.asarray(rows.zeroed(cluster_codes(rows.columns[name])))

    def _matrix(self, rows: Rows) -> Floats:
        plain = not self.levels and rows.n == rows.block.n
        if plain and (stacked := rows.block.stacked.get(self.predictors)) is not None:
            return stacked.transpose(1, 2, 0)
        values, unseen = self._factor_values(rows)
        if len(self.columns) == len(values) == 1 and not self.levels:
            return np.asarray(*values.values())[:, :, np.newaxis]
        shape = len(self.columns), max(map(len, values.values()), default=1), rows.n
        if shape[0] * shape[1] * shape[2] > MAX_VALUES:
            size = f"{rows.n:,} rows by {shape[0]:,} columns"
            raise InputError(f"{size} is past the limit of {MAX_VALUES:,} values")
        X = np.empty(shape)
        for column, out in zip(self.columns, X, strict=True):
            _fill(out, column, values)
            if rows.observed and len(column.parts) > 1:
                rows.finite(out, column.name)
        if unseen:
            np.copyto(X, np.nan, where=reduce(np.logical_or, unseen))
        return X.transpose(1, 2, 0)

    def _factor_values(self, rows: Rows) -> tuple[dict[Factor, Any], list[Flags]]:
        """Each factor's numbers or level positions, and where a category has no known level."""
        values, unseen = {}, []
        for factor in self._factors:
            if factor not in self.levels:
                values[factor] = rows.numbers(factor)
                continue
            values[factor], known = match_levels(rows.value(factor), self.levels[factor])
            if not known.all():
                problem = f"{factor.name} has a level that the training rows lack"
                rows.refuse(~known, problem, factor.variables)
                unseen.append(~known)
        return values, unseen


def _fill(out: Floats, column: Predictor, values: Mapping[Factor, Any]) -> None:
    first, *others = (
        values[factor] if level is None else values[factor] == level
        for factor, level in column.parts
    )
    if not others:
        out[...] = first
        return
    with np.errstate(all="ignore"):
        for other in others:
            first = np.multiply(first, other, out=out)
