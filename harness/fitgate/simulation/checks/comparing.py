"""The part of `agrees` that runs beside the data: ask the subject, and judge its values."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from fitgate.conformance.minimum import is_below_minimum, minimum_rows, stated
from fitgate.conformance.owed import owed_names, tidy_case
from fitgate.core.call import Ability
from fitgate.core.design import Design
from fitgate.core.input_format import PLAIN
from fitgate.oracle.case import Case, Evaluation
from fitgate.oracle.counterexample import of_evaluation
from fitgate.oracle.judging import judge
from fitgate.oracle.mismatch import Judgement
from fitgate.oracle.peer import PeerReferee
from fitgate.oracle.pictures import scatter_of
from fitgate.oracle.referee import Referee, Values
from fitgate.oracle.tolerance import Tolerance
from fitgate.simulation.checks.agreement import Agreement
from fitgate.simulation.checks.batch import Batch, Needs, not_returned
from fitgate.simulation.checks.side_by_side import SideBySide
from fitgate.simulation.checks.tally import Stop, Wrong
from fitgate.simulation.scenario import asking
from fitgate.subjects.subject import Answers, Failure, FailureMode, Subject, unread_remark


@dataclass(frozen=True)
class Comparer:
    model: str
    subject: Subject
    names: tuple[str, ...]
    tolerance: Tolerance
    peer: Subject | None = None
    """A second subject whose values stand for the right ones, in place of the referee's."""
    library: Subject | None = None
    """Its values are shown beside the subject's, and decide nothing."""
    remark: str = ""

    @property
    def needs(self) -> Needs:
        return {self.model: frozenset()}

    def observe(self, batch: Batch) -> Agreement | Stop:
        design = batch.designs[self.model]
        for subject in self._parties:
            if reason := asking.cannot_fit(subject, design):
                return Agreement(obstacle=reason)
        if (broken := asking.broken_data(design)) is None:
            design = asking.design_for(self.subject, design)
            if self.peer and Ability.WEIGHTS not in self.peer.abilities:
                # Only two metrics get this far, and they must score alike.
                design = replace(design, weights=None)
            design = asking.with_rows_to_predict(self.subject, design)
        elif broken.failure:
            return self._failed(
                batch, design, broken.failure.replicate, self.subject, broken.failure
            )
        total, start = Agreement(), 0
        while start < design.size:
            found, start = self._compare_from(batch, design, start)
            if isinstance(found, Stop):
                return found
            total = total.merge(found)
        return total

    @property
    def _parties(self) -> list[Subject]:
        return [self.subject, self.peer] if self.peer else [self.subject]

    def _compare_from(
        self, batch: Batch, whole: Design, start: int
    ) -> tuple[Agreement | Stop, int]:
        """Judge replicates up to the first that gets no answer, and say where to go on."""
        one_by_one = whole.kept is not None or whole.test_kept is not None
        design = whole.replicate(start) if one_by_one else whole.take(start, whole.size)
        # PLAIN itself lets a subject take the whole block at once.
        case = replace(self._case(design), names=self.names, input_format=PLAIN)
        answers = {subject: case.put_to(subject).answers for subject in self._parties}
        failures = {subject: each.failure for subject, each in answers.items() if each.failure}
        # A subject that hung or died has lost its earlier answers too.
        order = {subject: (not each.fatal, each.replicate) for subject, each in failures.items()}
        culprit = min(order, key=order.__getitem__, default=None)
        count = design.size if culprit is None else failures[culprit].replicate
        # A crash is reported before any wrong value in its batch, as the graver of the two.
        unanswered: Agreement | Stop = Agreement()
        if culprit:
            unanswered = self._unanswered(batch, whole, start + count, culprit, failures[culprit])
        if isinstance(unanswered, Stop) or unanswered.obstacle:
            return unanswered, whole.size
        found: Agreement | Stop = Agreement()
        if count:
            first = {subject: each.first(count) for subject, each in answers.items()}
            found = self._judge(batch, design.take(0, count), start, first)
        going_on = start + count + unanswered.passed_over
        return found if isinstance(found, Stop) else found.merge(unanswered), going_on

    def _unanswered(
        self, batch: Batch, whole: Design, index: int, subject: Subject, failure: Failure
    ) -> Agreement | Stop:
        """A failure, unless the replicate is too short for the subject or has no right answer."""
        case = self._case(whole.replicate(index))
        if is_below_minimum(subject, case.design, failure):
            return Agreement(obstacle=f"{subject.label} {stated(minimum_rows(subject))}")
        refused = failure.mode in (FailureMode.RAISED, FailureMode.MALFORMED)
        if refused and case.referee.has_no_single_answer(self._own_names):
            return Agreement(passed_over=1, refusal=f"{subject.label} {failure.message}")
        return self._failed(batch, whole, index, subject, failure)

    def _judge(
        self, batch: Batch, design: Design, start: int, answers: Mapping[Subject, Answers]
    ) -> Agreement | Stop:
        own, referee = answers[self.subject], self._case(design).referee
        if isinstance(referee, PeerReferee) and self.peer:
            referee.answers = answers[self.peer]
        owed = self._owed(design, own)
        returned = [name for name in self._own_names if name in own.values or name in owed]
        obstacles = {name: why for name in returned if (why := self._obstacle(referee, name))}
        names = [name for name in returned if name not in obstacles]
        # Where several answers are right, the other quantities follow from the subject's choice.
        main = self.subject.kind.quantities[0]
        basis = [main.name] if names and main.needs_test and not self.peer else []
        values = {name: own.values[name] for name in (*basis, *names) if name in own.values}
        values |= {
            name: np.full(referee.right(name).shape, np.nan) for name in owed if name in names
        }
        judgement = judge(referee, values)
        if judgement.mismatches or self._mixes_conventions(judgement, design, own):
            index = judgement.replicate
            case = replace(self._case(design.replicate(index)), names=tuple(values), owed=owed)
            # Asked again, a second subject that draws random numbers would give other values.
            vars(case)["referee"] = referee.replicate(index)
            return self._wrong(batch, start + index, case, own.replicate(index))
        comparisons, remarks = self._side_by_side(referee).when_right({n: values[n] for n in names})
        remarks += [self.remark] if self.remark else []
        remarks += [unread_remark(own.unread)] if own.unread else []
        return Agreement(
            {name: found for name, found in judgement.digits.items() if name in names},
            frozenset(returned),
            judgement.undecided,
            comparisons,
            obstacles,
            (*remarks, *sorted(judgement.conventions)),
            _count_unanswerable(referee, {name: values[name] for name in names}),
            warnings=own.warnings,
        )

    def _mixes_conventions(self, judgement: Judgement, design: Design, own: Answers) -> bool:
        """The first replicate tells, since they all have the same size and options."""
        if not judgement.conventions:
            return False
        return bool(Evaluation(self._case(design.replicate(0)), own.replicate(0)).mixed_conventions)

    @property
    def _own_names(self) -> tuple[str, ...]:
        return tuple(name for name in self.names if name in self.subject.kind.by_name)

    def _owed(self, design: Design, answers: Answers) -> tuple[str, ...]:
        """What the subject left out here, and returns on tidy data."""
        lacking = [name for name in self._own_names if name not in answers.values]
        if self.subject.is_built_in or not lacking:
            return ()
        tidy = tidy_case(self.subject, design, self.tolerance).design
        return owed_names(tuple(self.subject.answer(tidy, lacking).values), design)

    def _obstacle(self, referee: Referee, name: str) -> str | None:
        if isinstance(referee, PeerReferee) and self.peer and name not in referee.answers.values:
            return not_returned(self.peer, [name], referee.design.cov)
        return referee.too_costly(name)

    def _case(self, design: Design) -> Case:
        names = self._own_names or (self.subject.kind.main,)
        return Case(
            self.subject.kind, design, names, self.tolerance, must_answer=True, peer=self.peer
        )

    def _side_by_side(self, referee: Referee) -> SideBySide:
        return SideBySide(referee, self.peer, self.library)

    def _wrong(self, batch: Batch, index: int, case: Case, own: Answers) -> Stop:
        own = replace(own, values={n: v for n, v in own.values.items() if n in case.names})
        evaluation = Evaluation(case, own)
        comparisons, beside = self._side_by_side(case.referee).when_wrong(evaluation)
        stop = batch.stop(
            index,
            "; ".join(filter(None, [evaluation.describe(), beside, self.remark])),
            value=evaluation.mismatches[0].got if evaluation.mismatches else None,
            judged=tuple(name for name in case.names if name in evaluation.right_names),
            comparisons=comparisons,
            evidence=scatter_of(evaluation),
            counterexample=of_evaluation(evaluation, self.subject),
            severity=evaluation.severity,
            warnings=own.warnings,
        )
        return replace(stop, wrong=Wrong(self.subject, replace(case)))

    def _failed(
        self, batch: Batch, design: Design, index: int, subject: Subject, failure: Failure
    ) -> Stop:
        case = replace(self._case(design.replicate(index)), peer=None)
        failure = replace(failure, replicate=index)
        saved = of_evaluation(Evaluation(case, Answers(failure=failure)), subject)
        return batch.failed(subject, failure, saved, design, case)


def _count_unanswerable(referee: Referee, values: Values) -> int:
    """The replicates that had no right answer to compare these values with."""
    if not values:
        return 0
    right = np.hstack([referee.right(name).reshape(referee.design.size, -1) for name in values])
    undefined = np.asarray(np.isnan(right).all(axis=1))
    for index in referee.errors:
        # Of several answers, such as those for dependent columns, the subject's own was judged.
        undefined[index] = any(np.isnan(each[index]).any() for each in values.values())
    return int(undefined.sum())
