"""Running summaries of a value across replicates. Only quantiles keep the values."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from fitgate.simulation.checks.replicates import Replicates
from fitgate_base.arrays import Flags, Floats, Ints

GROUPS = 200
"""Replicate i belongs to group i mod this. The jackknife leaves out one group at a time."""
INPUTS_KEPT = 1000


def _groups(start: int, kept: Flags) -> Ints:
    return (start + np.flatnonzero(kept)) % GROUPS


@dataclass(frozen=True)
class Moments:
    """For each group: how many values, their mean, and their sum of squares about it."""

    count: Floats
    mean: Floats
    squares: Floats
    low: float
    high: float

    @classmethod
    def of(cls, values: Floats, start: int, kept: Flags) -> Moments:
        values, group = values[kept], _groups(start, kept)
        count = np.bincount(group, minlength=GROUPS).astype(float)
        mean = np.bincount(group, values, GROUPS) / np.maximum(count, 1)
        with np.errstate(over="ignore", invalid="ignore"):
            squares = np.bincount(group, (values - mean[group]) ** 2, GROUPS).astype(float)
        low, high = values.min(initial=np.inf), values.max(initial=-np.inf)
        return cls(count, mean, squares, float(low), float(high))

    @property
    def size(self) -> int:
        return int(self.count.sum())

    def merge(self, later: Moments) -> Moments:
        # Chan, Golub and LeVeque's update, which subtracts no large sums.
        count = self.count + later.count
        share = later.count / np.maximum(count, 1)
        with np.errstate(over="ignore", invalid="ignore"):
            gap = later.mean - self.mean
            squares = self.squares + later.squares + self.count * share * gap * gap
        low, high = min(self.low, later.low), max(self.high, later.high)
        return Moments(count, self.mean + gap * share, squares, low, high)

    def statistic(self, name: str) -> tuple[float, Floats]:
        """The mean, sd or var; and the same with each group in turn left out."""
        if self.low == self.high:
            value = self.low if name == "mean" else 0.0
            return value, np.full(GROUPS, value)
        n = self.count.sum()
        mean = self.low + np.sum(self.count * (self.mean - self.low)) / n
        rest, gap = n - self.count, np.where(self.count > 0, self.mean - mean, 0.0)
        if name == "mean":
            return float(mean), mean - gap * self.count / rest
        squares = np.sum(self.squares + self.count * gap**2)
        without = np.maximum(squares - self.squares - self.count * n / rest * gap**2, 0)
        power = 0.5 if name == "sd" else 1
        return float((squares / (n - 1)) ** power), (without / (rest - 1)) ** power


@dataclass(frozen=True)
class Ordered:
    pieces: list[Floats]
    groups: list[Any]
    """The group of each value, in pieces alike."""

    @classmethod
    def of(cls, values: Floats, start: int, kept: Flags) -> Ordered:
        return cls([values[kept]], [_groups(start, kept).astype(np.uint8)])

    @property
    def size(self) -> int:
        return sum(map(len, self.pieces))

    def merge(self, later: Ordered) -> Ordered:
        self.pieces.extend(later.pieces)
        self.groups.extend(later.groups)
        return self

    def sorted(self) -> Floats:
        values = np.concatenate(self.pieces)
        values.sort()
        return values


@dataclass(frozen=True)
class Trials:
    """What tells of one summary's values beyond the sample's range."""

    drawn: int
    """Real replicates, whether the summary kept them or not."""
    inputs: Floats
    """(name, replicate), for the first few: trials of the expression's own parts start here."""
    results: Floats | None = None
    """(2 + names, trial): the summary's value, the trial's weight, and each name's value.
    Only the first batch has them, and only if the data's draws are declared."""

    def merge(self, later: Trials) -> Trials:
        inputs = np.hstack([self.inputs, later.inputs[:, : INPUTS_KEPT - self.inputs.shape[1]]])
        return Trials(self.drawn + later.drawn, inputs, self.results)


@dataclass(frozen=True)
class Sample:
    """The tally of a measure."""

    seen: Replicates
    parts: list[Any]
    """`Moments` or `Ordered`, one for each summary."""
    trials: list[Trials]
    rounding: Floats
    """How far rounding alone could move each summary's values."""
    early: Floats
    """The first values of the first summary, for a histogram."""
    derived: frozenset[str]
    earlier: Sample | None = None
    """In the tally of `Measure.minus`: the one whose parts come second."""

    @property
    def count(self) -> int:
        return self.seen.count

    @property
    def steady(self) -> list[bool]:
        """For each part: whether it is of fixed data to which every call gave the same answer."""
        theirs = self.earlier.steady if self.earlier else []
        return [self.seen.steady] * (len(self.parts) - len(theirs)) + theirs

    @property
    def final(self) -> bool:
        """More replicates would tell nothing more."""
        return self.seen.steady or (self.seen.all_failed and any(not p.size for p in self.parts))

    def merge(self, later: Self) -> Sample:
        parts = [mine.merge(theirs) for mine, theirs in zip(self.parts, later.parts, strict=True)]
        trials = [a.merge(b) for a, b in zip(self.trials, later.trials, strict=True)]
        early = np.concatenate([self.early, later.early]) if len(later.early) else self.early
        seen, derived = self.seen.merge(later.seen), self.derived | later.derived
        return Sample(seen, parts, trials, self.rounding, early, derived)

    def beside(self, other: Sample) -> Sample:
        """The tally of `Measure.minus`."""
        rounding = np.concatenate([self.rounding, other.rounding])
        parts, trials = self.parts + other.parts, self.trials + other.trials
        return Sample(self.seen, parts, trials, rounding, self.early, self.derived, other)
