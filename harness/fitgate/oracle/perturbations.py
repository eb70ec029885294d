"""Ease a failing case in one respect, and see how the error comes back as it is made hard again.

A threshold switches on at once. An epsilon or a ridge bends the answer smoothly. Lost digits make
an error that changes at random with the slightest change to the data.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fitgate.core.design import Design
from fitgate.oracle import causes
from fitgate.oracle.caller import Ask
from fitgate.oracle.case import Evaluation
from fitgate.oracle.causes import Cause
from fitgate.regression import LeastSquares
from fitgate_base.arrays import Floats

Turn = Callable[[float], Design]
"""From the failing data at 0 to the easy data at 1."""

_BISECTIONS = 11
_SUDDEN = 0.02
"""An error of this share of the value, just past the point where it was right, is a jump."""
_PAST_THE_EDGE = 1 / 32
_FAR = 30
_ENLARGEMENT = 2.0**27
_CUTOFF, _RIDGE, _LOST = causes.RANK_CUTOFF, causes.REGULARISATION, causes.CANCELLATION


@dataclass(frozen=True)
class Perturbation:
    turn: Turn
    sudden: Cause
    """The cause if the error appears all at once."""
    smooth: Cause
    """If it grows steadily."""
    erratic: Cause
    """If it changes at random with the slightest change to the data."""

    def diagnose(self, ask: Ask, fault: str) -> Cause | None:
        """None if easing the data this way does not help."""
        easy = ask(self.turn(1))
        if not easy.is_right_about(fault):
            return None
        wrong, right, edge = 0.0, 1.0, ask(self.turn(0))
        for _ in range(_BISECTIONS):
            evaluation = ask(self.turn(middle := (wrong + right) / 2))
            if evaluation.faults:
                wrong, edge = middle, evaluation
            else:
                right = middle
        first = edge.mismatches[0] if edge.mismatches else None
        if first is None or not np.isfinite(first.got):
            cause = self.erratic if first else self.sudden
        elif abs(first.got - first.right) > _SUDDEN * max(abs(first.right), 1e-3 * first.size):
            cause = self.sudden
        else:
            # At the very edge, a floor such as max(x, 1e-10) looks erratic too.
            past = ask(self.turn(max(wrong - _PAST_THE_EDGE, 0)))
            cause = (
                self.erratic if is_erratic(ask, past if past.mismatches else edge) else self.smooth
            )
        return cause


Maker = Callable[[Design], Perturbation | None]
"""Gives None if the data is not hard in its respect."""


def is_erratic(ask: Ask, failed: Evaluation) -> bool:
    """Whether the relative error changes much when the data's scale changes by a thousandth."""
    design, wrong, errors = failed.case.design, failed.mismatches[0], []
    for factor in (1, 1.00071, 0.99913, 1.00137):
        evaluation = ask(rescaled(design, np.array(factor**2), np.array(factor))(1))
        if wrong.name not in evaluation.answers.values:
            return False
        referee, at = evaluation.case.referee, wrong.position or 0
        error = (evaluation.answers.values[wrong.name] - referee.right(wrong.name)) / referee.size(
            wrong.name
        )
        errors.append(error.flat[at])
    return bool(np.ptp(errors) > 0.1 * np.abs(errors).max())


def in_turn(design: Design, makers: Sequence[Maker]) -> Iterator[Perturbation]:
    """One for each respect in which the data is hard. Each starts where the last ends."""
    for make in makers:
        if perturbation := make(design):
            yield perturbation
            design = perturbation.turn(1)


def enlarging(design: Design) -> Iterator[Perturbation]:
    """Larger numbers drown a fixed epsilon or a fixed number of decimals."""
    for x_factor, y_factor in ((_ENLARGEMENT, _ENLARGEMENT), (1, _ENLARGEMENT), (_ENLARGEMENT, 1)):
        turn = rescaled(design, np.array(x_factor), np.array(y_factor))
        yield Perturbation(turn, _CUTOFF, _RIDGE, causes.ROUNDING)


def spread_of(values: Floats) -> Floats:
    peak = np.abs(values).max(axis=1, keepdims=True)
    peak = np.where(peak > 0, peak, 1.0)
    spread = (values / peak).std(axis=1, keepdims=True) * peak
    return np.where(spread > 1e-14 * peak, spread, peak)


def rescaled(design: Design, x_factor: Floats, y_factor: Floats) -> Turn:
    def turn(t: float) -> Design:
        return design.with_columns(lambda X: X * x_factor**t).with_outcome(
            lambda y: y * y_factor**t
        )

    return turn


def offset(design: Design) -> Perturbation | None:
    x_mean, y_mean = design.X.mean(axis=1, keepdims=True), design.y.mean(axis=1, keepdims=True)
    x_far = np.maximum(np.abs(x_mean) / spread_of(design.X), 1)
    y_far = np.maximum(np.abs(y_mean) / spread_of(design.y), 1)
    if not design.intercept or max(x_far.max(initial=1), y_far.max()) < _FAR:
        return None

    def turn(t: float) -> Design:
        moved = design.with_columns(lambda X: (X - x_mean) + x_mean / x_far**t)
        return moved.with_outcome(lambda y: (y - y_mean) + y_mean / y_far**t) if t else design

    return Perturbation(turn, _CUTOFF, _RIDGE, _LOST)


def scale(design: Design) -> Perturbation | None:
    x_spread, y_spread = spread_of(design.X), spread_of(design.y)
    decades = np.log10(np.append(x_spread, y_spread))
    if np.abs(decades).max() < 1:
        return None
    turn = rescaled(design, 1 / x_spread, 1 / y_spread)
    # Digits lost where columns differ in size are a solver's doing, not a fixed decimal place's.
    uneven = len(decades) > 2 and np.ptp(decades[:-1]) > 2
    return Perturbation(turn, _CUTOFF, _RIDGE, _CUTOFF if uneven else causes.ROUNDING)


def collinearity(design: Design) -> Perturbation | None:
    if len(design.predictors) < 2 or design.n <= len(design.terms):
        return None
    centre, spread = design.X.mean(axis=1, keepdims=True), spread_of(design.X)
    _, sizes, axes = np.linalg.svd(((design.X - centre) / spread)[0], full_matrices=False)
    if not _FAR < sizes[0] / max(sizes[-1], 1e-300) < 1e14:
        return None

    def turn(t: float) -> Design:
        stretch = axes.T * (sizes[0] / sizes) ** t @ axes
        eased = design.with_columns(lambda X: ((X - centre) / spread) @ stretch * spread + centre)
        return eased if t else design

    advice = "Solve by QR or SVD: forming XᵀX squares the condition number."
    return Perturbation(turn, _CUTOFF, _RIDGE, _LOST.advising(advice))


def noise(design: Design) -> Perturbation | None:
    fitted = LeastSquares(design).fitted if design.predicted is None else design.predicted
    residuals = design.y - fitted
    ratio = spread_of(design.y)[0, 0] / np.abs(residuals).mean()
    if not _FAR < ratio < 1e14:
        return None

    def turn(t: float) -> Design:
        return replace(design, y=fitted + residuals * ratio**t) if t else design

    advice = "Sum the squared residuals themselves, not a difference of large sums."
    return Perturbation(turn, causes.ROUNDING, _RIDGE, _LOST.advising(advice))
