"""Draw replicates round by round until every claim is decided."""

import pickle
from collections import defaultdict, deque
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Future
from dataclasses import dataclass, field, replace

from fitgate.simulation.checks.check import Outcome
from fitgate.simulation.checks.explaining import Explainer
from fitgate.simulation.checks.tally import Stop
from fitgate.simulation.runner.pool import Helpers, run_here
from fitgate.simulation.runner.progress import Progress, silent
from fitgate.simulation.runner.state import ClaimState, Recorder, RunState
from fitgate.simulation.runner.task import Chunk, Done, Task, chunks
from fitgate.simulation.scenario.cell import Cell
from fitgate.subjects.subject import FailureMode, Subject
from fitgate.subjects.user import UserSubject
from fitgate_reports.results.records import Severity, Status
from fitgate_reports.text import cell_label

_MOST_PENDING = 256
_BYTES_PER_TASK_SECOND = 20_000_000
"""A cell that carries a large file gets longer tasks, so that sending it costs little."""

Slot = tuple[ClaimState, int]
"""A claim, and which of its watches."""


@dataclass
class _Pending:
    task: Task
    slots: list[Slot]
    future: Future[Done]

    @property
    def hung(self) -> bool:
        future = self.future
        return future.done() and not future.exception() and future.result().hung


class _Hung(Exception):
    """Ends a round, since tasks that are under way may be waiting for the same subject."""


@dataclass
class Engine:
    state: RunState
    helpers: Helpers
    progress: Progress = silent
    recorder: Recorder = field(default_factory=Recorder)
    _pace: dict[Cell, float] = field(default_factory=dict)
    """Seconds for each replicate."""
    _task_seconds: dict[Cell, float] = field(default_factory=dict)
    _explainer: Explainer = field(default_factory=Explainer)

    def __post_init__(self) -> None:
        self._decided = len(self.state.outcomes)
        self._replicates = sum(self.state.seen.values())

    def run(self) -> None:
        while waiting := self.state.waiting:
            try:
                self._draw(waiting)
            except _Hung:
                self.helpers.abandon()
            for state in waiting:
                self._decide_if_due(state)

    def _draw(self, waiting: list[ClaimState]) -> None:
        goals = _goals(waiting)
        slots: dict[Cell, list[Slot]] = defaultdict(list)
        for state in waiting:
            for index, watch in enumerate(state.claim.watches):
                slots[watch.cell].append((state, index))
        pending: deque[_Pending] = deque()
        for cell, watching in slots.items():
            goal = _reach(cell, goals[watching[0][0].claim.label.scenario])
            for task, live in self._tasks(cell, watching, goal):
                future = run_here(task) if task.learns_names else self.helpers.start(task)
                pending.append(_Pending(task, live, future))
                most = 0 if pending[-1].hung else _MOST_PENDING
                while pending and (pending[0].future.done() or len(pending) > most):
                    self._collect(pending.popleft())
        while pending:
            self._collect(pending.popleft())

    def _tasks(self, cell: Cell, slots: list[Slot], goal: int) -> Iterator[tuple[Task, list[Slot]]]:
        """Whole chunks, about as many as fill a task's time."""
        start = self.state.seen[cell]
        for _, stop in chunks(cell, start, goal):
            if stop < goal and (stop - start) * self._pace.get(cell, 1e9) < self._seconds(cell):
                continue
            if not (live := [(state, index) for state, index in slots if state.outcome is None]):
                return
            observers = [state.claim.watches[index].observer for state, index in live]
            yield Task(cell, observers, start, stop, self.recorder.columns(cell)), live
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
        for chunk in done.chunks:
            if any(state.outcome is None for state, _ in pending.slots):
                self._merge(task.cell, chunk, pending.slots)
        for state, _ in pending.slots:
            self._decide_if_due(state)
        self.recorder.merged()
        looks = pending.slots[0][0].claim.looks
        self._report(task.stop / looks[-1] if len(looks) == 1 and task.stop < looks[-1] else 0)

    def _merge(self, cell: Cell, chunk: Chunk, slots: list[Slot]) -> None:
        for position, found in chunk.found.items():
            if isinstance(found, Stop) and found.hung:
                self._stop(slots[position][0], found, cell)
                self._give_up_on(found.hung, slots[position][0], found.message)
                raise _Hung
        self.recorder.drawn(cell, chunk.replicates, chunk.columns)
        for position, found in chunk.found.items():
            state, index = slots[position]
            if isinstance(found, Stop):
                self._stop(state, found, cell)
            elif state.outcome is None:
                before = state.tallies[index]
                state.tallies[index] = found if before is None else before.merge(found)
        self.state.seen[cell] = chunk.replicates.stop
        self._replicates += len(chunk.replicates)

    def _decide_if_due(self, state: ClaimState) -> None:
        if state.outcome is None and all(
            self.state.seen[watch.cell] >= _reach(watch.cell, state.look)
            for watch in reversed(state.claim.watches)
        ):
            if (outcome := state.claim.decide(state.tallies, state.look)) is None:
                state.looks_taken += 1
                return
            self._settle(
                state, self._result(state, outcome) if isinstance(outcome, Stop) else outcome
            )
            if state.claim.hung:
                self._give_up_on(state.claim.hung, state, "the subject timed out")

    def _stop(self, state: ClaimState, stop: Stop, cell: Cell) -> None:
        label = state.claim.label
        place = "" if cell.values == label.cell else f"at {cell_label(cell.values)}: "
        self._settle(state, self._result(state, replace(stop, message=place + stop.message)))

    def _result(self, state: ClaimState, stop: Stop) -> Outcome:
        result = state.claim.label.result(stop.status, stop.message, **stop.found)
        if stop.wrong and state.outcome is None:
            result = self._explainer.explain(result, stop.wrong)
        return [result, *stop.figures]

    def _give_up_on(self, subject: Subject, first: ClaimState, message: str) -> None:
        """Fail every other claim on the code that hung, so that one timeout is enough."""
        reason = f"not run, since in {first.claim.label.id}, {message}"
        hung = Severity(errors=(FailureMode.HUNG,))
        for state in self.state.waiting:
            if any(_same_code(subject, other) for other in state.claim.subjects):
                result = state.claim.label.result(
                    Status.FAIL, reason, cause="crash", severity=hung, like=first.claim.label.id
                )
                self._settle(state, [result])

    def _settle(self, state: ClaimState, outcome: Outcome) -> None:
        if state.outcome is None:
            state.outcome, state.tallies = outcome, []
            self.recorder.decided(state)
            self._decided += 1
            self._report(0)

    def _report(self, of_current: float) -> None:
        total = len(self.state.claims)
        words = f"{self._decided:,} of {total:,} checks, {self._replicates:,} data sets"
        self.progress(min((self._decided + of_current) / total, 1), words)


def _goals(waiting: list[ClaimState]) -> dict[str, int]:
    """Each scenario's next look. Its cells go there together, since a trend spans them."""
    goals: dict[str, int] = {}
    for state in waiting:
        if state.claim.watches:
            scenario = state.claim.label.scenario
            goals[scenario] = min(goals.get(scenario, state.look), state.look)
    return goals


def _reach(cell: Cell, look: int) -> int:
    """A cell with no random draw is seen once."""
    return look if cell.varies else 1


def _same_code(one: Subject, other: Subject) -> bool:
    """Whatever their args, which a sweep may vary."""
    if isinstance(one, UserSubject) and isinstance(other, UserSubject):
        return one.source == other.source
    return False
