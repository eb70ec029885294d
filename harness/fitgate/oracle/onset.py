"""Find where an error begins on the way from easy data to hard, and how it begins.

A threshold switches on at once. An epsilon or a ridge bends the answer smoothly. Lost digits make
an error that changes at random with the slightest change to the data. An iterative solver's error
grows exponentially.
"""

from collections.abc import Callable
from enum import Enum, auto
from functools import cached_property, partial

import numpy as np

from fitgate.core.design import Design
from fitgate.oracle.caller import Ask
from fitgate.oracle.case import Evaluation
from fitgate.oracle.fresh import spread_of

Turn = Callable[[float], Design]
"""From the failing data at 0 to the easy data at 1."""

_RESOLUTION = 0.004
_PAST = 0.1
"""Both in decades of whatever makes the data hard."""
_MORE_BISECTIONS = 6
_FAR_MORE = 100
_DIVERGED = 1e6
_EXTREME_DECADES = 35
"""No one sets a threshold so far out, so an error that begins there is overflow or underflow."""


class Growth(Enum):
    OUT_OF_RANGE = auto()
    STEEP = auto()
    """Faster than any low power, or without bound."""
    ERRATIC = auto()
    JUMP = auto()
    KINK = auto()
    """Exactly right up to a point, and more and more wrong from there."""
    SMOOTH = auto()


class Onset:
    """The last right answer, the first wrong one, and one a little further on."""

    def __init__(self, ask: Ask, turn: Turn, decades: float, fault: str) -> None:
        self.ask, self._turn, self._decades, self._fault = ask, turn, decades, fault
        self._wrong, self._right = 0.0, 1.0
        self.start = self.edge = ask(turn(0))
        self.before: Evaluation | None = None
        while (self._right - self._wrong) * decades > _RESOLUTION:
            self._bisect()
        # A solver that diverges goes from right to infinite within a very short stretch.
        for _ in range(_MORE_BISECTIONS if np.isinf(self.error(self.edge)) else 0):
            self._bisect()

    @cached_property
    def past(self) -> Evaluation:
        return self.ask(self._turn(self._wrong - _PAST / self._decades))

    @property
    def was_found(self) -> bool:
        return self._fault in self.edge.faults and self._fault in self.edge.values

    @property
    def growth(self) -> Growth:
        if _is_extreme(self.edge.case.design):
            return Growth.OUT_OF_RANGE
        before = self.error(self.before) if self.before else 0.0
        edge, past = self.error(self.edge), self.error(self.past)
        gradual = before > edge / _FAR_MORE
        if np.isinf(edge) and any("overflow" in words for words in self.edge.answers.warnings):
            return Growth.OUT_OF_RANGE
        if past > _FAR_MORE * edge and (gradual or (self._fault == "coef" and past > _DIVERGED)):
            return Growth.STEEP
        # Only rounding errors go away again as the data gets harder.
        if self.past.is_right_about(self._fault) or self._is_erratic_past_the_edge():
            return Growth.ERRATIC
        if gradual:
            return Growth.SMOOTH if past > edge else Growth.ERRATIC
        return Growth.KINK if 3 * edge < past < np.inf else Growth.JUMP

    def _is_erratic_past_the_edge(self) -> bool:
        return self._fault in self.past.faults and is_erratic(self.ask, self.past.only(self._fault))

    def error(self, evaluation: Evaluation) -> float:
        return relative_error(evaluation, self._fault)

    def _bisect(self) -> None:
        evaluation = self.ask(self._turn(middle := (self._wrong + self._right) / 2))
        if self._fault in evaluation.faults:
            self._wrong, self.edge = middle, evaluation
        else:
            self._right, self.before = middle, evaluation


def relative_error(evaluation: Evaluation, name: str) -> float:
    """The largest in the quantity. It is infinite for a NaN, and zero if there is no answer."""
    got, referee = evaluation.values.get(name), evaluation.case.referee
    if got is None or got.shape != referee.right(name).shape:
        return 0.0
    right = referee.right(name)
    errors = (np.abs(got - right) / referee.size(name))[np.isfinite(right) & (got != right)]
    return float(np.where(np.isnan(errors), np.inf, errors).max(initial=0))


def is_erratic(ask: Ask, failed: Evaluation) -> bool:
    """Whether the relative error changes much when the data's scale changes by a thousandth."""
    errors = [_error_when_scaled(ask, failed, f**2, f) for f in (1, 1.00071, 0.99913, 1.00137)]
    if len(set(np.isfinite(errors))) > 1:
        return True
    return bool(np.ptp(errors) > 0.1 * np.abs(errors).max())


def follows_a_power(ask: Ask, failed: Evaluation) -> bool:
    """Whether the error is a power of y's scale. A solver's stopping rule makes it go in steps."""
    errors = np.abs([_error_when_scaled(ask, failed, 1, 0.83**step) for step in range(4)])
    return not np.abs(np.diff(np.log(errors), 2)).max() > 1e-3


def _error_when_scaled(ask: Ask, failed: Evaluation, x_factor: float, y_factor: float) -> float:
    """Relative and signed, at the number that was worst in `failed`."""
    design, wrong = failed.case.design, failed.mismatches[0]
    scaled = design.with_columns(partial(np.multiply, x_factor))
    evaluation = ask(scaled.with_outcome(partial(np.multiply, y_factor)))
    got, referee = evaluation.answers.values.get(wrong.name), evaluation.case.referee
    if got is None or got.shape != referee.right(wrong.name).shape:
        return np.nan
    errors = (got - referee.right(wrong.name)) / referee.size(wrong.name)
    return float(errors.flat[wrong.position or 0])


def _is_extreme(design: Design) -> bool:
    spreads = np.append(spread_of(design.X), spread_of(design.y))
    return bool(np.abs(np.log10(spreads)).max() > _EXTREME_DECADES)
