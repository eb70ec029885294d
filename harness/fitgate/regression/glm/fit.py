"""Every quantity of a GLM's fit. Inference is Wald's: dispersion 1 and the normal distribution."""

from collections.abc import Mapping
from functools import cached_property
from statistics import NormalDist
from typing import ClassVar

import numpy as np
lazy from scipy import special

from fitgate.core.design import Design
from fitgate.regression.block_fit import BlockFit, Predictor, weighted_design
from fitgate.regression.glm.families import Binomial, Counts, Family
from fitgate.regression.glm.solver import Basis, information_weights, linear_predictor, solve
from fitgate.regression.moments import times
from fitgate_base.arrays import Floats

_CRITICAL = NormalDist().inv_cdf(0.975)


class Glm(BlockFit):
    """Weights multiply each row's log-likelihood. New rows are predicted with an offset of zero."""

    family: ClassVar[Family]
    names = (
        *BlockFit.names,
        *("se", "t", "p", "ci_low", "ci_high", "deviance", "loglik", "df_model", "df_resid"),
    )

    @np.errstate(all="ignore")
    def __init__(self, design: Design, imposed: Mapping[str, Floats] | None = None) -> None:
        """With `imposed` coef, and perhaps se, the quantities describe those in place of ours."""
        design = weighted_design(design)
        if imposed is None:
            super().__init__(design, *solve(design, self.family))
        else:
            super().__init__(design, Predictor.of(imposed["coef"], design.intercept), {})
            self._values |= imposed

    @cached_property
    def _linear(self) -> Floats:
        linear, weights = linear_predictor(self.design, self.predictor), self.design.weights
        return linear if weights is None else np.where(weights != 0, linear, 0.0)

    def _mean(self, linear: Floats) -> Floats:
        return self.family.mean(linear)

    def _se(self) -> Floats:
        design = self.design
        basis = Basis.orthonormal(design, information_weights(design, self.family, self.predictor))
        factor = basis.transform.copy()
        if design.intercept:
            factor[:, 0] -= times(factor[:, 1:].mT, basis.shift)
        return np.asarray(np.hypot.reduce(factor, axis=2))

    def _t(self) -> Floats:
        return self.value("coef") / self.value("se")

    def _p(self) -> Floats:
        return 2 * special.ndtr(-np.abs(self.value("t")))

    def _ci_low(self) -> Floats:
        return self.value("coef") - _CRITICAL * self.value("se")

    def _ci_high(self) -> Floats:
        return self.value("coef") + _CRITICAL * self.value("se")

    def _deviance(self) -> Floats:
        return self._sum_over_rows(self.family.deviance(self._linear, self.design.y))

    def _loglik(self) -> Floats:
        best = self._sum_over_rows(self.family.best_loglik(self.design.y))
        return best - self.value("deviance") / 2

    def _df_model(self) -> Floats:
        return np.array([float(len(self.design.predictors))])

    def _df_resid(self) -> Floats:
        return self._nobs() - len(self.design.terms)


class Logistic(Glm):
    family = Binomial()


class Poisson(Glm):
    family = Counts()
