"""Run all of scenarios/ on many seeds, to show that its verdicts do not flake."""

import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import fitgate

LIBRARY = Path(__file__).parents[1] / "scenarios"


def not_passed(seed: int) -> list[str]:
    checks = fitgate.run(LIBRARY, seed=seed, jobs=1).checks
    return [f"seed {seed}: {c.id}: {c.message}" for c in checks if c.status != "pass"]


if __name__ == "__main__":
    seeds = range(1, int(sys.argv[1]) + 1 if sys.argv[1:] else 101)
    green = 0
    with ProcessPoolExecutor() as pool:
        for problems in pool.map(not_passed, seeds):
            green += not problems
            print(*problems, sep="\n", end="\n" * bool(problems), flush=True)
    print(f"green on {green} of {len(seeds)} seeds")
