"""The right ridge, lasso and elastic net fits."""

from collections.abc import Collection, Hashable, Iterator, Mapping
from dataclasses import replace
from typing import cast

import numpy as np

from fitgate.kinds.fits.experiments import standardised
from fitgate.kinds.fits.referee import FitReferee, weights_of
from fitgate.oracle.mismatch import Mismatch
from fitgate.oracle.referee import Values
from fitgate_base.arrays import Floats
lazy from fitgate.exact.penalised import ExactElasticNet, ExactPenalised, ExactRidge


class _PenalisedReferee(FitReferee):
    most_predictors: int
    """Past this, one exact solve can take ten seconds."""

    def linear_scale(self) -> Floats:
        return self.scales.y_spread

    def mean(self, linear: Floats) -> Floats:
        return linear

    def too_costly(self, name: str) -> str | None:
        if (count := len(self.design.predictors)) <= self.most_predictors:
            return None
        return f"exact {self.kind} is limited to {self.most_predictors} predictors, not {count:,}"

    def other_conventions(self, name: str) -> Iterator[tuple[Collection[str], Floats]]:
        design = self.design
        if name == "r2" and not design.intercept:
            spread = self.on(replace(design, intercept=True)).scales.y_spread
            yield (
                ["R² is centred although there is no intercept"],
                1 - self.right("mse") / spread**2,
            )
        if name in ("rmse", "mse", "mae") and design.weights is not None:
            factor = design.weights.mean() ** (0.5 if name == "rmse" else 1)
            yield ["weighted errors are divided by n"], self.right(name) * factor

    def has_no_single_answer(self, names: Collection[str]) -> bool:
        # A library may leave a penalty of zero to its code for least squares or for ridge.
        at_an_edge = not all(self.design.params.values())
        return at_an_edge or self.is_constant or super().has_no_single_answer(names)


class RidgeReferee(_PenalisedReferee):
    iterative = False
    most_predictors = 300

    def exact(self) -> ExactPenalised:
        return ExactRidge(self.design)

    def penalty(self) -> tuple[float, float]:
        return 0.0, self.design.params["alpha"]


class NetReferee(_PenalisedReferee):
    most_predictors = 100

    def exact(self) -> ExactPenalised:
        return ExactElasticNet(self.design)

    def penalty(self) -> tuple[float, float]:
        params = self.design.params
        strength = params["alpha"] * float(weights_of(self.design).sum())
        return strength * params["l1_ratio"], strength * (1 - params["l1_ratio"])

    def adopt(self, values: Values) -> Collection[str]:
        if "coef" in values and self._solution.has_several_minima(0):
            self._solution.adopt_nearest_minimum(values["coef"])
            self._right = {}
        return ()

    def peculiarities(self, names: Collection[str]) -> Hashable:
        # Fewer rows make columns more alike, which would turn an early stop into a gross error.
        with np.errstate(all="ignore"):
            condition = np.linalg.cond(np.nan_to_num(standardised(self.design).X[0]))
            return super().peculiarities(names), min(np.floor(np.log(condition) / np.log(4)), 4)

    def sensitivity(self, name: str) -> Floats:
        # Rounding a column would break the tie, and make every answer look as good as any other.
        if self._solution.has_several_minima(0):
            return np.zeros(self.right(name).shape)
        return super().sensitivity(name)

    def joint_mismatches(self, values: Values) -> Mapping[int, Mismatch]:
        found = super().joint_mismatches(values)
        return {i: wrong for i, wrong in found.items() if not self._solution.has_several_minima(i)}

    @property
    def _solution(self) -> ExactPenalised:
        return cast("ExactPenalised", self.solution)
