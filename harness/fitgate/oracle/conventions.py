"""Where libraries differ, a subject may follow any convention, but must keep to that one."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from itertools import product

Words = frozenset[str]
"""Departures from the usual conventions, each as the report words it."""


@dataclass(frozen=True)
class Choice:
    """Which conventions one quantity of one answer follows."""

    name: str
    topic: Hashable
    """Quantities of one topic must follow the same conventions."""
    follows: Mapping[Words, bool]
    """For each set of conventions that the data allows: whether it gives the subject's value."""

    def contradicts(self, other: Choice) -> bool:
        if self.topic != other.topic:
            return False
        shared = self._open & other._open
        own, others = self._followed(shared), other._followed(shared)
        return bool(own and others) and own.isdisjoint(others)

    def difference(self, other: Choice) -> tuple[str, bool]:
        """A convention on which the two differ, and whether this is the one that follows it."""
        shared = self._open & other._open
        pairs = product(self._followed(shared), other._followed(shared))
        own, others = min(pairs, key=lambda pair: (len(pair[0] ^ pair[1]), *map(sorted, pair)))
        convention = min(own ^ others)
        return convention, convention in own

    @property
    def _open(self) -> Words:
        return frozenset().union(*self.follows)

    def _followed(self, among: Words) -> set[Words]:
        return {words & among for words, fits in self.follows.items() if fits}


def contradiction(own: Iterable[Choice], others: Iterable[Choice], where: str = "") -> str | None:
    """A sentence on two quantities that no one set of conventions explains, if there are such."""
    for first, second in product(own, others):
        if first.contradicts(second):
            convention, is_first = first.difference(second)
            names = [first.name, f"{second.name}{where}"]
            follower, dissenter = names if is_first else reversed(names)
            return f"{convention} for {follower}, but not for {dissenter}"
    return None
