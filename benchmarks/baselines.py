"""Make a baseline for each of twenty planted faults, and run it unchanged on another seed.

python benchmarks/baselines.py
"""

import tempfile
from pathlib import Path

import fitgate
from collection import Planted, planted

_FAULTS = 20


def new_failures(entry: Planted, seed: int) -> list[str]:
    subject = entry.subject
    with tempfile.TemporaryDirectory() as folder:
        fitgate.check(subject, entry.kind, args=entry.args, jobs=1).write(folder)
        baseline = Path(folder, "report.json")
        rerun = fitgate.check(
            subject, entry.kind, seed=seed, args=entry.args, jobs=1, baseline=baseline
        )
    undecided_or_failed = (each for each in rerun.checks if each.status not in ("pass", "skip"))
    return [f"{each.id}: {each.message}" for each in undecided_or_failed if not each.known]


if __name__ == "__main__":
    faults = [entry for entry in planted() if entry.is_faulty]
    green = 0
    for seed, entry in enumerate(faults[:: len(faults) // _FAULTS][:_FAULTS], start=1):
        if failures := new_failures(entry, seed):
            print(f"{entry.name}, seed {seed}", *failures, sep="\n  ", flush=True)
        else:
            green += 1
    print(f"{green} of {_FAULTS} baselines pass on another seed")
