"""The experiments that look for the cause of a wrong logistic or Poisson fit."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fitgate.kinds.fits.convergence import linear_error, on_orthogonal_columns
from fitgate.kinds.fits.diagnosis import helps, steps
from fitgate.kinds.fits.experiments import coef_of, referee_of
from fitgate.kinds.fits.glm.mistakes import CLIPPED, FLOORS, OFFSET, clipped, wrong_formulas
from fitgate.kinds.fits.glm.referee import GlmReferee, LogisticReferee
from fitgate.kinds.fits.penalty_evidence import applied_penalty
from fitgate.kinds.fits.referee import terms_of, weights_of
from fitgate.oracle import causes
from fitgate.oracle.caller import Caller
from fitgate.oracle.case import Evaluation
from fitgate.oracle.causes import Cause
from fitgate.oracle.diagnosis import Inquiry
from fitgate_base.arrays import Floats

OVERFLOW = causes.OVERFLOW.advising(
    "A mean reaches 0, 1 or infinity in floats. Work with logarithms, never divide by a "
    "variance, and halve any step that lowers the likelihood.",
)
_TURN_OFF = (
    "Turn it off: in scikit-learn, with --arg C=inf for LogisticRegression, or --arg alpha=0."
)
_CERTAIN = 36
"""Past this linear predictor, a chance rounds to 1."""
_MOST_NEWTON_STEPS = 40


def _referee(evaluation: Evaluation) -> GlmReferee:
    referee = referee_of(evaluation)
    assert isinstance(referee, GlmReferee)
    return referee


def _default_penalty(inquiry: Inquiry) -> Cause | None:
    if (found := applied_penalty(inquiry)) is None:
        return None
    rows = np.array([each.evaluation.case.design.n for each in found.controls])
    parts = []
    for present, norm, strengths in (
        (found.form.l1, "Σ|b|", np.array([each.l1 for each in found.controls])),
        (found.form.l2, "Σb²/2", np.array([each.l2 for each in found.controls])),
    ):
        if present and np.ptp(np.log(strengths / rows)) < np.ptp(np.log(strengths)):
            parts.append(f"{np.mean(strengths / rows):.2g} × n × {norm}")
        elif present:
            parts.append(f"{strengths.mean():.2g} × {norm}")
    seen = f"It subtracts a penalty of {' + '.join(parts)} from the log-likelihood."
    return causes.REGULARISATION.advising(f"{seen} {_TURN_OFF}")


def _extreme_means(inquiry: Inquiry) -> Cause | None:
    referee, design = _referee(inquiry.evaluation), inquiry.design
    coef = referee.right("coef")[0]
    if np.isfinite(inquiry.wrong.got):
        return CLIPPED if inquiry.fault == "coef" and _solves_clipped(inquiry.evaluation) else None
    if inquiry.fault == "predictions" and design.X_test is not None:
        linear = terms_of(replace(design, X=design.X_test)) @ coef
        return OVERFLOW if np.abs(linear).max() > _CERTAIN else None
    usual = np.abs(referee.linear_predictor(coef)) < _CERTAIN
    if not usual.all():
        return OVERFLOW if helps(inquiry, design.rows(usual)) else None
    smaller = replace(design, y=np.round(design.y * 10 / design.y.max()))
    return OVERFLOW if design.y.max() > 10 and helps(inquiry, smaller) else None


def _solves_clipped(evaluation: Evaluation) -> bool:
    """Whether the subject's coefficients make the gradient vanish once the means are clipped."""
    referee, coef = _referee(evaluation), coef_of(evaluation)
    if coef is None:
        return False
    design, means = referee.design, referee.mean(referee.linear_predictor(coef))

    def gradient(means: Floats) -> float:
        sums = terms_of(design).T @ (weights_of(design) * (design.y[0] - means))
        return float(np.linalg.norm(sums))

    return any(gradient(clipped(referee, means, f)) < 0.01 * gradient(means) for f in FLOORS)


def _wrong_offset(inquiry: Inquiry) -> Cause | None:
    design = inquiry.design
    moderate = design.offset is not None and np.abs(design.offset).max() < 2
    return OFFSET if moderate and helps(inquiry, replace(design, offset=None)) else None


def _stopped_early(caller: Caller, evaluation: Evaluation) -> bool:
    """Recoding the columns changes a solver's path and not its goal. Newton's path it keeps."""
    error, coef = linear_error(evaluation), coef_of(evaluation)
    if coef is None:
        return False
    referee = _referee(evaluation)
    linear = referee.linear_predictor(coef)
    if any(np.sqrt(np.mean((each - linear) ** 2)) < error / 30 for each in _newton_path(referee)):
        return True
    easy = on_orthogonal_columns(caller, referee.design)
    return easy < error / 2 or 2 * error < easy < 0.01


def _newton_path(referee: GlmReferee) -> Iterator[Floats]:
    """The linear predictor after each step from each of the usual starts."""
    design, is_binary = referee.design, isinstance(referee, LogisticReferee)
    y, weights = design.y[0], weights_of(design)
    offset = np.zeros(design.n) if design.offset is None else design.offset[0]
    basis = np.linalg.qr(terms_of(design))[0]
    average = np.full(design.n, np.average(y, weights=weights))
    near_y = [(y + 0.5) / 2] if is_binary else [y + 0.1, y + 0.5, y + 1, (y + average) / 2]
    starts = [np.log(m / (1 - m) if is_binary else m) for m in (average, *near_y)]
    for linear in (offset, *starts):
        for _ in range(_MOST_NEWTON_STEPS):
            means = referee.mean(linear)
            variances = referee.variance(means)
            working = basis.T @ (weights * (variances * (linear - offset) + y - means))
            if not np.isfinite(working).all():
                break
            information = basis.T * (weights * variances) @ basis
            linear = offset + basis @ np.linalg.lstsq(information, working)[0]
            yield linear


STEPS = steps(
    _default_penalty,
    [wrong_formulas],
    _stopped_early,
    own=[_extreme_means, _wrong_offset],
)
