"""Fit a block of GLMs: a few Newton steps on centred columns, then more care for those left."""

from dataclasses import dataclass, replace

import numpy as np

from fitgate.core.design import Design
from fitgate.regression.block_fit import Predictor, replicates
from fitgate.regression.failures import not_finite
from fitgate.regression.glm.families import Family
from fitgate.regression.glm.newton import MOST_INFLATION, Rows, maximise
from fitgate.regression.glm.separation import is_separated
from fitgate.regression.least_squares import LeastSquares
from fitgate.regression.moments import inner, times, whitener
from fitgate_base.arrays import Flags, Floats

SEPARATED = "the data is separated: the likelihood has no finite maximum"
_STEPS = 12
_MOST_ROUNDS = 80


@dataclass(frozen=True)
class Basis:
    """`columns` is transformᵀ·[1, x − shift], without the 1 if there is no intercept."""

    shift: Floats
    transform: Floats
    columns: Floats

    @classmethod
    def centred(cls, design: Design, weights: Floats | None) -> tuple[Floats, Floats]:
        """The shift, and the columns before any transform."""
        first, x = int(design.intercept), design.X.mT
        weights = np.ones((1, design.n)) if weights is None else weights
        shift = np.vecdot(x, (weights / weights.sum(axis=1, keepdims=True))[:, None])
        if not design.intercept:
            shift = np.zeros_like(shift)
        columns = np.empty((len(shift), len(design.terms), design.n))
        columns[:, :first] = 1.0
        np.subtract(x, shift[:, :, None], out=columns[:, first:])
        return shift, columns

    @classmethod
    def orthonormal(cls, design: Design, weights: Floats) -> Basis:
        """Under these weights, by Cholesky steps that are repeated until they are accurate."""
        shift, columns = cls.centred(design, weights)
        roots = np.sqrt(weights)[:, None]
        scales = 1 / np.abs(columns * roots).max(axis=2, keepdims=True, initial=0.0)
        transform, columns = scales * np.eye(len(design.terms)), columns * scales
        for _ in range(3):
            products = (columns * weights[:, None]) @ columns.mT
            squares = products.diagonal(axis1=1, axis2=2)
            factor = whitener(products, squares)
            transform, columns = transform @ factor, factor.mT @ columns
            if not (inner(inner(factor, factor), squares) > MOST_INFLATION).any():
                break
        return cls(shift, transform, columns)


def solve(design: Design, family: Family) -> tuple[Predictor, dict[int, str]]:
    """The fit of each replicate, and the reason for each that has none."""
    predictor, converged = _first_round(design, family)
    converged &= family.is_valid(design.y).all(axis=1)
    if not len(left := np.flatnonzero(~converged)):
        return predictor, {}
    reasons = _reasons(replicates(design, left), family)
    errors = {int(left[i]): reason for i, reason in reasons.items()}
    if not len(left := np.delete(left, list(reasons))):
        return predictor, errors
    hard = _safe_start(replicates(design, left), family, predictor.take(left))
    for _ in range(_MOST_ROUNDS):
        hard, converged = _next_round(replicates(design, left), family, hard)
        predictor = predictor.put(left, hard, design.size)
        if converged.all():
            return predictor, errors
        left, hard = left[~converged], hard.take(np.flatnonzero(~converged))
    return predictor, errors | dict.fromkeys(left.tolist(), "Newton's method did not converge")


def linear_predictor(design: Design, predictor: Predictor) -> Floats:
    linear = predictor.at(design.X)
    return linear if design.offset is None else linear + design.offset


def information_weights(design: Design, family: Family, predictor: Predictor) -> Floats:
    _, variances = family.derivatives(
        linear_predictor(design, predictor), family.prepared(design.y)
    )
    return variances if design.weights is None else np.nan_to_num(variances * design.weights)


def _rows(design: Design, family: Family, columns: Floats, offset: Floats | None) -> Rows:
    if design.weights is not None:
        # The offset of a row without weight is blanked, since its exponential may overflow.
        columns = np.where(design.weights[:, None] != 0, columns, 0.0)
        offset = None if offset is None else np.where(design.weights != 0, offset, 0.0)
    reach = np.abs(columns).max(axis=2, initial=0.0)
    return Rows(columns, reach, family.prepared(design.y), design.weights, offset)


def _first_round(design: Design, family: Family) -> tuple[Predictor, Flags]:
    shift, columns = Basis.centred(design, design.weights)
    rows = _rows(design, family, columns, design.offset)
    point, converged = maximise(family, rows, rows.start(family, design.y), _STEPS)
    return replace(Predictor.of(point, design.intercept), shift=shift), converged


def _next_round(design: Design, family: Family, last: Predictor) -> tuple[Predictor, Flags]:
    """Go on from `last`, in the basis that makes the information matrix there the identity."""
    basis = Basis.orthonormal(design, information_weights(design, family, last))
    level = last.level + inner(basis.shift - last.shift, last.slopes)
    last = Predictor(basis.shift, level, last.slopes)
    rows = _rows(design, family, basis.columns, linear_predictor(design, last))
    point, converged = maximise(family, rows, np.zeros(basis.transform.shape[:2]), _STEPS)
    change = Predictor.of(times(basis.transform, point), design.intercept)
    return Predictor(basis.shift, level + change.level, last.slopes + change.slopes), converged


def _safe_start(design: Design, family: Family, found: Predictor) -> Predictor:
    """`found`, or a constant where that fits better: the first round may have overflowed."""
    level = family.start(design.y).mean(axis=1)
    if design.offset is not None:
        level -= design.offset.max(axis=1)
    zeros = np.zeros(found.slopes.shape)
    constant = Predictor(zeros, level if design.intercept else np.zeros(design.size), zeros)
    weights = np.ones((1, design.n)) if design.weights is None else design.weights
    flat, fitted = (
        np.vecdot(family.deviance(linear_predictor(design, each), design.y), weights)
        for each in (constant, found)
    )
    better = np.flatnonzero(fitted < flat)
    return constant.put(better, found.take(better), design.size)


def _reasons(design: Design, family: Family) -> dict[int, str]:
    """Why each replicate that has no maximum has none."""
    reasons = dict(LeastSquares(replace(design, offset=None)).errors)
    for index in range(design.size):
        if index not in reasons and (reason := _reason(design.replicate(index), family)):
            reasons[index] = reason
    return reasons


def _reason(design: Design, family: Family) -> str | None:
    if design.offset is not None and (reason := not_finite("the offset", design.offset[0])):
        return reason
    if design.weights is not None:
        design = design.rows(design.weights[0] != 0)
    y = design.y[0]
    if not (valid := family.is_valid(y)).all():
        return f"{design.response} must be {family.outcomes}, but has the value {y[~valid][0]:g}"
    return SEPARATED if is_separated(family, design.X[0], y, design.intercept) else None
