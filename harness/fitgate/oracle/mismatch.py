"""A wrong value, and the outcome of judging a block of answers."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from fitgate_base.arrays import Floats
from fitgate_reports.text import digits_to_separate, number

MOST_DIGITS = 16.0
EXACT_ANSWER = "the exact answer is"


@dataclass(frozen=True)
class Mismatch:
    name: str
    """Of the quantity."""
    position: int | None
    """Which of its numbers, if it has several."""
    got: float
    right: float
    size: float
    """What the error is relative to."""
    label: str
    """The number as the reader knows it, such as `coef.x`."""
    authority: str = EXACT_ANSWER
    """The words that introduce the right value."""

    @property
    def digits(self) -> float:
        return float(right_digits(self.got, self.right, self.size))

    def describe(self) -> str:
        shown = digits_to_separate(self.got, self.right, least=6)
        right = "undefined" if math.isnan(self.right) else number(self.right, shown)
        return f"{self.label} is {number(self.got, shown)}; {self.authority} {right}"


@dataclass(frozen=True)
class Judgement:
    mismatches: tuple[Mismatch, ...] = ()
    """The worst value of each wrong quantity, in the first replicate that has any."""
    replicate: int = 0
    digits: Mapping[str, float] = field(default_factory=dict)
    """The fewest right digits of each quantity that was judged right."""
    undecided: frozenset[str] = frozenset()
    """Somewhere these were off, on data too ill-conditioned to say whether rightly."""
    conventions: frozenset[str] = frozenset()
    """Where libraries differ, the choices other than the usual one that the values follow."""


def wrong_length(name: str, got: int, right: int) -> Mismatch:
    return Mismatch(name, None, got, right, right, f"the length of {name}", "it should be")


def combined(parts: Iterable[Judgement]) -> Judgement:
    """The first part that has a wrong value, or else what all of them show together."""
    total = Judgement()
    for part in parts:
        if part.mismatches:
            return part
        fewest = {name: min(d, total.digits.get(name, d)) for name, d in part.digits.items()}
        undecided, conventions = (
            total.undecided | part.undecided,
            total.conventions | part.conventions,
        )
        total = Judgement((), 0, {**total.digits, **fewest}, undecided, conventions)
    return total


@np.errstate(all="ignore")
def right_digits(got: ArrayLike, right: ArrayLike, size: ArrayLike) -> Floats:
    """Minus the logarithm of the error relative to `size`, from 0 to 16.

    >>> right_digits([1.001, 5, np.nan], 1, 1).round(1)
    array([3., 0., 0.])
    """
    got, right = np.asarray(got), np.asarray(right)
    same = (got == right) | (np.isnan(got) & np.isnan(right))
    digits = -np.log10(np.abs(got - right) / np.asarray(size))
    digits = np.where(digits > 0, np.minimum(digits, MOST_DIGITS), 0.0)
    return np.asarray(np.where(same, MOST_DIGITS, digits))
