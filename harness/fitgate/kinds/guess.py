"""Tell a subject of another kind from one that is merely wrong."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from fitgate.conformance.case_factory import CaseFactory
from fitgate.core.call import Call, Returns
from fitgate.core.design import Design
from fitgate.core.kind import Kind
from fitgate.kinds.registry import KINDS
from fitgate.kinds.ways import as_called
from fitgate.oracle.mismatch import right_digits
from fitgate.oracle.tolerance import Tolerance
from fitgate.subjects.subject import Answers, Failure, FailureMode, Subject
from fitgate.subjects.user import UserSubject, WrongShape
from fitgate_base.errors import InputError

_ABOUT_RIGHT_DIGITS = 0.7


def require_loadable(subject: Subject) -> Subject:
    """Raise `InputError` unless the subject loads and has the parameters of its kind.

    Returns it with the kind that suits its way of being called.
    """
    try:
        subject.abilities  # noqa: B018
        return as_called(subject)
    except WrongShape as error:
        raise _refusal(subject, error.message, _other_kind(subject)) from None


def require_shape(subject: Subject, first: Answers | None = None) -> Failure | None:
    """Raise `InputError` if the subject's `first` answers show it to be of another kind.

    Without them, the subject is tried on a small sample. Returns any other way in which it failed.
    """
    require_loadable(subject)
    if not isinstance(subject, UserSubject):
        return None
    kind = subject.kind
    answers = first or subject.answer(_sample(subject), [kind.main])
    failure = answers.failure
    if failure and failure.mode is FailureMode.MALFORMED:
        raise _refusal(subject, f"{subject.label} {failure.message}", _other_kind(subject))
    if failure and failure.mode is FailureMode.RAISED and (other := _other_kind(subject)):
        raise _refusal(subject, f"{subject.label} {failure.message}", other)
    if not failure and kind.main not in answers.values and (other := _other_kind(subject)):
        raise _refusal(subject, f"{subject.label} gives no {kind.main}", other)
    return failure


def _refusal(subject: Subject, problem: str, other: Kind | None) -> WrongShape:
    advice = f"The kinds are {', '.join(KINDS)}."
    if other:
        advice = f"It works as {other}: try --as {other}"
    return WrongShape(f"{problem}. That does not fit --as {subject.kind}. {advice}")


def _sample(subject: Subject) -> Design:
    return CaseFactory(subject, Tolerance(), np.random.default_rng(0)).tidy(40, 3)


def _other_kind(subject: Subject) -> Kind | None:
    """The kind, among those that are called in another way, whose answer it comes nearest."""
    assert isinstance(subject, UserSubject)
    digits = dict(_digits_by_kind(subject))
    best = max(digits, key=digits.__getitem__, default=None)
    if best is None or digits[best] >= _ABOUT_RIGHT_DIGITS:
        return best
    # A faulty fit can return two numbers for a line. One number is no fit, right or wrong.
    own = subject.kind.call.returns
    return next(
        (k for k in digits if (k.call.returns is Returns.VALUE) != (own is Returns.VALUE)), None
    )


def _digits_by_kind(subject: UserSubject) -> Iterator[tuple[Kind, float]]:
    """For each kind as which the subject gives an answer of the right shape."""
    for kind in KINDS.values():
        if _convention(kind.call) == _convention(subject.kind.call) or not kind.probes:
            continue
        with suppress(InputError):
            other = as_called(replace(subject, kind=kind))
            sample = _sample(other)
            answers = other.answer(sample, [kind.main])
            if answers.failure and answers.failure.fatal:
                return
            if not answers.failure and kind.main in answers.values:
                right = other.kind.referee(other.kind, sample, Tolerance()).right(kind.main)
                got, last = answers.values[kind.main].flat[-1:], right.flat[-1:]
                yield kind, right_digits(got, last, np.abs(last)).max(initial=0)


def _convention(call: Call) -> object:
    return call.arrays, call.returns
