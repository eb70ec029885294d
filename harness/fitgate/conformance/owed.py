"""What a subject does on tidy data, which sets what it owes on any other."""

from dataclasses import replace

import numpy as np

from fitgate.conformance.case_factory import CaseFactory
from fitgate.core.design import Design
from fitgate.oracle.case import Case
from fitgate.oracle.tolerance import Tolerance
from fitgate.subjects.subject import Subject

_ROWS = 30


def tidy_case(subject: Subject, like: Design, tolerance: Tolerance) -> Case:
    """Tidy data under the same options, since a subject may return less under some of those."""
    factory = CaseFactory(subject, tolerance, np.random.default_rng(0))
    design = replace(factory.tidy(_ROWS, 2), intercept=like.intercept, cov=like.cov, lags=like.lags)
    if like.weights is not None:
        design = factory.weighted(design)
    if like.groups is not None:
        design = replace(design, groups=np.arange(design.n)[None] % 6)
    return factory.case(design)


def options_of(design: Design) -> tuple[object, ...]:
    """Equal for designs that have the same tidy case."""
    return design.intercept, design.cov, design.weights is None


def owed_names(tidy_names: tuple[str, ...], design: Design) -> tuple[str, ...]:
    # One predictor has no others to be inflated by.
    lone = len(design.predictors) < 2
    return tuple(name for name in tidy_names if not (lone and name == "vif"))
