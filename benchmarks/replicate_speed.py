"""Simulated replicates through `fitgate.run`, beside loops and all-at-once NumPy."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

import fitgate
import peers
from peers import with_ones
from timing import Row, at_least, at_most, best_seconds, seconds_and_megabytes

_SHAPES = ((40, 1, 2_000_000), (100, 3, 400_000), (1000, 10, 15_000))
_LONG_STUDY = 100, 3, 1_200_000
_N = 100


def study(n: int, p: int, replicates: int, **options: Any) -> fitgate.Report:
    data = {"generator": "linear", "n": n, "coef": [1] * p}
    shown = ["r2", "coef.x" if p == 1 else "coef.x1"]
    return fitgate.run({"data": data, "replicates": replicates, "show": shown}, **options)


def rows() -> Iterator[Row]:
    with threadpool_limits(1):
        for shape in _SHAPES:
            yield from _plain(*shape)
        yield from _with_features()
        yield from _fixed_effects()
        yield _own_subject()
        yield from _estimators()
    yield from _at_defaults()


def _plain(n: int, p: int, replicates: int) -> Iterator[Row]:
    seconds = best_seconds(
        {
            "ours": partial(study, n, p, replicates, jobs=1),
            "draws": partial(peers.draw_only, n, p, replicates),
            "numpy": partial(peers.all_at_once, n, p, replicates // 4),
            "statsmodels": partial(peers.statsmodels_loop, n, p, 1500),
        }
    )
    ours, work = seconds["ours"] / replicates, f"replicates at {n} × {p}"
    in_r = min(peers.r_loop_seconds(n, p, replicates // 20) for _ in range(2)) / (replicates // 20)
    yield at_most(work, 1.3, "× the time of only drawing", seconds["ours"] / seconds["draws"])
    yield at_least(work, 4, "× an R `.lm.fit` loop", in_r / ours)
    yield at_least(work, 1.2, "× all-at-once NumPy", 4 * seconds["numpy"] / seconds["ours"])
    if p == 1:
        # This ratio varies too much between machines to have a target.
        yield Row(work, "× a statsmodels loop", seconds["statsmodels"] / 1500 / ours, met=True)


def _at_defaults() -> Iterator[Row]:
    """Whole processes, so start-up counts. The peer takes about ten seconds."""
    calls = "import replicate_speed; replicate_speed.study", "import peers; peers.all_at_once"
    runs = [[seconds_and_megabytes(f"{call}{_LONG_STUDY}") for call in calls] for _ in range(2)]
    ours, theirs = np.min(runs, axis=0)
    work = f"a study that takes NumPy {theirs[0]:.0f} s, each side at its defaults"
    yield at_least(work, 2.5, "× all-at-once NumPy", theirs[0] / ours[0])
    yield at_most(work, 0.1, "× its memory", ours[1] / theirs[1])


def _with_features() -> Iterator[Row]:
    import statsmodels.api as sm
    from statsmodels.stats import diagnostic, stattools

    rng, clusters, levels = np.random.default_rng(0), np.arange(_N) // 5, np.arange(_N) % 4
    dummies = levels[:, None] == np.arange(1, 4)

    def model(change: Callable[[Any], Any] = np.asarray, more: tuple[Any, ...] = ()) -> Any:
        x = change(rng.standard_normal(_N))
        return sm.OLS(x + rng.standard_normal(_N), with_ones(x, *more))

    def held_out() -> object:
        fit, x = model().fit(), rng.standard_normal(_N)
        return np.sqrt(np.mean((x + rng.standard_normal(_N) - fit.predict(with_ones(x))) ** 2))

    def residual_tests() -> object:
        fit = model().fit()
        e, X = fit.resid, fit.model.exog
        variance = diagnostic.het_breuschpagan(e, X), diagnostic.het_white(e, X)
        return variance, stattools.jarque_bera(e), stattools.durbin_watson(e)

    def columns(**definitions: str) -> dict[str, Any]:
        return {"generator": "columns", "n": _N, "columns": definitions}

    linear = {"generator": "linear", "n": _N}
    by_cluster = {"cov_type": "cluster", "cov_kwds": {"groups": clusters}, "use_t": True}
    studies = {
        "HC3": (
            {"data": linear, "model": {"cov": "HC3"}, "show": "p.x < 0.05"},
            lambda: model().fit(cov_type="HC3", use_t=True).pvalues,
        ),
        "clusters": (
            {
                "data": linear | {"noise": {"cluster_size": 5}},
                "model": {"cov": "cluster"},
                "show": "p.x < 0.05",
            },
            lambda: model().fit(**by_cluster).pvalues,
        ),
        "a test set": ({"data": linear | {"test_n": _N}, "show": "test_rmse"}, held_out),
        "residual tests": (
            {
                "data": linear,
                "show": ["breusch_pagan_p", "white_p", "jarque_bera_p", "durbin_watson"],
            },
            residual_tests,
        ),
        "`log(x)`": (
            {
                "data": columns(x="lognormal(0, 1)", y="log(x) + normal(0, 1)"),
                "model": "y ~ log(x)",
                "show": "r2",
            },
            lambda: model(lambda z: np.log(np.exp(z))).fit().rsquared,
        ),
        "`C(g)`": (
            {
                "data": columns(g="row % 4", x="normal(0, 1)", y="x + normal(0, 1)"),
                "model": "y ~ x + C(g)",
                "show": "r2",
            },
            lambda: model(more=(dummies,)).fit().rsquared,
        ),
        "`columns`": (
            {
                "data": columns(x="normal(0, 1)", y="x + normal(0, 1)"),
                "model": "y ~ x",
                "show": "r2",
            },
            lambda: model().fit().rsquared,
        ),
    }
    for name, (scenario, one_replicate) in studies.items():
        ours = partial(fitgate.run, scenario | {"replicates": 200_000}, jobs=1)
        theirs = partial(_repeat, one_replicate, 1000)
        seconds = best_seconds({"ours": ours, "theirs": theirs})
        ratio = 200 * seconds["theirs"] / seconds["ours"]
        target = 50 if name == "`columns`" else 30
        yield at_least(f"replicates with {name}, n = {_N}", target, "× a statsmodels loop", ratio)


def _fixed_effects() -> Iterator[Row]:
    """50 units by 21 years, clustered by unit. The peer's dummies are built beforehand."""
    import statsmodels.api as sm

    rng, (unit, year) = np.random.default_rng(0), np.divmod(np.arange(1050), 21)
    effects = with_ones(unit[:, None] == np.arange(1, 50), year[:, None] == np.arange(1, 21))

    def theirs() -> object:
        model = sm.OLS(rng.standard_normal(1050), np.c_[effects, rng.random(1050) < 0.5])
        return model.fit(cov_type="cluster", cov_kwds={"groups": unit}, use_t=True).pvalues

    treatments = {"fixed": "where(unit < 25, 1, 0) * (year // 11)", "redrawn": "bernoulli(0.5)"}
    for name, d in treatments.items():
        columns = {"unit": "row // 21", "year": "row % 21", "d": d, "y": "normal(0, 1)"}
        scenario = {
            "data": {"generator": "columns", "n": 1050, "columns": columns},
            "model": {"formula": "y ~ d + C(unit) + C(year)", "groups": "unit"},
            "replicates": 5000,
            "show": "p.d < 0.05",
        }
        ours = partial(fitgate.run, scenario, jobs=1)
        seconds = best_seconds({"ours": ours, "theirs": partial(_repeat, theirs, 250)})
        work = f"two-way fixed effects, 50 × 21, clustered, {name} treatment"
        yield at_least(work, 10, "× a statsmodels loop", 20 * seconds["theirs"] / seconds["ours"])


def _repeat(work: Callable[[], object], count: int) -> None:
    for _ in range(count):
        work()


def _own_subject() -> Row:
    """The subject does nothing, so all the time is ours: drawing, sending, and deriving R²."""
    answer, replicates = np.array([0.0, 1.0]), 400_000
    work = partial(study, 40, 1, replicates, jobs=1, subject=lambda X, y: answer)
    micros = 1e6 * best_seconds({"ours": work}, rounds=2)["ours"] / replicates
    return at_most("a user's Python subject", 20, " µs of ours for each replicate", micros)


def _estimators() -> Iterator[Row]:
    def study_of(estimator: Callable[..., Any], replicates: int, **keys: Any) -> Callable[[], Any]:
        model = {"subject": estimator, "as": "estimator", **keys}
        scenario = {"data": {"generator": "linear", "n": _N}, "model": model, "show": "coef.x"}
        return partial(fitgate.run, scenario | {"replicates": replicates}, jobs=1)

    def slopes(data: Any) -> dict[str, Any]:
        x = data["x"] - data["x"].mean(axis=1, keepdims=True)
        return {"coef": {"x": np.vecdot(x, data["y"]) / np.vecdot(x, x)}}

    def draw_and_estimate(replicates: int, at_once: int = 3200) -> None:
        rng = np.random.default_rng(0)
        for _ in range(replicates // at_once):
            x, noise = rng.standard_normal((2, at_once, _N))
            slopes({"x": x, "y": x + noise})

    # This one does nothing, so all the time is ours: drawing, sending and each DataFrame.
    idle = study_of(lambda data: {"coef": {"x": 1.0}}, 200_000)
    micros = 1e6 * best_seconds({"ours": idle}, rounds=2)["ours"] / 200_000
    yield at_most("a Python estimator", 40, " µs of ours for each replicate", micros)
    ours = study_of(slopes, 3_200_000, vectorised=True)
    seconds = best_seconds({"ours": ours, "bare": partial(draw_and_estimate, 3_200_000)}, rounds=2)
    ratio = seconds["ours"] / seconds["bare"]
    yield at_most("a vectorised estimator", 1.3, "× drawing and its own time in NumPy", ratio)
