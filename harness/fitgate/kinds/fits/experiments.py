"""Data sets of known make-up, which show how a failing subject behaves when nothing is hard."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from weakref import WeakKeyDictionary

import numpy as np

from fitgate.conformance.case_factory import CaseFactory
from fitgate.core.design import Design
from fitgate.kinds.fits.referee import FitReferee
from fitgate.oracle.caller import Caller
from fitgate.oracle.case import Evaluation
from fitgate.oracle.diagnosis import Inquiry
from fitgate.oracle.tolerance import Tolerance
from fitgate_base.arrays import Floats


def once_per_subject[T](experiment: Callable[[Caller], T]) -> Callable[[Caller], T]:
    """Each of a subject's failures is diagnosed, and all would repeat the same calls."""
    results: WeakKeyDictionary[Caller, T] = WeakKeyDictionary()

    @wraps(experiment)
    def remembered(caller: Caller) -> T:
        if caller not in results:
            results[caller] = experiment(caller)
        return results[caller]

    return remembered


def factory_for(caller: Caller) -> CaseFactory:
    return CaseFactory(caller.subject, Tolerance(), np.random.default_rng(0))


def ask_for_coef(caller: Caller, design: Design) -> Evaluation:
    return caller.put(factory_for(caller).case(design, ("coef",)))


def referee_of(evaluation: Evaluation) -> FitReferee:
    """The exact one, even where the subject was compared with another."""
    case = evaluation.case
    referee = replace(case, peer=None).referee if case.peer else case.referee
    assert isinstance(referee, FitReferee)
    return referee


def coef_of(evaluation: Evaluation) -> Floats | None:
    """The subject's coefficients, if they are finite and there are right ones to compare."""
    coef = None if evaluation.answers.failure else evaluation.answers.values.get("coef")
    if coef is None or not np.isfinite(coef).all() or referee_of(evaluation).errors:
        return None
    return np.asarray(coef[0])


def with_coef(inquiry: Inquiry) -> Evaluation:
    """The failing case with the subject's coefficients, which may not have been asked for."""
    if "coef" in inquiry.evaluation.answers.values:
        return inquiry.evaluation
    return ask_for_coef(inquiry.caller, inquiry.design)


def relative_error(evaluation: Evaluation) -> float:
    """The least --rtol that would accept every value. Infinite if there is no answer."""
    if coef_of(evaluation) is None and "coef" in evaluation.case.names:
        return np.inf
    referee, errors = referee_of(evaluation), [0.0]
    unit = replace(referee.tolerance, rtol=1e-3, within=None)
    for name, got in evaluation.answers.values.items():
        right = referee.right(name)
        allowed = unit.allowance(referee.kind.by_name[name].unit, right, referee.scale(name))
        ratios = np.where((got == right) | np.isnan(right), 0, np.abs(got - right) / allowed)
        errors.append(1e-3 * float(np.nan_to_num(ratios, nan=np.inf).max()))
    return max(errors)


def standardised(design: Design) -> Design:
    """Columns of SD 1, and of mean 0 if there is an intercept to make up for that."""
    centre = design.X.mean(axis=1, keepdims=True) if design.intercept else 0.0
    peak = np.abs(design.X - centre).max(axis=1, keepdims=True)
    peak = np.where(peak > 0, peak, 1.0)
    spread = np.sqrt(np.mean(((design.X - centre) / peak) ** 2, axis=1, keepdims=True)) * peak
    return design.with_columns(lambda X: (X - centre) / np.where(spread > 0, spread, 1.0))


def orthogonal(design: Design) -> Design:
    """Standardised columns that are also uncorrelated, where they are independent."""
    design = standardised(design)
    _, sizes, axes = np.linalg.svd(design.X[0] / np.sqrt(design.n), full_matrices=False)
    if len(sizes) < len(design.predictors) or not sizes.min(initial=1.0) > 1e-9:
        return design
    return design.with_columns(lambda X: X @ (axes.T / sizes @ axes))
