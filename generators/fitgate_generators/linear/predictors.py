"""Predictors with chosen means, spreads, correlations and shape."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from fitgate_base.arrays import Floats
from fitgate_base.errors import InputError
from fitgate_base.settings import Number, Settings
from fitgate_generators.linear.distributions import Shaped
from fitgate_generators.sampler import Sampler

Correlation = Annotated[Number, Field(ge=-1, le=1)]
Spread = Annotated[Number, Field(gt=0)]


class Autoregressive(Settings):
    ar1: Correlation
    """Predictors j places apart have this correlation to the power j."""


class Predictors(Shaped):
    """The columns x, or x1…xp."""

    mean: Number | tuple[Number, ...] = 0
    """One number for all, or one each."""
    sd: Spread | tuple[Spread, ...] = 1
    """One number for all, or one each."""
    correlation: Correlation | Autoregressive | tuple[tuple[Correlation, ...], ...] = 0
    """One number for every pair, `{ar1: ρ}`, or a matrix."""
    fixed: bool = False
    """Draw them once for each cell, not for each replicate."""

    def population(self, count: int) -> Population:
        correlation = self._matrix(count)
        root = _root(correlation, "no variables can have these correlations together")
        independent = np.array_equal(correlation, np.eye(count))
        mixing = None if independent else root
        if not independent and self.distribution != "normal":
            reason = f"{self.distribution} predictors cannot have these correlations together"
            mixing = _root(self._normal_correlation(correlation), reason)
        mean, sd = self._each("mean", count), self._each("sd", count)
        return Population(self, mean, sd, correlation * np.outer(sd, sd), root, mixing)

    def _each(self, key: str, count: int) -> Floats:
        values = getattr(self, key)
        if isinstance(values, tuple) and len(values) != count:
            raise InputError(f"{key} lists {len(values)} values for {count} slopes", key=(key,))
        return np.broadcast_to(np.asarray(values, float), count)

    def _matrix(self, count: int) -> Floats:
        given = self.correlation
        if isinstance(given, Autoregressive):
            return np.asarray(
                given.ar1 ** np.abs(np.subtract.outer(range(count), range(count)), dtype=float)
            )
        if not isinstance(given, tuple):
            return np.where(np.eye(count), 1.0, given)
        if [len(row) for row in given] != [count] * count:
            raise _impossible(f"with {count} slopes the matrix must be {count} × {count}")
        matrix = np.array(given)
        if not np.array_equal(matrix, matrix.T) or (np.diag(matrix) != 1).any():
            raise _impossible("the matrix must be symmetric, with ones on its diagonal")
        return matrix

    def _normal_correlation(self, wanted: Floats) -> Floats:
        """The correlation that normals need so as to have `wanted` once they are reshaped.

        Mixing the reshaped variables would be simpler, but a sum of uniforms is not uniform.
        """
        nodes, weights = np.polynomial.hermite_e.hermegauss(64)
        weights /= weights.sum()
        shaped = self.from_normal(nodes)
        knots = np.cos(np.linspace(np.pi, 0, 25))
        reached = []
        for rho in knots:
            partner = self.from_normal(rho * nodes[:, None] + np.sqrt(1 - rho**2) * nodes)
            reached.append((weights * shaped) @ partner @ weights / (weights @ shaped**2))
        if wanted.min() < reached[0]:
            raise _impossible(f"two {self.distribution} variables cannot go below {reached[0]:.3f}")
        grid = np.linspace(-1, 1, 20_001)
        curve = np.polynomial.Chebyshev.fit(knots, reached, deg=len(knots) - 1)(grid)
        return np.where(np.eye(len(wanted)), 1.0, np.interp(wanted, curve, grid))


@dataclass(frozen=True, eq=False)
class Population:
    """Predictors ready to draw, as (column, replicate, row)."""

    shape: Shaped
    mean: Floats
    sd: Floats
    covariance: Floats
    root: Floats
    """The Cholesky factor of the correlations."""
    mixing: Floats | None
    """The same for the normals underneath. None for independent predictors."""

    def draw(self, sampler: Sampler, size: int, n: int, *, empirical: bool) -> Floats:
        shape = (len(self.mean), size, n)
        if self.mixing is None:
            values = self.shape.standard(sampler, shape)
        else:
            values = self.shape.from_normal(
                _mix(self.mixing, sampler.draw("standard_normal", shape))
            )
        if empirical:
            values = _mix(self.root, whiten(values))
        if (self.sd != 1).any():
            values *= self.sd[:, None, None]
        if self.mean.any():
            values += self.mean[:, None, None]
        return values


def whiten(columns: Floats) -> Floats:
    """Give each replicate's columns sample mean 0, variance 1 and no correlation, in order."""
    _, size, n = columns.shape
    with_ones = np.concatenate([np.ones((1, size, n)), columns]).transpose(1, 2, 0)
    q, r = np.linalg.qr(with_ones)
    signs = np.sign(np.diagonal(r, axis1=1, axis2=2))[:, None, :]
    return np.ascontiguousarray((q * signs * np.sqrt(n - 1)).transpose(2, 0, 1)[1:])


def _mix(root: Floats, columns: Floats) -> Floats:
    return np.asarray((root @ columns.reshape(len(root), -1)).reshape(columns.shape))


def _root(correlation: Floats, reason: str) -> Floats:
    smallest = np.linalg.eigvalsh(correlation)[0]
    if smallest <= len(correlation) * np.finfo(float).eps:
        raise _impossible(
            f"{reason}: the matrix is not positive definite (smallest eigenvalue {smallest:.3g})"
        )
    return np.linalg.cholesky(correlation).astype(float)


def _impossible(reason: str) -> InputError:
    return InputError(f"predictors.correlation: {reason}", key=("correlation",))
