"""How time and memory grow with the work, and how time falls with a second core."""

import tempfile
from collections.abc import Iterator
from functools import partial

import fitgate
from replicate_speed import study
from timing import Row, at_least, at_most, best_seconds, seconds_and_megabytes


def rows() -> Iterator[Row]:
    sizes = {"rows": 2000, "replicates": 200_000, "cells": 100, "checks": 100}
    for name, size in sizes.items():
        works = {str(times): partial(_gate, **{name: size * times}) for times in (1, 10)}
        seconds = best_seconds(works, rounds=2)
        yield at_most(f"ten times the {name}", 11, "× the time", seconds["10"] / seconds["1"])
    call = "import replicate_speed; replicate_speed.study(40, 1, {}, jobs={})".format
    settings = (10**6, 1), (10**7, 1), (10**7, None)
    fewer, more, all_cores = (seconds_and_megabytes(call(*each))[1] for each in settings)
    yield at_most("ten times the replicates", 1.1, "× the memory", more / fewer)
    yield at_most("ten million replicates, all processes", 400, " MB", all_cores)
    yield _second_core()


def _gate(rows: int = 40, replicates: int = 1000, cells: int = 1, checks: int = 1) -> None:
    scenario = {
        "data": {"generator": "linear", "n": rows},
        "sweep": {"intercept": list(range(cells))},
        "replicates": replicates,
        "checks": [{"expect": f"r2 + {index}", "above": 0} for index in range(checks)],
    }
    with tempfile.TemporaryDirectory() as folder:
        fitgate.run(scenario, jobs=1).write(folder)


def _second_core() -> Row:
    one, two = (study(100, 3, 3_000_000, jobs=jobs) for jobs in (1, 2))
    if one.tables != two.tables:
        raise RuntimeError("the values depend on --jobs")
    return at_least("two cores on a long study", 1.7, "× one", one.seconds / two.seconds)
