"""What can still be said of a failure that has no known cause and no simple relation."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from fitgate.oracle import row_evidence
from fitgate.oracle.fresh import with_noise
from fitgate.oracle.inquiry import Inquiry
from fitgate.oracle.rank_evidence import is_fit
from fitgate.oracle.relations.sample import Sample

_MOST_TOLD = 3
_FEWEST_FAILURES = 5


def observations(inquiry: Inquiry) -> str:
    """A few sentences, each of which held on fresh data too."""
    if not Sample(inquiry.evaluation).is_comparable:
        return ""
    return " ".join(islice(_observations(inquiry), _MOST_TOLD))


def _observations(inquiry: Inquiry) -> Iterator[str]:
    if inquiry.holds_on_fresh_data(_right_without_ties):
        # Any other change to the data would break the ties too, and take the credit.
        yield "It is right once a trace of noise breaks the ties and zeros in the data."
        return
    y = inquiry.design.response
    for sentence, test in (
        ("It is right with one predictor.", _right_with_one_predictor),
        ("It is right when the predictors are uncorrelated.", _right_if_uncorrelated),
        ("It changes with the order of the rows, which it should not.", _depends_on_order),
        (f"It changes when a constant is added to {y}, which it should not.", _depends_on_origin),
        (f"Its relative error changes with the units of {y}.", _depends_on_units),
        ("An outlier moves it far less than it should.", _resists_outliers),
        ("It is right when y has no noise.", _right_without_noise),
        ("It is right when the predictions are unbiased.", _right_if_unbiased),
    ):
        if inquiry.holds_on_fresh_data(test):
            yield sentence
    yield from _pattern(inquiry)


def _pattern(inquiry: Inquiry) -> Iterator[str]:
    samples = [Sample(each) for each in (inquiry.evaluation, *inquiry.fresh.failures)]
    if len(samples) < _FEWEST_FAILURES or not all(sample.is_comparable for sample in samples):
        return
    first = samples[0]
    if first.quantity.per_term and first.design.intercept:
        if not any(sample.is_wrong[1:].any() for sample in samples):
            yield f"Only the intercept's {first.name} is wrong."
        elif not any(sample.is_wrong[0] for sample in samples):
            yield f"The intercept's {first.name} is right."
    signs = np.concatenate([np.sign(s.got - s.right)[s.is_wrong] for s in samples])
    if signs.size and (signs == signs[0]).all():
        yield f"In every failure tried, it is too {'high' if signs[0] > 0 else 'low'}."


def _right_without_ties(inquiry: Inquiry) -> bool:
    noisy = with_noise(inquiry.case.kind, inquiry.design, np.random.default_rng(0), 1e-5)
    return inquiry.wrong.digits < 4 and inquiry.ask(noisy).is_right_about(inquiry.fault)


def _right_with_one_predictor(inquiry: Inquiry) -> bool:
    one = inquiry.design.with_columns(lambda X: X[:, :, :1])
    return len(inquiry.design.predictors) > 1 and inquiry.ask(one).is_right_about(inquiry.fault)


def _right_if_uncorrelated(inquiry: Inquiry) -> bool:
    X = inquiry.design.X
    if not 1 < X.shape[2] < X.shape[1]:
        return False
    mean = X.mean(axis=1, keepdims=True)
    return inquiry.mended_by(X=np.linalg.qr(X - mean).Q * X.std(axis=1) * X.shape[1] ** 0.5 + mean)


def _depends_on_order(inquiry: Inquiry) -> bool:
    return row_evidence.depends_on_order(inquiry.ask, inquiry.evaluation)


def _depends_on_origin(inquiry: Inquiry) -> bool:
    shift = inquiry.design.y.std()
    moved = inquiry.ask(inquiry.design.with_outcome(lambda y: y + shift))
    return row_evidence.only_the_subject_moves(moved, inquiry.wrong)


def _depends_on_units(inquiry: Inquiry) -> bool:
    wrong = inquiry.wrong
    larger = inquiry.ask(inquiry.design.with_outcome(lambda y: 4 * y))
    growth = row_evidence.right_like(larger, wrong) / np.float64(wrong.right)
    is_a_power = np.isclose(growth, (1, 4, 16), rtol=1e-9).any()
    unexpected = abs(row_evidence.value_like(larger, wrong) / growth - wrong.got)
    return bool(is_a_power and unexpected > 0.01 * abs(wrong.got - wrong.right))


def _resists_outliers(inquiry: Inquiry) -> bool:
    design, wrong = inquiry.design, inquiry.wrong
    y = design.y.copy()
    y[0, design.n // 2] += 1e3 * y.std()
    moved = inquiry.ask(replace(design, y=y))
    change = abs(row_evidence.value_like(moved, wrong) - wrong.got)
    return change < np.inf and 10 * change < abs(
        row_evidence.right_like(moved, wrong) - wrong.right
    )


def _right_without_noise(inquiry: Inquiry) -> bool:
    design = inquiry.design
    is_fitted = is_fit(inquiry.evaluation) and inquiry.fault == "coef"
    return is_fitted and inquiry.mended_by(y=design.X.sum(axis=2) + design.intercept)


def _right_if_unbiased(inquiry: Inquiry) -> bool:
    design = inquiry.design
    if design.predicted is None:
        return False
    unbiased = replace(design, predicted=design.predicted + np.mean(design.y - design.predicted))
    return inquiry.ask(unbiased).is_right_about(inquiry.fault)
