"""The one thing that a worker runs: draw some of a cell's replicates, and tally them."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fitgate.core.design import Design
from fitgate.simulation.checks.batch import Batch
from fitgate.simulation.checks.check import Observer
from fitgate.simulation.checks.tally import Stop, Tally
from fitgate.simulation.scenario.cell import Cell
from fitgate.simulation.scenario.looks import look_after
from fitgate_base.data.block import Block
from fitgate_base.errors import InputError
from fitgate_reports.results.records import Status

_PIECES = 64
"""A subject that loops gets the replicates up to a look in this many pieces, to share out."""


@dataclass(frozen=True)
class Done:
    tallies: list[list[Tally | Stop]]
    """For each observer, one for each chunk, up to its first Stop."""
    seconds: float


@dataclass(frozen=True)
class Task:
    cell: Cell
    observers: Sequence[Observer]
    start: int
    stop: int

    def run(self) -> Done:
        began = time.perf_counter()
        tallies: list[list[Tally | Stop]] = [[] for _ in self.observers]
        drawn = _Drawn(self.cell, [model for o in self.observers for model in o.needs])
        for start, stop in chunks(self.cell, self.start, self.stop):
            live = [i for i, t in enumerate(tallies) if not (t and isinstance(t[-1], Stop))]
            if not live:
                break
            batch = drawn.batch(start, stop, [self.observers[index] for index in live])
            for index in live:
                found = batch if isinstance(batch, Stop) else self.observers[index].observe(batch)
                tallies[index].append(found)
        return Done(tallies, time.perf_counter() - began)


def chunks(cell: Cell, start: int, stop: int) -> Iterator[tuple[int, int]]:
    """Cut a range of replicates at places that depend on the cell alone.

    Sums are taken chunk by chunk, so they round the same however chunks are shared out, and
    whichever checks are selected.
    """
    loops = not all(model.subject.vectorised for model in cell.models.values())
    while start < stop:
        look = look_after(start)
        step = max(look // _PIECES, 10) if loops else look
        end = min(stop, look, cell.piece(start).stop, (start // step + 1) * step)
        yield start, end
        start = end


class _Drawn:
    """The block and the designs that the latest chunk came from."""

    def __init__(self, cell: Cell, models: Sequence[str]) -> None:
        self._cell = cell
        self._models = {name: cell.models[name] for name in models}
        self._span = self._piece = range(0)
        self._block: Block
        self._designs: dict[str, Design]

    def batch(self, start: int, stop: int, observers: Sequence[Observer]) -> Batch | Stop:
        try:
            self._move_to(start)
        except InputError as error:
            message = f"no data could be drawn after {start:,} replicates: {error}"
            return Stop(Status.FAIL, message, {"replicates": start})
        needs: dict[str, frozenset[str]] = {}
        for observer in observers:
            needs |= {m: needs.get(m, names) | names for m, names in observer.needs.items()}
        first = self._piece.start
        return Batch(
            self._take(start, stop),
            {name: d.take(start - first, stop - first) for name, d in self._designs.items()},
            {name: model.subject for name, model in self._models.items()},
            self._cell.constants,
            needs,
            start,
            self._cell.generator.random,
            self._cell.truth,
        )

    def _move_to(self, replicate: int) -> None:
        generator = self._cell.generator
        if replicate not in self._span:
            self._block, self._span = generator.block(replicate), generator.span(replicate)
        if replicate not in self._piece:
            self._piece = self._cell.piece(replicate)
            block = self._take(self._piece.start, self._piece.stop)
            self._designs = {name: model.design(block) for name, model in self._models.items()}

    def _take(self, start: int, stop: int) -> Block:
        return self._block.take(start - self._span.start, stop - self._span.start)
