"""Mistakes and experiments that suit any formula."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from fitgate.oracle import causes, diagnosis
from fitgate.oracle.causes import Cause
from fitgate.oracle.diagnosis import Inquiry
from fitgate.oracle.mistakes import IN_ARITHMETIC, Clue, Mistake

SIGN = Cause("sign", "An absolute value or a sign is missing, or in the wrong place.")

_DIVISORS = causes.DEGREES_OF_FREEDOM.advising("Check each divisor: n and n − 1 are mixed up.")
_HUGE = 1e30


def _swapped(clue: Clue) -> Iterator[Any]:
    design = clue.design
    if design.predicted is not None:
        yield clue.at_position(clue.right_if(y=design.predicted, predicted=design.y))
    elif len(design.predictors) == 1:
        yield clue.at_position(clue.right_if(y=design.X[:, :, 0], X=design.y[:, :, None]))


def _other_divisor(clue: Clue) -> Iterator[Any]:
    for ratio in clue.count_ratios:
        yield from (clue.wrong.right * ratio**power for power in (1, 0.5, 1.5))


def _weights_left_out(clue: Clue) -> Iterator[Any]:
    if (weights := clue.design.weights) is not None:
        for other in (None, weights**2, np.sqrt(weights)):
            yield clue.at_position(clue.right_if(weights=other))


def overflow(inquiry: Inquiry) -> Cause | None:
    """The subject warned of an overflow, or gave 0, NaN or infinity on numbers near the limits."""
    wrong, design = inquiry.wrong, inquiry.design
    if (wrong.got and np.isfinite(wrong.got)) or inquiry.mended_in_plain_format():
        return None
    if any("overflow" in warning for warning in inquiry.evaluation.answers.warnings):
        return causes.OVERFLOW
    peak = max(np.abs(design.y).max(), np.abs(design.X).max(initial=0))
    if 1 / _HUGE < peak < _HUGE or not peak:
        return None
    ordinary = design.with_columns(lambda X: X / peak).with_outcome(lambda y: y / peak)
    return causes.OVERFLOW if inquiry.ask(ordinary).is_right_about(inquiry.fault) else None


OF_ANY_FORMULA = (
    Mistake(causes.SWAPPED_ARGUMENTS, _swapped),
    Mistake(SIGN, lambda clue: [-clue.wrong.right]),
    Mistake(causes.WEIGHTS, _weights_left_out),
    Mistake(_DIVISORS, _other_divisor),
    *IN_ARITHMETIC,
)
STEPS = tuple(
    step
    for step in diagnosis.usual_steps(first=[overflow, diagnosis.constant_outcome])
    # Many a wrong formula is right on centred data, where its value is zero.
    if step is not diagnosis.intercept
)
