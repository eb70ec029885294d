"""Known mistakes, each as the values that it would give. A match is evidence of a cause."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import permutations
from typing import Any

import numpy as np

from fitgate.core.design import Design
from fitgate.core.quantities import Unit
from fitgate.oracle import causes
from fitgate.oracle.case import Evaluation
from fitgate.oracle.causes import Cause
from fitgate.oracle.mismatch import Mismatch
from fitgate.oracle.referee import Referee

_MATCH = 1e-4
"""A mistake must explain all but this share of the error."""


@dataclass(frozen=True)
class Clue:
    """A wrong value, with what is needed to work out how it could have come about."""

    wrong: Mismatch
    referee: Referee
    returned: Mapping[str, Any]

    @property
    def design(self) -> Design:
        return self.referee.design

    def right(self, name: str) -> float:
        """Of the same term, if `name` has terms."""
        value = self.referee.right(name)[0]
        return float(value[self.wrong.position] if value.ndim else value)

    def right_if(self, **changes: Any) -> Any:
        """The whole quantity, had the data been different."""
        return self.referee.on(replace(self.design, **changes)).right(self.wrong.name)[0]

    def at_position(self, values: Any) -> float:
        return float(values if self.wrong.position is None else values[self.wrong.position])

    @property
    def counts(self) -> list[float]:
        """Divisors that get mixed up."""
        n, k = self.design.n, len(self.design.terms)
        near = {n + 1, n, n - 1, n - 2, n - k + 1, n - k, n - k - 1}
        if self.design.groups is not None:
            clusters = len(np.unique(self.design.groups))
            near |= {clusters, clusters - 1}
        return [float(count) for count in near if count > 0]

    @property
    def count_ratios(self) -> list[float]:
        """The factors that come of taking one of those divisors for another."""
        return [1.0, *(a / b for a, b in permutations(self.counts, 2))]

    @property
    def unit(self) -> Unit:
        return self.referee.kind.by_name[self.wrong.name].unit


@dataclass(frozen=True)
class Mistake:
    cause: Cause
    gives: Callable[[Clue], Iterable[Any]]
    """The values that the wrong number could have under this mistake."""


def matching_mistake(evaluation: Evaluation, *others: Evaluation) -> Cause | None:
    """The cause of the kind's first mistake that would give each evaluation's first wrong value."""
    clues = [_clue(each) for each in (evaluation, *others)]
    with np.errstate(all="ignore"):
        for mistake in evaluation.case.kind.mistakes:
            if all(clue and _gives_the_wrong_value(mistake, clue) for clue in clues):
                return mistake.cause
    return None


def _clue(evaluation: Evaluation) -> Clue | None:
    case = evaluation.case
    if not evaluation.mismatches or case.complete or case.input_format.container == "short":
        return None
    wrong = evaluation.mismatches[0]
    if case.referee.errors or not np.isfinite([wrong.got, wrong.right]).all():
        return None
    return Clue(wrong, case.referee, evaluation.answers.values)


def _gives_the_wrong_value(mistake: Mistake, clue: Clue) -> bool:
    wrong = clue.wrong
    slack = min(_MATCH * abs(wrong.got - wrong.right), 1e-6 * (abs(wrong.got) or wrong.size))
    return any(abs(value - wrong.got) <= slack for value in mistake.gives(clue))


def _rounded(clue: Clue) -> Iterator[Any]:
    wrong = clue.wrong
    if clue.unit is Unit.COUNT:
        return
    for places in range(13):
        yield from (round(wrong.right, places), np.trunc(wrong.right * 10**places) / 10**places)
    yield from (float(f"{wrong.right:.{figures}g}") for figures in range(2, 9))


def _single_precision(clue: Clue) -> Iterator[Any]:
    wrong = clue.wrong
    if clue.referee.tolerance.precision == "float32":
        return
    close = abs(wrong.got - wrong.right) < 1e-4 * abs(wrong.right)
    if close and np.float32(wrong.got) == np.float64(wrong.got) and wrong.got % 2**-8:
        yield wrong.got
    stored = {n: a.astype(np.float32).astype(float) for n, a in clue.design.arrays.items()}
    for names in (("X", "y", "predicted", "X_test"), ("X",), ("y",), ("predicted",)):
        yield clue.at_position(clue.right_if(**{n: stored[n] for n in names if n in stored}))


IN_ARITHMETIC = (Mistake(causes.ROUNDING, _rounded), Mistake(causes.PRECISION, _single_precision))
"""Mistakes that a subject of any kind can make."""
