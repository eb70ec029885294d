"""Watch a subject's answers with exact arithmetic as the referee and statsmodels as a peer."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from fitgate.core.design import Design
from fitgate.core.quantities import QUANTITIES
from fitgate.exact import beyond_limit
from fitgate.oracle.case import Case, Evaluation
from fitgate.oracle.counterexample import of_evaluation
from fitgate.oracle.mismatch import Mismatch, label, right_digits
from fitgate.oracle.mistakes import matching_mistake
from fitgate.oracle.pictures import scatter_of
from fitgate.oracle.referee import Referee, Values
from fitgate.oracle.tolerance import Tolerance
from fitgate.simulation.checks.agreement import Agreement
from fitgate.simulation.checks.batch import Batch, Needs, broken_data
from fitgate.simulation.checks.tally import Stop
from fitgate.subjects.derived import question_for
from fitgate.subjects.subject import Answers, FailureMode, Subject, unread_remark
from fitgate_reports.results.records import Comparison, Status
from fitgate_reports.text import digits_to_separate, number

_MOST_SHOWN = 6


@dataclass(frozen=True)
class Refereed:
    standard: ClassVar[str] = "right"

    model: str
    subject: Subject
    peer: Subject | None
    names: tuple[str, ...]
    tolerance: Tolerance

    @property
    def needs(self) -> Needs:
        return {self.model: frozenset()}

    def observe(self, batch: Batch) -> Agreement | Stop:
        design = batch.designs[self.model]
        if reason := self.subject.cannot_fit(design):
            return Stop(Status.SKIP, reason)
        answers = broken_data(design)
        if answers is None:
            design = question_for(self.subject, design)
            answers = broken_data(design) or self.subject.answer(design, self.names)
        if failure := answers.failure:
            evaluation = self._evaluation(design, answers, failure.replicate)
            refused = failure.mode is FailureMode.RAISED and not batch.random
            if refused and evaluation.case.has_no_single_answer:
                reason = f"this data has no single right answer, and the subject {failure.message}"
                return Stop(Status.SKIP, reason)
            return batch.failed(
                self.subject, failure, of_evaluation(evaluation, self.subject), design
            )
        returned = {name: answers.values[name] for name in self.names if name in answers.values}
        obstacles = _beyond_referee(design, returned)
        values = {name: value for name, value in returned.items() if name not in obstacles}
        referee = Referee(design, self.tolerance)
        # Rows may tie, and then a test score is right if the predictions behind it are.
        basis = {n: v for n, v in answers.values.items() if design.k and n == "predictions"}
        judgement = referee.judge({**basis, **values})
        if judgement.mismatches:
            return self._wrong(
                batch, design, replace(answers, values={**basis, **values}), judgement.replicate
            )
        comparisons, remarks = self._compare_peer(referee, values)
        if answers.unread:
            remarks += (unread_remark(answers.unread),)
        digits = {name: found for name, found in judgement.digits.items() if name in values}
        return Agreement(
            digits, frozenset(returned), judgement.undecided, comparisons, obstacles, remarks
        )

    def _evaluation(self, design: Design, answers: Answers, index: int) -> Evaluation:
        case = Case(design.replicate(index), self.names, self.tolerance, must_answer=True)
        return Evaluation(case, answers.replicate(index))

    def _wrong(self, batch: Batch, design: Design, answers: Answers, index: int) -> Stop:
        evaluation = self._evaluation(design, answers, index)
        referee, values, first = (
            evaluation.case.referee,
            evaluation.answers.values,
            evaluation.mismatches[0],
        )
        theirs = self._peer_values(referee.design, values)
        wrong = [mismatch for mismatch in evaluation.mismatches if mismatch.name in QUANTITIES]
        comparisons = [self._compare(referee, m.name, m.position, values, theirs) for m in wrong]
        message = evaluation.describe()
        if self.peer and wrong and first.name in theirs:
            said = comparisons[0].values[self.peer.label]
            shown = number(said, digits_to_separate(first.got, first.right, least=6))
            too = ", which is wrong too" if self.peer.label in comparisons[0].wrong else ""
            message += f"; {self.peer.label} gives {shown}{too}"
        cause = matching_mistake(evaluation)
        return batch.stop(
            index,
            message,
            value=first.got,
            judged=tuple(name for name in values if name in evaluation.right_names),
            cause=cause,
            advice=cause and cause.advice,
            comparisons=tuple(comparisons),
            evidence=scatter_of(evaluation),
            counterexample=of_evaluation(evaluation, self.subject),
        )

    def _compare_peer(
        self, referee: Referee, values: Values
    ) -> tuple[dict[str, Comparison], tuple[str, ...]]:
        """Values to show: from the first data set on which the peer is wrong, if any."""
        theirs = self._peer_values(referee.design, values)
        judgement = referee.judge(theirs)
        wrong: Mapping[str, Mismatch] = {
            m.name: m for m in judgement.mismatches if m.name in values
        }
        index = judgement.replicate
        one = referee.replicate(index)
        own, theirs = (Answers(each).replicate(index).values for each in (values, theirs))
        comparisons = {}
        for name in list(wrong or values)[:_MOST_SHOWN]:
            last = own[name].shape[1] - 1 if own[name].ndim == 2 else None
            position = wrong[name].position if wrong else last
            comparisons[name] = self._compare(one, name, position, own, theirs)
        if not wrong or self.peer is None:
            return comparisons, ()
        first = next(iter(wrong.values()))
        return comparisons, (f"{self.peer.label} is wrong: its {first.describe(one.design)}",)

    def _peer_values(self, design: Design, values: Values) -> Values:
        answers = self.peer.answer(design, values) if self.peer and values else Answers()
        return {} if answers.failure else answers.values

    def _compare(
        self, referee: Referee, name: str, position: int | None, own: Values, theirs: Values
    ) -> Comparison:
        parties = {"subject": own}
        if self.peer and name in theirs:
            parties[self.peer.label] = theirs
        at = position or 0
        right, size = (float(np.ravel(a)[at]) for a in (referee.right(name), referee.size(name)))
        values = {who: float(given[name].flat[at]) for who, given in parties.items()}
        wrong = [
            who for who, given in parties.items() if referee.judge({name: given[name]}).mismatches
        ]
        digits = {who: right_digits(value, right, size) for who, value in values.items()}
        return Comparison(
            label(name, position, referee.design), {**values, "exact": right}, digits, tuple(wrong)
        )


def _beyond_referee(design: Design, values: Values) -> dict[str, str]:
    if not design.is_least_squares:
        return {}
    first = design.replicate(0)
    return {name: limit for name in values if (limit := beyond_limit(first, name))}
