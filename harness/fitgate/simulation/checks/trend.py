"""`trend`: a figure rises, falls or stays put at every step of a swept key."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from fitgate.simulation.checks.check import Check, Claim, Outcome, Skipped, Watch
from fitgate.simulation.checks.measure import Measure, cell_value, require_subject_matter
from fitgate.simulation.intervals.advice import what_would_settle
from fitgate.simulation.intervals.estimate import Estimate, estimate
from fitgate.simulation.intervals.sample import Sample
from fitgate.simulation.intervals.standard_error import standard_error
from fitgate.simulation.intervals.verdict import Allowed, spelled
from fitgate.simulation.scenario.study import PreparedCell, Study
from fitgate.simulation.scenario.sweep import Point
from fitgate_base.errors import InputError, at_key, unknown
from fitgate_base.settings import ExpressionSetting
from fitgate_reports.results import severity
from fitgate_reports.results.evidence import Series
from fitgate_reports.results.records import Status
from fitgate_reports.text import cell_label, digits_to_separate, number, setting

Direction = Literal["increasing", "decreasing", "flat"]


class Trend(Check):
    """A figure moves one way at every step of a swept key."""

    kind: ClassVar[str] = "trend"

    trend: ExpressionSetting
    """The figure. With no summary in it, it is averaged across replicates."""
    over: str
    """The swept key. Its values are taken in the order written."""
    direction: Direction = Field(alias="is")
    """What must happen at every step."""
    within: ExpressionSetting | None = None
    """How far a step may go the wrong way. `flat` needs it."""

    @model_validator(mode="after")
    def _flat_needs_within(self) -> Self:
        if self.direction == "flat" and self.within is None:
            raise InputError("is: flat needs within, the largest step allowed", key=("is",))
        return self

    def claims_in(self, study: Study, point: Point, prepared: PreparedCell) -> Iterable[Claim]:
        if self.over not in point.values:
            raise InputError(
                f"over: {unknown('swept key', self.over, point.values)}", key=("over",)
            )
        with at_key("trend"):
            measure = Measure.of(self.trend, prepared.vocabulary)
            require_subject_matter(self.trend, prepared.vocabulary)
        others = {key: value for key, value in point.values.items() if key != self.over}
        label = self.label(study, self.trend, others, f"over {self.over} is {self.direction}")
        stage = _Stage(point.values[self.over], measure, self._allowed(prepared))
        looks = study.looks_in(prepared.cell, measure.needs, study.looks)
        watch = Watch(prepared.cell, measure, measure.reads)
        yield _Moves(label, (watch,), looks, (stage,), self, study.scenario.error_rate)

    def gather(self, study: Study, claims: list[Claim]) -> list[Claim]:
        lines: dict[str, _Moves] = {}
        for claim in claims:
            assert isinstance(claim, _Moves)
            key = cell_label(dict(sorted(claim.label.cell.items())))
            lines[key] = lines[key].then(claim) if key in lines else claim
        if self.over in study.overrides:
            return [Skipped.by_override(line.label, self.over) for line in lines.values()]
        for key, line in lines.items():
            if len(line.stages) < 2:
                place = f" where {key}" if key else ""
                message = f"a trend needs two values of {self.over} or more, but has one{place}"
                raise InputError(message, key=("over",))
        return list(lines.values())

    def _allowed(self, prepared: PreparedCell) -> Allowed:
        """For the step that ends at this cell."""
        with at_key("within"):
            slack = 0.0 if self.within is None else cell_value(self.within, prepared.vocabulary)
            if not 0 <= slack < math.inf:
                raise InputError(f"within must be finite and 0 or more, but is {slack}")
        low = -math.inf if self.direction == "decreasing" else -slack
        high = math.inf if self.direction == "increasing" else slack
        return Allowed(low, high, strict=self.within is None)


@dataclass(frozen=True)
class _Stage:
    at: Any
    measure: Measure
    allowed: Allowed


@dataclass(eq=False)
class _Moves(Claim):
    stages: tuple[_Stage, ...]
    check: Trend
    error_rate: float

    def then(self, later: _Moves) -> _Moves:
        looks = max(self.looks, later.looks, key=max)
        watches, stages = self.watches + later.watches, self.stages + later.stages
        return replace(self, watches=watches, stages=stages, looks=looks)

    def decide(self, tallies: Sequence[Sample], look: int) -> Outcome | None:
        alpha = self.error_rate / len(self.looks) / (len(self.stages) - 1)
        samples = list(zip(self.stages, tallies, strict=True))
        differences = [
            (stage.measure.minus(before.measure), sample.beside(earlier))
            for (before, earlier), (stage, sample) in pairwise(samples)
        ]
        steps = [estimate(*difference, alpha) for difference in differences]
        verdicts = [s.allowed.verdict(step) for s, step in zip(self.stages[1:], steps, strict=True)]
        status = next(s for s in (Status.FAIL, Status.INCONCLUSIVE, Status.PASS) if s in verdicts)
        final = look == self.looks[-1] or all(sample.final for sample in tallies)
        if status is Status.INCONCLUSIVE and not final:
            return None
        figures = [estimate(stage.measure, sample, alpha) for stage, sample in samples]
        at = verdicts.index(status)
        if status is Status.PASS:
            at = min(range(len(steps)), key=lambda i: self._margin(i, steps[i]))
        worst = max((sample.seen for sample in tallies), key=lambda seen: sum(seen.failed.values()))
        result = self.label.result(
            status,
            self._message(status, at, figures, steps[at], look) + worst.remark,
            value=steps[at].value,
            interval=(steps[at].low, steps[at].high),
            allowed=self.stages[at + 1].allowed.range,
            mcse=standard_error(*differences[at]),
            level=None if steps[at].exact else 1 - self.error_rate,
            replicates=max(sample.seen.distinct for sample in tallies),
            derived=tuple(sorted(tallies[0].derived)),
            evidence=(self._series(figures),),
            severity=None if status is Status.PASS else self._severity(steps),
        )
        cells = zip(self.watches, tallies, strict=True)
        failed = (
            f for w, sample in cells for f in sample.seen.figures(w.cell.values, self.error_rate)
        )
        return [result, *failed]

    def _severity(self, steps: list[Estimate]) -> severity.Severity:
        """Every step, since another seed may find another of them failing first."""
        return severity.Severity(
            estimates={
                f"from {setting(start.at)} to {setting(end.at)}": severity.Estimate(
                    step.value, (step.low, step.high), end.allowed.range
                )
                for (start, end), step in zip(pairwise(self.stages), steps, strict=True)
            }
        )

    def _margin(self, index: int, step: Estimate) -> float:
        allowed = self.stages[index + 1].allowed
        return min(step.value - allowed.low, allowed.high - step.value)

    def _message(
        self, status: Status, at: int, figures: list[Estimate], step: Estimate, look: int
    ) -> str:
        check = self.check
        first, last = (0, -1) if status is Status.PASS else (at, at + 1)
        digits = digits_to_separate(figures[first].value, figures[last].value)
        start, end = (
            f"{number(figures[i].value, digits)} at {check.over}={setting(self.stages[i].at)}"
            for i in (first, last)
        )
        if status is Status.PASS:
            return f"{check.trend} is {check.direction}, from {start} to {end}"
        message = (
            f"{check.trend} goes from {start} to {end}, a step of {spelled(step)}; "
            f"expected {check.direction}"
        )
        if status is Status.INCONCLUSIVE:
            advice = what_would_settle(self.stages[at + 1].allowed, step, look)
            message += f"; after {look:,} replicates, {advice}"
        return message

    def _series(self, figures: list[Estimate]) -> Series:
        numeric = all(type(stage.at) in (int, float) for stage in self.stages)
        return Series(
            self.check.over,
            self.check.trend.text,
            tuple(stage.at if numeric else setting(stage.at) for stage in self.stages),
            tuple(figure.value for figure in figures),
            tuple((figure.low, figure.high) for figure in figures),
        )
