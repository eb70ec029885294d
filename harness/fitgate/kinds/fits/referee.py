"""What the referees of penalised fits and GLMs share, such as their tolerances."""

from abc import abstractmethod
from collections.abc import Collection, Hashable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from fitgate.core.design import Design
from fitgate.oracle.mismatch import Mismatch
from fitgate.oracle.referee import Referee, Values
from fitgate.oracle.tolerance import Tolerance
from fitgate_base.arrays import Floats
lazy from fitgate.exact.block import ExactBlock

_AT_BASIC = 1e-2
"""scikit-learn's defaults err by up to 4e-3 on well-conditioned data."""
_OF_INFERENCE = 1e-3
"""R's glm takes its standard errors from the last step but one, and errs by up to 1e-4."""
_OF_THE_REST = 1e-6
_ULPS_AT_THE_MEANS = 128


def terms_of(design: Design) -> Floats:
    """(n, terms) of the first replicate."""
    X: Floats = design.X[0]
    return np.insert(X, 0, 1.0, axis=1) if design.intercept else X


def weights_of(design: Design) -> Floats:
    return np.ones(design.n) if design.weights is None else design.weights[0]


class FitReferee(Referee):
    iterative = True

    @abstractmethod
    def exact(self) -> ExactBlock[Any]: ...

    @abstractmethod
    def linear_scale(self) -> Floats:
        """(replicates,): how much the linear predictor could well vary."""

    @abstractmethod
    def mean(self, linear: Floats) -> Floats:
        """The prediction for each value of the linear predictor."""

    @abstractmethod
    def penalty(self) -> tuple[float, float]:
        """For one replicate, l1 and l2: at the answer, Σw·x·(y − mean) = l1·sign(b) + l2·b."""

    def solve(self, name: str) -> Floats:
        return self.solution.value(name)

    @property
    def errors(self) -> Mapping[int, str]:
        return self.solution.errors

    def tolerance_for(self, name: str) -> Tolerance:
        tolerance = self.tolerance
        if tolerance.rtol or not self.iterative:
            return tolerance
        rtol = _OF_INFERENCE if self.kind.by_name[name].inferential else _OF_THE_REST
        return replace(tolerance, rtol=max(_AT_BASIC if tolerance.basic else rtol, tolerance.floor))

    def scale(self, name: str) -> Floats:
        if name == "predictions":
            return self._prediction_scale
        if name in ("coef", "se", "ci_low", "ci_high"):
            return self._coefficient_scale
        return super().scale(name)

    def joint_mismatches(self, values: Values) -> Mapping[int, Mismatch]:
        """The linear predictor must be right at the columns' means.

        Far from the origin, the intercept's own tolerance is so wide that it could miss them.
        """
        if "coef" not in values or not self.design.intercept:
            return {}
        got, right, tolerance = values["coef"], self.right("coef"), self.tolerance_for("coef")
        means = np.insert(self._columns[1], 0, 1.0, axis=1)
        miss, terms = np.vecdot(means, got - right), np.vecdot(np.abs(means), np.abs(right))
        size = np.maximum(self.linear_scale(), np.abs(np.vecdot(means, right)))
        share = _ULPS_AT_THE_MEANS * tolerance.epsilon + (tolerance.within or 0)
        # Near the origin, each coefficient's own allowance adds to the miss.
        allowed = 10 * len(self.design.terms) * tolerance.floor * size + share * terms
        wording = "coef.Intercept", "with these slopes it must be"
        return {
            i: Mismatch("coef", 0, got.item(i, 0), got.item(i, 0) - miss[i], size[i], *wording)
            for i in np.flatnonzero(np.isfinite(miss) & (np.abs(miss) > allowed)).tolist()
        }

    def has_no_single_answer(self, names: Collection[str]) -> bool:
        return bool(self.errors) or self.is_ill_posed("coef")

    def peculiarities(self, names: Collection[str]) -> Hashable:
        return bool(self.errors), self.is_constant, self.design.n <= len(self.design.terms)

    def linear_predictor(self, coef: Floats) -> Floats:
        """For one replicate: (n,) from (terms,)."""
        offset = self.design.offset
        return np.asarray(terms_of(self.design) @ coef + (0.0 if offset is None else offset[0]))

    @cached_property
    def solution(self) -> ExactBlock[Any]:
        return self.exact()

    @cached_property
    def _columns(self) -> tuple[Floats, Floats]:
        """Each column's spread and centre. A constant column's size stands in for its spread."""
        spread, centre = self.scales.moments(self.design.X)
        return np.where(spread > 0, spread, np.where(centre != 0, np.abs(centre), 1.0)), centre

    @cached_property
    def _coefficient_scale(self) -> Floats:
        (spread, centre), linear = self._columns, self.linear_scale()
        slopes = linear[:, None] / spread
        if not self.design.intercept:
            return slopes
        return np.column_stack([linear + (np.abs(centre) * slopes).sum(axis=1), slopes])

    @cached_property
    @np.errstate(all="ignore")
    def _prediction_scale(self) -> Floats:
        """Wide enough that coefficients within the tolerance give predictions within it."""
        design, spread = self.design, self.scales.y_spread[:, None]
        if design.X_test is None or not self.iterative:
            return spread
        first, coef = int(design.intercept), self.right("coef")
        distances = np.abs(design.X_test - self._columns[1][:, None])
        reach = np.vecdot(distances, self.size("coef")[:, None, first:])
        linear = np.vecdot(design.X_test, coef[:, None, first:]) + (coef[:, :1] if first else 0)
        step = 1e-3 * (self.linear_scale()[:, None] + reach)
        return np.fmax(spread, 1e3 * np.abs(self.mean(linear + step) - self.mean(linear)))
