"""Run `fitgate.check` on every implementation in tests/collection, and replay what it saves.

python benchmarks/collection.py [--seeds 20] [--only TEXT] [FILE ...]
"""

import argparse
import ast
import statistics
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from subprocess import run
from sys import executable

import fitgate
from fitgate_reports.results.counterexamples import relative_path

COLLECTION = Path(__file__).parents[1] / "tests" / "collection"


@dataclass(frozen=True)
class Entry:
    file: Path
    name: str
    kind: str
    cause: str | None
    seed: int


@dataclass(frozen=True)
class Outcome:
    entry: Entry
    verdict: str
    causes: list[str | None]
    """In the order reported."""
    rows: list[int]
    """Of each distinct counterexample."""
    replayed: int
    seconds: float
    first_failure: str


def entries(files: list[Path], seeds: int) -> Iterator[Entry]:
    for file in files:
        cases = ast.literal_eval(file.read_text(encoding="utf-8").rpartition("CASES = ")[2])
        for name, (kind, cause) in cases.items():
            yield from (Entry(file, name, kind, cause, s) for s in range(1 if cause else seeds))


def examine(entry: Entry) -> Outcome:
    report = fitgate.check(f"{entry.file}:{entry.name}", entry.kind, seed=entry.seed, timeout=10)
    failures = [check for check in report.checks if check.status == "fail"]
    distinct = [check for check in failures if check.counterexample and not check.like]
    with tempfile.TemporaryDirectory() as folder:
        report.write(folder)
        replay = [executable, "-m", "fitgate", "replay"]
        replays = [
            run([*replay, Path(folder, relative_path(check.id))], capture_output=True, check=False)
            for check in distinct
        ]
    return Outcome(
        entry,
        report.verdict,
        list(dict.fromkeys(check.cause and str(check.cause) for check in failures)),
        [len(c.counterexample.document["data"]["y"]) for c in distinct if c.counterexample],
        sum(done.returncode == 1 and b"FAIL" in done.stdout for done in replays),
        report.seconds,
        f"{failures[0].id}: {failures[0].message}" if failures else "",
    )


def summarise(outcomes: list[Outcome]) -> Iterator[str]:
    for group in dict.fromkeys(o.entry.file.stem.partition("_")[0] for o in outcomes):
        own = [o for o in outcomes if o.entry.file.stem.startswith(group)]
        faulty, sound = [o for o in own if o.entry.cause], [o for o in own if not o.entry.cause]
        yield (
            f"{group}: {sum(o.verdict == 'fail' for o in faulty)} of {len(faulty)} faults caught, "
            f"{sum(o.causes[:1] == [o.entry.cause] for o in faulty)} with the right cause first, "
            f"{sum(o.entry.cause in o.causes for o in faulty)} with it at all; "
            f"{sum(o.verdict == 'pass' for o in sound)} of {len(sound)} runs of sound code passed"
        )
    if rows := [count for outcome in outcomes for count in outcome.rows]:
        replayed = sum(outcome.replayed for outcome in outcomes)
        median = statistics.median(rows)
        yield f"counterexamples: median {median:g} rows; {replayed} of {len(rows)} replay"
    seconds = [outcome.seconds for outcome in outcomes]
    yield f"seconds for a check: median {statistics.median(seconds):.1f}, most {max(seconds):.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=sorted(COLLECTION.glob("*.py")))
    parser.add_argument("--seeds", type=int, default=20, help="for each sound implementation")
    parser.add_argument("--only", default="", help="names that hold one of these, split by commas")
    arguments = parser.parse_args()
    wanted = arguments.only.split(",")
    chosen = [
        e for e in entries(arguments.files, arguments.seeds) if any(w in e.name for w in wanted)
    ]
    outcomes = []
    with ProcessPoolExecutor() as pool:
        for found in pool.map(examine, chosen):
            outcomes.append(found)
            entry = found.entry
            expected = [entry.cause] if entry.cause else []
            if found.causes != expected or found.replayed < len(found.rows) or found.seconds > 10:
                print(
                    f"{entry.name} (seed {entry.seed}, {found.seconds:.0f} s): "
                    f"expected {entry.cause}, got {found.causes}; "
                    f"{found.replayed} of {len(found.rows)} replay; {found.first_failure}",
                    flush=True,
                )
    print(*summarise(outcomes), sep="\n")


if __name__ == "__main__":
    main()
