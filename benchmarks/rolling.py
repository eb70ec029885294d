"""Print the table of rolling statistics in docs/libraries.md, and confirm each failure in it.

The confirmation shares no code with fitgate: it calls the library on the saved counterexample,
and works out each window in fractions.
"""

import runpy
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

import fitgate
from libraries import findings

ADAPTERS = Path(__file__).parents[1] / "docs" / "examples" / "rolling.py"
STATISTICS = ("mean", "variance", "sd", "covariance", "correlation")
SUBJECTS = {
    **{f"{lib}_{kind}": kind for lib in ("pandas", "polars") for kind in STATISTICS},
    "bottleneck_variance": "variance",
    "statsmodels_rolling_ols": "ols",
}


def exactly(values: Any) -> Any:
    return np.vectorize(Fraction, otypes=[object])(values)


def statistic(kind: str, x: Any, y: Any, ddof: int) -> float:
    dx, dy = x - x.sum() / len(x), y - y.sum() / len(y)
    if kind == "mean":
        return float(y.sum() / len(y))
    if kind == "correlation":
        return float(dx @ dy) / float((dx @ dx) * (dy @ dy)) ** 0.5
    return float(dx @ dy / (len(y) - ddof)) ** (0.5 if kind == "sd" else 1)


def least_squares(columns: Any, y: Any) -> tuple[Any, bool]:
    """Gauss-Jordan on the normal equations. Also says whether the solution is the only one."""
    table = np.column_stack([columns.T @ columns, columns.T @ y])
    pivots = []
    for j in range(len(table)):
        if table[j, j]:
            row = table[j] / table[j, j]
            table = table - np.outer(table[:, j], row)
            table[j] = row
            pivots.append(j)
    return table[:, -1], len(pivots) == len(table)


def relative_errors(name: str, kind: str, data: dict[str, Any]) -> Iterator[float]:
    """Of each window's worst number, and of a fit's fitted values against the range of y."""
    X, y, window = np.array(data["X"], float), np.array(data["y"], float), data["window"]
    arrays = [X, y] if kind == "ols" else [*X.T, y]
    options = {"ddof": data["ddof"]} if "ddof" in data else {}
    result = runpy.run_path(str(ADAPTERS))[name](*arrays, window=window, **options)
    for start, got in enumerate(np.asarray(getattr(result, "params", result))[window - 1 :]):
        rows = slice(start, start + window)
        if kind == "ols":
            columns = np.insert(X[rows], 0, 1, axis=1)
            right, is_unique = least_squares(exactly(columns), exactly(y[rows]))
            misfit = (columns @ got - exactly(columns) @ right).astype(float)
            yield float(np.abs(misfit).max() / (np.ptp(y[rows]) or abs(y[start])))
            if not is_unique:
                continue
        else:
            right = statistic(kind, exactly(arrays[0][rows]), exactly(y[rows]), data.get("ddof", 1))
        right = np.array(right, float)
        yield float(np.max(np.abs(got - right) / np.where(right, np.abs(right), 1)))


def confirmed(name: str, kind: str, check_id: str) -> bool:
    """It runs after a passing check, which pays for imports, and has its own counterexample."""
    report = fitgate.check(f"{ADAPTERS}:{name}", kind, keep=["tidy/signs", check_id], jobs=1)
    (check,) = (each for each in report.checks if each.id == check_id)
    errors = relative_errors(name, kind, check.counterexample.document["data"])
    return any(not error <= 1e-8 for error in errors)


if __name__ == "__main__":
    print("| subject | basic | real | confirmed | what fails at `real` |\n|---|---|---|---|---|")
    for name, kind in SUBJECTS.items():
        subject = f"{ADAPTERS}:{name}"
        basic, real = (fitgate.check(subject, kind, level=at, jobs=1) for at in ("basic", "real"))
        failed = [check.id for check in real.checks if check.status == "fail"]
        count = f"{sum(confirmed(name, kind, each) for each in failed)} of {len(failed)}"
        cells = f"`{name}`", basic.verdict, real.verdict, count if failed else "", findings(real)
        print(f"| {' | '.join(cells)} |", flush=True)
