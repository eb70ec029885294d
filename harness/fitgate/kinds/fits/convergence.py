"""Evidence that a subject aims at the right answer and only stops before it gets there."""

import math
import re
from collections.abc import Callable

import numpy as np

from fitgate.core.design import Design
from fitgate.kinds.fits.experiments import (
    ask_for_coef,
    coef_of,
    factory_for,
    once_per_subject,
    orthogonal,
    referee_of,
    relative_error,
    with_coef,
)
from fitgate.oracle.caller import Caller
from fitgate.oracle.case import Evaluation
from fitgate.oracle.causes import Cause
from fitgate.oracle.diagnosis import Inquiry

CONVERGENCE = Cause("convergence", "Lower the solver's tolerance, or allow it more iterations.")

_SHAPES = ((30, 3), (12, 2), (41, 8), (8, 6), (16, 4), (100, 3), (5, 3), (33, 5))
_ORDINARY = ("tidy/", "options/", "precision/", "penalty/", "outcomes/", "size/wide")
_ROUNDING = 1e-9
_MARGIN = 3
_LOOSEST_RTOL = 0.1
_WARNING = re.compile(r"converge|iteration limit|max\w*[ _]iter", re.IGNORECASE)

StoppedEarly = Callable[[Caller, Evaluation], bool]
"""Whether the error in one answer is of the sort that more iterations would remove."""


def as_on_tidy_data(stopped_early: StoppedEarly, inquiry: Inquiry) -> Cause | None:
    """The error is of the size that the subject makes on tidy data, where it stops early."""
    answers = sorted(_tidy_answers(inquiry.caller), key=relative_error)
    usual = relative_error(answers[-1])
    if not relative_error(inquiry.evaluation) < min(30 * usual, max(3 * usual, 1e-2)):
        return None
    worst = [each for each in answers[-3:] if relative_error(each) > _ROUNDING]
    signs = sum(_warned(each) or stopped_early(inquiry.caller, each) for each in worst)
    return _cause(inquiry) if signs > len(worst) / 2 else None


def on_this_data(stopped_early: StoppedEarly, inquiry: Inquiry) -> Cause | None:
    own = with_coef(inquiry)
    # The coefficients themselves must be off, though perhaps by less than their tolerance.
    if not relative_error(inquiry.evaluation) / 100 < relative_error(own.only("coef")) < np.inf:
        return None
    return _cause(inquiry) if _warned(own) or stopped_early(inquiry.caller, own) else None


def linear_error(evaluation: Evaluation) -> float:
    """The typical error in the linear predictor, which recoding the columns leaves as it is."""
    coef, referee = coef_of(evaluation), referee_of(evaluation)
    if coef is None:
        return np.inf
    errors = referee.linear_predictor(coef) - referee.linear_predictor(referee.right("coef")[0])
    return float(np.sqrt(np.mean(errors**2)) / referee.linear_scale()[0])


def on_orthogonal_columns(caller: Caller, design: Design) -> float:
    """`linear_error` on the columns that are easiest for any solver."""
    return linear_error(ask_for_coef(caller, orthogonal(design)))


def _warned(evaluation: Evaluation) -> bool:
    return any(map(_WARNING.search, evaluation.answers.warnings))


@once_per_subject
def _tidy_answers(caller: Caller) -> list[Evaluation]:
    factory = factory_for(caller)
    designs = (factory.tidy(n, p, variation=i) for i, (n, p) in enumerate(_SHAPES * 2))
    return [ask_for_coef(caller, design) for design in designs]


@once_per_subject
def _worst_elsewhere(caller: Caller) -> float:
    """On the probes whose numbers are not hard, so that the --rtol suggested suits those too."""
    factory, errors = factory_for(caller), [0.0]
    for probe in caller.subject.kind.probes:
        if probe.id.startswith(_ORDINARY) and probe.needs in (None, *factory.abilities):
            ends = [(probe.ladder.steps[i],) for i in (0, -1)] if probe.ladder else [()]
            cases = (case for step in ends for case in probe.cases(factory, *step))
            errors += (relative_error(caller.put(case)) for case in cases if case.is_valid)
    return max(error for error in errors if error < _LOOSEST_RTOL / _MARGIN)


def _cause(inquiry: Inquiry) -> Cause:
    reached = max(relative_error(inquiry.evaluation), _worst_elsewhere(inquiry.caller))
    seen = f"It stops early, at a relative error of up to {reached:.1g}. {CONVERGENCE.advice}"
    if reached > _LOOSEST_RTOL:
        return CONVERGENCE.advising(seen)
    rtol = min(10.0 ** math.ceil(math.log10(_MARGIN * reached)), 2 * _LOOSEST_RTOL)
    return CONVERGENCE.advising(f"{seen} Or accept that with --rtol {rtol:.1g}.")
