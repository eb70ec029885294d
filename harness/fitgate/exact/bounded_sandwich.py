"""Sandwich covariances of long data in floats, with a proven bound on the error.

A row's influence on the coefficients is w·e·A⁻¹x. The covariance is the Gram matrix of those
influences, after they are summed within each cluster or each window of lags. The coefficients and
A⁻¹ are exact, so e and A⁻¹x can be had to 22 digits, and what follows hardly cancels. Where the
bound does not prove 13 digits there is no answer, and the caller works with integers.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property, partial

import numpy as np

from fitgate.core.design import Cov
from fitgate.exact.bounded import LEAST_SUM_OF_SQUARES, ROUNDING, gram_of, row_chunks
from fitgate.exact.columns import WIDEST_FOR_LIMBS
from fitgate.exact.rounding import exact, nearest
from fitgate.exact.system import System
from fitgate.exact.twofold import PRODUCT_ERROR, Twofold, dot_products, leading
from fitgate_base.arrays import Floats

FEWEST_ROWS = 500
"""With fewer, integers take less than three times as long."""
LEVERAGE_POWER = {Cov.HC2: 1, Cov.HC3: 2}

_MOST_ERROR = 2.0**-45
"""As a share of a standard error, or of the root of the Wald statistic."""
_MOST_LAGS = 200
_WIDEST_WEIGHTS = 120
"""In bits. Up to here, the rounding of the solver's inverse is far below PRODUCT_ERROR."""


def suits(system: System) -> bool:
    design, weights = system.design, system.weights
    return (
        FEWEST_ROWS <= system.used == design.n
        and max(system.columns.widths) <= WIDEST_FOR_LIMBS
        and (weights is None or weights.widths[0] <= _WIDEST_WEIGHTS)
        and (design.cov != Cov.HAC or (design.lags is not None and design.lags <= _MOST_LAGS))
    )


class BoundedSandwich:
    """It works on the columns as `Columns.scaled` gives them. A result is None unless proven."""

    @np.errstate(all="ignore")
    def __init__(self, system: System) -> None:
        self._system = system
        tops = system.columns.tops[:, 0].tolist()
        self._units = [exact(1, 1, tops[-1] - top) for top in tops[system.terms]]
        """Of each coefficient."""
        sums, errors = self._summed(*self._influences())
        squares = np.vecdot(sums, sums)
        shares = np.sqrt(np.vecdot(errors, errors) / squares) + 2 * ROUNDING
        self._shares = np.where(squares > LEAST_SUM_OF_SQUARES, shares, np.inf)
        """The most that each standard error can be off by, as a share of itself."""
        self._gram = gram_of(
            Twofold(sums[:, rows], np.zeros(1)) for rows in row_chunks(len(sums.T))
        )

    @cached_property
    def variances(self) -> list[Fraction] | None:
        if not self._shares.max() < _MOST_ERROR:
            return None
        return [self._covariance(j, j) * unit**2 for j, unit in enumerate(self._units)]

    @cached_property
    def wald(self) -> Fraction | None:
        """bᵀV⁻¹b is the maximum of 2·uᵀb − uᵀVu, so an error in u enters only as its square."""
        system = self._system
        slopes = range(int(system.design.intercept), system.k)
        if self.variances is None:
            return None
        gram = self._gram.high[slopes.start :, slopes.start :]
        lengths = np.sqrt(gram.diagonal())
        correlations = gram / np.outer(lengths, lengths)
        # An error in the sums is magnified by at most the reciprocal of their least singular value.
        least = np.linalg.eigvalsh(correlations)[0]
        if not np.sum(self._shares[slopes.start :] ** 2) < least * _MOST_ERROR**2:
            return None
        b = [system.coef[j] / self._units[j] for j in slopes]
        rough = np.linalg.solve(correlations, np.array(b, float) / lengths) / lengths
        u = [Fraction(each) * self._windows for each in rough.tolist()]
        left = [
            2 * b_j - sum(self._covariance(i, j) * u_i for i, u_i in zip(slopes, u, strict=True))
            for j, b_j in zip(slopes, b, strict=True)
        ]
        return sum((u_j * each for u_j, each in zip(u, left, strict=True)), Fraction())

    def _covariance(self, i: int, j: int) -> Fraction:
        high, low = self._gram
        return (Fraction(high.item(i, j)) + Fraction(low.item(i, j))) / self._windows

    @property
    def _windows(self) -> int:
        """How many sums each row is in."""
        design = self._system.design
        return (design.lags or 0) + 1 if design.cov == Cov.HAC else 1

    def _influences(self) -> tuple[Floats, Floats]:
        """(terms, rows), and bounds on their errors."""
        system, factors = self._system, self._factors()
        lengths = np.linalg.norm(factors.high, axis=1, keepdims=True)
        unknown = 2 * PRODUCT_ERROR * lengths * np.sqrt(system.columns.count)
        influences, errors = np.empty((2, system.k, system.design.n))
        for rows in system.columns.chunks():
            columns = system.columns.scaled(rows)
            products = dot_products(factors, Twofold(columns.T, np.zeros(1))).high
            sensitivities, residuals = products[:-1], products[-1]
            weights = 1.0 if system.weights is None else system.weights.scaled(rows)[0]
            share = np.full(1, 8 * ROUNDING)
            if power := LEVERAGE_POWER.get(system.design.cov):
                terms = columns[system.terms] * weights
                left = 1 - (sensitivities * terms).sum(axis=0)
                doubt = unknown[:-1] + (system.k + 3) * ROUNDING * np.abs(sensitivities)
                doubt = (doubt * np.abs(terms)).sum(axis=0)
                share = share + np.where(left > 4 * doubt, 2 * doubt / left, np.inf)
                weights = weights / left ** (power / 2)
            influences[:, rows] = sensitivities * (weights * residuals)
            of_residuals = weights * (unknown[-1] + share * np.abs(residuals))
            of_sensitivities = weights * (np.abs(residuals) + unknown[-1])
            errors[:, rows] = np.abs(sensitivities) * of_residuals + unknown[:-1] * of_sensitivities
        return influences, errors

    def _factors(self) -> Twofold:
        """Each row times a row of the data gives an entry of A⁻¹x. The last gives the residual."""
        system = self._system
        widths, terms = system.columns.widths, range(system.columns.count)[system.terms]
        weight_width = system.weights.widths[0] if system.weights else 0
        inverse, below = system.solver.inverse
        numerators, denominator = system.solution
        parts = np.zeros((system.k + 1, system.columns.count, 2))
        parts[-1, -1, 0] = 1.0
        for j, column in enumerate(terms):
            parts[-1, column] = _two_floats(
                -numerators[j], denominator, widths[column] - widths[-1]
            )
            for i, row in enumerate(terms):
                power = widths[row] + widths[column] + weight_width
                parts[i, column] = _two_floats(inverse[i, j], below, power)
        return Twofold(parts[..., 0], parts[..., 1])

    def _summed(self, influences: Floats, errors: Floats) -> tuple[Floats, Floats]:
        """Within each cluster or window. The leading bits add up without rounding."""
        design = self._system.design
        add: Callable[[Floats], Floats]
        if design.cov == Cov.CLUSTER:
            assert design.groups is not None
            codes = np.unique(design.groups[0], return_inverse=True)[1]
            add, most = partial(np.bincount, codes), int(np.bincount(codes).max())  # type: ignore[assignment]
        elif design.cov == Cov.HAC:
            add, most = partial(np.convolve, np.ones(self._windows)), self._windows
        else:
            return influences, errors
        sums, bounds = [], []
        for values, error in zip(influences, errors, strict=True):
            first = leading(values[None])[0]
            rest = values - first
            sums.append(add(first) + add(rest))
            bounds.append(add(error + most * ROUNDING * np.abs(rest)))
        return np.array(sums), np.array(bounds)


def _two_floats(numerator: int, denominator: int, exponent: int) -> tuple[float, float]:
    """numerator / denominator · 2^exponent, as the nearest float and what that leaves."""
    high = nearest(numerator, denominator, exponent)
    if not np.isfinite(high):
        return np.nan, np.nan
    top, bottom = high.as_integer_ratio()
    numerator, denominator = numerator << max(exponent, 0), denominator << max(-exponent, 0)
    return high, nearest(numerator * bottom - top * denominator, denominator * bottom)
