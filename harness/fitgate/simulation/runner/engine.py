"""Draw replicates round by round until every claim is decided."""

import pickle
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future
from dataclasses import dataclass, field
from typing import Any

from fitgate.simulation.checks.check import Claim, Outcome
from fitgate.simulation.checks.tally import Stop
from fitgate.simulation.runner.pool import Helpers
from fitgate.simulation.runner.progress import Progress, silent
from fitgate.simulation.runner.task import Done, Task, chunks
from fitgate.simulation.scenario.cell import Cell
from fitgate_reports.text import cell_label

_MOST_PENDING = 256
_BYTES_PER_TASK_SECOND = 20_000_000
"""A cell that carries a large file gets longer tasks, so that sending it costs little."""


@dataclass(eq=False)
class _State:
    claim: Claim
    tallies: list[Any]
    looks_taken: int = 0
    outcome: Outcome | None = None

    @property
    def look(self) -> int:
        return self.claim.looks[self.looks_taken]


Slot = tuple[_State, int]
"""A claim, and which of its watches."""


@dataclass
class _Pending:
    task: Task
    slots: list[Slot]
    future: "Future[Done]"


@dataclass
class Engine:
    claims: Sequence[Claim]
    helpers: Helpers
    progress: Progress = silent
    _drawn: dict[Cell, int] = field(default_factory=lambda: defaultdict(int))
    _pace: dict[Cell, float] = field(default_factory=dict)
    """Seconds for each replicate."""
    _task_seconds: dict[Cell, float] = field(default_factory=dict)
    _replicates: int = 0

    def __post_init__(self) -> None:
        self._states = [_State(claim, [None] * len(claim.watches)) for claim in self.claims]
        self._decided = 0

    @property
    def outcomes(self) -> list[tuple[Claim, Outcome]]:
        """Of the claims that are decided so far, in the order given."""
        return [(s.claim, s.outcome) for s in self._states if s.outcome is not None]

    def run(self) -> None:
        while waiting := [state for state in self._states if state.outcome is None]:
            goals = self._goals(waiting)
            self._draw(waiting, goals)
            for state in waiting:
                if state.outcome is None and all(
                    self._drawn[watch.cell] >= _reach(watch.cell, state.look)
                    for watch in state.claim.watches
                ):
                    self._settle(state, state.claim.decide(state.tallies, state.look))
                    state.looks_taken += 1

    def _goals(self, waiting: list[_State]) -> dict[str, int]:
        """Each scenario's next look. Its cells go there together, since a trend spans them."""
        goals: dict[str, int] = {}
        for state in waiting:
            if state.claim.watches:
                scenario = state.claim.label.scenario
                goals[scenario] = min(goals.get(scenario, state.look), state.look)
        return goals

    def _draw(self, waiting: list[_State], goals: dict[str, int]) -> None:
        slots: dict[Cell, list[Slot]] = defaultdict(list)
        for state in waiting:
            for index, watch in enumerate(state.claim.watches):
                slots[watch.cell].append((state, index))
        pending: deque[_Pending] = deque()
        for cell, watching in slots.items():
            goal = _reach(cell, goals[watching[0][0].claim.label.scenario])
            for task, live in self._tasks(cell, watching, goal):
                pending.append(_Pending(task, live, self.helpers.start(task)))
                while pending and (pending[0].future.done() or len(pending) > _MOST_PENDING):
                    self._collect(pending.popleft())
        while pending:
            self._collect(pending.popleft())

    def _tasks(self, cell: Cell, slots: list[Slot], goal: int) -> Iterator[tuple[Task, list[Slot]]]:
        """Whole chunks, about as many as fill a task's time."""
        start = self._drawn[cell]
        for _, stop in chunks(cell, start, goal):
            if stop < goal and (stop - start) * self._pace.get(cell, 1e9) < self._seconds(cell):
                continue
            if not (live := [(state, index) for state, index in slots if state.outcome is None]):
                return
            observers = [state.claim.watches[index].observer for state, index in live]
            self._drawn[cell] = stop
            yield Task(cell, observers, start, stop), live
            start = stop

    def _seconds(self, cell: Cell) -> float:
        if cell not in self._task_seconds:
            sending = len(pickle.dumps(cell)) / _BYTES_PER_TASK_SECOND
            self._task_seconds[cell] = max(self.helpers.task_seconds, sending)
        return self._task_seconds[cell]

    def _collect(self, pending: _Pending) -> None:
        task = pending.task
        if all(state.outcome is not None for state, _ in pending.slots):
            pending.future.cancel()
            return
        try:
            done = pending.future.result()
        except BrokenExecutor:
            done = task.run()
        self._pace[task.cell] = done.seconds / (task.stop - task.start)
        self._replicates += task.stop - task.start
        for (state, index), tallies in zip(pending.slots, done.tallies, strict=True):
            for tally in tallies:
                if state.outcome is not None:
                    break
                if isinstance(tally, Stop):
                    self._stop(state, tally, task.cell)
                else:
                    before = state.tallies[index]
                    state.tallies[index] = tally if before is None else before.merge(tally)
        state = pending.slots[0][0]
        self._report(task.stop / state.claim.looks[-1] if len(state.claim.looks) == 1 else 0)

    def _stop(self, state: _State, stop: Stop, cell: Cell) -> None:
        label = state.claim.label
        place = "" if cell.values == label.cell else f"at {cell_label(cell.values)}: "
        self._settle(state, [label.result(stop.status, place + stop.message, **stop.found)])

    def _settle(self, state: _State, outcome: Outcome | None) -> None:
        if outcome is not None:
            state.outcome, state.tallies = outcome, []
            self._decided += 1
            self._report(0)

    def _report(self, of_current: float) -> None:
        total = len(self._states)
        words = f"{self._decided:,} of {total:,} checks, {self._replicates:,} data sets"
        self.progress(min((self._decided + of_current) / total, 1), words)


def _reach(cell: Cell, look: int) -> int:
    """Data with no random draw is seen once."""
    return look if cell.generator.random else 1
