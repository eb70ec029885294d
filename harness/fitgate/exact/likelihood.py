"""The maximum of a GLM's likelihood by Newton's method, with a proof of its precision.

In both families a row's variance changes by a factor of at most exp|Δη|. Let ν be the Newton
decrement, and R the largest standard error of any row's η. If R·ν < 1 the maximum exists, and lies
within −log(1 − R·ν)/R standard errors of the current point (Bach, 2010, "Self-concordant analysis
for logistic regression"). Both are bounded in ball arithmetic. On long data the rows' terms are
first tried in floats, with a bound on their rounding.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from flint import arb, arb_mat

from fitgate.core.design import Design
from fitgate.exact.block import NoAnswerError
from fitgate.exact.bounded import ROUNDING
from fitgate.exact.families import Family
from fitgate.exact.gram import balls, rational_gram, submatrix, with_ones
from fitgate.exact.separation import is_separated
from fitgate_base.arrays import Floats

CERTIFIED = 2.0**-64
"""At the result, no row's linear predictor is further than about this from its true value."""
CERTIFIED_IN_FLOATS = 2.0**-36
FEWEST_ROWS_IN_FLOATS = 400
"""With fewer, balls take less than three times as long."""

_ROUNDINGS_OF_A_ROW = 32
"""For two or three calls of exp and log, which err by at most 4 units in the last place."""
_LEAST_VARIANCE = 1e-100
"""Above this, no row has lost digits to underflow."""
_FLOAT_STEPS = 50
_MOST_STEPS = 400
_MOST_HALVINGS = 60


@dataclass(frozen=True)
class Maximum:
    coefficients: arb_mat
    covariance: arb_mat


class Likelihood:
    """Of one replicate, whose values are finite and whose weights are above zero."""

    def __init__(self, design: Design, family: Family) -> None:
        self.family = family
        self._intercept = design.intercept
        self._terms, self.y = with_ones(design.X[0], design.intercept), design.y[0]
        self.weights = np.ones(design.n) if design.weights is None else design.weights[0]
        self._offset = np.zeros(design.n) if design.offset is None else design.offset[0]

    def maximise(self) -> Maximum:
        gram = rational_gram(self._terms)
        if gram.rank() < gram.nrows():
            raise NoAnswerError("the columns are dependent")
        coefficients = self._float_estimate()
        if len(self.y) >= FEWEST_ROWS_IN_FLOATS and (found := self._proven_in_floats(coefficients)):
            return found
        for _ in range(_MOST_STEPS):
            gradient, covariance = self._derivatives(coefficients)
            step = covariance * gradient
            # The trace sums the rows' variances of η, so it bounds the largest.
            squared = (covariance * arb_mat(gram)).trace() * (gradient.transpose() * step)[0, 0]
            if squared < CERTIFIED**2:
                return Maximum(coefficients, covariance)
            if squared < 1:
                coefficients = (coefficients + step).mid()
            elif self._is_separated:
                raise NoAnswerError("the data is separated: the likelihood has no finite maximum")
            elif squared.is_finite():
                coefficients = self._line_search(coefficients, step.mid())
            else:
                break
        raise NoAnswerError("the likelihood is too flat for its maximum to be located")

    def kernel(self, coefficients: arb_mat) -> arb:
        """The log-likelihood, without the terms that depend on y alone."""
        rows = zip(self.weights.tolist(), self.y.tolist(), self._linear(coefficients), strict=True)
        return sum((w * (y * eta - self.family.cumulant(eta)) for w, y, eta in rows), arb(0))

    @np.errstate(all="ignore")
    def _proven_in_floats(self, estimate: arb_mat) -> Maximum | None:
        """Errors δ in the rows' residuals add at most √Σ(δ²/variance) to ν."""
        point, sizes = np.array(estimate.entries(), float), np.abs(self._terms)
        linear, k = self._terms @ point + self._offset, len(point)
        _, residuals, variances = self.family.in_floats(linear, self.y)
        residuals, variances = residuals * self.weights, variances * self.weights
        # What the error in η, and then the functions, add to a row's variance, as a share of it.
        in_linear = (k + 2) * (sizes @ np.abs(point) + np.abs(self._offset))
        shares = ROUNDING * (in_linear + _ROUNDINGS_OF_A_ROW * (1 + np.abs(linear)))
        doubt = np.sum((shares * (variances + np.abs(residuals))) ** 2 / variances)
        in_range = np.isfinite(doubt) and variances.min() > _LEAST_VARIANCE
        if not (in_range and shares.max() < CERTIFIED_IN_FLOATS):
            return None
        products = rational_gram(np.column_stack((self._terms, residuals)))
        gradient = arb_mat(submatrix(products, range(k), [k]))
        covariance = arb_mat(rational_gram(self._terms, variances)).inv(nonstop=True)
        decrement = (gradient.transpose() * covariance * gradient)[0, 0]
        rough = np.array(covariance.entries(), float).reshape(k, k)
        rounding = 4 * (k + 1) * ROUNDING * np.vecdot(sizes @ np.abs(rough), sizes)
        largest = np.max(np.vecdot(self._terms @ rough, self._terms) + rounding)
        proven = 2 * float(largest) * (decrement + float(doubt)) < CERTIFIED_IN_FLOATS**2
        return Maximum(balls(point[:, None]), covariance) if proven else None

    @cached_property
    def _is_separated(self) -> bool:
        return is_separated(self._terms, *self.family.limits(self.y))

    @cached_property
    def _balls(self) -> tuple[arb_mat, arb_mat, arb_mat]:
        """The terms, their transpose and the offset."""
        terms = balls(self._terms)
        return terms, terms.transpose(), balls(self._offset[:, None])

    def _linear(self, coefficients: arb_mat) -> list[arb]:
        terms, _, offset = self._balls
        return (terms * coefficients + offset).entries()

    def _derivatives(self, coefficients: arb_mat) -> tuple[arb_mat, arb_mat]:
        """The gradient, and the inverse of the information: NaN if that is too near singular."""
        terms, transposed, _ = self._balls
        n, k = self._terms.shape
        means, variances = np.array([self.family.moments(e) for e in self._linear(coefficients)]).T
        residuals = arb_mat(n, 1, ((self.y - means) * self.weights).tolist())
        weighted = np.array(terms.entries()).reshape(n, k) * (variances * self.weights)[:, None]
        information = transposed * arb_mat(n, k, weighted.ravel().tolist())
        return transposed * residuals, information.inv(nonstop=True)

    def _line_search(self, coefficients: arb_mat, step: arb_mat) -> arb_mat:
        height = self.kernel(coefficients)
        for _ in range(_MOST_HALVINGS):
            if self.kernel(moved := (coefficients + step).mid()) > height:
                break
            step = step / 2
        return moved

    @np.errstate(all="ignore")
    def _float_estimate(self) -> arb_mat:
        """A starting point. Floats get there sooner on centred and orthonormal columns."""
        first = int(self._intercept)
        centre = np.median(self._terms, axis=0) if first else np.zeros(self._terms.shape[1])
        centre[:first] = 0
        peaks = np.abs(self._terms - centre).max(axis=0)
        basis, triangle = np.linalg.qr((self._terms - centre) / peaks)
        estimate = np.linalg.lstsq(triangle, self._float_newton(basis))[0] / peaks
        coefficients = balls(np.nan_to_num(estimate, posinf=0, neginf=0)[:, None])
        coefficients[0, 0] -= (balls(centre[None]) * coefficients)[0, 0]
        return coefficients.mid()

    def _float_newton(self, basis: Floats) -> Floats:
        weights = self.weights / self.weights.max()

        def height(point: Floats) -> float:
            return float(weights @ self.family.in_floats(basis @ point + self._offset, self.y)[0])

        start = self.family.start(self.y)
        level = np.full(len(start), start.mean() - self._offset.max())
        point = max(basis.T @ level, basis.T @ (start - self._offset), key=height)
        for _ in range(_FLOAT_STEPS):
            rows, residuals, variances = self.family.in_floats(basis @ point + self._offset, self.y)
            information = basis.T * (weights * variances) @ basis
            if not np.isfinite(information).all():
                break
            step = np.linalg.lstsq(information, basis.T @ (weights * residuals))[0]
            # A step that moves no η by more than 1 always gains, though rounding may hide it.
            while 1 < (reach := np.abs(basis @ step).max()) < np.inf:
                if height(point + step) > weights @ rows:
                    break
                step /= 2
            point = point + step
            if not reach > 1e-8:
                break
        return np.asarray(point)
