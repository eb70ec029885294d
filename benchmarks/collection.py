"""Run `fitgate.check` on every implementation in tests/collection, and replay what it saves.

python benchmarks/collection.py [--seeds 20] [--only TEXT] [FILE ...]

With --probes, it only finds the probe that first catches each fault that has none on record.
"""

import argparse
import json
import statistics
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from subprocess import run

import fitgate
from fitgate_reports.results.counterexamples import relative_path

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from planted import PROBES, Planted, catching_probes, planted


@dataclass(frozen=True)
class Outcome:
    entry: Planted
    seed: int
    verdict: str
    causes: list[str | None]
    """In the order reported."""
    rows: list[int]
    """Of each distinct counterexample."""
    replayed: int
    seconds: float
    first_failure: str


def examine(entry: Planted, seed: int) -> Outcome:
    report = fitgate.check(
        entry.subject, entry.kind, args=entry.args, seed=seed, jobs=1, timeout=10
    )
    failures = [check for check in report.checks if check.status == "fail"]
    distinct = [check for check in failures if check.counterexample and not check.like]
    with tempfile.TemporaryDirectory() as folder:
        report.write(folder)
        replay = [sys.executable, "-m", "fitgate", "replay"]
        replays = [
            run([*replay, Path(folder, relative_path(check.id))], capture_output=True, check=False)
            for check in distinct
        ]
    return Outcome(
        entry,
        seed,
        report.verdict,
        list(dict.fromkeys(check.cause or "" for check in failures)),
        [len(c.counterexample.document["data"]["y"]) for c in distinct if c.counterexample],
        sum(done.returncode == 1 and b"FAIL" in done.stdout for done in replays),
        report.seconds,
        f"{failures[0].id}: {failures[0].message}" if failures else "",
    )


def summarise(outcomes: list[Outcome]) -> Iterator[str]:
    for group in dict.fromkeys(o.entry.file.stem.partition("_")[0] for o in outcomes):
        own = [o for o in outcomes if o.entry.file.stem.startswith(group)]
        faulty, sound = (
            [o for o in own if o.entry.is_faulty],
            [o for o in own if not o.entry.is_faulty],
        )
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


def record_probes(faults: list[Planted]) -> None:
    keys = {each.key for each in planted()}
    probes = {key: probe for key, probe in catching_probes().items() if key in keys}
    for fault in (each for each in faults if each.key not in probes):
        result = fault.first_failure()
        if result:
            probes[fault.key] = result.id
        if result is None or (result.cause or "") != fault.cause:
            print(
                f"{fault.key}: expected {fault.cause}, got {result and (result.id, result.cause)}"
            )
    PROBES.write_text(json.dumps(probes, indent=0, sort_keys=True) + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--probes", action="store_true")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--seeds", type=int, default=20, help="for each sound implementation")
    parser.add_argument("--only", default="", help="names that hold one of these, split by commas")
    arguments = parser.parse_args()
    wanted = arguments.only.split(",")
    files = [file.resolve() for file in arguments.files]
    chosen = [each for each in planted(files) if any(text in each.name for text in wanted)]
    if arguments.probes:
        record_probes([each for each in chosen if each.is_faulty])
        return
    runs = [(e, seed) for e in chosen for seed in range(1 if e.is_faulty else arguments.seeds)]
    outcomes = []
    with ProcessPoolExecutor(arguments.jobs) as pool:
        for found in pool.map(examine, *zip(*runs, strict=True)):
            outcomes.append(found)
            entry = found.entry
            expected = [entry.cause] if entry.is_faulty else []
            if found.causes != expected or found.replayed < len(found.rows) or found.seconds > 10:
                print(
                    f"{entry.name} (seed {found.seed}, {found.seconds:.0f} s): "
                    f"expected {entry.cause}, got {found.causes}; "
                    f"{found.replayed} of {len(found.rows)} replay; {found.first_failure}",
                    flush=True,
                )
    print(*summarise(outcomes), sep="\n")


if __name__ == "__main__":
    main()
