"""The table of an `agrees` result: the subject's value beside the others'."""

from dataclasses import dataclass

import numpy as np

from fitgate.oracle.case import Evaluation
from fitgate.oracle.judging import judge
from fitgate.oracle.mismatch import right_digits
from fitgate.oracle.referee import Referee, Values
from fitgate.subjects.subject import Answers, Subject
from fitgate_reports.results.records import Comparison
from fitgate_reports.text import digits_to_separate, number

_MOST_SHOWN = 6


@dataclass(frozen=True)
class SideBySide:
    referee: Referee
    peer: Subject | None
    """Set if the referee's values are a second subject's."""
    library: Subject | None

    def when_right(self, own: Values) -> tuple[dict[str, Comparison], list[str]]:
        """Values from the first data set on which the library is wrong, if any, and a remark."""
        if self.peer:
            return {}, []
        theirs = self._library_values(own)
        judgement = judge(self.referee, theirs)
        wrong = {each.name: each for each in judgement.mismatches}
        index = judgement.replicate
        own, theirs = (Answers(values).replicate(index).values for values in (own, theirs))
        comparisons = {}
        for name in list(wrong or own)[:_MOST_SHOWN]:
            last = own[name].shape[1] - 1 if own[name].ndim == 2 else None
            position = wrong[name].position if wrong else last
            comparisons[name] = self._row(index, name, position, own, theirs)
        if not wrong or self.library is None:
            return comparisons, []
        return comparisons, [
            f"{self.library.label} is wrong: its {judgement.mismatches[0].describe()}"
        ]

    def when_wrong(self, evaluation: Evaluation) -> tuple[tuple[Comparison, ...], str]:
        """A row for each wrong quantity, and words on what the library gives for the first."""
        if not evaluation.mismatches:
            return (), ""
        own, first = evaluation.values, evaluation.mismatches[0]
        if self.referee.errors or own[first.name].shape != self.referee.right(first.name).shape:
            return (), ""
        theirs = self._library_values(own)
        rows = tuple(self._row(0, m.name, m.position, own, theirs) for m in evaluation.mismatches)
        if self.library is None or first.name not in theirs:
            return rows, ""
        label = self.library.label
        shown = number(rows[0].values[label], digits_to_separate(first.got, first.right, least=6))
        too = ", which is wrong too" if label in rows[0].wrong else ""
        return rows, f"{label} gives {shown}{too}"

    def _library_values(self, own: Values) -> Values:
        if self.library is None or not own:
            return {}
        answers = self.library.answer(self.referee.design, own)
        return {} if answers.failure else {n: v for n, v in answers.values.items() if n in own}

    def _row(
        self, index: int, name: str, position: int | None, own: Values, theirs: Values
    ) -> Comparison:
        referee, at = self.referee.replicate(index), position or 0
        parties = {"subject": own}
        if self.library and name in theirs:
            parties[self.library.label] = theirs
        label = referee.kind.by_name[name].label(position, referee.design)
        right = float(referee.right(name).flat[at])
        values = {who: float(given[name].flat[at]) for who, given in parties.items()}
        if self.peer:
            return Comparison(label, {**values, self.peer.label: right})
        wrong = [
            w for w, given in parties.items() if judge(referee, {name: given[name]}).mismatches
        ]
        # The reader sees two numbers, so digits are counted in those, unless the right one is zero.
        is_zero = abs(right) <= np.ravel(referee.allowance(name, referee.right(name)))[at]
        size = float(referee.size(name).flat[at]) if is_zero else abs(right)
        digits = {who: float(right_digits(value, right, size)) for who, value in values.items()}
        return Comparison(label, {**values, "exact": right}, digits, tuple(wrong))
