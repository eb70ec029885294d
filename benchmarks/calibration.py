"""How often verdicts are wrong, on figures whose true values are known.

With the truth on the bound any verdict is a wrong one, so at most `error_rate` of the seeds may
give one. With the truth eight final standard errors away, nearly all must be decided rightly.
Give words, such as `given`, to run only the figures whose names hold one.

`calibration.py rare` runs the claims of rare_events.py instead, under the default settings. A
number after it lowers `max_replicates`.
"""

import statistics
import sys
from collections import Counter
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial
from typing import Any

import fitgate
from rare_events import FALSE_CLAIMS, TRUE_CLAIMS

SEEDS = 2000
REPLICATES = 20_000
RARE_SEEDS = 200
TREND = "a trend"
COUNTED = "with `on_failure: count`"

# Six rows keep it quick, and leave little to the central limit theorem. There is no slope.
FIGURES = {
    "a mean": ("r2", 1 / 5),
    "a rare rate": ("p.x < 0.002", 0.002),
    "an SD under t(5) noise": ("sd(coef.x) * sqrt(5 * data_var.x)", 1),
    "a ratio": ("var(coef.x) / mean(se.x^2)", 1),
    "a quantile": ("quantile(p.x, 0.9)", 0.9),
    "a mean with `given=`, a tenth kept": ("mean(p.x, given=p.x < 0.1)", 0.05),
    "a rate with `given=`, a tenth kept": ("mean(p.x < 0.01, given=p.x < 0.1)", 0.1),
    "a median with `given=`, a tenth kept": ("median(p.x, given=p.x < 0.1)", 0.05),
    f"a mean {COUNTED}, a quarter failing": ("r2", 1 / 5),
    f"`failed` {COUNTED}": ("failed", 0.8**6 + 0.2**6),
    TREND: ("sigma^2", 0),
}


def judged(name: str, distance: float, limit: str, seed: int) -> tuple[str, float]:
    """The verdict on "the figure is above its true value less `distance`", and the estimate."""
    expression, truth = FIGURES[name]
    noise = {"distribution": "t", "df": 5} if "t(5)" in name else {}
    data = {"generator": "linear", "n": 6, "coef": 0, "predictors": {"fixed": True}, "noise": noise}
    scenario: dict[str, Any] = {"data": data, "error_rate": 0.01, limit: REPLICATES}
    check = {"expect": expression, "above": truth - distance}
    if COUNTED in name:
        # The fit is singular whenever all six values of x are the same.
        columns = {"x": "bernoulli(0.2)", "y": "normal(0, 1)"}
        scenario["data"] = {"generator": "columns", "n": 6, "columns": columns}
        scenario["model"] = {"formula": "y ~ x", "on_failure": "count"}
    if name == TREND:
        # The intercept changes the stream, and leaves the residual variance alone.
        scenario["sweep"] = {"intercept": [0, 1]}
        check = {
            "trend": f"{expression} + intercept * {distance}",
            "over": "intercept",
            "is": "increasing",
        }
    (result,) = fitgate.run(scenario | {"checks": [check]}, seed=seed, jobs=1).checks
    return result.status, result.value or 0.0


def row(name: str, pool: Executor) -> str:
    def over_seeds(distance: float, limit: str, seeds: range) -> list[tuple[str, float]]:
        return list(pool.map(partial(judged, name, distance, limit), seeds, chunksize=25))

    # The final standard error is measured, on seeds of its own.
    error = statistics.stdev(
        value for _, value in over_seeds(0, "replicates", range(SEEDS, SEEDS + 400))
    )
    on_the_bound = over_seeds(0, "max_replicates", range(SEEDS))
    verdicts = sum(status != "inconclusive" for status, _ in on_the_bound)
    shares = []
    for side, right in ((1, "pass"), (-1, "fail")):
        away = over_seeds(8 * side * error, "max_replicates", range(SEEDS // 2))
        shares.append(f"{statistics.mean(status == right for status, _ in away):.1%}")
    return f"| {name} | {verdicts} | {' | '.join(shares)} |"


def rare_verdict(scenario: dict[str, Any], seed: int) -> tuple[str, int]:
    (result,) = fitgate.run(scenario, seed=seed, jobs=1).checks
    return result.status, result.replicates or 0


def rare_row(name: str, scenario: dict[str, Any], pool: Executor) -> str:
    runs = list(pool.map(partial(rare_verdict, scenario), range(RARE_SEEDS), chunksize=10))
    counts = Counter(status for status, _ in runs)
    verdicts = " | ".join(str(counts[status]) for status in ("pass", "inconclusive", "fail"))
    return f"| {name} | {verdicts} | {statistics.median(count for _, count in runs):,.0f} |"


def print_rare(pool: Executor, limit: dict[str, int]) -> None:
    for truth, claims in (("false", FALSE_CLAIMS), ("true", TRUE_CLAIMS)):
        print(f"| {truth} claim | pass | inconclusive | fail | median replicates |")
        print("|---|--:|--:|--:|--:|")
        for name, scenario in claims.items():
            print(rare_row(name, scenario | limit, pool), flush=True)


def print_figures(pool: Executor, words: list[str]) -> None:
    print(f"| figure | verdicts on the bound, of {SEEDS:,} | right passes | right failures |")
    print("|---|--:|--:|--:|")
    for figure in FIGURES:
        if any(word in figure for word in words or [""]):
            print(row(figure, pool), flush=True)


if __name__ == "__main__":
    with ProcessPoolExecutor() as workers:
        if sys.argv[1:2] == ["rare"]:
            print_rare(workers, {"max_replicates": int(sys.argv[2])} if sys.argv[2:] else {})
        else:
            print_figures(workers, sys.argv[1:])
