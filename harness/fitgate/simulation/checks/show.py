"""`show`: a figure and its interval, with no verdict."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from fitgate.simulation.checks.check import Claim, Label, Outcome, Watch
from fitgate.simulation.checks.measure import Measure
from fitgate.simulation.intervals.estimate import estimate
from fitgate.simulation.intervals.sample import Sample
from fitgate.simulation.intervals.standard_error import standard_error
from fitgate.simulation.scenario.cell import Cell
from fitgate.simulation.scenario.looks import FIRST_LOOK
from fitgate.simulation.scenario.study import PreparedCell, Study
from fitgate_base.expressions.expression import Expression
from fitgate_reports.results.records import Figure

REPLICATES = 12_800


@dataclass(eq=False)
class Display(Claim):
    """A claim that ends as figures, and judges nothing."""

    error_rate: float

    @staticmethod
    def looks_for(study: Study, cell: Cell, measure: Measure) -> tuple[int, ...]:
        count = study.count(min(REPLICATES, study.scenario.max_replicates))
        stops_early = (
            not (cell.generator.random or study.scenario.replicates) and count > FIRST_LOOK
        )
        return study.looks_in(cell, measure.needs, (FIRST_LOOK, count) if stops_early else (count,))

    def figure(self, measure: Measure, sample: Sample) -> Figure:
        return figure_of(self.label.cell, measure, sample, self.error_rate)


@dataclass(eq=False)
class Shown(Display):
    measure: Measure

    @classmethod
    def of(cls, expression: Expression, study: Study, prepared: PreparedCell) -> Shown:
        measure = Measure.of(expression, prepared.vocabulary)
        label = Label(study.name, "show", f"show {expression}", prepared.cell.values)
        watch = Watch(prepared.cell, measure, measure.reads)
        looks = cls.looks_for(study, prepared.cell, measure)
        return cls(label, (watch,), looks, study.scenario.error_rate, measure)

    def decide(self, tallies: Sequence[Sample], look: int) -> Outcome | None:
        (sample,) = tallies
        if look < self.looks[-1] and not sample.final:
            return None
        failed = sample.seen.figures(self.label.cell, self.error_rate)
        return [self.figure(self.measure, sample), *failed]


def figure_of(cell: Mapping[str, Any], measure: Measure, sample: Sample, alpha: float) -> Figure:
    found = estimate(measure, sample, alpha)
    interval = (-math.inf, math.inf) if found.doubt else (found.low, found.high)
    return Figure(
        cell,
        measure.expression.text,
        found.value,
        None if found.exact else interval,
        sample.seen.distinct,
        mcse=standard_error(measure, sample),
        level=None if found.exact else 1 - alpha,
        derived=bool(sample.derived),
    )
