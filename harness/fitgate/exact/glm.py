"""Logistic and Poisson regression to a certified precision, with Wald inference."""

from collections.abc import Callable
from typing import ClassVar

import numpy as np
from flint import arb

from fitgate.core.design import Design
from fitgate.exact.block import ExactBlock, NoAnswerError, OneFit
from fitgate.exact.families import Binomial, Family, Poisson
from fitgate.exact.likelihood import Likelihood


class GlmFit(OneFit):
    def __init__(self, design: Design, family: Family) -> None:
        if not family.is_valid(design.y[0]):
            raise NoAnswerError(f"{design.response} must be {family.outcomes}")
        self.design = design
        self._likelihood = Likelihood(design, family)
        maximum = self._likelihood.maximise()
        self.coefficients, self._covariance = maximum.coefficients, maximum.covariance

    def mean(self, linear: arb) -> arb:
        return self._likelihood.family.moments(linear)[0]

    def se(self) -> list[arb]:
        return [self._covariance[j, j].sqrt() for j in range(len(self.design.terms))]

    def t(self) -> list[arb]:
        return [coef / se for coef, se in zip(self.coef(), self.se(), strict=True)]

    def p(self) -> list[arb]:
        return [(abs(z.mid()) / arb(2).sqrt()).erfc() for z in self.t()]

    def ci_low(self) -> list[arb]:
        return self._interval_end(-1)

    def ci_high(self) -> list[arb]:
        return self._interval_end(1)

    def deviance(self) -> arb:
        best = self._sum_over_rows(self._likelihood.family.best)
        return 2 * (best - self._likelihood.kernel(self.coefficients))

    def loglik(self) -> arb:
        constant = self._sum_over_rows(self._likelihood.family.constant)
        return self._likelihood.kernel(self.coefficients) + constant

    def df_model(self) -> int:
        return len(self.design.predictors)

    def df_resid(self) -> int:
        return self.design.n - len(self.design.terms)

    def _interval_end(self, side: int) -> list[arb]:
        critical = side * arb(2).sqrt() * (arb(95) / 100).erfinv()
        return [coef + critical * se for coef, se in zip(self.coef(), self.se(), strict=True)]

    def _sum_over_rows(self, term: Callable[[arb], arb]) -> arb:
        distinct, positions = np.unique(self._likelihood.y, return_inverse=True)
        values = np.array([term(arb(y)) for y in distinct.tolist()])
        return arb(values[positions] @ self._likelihood.weights)


class ExactGlm(ExactBlock[GlmFit]):
    """Weights multiply each row's log-likelihood. New rows are predicted with an offset of zero."""

    family: ClassVar[Family]
    names = (
        *ExactBlock.names,
        *("se", "t", "p", "ci_low", "ci_high", "deviance", "loglik", "df_model", "df_resid"),
    )

    def _fit(self, design: Design) -> GlmFit:
        return GlmFit(design, self.family)


class ExactLogistic(ExactGlm):
    family = Binomial()


class ExactPoisson(ExactGlm):
    family = Poisson()
