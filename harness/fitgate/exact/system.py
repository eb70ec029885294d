"""The normal equations of one data set, solved exactly. No convention enters here."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fitgate.core.design import Design
from fitgate.exact.bounded import FEWEST_COLUMNS, BoundedFit, bounded_fit, row_chunks
from fitgate.exact.columns import Columns, ones
from fitgate.exact.rounding import Integers, exact, nearest, trim
from fitgate.exact.solvers import Ratios, Solver
from fitgate.exact.twofold import Twofold
from fitgate_base.arrays import Floats

KEPT_BITS = 256
MOST_BITS_HELD = 1 << 17


class Residuals(NamedTuple):
    """Every row's residual, as a multiple of `unit`."""

    values: Integers
    unit: Fraction
    trimmed: bool
    """To save memory on long data, each holds KEPT_BITS or more, not all its bits."""


class System:
    """The columns are a constant, the predictors and the outcome, with or without an intercept.

    Integer matrices and vectors are in the columns' units. Fractions are in the data's own.
    """

    def __init__(self, design: Design, shortcuts: bool = True) -> None:
        """With `shortcuts`, a wide fit may be found in floats, where 13 digits can be proven."""
        self.design = design
        self.shortcuts = shortcuts
        self.columns = Columns(ones(design.n), design.X[0], design.y[0])
        self.weights = None if design.weights is None else Columns(design.weights[0])
        self.weight_unit = self.weights.units[0] if self.weights else 0
        self.used = design.n if design.weights is None else int(np.count_nonzero(design.weights))
        self.terms = slice(0 if design.intercept else 1, self.columns.count - 1)
        self.term_units = self.columns.units[self.terms]
        self.k = len(self.term_units)
        self.finite = self.columns.finite and (self.weights is None or self.weights.finite)

    @cached_property
    def gram(self) -> Integers:
        return self.columns.gram(self.weights)

    @cached_property
    def solver(self) -> Solver:
        return Solver(self.gram[self.terms, self.terms])

    @cached_property
    def solution(self) -> Ratios:
        return self.solver.solve(self.gram[self.terms, -1])

    @cached_property
    def _bounded(self) -> BoundedFit | None:
        if not (self.shortcuts and self.finite and FEWEST_COLUMNS <= self.k < self.used):
            return None
        units = self.columns.tops[self.terms.start :, 0].astype(np.intp) + self._root_weight_unit
        return bounded_fit(
            self._weighted_columns(), units, self.total_squares(self.design.intercept)
        )

    @property
    def _root_weight_unit(self) -> int:
        return 0 if self.weights is None else int(self.weights.tops[0, 0] + 1) // 2

    def _weighted_columns(self) -> Iterator[Twofold]:
        """The terms and the outcome, each times √w."""
        for rows in row_chunks(self.design.n):
            values = self.columns.scaled(rows)[self.terms.start :]
            if self.design.weights is None:
                yield Twofold(values, np.zeros(1))
            else:
                weights = np.ldexp(self.design.weights[:, rows], -2 * self._root_weight_unit)
                yield Twofold.halves(values).times(Twofold.root(weights))

    @cached_property
    def rank(self) -> int:
        return self.k if self._bounded else len(self.solver.independent)

    @cached_property
    def error(self) -> str | None:
        """Why there is no single answer."""
        if not self.finite:
            return f"missing or infinite values in {', '.join(self._not_finite())}"
        if self.used < max(self.k, 1):
            return f"too few rows: {self.used} for {self.k} coefficients"
        if self.rank < self.k:
            return f"dependent columns: {self._dependence()}"
        return None

    def _not_finite(self) -> list[str]:
        design = self.design
        named = [*zip(design.predictors, design.X[0].T, strict=True), (design.response, design.y)]
        if design.weights is not None:
            named.append(("the weights", design.weights))
        return [name for name, values in named if not np.isfinite(values).all()]

    def _dependence(self) -> str:
        names = self.design.terms
        first, *others = sorted(set(range(self.k)).difference(self.solver.independent))
        shares = self.solver.solve(self.gram[self.terms, self.terms][first]).numerators
        partners = ", ".join(name for name, share in zip(names, shares, strict=True) if share)
        how = f"an exact combination of {partners}" if partners else "all zero"
        more = f"; also dependent: {', '.join(names[j] for j in others)}" if others else ""
        return f"{names[first]} is {how}{more}"

    @cached_property
    def coef(self) -> list[Fraction]:
        if self._bounded:
            return self._bounded.coef
        numerators, denominator = self.solution
        return [
            exact(numerator, denominator, self.columns.units[-1] - unit)
            for numerator, unit in zip(numerators, self.term_units, strict=True)
        ]

    @cached_property
    def inverse_diagonal(self) -> list[Fraction]:
        """The diagonal of (XᵀWX)⁻¹."""
        if self._bounded:
            return self._bounded.inverse_diagonal
        inverse, denominator = self.solver.inverse
        return [
            exact(inverse[j, j], denominator, -2 * unit - self.weight_unit)
            for j, unit in enumerate(self.term_units)
        ]

    @cached_property
    def sse(self) -> Fraction:
        if self._bounded:
            return self._bounded.sse
        numerators, denominator = self.solution
        left = self.gram[-1, -1] * denominator - self.gram[-1, self.terms] @ numerators
        return exact(left, denominator, 2 * self.columns.units[-1] + self.weight_unit)

    @cached_property
    def total_weight(self) -> Fraction:
        return self._sum_of_squares(self._outcome_gram, 0, centred=False)

    def total_squares(self, centred: bool) -> Fraction:
        """The outcome's sum of squares."""
        return self._sum_of_squares(self._outcome_gram, -1, centred)

    def column_squares(self, column: int, centred: bool) -> Fraction:
        return self._sum_of_squares(self.gram, column, centred)

    @cached_property
    def _outcome_gram(self) -> Integers:
        """A Gram matrix that begins with the constant and ends with the outcome."""
        if self.k < FEWEST_COLUMNS:
            return self.gram
        return Columns(ones(self.design.n), self.design.y[0]).gram(self.weights)

    def _sum_of_squares(self, gram: Integers, column: int, centred: bool) -> Fraction:
        unit = 2 * self.columns.units[column] + self.weight_unit
        if not centred:
            return exact(gram[column, column], 1, unit)
        return exact(gram[column, column] * gram[0, 0] - gram[0, column] ** 2, gram[0, 0], unit)

    @cached_property
    def integer_weights(self) -> Integers:
        """In units of 2^`weight_unit`."""
        if self.weights is None:
            return np.ones(self.design.n, dtype=object)
        return np.concatenate([self.weights.integers(rows)[0] for rows in self.weights.chunks()])

    def exact_residuals(self) -> Iterator[tuple[slice, Integers]]:
        """A chunk at a time, in the outcome's unit over the solution's denominator."""
        numerators, denominator = self.solution
        for rows in self.columns.chunks():
            whole = self.columns.integers(rows)
            yield rows, whole[-1] * denominator - numerators @ whole[self.terms]

    @cached_property
    def residuals(self) -> Residuals:
        denominator = self.solution.denominator
        trimmed = self.design.n * denominator.bit_length() > MOST_BITS_HELD
        chunks = [
            trim(values, KEPT_BITS) if trimmed else (values, 0)
            for _, values in self.exact_residuals()
        ]
        least = min(shift for _, shift in chunks)
        values = np.concatenate([values << (shift - least) for values, shift in chunks])
        return Residuals(values, exact(1, denominator, self.columns.units[-1] + least), trimmed)

    @cached_property
    def absolute_error(self) -> Fraction:
        """Σw·|e|"""
        total = int(self.integer_weights @ np.abs(self.residuals.values))
        return exact(total, 1, self.weight_unit) * self.residuals.unit

    def prediction_errors(self, X: Floats, y: Floats) -> Iterator[tuple[Integers, int]]:
        """Prediction − y for finite rows, by chunk: numerators of the solution's denominator,
        and their power of two."""
        numerators, denominator = self.solution
        columns = Columns(ones(len(X)), X, y)
        factors = [*[0] * self.terms.start, *numerators, -denominator]
        exponents = [self.columns.units[-1] - unit for unit in self.columns.units]
        multipliers, exponent = columns.common_unit(factors, exponents)
        for rows in columns.chunks():
            yield multipliers @ columns.integers(rows), exponent

    def predict(self, X: Floats, minus: Floats | None = None) -> Floats:
        """The nearest floats to the exact predictions. NaN for a row that is not finite."""
        finite = np.isfinite(X).all(axis=1)
        chunks = self.prediction_errors(
            X if finite.all() else X[finite], np.zeros(finite.sum()) if minus is None else minus
        )
        denominator = self.solution.denominator
        rounded = (nearest(v, denominator, exponent) for values, exponent in chunks for v in values)
        predictions = np.full(len(X), np.nan)
        predictions[finite] = np.fromiter(rounded, np.float64)
        return predictions
