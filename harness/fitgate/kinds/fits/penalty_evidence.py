"""Work out which penalty a subject applies, from the gradient of the loss at its coefficients.

At any penalised minimum, Σw·x·(y − mean) = l1·sign(b) + l2·b for each coefficient b that is not
zero. With more coefficients than unknowns, l1 and l2 can be solved for and then checked.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
lazy from scipy.optimize import nnls

from fitgate.kinds.fits.experiments import (
    ask_for_coef,
    coef_of,
    factory_for,
    once_per_subject,
    referee_of,
    with_coef,
)
from fitgate.kinds.fits.referee import terms_of, weights_of
from fitgate.oracle.caller import Caller
from fitgate.oracle.case import Evaluation
from fitgate.oracle.diagnosis import Inquiry
from fitgate_base.arrays import Floats

_UNEXPLAINED = 0.05
"""A penalty must explain all but this share of the gradient's error."""
_UNEXPLAINED_ELSEWHERE = 0.2
_SPREADS = np.array([0.6, 1.8, 1.0, 0.8, 1.4])
_CONTROLS = ((80, 0), (190, 1), (130, 2))
"""Rows, and which values of the kind's parameters."""


class Form(NamedTuple):
    """What a penalty falls on."""

    on_intercept: bool
    on_standardised: bool
    l1: bool
    l2: bool


_FORMS = sorted(
    (form for form in map(Form._make, product((False, True), repeat=4)) if form.l1 or form.l2),
    key=sum,
)


@dataclass(frozen=True)
class Measured:
    """The penalty that a subject applied to one data set."""

    evaluation: Evaluation
    l1: float
    l2: float
    unexplained: float


@dataclass(frozen=True)
class AppliedPenalty:
    form: Form
    controls: tuple[Measured, ...]


def applied_penalty(inquiry: Inquiry) -> AppliedPenalty | None:
    """The subject's penalty, if it is not the right one and that accounts for this failure."""
    found = _on_controls(inquiry.caller)
    own = found and _measure(with_coef(inquiry), found.form)
    return found if own and own.unexplained < _UNEXPLAINED_ELSEWHERE else None


@once_per_subject
def _on_controls(caller: Caller) -> AppliedPenalty | None:
    controls = list(_controls(caller))
    fits = []
    for form in _FORMS:
        measured = tuple(filter(None, (_measure(each, form) for each in controls)))
        if len(measured) == len(_CONTROLS):
            fits.append(
                (max(each.unexplained for each in measured), AppliedPenalty(form, measured))
            )
    least = min((unexplained for unexplained, _ in fits), default=1.0)
    # The simplest form that does about as well as any.
    return next((found for rest, found in fits if rest < min(_UNEXPLAINED, 3 * least + 1e-6)), None)


def _controls(caller: Caller) -> Iterator[Evaluation]:
    """Tidy data with a signal so strong that a lasso keeps nearly every column."""
    factory = factory_for(caller)
    for n, variation in _CONTROLS:
        design = factory.tidy(n, len(_SPREADS), variation=variation)
        design = design.with_columns(lambda X: X * _SPREADS)
        for _ in range(8):
            evaluation = ask_for_coef(caller, design)
            coef = coef_of(evaluation)
            if coef is None or np.mean(np.abs(coef[1:]) > 1e-3 * np.abs(coef[1:]).max()) > 0.7:
                break
            design = design.with_outcome(lambda y: 5 * y)
        yield evaluation


def _measure(evaluation: Evaluation, form: Form) -> Measured | None:
    if (coef := coef_of(evaluation)) is None:
        return None
    referee = referee_of(evaluation)
    design, first = referee.design, int(referee.design.intercept)
    residuals = design.y[0] - referee.mean(referee.linear_predictor(coef))
    gradient = terms_of(design).T @ (weights_of(design) * residuals)
    slopes = np.arange(len(coef)) >= first
    sizes = np.append(np.ones(first), design.X[0].std(axis=0)) if form.on_standardised else 1.0
    parts = np.column_stack([np.sign(coef) * sizes, coef * sizes**2])
    parts *= np.outer(slopes | form.on_intercept, [form.l1, form.l2])
    expected = np.column_stack([np.sign(coef), coef]) @ referee.penalty() * slopes
    active = ~slopes | (np.abs(coef) > 1e-6 * referee.scale("coef")[0])
    strengths, rest = _non_negative_fit(parts[active], gradient[active])
    error = np.linalg.norm((gradient - expected)[active])
    # Where the subject kept no column, its penalty shows only as an inequality.
    unexplained = rest / error if (active & slopes).any() or form.on_intercept else 0.0
    return Measured(
        evaluation, strengths[0], strengths[1], float(np.nan_to_num(unexplained, nan=1.0))
    )


def _non_negative_fit(parts: Floats, target: Floats) -> tuple[Floats, float]:
    if not (len(target) and np.isfinite(parts).all() and np.isfinite(target).all()):
        return np.zeros(2), np.inf
    strengths, rest = nnls(parts, target)
    return strengths, float(rest)
