"""The right answers to one design. Each kind has a subclass that works them out."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Iterator, Mapping
from functools import cached_property
from typing import Self

import numpy as np

from fitgate.core.design import Design
from fitgate.core.kind import Kind
from fitgate.oracle.conventions import Choice
from fitgate.oracle.mismatch import EXACT_ANSWER, Judgement, Mismatch
from fitgate.oracle.scales import Scales
from fitgate.oracle.tolerance import SENSITIVITY_FACTOR, Tolerance, nudged
from fitgate_base.arrays import Flags, Floats

Values = Mapping[str, Floats]
"""By quantity. Each leads with the replicate axis."""


class Referee(ABC):
    """The base class that works out a kind's right answers for the data in `self.design`.

    A subclass must have `solve(name)`, which returns that quantity for each replicate, or NaN
    where it is undefined. It overrides the other methods only where its kind differs.
    """

    authority = EXACT_ANSWER
    fewest_rows = 2
    """A counterexample is not shrunk below this."""

    def __init__(self, kind: Kind, design: Design, tolerance: Tolerance) -> None:
        self.kind, self.design, self.tolerance = kind, design, tolerance
        self.scales = Scales(design)
        self._right: dict[str, Floats] = {}
        self._replicates: dict[int, Self] = {}

    @abstractmethod
    def solve(self, name: str) -> Floats:
        """A quantity for each replicate, right to the last digits. NaN where it is undefined."""

    @property
    def errors(self) -> Mapping[int, str]:
        """The replicates that have no single right answer, and why."""
        return {}

    def too_costly(self, name: str) -> str | None:
        """Why working out this quantity would take too long, if it would."""
        return None

    def scale(self, name: str) -> Floats:
        """How large the quantity could well have been. It broadcasts against its values."""
        return self.scales.of(self.kind.by_name[name])

    def tolerance_for(self, name: str) -> Tolerance:
        return self.tolerance

    def other_conventions(self, name: str) -> Iterator[tuple[Collection[str], Floats]]:
        """For one replicate: other values that sound libraries give, each with words for why."""
        return iter(())

    def choice(self, name: str, got: Floats, among: Collection[str]) -> Choice | None:
        """For one replicate: which sets of the conventions `among` give these right values.

        None leaves the subject free to follow another convention each time.
        """
        return None

    def adopt(self, values: Values) -> Collection[str]:
        """For one replicate with many right answers: make a valid one of the subject's `right`.

        Returns words for any convention that the subject's answer follows.
        """
        return ()

    def wrong_where_undefined(self, name: str, got: Floats) -> Flags:
        """For one replicate: the values that are wrong although no value is the right one."""
        return np.zeros(got.shape, bool)

    def judge_without_answer(self, values: Values) -> Judgement:
        """For one replicate that is in `errors`: what can be said of the values all the same."""
        return Judgement()

    def judge_in_parts(self, values: Values) -> Judgement | None:
        """The whole judgement, from a referee that leaves each part of the data to another."""
        return None

    def joint_mismatches(self, values: Values) -> Mapping[int, Mismatch]:
        """By replicate: numbers that may each be close enough, but do not fit together."""
        return {}

    def has_no_single_answer(self, names: Collection[str]) -> bool:
        """For one replicate."""
        return bool(self.errors) or any(np.isnan(self.right(name)).all() for name in names)

    def may_refuse(self, names: Collection[str]) -> bool:
        """For one replicate: a sound subject may raise an error."""
        return self.has_no_single_answer(names)

    def peculiarities(self, names: Collection[str]) -> Hashable:
        """For one replicate: what shrinking must keep, or it would show some other fault."""
        return self.is_constant

    def simpler(self, wrong: Mismatch | None, free: Collection[str]) -> Iterator[Design]:
        """For one replicate: data for shrinking to try first. Only `free` parameters may change."""
        return iter(())

    def nudged(self) -> Iterator[Design]:
        """Copies of one replicate, with every input moved by a few units in the last place."""
        return nudged(self.design, self.tolerance, float(self.scales.y_spread[0]))

    def sensitivity(self, name: str) -> Floats:
        """For one replicate: how far rounding the inputs could move a quantity, with a margin."""
        right = self.right(name)
        moves = [
            np.where((v := n.right(name)) == right, 0, np.abs(v - right)) for n in self._nudged
        ]
        return np.asarray(SENSITIVITY_FACTOR * np.max(moves, axis=0))

    def on(self, design: Design) -> Self:
        """The same referee for other data."""
        return type(self)(self.kind, design, self.tolerance)

    def right(self, name: str) -> Floats:
        if name not in self._right:
            self._right[name] = self.solve(name)
        return self._right[name]

    def size(self, name: str) -> Floats:
        """What the errors of `name` are relative to."""
        return np.fmax(np.abs(self.right(name)), self.scale(name))

    def allowance(self, name: str, right: Floats) -> Floats:
        """The error that is allowed however well conditioned the problem is."""
        unit = self.kind.by_name[name].unit
        return self.tolerance_for(name).allowance(unit, right, self.scale(name))

    def replicate(self, index: int) -> Self:
        if self.design.size == 1:
            return self
        if index not in self._replicates:
            self._replicates[index] = self.on(self.design.replicate(index))
        return self._replicates[index]

    @np.errstate(all="ignore")
    def is_ill_posed(self, name: str) -> bool:
        """For one replicate: rounding the inputs could change `name` beyond recognition."""
        reach, most = self.sensitivity(name), self.tolerance_for(name).ceiling * self.size(name)
        return not (np.isfinite(reach) & (reach <= most)).all()

    @property
    def is_constant(self) -> bool:
        """For one replicate: every y is the same."""
        return bool((self.design.y == self.design.y[:, :1]).all())

    @cached_property
    def _nudged(self) -> list[Self]:
        return [self.on(copy) for copy in self.nudged()]
