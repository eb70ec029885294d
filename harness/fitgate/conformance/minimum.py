"""The fewest rows that a subject takes. Refusing less than a small, fixed number is no fault."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from fitgate.conformance.case_factory import CaseFactory
from fitgate.core.design import Design
from fitgate.oracle.case import Case
from fitgate.oracle.tolerance import Tolerance
from fitgate.subjects.subject import Failure, Subject

_LARGEST_MINIMUM = 30


@lru_cache(maxsize=32)
def minimum_rows(subject: Subject) -> int:
    """The subject raises `ValueError` on any fewer rows, and answers from here. Otherwise 0."""
    if subject.is_built_in or not subject.kind.probes:
        return 0
    factory = CaseFactory(subject, Tolerance(), np.random.default_rng(0))
    design, minimum = factory.tidy(_LARGEST_MINIMUM, 1), 0
    for n in range(1, _LARGEST_MINIMUM + 1):
        case = factory.case(design.rows(slice(n)), ())
        if not case.is_valid or case.may_raise:
            continue
        failure = case.put_to(subject).answers.failure
        if failure is None:
            return minimum
        if not failure.is_value_error:
            break
        minimum = n + 1
    return 0


def is_below_minimum(subject: Subject, design: Design, failure: Failure) -> bool:
    rows = design.rows_counted
    return failure.is_value_error and rows < _LARGEST_MINIMUM and rows < minimum_rows(subject)


def stated(minimum: int) -> str:
    return f"needs at least {minimum} rows, and refuses fewer"


def with_enough_rows(case: Case, minimum: int) -> Case:
    """The case with its rows repeated, which keeps whatever is hard about them."""
    repeats = (case.complete or case.design).repeats_for(minimum)
    if earlier := case.input_format.earlier:
        case = case.with_format(earlier=earlier.repeated(earlier.repeats_for(minimum)))
    return replace(case, design=case.design.repeated(repeats)) if repeats > 1 else case
