"""Who runs the tasks on one machine: this process, and others once the work repays them."""

import os
import tempfile
import time
import warnings
from concurrent.futures import BrokenExecutor, Future
from contextlib import ExitStack, suppress
from typing import Any, Protocol, Self

lazy import loky
lazy from threadpoolctl import threadpool_limits

from fitgate.simulation.runner.task import Done, Task
from fitgate_base.process.worker import ONE_THREAD, allow_children, die_with

_SECONDS_ALONE = 0.15


class Helpers(Protocol):
    task_seconds: float
    """How long a task should take, for its overhead not to matter."""

    def start(self, task: Task) -> Future[Done]: ...

    def abandon(self) -> None:
        """Stop the tasks that are under way. Their results will not be asked for."""


class Pool:
    task_seconds = 0.04

    def __init__(self, jobs: int | None) -> None:
        self._jobs = jobs
        self._busy_seconds = 0.0
        self._executor: Any = None
        self._ready: list[Future[None]] = []
        self._running: list[Future[Done]] = []
        self._resources = ExitStack()

    def __enter__(self) -> Self:
        self._resources.enter_context(threadpool_limits(1))
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def start(self, task: Task) -> Future[Done]:
        """Hand `task` to another process if one has room, and otherwise run it now."""
        if self._executor is None and self._jobs != 1 and self._busy_seconds > _SECONDS_ALONE:
            self._open()
        self._running = [future for future in self._running if not future.done()]
        # Two each, so that nobody is idle while this process is busy with a task of its own.
        if len(self._running) < 2 * sum(future.done() for future in self._ready):
            with suppress(BrokenExecutor):
                self._running.append(self._executor.submit(task.run))
                return self._running[-1]
        began = time.perf_counter()
        finished = run_here(task)
        self._busy_seconds += time.perf_counter() - began
        return finished

    def abandon(self) -> None:
        if self._executor is not None:
            self._executor.shutdown(kill_workers=True)
        self._executor, self._ready, self._running, self._busy_seconds = None, [], [], 0.0

    def _open(self) -> None:
        self._executor, count = start_helpers(self._jobs, self._resources)
        self._jobs = count + 1
        self._ready = [self._executor.submit(_nothing) for _ in range(count)]


def start_helpers(jobs: int | None, resources: ExitStack, most: int = 10**6) -> tuple[Any, int]:
    """An executor for the processes that `jobs` allows besides this one, and their number."""
    count = min((jobs or loky.cpu_count()) - 1, most)
    if not count:
        return None, 0
    temporary = tempfile.TemporaryDirectory(prefix="fitgate-", ignore_cleanup_errors=True)
    scratch = resources.enter_context(temporary)
    # loky warns when it replaces a worker whose memory grew, as it may on a large data set.
    resources.enter_context(warnings.catch_warnings())
    warnings.filterwarnings("ignore", module="loky")
    allow_children()
    executor = loky.ProcessPoolExecutor(
        count, initializer=_prepare, initargs=(os.getpid(), scratch), env=ONE_THREAD
    )
    resources.callback(executor.shutdown, kill_workers=True)
    return executor, count


def run_here(task: Task) -> Future[Done]:
    finished: Future[Done] = Future()
    finished.set_result(task.run())
    return finished


def _prepare(parent: int, scratch: str) -> None:
    die_with(parent, scratch)
    # A killed process cannot tidy up, so its files go where the parent will.
    tempfile.tempdir = scratch


def _nothing() -> None:
    """Its return shows that a process has started."""
