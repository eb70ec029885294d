"""Tell a subject of the wrong kind from one that is merely wrong."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from fitgate.core.design import Design
from fitgate.core.quantities import METRICS
from fitgate.regression import LeastSquares, metrics
from fitgate.subjects.subject import Answers, FailureMode, Kind, Subject
from fitgate.subjects.user import UserSubject, WrongShape

_X = np.array([[[1.0, 0, 2], [2, 1, 0], [3, 0, 1], [4, 2, 2], [5, 1, 3], [7, 3, 1], [8, 0, 0]]])
_Y = np.array([[1.0, 3, 2, 5, 4, 8, 6]])
_FIT = Design(_X, _Y, ("x1", "x2", "x3"))
_SAMPLES = {
    Kind.OLS: _FIT,
    Kind.LINE: Design(_X[:, :, :1], _Y, ("x",)),
    Kind.R2: Design(_X[:, :, :0], _Y, (), predicted=_X[:, :, 0]),
    Kind.KNN: replace(_FIT, X_test=_X[:, :2] + 0.1, k=2),
}


def require_loadable(subject: Subject) -> None:
    """Raise `InputError` unless the subject loads and has the parameters of its kind."""
    try:
        subject.abilities  # noqa: B018
    except WrongShape as error:
        raise _refusal(subject, error.message, _other_kind(subject)) from None


def require_shape(subject: Subject, first: Answers | None = None) -> None:
    """Raise `InputError` if the subject's `first` answers show it to be of another kind.

    Without them, the subject is tried on a small sample.
    """
    require_loadable(subject)
    if not isinstance(subject, UserSubject):
        return
    failure = (first or subject.answer(_sample(subject.kind), [subject.kind.promise])).failure
    if failure and failure.mode is FailureMode.MALFORMED:
        raise _refusal(subject, f"{subject.label} {failure.message}", _other_kind(subject))
    if failure and failure.mode is FailureMode.RAISED and (other := _other_kind(subject)):
        raise _refusal(subject, f"{subject.label} {failure.message}", other)


def _refusal(subject: Subject, problem: str, other: Kind | None) -> WrongShape:
    advice = f"It works as {other}: try --as {other}" if other else _ALL_KINDS
    return WrongShape(f"{problem}. That does not fit --as {subject.kind}. {advice}")


_ALL_KINDS = f"The kinds are {', '.join(Kind)}."


def _sample(kind: Kind) -> Design:
    return _SAMPLES[Kind.R2 if kind.is_metric else kind]


def _other_kind(subject: Subject) -> Kind | None:
    assert isinstance(subject, UserSubject)
    for kind, sample in _SAMPLES.items():
        if sample is _sample(subject.kind):
            continue
        with suppress(WrongShape):
            answers = subject.as_kind(kind).answer(sample, [kind.promise])
            if answers.failure or kind.promise not in answers.values:
                continue
            value = answers.values[kind.promise][0]
            if kind.is_metric:
                return _nearest_metric(sample, float(value))
            # A faulty fit can return two numbers for a line. Only the right two prove the kind.
            if kind is not Kind.LINE or subject.kind is not Kind.OLS or _is_the_line(sample, value):
                return kind
    return None


def _nearest_metric(sample: Design, value: float) -> Kind:
    assert sample.predicted is not None
    scores = {name: metrics.score(name, sample.y, sample.predicted)[0] for name in METRICS}
    return Kind(min(scores, key=lambda name: abs(scores[name] - value)))


def _is_the_line(sample: Design, coef: np.ndarray) -> bool:
    return bool(np.allclose(coef[1], LeastSquares(sample).value("coef")[0, 1], rtol=0.2))
