"""A wrong value, and what judging a block of answers comes to."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from fitgate.core.design import Design
from fitgate.core.quantities import QUANTITIES
from fitgate_reports.text import digits_to_separate, number

MOST_DIGITS = 16.0
FITTED = "fitted"
"""What is judged in place of the coefficients when columns are dependent."""


@dataclass(frozen=True)
class Mismatch:
    name: str
    position: int | None
    """Which term, or which new row."""
    got: float
    right: float
    size: float
    """What the error is relative to."""

    @property
    def digits(self) -> float:
        return right_digits(self.got, self.right, self.size)

    def label(self, design: Design) -> str:
        return label(self.name, self.position, design)

    def describe(self, design: Design, authority: str = "the exact answer is") -> str:
        shown = digits_to_separate(self.got, self.right, least=6)
        right = "undefined" if math.isnan(self.right) else number(self.right, shown)
        return f"{self.label(design)} is {number(self.got, shown)}; {authority} {right}"


@dataclass(frozen=True)
class Judgement:
    mismatches: tuple[Mismatch, ...] = ()
    """The worst value of each wrong quantity, in the first replicate that has any."""
    replicate: int = 0
    digits: Mapping[str, float] = field(default_factory=dict)
    """The fewest right digits of each quantity that was judged right."""
    undecided: frozenset[str] = frozenset()
    """Somewhere these were off, on data too ill-conditioned to say whether rightly."""


def label(name: str, position: int | None, design: Design) -> str:
    """A value's name as an expression would write it."""
    if position is None:
        return name
    if name == FITTED or not QUANTITIES[name].per_term:
        return f"{name}[{position}]"
    term = design.terms[position]
    return f"{name}.{term}" if term.isidentifier() else f'{name}["{term}"]'


def right_digits(got: float, right: float, size: float) -> float:
    if got == right or (math.isnan(got) and math.isnan(right)):
        return MOST_DIGITS
    error = abs(got - right) / size if size else math.inf
    if not error < 1:
        return 0.0
    return min(MOST_DIGITS, -math.log10(error)) if error else MOST_DIGITS
