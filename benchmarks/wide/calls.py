"""Jobs for the public functions, and for `fitgate fit`."""

import tempfile
from pathlib import Path

import numpy as np

import fitgate
from wide.job import call, coefficients, design, linear

FORMULA = "y ~ a + np.log(w) + b * g"


def table(rows):
    import pandas as pd

    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.standard_normal((rows, 3)), columns=["a", "b", "c"])
    return frame.assign(
        y=frame.sum(axis=1) + rng.standard_normal(rows),
        w=rng.uniform(1, 3, rows),
        g=rng.choice(["north", "south", "east"], rows),
        firm=np.arange(rows) // 7,
    ).round(5)


def _arrays(frame):
    return frame[["a", "b", "c"]].to_numpy(), frame["y"].to_numpy()


def _ols(frame, **options):
    import statsmodels.api as sm

    X, y = _arrays(frame)
    return sm.OLS(y, design(X)).fit(**options)


def _formula(frame):
    import statsmodels.formula.api as smf

    return smf.ols(FORMULA, frame).fit()


@call("`ols` with weights", lambda d: fitgate.ols(*_arrays(d), weights=d["w"]).p)
def _weights(frame):
    import statsmodels.api as sm

    X, y = _arrays(frame)
    return sm.WLS(y, design(X), frame["w"].to_numpy()).fit().pvalues


@call("`ols` with HC3", lambda d: fitgate.ols(*_arrays(d), cov="HC3").p)
def _hc3(frame):
    return _ols(frame, cov_type="HC3").pvalues


@call("`ols` with clusters", lambda d: fitgate.ols(*_arrays(d), groups=d["firm"]).p)
def _clusters(frame):
    return _ols(frame, cov_type="cluster", cov_kwds={"groups": frame["firm"].to_numpy()}).pvalues


@call("`ols` with lags", lambda d: fitgate.ols(*_arrays(d), lags=12).p)
def _lags(frame):
    return _ols(frame, cov_type="HAC", cov_kwds={"maxlags": 12}).pvalues


@call("`exact_ols` with HC1", lambda d: fitgate.exact_ols(*_arrays(d), cov="HC1").p)
def _exact(frame):
    return _ols(frame, cov_type="HC1").pvalues


@call("weighted `r2`", lambda d: fitgate.r2(d["y"], d["a"], weights=d["w"]))
def _r2(frame):
    from sklearn.metrics import r2_score

    return r2_score(frame["y"], frame["a"], sample_weight=frame["w"])


@call("weighted `rmse`", lambda d: fitgate.rmse(d["y"], d["a"], weights=d["w"]))
def _rmse(frame):
    from sklearn.metrics import root_mean_squared_error

    return root_mean_squared_error(frame["y"], frame["a"], sample_weight=frame["w"])


@call("`knn`", lambda d: fitgate.knn(*_arrays(d), _arrays(d)[0][::9] + 0.1, 7))
def _knn(frame):
    from sklearn.neighbors import KNeighborsRegressor

    return KNeighborsRegressor(7).fit(*_arrays(frame)).predict(_arrays(frame)[0][::9] + 0.1)


@call("`fit` and `predict`", lambda d: fitgate.fit(FORMULA, d).predict(d))
def _predict(frame):
    return _formula(frame).predict(frame)


@call("`generate`", lambda d: fitgate.generate("linear", n=len(d), coef=[1, 2, 3], seed=1))
def _generate(frame):
    import pandas as pd

    rng = np.random.default_rng(1)
    X = rng.standard_normal((len(frame), 3))
    made = pd.DataFrame(X).assign(y=X @ [1, 2, 3] + rng.standard_normal(len(frame)))
    return made.mean(), made.var(), made.corr()


def _saved(rows):
    scenario = {"data": {"generator": "linear", "n": 12}, "show": ["coef.x", "coef.Intercept"]}
    with tempfile.TemporaryDirectory() as folder:
        fitgate.run(scenario | {"replicates": rows}, jobs=1, save=Path(folder, "saved.csv"))


@call("`save` as CSV", lambda d: _saved(len(d)), rows=(2000, 100_000))
def _save(frame):
    import pandas as pd

    rng = np.random.default_rng(0)
    rows = [coefficients(*reversed(linear(rng, 12))) for _ in range(len(frame))]
    with tempfile.TemporaryDirectory() as folder:
        pd.DataFrame(rows).to_csv(Path(folder, "saved.csv"))


def _from_file(suffix, reader, rows=(90, 300_000)):
    def theirs(path):
        import pandas as pd

        return str(_formula(getattr(pd, reader)(path)).summary())

    def ours(path):
        return fitgate.fit(FORMULA, path).summary()

    call(f"`fit` of a `{suffix}` file", ours, f"fit {{}} '{FORMULA}'", suffix, rows)(theirs)


_from_file(".csv", "read_csv")
_from_file(".csv.gz", "read_csv")
_from_file(".parquet", "read_parquet")
_from_file(".xlsx", "read_excel", (90, 20_000))
