"""`fitgate fit` on a million-row CSV against pandas plus statsmodels, as whole processes."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

ROWS = 1_000_000
ROUNDS = 3

OURS = "from fitgate.cli import main; main()"
PEER = """
import sys, pandas, statsmodels.formula.api as smf
result = smf.ols(sys.argv[2], pandas.read_csv(sys.argv[1])).fit()
print(result.summary())
print(result.rsquared)
"""


def rows() -> Iterator[tuple[str, str, float, bool]]:
    """The work, the target, the peer's time over ours, and whether the target is met."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.csv")
        _table().to_csv(path, index=False)
        for kind, formula in (("numbers", "y ~ a + b + c"), ("a category", "y ~ a + b + group")):
            ratio = _ratio(str(path), formula)
            work = f"`fitgate fit` on a million-row CSV, {kind}"
            yield work, "2× pandas plus statsmodels, whole process", ratio, ratio >= 2


def _table() -> pd.DataFrame:
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(ROWS, 3)), columns=["a", "b", "c"])
    frame["y"] = frame.sum(axis=1) + rng.normal(size=ROWS)
    return frame.round(6).assign(group=rng.choice(["north", "south", "east", "west"], ROWS))


def _ratio(path: str, formula: str) -> float:
    ours, peer = (OURS, "fit", path, formula), (PEER, path, formula)
    r2 = json.loads(_run(*ours, "--json")[1])["r2"]
    if not np.isclose(r2, float(_run(*peer)[1].split()[-1]), rtol=1e-9):
        raise RuntimeError("the two sides fitted different models")
    times = np.array([[_run(*ours)[0], _run(*peer)[0]] for _ in range(ROUNDS)]).min(axis=0)
    return float(times[1] / times[0])


def _run(code: str, *arguments: str) -> tuple[float, bytes]:
    start = time.perf_counter()
    output = subprocess.check_output([sys.executable, "-c", code, *arguments])
    return time.perf_counter() - start, output


if __name__ == "__main__":
    for work, target, ratio, met in rows():
        print(f"{work}: {ratio:.2f}× (target: {target}){'' if met else '  SHORT'}")
