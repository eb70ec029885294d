"""`fitgate fit` on a million-row CSV against pandas plus statsmodels, as whole processes."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from timing import Row, at_least, best_seconds, process

ROWS = 1_000_000
PEER = """
import sys, pandas, statsmodels.formula.api as smf
result = smf.ols(sys.argv[2], pandas.read_csv(sys.argv[1])).fit()
print(result.summary())
print(result.rsquared)
"""


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.csv")
        _table().to_csv(path, index=False)
        for kind, formula in (("numbers", "y ~ a + b + c"), ("a category", "y ~ a + b + group")):
            ratio = _ratio(str(path), formula)
            work = f"`fitgate fit` on a million-row CSV, {kind}"
            yield at_least(work, 1, "× pandas plus statsmodels, whole process", ratio)


def _table() -> pd.DataFrame:
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(ROWS, 3)), columns=["a", "b", "c"])
    frame["y"] = frame.sum(axis=1) + rng.normal(size=ROWS)
    return frame.round(6).assign(group=rng.choice(["north", "south", "east", "west"], ROWS))


def _ratio(path: str, formula: str) -> float:
    ours, peer = ("-m", "fitgate", "fit", path, formula), process("-c", PEER, path, formula)
    r2 = json.loads(process(*ours, "--json")())["r2"]
    if not np.isclose(r2, float(peer().split()[-1]), rtol=1e-9):
        raise RuntimeError("the two sides fitted different models")
    seconds = best_seconds({"ours": process(*ours), "theirs": peer})
    return seconds["theirs"] / seconds["ours"]
