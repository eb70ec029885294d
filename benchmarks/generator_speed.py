"""Replicates from a `python` generator through `fitgate.run`, beside the function alone."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import fitgate
from timing import Row, at_most, best_seconds

_N = 100
_FEW = 200


def as_mapping(rng: np.random.Generator) -> dict[str, Any]:
    x = rng.normal(size=_N)
    return {"x": x, "y": x + rng.normal(size=_N)}


def as_frame(rng: np.random.Generator) -> pd.DataFrame:
    return pd.DataFrame(as_mapping(rng))


def rows() -> Iterator[Row]:
    work = f"a replicate from a `python` generator at {_N} × 2"
    ours, alone = _microseconds(as_frame, 40_000)
    yield at_most(f"{work}, as a DataFrame", 1.5, "× the function alone", ours / alone)
    # Enough replicates that chance in the worker's start-up time is under a microsecond of each.
    ours, alone = _microseconds(as_mapping, 300_000)
    yield at_most(f"{work}, as a mapping", 15, " µs more than the function alone", ours - alone)


def _microseconds(
    function: Callable[[np.random.Generator], Any], count: int
) -> tuple[float, float]:
    """For each replicate: through fitgate with its fit, less the worker's start-up; and alone."""

    def study(replicates: int) -> None:
        data = {"generator": "python", "function": f"{__file__}:{function.__name__}"}
        scenario = {"data": data, "model": "y ~ x", "replicates": replicates, "show": "coef.x"}
        fitgate.run(scenario, jobs=1)

    def alone() -> None:
        rng = np.random.Generator(np.random.SFC64(0))
        for _ in range(count):
            function(rng)

    works = {"many": partial(study, _FEW + count), "few": partial(study, _FEW)}
    seconds = best_seconds({**works, "alone": alone})
    each = 1e6 / count
    return (seconds["many"] - seconds["few"]) * each, seconds["alone"] * each
