"""Simulated logistic, Poisson and ridge replicates through `fitgate.run`, drawing included."""

import subprocess
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import special
from threadpoolctl import threadpool_limits

import fitgate
from peers import with_ones
from timing import Row, at_least, at_most, best_seconds

_N, _OURS, _THEIRS = 100, 100_000, 1000
_LINEAR = "0.5 * (x1 + x2 + x3)"
_FAMILIES = {
    "logistic": (f"bernoulli(expit({_LINEAR}))", "Binomial", "rbinom(n, 1, plogis(eta))"),
    "poisson": (f"poisson(exp({_LINEAR}))", "Poisson", "rpois(n, exp(eta))"),
}
_R_LOOP = """
n <- %d; family <- %s(); slope <- 0
cat(system.time(for (i in seq_len(%d)) {
  X <- matrix(rnorm(3 * n), n); eta <- 0.5 * rowSums(X)
  slope <- slope + glm.fit(cbind(1, X), %s, family = family)$coefficients[2]
})[["elapsed"]])
"""


def rows() -> Iterator[Row]:
    with threadpool_limits(1):
        for kind, (y, family, in_r) in _FAMILIES.items():
            works = {"ours": partial(_study, kind, y), "theirs": partial(_statsmodels_loop, family)}
            seconds = best_seconds(works)
            ours, work = seconds["ours"] / _OURS, f"`{kind}` replicates at {_N} × 3"
            yield at_least(
                work, 30, "× a statsmodels `GLM` loop", seconds["theirs"] / _THEIRS / ours
            )
            script = _R_LOOP % (_N, family.lower(), _THEIRS, in_r)
            loop = min(float(subprocess.check_output(["Rscript", "-e", script])) for _ in range(3))
            yield at_least(work, 10, "× an R `glm.fit` loop", loop / _THEIRS / ours)
        y = f"{_LINEAR} + normal(0, 1)"
        seconds = best_seconds({kind: partial(_study, kind, y) for kind in ("ridge", "ols")})
        ratio = seconds["ridge"] / seconds["ols"]
        yield at_most(f"`ridge` replicates at {_N} × 3", 1.3, "× the time of `ols`", ratio)


def _study(kind: str, y: str) -> fitgate.Report:
    columns = dict.fromkeys(("x1", "x2", "x3"), "normal(0, 1)") | {"y": y}
    scenario = {
        "data": {"generator": "columns", "n": _N, "columns": columns},
        "model": {"formula": "y ~ x1 + x2 + x3", "as": kind},
        "replicates": _OURS,
        "show": "coef.x1",
    }
    return fitgate.run(scenario, jobs=1)


def _statsmodels_loop(family: str) -> float:
    import statsmodels.api as sm

    rng, chosen, slope = np.random.default_rng(0), getattr(sm.families, family)(), 0.0
    for _ in range(_THEIRS):
        X = rng.standard_normal((_N, 3))
        linear = 0.5 * X.sum(axis=1)
        is_binary = family == "Binomial"
        y: Any = (
            rng.random(_N) < special.expit(linear) if is_binary else rng.poisson(np.exp(linear))
        )
        slope += sm.GLM(y.astype(float), with_ones(X), chosen).fit().params[1]
    return slope / _THEIRS
