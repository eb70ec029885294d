"""A probe: the data sets that ask one question of a subject."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, TypeVar

from fitgate.oracle.case import Case
from fitgate.oracle.tolerance import Precision
from fitgate.subjects.subject import Ability, Kind

OLS, KNN = frozenset([Kind.OLS]), frozenset([Kind.KNN])
FITS = OLS | {Kind.LINE}
SCORES = frozenset(kind for kind in Kind if kind.is_metric)
WITH_X = FITS | KNN

_Cases = TypeVar("_Cases", bound=Callable[..., Iterable[Case]])


class Level(IntEnum):
    BASIC = 1
    REAL = 2
    EXTREME = 3


@dataclass(frozen=True)
class Ladder:
    """The same data made harder step by step, to find how far the subject is right."""

    axis: str
    """What grows, in the plural: "offsets"."""
    steps: Sequence[float]
    paced: bool = False
    """The steps are sizes, and a slow subject is spared the last of them."""

    def within(self, precision: Precision) -> list[float]:
        """Single precision has neither the digits nor the range for the far end."""
        everything = precision == "float64" or self.paced
        return [step for step in self.steps if everything or 1e-6 <= step <= 1e6]

    def as_far_as(self, step: float) -> str:
        direction = "up" if self.steps[-1] > self.steps[0] else "down"
        return f"{self.axis} {direction} to {spelled(step)}"


@dataclass(frozen=True)
class Probe:
    id: str
    level: Level
    cases: Callable[..., Iterable[Case]]
    """Takes a factory, and a step if there is a ladder."""
    kinds: frozenset[Kind] = frozenset(Kind)
    needs: Ability | None = None
    ladder: Ladder | None = None
    may_decline: bool = False
    """The probe asks for an option by name, and refusing it outright is no fault."""


@dataclass
class Family:
    """Collects the probes of one file."""

    name: str
    level: Level
    probes: list[Probe] = field(default_factory=list)

    def probe(self, name: str, **settings: Any) -> Callable[[_Cases], _Cases]:
        def add(cases: _Cases) -> _Cases:
            given = {"level": self.level, **settings}
            self.probes.append(Probe(f"{self.name}/{name}", cases=cases, **given))
            return cases

        return add


def decades(first: int, last: int, step: int = 1) -> tuple[float, ...]:
    """Powers of ten, rising or falling."""
    step = step if last > first else -step
    return tuple(float(f"1e{power}") for power in range(first, last + step, step))


def spelled(step: float) -> str:
    return f"{step:,}" if isinstance(step, int) else f"1e{round(math.log10(step))}"
