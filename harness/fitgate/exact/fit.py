"""Every quantity of one data set under one set of conventions. Each is a method of its name."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from fitgate.core.design import Cov, Design
from fitgate.exact import tails
from fitgate.exact.conventions import Conventions
from fitgate.exact.metrics import ErrorSums, error_sums
from fitgate.exact.residual_tests import ResidualTests
from fitgate.exact.robust import Sandwich
from fitgate.exact.rounding import (
    exact,
    nearest,
    quotient,
    root,
    root_digits,
    root_of_ratio,
    rounded,
)
from fitgate.exact.system import System
from fitgate_base.arrays import Floats

_MOST_REPEATED_ROWS = 200_000


class Shared:
    """The costly results of one system that hold under every convention.

    They refer to the system, so it cannot hold them: the cycle would keep its data in memory.
    """

    def __init__(self, system: System) -> None:
        self.system = system
        self._sandwiches: dict[tuple[bool, bool], Sandwich] = {}

    def sandwich(self, frequencies: bool, every_row: bool) -> Sandwich:
        cov = self.system.design.cov
        key = frequencies and cov not in (Cov.CLUSTER, Cov.HAC), every_row and cov == Cov.HAC
        return self._sandwiches.setdefault(
            key, Sandwich(self.system, frequencies=key[0], every_row=key[1])
        )

    @cached_property
    def has_whole_weights(self) -> bool:
        weights = self.system.design.weights
        return (
            self.system.finite
            and weights is not None
            and bool(((weights == np.floor(weights)) & (weights <= 2**53)).all())
        )

    @cached_property
    def repeated(self) -> Shared | None:
        """Each row written out as often as its weight says, unless that is too many rows."""
        design = self.system.design
        assert design.weights is not None
        if self.system.total_weight > _MOST_REPEATED_ROWS:
            return None
        rows = np.repeat(np.arange(design.n), design.weights[0].astype(np.intp))
        return Shared(System(replace(design.rows(rows), weights=None), self.system.shortcuts))

    @cached_property
    def tests(self) -> ResidualTests:
        return ResidualTests(self.system)

    @cached_property
    def test_errors(self) -> ErrorSums | None:
        system = self.system
        X, y = system.design.X_test, system.design.y_test
        assert X is not None and y is not None
        sums = error_sums(y[0], y[0])
        if sums is None or not np.isfinite(X).all():
            return None
        squared = absolute = Fraction()
        denominator = system.solution.denominator
        for prediction_errors, exponent in system.prediction_errors(X[0], y[0]):
            squared += exact(
                int(prediction_errors @ prediction_errors), denominator**2, 2 * exponent
            )
            absolute += exact(np.abs(prediction_errors).sum(), denominator, exponent)
        return replace(sums, squared=squared, absolute=absolute)


class Fit:
    def __init__(self, shared: Shared, conventions: Conventions) -> None:
        self._shared, self._system = shared, shared.system
        self._conventions = conventions
        self._design: Design = shared.system.design
        self._robust = self._design.cov != Cov.CLASSICAL
        self._frequencies = conventions.frequency_weights and shared.has_whole_weights
        self._every_row = conventions.count_zero_weights and not self._frequencies

    @property
    def _observations(self) -> Shared:
        """With a row for each observation, for what depends on their order or shape."""
        return (self._shared.repeated if self._frequencies else None) or self._shared

    @property
    def _sandwich(self) -> Sandwich:
        shared = self._observations if self._design.cov == Cov.HAC else self._shared
        return shared.sandwich(self._frequencies, self._every_row)

    def nobs(self) -> int:
        if self._frequencies:
            return int(self._system.total_weight)
        return self._design.n if self._every_row else self._system.used

    def df_model(self) -> int:
        return self._system.k - self._design.intercept

    def df_resid(self) -> int:
        return self.nobs() - self._system.k

    def coef(self) -> list[float]:
        return [rounded(coef) for coef in self._system.coef]

    def sse(self) -> float:
        return rounded(self._system.sse)

    def mse(self) -> float:
        return rounded(self._mean(self._system.sse))

    def rmse(self) -> float:
        return root(self._mean(self._system.sse))

    def mae(self) -> float:
        return rounded(self._mean(self._system.absolute_error))

    def _mean(self, total: Fraction) -> Fraction:
        return total / (
            self.nobs() if self._conventions.rmse_per_row else self._system.total_weight
        )

    def sigma(self) -> float:
        return root(quotient(self._system.sse, self.df_resid()))

    def r2(self) -> float:
        total = self._system.total_squares(self._centred)
        return rounded(quotient(total - self._system.sse, total))

    def adj_r2(self) -> float:
        total = self._system.total_squares(self._centred) * self.df_resid()
        return rounded(quotient(total - self._system.sse * (self.nobs() - self._centred), total))

    @property
    def _centred(self) -> bool:
        return self._design.intercept or self._conventions.centred_r2

    def vif(self) -> list[float]:
        system, intercept = self._system, self._design.intercept
        return [
            rounded(system.column_squares(column, intercept) * inverse) if column else math.nan
            for column, inverse in enumerate(system.inverse_diagonal, system.terms.start)
        ]

    @cached_property
    def _clusters(self) -> int:
        groups, weights = self._design.groups, self._design.weights
        assert groups is not None
        every_row = weights is None or self._every_row
        return len(np.unique(groups if every_row else groups[weights != 0]))

    @property
    def _df_tests(self) -> float:
        if self._robust and self._conventions.normal_robust:
            return math.inf
        if self._design.cov == Cov.CLUSTER and not self._conventions.cluster_residual_df:
            return self._clusters - 1
        return self.df_resid()

    @cached_property
    def _scale(self) -> Fraction | None:
        """What multiplies (XᵀWX)⁻¹, or the sandwich, to give the covariance."""
        n, df = self.nobs(), self.df_resid()
        if not df:
            return None
        match self._design.cov:
            case Cov.CLASSICAL:
                return self._system.sse / df
            case Cov.HC1:
                return Fraction(n, df)
            case Cov.CLUSTER:
                return quotient(self._clusters * (n - 1), (self._clusters - 1) * df)
        return Fraction(1)

    @cached_property
    def _estimates(self) -> list[tuple[Fraction, Fraction]] | None:
        """Each coefficient with its variance."""
        system, scale = self._system, self._scale
        if scale is None:
            return None
        shares = self._sandwich.variances if self._robust else system.inverse_diagonal
        if shares is None:
            return None
        return [(coef, scale * share) for coef, share in zip(system.coef, shares, strict=True)]

    def se(self) -> list[float] | float:
        if self._estimates is None:
            return math.nan
        return [root(variance) for _, variance in self._estimates]

    def t(self) -> list[float] | float:
        return math.nan if self._estimates is None else self._t

    @cached_property
    def _t(self) -> list[float]:
        return [_t_statistic(coef, variance) for coef, variance in self._estimates or ()]

    def p(self) -> Floats | float:
        if self._estimates is None:
            return math.nan
        return tails.two_sided_t(np.array(self.t()), self._df_tests)

    def ci_low(self) -> list[float] | float:
        return self._interval_end(-1)

    def ci_high(self) -> list[float] | float:
        return self._interval_end(1)

    def _interval_end(self, side: int) -> list[float] | float:
        if self._estimates is None:
            return math.nan
        return [
            nearest(
                coef.numerator * margin.denominator + side * margin.numerator * coef.denominator,
                coef.denominator * margin.denominator,
            )
            for coef, margin in zip(self._system.coef, self._margins, strict=True)
        ]

    @cached_property
    def _margins(self) -> list[Fraction]:
        """Half the width of each interval."""
        above, below = tails.critical_t(self._df_tests).as_integer_ratio()
        roots = (root_digits(v.numerator, v.denominator) for _, v in self._estimates or ())
        return [exact(digits * above, below, exponent) for digits, exponent in roots]

    @cached_property
    def _f_and_root(self) -> tuple[float, float]:
        system, scale, slopes = self._system, self._scale, self.df_model()
        if scale is None or not slopes:
            return math.nan, math.nan
        if self._robust:
            explained = self._sandwich.wald
        else:
            explained = system.total_squares(self._design.intercept) - system.sse
        if explained and not scale:
            return math.inf, math.inf
        f = None if explained is None else quotient(explained, slopes * scale)
        return rounded(f), root(f)

    def f(self) -> float:
        return self._f_and_root[0]

    def f_p(self) -> float:
        if math.isnan(self.f()):
            return math.nan
        return tails.f_tail(*self._f_and_root, self.df_model(), self._df_tests)

    def breusch_pagan_p(self) -> float:
        return self._observations.tests.breusch_pagan_p()

    def white_p(self) -> float:
        return self._observations.tests.white_p()

    def jarque_bera_p(self) -> float:
        return self._observations.tests.jarque_bera_p()

    def durbin_watson(self) -> float:
        return self._observations.tests.durbin_watson()

    def predictions(self) -> Floats:
        assert self._design.X_test is not None
        return self._system.predict(self._design.X_test[0])

    def test_r2(self) -> float:
        return self._test_score("r2")

    def test_rmse(self) -> float:
        return self._test_score("rmse")

    def test_mae(self) -> float:
        return self._test_score("mae")

    def _test_score(self, metric: str) -> float:
        errors = self._shared.test_errors
        return math.nan if errors is None else errors.metric(metric)


def _t_statistic(coef: Fraction, variance: Fraction) -> float:
    size = root_of_ratio(
        coef.numerator**2 * variance.denominator, coef.denominator**2 * variance.numerator
    )
    return -size if coef.numerator < 0 else size
