"""The subjects that come with fitgate: its own code, statsmodels, and the referee."""

import warnings
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from fitgate.core.design import Design
from fitgate.core.input_format import PLAIN, InputFormat
from fitgate.core.kind import Kind
from fitgate.core.quantities import Extent
from fitgate.subjects.adapter import Interface
from fitgate.subjects.python import adapt
from fitgate.subjects.subject import Answers, Failure, FailureMode, Subject, knows_cov
from fitgate_base.arrays import Floats

HOME_GROWN, LIBRARY, EXACT = BUILT_IN = "fitgate", "statsmodels", "exact"

Solver = Callable[[Kind, Design, Collection[str]], Answers]
"""Gives those of the wanted quantities that it knows, for a whole block."""


class Solution(Protocol):
    @property
    def errors(self) -> Mapping[int, str]:
        """The replicates that have no answer, and why."""

    def value(self, name: str) -> Floats: ...


@dataclass(frozen=True, eq=False)
class Builtin(Subject):
    label: str
    kind: Kind
    args: Mapping[str, Any] = field(default_factory=dict)
    """Values for its kind's parameters."""
    stands_in: bool = False

    @property
    def fixed(self) -> Mapping[str, Any]:
        return self.args

    def record(self) -> dict[str, Any]:
        return {**super().record(), "args": dict(self.args)}

    @property
    def vectorised(self) -> bool:
        return self.label == HOME_GROWN

    def answer(
        self, design: Design, wanted: Collection[str], input_format: InputFormat = PLAIN
    ) -> Answers:
        known = [name for name in wanted if name in self.kind.by_name]
        if not knows_cov(self.abilities, design.cov):
            known = [name for name in known if not self.kind.by_name[name].inferential]
        return self.kind.solvers[self.label](self.kind, design, known)


def answers_of(errors: Mapping[int, str], values: Mapping[str, Floats]) -> Answers:
    """`errors` are the replicates that have no answer, and why."""
    if not errors:
        return Answers(values)
    first = min(errors)
    failure = Failure(FailureMode.RAISED, first, f"refused: {errors[first]}")
    return Answers(
        values, failure, failed=dict.fromkeys(errors, "refused") | {first: failure.message}
    )


def block_solver(solve: Callable[[Design], Solution]) -> Solver:
    """From a class that fits a whole block at once."""

    def solver(kind: Kind, design: Design, wanted: Collection[str]) -> Answers:
        solution = solve(design)
        names = (name for name in wanted if kind.by_name[name].extent is not Extent.ROWS)
        return answers_of(solution.errors, {name: solution.value(name) for name in names})

    return solver


def library_solver(function: Callable[..., Any]) -> Solver:
    """From an ordinary subject of the kind, which is called in this process."""

    def solve(kind: Kind, design: Design, wanted: Collection[str]) -> Answers:
        adapter = adapt(function, Interface.of(kind), {})
        # Importing a library may install warning filters, which must not outlive the call.
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            return adapter.answer(design, [kind.by_name[name] for name in wanted])

    return solve
