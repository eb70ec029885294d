"""Why a nearest-neighbour prediction is wrong."""

from dataclasses import replace

import numpy as np

from fitgate.core.design import Design
from fitgate.oracle import causes, diagnosis, perturbations
from fitgate.oracle.causes import Cause
from fitgate.oracle.diagnosis import Inquiry
from fitgate.oracle.perturbations import Perturbation
from fitgate.oracle.row_evidence import value_like

WRONG_NEIGHBOURS = Cause("wrong-neighbours", "Take the k rows nearest in plain Euclidean distance.")

_MOST_ROWS_CODED = 45
"""Each row gets a binary digit of the outcome, and a float has 53."""


def _offset(design: Design) -> Perturbation | None:
    # A wrong neighbour is always a jump, so how the error grows tells nothing.
    lost = causes.CANCELLATION.advising("Subtract the rows before squaring.")
    usual = perturbations.offset(design)
    return usual and Perturbation(usual.turn, lost, lost, lost)


def _scale(design: Design) -> Perturbation | None:
    # Scaling one column alone would change who is a neighbour.
    x_spread = perturbations.spread_of(design.X).max(keepdims=True)
    y_spread = perturbations.spread_of(design.y)
    turn = perturbations.rescaled(design, 1 / x_spread, 1 / y_spread)
    if abs(np.log10(x_spread.item())) >= 1:
        return Perturbation(turn, WRONG_NEIGHBOURS, WRONG_NEIGHBOURS, WRONG_NEIGHBOURS)
    if abs(np.log10(y_spread.item())) >= 1:
        return Perturbation(turn, causes.RANK_CUTOFF, causes.REGULARISATION, causes.ROUNDING)
    return None


def _hard_numbers(inquiry: Inquiry) -> Cause | None:
    return diagnosis.hard_numbers(inquiry, (_offset, _scale))


def _wrong_rows(inquiry: Inquiry) -> Cause | None:
    """With yⱼ = 2ʲ, a plain mean spells out in binary which rows went into it."""
    design, wrong = inquiry.design, inquiry.wrong
    if design.X_test is None or wrong.position is None:
        return None
    distances = np.linalg.norm(design.X[0] - design.X_test[0, wrong.position], axis=1)
    nearest = np.argsort(distances, kind="stable")[:_MOST_ROWS_CODED]
    y = np.zeros(design.y.shape)
    y[0, nearest] = 2.0 ** np.arange(len(nearest))[::-1]
    coded = inquiry.ask(replace(design, y=y))
    mean, uncoded = value_like(coded, wrong), design.n - len(nearest)
    if wrong.name not in coded.faults or not 0 <= mean < 2**53:
        return None
    for count in range(1, design.n + 1):
        total = round(mean * count)
        is_whole = abs(mean * count - total) <= 1e-14 * total
        if is_whole and count - uncoded <= total.bit_count() <= count:
            return WRONG_NEIGHBOURS
    return None


STEPS = (
    diagnosis.missing_values,
    diagnosis.input_format,
    diagnosis.known_mistake,
    _hard_numbers,
    diagnosis.changed_inputs,
    diagnosis.single_precision,
    _wrong_rows,
    diagnosis.small_numbers,
    diagnosis.small_error,
)
