"""Run the same tasks on Dask workers, with copies of the user's code."""

import logging
import tempfile
from collections.abc import Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import ExitStack
from pathlib import Path
from typing import Self

lazy from distributed import KilledWorker
lazy from threadpoolctl import threadpool_limits

from fitgate.simulation.checks.check import Claim
from fitgate.simulation.runner.inputs import code_files
from fitgate.simulation.runner.task import Done, Task
from fitgate_base.errors import InputError
from fitgate_base.process import worker
from fitgate_base.process.loading import COPIES, copy_of, pickle_paths_for_any_system

_CONNECT_SECONDS = 4
_WORKER_SECONDS = 30


class Cluster:
    task_seconds = 2.0
    """Each task starts the subject's process anew, so that none is left on a shared cluster."""

    def __init__(self, address: str, claims: Sequence[Claim]) -> None:
        pickle_paths_for_any_system()
        self._address = address
        self._files = {path: path.read_bytes() for path in set(code_files(claims))}
        self._running: set[Future[Done]] = set()
        self._resources = ExitStack()

    def __enter__(self) -> Self:
        try:
            from distributed import Client
        except ImportError:
            raise InputError(
                '--cluster needs Dask: pip install ".[dask]" in the checkout'
            ) from None
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        try:
            client = Client(self._address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            message = f"cannot reach a Dask scheduler at {self._address}: {error}"
            raise InputError(message) from None
        self._resources.enter_context(client)
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError:
            self._resources.close()
            raise InputError(f"the scheduler at {self._address} has no workers") from None
        self._executor = client.get_executor(pure=False)  # type: ignore[no-untyped-call]
        self._slots = sum(client.nthreads().values())  # type: ignore[no-untyped-call]
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self._resources.close()
        if isinstance(error, KilledWorker | CancelledError | OSError):
            raise InputError(f"the cluster at {self._address} failed: {error!r}") from None

    def start(self, task: Task) -> Future[Done]:
        if len(self._running) >= 2 * self._slots:
            self._running = wait(self._running, return_when=FIRST_COMPLETED).not_done
        future: Future[Done] = self._executor.submit(_run_remotely, task, self._files)
        self._running.add(future)
        return future

    def abandon(self) -> None:
        for future in self._running:
            future.cancel()
        self._running = set()


def _run_remotely(task: Task, files: Mapping[Path, bytes]) -> Done:
    pickle_paths_for_any_system()
    with tempfile.TemporaryDirectory(prefix="fitgate-") as copies:
        # On a shared disk the originals are better: their neighbours are there too.
        if not all(path.is_file() and path.read_bytes() == text for path, text in files.items()):
            for path, text in files.items():
                copy_of(path, copies).parent.mkdir(parents=True, exist_ok=True)
                copy_of(path, copies).write_bytes(text)
                copy_of(path, copies).chmod(0o700)
        # Other threads of this worker may be in a task too, so the limit is never lifted.
        threadpool_limits(1)
        with worker.scope(**{COPIES: copies}):
            return task.run()
