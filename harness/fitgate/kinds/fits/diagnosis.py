"""The experiments that look for the cause of a wrong penalised fit or GLM."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from fitgate.core.design import Design
from fitgate.kinds.fits import convergence
from fitgate.kinds.fits.experiments import (
    ask_for_coef,
    coef_of,
    orthogonal,
    referee_of,
    relative_error,
    standardised,
    with_coef,
)
from fitgate.kinds.fits.referee import FitReferee, weights_of
from fitgate.oracle import causes, diagnosis
from fitgate.oracle.causes import Cause
from fitgate.oracle.convergence import unrepeatable
from fitgate.oracle.diagnosis import Inquiry, Step

Formula = Callable[[FitReferee, str], Iterable[tuple[Cause, Any]]]
"""For one quantity: each cause, with all the values that the quantity would then have."""

_UNEXPLAINED = 0.02
_FAR = 30
_DIRECT = 1e-11
"""A relative error below this is rounding: the solver did not stop early."""


def steps(
    penalty: Step,
    formulas: Sequence[Formula],
    stopped_early: convergence.StoppedEarly,
    own: Sequence[Step] = (),
) -> tuple[Step, ...]:
    """Not the usual steps: they rescale y, which changes a penalty's effect or is invalid."""
    return (
        diagnosis.missing_values,
        unrepeatable,
        diagnosis.input_format,
        _matching((*formulas, _wrong_coefficients)),
        penalty,
        diagnosis.known_mistake,
        diagnosis.changed_inputs,
        partial(convergence.as_on_tidy_data, stopped_early),
        *own,
        _options,
        _ignored_rows,
        _hard_columns,
        partial(convergence.on_this_data, stopped_early),
    )


def _matching(formulas: Sequence[Formula]) -> Step:
    """An iterative solver only comes near what its formula gives, so most of the error will do."""

    def step(inquiry: Inquiry) -> Cause | None:
        referee, name = referee_of(inquiry.evaluation), inquiry.fault
        got, size = inquiry.evaluation.answers.values[name][0], referee.size(name)[0]
        error = np.max(np.abs(got - referee.right(name)[0]) / size)
        for cause, values in (each for formula in formulas for each in formula(referee, name)):
            if np.max(np.abs(got - values) / size) < _UNEXPLAINED * error < np.inf:
                return cause
        return None

    return step


def _wrong_coefficients(referee: FitReferee, name: str) -> Iterator[tuple[Cause, Any]]:
    design = referee.design
    if name != "coef" or not design.intercept or _is_hard(design):
        return
    coef = referee.right("coef")[0]
    yield causes.SWAPPED_ARGUMENTS.advising("Return the intercept first."), np.roll(coef, -1)
    through_zero = referee.on(replace(design, intercept=False)).right("coef")[0]
    yield causes.INTERCEPT.advising("Fit an intercept."), np.append(0.0, through_zero)
    means = np.average(design.X[0], axis=0, weights=weights_of(design))
    advice = "Subtract the columns' means times their slopes from the intercept."
    yield causes.INTERCEPT.advising(advice), np.append(coef[0] + means @ coef[1:], coef[1:])


def helps(inquiry: Inquiry, design: Design) -> bool:
    """Whether the error all but goes. A solver's precision varies by chance, so less is no sign."""
    evaluation = inquiry.ask(design)
    answered = inquiry.fault in evaluation.answers.values and not evaluation.answers.failure
    before = min(relative_error(inquiry.evaluation), 1.0)
    enough = before / (10 if evaluation.is_right_about(inquiry.fault) else 100)
    return answered and not referee_of(evaluation).errors and relative_error(evaluation) < enough


def _options(inquiry: Inquiry) -> Cause | None:
    design = inquiry.design
    if design.weights is not None and helps(inquiry, replace(design, weights=None)):
        scaled = replace(design, weights=design.weights / design.weights.mean())
        if helps(inquiry, scaled):
            return causes.WEIGHTS.advising("It is right only once the weights have a mean of 1.")
        return causes.WEIGHTS
    if design.intercept or _is_hard(design):
        return None
    gross = relative_error(inquiry.evaluation) > 1e-2
    return causes.INTERCEPT if gross and helps(inquiry, replace(design, intercept=True)) else None


def _ignored_rows(inquiry: Inquiry) -> Cause | None:
    """Moving one row changes nothing, while moving another does."""
    design, coef = inquiry.design, coef_of(with_coef(inquiry))
    if coef is None or _is_hard(design):
        return None
    counted, unmoved = np.flatnonzero(weights_of(design)), []
    for row in counted[[0, len(counted) // 2, -1]]:
        X = design.X.copy()
        X[0, row] += design.X[0].std(axis=0)
        moved = ask_for_coef(inquiry.caller, replace(design, X=X))
        right = referee_of(moved).right("coef"), referee_of(inquiry.evaluation).right("coef")
        if (after := coef_of(moved)) is not None and not np.array_equal(*right):
            unmoved.append(np.array_equal(after, coef) and coef[1:].any())
    return causes.DROPPED_ROWS if any(unmoved) and not all(unmoved) else None


def _is_hard(design: Design) -> bool:
    return any(_easings(design))


def _easings(design: Design) -> Iterator[tuple[str, Design]]:
    """One for each respect in which the columns are hard."""
    centre, spread = design.X.mean(axis=1, keepdims=True), design.X.std(axis=1, keepdims=True)
    varies = spread > 1e-14 * np.abs(centre)
    if design.intercept and (np.abs(centre) > _FAR * spread)[varies].any():
        yield "centred", design.with_columns(lambda X: X - centre)
    if (np.abs(np.log(spread[varies])) > np.log(_FAR)).any():
        yield "standardised", standardised(design)
    if design.n > len(design.terms) and _FAR < np.linalg.cond(standardised(design).X[0]) < 1e9:
        yield "uncorrelated", orthogonal(design)


def _hard_columns(inquiry: Inquiry) -> Cause | None:
    design = inquiry.design
    for words, eased in _easings(design):
        if words != "centred":
            eased = inquiry.case.kind.domain.convert(eased, np.random.default_rng(0))
        if not helps(inquiry, eased):
            continue
        if words != "standardised" and relative_error(inquiry.ask(eased)) < _DIRECT:
            return _lost_digits(inquiry, words)
        return _conditioning(words)
    y_mean = design.y.mean()
    far = design.intercept and abs(y_mean) > _FAR * design.y.std() > 0
    if far and helps(inquiry, design.with_outcome(lambda y: y - y_mean)):
        advice = "It does far better with y centred. Subtract its mean first."
        return causes.CONDITIONING.advising(advice)
    return None


def _conditioning(words: str) -> Cause:
    return causes.CONDITIONING.advising(
        f"It does far better on the same data with {words} columns. "
        "Solve in those, and convert the coefficients back."
    )


def _lost_digits(inquiry: Inquiry, words: str) -> Cause:
    """For a solver that reaches full precision on easy columns."""
    conditioning = _conditioning(words)
    own = with_coef(inquiry)
    # Rounding errors change with the order of the rows. A cutoff or an early stop does not.
    shuffled = inquiry.design.rows(np.random.default_rng(0).permutation(inquiry.design.n))
    one, other = coef_of(own), coef_of(ask_for_coef(inquiry.caller, shuffled))
    if one is None or other is None:
        return conditioning
    error = np.abs(one - referee_of(own).right("coef")[0])
    if not (np.abs(one - other) > 0.05 * error).any():
        return conditioning
    if words == "centred":
        return causes.CANCELLATION
    return causes.CANCELLATION.advising("Solve by QR or SVD: XᵀX squares the condition number.")
