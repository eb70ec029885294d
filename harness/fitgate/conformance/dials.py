"""Ease a failing case in one respect, and see how the error comes back as it is made hard again.

A threshold switches on at once. An epsilon or a ridge bends the answer smoothly. Lost digits make
an error that changes at random with the slightest change to the data.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from fitgate.design import Design
from fitgate.judge.case import Ruling
from fitgate.judge.causes import Cause
from fitgate.judge.mismatch import Mismatch
from fitgate.regression import LeastSquares
from fitgate_base.arrays import Floats

Turn = Callable[[float], Design]
"""From the failing data at 0 to the easy data at 1."""
Ask = Callable[[Design], Ruling]
Diagnosis = tuple[Cause | None, str]

_BISECTIONS = 11
_SUDDEN = 0.02
"""An error of this share of the value, just past the point where it was right, is a jump."""
_FAR = 30
_ENLARGEMENT = 1e8


@dataclass(frozen=True)
class Dial:
    turn: Turn
    sudden: Cause
    smooth: Cause
    erratic: Cause
    advice: str = ""
    """For the erratic cause, in place of its usual advice."""

    def diagnose(self, ask: Ask, fault: str) -> Diagnosis | None:
        """None if easing the data this way does not help."""
        easy = ask(self.turn(1))
        if fault in easy.faults or (fault not in easy.judgement.digits and easy.faults):
            return None
        if easy.answers.failure or fault in easy.judgement.undecided:
            return None
        wrong, right, edge = 0.0, 1.0, ask(self.turn(0))
        for _ in range(_BISECTIONS):
            ruling = ask(self.turn(middle := (wrong + right) / 2))
            if ruling.faults:
                wrong, edge = middle, ruling
            else:
                right = middle
        first = edge.mismatches[0] if edge.mismatches else None
        if first is None or not np.isfinite(first.got):
            cause = self.erratic if first else self.sudden
        elif abs(first.got - first.right) > _SUDDEN * abs(first.right):
            cause = self.sudden
        else:
            cause = self.erratic if is_erratic(ask, edge.case.design, first) else self.smooth
        return cause, (self.advice if cause is self.erratic else "") or cause.advice


def is_erratic(ask: Ask, design: Design, wrong: Mismatch) -> bool:
    """Whether the relative error changes much when the data's scale changes by a thousandth."""
    errors = [(wrong.got - wrong.right) / wrong.size]
    for factor in (1.00071, 0.99913, 1.00137):
        scaled = partial(np.multiply, factor)
        ruling = ask(design.with_columns(scaled).with_outcome(scaled))
        if wrong.name not in ruling.answers.values:
            return False
        referee, at = ruling.case.referee, wrong.position or 0
        error = (ruling.answers.values[wrong.name] - referee.right(wrong.name)) / referee.size(
            wrong.name
        )
        errors.append(error.flat[at])
    return bool(np.ptp(errors) > 0.1 * np.abs(errors).max())


def towards_tidy(design: Design) -> Iterator[Dial]:
    """A dial for each respect in which the data is far from tidy."""
    if design.k is not None:
        yield from _for_neighbours(design)
        return
    cutoff, ridge, lost = Cause.RANK_CUTOFF, Cause.REGULARISATION, Cause.CANCELLATION
    if design.intercept and (turn := _nearer_the_origin(design)):
        yield Dial(turn, cutoff, ridge, lost)
    spreads = _spread(design.X), _spread(design.y)
    if any((np.abs(np.log(spread)) > np.log(_FAR / 3)).any() for spread in spreads):
        # Digits lost on large numbers are a solver's doing; on small ones, a fixed decimal place's.
        large = (
            min(spread.min(initial=np.inf) for spread in spreads) > 1 / _FAR
            or np.ptp(np.log(spreads[0])) > 3
            if design.predictors
            else False
        )
        yield Dial(
            _rescaled(design, 1 / spreads[0], 1 / spreads[1]),
            cutoff,
            ridge,
            cutoff if large else Cause.ROUNDING,
        )
    if turn := _less_collinear(design):
        advice = "Solve by QR or SVD: forming XᵀX squares the condition number."
        yield Dial(turn, cutoff, ridge, lost, advice)
    if turn := _noisier(design):
        advice = "Sum the squared residuals themselves, not a difference of large sums."
        yield Dial(turn, Cause.ROUNDING, ridge, lost, advice)


def enlarging(design: Design) -> Iterator[Dial]:
    """Larger numbers drown a fixed epsilon or a fixed number of decimals."""
    for x_factor, y_factor in ((_ENLARGEMENT, _ENLARGEMENT), (1, _ENLARGEMENT), (_ENLARGEMENT, 1)):
        turn = _rescaled(design, np.array(x_factor), np.array(y_factor))
        yield Dial(turn, Cause.RANK_CUTOFF, Cause.REGULARISATION, Cause.ROUNDING)


def _for_neighbours(design: Design) -> Iterator[Dial]:
    """A wrong neighbour is always a jump, so only what helps tells the cause."""
    if turn := _nearer_the_origin(design):
        yield Dial(turn, *[Cause.CANCELLATION] * 3, "Subtract the rows before squaring.")
    largest = _spread(design.X).max()
    if abs(np.log(largest)) > np.log(_FAR):
        yield Dial(_rescaled(design, 1 / largest, np.array(1)), *[Cause.WRONG_NEIGHBOURS] * 3)


def _spread(values: Floats) -> Floats:
    peak = np.abs(values).max(axis=1, keepdims=True)
    peak = np.where(peak > 0, peak, 1.0)
    spread = (values / peak).std(axis=1, keepdims=True) * peak
    return np.where(spread > 1e-14 * peak, spread, peak)


def _rescaled(design: Design, x_factor: Floats, y_factor: Floats) -> Turn:
    def turn(t: float) -> Design:
        return design.with_columns(lambda X: X * x_factor**t).with_outcome(
            lambda y: y * y_factor**t
        )

    return turn


def _nearer_the_origin(design: Design) -> Turn | None:
    def mover(values: Floats) -> Callable[[float, Floats], Floats]:
        mean = values.mean(axis=1, keepdims=True)
        distance = np.maximum(np.abs(mean) / _spread(values), 1)
        distances.append(distance.max(initial=1))
        return lambda t, moved: (moved - mean) + mean / distance**t if t else moved

    distances: list[float] = []
    move_x, move_y = mover(design.X), mover(design.y)
    if max(distances) < _FAR:
        return None
    return lambda t: design.with_columns(partial(move_x, t)).with_outcome(partial(move_y, t))


def _less_collinear(design: Design) -> Turn | None:
    if len(design.predictors) < 2 or design.n <= len(design.terms):
        return None
    centre, spread = design.X.mean(axis=1, keepdims=True), _spread(design.X)
    _, sizes, axes = np.linalg.svd(((design.X - centre) / spread)[0], full_matrices=False)
    if not _FAR < sizes[0] / max(sizes[-1], 1e-300) < 1e14:
        return None

    def turn(t: float) -> Design:
        stretch = axes.T * (sizes[0] / sizes) ** t @ axes
        eased = design.with_columns(lambda X: ((X - centre) / spread) @ stretch * spread + centre)
        return eased if t else design

    return turn


def _noisier(design: Design) -> Turn | None:
    fitted = LeastSquares(design).fitted if design.predicted is None else design.predicted
    residuals = design.y - fitted
    with np.errstate(all="ignore"):
        ratio = float(_spread(design.y)[0, 0] / np.abs(residuals).mean())
    if not _FAR < ratio < 1e14:
        return None
    return lambda t: replace(design, y=fitted + residuals * ratio**t) if t else design
