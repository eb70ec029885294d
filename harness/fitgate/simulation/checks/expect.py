"""`expect`: a figure lies in a range."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from pydantic import model_validator

from fitgate.simulation.checks.check import Check, Claim, Outcome, Watch
from fitgate.simulation.checks.measure import (
    Measure,
    cell_value,
    require_subject_matter,
)
from fitgate.simulation.checks.summaries import uses_summary
from fitgate.simulation.intervals.advice import what_would_settle
from fitgate.simulation.intervals.estimate import estimate
from fitgate.simulation.intervals.sample import Sample
from fitgate.simulation.intervals.standard_error import standard_error
from fitgate.simulation.intervals.verdict import Allowed, spelled
from fitgate.simulation.scenario.study import PreparedCell, Study
from fitgate.simulation.scenario.sweep import Point
from fitgate.simulation.scenario.vocabulary import spelling
from fitgate_base.errors import InputError, at_key
from fitgate_base.expressions.expression import Expression
from fitgate_base.expressions.syntax import Name
from fitgate_base.settings import ExpressionSetting
from fitgate_reports.results.evidence import Histogram
from fitgate_reports.results.records import Status
from fitgate_reports.text import allowed_range, digits_to_separate, number

_BINS = 24


class Expect(Check):
    """A figure lies in a range."""

    kind: ClassVar[str] = "expect"

    expect: ExpressionSetting
    """The figure. With no summary in it, it is averaged across replicates."""
    equals: ExpressionSetting | None = None
    """The target. Needs `within`."""
    within: ExpressionSetting | None = None
    """How far from `equals` the figure may lie."""
    between: tuple[ExpressionSetting, ExpressionSetting] | None = None
    """The lowest and the highest value allowed."""
    above: ExpressionSetting | None = None
    """The lowest value allowed."""
    below: ExpressionSetting | None = None
    """The highest value allowed."""

    @model_validator(mode="after")
    def _one_range(self) -> Self:
        if (self.equals is None) != (self.within is None):
            given = "within" if self.equals is None else "equals"
            raise InputError("equals and within go together", key=(given,))
        if [bool(self.equals), bool(self.between), bool(self.above or self.below)].count(True) != 1:
            raise InputError(
                "expect needs one range: equals with within, between, or above and below"
            )
        return self

    @property
    def expressions(self) -> Iterable[Expression]:
        return (*super().expressions, *(self.between or ()))

    def claims_in(self, study: Study, point: Point, prepared: PreparedCell) -> Iterable[Claim]:
        with at_key("expect"):
            measure = Measure.of(self.expect, prepared.vocabulary)
            require_subject_matter(self.expect, prepared.vocabulary)
        allowed = self._allowed(prepared)
        # A rate has no rounding to allow for, and `above: 0` would otherwise hold of any.
        if (self.above or self.below) and any(summary.is_rate for summary in measure.summaries):
            allowed = replace(allowed, strict=True)
        label = self.label(study, self.expect, point.values, allowed_range(allowed.range))
        looks = study.looks_in(prepared.cell, measure.needs, study.looks)
        watch = Watch(prepared.cell, measure, measure.reads)
        yield _InRange(label, (watch,), looks, measure, allowed, study.scenario.error_rate)

    def _allowed(self, prepared: PreparedCell) -> Allowed:
        def bound(key: str, written: Expression | None, otherwise: float = math.nan) -> float:
            with at_key(key):
                return otherwise if written is None else cell_value(written, prepared.vocabulary)

        if self.between:
            key, (low, high) = "between", (bound("between", end) for end in self.between)
        elif self.equals:
            target, reach = bound("equals", self.equals), bound("within", self.within)
            key, low, high = "within", target - reach, target + reach
        else:
            key = "above" if self.above else "below"
            low, high = bound("above", self.above, -math.inf), bound("below", self.below, math.inf)
        if not low <= high:
            raise InputError(f"no value lies from {number(low)} up to {number(high)}", key=(key,))
        if math.isinf(low) and math.isinf(high):
            raise InputError("a range needs a finite end, or it judges nothing", key=(key,))
        return Allowed(low, high)


@dataclass(eq=False)
class _InRange(Claim):
    measure: Measure
    allowed: Allowed
    error_rate: float

    def decide(self, tallies: Sequence[Sample], look: int) -> Outcome | None:
        (sample,) = tallies
        found = estimate(self.measure, sample, self.error_rate / len(self.looks))
        status = self.allowed.verdict(found)
        if status is Status.INCONCLUSIVE and look < self.looks[-1] and not sample.final:
            return None
        shown = spelled(found)
        if found.exact:
            shown = number(
                found.value, digits_to_separate(found.value, *self.allowed.range, least=6)
            )
        message = (
            f"{self.measure.expression} is {shown}; expected {allowed_range(self.allowed.range)}"
        )
        message += _kept(self.measure, sample) + sample.seen.remark
        if status is Status.INCONCLUSIVE:
            advice = what_would_settle(self.allowed, found, look)
            message += f"; after {look:,} replicates, {advice}"
        result = self.label.result(
            status,
            message,
            value=found.value,
            interval=(found.low, found.high),
            allowed=self.allowed.range,
            mcse=standard_error(self.measure, sample),
            level=None if found.exact else 1 - self.error_rate,
            replicates=sample.seen.distinct,
            derived=tuple(sorted(sample.derived)),
            evidence=_histogram(self.measure, sample),
        )
        return [result, *sample.seen.figures(self.label.cell, self.error_rate)]


def _kept(measure: Measure, sample: Sample) -> str:
    parts = zip(measure.summaries, sample.parts, strict=True)
    sizes = [part.size for summary, part in parts if summary.given]
    return f"; given keeps {min(sizes):,} of {sample.count:,} replicates" if sizes else ""


def _histogram(measure: Measure, sample: Sample) -> tuple[Histogram, ...]:
    if len(measure.summaries) != 1 or len(np.unique(sample.early)) < _BINS:
        return ()
    # The outermost values are folded in, or one of them would flatten the picture.
    low, high = np.quantile(sample.early, [0.002, 0.998])
    edges = np.linspace(low, high, _BINS + 1)
    if not (np.diff(edges) > 0).all():
        return ()
    counts, _ = np.histogram(np.clip(sample.early, low, high), edges)
    of = measure.summaries[0].of
    label = measure.expression.text
    if uses_summary(measure.expression.root):
        label = spelling(of) if isinstance(of, Name) else f"what {label} summarises"
    return (Histogram(label, tuple(edges.tolist()), tuple(counts.tolist())),)
