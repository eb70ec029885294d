"""Keep a run's progress and its replicates on disk, for --resume and --save.

SQLite commits all of a step or none of it, so even a killed run leaves a state to go on from.
"""

import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from fitgate.simulation.runner import stored
from fitgate.simulation.runner.state import ClaimState, Recorder, RunState
from fitgate.simulation.scenario.cell import Cell
from fitgate_base.arrays import Floats
from fitgate_base.errors import InputError
from fitgate_base.expressions.syntax import Node

NAME = ".progress.sqlite"

_SECONDS_BETWEEN = 1.0
_MOST_OF_THE_TIME = 0.02
"""Spent on writing tallies. Those of a quantile grow with the replicates."""
_SETUP = """
    pragma locking_mode = exclusive;  -- with it, the log also works on a network disk
    pragma journal_mode = wal;
    pragma synchronous = normal;
    create table if not exists state (kind, number, value, primary key (kind, number));
    create table if not exists replicates (cell, start, stop, content, primary key (cell, start));
"""
_START_AGAIN = "run without --resume to start again"


@contextmanager
def database_in(folder: Path | None, *, resume: bool) -> Iterator[sqlite3.Connection]:
    """It is removed once the run is complete. With no folder, it is a temporary one."""
    path = folder and folder / NAME
    try:
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
            if not resume or path.is_symlink():
                _remove(path)
        with closing(sqlite3.connect(path or "")) as database:
            database.executescript(_SETUP)
            yield database
        if path:
            _remove(path)
    except sqlite3.Error as error:
        advice = f"; {_START_AGAIN}" if resume else ""
        raise InputError(f"cannot keep the run's progress: {error}{advice}", path) from None


def _remove(path: Path) -> None:
    for suffix in ("-wal", ""):
        path.with_name(path.name + suffix).unlink(missing_ok=True)


class Checkpoint(Recorder):
    """Outcomes are kept at once, and the tallies of undecided claims about every second."""

    def __init__(self, database: sqlite3.Connection, state: RunState, *, saving: bool) -> None:
        self._database, self._state, self._saving = database, state, saving
        self._cells = {cell: number for number, cell in enumerate(state.seen)}
        self._claims = {claim: number for number, claim in enumerate(state.claims)}
        self._watching: dict[Cell, list[ClaimState]] = defaultdict(list)
        for claim in state.claims:
            for watch in claim.claim.watches:
                self._watching[watch.cell].append(claim)
        self._columns = state.reads() if saving else {}
        self._changed: set[Cell] = set()
        self._finished: set[ClaimState] = set()
        self._consistent = True
        self._due = time.monotonic() + _SECONDS_BETWEEN

    def begin(self, inputs: Mapping[str, str]) -> bool:
        """Restore what an interrupted run with the same `inputs` had kept. True if there is any."""
        try:
            earlier = dict(self._read("run")).get(0)
            if earlier:
                self._require_same(inputs, *earlier)
                self._restore()
        except InputError:
            raise
        except ValueError, LookupError, TypeError, AttributeError, RecursionError:
            raise InputError(f"cannot resume: {NAME} is damaged; {_START_AGAIN}") from None
        self._write([("run", 0, (inputs, self._saving))])
        return bool(earlier)

    def columns(self, cell: Cell) -> Mapping[str, Node]:
        return self._columns.get(cell, {})

    def drawn(self, cell: Cell, replicates: range, columns: Mapping[str, Floats]) -> None:
        self._changed.add(cell)
        self._consistent = False
        if not self._saving:
            return
        # A resumed run draws again what came after the last tallies that were kept.
        last = "select stop from replicates where cell = ? order by start desc limit 1"
        (start,) = self._database.execute(last, [self._cells[cell]]).fetchone() or (0,)
        if start < replicates.stop:
            absent = np.full(len(replicates), np.nan)
            table = np.array([columns.get(name, absent) for name in self.columns(cell)], float)
            content = table.reshape(-1, len(replicates))[:, start - replicates.start :].tobytes()
            row = self._cells[cell], start, replicates.stop, content
            self._database.execute("insert into replicates values (?, ?, ?, ?)", row)

    def merged(self) -> None:
        self._consistent = True
        if time.monotonic() > self._due:
            self.keep_tallies()

    def decided(self, state: ClaimState) -> None:
        self._write([("outcome", self._claims[state], state.outcome)])
        self._finished.add(state)

    def keep_tallies(self) -> None:
        """Unless Ctrl-C came in the middle of a merge, which leaves the last ones to stand."""
        if not self._consistent:
            return
        began, seen = time.monotonic(), self._state.seen
        claims = {claim for cell in self._changed for claim in self._watching[cell]}
        for claim in claims - self._finished:
            if claim.outcome is not None:
                self.decided(claim)
        claims -= self._finished
        self._write(
            [("seen", self._cells[cell], (seen[cell], cell.returned)) for cell in self._changed]
            + [("tallies", self._claims[c], (c.looks_taken, c.tallies)) for c in claims]
        )
        self._changed.clear()
        now = time.monotonic()
        self._due = now + max(_SECONDS_BETWEEN, (now - began) / _MOST_OF_THE_TIME)

    def replicates(self, cell: Cell) -> Iterator[tuple[range, dict[str, Floats]]]:
        """The values that were kept for --save, a chunk at a time."""
        query = "select start, stop, content from replicates where cell = ? order by start"
        for start, stop, content in self._database.execute(query, [self._cells[cell]]):
            table = np.frombuffer(content).reshape(-1, stop - start)
            yield range(start, stop), dict(zip(self.columns(cell), table, strict=True))

    def _require_same(
        self, inputs: Mapping[str, str], then: Mapping[str, str], saved: bool
    ) -> None:
        for what in {**inputs, **then}:
            if inputs.get(what) != then.get(what):
                problem = f"{what} has changed since the interrupted run"
                raise InputError(f"cannot resume: {problem}; {_START_AGAIN}")
        if self._saving and not saved:
            problem = "the interrupted run had no --save, so it did not keep its replicates"
            raise InputError(f"cannot resume: {problem}; leave out --save, or {_START_AGAIN}")

    def _restore(self) -> None:
        claims, cells = self._state.claims, list(self._cells)
        for number, (seen, returned) in self._read("seen"):
            cells[number].returned.update(returned)
            self._state.seen[cells[number]] = int(seen)
        for number, (looks_taken, tallies) in self._read("tallies"):
            claims[number].looks_taken, claims[number].tallies = int(looks_taken), list(tallies)
        for number, outcome in self._read("outcome"):
            claims[number].outcome = list(outcome)
            claims[number].tallies = []

    def _read(self, kind: str) -> Iterator[tuple[int, Any]]:
        rows = self._database.execute("select number, value from state where kind = ?", [kind])
        return ((number, stored.loads(value)) for number, value in rows)

    def _write(self, entries: list[tuple[str, int, Any]]) -> None:
        rows = [(kind, number, stored.dumps(value)) for kind, number, value in entries]
        self._database.executemany("insert or replace into state values (?, ?, ?)", rows)
        self._database.commit()
