"""Why a nearest-neighbour prediction is wrong."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from fitgate.core.design import Design
from fitgate.oracle import causes, convergence, diagnosis, perturbations
from fitgate.oracle.causes import Cause
from fitgate.oracle.diagnosis import Inquiry
from fitgate.oracle.perturbations import Perturbation
from fitgate.oracle.row_evidence import value_like
from fitgate_base.arrays import Floats

WRONG_NEIGHBOURS = Cause("wrong-neighbours", "Take the k rows nearest in plain Euclidean distance.")

_MOST_ROWS_CODED = 45
"""Each row gets a binary digit of the outcome, and a float has 53."""

_Average = Callable[[Floats, Floats], Any]
"""Of the nearest rows' outcomes, given their distances."""
_AVERAGES: Mapping[str, _Average] = {
    "the median of the k nearest outcomes": lambda y, d: np.median(y),
    "the largest of the k nearest outcomes": lambda y, d: y.max(),
    "the smallest of the k nearest outcomes": lambda y, d: y.min(),
    "the midpoint of the range of the k nearest outcomes": lambda y, d: (y.min() + y.max()) / 2,
    "the k nearest outcomes weighted by 1 / distance": lambda y, d: y @ (1 / d) / (1 / d).sum(),
    "the k nearest outcomes weighted by 1 / distance²": lambda y, d: y @ d**-2 / (d**-2).sum(),
    "the k nearest outcomes weighted by distance": lambda y, d: y @ d / d.sum(),
}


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
        return Perturbation(turn, causes.THRESHOLD, causes.REGULARISATION, causes.ROUNDING)
    return None


def _hard_numbers(inquiry: Inquiry) -> Cause | None:
    return diagnosis.hard_numbers(inquiry, (_offset, _scale))


def _another_average(inquiry: Inquiry) -> Cause | None:
    """The rows are the right ones, but their outcomes are combined in some other way."""
    for words, average in _AVERAGES.items():
        if inquiry.holds_on_fresh_data(partial(_gives, average)):
            return Cause(None, f"Each prediction is {words}, not their plain mean.")
    # A value that is always a multiple of the right one, say, has the right rows too.
    relation = inquiry.relation
    return causes.UNKNOWN if relation and relation.uses_right_value else None


def _gives(average: _Average, inquiry: Inquiry) -> bool:
    design = inquiry.design
    if design.X_test is None or inquiry.fault != "predictions":
        return False
    got = inquiry.evaluation.values["predictions"][0]
    distances = np.linalg.norm(design.X[0] - design.X_test[0, inquiry.wrong.position or 0], axis=1)
    nearest = np.argsort(distances, kind="stable")[: int(design.params["k"])]
    expected = average(design.y[0, nearest], distances[nearest])
    return bool(np.isclose(got[inquiry.wrong.position or 0], expected, rtol=1e-6, atol=0))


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
            return inquiry.described(WRONG_NEIGHBOURS)
    return None


STEPS = (
    diagnosis.missing_values,
    diagnosis.input_format,
    convergence.unrepeatable,
    diagnosis.known_mistake,
    _hard_numbers,
    diagnosis.changed_inputs,
    diagnosis.single_precision,
    _another_average,
    _wrong_rows,
    diagnosis.small_numbers,
    diagnosis.small_error,
)
