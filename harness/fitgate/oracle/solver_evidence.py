"""Evidence on how a fit's solver went wrong, from the coefficients that it returned."""

from dataclasses import replace

import numpy as np

from fitgate.core.call import Returns
from fitgate.core.design import Design
from fitgate.oracle import causes
from fitgate.oracle.caller import Ask
from fitgate.oracle.case import Evaluation
from fitgate.oracle.causes import Cause
from fitgate.oracle.onset import relative_error
from fitgate.oracle.row_evidence import depends_on_order
from fitgate_base.arrays import Floats

DROPPED_COLUMN = causes.RANK_CUTOFF.advising(
    f"A column is taken for constant or dependent, and dropped. {causes.RANK_CUTOFF.advice}"
)
SINGULAR_VALUE_CUT = causes.RANK_CUTOFF.advising(
    f"A small singular value is cut off as if it were zero. {causes.RANK_CUTOFF.advice}"
)

_MOST_ROWS_REPEATED = 300
_ORTHOGONAL = 0.01
_NEGLIGIBLE = 1e-11


def is_fit(evaluation: Evaluation) -> bool:
    return evaluation.case.kind.call.returns is not Returns.VALUE


def lost_rank(evaluation: Evaluation) -> Cause | None:
    """Whether the coefficients are a least-squares fit, but within fewer dimensions.

    Such a fit is a projection of the right one, so what it lacks is orthogonal to it.
    """
    design, got = evaluation.case.design, _coefficients(evaluation)
    if got is None or np.isinf(got).any():
        return None
    if np.isnan(got).all():
        return causes.RANK_CUTOFF
    got, columns = np.nan_to_num(got), _columns(design)
    fitted, lacking = columns @ got, columns @ (evaluation.case.referee.right("coef")[0] - got)
    if not abs(fitted @ lacking) <= _ORTHOGONAL * (lacking @ lacking):
        return None
    return SINGULAR_VALUE_CUT if got.all() else DROPPED_COLUMN


def stopped_descending(evaluation: Evaluation) -> bool:
    """Whether the coefficients are where gradient descent from zero is after too few steps.

    Along each eigenvector of XᵀX it still lacks the share (1 − rate × eigenvalue) ** steps. So
    the shares fall with the eigenvalue, and do so faster than they would under a ridge.
    """
    design, got = evaluation.case.design, _coefficients(evaluation)
    if got is None or not np.isfinite(got).all():
        return False
    columns, right = _columns(design), evaluation.case.referee.right("coef")[0]
    _, sizes, axes = np.linalg.svd(columns, full_matrices=False)
    shares = axes @ (right - got) / (axes @ right)
    seen = np.abs(shares) > _NEGLIGIBLE
    if not seen[-1] or not ((shares[seen] > 0) & (shares[seen] < 1 - 1e-6)).all():
        return False
    steps_taken = -np.log(np.abs(shares[seen])) / sizes[seen] ** 2
    hidden = np.exp(-steps_taken[-1] * sizes[~seen] ** 2) < 1e-4
    return bool(
        len(sizes) > 1 and (np.diff(steps_taken) < 1e-3 * steps_taken[1:]).all() and hidden.all()
    )


def gains_from_more_passes(ask: Ask, evaluation: Evaluation) -> bool:
    """Whether the coefficients depend on the rows' order, and improve when the rows are repeated.

    It is tried without noise, where code that leaves rows out or counts them twice is right.
    """
    design = evaluation.case.design
    if design.n > _MOST_ROWS_REPEATED or design.weights is not None:
        return False
    exact = replace(design, y=(_columns(design) @ evaluation.case.referee.right("coef")[0])[None])
    once = ask(exact)
    if "coef" not in once.faults or not depends_on_order(ask, once):
        return False
    often = ask(exact.rows(np.tile(np.arange(design.n), 30)))
    return (
        "coef" in often.values and relative_error(often, "coef") < relative_error(once, "coef") / 3
    )


def _coefficients(evaluation: Evaluation) -> Floats | None:
    got = evaluation.answers.values.get("coef")
    if got is None or got.shape != (1, len(evaluation.case.design.terms)):
        return None
    return np.asarray(got[0])


def _columns(design: Design) -> Floats:
    """With the intercept's, and weighted."""
    columns = np.insert(design.X[0], 0, 1.0, axis=1) if design.intercept else design.X[0]
    roots = 1.0 if design.weights is None else np.sqrt(design.weights[0, :, None])
    return np.asarray(columns * roots)
