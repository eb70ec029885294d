"""Fit a cell's trial replicates, once, for all the means, SDs and variances asked of it.

A trial that gives impossible data, or that a subject fails on, is passed over: it is no
replicate of the scenario, so it must not fail a check.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from fitgate.simulation.checks.batch import Batch, Needs, needs_of
from fitgate.simulation.checks.check import Observer
from fitgate.simulation.checks.measure import Measure, summary_column
from fitgate.simulation.checks.summaries import Summary
from fitgate.simulation.intervals.sample import Sample
from fitgate.simulation.scenario.cell import Cell
from fitgate_base.arrays import Floats
from fitgate_base.data.block import Block
from fitgate_base.errors import InputError
from fitgate_generators.trials.source import TrialSource

_NUMBERS = 120_000
"""Trials of small data cost next to nothing with the built-in solver, so it gets this many."""
_MOST_WANTED = 500
_MOST_AT_ONCE = 500
_FIRST_NUMBER = 10**12
"""Trials are numbered apart from the real replicates."""


class _SubjectLostError(Exception):
    """It hung or died. Further trials would each cost a timeout or a new process."""


def with_trials(
    cell: Cell, observers: Mapping[int, Observer], found: Mapping[int, Any]
) -> dict[int, Any]:
    """`found`, the tallies of a cell's first replicates, with the trials added to each sample."""
    measures = {
        index: observer
        for index, observer in observers.items()
        if isinstance(observer, Measure) and isinstance(found[index], Sample)
    }
    summaries = {s: None for measure in measures.values() for s in measure.summaries}
    results = _run(cell, [summary for summary in summaries if summary.needs_trials])
    tallies = dict(found)
    for index, measure in measures.items():
        pairs = zip(measure.summaries, found[index].trials, strict=True)
        trials = [replace(before, results=results.get(summary)) for summary, before in pairs]
        tallies[index] = replace(found[index], trials=trials)
    return tallies


def _run(cell: Cell, summaries: list[Summary]) -> dict[Summary, Floats]:
    if not summaries:
        return {}
    needs = needs_of([name for summary in summaries for name in summary.names])
    pieces: dict[Summary, list[Floats]] = defaultdict(list)
    with suppress(_SubjectLostError), np.errstate(all="ignore"):
        for trials in _blocks(cell, needs):
            for summary in summaries:
                for batch, weights in trials.answered(summary):
                    values, kept = summary_column(summary, batch)
                    rows = np.broadcast_arrays(values, weights, *map(batch.value, summary.names))
                    pieces[summary].append(np.array(rows)[:, kept])
    return {summary: np.hstack(arrays) for summary, arrays in pieces.items()}


def _blocks(cell: Cell, needs: Needs) -> Iterator[_TrialBlock]:
    rows, columns = cell.generator.shape
    # Not only the models in use: the trials must not depend on which checks are selected.
    terms = max([columns, *(model.width for model in cell.models.values())])
    cheap = all(model.subject.vectorised for model in cell.models.values())
    source = TrialSource(
        cell.generator, min(_NUMBERS // (rows * terms), _MOST_WANTED) if cheap else 0
    )
    step = min(cell.generator.block_size, cell.most_at_once, _MOST_AT_ONCE)
    waiting = [range(len(source))[start : start + step] for start in range(0, len(source), step)]
    while waiting:
        span = waiting.pop(0)
        try:
            trials = _TrialBlock(cell, needs, span.start, *source.block(span.start, span.stop))
            trials.batch(range(len(span)))
        except InputError:
            if half := len(span) // 2:
                waiting[:0] = span[:half], span[half:]
        else:
            yield trials


@dataclass
class _TrialBlock:
    cell: Cell
    needs: Needs
    start: int
    block: Block
    weights: Floats
    _batches: dict[range, Batch] = field(default_factory=dict)

    def batch(self, span: range) -> Batch:
        if span not in self._batches:
            block = self.block.take(span.start, span.stop)
            first = _FIRST_NUMBER + self.start + span.start
            designs = {name: self.cell.models[name].design(block) for name in self.needs}
            self._batches[span] = Batch.of(self.cell, block, designs, self.needs, first)
        return self._batches[span]

    def answered(self, summary: Summary) -> Iterator[tuple[Batch, Floats]]:
        """The runs of trials between those on which a model that `summary` reads has failed."""
        models, waiting = needs_of(summary.names), [range(self.block.size)]
        lost = False
        while waiting:
            if not (span := waiting.pop(0)):
                continue
            batch = self.batch(span)
            failure = next(filter(None, (batch.answers(model).failure for model in models)), None)
            if failure and failure.fatal:
                lost, waiting = True, [span[: failure.replicate]]
            elif failure:
                waiting[:0] = span[: failure.replicate], span[failure.replicate + 1 :]
            elif all(map(batch.gives, summary.names)):
                yield batch, self.weights[span.start : span.stop]
        if lost:
            raise _SubjectLostError
