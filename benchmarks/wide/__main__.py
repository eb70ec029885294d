"""Print how many times as fast as its peer each job is, by interface and size.

python -m wide [--python] [TEXT ...]

TEXT picks the jobs whose names hold it. --python leaves out the command line and pytest.
"""

import shlex
import sys
import tempfile
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from threadpoolctl import threadpool_limits

import fitgate
from timing import Work, best_seconds, process
from wide import agreement, calls, checks, data, models  # noqa: F401  (they register their jobs)
from wide.job import CALLS, SIZES, STUDIES, Call, Study

Pair = tuple[Work, Work]
_PEER = """
import sys, warnings
sys.path.insert(0, {folder!r})
warnings.showwarning = lambda *_: None
from {module} import *
from wide.job import CALLS, STUDIES
def test_peer():
    {statement}
"""
_PYTEST = "-m", "pytest", "-p", "no:warnings"
_WRITERS = {".parquet": "to_parquet", ".xlsx": "to_excel"}


def _peer_file(folder: Path, module: str, statement: str, run: bool) -> Path:
    path = folder / ("peer.py" if run else "test_peer.py")
    text = _PEER.format(folder=str(Path(__file__).parents[1]), module=module, statement=statement)
    path.write_text(text + ("test_peer()" if run else ""), encoding="utf-8")
    return path


def _study_pairs(name: str, job: Study, size: int, folder: Path) -> Iterator[Pair]:
    scenario = folder / "job.fitgate.yaml"
    scenario.write_text(job.scenario(size), encoding="utf-8")
    yield lambda: fitgate.run(scenario, jobs=1).assert_passed(), partial(job.peer, size)
    peer = partial(_peer_file, folder, job.module, f"STUDIES[{name!r}].peer({size})")
    yield process("-m", "fitgate", "run", scenario, cwd=folder), process(peer(run=True))
    ours, theirs = (process(*_PYTEST, path, cwd=folder) for path in (scenario, peer(run=False)))
    yield ours, theirs


def _call_pairs(name: str, job: Call, size: int, folder: Path) -> Iterator[Pair]:
    given = table = calls.table(job.rows[size])
    if job.suffix:
        given = str(folder / f"data{job.suffix}")
        getattr(table, _WRITERS.get(job.suffix, "to_csv"))(given, index=False)
    yield partial(job.ours, given), partial(job.theirs, given)
    if job.command:
        peer = _peer_file(folder, "wide.calls", f"CALLS[{name!r}].theirs({given!r})", run=True)
        yield process("-m", "fitgate", *shlex.split(job.command.format(given))), process(peer)


def _speed_up(ours: Work, theirs: Work, in_process: bool) -> str:
    works = {"ours": ours, "theirs": theirs}
    seconds = best_seconds(works, rounds=1)
    if in_process:
        # The first round paid for the imports.
        seconds = best_seconds(works, rounds=30 if sum(seconds.values()) < 0.03 else 1)
    return f"{seconds['theirs'] / seconds['ours']:.2g}"


def row(name: str, interfaces: int) -> str:
    cells = [[""] * len(SIZES) for _ in range(interfaces)]
    for size in range(len(SIZES)):
        with tempfile.TemporaryDirectory() as folder:
            if name in STUDIES:
                pairs = _study_pairs(name, STUDIES[name], size, Path(folder))
            else:
                pairs = _call_pairs(name, CALLS[name], size, Path(folder))
            for interface, pair in zip(range(interfaces), pairs, strict=False):
                cells[interface][size] = _speed_up(*pair, in_process=not interface)
    return f"| {name} | {' | '.join(cell for pair in cells for cell in pair)} |"


if __name__ == "__main__":
    names = ("Python",) if "--python" in sys.argv else ("Python", "CLI", "pytest")
    words = [word for word in sys.argv[1:] if word != "--python"] or [""]
    print(f"| job | {' | '.join(f'{name}, {size}' for name in names for size in SIZES)} |")
    print("|---|" + "--:|" * len(names) * len(SIZES))
    warnings.showwarning = lambda *_: None
    with threadpool_limits(1):
        for job in (*STUDIES, *CALLS):
            if any(word in job for word in words):
                print(row(job, len(names)), flush=True)
