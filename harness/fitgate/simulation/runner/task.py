"""The one thing that a worker runs: draw some of a cell's replicates, and tally them."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from fitgate.core.design import Design
from fitgate.simulation.checks.batch import Batch, Needs, needs_of
from fitgate.simulation.checks.check import Observer
from fitgate.simulation.checks.tally import Stop, Tally
from fitgate.simulation.runner.trials import with_trials
from fitgate.simulation.scenario.cell import Cell
from fitgate.simulation.scenario.looks import look_after
from fitgate_base.arrays import Floats
from fitgate_base.data.block import Block
from fitgate_base.errors import InputError
from fitgate_base.expressions.expression import names_in
from fitgate_base.expressions.syntax import Node
from fitgate_base.process.memory import keep_freed_memory
from fitgate_reports.results.records import Status

_PIECES = 64
"""A subject that loops gets the replicates up to a look in this many pieces, to share out."""


@dataclass(frozen=True)
class Chunk:
    replicates: range
    found: Mapping[int, Tally | Stop]
    """By the observer's position. One that has met a Stop is in no later chunk."""
    columns: Mapping[str, Floats]
    """The values that are to be saved."""

    @property
    def hung(self) -> bool:
        return any(isinstance(found, Stop) and found.hung for found in self.found.values())


@dataclass(frozen=True)
class Done:
    chunks: list[Chunk]
    seconds: float

    @property
    def hung(self) -> bool:
        return self.chunks[-1].hung


@dataclass(frozen=True)
class Task:
    cell: Cell
    observers: Sequence[Observer]
    start: int
    stop: int
    saved: Mapping[str, Node]

    def run(self) -> Done:
        keep_freed_memory()
        began = time.perf_counter()
        live, done = dict(enumerate(self.observers)), []
        drawn = _Drawn(self.cell)
        for start, stop in chunks(self.cell, self.start, self.stop):
            done.append(chunk := self._observe(drawn, range(start, stop), live))
            live = {i: live[i] for i, found in chunk.found.items() if not isinstance(found, Stop)}
            if chunk.hung or not live:
                break
        return Done(done, time.perf_counter() - began)

    def _observe(self, drawn: _Drawn, replicates: range, live: Mapping[int, Observer]) -> Chunk:
        needs = [observer.needs for observer in live.values()]
        saved = self._worth_saving({model for each in needs for model in each})
        needs += [needs_of(names_in(node)) for node in saved.values()]
        batch = drawn.batch(replicates.start, replicates.stop, needs)
        if isinstance(batch, Stop):
            return Chunk(replicates, dict.fromkeys(live, batch), {})
        found = {}
        for index, observer in live.items():
            found[index] = tally = observer.observe(batch)
            if isinstance(tally, Stop) and tally.hung:
                return Chunk(replicates, {index: tally}, {})
        self._learn_names(batch)
        if replicates.start == 0:
            found = with_trials(self.cell, live, found)
        return Chunk(replicates, found, {name: batch.column(node) for name, node in saved.items()})

    @property
    def learns_names(self) -> bool:
        """It tells the cell what names an estimator returns, so it must run in this process."""
        models = {model for observer in self.observers for model in observer.needs}
        return any(self.cell.models[m].layout is None for m in models - self.cell.returned.keys())

    def _learn_names(self, batch: Batch) -> None:
        for model in batch.designs.keys() - self.cell.returned.keys():
            if self.cell.models[model].layout is None and (names := batch.names_returned(model)):
                self.cell.returned[model] = names

    def _worth_saving(self, in_use: set[str]) -> dict[str, Node]:
        """A user's subject may be slow, so it is not called for the sake of the file alone."""
        free = in_use | {name for name, m in self.cell.models.items() if m.subject.vectorised}
        return {
            k: node for k, node in self.saved.items() if free >= needs_of(names_in(node)).keys()
        }


def chunks(cell: Cell, start: int, stop: int) -> Iterator[tuple[int, int]]:
    """Cut a range of replicates at places that depend on the cell alone.

    Sums are taken chunk by chunk, so they round the same however chunks are shared out, and
    whichever checks are selected.
    """
    loops = not all(model.vectorised for model in cell.models.values())
    while start < stop:
        look = look_after(start)
        step = max(look // _PIECES, 10) if loops else look
        end = min(stop, look, cell.piece(start).stop, (start // step + 1) * step)
        yield start, end
        start = end


class _Drawn:
    """The block and the designs that the latest chunk came from."""

    def __init__(self, cell: Cell) -> None:
        self._cell = cell
        self._span = self._piece = range(0)
        self._block: Block
        self._designs: dict[str, Design] = {}

    def batch(self, start: int, stop: int, wanted: Sequence[Needs]) -> Batch | Stop:
        needs: dict[str, frozenset[str]] = {}
        for each in wanted:
            needs |= {model: needs.get(model, names) | names for model, names in each.items()}
        try:
            self._move_to(start, needs)
        except InputError as error:
            message = f"no data could be drawn after {start:,} replicates: {error}"
            return Stop(Status.FAIL, message, {"replicates": start})
        first = self._piece.start
        designs = {name: self._designs[name].take(start - first, stop - first) for name in needs}
        return Batch.of(self._cell, self._take(start, stop), designs, needs, start)

    def _move_to(self, replicate: int, models: Iterable[str]) -> None:
        """Later chunks of a task need no model that an earlier one did not."""
        if replicate not in self._span:
            self._block, self._span = self._cell.block(replicate), self._cell.span(replicate)
        if replicate not in self._piece:
            self._piece = self._cell.piece(replicate)
            block = self._take(self._piece.start, self._piece.stop)
            self._designs = {name: self._cell.models[name].design(block) for name in models}

    def _take(self, start: int, stop: int) -> Block:
        return self._block.take(start - self._span.start, stop - self._span.start)
