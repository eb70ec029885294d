"""A solved design: what the formulas for each quantity start from."""

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from fitgate.core.design import Design
from fitgate.regression import refinement
from fitgate.regression.failures import failures
from fitgate.regression.moments import inner
from fitgate.regression.problem import Problem, exponent
from fitgate.regression.shared_columns import solve_partitioned
from fitgate.regression.solver import solve
from fitgate_base.arrays import Floats, Ints


class Model:
    """Values are in the problem's scaled units until an `in_…_units` method converts them."""

    def __init__(self, design: Design, may_reorder: bool = True) -> None:
        self.design = _with_gaps_as_zero_weights(design)
        self.weight_exponent: Ints | int = 0
        """Root weights are divided by 2 to this power."""
        self.nobs: Floats = np.array([float(design.n)])
        weights = self.design.weights
        if weights is not None:
            self.nobs = np.count_nonzero(weights, axis=1).astype(float)
            self.weight_exponent = exponent(weights.max(axis=1, initial=0.0)) // 2
            weights = np.ldexp(weights, -2 * self.weight_exponent[:, None])
        problem = Problem(design.X.mT, design.y, design.intercept, weights)
        self.partitioned = solve_partitioned(problem) if may_reorder and len(design.X) > 1 else None
        self.problem, self.solution = self.partitioned[:2] if self.partitioned else solve(problem)
        terms = float(len(design.terms))
        self.df_resid: Floats = self.nobs - terms
        self.df = self.df_resid
        """The same, but NaN where none are left to estimate the noise."""
        if weights is not None or design.n <= terms:
            self.df = np.where(self.df_resid > 0, self.df_resid, np.nan)
        self.imposed_df: Floats | None = None
        """Someone else's degrees of freedom for tests and intervals."""
        self.errors = failures(design, self.solution, self.nobs)
        self._cache: dict[Callable[[Model], Any], Any] = {}

    def impose(self, coef: Floats) -> None:
        """Put someone else's coefficients in place of the solution's."""
        # Dependent columns are no error here: the other method may have coped with them.
        self.errors = {}
        best, first = self.solution, int(self.design.intercept)
        coef = coef / self.in_coefficient_units(np.ones(coef.shape))
        slopes = coef[:, first:]
        level = (coef[:, 0] + inner(best.x_shift, slopes)) - best.y_shift if first else best.level
        unknown, never = np.ones(len(coef)), np.zeros(len(coef), bool)
        self.solution = replace(
            best, slopes=slopes, level=level, unexplained=unknown, refined=never
        )
        self.solution.unexplained = np.vecdot(self.weighted_residuals, self.weighted_residuals)
        self.solution.explained = best.explained + (best.unexplained - self.solution.unexplained)

    def impose_value(self, formula: Callable[[Model], Floats], value: Floats) -> None:
        """Take `value`, in the coefficients' units, for a shared formula's."""
        self._cache[formula] = value / self.in_coefficient_units(np.ones(value.shape))

    def cached[T](self, formula: Callable[[Model], T]) -> T:
        """The value of a formula that several quantities share, computed only once."""
        if formula not in self._cache:
            self._cache[formula] = formula(self)
        value: T = self._cache[formula]
        return value

    @cached_property
    def coef(self) -> Floats:
        solution = self.solution
        if not self.design.intercept:
            return solution.slopes
        intercept = (solution.y_shift - inner(solution.x_shift, solution.slopes)) + solution.level
        if len(which := solution.refined.nonzero()[0]):
            intercept[which] = refinement.intercept(solution.take(which))
        return np.concatenate((intercept[:, None], solution.slopes), axis=1)

    @cached_property
    def residuals(self) -> Floats:
        if self.partitioned:
            roots = self.problem.root_weights(slice(None))
            return self.partitioned.weighted_residuals / (1.0 if roots is None else roots)
        result = np.empty(self.problem.y.shape)
        for rows in self.problem.chunks():
            x, y = self.problem.read(rows)
            np.subtract(y, self.solution.y_shift[:, None], out=result[:, rows])
            result[:, rows] -= self.solution.shifted_predictions(x)
            self._refine_residuals(x, y, result[:, rows])
        if len(perfect := np.flatnonzero(self.solution.unexplained == 0)):
            weights = self.problem.take(perfect).weights
            result[perfect] = (
                0.0 if weights is None else np.where(weights > 0, 0.0, result[perfect])
            )
        return result

    def _refine_residuals(self, x: Floats, y: Floats, residuals: Floats) -> None:
        if len(which := np.flatnonzero(self.solution.refined)):
            solution = self.solution.take(which)
            rows = refinement.Rows(solution, x[which] if len(x) > 1 else x, y[which])
            better = rows.residuals(solution)[0][:, 0]
            residuals[which] = np.where(np.isfinite(better), better, residuals[which])

    def refined(self, which: Ints) -> Model:
        """These replicates alone, in double-double and in the same scaled units."""
        part = copy(self)
        part.problem, part.partitioned, part._cache = self.problem.take(which), None, {}
        part.solution = refinement.refine(part.problem, self.solution.take(which))
        if len(self.nobs) > 1:
            part.nobs, part.df_resid, part.df = (
                self.nobs[which],
                self.df_resid[which],
                self.df[which],
            )
        varying = {name: a[which] for name, a in self.design.arrays.items() if len(a) > 1}
        part.design = replace(self.design, **varying)
        for stale in "coef", "residuals", "weighted_residuals":
            vars(part).pop(stale, None)
        return part

    @cached_property
    def weighted_residuals(self) -> Floats:
        """√w·e"""
        weights = self.problem.weights
        if weights is None:
            return self.residuals
        result = np.where(weights > 0, self.residuals, 0.0)
        for rows in self.problem.chunks():
            result[:, rows] *= np.sqrt(weights[:, rows])
        return result

    def predict(self, X_new: Floats) -> Floats:
        problem = replace(self.problem, columns=X_new.mT)
        result = np.empty((problem.size, X_new.shape[1]))
        for rows in problem.chunks():
            x = problem.read_columns(rows)
            np.add(
                self.solution.shifted_predictions(x),
                self.solution.y_shift[:, None],
                out=result[:, rows],
            )
            if self.solution.refined.any():
                # A prediction is minus the residual of an outcome of zero.
                residuals = -result[:, rows]
                self._refine_residuals(x, np.zeros(residuals.shape), residuals)
                result[:, rows] = 0.0 - residuals
        return self.in_y_units(result)

    def in_y_units(self, values: Floats, power: int = 1, weighted: bool = False) -> Floats:
        """For a value measured in y**power, or in (√w·y)**power."""
        shift: Any = self.weight_exponent if weighted else 0
        if self.problem.y_exponent is not None:
            shift = shift + self.problem.y_exponent
        return values if isinstance(shift, int) else np.asarray(np.ldexp(values.T, power * shift).T)

    def in_design_order(self, values: Floats) -> Floats:
        """For one value per term, in the order in which the problem reads its columns."""
        if self.problem.order is None:
            return values
        first = int(self.design.intercept)
        return values[:, np.append(np.arange(first), first + np.argsort(self.problem.order))]

    def in_coefficient_units(self, values: Floats) -> Floats:
        x_exponent, y_exponent = self.problem.x_exponent, self.problem.y_exponent
        if x_exponent is None or y_exponent is None:
            return values
        by_term = np.pad(x_exponent, ((0, 0), (int(self.design.intercept), 0)))
        return np.asarray(np.ldexp(values, y_exponent[:, None] - by_term))


def _with_gaps_as_zero_weights(design: Design) -> Design:
    """A row of weight zero counts nowhere, just like a row that its replicate lacks."""
    if design.kept is None:
        return design
    weights = np.where(design.kept, 1.0 if design.weights is None else design.weights, 0.0)
    return replace(design, weights=weights, kept=None)


Formulas = dict[str, Callable[[Model], Floats]]
