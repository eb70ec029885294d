"""A wrong answer beside the right one, and a relation that may hold between the two."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from fitgate.oracle.case import Evaluation
from fitgate.oracle.causes import UNKNOWN, Cause
from fitgate.oracle.relations.statistics import statistics_of
from fitgate.oracle.tolerance import ROUNDING, is_close
from fitgate_base.arrays import Flags, Floats

_UNEXPLAINED = 1e-3
"""A relation must explain all but this share of the error."""


class Sample:
    """The first wrong quantity of an evaluation, as flat arrays."""

    def __init__(self, evaluation: Evaluation) -> None:
        self.name = evaluation.faults[0]
        self.design, self.referee = evaluation.case.design, evaluation.case.referee
        self.quantity = evaluation.case.kind.by_name[self.name]
        self.got = evaluation.values[self.name].ravel()
        self.on_other_data: dict[str, Floats] = {}
        """The right answers to changed data that have been worked out, by the change."""
        self._case = evaluation.case

    @property
    def is_comparable(self) -> bool:
        case = self._case
        if case.complete or case.input_format.container == "short" or self.referee.errors:
            return False
        return self.got.shape == self.right.shape

    @cached_property
    def right(self) -> Floats:
        return self.referee.right(self.name).ravel()

    @cached_property
    def is_wrong(self) -> Flags:
        right = self.referee.right(self.name)
        allowance = self.referee.allowance(self.name, right)
        return ~is_close(self.got.reshape(right.shape), right, allowance).ravel()

    @cached_property
    def statistics(self) -> dict[str, Floats]:
        """By the words for it: each number, or array like `got`, that it could be mistaken for."""
        found = statistics_of(self.referee, self.name)
        fitting = (item for item in found if np.size(item[1]) in (1, self.got.size))
        return {words: np.ravel(values) + np.zeros(self.got.shape) for words, values in fitting}

    @property
    def accuracy(self) -> float:
        """The relative error that the subject's own arithmetic may add to a relation."""
        return min(10 * self.referee.tolerance.floor, 1e-4)

    def matches(self, expected: Any, chosen: Flags) -> bool:
        if np.size(expected) not in (1, self.got.size):
            return False
        got, right = self.got[chosen], self.right[chosen]
        expected = np.broadcast_to(np.ravel(expected), self.got.shape)[chosen]
        error = np.nan_to_num(np.abs(got - right), nan=np.inf)[self.is_wrong[chosen]]
        size = np.nan_to_num(self.referee.size(self.name).ravel()[chosen], posinf=0)
        allowed = self.accuracy * np.abs(got) + ROUNDING * size
        allowed = np.minimum(allowed, _UNEXPLAINED * error.max(initial=0))
        return bool(error.size and is_close(got, expected, allowed).all())


class Part(NamedTuple):
    """Those numbers of a quantity that a relation is about."""

    words: str
    of: Callable[[Sample], Flags]

    def gather(self, samples: Sequence[Sample], values: Callable[[Sample], Any]) -> Floats:
        """One array for all the samples, without the numbers that are rightly undefined."""
        return np.concatenate(
            [
                np.broadcast_to(values(each), each.got.shape)[self.of(each) & ~np.isnan(each.right)]
                for each in samples
            ]
        )


@dataclass(frozen=True)
class Relation:
    part: Part
    words: str
    """What follows the part's name in a sentence: "is twice the right value"."""
    gives: Callable[[Sample], Any]
    cause: Cause = UNKNOWN
    """The cause that the relation amounts to, if any."""
    uses_right_value: bool = False
    """The wrong value is made from the right one, so the subject came close to having it."""

    def __str__(self) -> str:
        return f"{self.part.words} {self.words}"

    def holds_for(self, sample: Sample) -> bool:
        return sample.matches(self.gives(sample), self.part.of(sample))

    @np.errstate(all="ignore")
    def explains(self, evaluation: Evaluation) -> bool:
        sample = Sample(evaluation)
        return sample.is_comparable and self.holds_for(sample)
