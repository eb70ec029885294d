"""Ridge, lasso and elastic net in rational arithmetic. The intercept is never penalised."""

from functools import cached_property

import numpy as np
from flint import arb, arb_mat, ctx, fmpq, fmpq_mat

from fitgate.core.design import Design
from fitgate.exact.block import PRECISION, ExactBlock, NoAnswerError, OneFit
from fitgate.exact.elastic_net import ElasticNet
from fitgate.exact.gram import column, rational, rational_gram, submatrix, with_ones
from fitgate_base.arrays import Floats


class PenalisedFit(OneFit):
    """Minimises ½·Σwe² + l1·Σ|b| + ½·l2·Σb². If `per_weight`, l1 and l2 are first times Σw."""

    def __init__(self, design: Design, l1: fmpq, l2: fmpq, per_weight: bool) -> None:
        self.design = design
        p = len(design.predictors)
        weights = None if design.weights is None else design.weights[0]
        columns = with_ones(np.column_stack((design.X[0], design.y[0])), intercept=True)
        gram, data = rational_gram(columns, weights), range(1, p + 2)
        self._weight = gram[0, 0]
        self._means = submatrix(gram, data, [0]) / self._weight
        self._products = submatrix(gram, data, data)
        if design.intercept:
            self._products -= self._means * self._means.transpose() * self._weight
        if per_weight:
            l1, l2 = l1 * self._weight, l2 * self._weight
        penalised = submatrix(self._products, range(p), range(p))
        for j in range(p):
            penalised[j, j] += l2
        self._problem = ElasticNet(penalised, submatrix(self._products, range(p), [p]), l1)
        try:
            self._adopt(self._problem.slopes.entries())
        except ZeroDivisionError:
            raise NoAnswerError("the columns are dependent, and there is no penalty") from None

    def adopt_nearest_minimum(self, coef: Floats) -> None:
        slopes = coef[int(self.design.intercept) :]
        if self.has_several_minima and np.isfinite(slopes).all():
            self._adopt([rational(b) for b in self._problem.nearest_minimum(slopes)])

    @property
    def has_several_minima(self) -> bool:
        return bool(self._problem.threshold) and self._problem.has_several_minima

    def _adopt(self, slopes: list[fmpq]) -> None:
        self._slopes = slopes
        intercept = (self._residual.transpose() * self._means).entries()
        coef = intercept + slopes if self.design.intercept else slopes
        self.coefficients = arb_mat(len(coef), 1, coef)

    @property
    def _residual(self) -> fmpq_mat:
        """The combination of the predictors and y that is the residual, intercept aside."""
        return column([*(-slope for slope in self._slopes), fmpq(1)])

    @cached_property
    def _sse(self) -> fmpq:
        return (self._residual.transpose() * self._products * self._residual)[0, 0]

    def mean(self, linear: arb) -> arb:
        return linear

    def sse(self) -> arb:
        return arb(self._sse)

    def mse(self) -> arb:
        return arb(self._sse / self._weight)

    def rmse(self) -> arb:
        return self.mse().sqrt()

    def r2(self) -> arb:
        last = len(self._slopes)
        total = self._products[last, last]
        return arb(1 - self._sse / total) if total else arb.nan()

    def mae(self) -> arb:
        design = self.design
        weights = np.ones(design.n) if design.weights is None else design.weights[0]
        rows = zip(weights.tolist(), design.y[0].tolist(), self.predict(design.X[0]), strict=True)
        return sum((w * abs(y - fitted) for w, y, fitted in rows), arb(0)) / self._weight


class ExactPenalised(ExactBlock[PenalisedFit]):
    names = (*ExactBlock.names, "r2", "rmse", "mse", "sse", "mae")

    def has_several_minima(self, index: int) -> bool:
        fit = self._fits[index]
        return not isinstance(fit, str) and fit.has_several_minima

    def adopt_nearest_minimum(self, coef: Floats) -> None:
        """Where there are several minima, answer from now on with the one nearest to `coef`."""
        self._values = {}
        with ctx.workprec(PRECISION):
            for fit, own in zip(self._fits, coef, strict=True):
                if not isinstance(fit, str):
                    fit.adopt_nearest_minimum(own)


class ExactRidge(ExactPenalised):
    """Minimises Σwe² + alpha·Σb²."""

    def _fit(self, design: Design) -> PenalisedFit:
        return PenalisedFit(design, fmpq(0), rational(design.params["alpha"]), per_weight=False)


class ExactElasticNet(ExactPenalised):
    """Minimises Σwe²/(2Σw) + alpha·(l1_ratio·Σ|b| + (1 − l1_ratio)·Σb²/2).

    Without an `l1_ratio` among the design's parameters it is the lasso.
    """

    def _fit(self, design: Design) -> PenalisedFit:
        alpha, share = rational(design.params["alpha"]), rational(design.params.get("l1_ratio", 1))
        return PenalisedFit(design, alpha * share, alpha * (1 - share), per_weight=True)
