"""Steps of a diagnosis that recognise a random subject, or a solver that stops too soon."""

from dataclasses import replace

import numpy as np

from fitgate.oracle import causes
from fitgate.oracle.caller import Ask
from fitgate.oracle.case import Evaluation
from fitgate.oracle.causes import Cause
from fitgate.oracle.inquiry import Inquiry
from fitgate.oracle.onset import relative_error
from fitgate.oracle.rank_evidence import coefficients_of, is_fit, weighted_columns
from fitgate.oracle.row_evidence import depends_on_order, value_like

_MOST_ROWS_REPEATED = 300
_NEGLIGIBLE = 1e-11


def unrepeatable(inquiry: Inquiry) -> Cause | None:
    """No other experiment means anything if the same data gets another answer each time."""
    # The subject's own random draws follow the design's seed.
    wrong, seed = inquiry.wrong, inquiry.design.seed or 0
    reseeded = (replace(inquiry.design, seed=seed + step) for step in (1, 2))
    again = (inquiry.caller.put(replace(inquiry.case, design=design)) for design in reseeded)
    slight = 1e-3 * abs(wrong.got - wrong.right)
    if not any(abs(value_like(each, wrong) - wrong.got) > slight for each in again):
        return None
    advice = "Its answer to the same data changes from call to call: look for random draws."
    return _warned_of_convergence(inquiry) or too_few_passes(inquiry) or Cause(None, advice)


def stopped_early(inquiry: Inquiry) -> Cause | None:
    failures = [inquiry.evaluation, *inquiry.fresh.failures]
    descends = len(failures) > 2 and all(map(_stopped_descending, failures))
    return (
        causes.CONVERGENCE if descends and not inquiry.relation else _warned_of_convergence(inquiry)
    )


def too_few_passes(inquiry: Inquiry) -> Cause | None:
    """Stochastic gradient descent depends on the rows' order, and gains from seeing them again."""

    def gains(each: Inquiry) -> bool:
        return _gains_from_more_passes(each.ask, each.evaluation)

    is_solved = is_fit(inquiry.evaluation) and inquiry.fault == "coef"
    found = is_solved and inquiry.holds_on_fresh_data(gains) and not inquiry.relation
    return causes.CONVERGENCE if found else None


def _warned_of_convergence(inquiry: Inquiry) -> Cause | None:
    warned = any("converg" in words.lower() for words in inquiry.evaluation.answers.warnings)
    return causes.CONVERGENCE if warned else None


def _stopped_descending(evaluation: Evaluation) -> bool:
    """Whether the coefficients are where gradient descent from zero is after too few steps.

    Along each eigenvector of XᵀX it still lacks the share (1 − rate × eigenvalue) ** steps. So
    the shares fall with the eigenvalue, and do so faster than they would under a ridge.
    """
    design, got = evaluation.case.design, coefficients_of(evaluation)
    if got is None or not np.isfinite(got).all():
        return False
    columns, right = weighted_columns(design), evaluation.case.referee.right("coef")[0]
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


def _gains_from_more_passes(ask: Ask, evaluation: Evaluation) -> bool:
    """Whether the coefficients depend on the rows' order, and improve when the rows are repeated.

    It is tried without noise, where code that leaves rows out or counts them twice is right.
    """
    design = evaluation.case.design
    if design.n > _MOST_ROWS_REPEATED or design.weights is not None:
        return False
    exact = replace(
        design, y=(weighted_columns(design) @ evaluation.case.referee.right("coef")[0])[None]
    )
    once = ask(exact)
    if "coef" not in once.faults or not depends_on_order(ask, once):
        return False
    often = ask(exact.rows(np.tile(np.arange(design.n), 30)))
    return (
        "coef" in often.values and relative_error(often, "coef") < relative_error(once, "coef") / 3
    )
