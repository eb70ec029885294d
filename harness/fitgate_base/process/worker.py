"""Run the user's code in a process of its own, and survive whatever it does.

This guards against accidents. It is not a sandbox.
"""

import faulthandler
import mmap
import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Literal

lazy import psutil
lazy from loky.backend import get_context

from fitgate_base.process import shared_arrays
from fitgate_base.process.memory import keep_freed_memory

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
"""Sums split across threads round differently, and we run a process on each core anyway."""

BETWEEN_CALLS = -1

_LOADING_SECONDS = 30.0
"""A short --timeout is meant for calls, not for importing a large library."""
_MOST_WORKERS = 6
_POLL_SECONDS = 0.05
_MOST_LOG_BYTES = 5_000_000
_LOG_TAIL_BYTES = 2000


class Lost(Exception):
    """The worker hung or died, and has been stopped."""

    def __init__(self, reason: str, index: int, output: str, *, hung: bool) -> None:
        super().__init__(reason)
        self.reason = reason
        self.index = index
        """What was last passed to `starting`."""
        self.output = output
        self.hung = hung


def call[T](key: Hashable, timeout: float, function: Callable[..., T], *arguments: Any) -> T:
    """Call `function` in the worker kept for `key`. `timeout` restarts at each `starting`."""
    workers = _open.workers
    worker = workers.pop(key, None) or _Worker()
    workers[key] = worker
    if len(workers) > _MOST_WORKERS:
        stop(next(iter(workers)))
    try:
        returned, outcome = worker.call(timeout, function, arguments)
    except BaseException:
        stop(key)
        raise
    if not returned:
        raise outcome
    result: T = outcome
    return result


def starting(index: int) -> None:
    """In a worker: a call of the user's code begins, for the replicate `index`."""
    _pulse[0] += 1
    _pulse[1] = index


def in_worker() -> bool:
    """There, Ctrl-C never arrives: a KeyboardInterrupt is the user's code's own."""
    return _log is not None


def own_folder() -> Path | None:
    """In a worker: a folder that is removed when the worker ends, even if it is killed."""
    return _log and _log.parent


def last_words() -> str:
    """In a worker: the end of what was printed during this call, ready to add to a message."""
    lines = _log.read_bytes().decode(errors="replace").split() if _log else []
    return f". It wrote: {' '.join(lines)[-400:]}" if lines else ""


def cpu_clock(key: Hashable) -> Callable[[], float]:
    """Reads the processor time of the worker kept for `key`, and of all that it has started.

    Finding those processes takes milliseconds, so it is done once, here.
    """
    processes = []
    if worker := _open.workers.get(key):
        with suppress(psutil.Error):
            process = psutil.Process(worker.pid)
            processes = [process, *process.children(recursive=True)]

    def read() -> float:
        total = 0.0
        for each in processes:
            with suppress(psutil.Error):
                # User and system time, then the same for its children that have ended.
                total += sum(each.cpu_times()[:4])
        return total

    return read


def stop(key: Hashable) -> None:
    if worker := _open.workers.pop(key, None):
        worker.stop()


@contextmanager
def scope(**environment: str) -> Iterator[None]:
    """Stop this thread's workers when the outermost scope ends. They get its `environment`."""
    if not _open.depth:
        _open.environment = environment
    _open.depth += 1
    try:
        yield
    finally:
        _open.depth -= 1
        if not _open.depth:
            for key in list(_open.workers):
                stop(key)


def die_with(parent: int, folder: str | Path) -> None:
    """When `parent` has gone, remove `folder`, and end this process and all that it started."""

    def watch() -> None:
        with suppress(psutil.Error):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        shutil.rmtree(folder, ignore_errors=True)
        _kill_family(os.getpid())

    if sys.platform != "win32":
        # Its own group lets us find orphans, and keeps Ctrl-C for the parent to handle.
        os.setsid()
    threading.Thread(target=watch, daemon=True).start()


class _Open(threading.local):
    def __init__(self) -> None:
        self.workers: dict[Hashable, _Worker] = {}
        """The least recently used comes first."""
        self.depth = 0
        self.environment: dict[str, str] = {}


_open = _Open()
_log: Path | None = None
_pulse = memoryview(bytearray(16)).cast("q")
"""How many calls have begun, and for which replicate. A worker shares it with its parent."""


class _Worker:
    def __init__(self) -> None:
        self._resources = ExitStack()
        temporary = tempfile.TemporaryDirectory(prefix="fitgate-", ignore_cleanup_errors=True)
        folder = Path(self._resources.enter_context(temporary))
        self._log = folder / "output"
        self._log.touch()
        (folder / "pulse").write_bytes(bytes(16))
        self._pulse = self._resources.enter_context(_share(folder / "pulse", "q"))
        for name in ("arguments", "replies"):
            (folder / name).write_bytes(bytes(shared_arrays.SHARED_BYTES))
        self._arguments = self._resources.enter_context(_share(folder / "arguments", "B"))
        self._replies = self._resources.enter_context(_share(folder / "replies", "B"))
        # Unlike "spawn", loky does not run the user's script again in the child.
        context = get_context("loky")
        self._pipe, theirs = context.Pipe()
        self._resources.callback(self._pipe.close)
        self._process = context.Process(
            target=_serve,
            args=(theirs, folder, os.getpid()),
            env={**ONE_THREAD, **_open.environment},
            daemon=True,
        )
        allow_children()
        with theirs:
            self._process.start()
        self.pid: int = self._process.pid

    def call(
        self, timeout: float, function: Callable[..., Any], arguments: tuple[Any, ...]
    ) -> tuple[bool, Any]:
        self._pulse[1] = BETWEEN_CALLS
        try:
            self._pipe.send_bytes(shared_arrays.dumps((function, arguments), self._arguments))
            self._wait(timeout)
            content = self._pipe.recv_bytes()
        except EOFError, OSError:
            raise self._died() from None
        reply: tuple[bool, Any] = shared_arrays.loads(content, self._replies, copy=True)
        return reply

    def stop(self) -> None:
        _kill_family(self._process.pid)
        self._process.join()
        self._resources.close()

    def _wait(self, timeout: float) -> None:
        calls, since = self._pulse[0], time.monotonic()
        while not self._pipe.poll(_POLL_SECONDS):
            if not self._process.is_alive():
                raise EOFError
            if self._log.stat().st_size > _MOST_LOG_BYTES:
                os.truncate(self._log, 0)
            if calls != self._pulse[0]:
                calls, since = self._pulse[0], time.monotonic()
            limit = max(timeout, _LOADING_SECONDS) if self._pulse[1] == BETWEEN_CALLS else timeout
            if time.monotonic() - since > limit:
                raise self._hung(limit)

    def _hung(self, limit: float) -> Lost:
        index = self._pulse[1]
        if sys.platform != "win32":
            os.kill(self._process.pid, signal.SIGUSR1)
            time.sleep(_POLL_SECONDS)
        return Lost(f"timed out: no answer within {limit:g} s", index, self._output(), hung=True)

    def _died(self) -> Lost:
        self._process.join(1)
        return Lost(
            describe_exit(self._process.exitcode), self._pulse[1], self._output(), hung=False
        )

    def _output(self) -> str:
        written = self._log.read_bytes().decode(errors="replace").splitlines()
        ours = ("fitgate_base", f"fitgate{os.sep}subjects", "loky", "multiprocessing", "<frozen")
        theirs = [line for line in written if not any(part in line for part in ours)]
        return "\n".join(theirs).partition("Extension modules:")[0].strip()[-_LOG_TAIL_BYTES:]


def describe_exit(code: int | None) -> str:
    if code is not None and -code in signal.Signals.__members__.values():
        return f"died with signal {signal.Signals(-code).name} ({signal.strsignal(-code)})"
    return f"exited with code {code}"


@contextmanager
def _share(path: Path, item: Literal["q", "B"]) -> Iterator[memoryview]:
    with (
        path.open("r+b") as file,
        mmap.mmap(file.fileno(), 0) as memory,
        memoryview(memory) as view,
        view.cast(item) as numbers,
    ):
        yield numbers


def _kill_family(pid: int) -> None:
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        for child in process.children(recursive=True):
            with suppress(psutil.Error):
                child.kill()
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
    with suppress(psutil.Error):
        psutil.Process(pid).kill()


def allow_children() -> None:
    # Our workers and Dask's are daemons, which multiprocessing forbids to have children.
    multiprocessing.current_process().daemon = False


def print_to(path: Path) -> int:
    """Send all that this process and its children print to `path`. Returns its descriptor."""
    log = os.open(path, os.O_WRONLY | os.O_APPEND)
    os.dup2(log, 1)
    os.dup2(log, 2)
    # On Windows the old streams write with the console's own calls, which fail on a file.
    sys.stdout, sys.stderr = (
        os.fdopen(number, "w", buffering=1, encoding="utf-8", errors="replace", closefd=False)
        for number in (1, 2)
    )
    return log


def _serve(pipe: Connection, folder: Path, parent: int) -> None:
    global _log, _pulse
    die_with(parent, folder)
    allow_children()
    keep_freed_memory()
    _log = folder / "output"
    log = print_to(_log)
    # The C stack would push the user's own lines out of the end of the log that we show.
    faulthandler.enable(log, all_threads=False, c_stack=False)
    if sys.platform != "win32":
        faulthandler.register(signal.SIGUSR1, log, all_threads=False)
    with (
        _share(folder / "pulse", "q") as _pulse,
        _share(folder / "arguments", "B") as arrays,
        _share(folder / "replies", "B") as replies,
        suppress(EOFError, BrokenPipeError),
    ):
        while True:
            function, arguments = shared_arrays.loads(pipe.recv_bytes(), arrays, copy=False)
            os.ftruncate(log, 0)
            try:
                reply = True, function(*arguments)
            except Exception as error:
                reply = False, error
            starting(BETWEEN_CALLS)
            pipe.send_bytes(shared_arrays.dumps(reply, replies))
