"""One call must not reach the next, through the caller's arrays or through hidden state."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fitgate.conformance.bench import Bench
from fitgate.conformance.probe import SCORES, Family, Level
from fitgate.judge.case import Case
from fitgate.subjects.subject import Ability

family = Family("calls", Level.BASIC)


@family.probe("inputs-unchanged", needs=Ability.ARRAYS)
def inputs_unchanged(bench: Bench) -> Iterator[Case]:
    """Many a copy is made only by the way, when the layout is not the one that a routine likes."""
    for p in (1, 3):
        for design in bench.variants(bench.tidy(12, p)):
            yield bench.case(design, layout="rows")
            yield bench.case(design, layout="columns")


@family.probe("no-state")
def no_state(bench: Bench) -> Iterator[Case]:
    first = bench.tidy(9, 2)
    for design in bench.variants(first):
        other = bench.tidy(9, 2)
        # Each shares something with the first that a cache might be keyed by.
        same_ends = np.where(np.arange(9) % 4 == 0, design.y, other.y)
        for changes in ({"y": other.y}, {"X": other.X}, {"y": same_ends}, {"y": design.y[:, ::-1]}):
            yield bench.case(replace(design, **changes), earlier=design)
        yield (
            bench.case(other, earlier=design)
            if design.intercept
            else bench.case(design, earlier=design)
        )
        yield bench.case(design, earlier=design)
    yield bench.case(bench.tidy(14, 3), earlier=first)
    yield bench.case(bench.tidy(6, 1), earlier=first)
    if first.predicted is not None:
        yield bench.case(replace(first, predicted=first.predicted + 1), earlier=first)


@family.probe("layouts", needs=Ability.ARRAYS)
def layouts(bench: Bench) -> Iterator[Case]:
    for p in (1, 3):
        for layout in ("columns", "strided", "reversed"):
            yield bench.case(bench.tidy(11, p), layout=layout)


@family.probe("batches", kinds=SCORES, needs=Ability.BATCHES)
def batches(bench: Bench) -> Iterator[Case]:
    for n, batch in ((12, 4), (11, 3), (23, 10), (9, 2), (6, 1)):
        yield bench.case(bench.tidy(n), batch=batch)
