"""Ease a failing case in one respect, and name the cause by how the error comes back."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fitgate.core.design import Design
from fitgate.oracle import causes
from fitgate.oracle.caller import Ask
from fitgate.oracle.causes import Cause
from fitgate.oracle.fresh import spread_of as spread_of
from fitgate.oracle.fresh import with_noise
from fitgate.oracle.onset import Growth, Onset, Turn, follows_a_power
from fitgate.oracle.rank_evidence import is_fit, lost_rank
from fitgate.oracle.row_evidence import depends_on_order
from fitgate.regression import LeastSquares
from fitgate_base.arrays import Floats

_FAR = 30
_COLLINEAR = 5
_ENLARGEMENT = 2.0**27
_CUTOFF, _RIDGE, _LOST = causes.RANK_CUTOFF, causes.REGULARISATION, causes.CANCELLATION
_CAPPED = causes.CLIPPING.advising(
    "It is exact up to some size of data, and ever more wrong beyond: remove the cap or floor."
)
_HALF_THE_DIGITS = 1e-6
_ABSORBED = _LOST.advising("Tiny numbers lose digits when added to one near 1: use log1p or expm1.")
_FADES = Cause(None, "The error fades as the numbers grow: look for a fixed tolerance or constant.")


@dataclass(frozen=True)
class Perturbation:
    """A rank cut-off and regularisation are named only if further evidence bears them out."""

    turn: Turn
    sudden: Cause
    """The cause if the error appears all at once."""
    smooth: Cause
    """If it grows steadily."""
    erratic: Cause
    """If it changes at random with the slightest change to the data."""
    decades: float = 4
    """By how many powers of ten the data is eased."""

    def diagnose(self, ask: Ask, fault: str) -> Cause | None:
        """None if easing the data this way does not help."""
        easy = ask(self.turn(1))
        if not easy.is_right_about(fault):
            return None
        # On data with an SD of exactly 1, many wrong formulas give the right value.
        noisy = with_noise(easy.case.kind, easy.case.design, np.random.default_rng(0))
        if any(wrong.name == fault and wrong.digits < 4 for wrong in ask(noisy).mismatches):
            return None
        onset = Onset(ask, self.turn, self.decades, fault)
        return self._cause(onset, fault) if onset.was_found else None

    def _cause(self, onset: Onset, fault: str) -> Cause | None:
        match growth := onset.growth:
            case Growth.OUT_OF_RANGE:
                return causes.OVERFLOW
            case Growth.STEEP:
                return (
                    self._why_steep(onset)
                    if fault == "coef" and fault in onset.past.faults
                    else None
                )
            case Growth.ERRATIC:
                # No one rounds to 16 decimals, but adding a tiny number to 1 does just that.
                tiny = _is_below(_HALF_THE_DIGITS, onset.edge.case.design)
                return _ABSORBED if tiny and self.erratic == causes.ROUNDING else self.erratic
            case Growth.JUMP:
                return _what_jumped(onset, fault) if self.sudden == _CUTOFF else self.sudden
        if self.smooth != _RIDGE:
            return self.smooth
        if growth is Growth.KINK:
            return (
                _RIDGE
                if _is_below(0.3, onset.edge.case.design) or self.erratic.tag == _LOST.tag
                else _CAPPED
            )
        only_rescaled = self.erratic == causes.ROUNDING
        if only_rescaled and onset.past.mismatches and not follows_a_power(onset.ask, onset.past):
            return causes.CONVERGENCE if fault == "coef" else _FADES
        return _RIDGE

    def _why_steep(self, onset: Onset) -> Cause:
        """Rounding errors can also grow fast, by chance or just before a cut-off."""
        if depends_on_order(onset.ask, onset.past.only("coef")):
            return self.erratic
        diverged = onset.error(onset.past) > 1e3
        return (not diverged and lost_rank(onset.past)) or causes.CONVERGENCE


Maker = Callable[[Design], Perturbation | None]
"""Gives None if the data is not hard in its respect."""


def _what_jumped(onset: Onset, fault: str) -> Cause:
    """A test of rank looks at the predictors alone, so y's scale makes no difference to it."""
    edge = onset.edge
    if not is_fit(edge):
        return causes.THRESHOLD
    for factor in (2.0**20, 2.0**-20):
        scaled = rescaled(edge.case.design, np.array(1.0), np.array(factor))(1)
        if onset.ask(scaled).is_right_about(fault):
            return causes.THRESHOLD
    if fault != "coef":
        return _CUTOFF
    return lost_rank(edge) or lost_rank(onset.start) or causes.THRESHOLD


def _is_below(spread: float, design: Design) -> bool:
    return bool(np.append(spread_of(design.X), spread_of(design.y)).min() < spread)


def _decades(*factors: Floats | float) -> float:
    return max(float(np.abs(np.log10(factor)).max(initial=1)) for factor in factors)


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
        yield Perturbation(turn, _CUTOFF, _RIDGE, causes.ROUNDING, _decades(_ENLARGEMENT))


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

    return Perturbation(turn, _CUTOFF, _RIDGE, _LOST, _decades(x_far, y_far))


def scale(design: Design) -> Perturbation | None:
    x_spread, y_spread = spread_of(design.X), spread_of(design.y)
    decades = np.log10(np.append(x_spread, y_spread))
    if np.abs(decades).max() < 1:
        return None
    turn = rescaled(design, 1 / x_spread, 1 / y_spread)
    # Digits lost where columns differ in size are a solver's doing, not a fixed decimal place's.
    uneven = len(decades) > 2 and np.ptp(decades[:-1]) > 2
    erratic = causes.CONDITIONING if uneven else causes.ROUNDING
    return Perturbation(turn, _CUTOFF, _RIDGE, erratic, _decades(x_spread, y_spread))


def collinearity(design: Design) -> Perturbation | None:
    if len(design.predictors) < 2 or design.n <= len(design.terms):
        return None
    centre, spread = design.X.mean(axis=1, keepdims=True), spread_of(design.X)
    _, sizes, axes = np.linalg.svd(((design.X - centre) / spread)[0], full_matrices=False)
    if not _COLLINEAR < sizes[0] / max(sizes[-1], 1e-300) < 1e14:
        return None

    def turn(t: float) -> Design:
        stretch = axes.T * (sizes[0] / sizes) ** t @ axes
        eased = design.with_columns(lambda X: ((X - centre) / spread) @ stretch * spread + centre)
        return eased if t else design

    advice = "Solve by QR or SVD: forming XᵀX squares the condition number."
    return Perturbation(turn, _CUTOFF, _RIDGE, _LOST.advising(advice), _decades(sizes[0] / sizes))


def noise(design: Design) -> Perturbation | None:
    fitted = LeastSquares(design).fitted if design.predicted is None else design.predicted
    residuals = design.y - fitted
    ratio = spread_of(design.y)[0, 0] / np.abs(residuals).mean()
    if not _FAR < ratio < 1e14:
        return None

    def turn(t: float) -> Design:
        return replace(design, y=fitted + residuals * ratio**t) if t else design

    advice = "Sum the squared residuals themselves, not a difference of large sums."
    return Perturbation(turn, causes.THRESHOLD, _RIDGE, _LOST.advising(advice), _decades(ratio))
