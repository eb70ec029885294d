"""`on_failure: count`: get an answer for every replicate on which a model does not fail."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from fitgate.core.call import Returns
from fitgate.core.design import Design
from fitgate.simulation.scenario import asking
from fitgate.subjects.builtin import HOME_GROWN, Builtin
from fitgate.subjects.subject import Answers, Failure, FailureMode, Subject
from fitgate_base.arrays import Floats

_COUNTED = (FailureMode.RAISED, FailureMode.BAD_DATA)
"""A hang, a dead process or a malformed answer is a fault in the code, not an event in a study."""


def answer_each(subject: Subject, design: Design, wanted: Collection[str]) -> Answers:
    """Its `failed` has the replicates to count. It has a `failure` only if the run must stop."""
    answers = _going_on(subject, design, wanted)
    kind = subject.kind
    fits = kind.call.returns in (Returns.FIT, Returns.LINE) and HOME_GROWN in kind.solvers
    if answers.failure or subject.vectorised or not fits:
        return answers
    # Many libraries return numbers for singular or separated data without complaint.
    unanswerable = _going_on(Builtin(HOME_GROWN, kind), design, [kind.main]).failed or {}
    reasons = {i: f"had no single answer: {HOME_GROWN} {why}" for i, why in unanswerable.items()}
    return replace(answers, failed={**reasons, **(answers.failed or {})})


def _going_on(subject: Subject, design: Design, wanted: Collection[str]) -> Answers:
    """Most subjects stop at their first failure, so ask again from the next replicate.

    Each question is about twice as long as the last run without a failure, which keeps the
    cost in proportion to the replicates.
    """
    gathered, start, length = _Gathered(design.size), 0, design.size
    while start < design.size:
        part = design.take(start, min(start + length, design.size))
        answers = asking.answer_checked(subject, part, wanted)
        failure = answers.failure
        if failure and failure.mode not in _COUNTED:
            return replace(answers, failure=replace(failure, replicate=start + failure.replicate))
        has_values = all(name in answers.values for name in wanted)
        if failure is None or (answers.failed and has_values):
            gathered.add(answers, start, part.size)
            start, length = start + part.size, 2 * part.size
        elif failure.replicate and not has_values:
            length = failure.replicate
        else:
            gathered.add(_up_to(failure, answers), start, failure.replicate)
            start, length = start + failure.replicate + 1, 2 * (failure.replicate + 1)
    return replace(
        answers,
        values=gathered.values,
        failure=None,
        derived=gathered.derived,
        failed=gathered.failed,
    )


def _up_to(failure: Failure, answers: Answers) -> Answers:
    values = answers.values if failure.replicate else {}
    return replace(answers, values=values, failed={failure.replicate: failure.message})


class _Gathered:
    def __init__(self, size: int) -> None:
        self._size = size
        self.values: dict[str, Floats] = {}
        self.derived: frozenset[str] = frozenset()
        self.failed: dict[int, str] = {}

    def add(self, answers: Answers, start: int, count: int) -> None:
        """The values of its first `count` replicates, and all of its failures."""
        for name, values in answers.values.items():
            if name not in self.values:
                self.values[name] = np.full((self._size, *values.shape[1:]), np.nan)
            self.values[name][start : start + count] = values[:count]
        self.derived |= answers.derived
        self.failed |= {start + index: why for index, why in (answers.failed or {}).items()}
