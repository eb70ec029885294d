"""Evidence that a fit's solver cut the rank, from the coefficients that it returned."""

import numpy as np

from fitgate.core.call import Returns
from fitgate.core.design import Design
from fitgate.oracle import causes
from fitgate.oracle.case import Evaluation
from fitgate.oracle.causes import Cause
from fitgate_base.arrays import Floats

DROPPED_COLUMN = causes.RANK_CUTOFF.advising(
    f"A column is taken for constant or dependent, and dropped. {causes.RANK_CUTOFF.advice}"
)
SINGULAR_VALUE_CUT = causes.RANK_CUTOFF.advising(
    f"A small singular value is cut off as if it were zero. {causes.RANK_CUTOFF.advice}"
)

_ORTHOGONAL = 0.01


def is_fit(evaluation: Evaluation) -> bool:
    return evaluation.case.kind.call.returns is not Returns.VALUE


def lost_rank(evaluation: Evaluation) -> Cause | None:
    """Whether the coefficients are a least-squares fit, but within fewer dimensions.

    Such a fit is a projection of the right one, so what it lacks is orthogonal to it.
    """
    design, got = evaluation.case.design, coefficients_of(evaluation)
    if got is None or np.isinf(got).any():
        return None
    if np.isnan(got).all():
        return causes.RANK_CUTOFF
    got, columns = np.nan_to_num(got), weighted_columns(design)
    fitted, lacking = columns @ got, columns @ (evaluation.case.referee.right("coef")[0] - got)
    if not abs(fitted @ lacking) <= _ORTHOGONAL * (lacking @ lacking):
        return None
    return SINGULAR_VALUE_CUT if got.all() else DROPPED_COLUMN


def coefficients_of(evaluation: Evaluation) -> Floats | None:
    got = evaluation.answers.values.get("coef")
    if got is None or got.shape != (1, len(evaluation.case.design.terms)):
        return None
    return np.asarray(got[0])


def weighted_columns(design: Design) -> Floats:
    """With the intercept's, and weighted."""
    columns = np.insert(design.X[0], 0, 1.0, axis=1) if design.intercept else design.X[0]
    roots = 1.0 if design.weights is None else np.sqrt(design.weights[0, :, None])
    return np.asarray(columns * roots)
