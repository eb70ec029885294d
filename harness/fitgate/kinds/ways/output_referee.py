"""The right scores of several outputs: one for each, or one number in any of the usual ways."""

from collections.abc import Collection, Hashable, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from fitgate.core.design import Design
from fitgate.core.outputs import separate
from fitgate.kinds.ways.lifting import base_of
from fitgate.oracle.case import Case, Evaluation
from fitgate.oracle.judging import judge
from fitgate.oracle.mismatch import Judgement, combined, wrong_length
from fitgate.oracle.referee import Referee, Values
from fitgate.subjects.subject import Answers
from fitgate_base.arrays import Flags, Floats

_SHARES_OF_VARIANCE = ("r2", "explained_variance")
"""Over all cells, these would count the distance between the columns as explained."""


class OutputsReferee(Referee):
    """For one replicate. The right value has a number for each output."""

    def solve(self, name: str) -> Floats:
        return np.column_stack([case.referee.right(name) for case in self.cases])

    def scale(self, name: str) -> Floats:
        return np.column_stack([case.referee.scale(name) for case in self.cases])

    def sensitivity(self, name: str) -> Floats:
        return np.column_stack([case.referee.sensitivity(name) for case in self.cases])

    def has_no_single_answer(self, names: Collection[str]) -> bool:
        return any(case.referee.has_no_single_answer(names) for case in self.cases)

    def may_refuse(self, names: Collection[str]) -> bool:
        return any(case.may_raise for case in self.cases)

    def peculiarities(self, names: Collection[str]) -> Hashable:
        return tuple((bool(c.complete), c.referee.peculiarities(names)) for c in self.cases)

    def judge_in_parts(self, values: Values) -> Judgement:
        if (got := values.get(self.kind.main)) is None:
            return Judgement()
        if got.size == 1:
            return self._judge_pooled(got)
        if got.size != len(self.cases):
            return Judgement((wrong_length(self.kind.main, got.size, len(self.cases)),))
        return combined(self._judge_output(j, got[:, [j]]) for j in range(len(self.cases)))

    @cached_property
    def cases(self) -> list[Case]:
        base, names = base_of(self.kind), (self.kind.main,)
        return [Case(base, output, names, self.tolerance) for output in separate(self.design)]

    def _judge_output(self, index: int, got: Floats) -> Judgement:
        case, name = self.cases[index], self.kind.main
        own = {name: got.reshape(case.referee.right(name).shape)}
        judgement = Evaluation(case, Answers(own)).judgement
        label = f"{name} of column {index + 1}"
        placed = (replace(each, position=index, label=label) for each in judgement.mismatches)
        return replace(judgement, mismatches=tuple(placed))

    def _judge_pooled(self, got: Floats) -> Judgement:
        if np.isnan(got).all() and any(case.complete for case in self.cases):
            return Judgement()
        pooled = _Pooled(self.kind, self.design, self.tolerance)
        judgement = judge(pooled, {self.kind.main: got})
        labelled = (replace(each, label=each.name) for each in judgement.mismatches)
        return replace(judgement, mismatches=tuple(labelled))


class _Pooled(Referee):
    """The mean of the outputs' scores. It is undefined if any of them is."""

    authority = "the mean over the columns is"

    def solve(self, name: str) -> Floats:
        return np.asarray(self._each.right(name).mean(axis=1, keepdims=True))

    def scale(self, name: str) -> Floats:
        return np.asarray(self._each.scale(name).mean(axis=1, keepdims=True))

    def allowance(self, name: str, right: Floats) -> Floats:
        each = [c.referee.allowance(name, c.referee.right(name)) for c in self._each.cases]
        return np.fmax(np.mean(each), self.tolerance.floor * np.abs(right))

    def sensitivity(self, name: str) -> Floats:
        return np.asarray(self._each.sensitivity(name).sum(axis=1, keepdims=True))

    def wrong_where_undefined(self, name: str, got: Floats) -> Flags:
        """If no column has an answer, what is wrong for each of them is wrong for their mean."""
        referees = [case.referee for case in self._each.cases]
        none_defined = np.isnan(self._each.right(name)).all()
        return referees[0].wrong_where_undefined(name, got) & none_defined

    def other_conventions(self, name: str) -> Iterator[tuple[Collection[str], Floats]]:
        if np.isnan(self.right(name)).any():
            return
        referees = [case.referee for case in self._each.cases]
        if name in _SHARES_OF_VARIANCE:
            spreads = np.concatenate([referee.scales.y_spread for referee in referees])
            shares = (spreads / spreads.max()) ** 2
            weighted = np.average(self._each.right(name), 1, shares, keepdims=True)
            yield ["the columns are weighted by their variance"], weighted
        else:
            cells = referees[0].on(_end_to_end([referee.design for referee in referees]))
            yield ["the score is over all cells"], cells.right(name).reshape(1, 1)

    @cached_property
    def _each(self) -> OutputsReferee:
        return OutputsReferee(self.kind, self.design, self.tolerance)


def _end_to_end(outputs: list[Design]) -> Design:
    names = outputs[0].arrays
    arrays = {n: np.concatenate([each.arrays[n] for each in outputs], axis=1) for n in names}
    return replace(outputs[0], **arrays)  # type: ignore[arg-type]
