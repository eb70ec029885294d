"""What every speed benchmark shares: how work is timed, and what a row of the table is."""

import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

Work = Callable[[], object]


@dataclass(frozen=True)
class Row:
    work: str
    target: str
    measured: float
    met: bool

    def __str__(self) -> str:
        measured = f"{self.measured:,.0f}" if self.measured >= 100 else f"{self.measured:.2f}"
        return f"| {self.work} | {self.target} | {measured} | {'' if self.met else '**short**'} |"


def at_least(work: str, target: float, of: str, measured: float) -> Row:
    return Row(work, f"≥ {target:g}{of}", measured, measured >= target)


def at_most(work: str, target: float, of: str, measured: float) -> Row:
    return Row(work, f"≤ {target:g}{of}", measured, measured <= target)


def best_seconds(works: Mapping[str, Work], rounds: int = 3, calls: int = 1) -> dict[str, float]:
    """Taken in turns, so that a busy spell on the machine slows every side alike."""
    best = dict.fromkeys(works, float("inf"))
    for _ in range(rounds):
        for name, work in works.items():
            start = time.perf_counter()
            for _ in range(calls):
                work()
            best[name] = min(best[name], time.perf_counter() - start)
    return best


def process(*arguments: str | Path, cwd: str | Path | None = None) -> Callable[[], bytes]:
    """A whole Python process, as work."""
    return partial(subprocess.check_output, [sys.executable, *arguments], cwd=cwd)


def seconds_and_megabytes(code: str) -> tuple[float, float]:
    """Run `code` in a new process. The memory is the peak total of it and all its children."""
    import psutil

    began, peak = time.perf_counter(), 0
    with psutil.Popen([sys.executable, "-c", code], cwd=Path(__file__).parent) as child:
        while child.poll() is None:
            try:
                family = (child, *child.children(recursive=True))
                peak = max(peak, sum(member.memory_info().rss for member in family))
            except psutil.Error:
                continue
            time.sleep(0.05)
    if child.returncode:
        raise RuntimeError(f"this failed: {code}")
    return time.perf_counter() - began, peak / 1e6
