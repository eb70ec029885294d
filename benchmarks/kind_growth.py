"""How time and memory grow for each kind, with ten times the rows, columns, replicates or windows.

Each job runs the kind's own solver, or its referee through `agrees`. Memory is what Python and
NumPy allocate at the peak.
"""

import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

import fitgate
from timing import best_seconds

_SUBJECTS = Path(__file__).parent / "wide" / "subjects.py"
_OUTCOMES = {"logistic": "bernoulli(expit(x1))", "poisson": "poisson(exp(x1 / 2))"}
_FITS = {
    "`ridge`": {"as": "ridge"},
    "`lasso`": {"as": "lasso", "subject": "exact", "args": {"alpha": 0.01}},
    "`elastic_net`": {"as": "elastic_net", "subject": "exact", "args": {"alpha": 0.01}},
    "`logistic`": {"as": "logistic"},
    "`poisson`": {"as": "poisson"},
    "Newey–West errors": {"cov": "HAC", "lags": 4},
}
_STATISTICS = ("mean", "variance", "sd", "covariance", "correlation")
_METRICS = ("mape", "msle", "explained_variance", "max_error", "median_ae")
_OTHERS = {
    "a definition": {"as": f"{_SUBJECTS}:skewness", "subject": f"{_SUBJECTS}:fast_skewness"},
    "a stream": {"as": "mean", "subject": f"{_SUBJECTS}:Mean"},
    "windows": {"as": "mean", "subject": f"{_SUBJECTS}:rolling_mean"},
}
_Job = Callable[..., object]


def _run(
    model: dict[str, Any], check: dict[str, Any], rows: int, columns: int, replicates: int
) -> None:
    names = [f"x{j + 1}" for j in range(columns)]
    y = _OUTCOMES.get(model.get("as", ""), "20 + x1 + normal(0, 1)")
    definitions = dict.fromkeys(names, "normal(0, 1)") | {"y": y}
    scenario = {
        "data": {"generator": "columns", "n": rows, "columns": definitions},
        "model": model if model.get("as") == "estimator" else {"formula": "y ~ .", **model},
        "replicates": replicates,
        "checks": [check],
    }
    fitgate.run(scenario, jobs=1).assert_passed()


def _jobs() -> Iterator[tuple[str, dict[str, _Job], dict[str, int]]]:
    """A name, the runs that it stands for, and their smaller size."""

    def solver(model: dict[str, Any], figure: str) -> _Job:
        return partial(_run, model, {"always": f"{figure} < 1e9"})

    def referee(model: dict[str, Any], name: str) -> _Job:
        return partial(_run, model, {"agrees": name, "with": "exact"})

    for name, model in _FITS.items():
        quantity = "se" if "cov" in model else "coef"
        if "subject" not in model:
            yield name, {name: solver(model, f"{quantity}.x1")}, _sizes(1000, 4, 1000)
        exact = solver(model, "coef.x1") if "subject" in model else referee(model, quantity)
        yield f"the referee of {name}", {name: exact}, _sizes(1000, 4, 20)
    for name, kinds in ("statistics", _STATISTICS), ("new metrics", _METRICS):
        yield f"the {name}", {k: solver({"as": k}, k) for k in kinds}, _sizes(1000, 1, 1000)
        jobs = {kind: referee({"as": kind}, kind) for kind in kinds}
        yield f"the referees of the {name}", jobs, _sizes(1000, 1, 20)
    for name, model in _OTHERS.items():
        yield f"`agrees` on {name}", {name: referee(model, "all")}, _sizes(4000, 1, 40)
    estimator = {"as": "estimator", "subject": f"{_SUBJECTS}:mean_outcome"}
    yield "an estimator", {"": solver(estimator, "value")}, _sizes(1000, 4, 1000)


def _sizes(rows: int, columns: int, replicates: int) -> dict[str, int]:
    return {"rows": rows, "columns": columns, "replicates": replicates}


def _peak(work: Callable[[], object]) -> int:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def _growth(job: _Job, sizes: dict[str, int], key: str) -> tuple[float, float]:
    small, large = partial(job, **sizes), partial(job, **sizes | {key: 10 * sizes[key]})
    small()
    seconds = best_seconds({"small": small, "large": large}, rounds=1)
    return seconds["large"] / seconds["small"], _peak(large) / _peak(small)


if __name__ == "__main__":
    print("| ten times the | rows | columns | replicates |\n|---|--:|--:|--:|")
    with threadpool_limits(1):
        for name, jobs, sizes in _jobs():
            cells = []
            for key, size in sizes.items():
                found = [_growth(job, sizes, key) for job in jobs.values() if size > 1]
                cells.append(" / ".join(f"{max(each):.1f}" for each in zip(*found, strict=True)))
            print(f"| {name} | {' | '.join(cells)} |", flush=True)
