"""How bad a failure is, and whether one failure is worse than another."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

lazy from scipy.stats import hypergeom

from fitgate_reports.text import number

ROUNDING = 1e-9
"""Figures that differ by less than this fraction of their size are the same."""

_DIGITS_SLACK = 1
_STEPS_SLACK = 1
_ERROR_RATE = 1e-6


@dataclass(frozen=True)
class Estimate:
    """A figure, its confidence interval, and the range that it had to lie in.

    None stands for a number that is not finite, as it does in report.json.
    """

    value: float | None
    interval: tuple[float | None, float | None] | None = None
    allowed: tuple[float | None, float | None] | None = None

    @property
    def ends(self) -> tuple[float, float]:
        return _unbounded(self.interval or (self.value, self.value))

    @property
    def range(self) -> tuple[float, float]:
        return _unbounded(self.allowed or (None, None))

    @property
    def side(self) -> int:
        """-1 below the allowed range, 1 above it, and 0 inside it or if there is no number."""
        low, high = self.range
        if self.value is None or not math.isfinite(self.value):
            return 0
        return -1 if self.value <= low else 1 if self.value >= high else 0


@dataclass(frozen=True)
class Severity:
    """How bad a failure is, as measured. Baselines and `accept` tolerate nothing worse."""

    digits: Mapping[str, float] = field(default_factory=dict)
    """The fewest right digits of each wrong quantity, never below zero."""
    errors: tuple[str, ...] = ()
    """The types of the exceptions that the subject raised, or "hung", "died" or "malformed"."""
    steps_right: int | None = None
    """For data that gets harder step by step: how many steps came before the first failure."""
    right_up_to: float | None = None
    """The last of those steps, such as an offset of 1e7."""
    wrong_from: float | None = None
    """The step after it."""
    data_sets: int | None = None
    """For `always`: on how many data sets the condition was false."""
    out_of: int | None = None
    """For `always`: how many data sets were drawn."""
    estimates: Mapping[str, Estimate] = field(default_factory=dict)
    """For `trend`: the change in the figure at each step, by the step's name."""
    seed: int | None = None
    """The seed of the data that was measured. Under a baseline it may not be the run's."""


def worsening(now: Severity, before: Severity) -> str | None:
    """In what way `now` is a worse or another failure than `before`, or None if it is not.

    A range, a count or an estimate is compared only where both have one.

    >>> worsening(Severity({"se": 3.2}), Severity({"se": 4.0}))
    >>> worsening(Severity({"se": 0.0}), Severity({"se": 4.0}))
    'se had 4 right digits, and now has 0'
    """
    comparisons = (_new_errors, _lost_digits, _lost_range, _more_data_sets, _further_out)
    return next((reason for compare in comparisons for reason in compare(now, before)), None)


def further_out(now: Estimate, before: Estimate) -> str | None:
    """Whether a figure outside its range has moved further from it than chance explains."""
    if before.value is None or not math.isfinite(before.value):
        return None
    if now.value is None or not math.isfinite(now.value):
        return f"the figure was {number(before.value)}, and now is not finite"
    if not now.side:
        return None
    if before.side == -now.side and before.range == now.range:
        return f"the figure was {number(before.value)}, on the other side of the range"
    (low, high), (old_low, old_high) = now.ends, before.ends
    # The errors of two independent estimates add in squares (Zou and Donner's MOVER interval).
    if now.side > 0:
        chance = math.hypot(now.value - low, old_high - before.value)
    else:
        chance = math.hypot(high - now.value, before.value - old_low)
    sizes = (now.value, before.value, *now.range)
    rounding = ROUNDING * max(abs(size) for size in sizes if math.isfinite(size))
    if now.side * (now.value - before.value) > chance + rounding:
        return f"the figure was {number(before.value, 6)}, and now is {number(now.value, 6)}"
    return None


def _unbounded(ends: tuple[float | None, float | None]) -> tuple[float, float]:
    low, high = ends
    return -math.inf if low is None else low, math.inf if high is None else high


def _new_errors(now: Severity, before: Severity) -> Iterator[str]:
    for error in now.errors:
        if error not in before.errors:
            earlier = f"was {', '.join(before.errors)}" if before.errors else "was no crash"
            yield f"there {earlier}, and now there is {error}"


def _lost_digits(now: Severity, before: Severity) -> Iterator[str]:
    for quantity, digits in now.digits.items():
        if quantity not in before.digits:
            if before.digits or before.errors:
                yield f"{quantity} was not wrong"
            continue
        had, has = max(before.digits[quantity], 0), max(digits, 0)
        if has < had - _DIGITS_SLACK:
            yield f"{quantity} had {round(had, 1):g} right digits, and now has {round(has, 1):g}"


def _lost_range(now: Severity, before: Severity) -> Iterator[str]:
    if now.steps_right is None or before.steps_right is None:
        return
    if now.steps_right < before.steps_right - _STEPS_SLACK:
        yield f"it was right {_range(before)}, and now is right {_range(now)}"


def _range(severity: Severity) -> str:
    if not severity.steps_right:
        return "at no step"
    if severity.right_up_to is None:
        return f"for {severity.steps_right} steps"
    return f"as far as {number(severity.right_up_to)}"


def _more_data_sets(now: Severity, before: Severity) -> Iterator[str]:
    if not (now.data_sets and now.out_of and before.data_sets and before.out_of):
        return
    if now.data_sets * before.out_of <= before.data_sets * now.out_of:
        return
    # Fisher's exact test, one-sided.
    drawn, failed = now.out_of + before.out_of, now.data_sets + before.data_sets
    if hypergeom.sf(now.data_sets - 1, drawn, failed, now.out_of) < _ERROR_RATE:
        yield f"it failed on {before.data_sets:,} of {before.out_of:,} data sets"


def _further_out(now: Severity, before: Severity) -> Iterator[str]:
    for name, estimate in now.estimates.items():
        if name in before.estimates and (reason := further_out(estimate, before.estimates[name])):
            yield f"{name}, {reason}"
