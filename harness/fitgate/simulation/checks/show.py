"""`show`: a figure and its interval, with no verdict."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from fitgate.simulation.checks.check import Claim, Label, Outcome, Watch
from fitgate.simulation.checks.measure import Measure
from fitgate.simulation.intervals.estimate import estimate
from fitgate.simulation.intervals.sample import Sample
from fitgate.simulation.scenario.study import PreparedCell, Study
from fitgate_base.expressions.expression import Expression
from fitgate_reports.results.records import Figure

REPLICATES = 12_800


@dataclass(eq=False)
class Shown(Claim):
    measure: Measure
    error_rate: float

    @classmethod
    def of(cls, expression: Expression, study: Study, prepared: PreparedCell) -> "Shown":
        measure = Measure.of(expression, prepared.vocabulary)
        label = Label(study.name, "show", f"show {expression}", prepared.cell.values)
        looks = (
            study.count(min(REPLICATES, study.scenario.max_replicates)) if measure.random else 1,
        )
        return cls(
            label, (Watch(prepared.cell, measure),), looks, measure, study.scenario.error_rate
        )

    def decide(self, tallies: Sequence[Sample], look: int) -> Outcome:
        found = estimate(self.measure, tallies[0], self.error_rate)
        interval = (-math.inf, math.inf) if found.doubt else (found.low, found.high)
        text = self.measure.expression.text
        return [Figure(self.label.cell, text, found.value, None if found.exact else interval, look)]
