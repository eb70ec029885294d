"""Evidence that a subject aims at the right answer and only stops before it gets there."""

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
from fitgate.oracle.causes import CONVERGENCE, Cause
from fitgate.oracle.diagnosis import Inquiry

_SHAPES = ((30, 3), (12, 2), (41, 8), (8, 6), (16, 4), (100, 3), (5, 3), (33, 5))
_ORDINARY = ("tidy/", "options/", "precision/", "penalty/", "outcomes/", "size/wide")
_ROUNDING = 1e-9
_MARGIN = 5
_LOOSEST_RTOL = 0.1
_WARNING = re.compile(r"converge|iteration limit|max\w*[ _]iter", re.IGNORECASE)

StoppedEarly = Callable[[Caller, Evaluation], bool]
"""Whether the error in one answer is of the sort that more iterations would remove."""


def as_on_tidy_data(stopped_early: StoppedEarly, inquiry: Inquiry) -> Cause | None:
    """The subject stops early on tidy data, and this error is no larger than its usual ones."""
    caller = inquiry.caller
    worst = sorted(_tidy_answers(caller), key=relative_error)[-3:]
    worst = [each for each in worst if relative_error(each) > _ROUNDING]
    if not worst or not _follows_from_coefficients(inquiry):
        return None
    if sum(_warned(each) or stopped_early(caller, each) for each in worst) <= len(worst) / 2:
        return None
    # Options are left out, since a subject may mishandle one of those as well.
    plain = [each.only("coef") for each in _ordinary_answers(caller) if _has_no_options(each)]
    usual = max(map(relative_error, [*worst, *plain]))
    return _cause(inquiry) if relative_error(inquiry.evaluation) < _MARGIN * usual else None


def on_this_data(stopped_early: StoppedEarly, inquiry: Inquiry) -> Cause | None:
    if not _follows_from_coefficients(inquiry):
        return None
    own = with_coef(inquiry)
    return _cause(inquiry) if _warned(own) or stopped_early(inquiry.caller, own) else None


def _follows_from_coefficients(inquiry: Inquiry) -> bool:
    """They must be off themselves, though perhaps by less than their tolerance."""
    error = relative_error(with_coef(inquiry).only("coef"))
    return relative_error(inquiry.evaluation) / 100 < error < np.inf


def _has_no_options(evaluation: Evaluation) -> bool:
    design = evaluation.case.design
    return design.intercept and design.weights is None and design.offset is None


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
def _ordinary_answers(caller: Caller) -> list[Evaluation]:
    """To the probes whose numbers are not hard, where an --rtol could accept them."""
    factory, answers = factory_for(caller), list[Evaluation]()
    for probe in caller.subject.kind.probes:
        if probe.id.startswith(_ORDINARY) and probe.needs in (None, *factory.abilities):
            ends = [(probe.ladder.steps[i],) for i in (0, -1)] if probe.ladder else [()]
            cases = (case for step in ends for case in probe.cases(factory, *step))
            answers += (caller.put(case) for case in cases if case.is_valid)
    return [each for each in answers if relative_error(each) < _LOOSEST_RTOL / 3]


@once_per_subject
def _worst_ordinary_error(caller: Caller) -> float:
    return max(map(relative_error, _ordinary_answers(caller)), default=0.0)


def _cause(inquiry: Inquiry) -> Cause:
    reached = max(relative_error(inquiry.evaluation), _worst_ordinary_error(inquiry.caller))
    seen = f"On the probes it stops early, at a relative error of up to {reached:.1g}."
    advice = f"{seen} Lower the solver's tolerance, or allow it more iterations."
    if reached > _LOOSEST_RTOL:
        return CONVERGENCE.advising(advice)
    # The margin is for data of the same sort that was not tried here.
    return CONVERGENCE.advising(f"{advice} Or accept that with --rtol {_MARGIN * reached:.1g}.")
