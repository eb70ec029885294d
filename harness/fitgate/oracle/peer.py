"""A second subject in the referee's place: the values must be the same, right or not."""

from collections.abc import Collection, Hashable, Mapping
from functools import cached_property

import numpy as np

from fitgate.core.design import Design
from fitgate.oracle.referee import Referee
from fitgate.oracle.tolerance import Tolerance
from fitgate.subjects.subject import Answers, Subject
from fitgate_base.arrays import Flags, Floats


class PeerReferee(Referee):
    """The kind's own referee says only how far apart rounding could put two right values."""

    def __init__(
        self, peer: Subject, names: Collection[str], design: Design, tolerance: Tolerance
    ) -> None:
        super().__init__(peer.kind, design, tolerance)
        self.authority = f"{peer.label} gives"
        self._peer, self._names = peer, names
        self._exact = peer.kind.referee(peer.kind, design, tolerance)
        self.fewest_rows = self._exact.fewest_rows

    @cached_property
    def answers(self) -> Answers:
        return self._peer.answer(self.design, self._names)

    def solve(self, name: str) -> Floats:
        shape = self.kind.by_name[name].shape(self.design) or ()
        return self.answers.values.get(name, np.full((self.design.size, *shape), np.nan))

    @property
    def errors(self) -> Mapping[int, str]:
        failure = self.answers.failure
        return {failure.replicate: failure.message} if failure else {}

    def scale(self, name: str) -> Floats:
        return self._exact.scale(name)

    def tolerance_for(self, name: str) -> Tolerance:
        return self._exact.tolerance_for(name)

    def wrong_where_undefined(self, name: str, got: Floats) -> Flags:
        return ~np.isnan(got)

    def has_no_single_answer(self, names: Collection[str]) -> bool:
        return self._can_solve(self.kind.main) and self._exact.has_no_single_answer(names)

    def peculiarities(self, names: Collection[str]) -> Hashable:
        return self._exact.peculiarities(names) if self._can_solve(self.kind.main) else None

    def sensitivity(self, name: str) -> Floats:
        if not self._can_solve(name) or self._exact.errors:
            return np.zeros(self.right(name).shape)
        # Either subject may be off by as much.
        return 2 * self._exact.sensitivity(name)

    def on(self, design: Design) -> PeerReferee:
        return PeerReferee(self._peer, self._names, design, self.tolerance)

    def replicate(self, index: int) -> PeerReferee:
        one = super().replicate(index)
        vars(one).setdefault("answers", self.answers.replicate(index))
        return one

    def _can_solve(self, name: str) -> bool:
        return self._exact.too_costly(name) is None
