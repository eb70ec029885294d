"""Put cases to a subject, and lose as little time as possible to one that hangs or dies."""

import time
from collections.abc import Callable
from dataclasses import replace
from weakref import WeakKeyDictionary

from fitgate.core.design import Design
from fitgate.oracle.case import Case, Evaluation
from fitgate.subjects.subject import Answers, FailureMode, Subject
from fitgate.subjects.user import UserSubject

Ask = Callable[[Design], Evaluation]
"""Puts a failing case again, with other data."""

_PATIENCE_FACTOR = 20
_LEAST_PATIENCE = 1.0
_MOST_ROWS_REMEMBERED = 5000


class Caller:
    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.seconds = 0.0
        """How long the latest call took."""
        self.cpu_seconds = 0.0
        """The same by `cpu_clock`, which whoever needs it sets."""
        self.cpu_clock: Callable[[], float] = lambda: 0.0
        self.losses = 0
        self.minimum_rows = 0
        """The subject is known to refuse any fewer, as it may."""
        self.before: WeakKeyDictionary[Design, list[Design]] = WeakKeyDictionary()
        """For the data of each call, that of the earlier calls likeliest to have left a trace."""
        self._history: list[Design] = []
        self._slowest = 0.0

    def put(self, case: Case) -> Evaluation:
        """Data that is not valid, or too short, is never sent, and gets an empty answer."""
        if not case.is_valid or case.design.rows_counted < self.minimum_rows:
            return Evaluation(replace(case, owed=()), Answers())
        began, cpu_before = time.perf_counter(), self.cpu_clock()
        evaluation = case.put_to(self.subject)
        self.seconds, self.cpu_seconds = time.perf_counter() - began, self.cpu_clock() - cpu_before
        failure = evaluation.answers.failure
        if failure and failure.fatal:
            self.lost(failure.mode)
        else:
            self._slowest = max(self._slowest, self.seconds)
            self._remember(case.design)
        return evaluation

    def lost(self, mode: FailureMode) -> None:
        self.losses += 1
        self._history = []
        if mode is FailureMode.HUNG and isinstance(subject := self.subject, UserSubject):
            # The run has failed by now, so a short wait cannot cost a right subject its pass.
            patience = round(max(_LEAST_PATIENCE, _PATIENCE_FACTOR * self._slowest), 1)
            self.subject = replace(subject, timeout=min(subject.timeout, patience))

    def restart(self) -> None:
        self.subject.restart()
        self._history = []

    def _remember(self, design: Design) -> None:
        history = [each for each in self._history if each is not design]
        alike = [each for each in history if each.X.shape == design.X.shape]
        self.before.setdefault(design, [*history[-1:], *alike[-1:], *alike[:1], *history[:1]])
        if design.n <= _MOST_ROWS_REMEMBERED:
            self._history.append(design)
