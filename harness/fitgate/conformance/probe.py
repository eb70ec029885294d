"""A probe: the data sets that ask one question of a subject."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from typing import Any

from fitgate.oracle.case import Case
from fitgate.oracle.tolerance import Precision


class Level(IntEnum):
    BASIC = 1
    REAL = 2
    EXTREME = 3


class Group(Enum):
    """What a kind must be like for a shared probe to suit it. A kind picks its groups."""

    ANY = auto()
    TWO_ARRAYS = auto()
    """It takes y and a second array, of predictors or of predictions."""
    PREDICTORS = auto()
    COLUMNS = auto()
    """It takes any number of predictors, and predicts new rows."""
    SIGNAL = auto()
    """Its answer depends on how closely y follows the second array."""
    SCORES = auto()
    """It takes predictions."""
    FITS = auto()
    """It returns coefficients."""
    LINEAR_FITS = auto()
    """It fits any number of predictors, perhaps with weights or without an intercept."""
    INFERENCE = auto()
    """It may return least-squares standard errors and p-values."""
    ONE_ROW = auto()
    """A single row is valid data."""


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
    """Takes a `CaseFactory`, and a step if there is a ladder."""
    group: Group = Group.ANY
    needs: str | None = None
    """An ability or a parameter that the subject must have."""
    ladder: Ladder | None = None
    may_decline: bool = False
    """The probe asks for a kind of standard error by name, which a subject need not have."""
    is_crossed: bool = False
    """It combines the conditions of those other probes that the subject passes."""

    @property
    def family(self) -> str:
        return self.id.partition("/")[0]


@dataclass
class Family:
    """Collects the probes of one file."""

    name: str
    level: Level
    probes: list[Probe] = field(default_factory=list)

    def probe[Cases: Callable[..., Iterable[Case]]](
        self, name: str, **settings: Any
    ) -> Callable[[Cases], Cases]:
        def add(cases: Cases) -> Cases:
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
