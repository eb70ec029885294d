"""The data behind a wrong answer, cut down to what a picture needs."""

from collections.abc import Mapping

import numpy as np

from fitgate.core.design import Design
from fitgate.oracle.case import Evaluation
from fitgate_base.arrays import Floats
from fitgate_reports.results.evidence import Line, Scatter

_MOST_POINTS = 200


def scatter_of(evaluation: Evaluation) -> tuple[Scatter, ...]:
    """The data, with the subject's line and the right one if there are such."""
    referee, values = evaluation.case.referee, evaluation.answers.values
    if "coef" not in values or not referee.kind.by_name["coef"].per_term or referee.errors:
        return scatter(referee.design, {})
    right = evaluation.case.peer.label if evaluation.case.peer else "exact"
    return scatter(referee.design, {"subject": values["coef"][0], right: referee.right("coef")[0]})


def scatter(design: Design, coefficients: Mapping[str, Floats]) -> tuple[Scatter, ...]:
    """One replicate, with a line for each party's coefficients.

    With several predictors, it shows the one whose slopes differ most, the others held at their
    means.
    """
    rows = np.unique(np.linspace(0, design.n - 1, _MOST_POINTS).astype(int))
    y = tuple(design.y[0, rows].tolist())
    if design.predicted is not None:
        x = design.predicted[0, rows]
        ends = float(np.fmin.reduce(x)), float(np.fmax.reduce(x))
        perfect = Line("perfect prediction", ends, ends)
        return (Scatter("predicted", design.response, tuple(x.tolist()), y, (perfect,)),)
    if not design.predictors:
        return ()
    X, first = design.X[0, rows], int(design.intercept)
    with np.errstate(all="ignore"):
        low, high = np.fmin.reduce(X), np.fmax.reduce(X)
        slopes = np.array([coef[first:] for coef in coefficients.values()]).reshape(-1, len(low))
        j = int(np.nan_to_num(np.ptp(slopes, axis=0) * (high - low)).argmax()) if len(slopes) else 0
        at_ends = np.tile(np.nan_to_num(X).mean(axis=0), (2, 1))
        at_ends[:, j] = low[j], high[j]
        lines = tuple(
            Line(who, (low[j], high[j]), tuple((at_ends @ c[first:] + c[0] * first).tolist()))
            for who, c in coefficients.items()
        )
    return (Scatter(design.predictors[j], design.response, tuple(X[:, j].tolist()), y, lines),)
