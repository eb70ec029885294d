"""A bar on stderr, once a run in a terminal has taken long enough to need one."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

lazy from rich import progress
lazy from rich.console import Console

from fitgate.simulation.runner.progress import Progress

_SECONDS_BEFORE_SHOWING = 1.0


@contextmanager
def progress_bar() -> Iterator[Progress]:
    began = time.monotonic()
    bar: Any = None

    def update(share: float, words: str) -> None:
        nonlocal bar
        if (
            bar is None
            and sys.stderr.isatty()
            and time.monotonic() - began > _SECONDS_BEFORE_SHOWING
        ):
            bar = showing.enter_context(_bar())
            bar.add_task("", total=1)
        if bar is not None:
            bar.update(bar.task_ids[0], completed=share, description=words)

    with ExitStack() as showing:
        yield update


def _bar() -> Any:
    words = progress.TextColumn("{task.description}", markup=False)
    columns = progress.BarColumn(), progress.TimeElapsedColumn(), words
    return progress.Progress(*columns, console=Console(stderr=True), transient=True)
