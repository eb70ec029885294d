"""Jobs for `agrees`. The peer compares the subject with a library, in floats."""

import numpy as np
from numpy.testing import assert_allclose

from wide import subjects
from wide.job import LINEAR, LINEAR_4, design, linear, study
from wide.models import binary, glm


def agrees(name, data, model, names, peer=""):
    scenario = f"data: {{{data}}}\nmodel: {model}\nchecks: [{{agrees: {names}{peer}}}]"
    return study(f"`agrees`: {name}", scenario, (200, 200))


@agrees("a least-squares subject", LINEAR_4, "{subject: $py:ols}", "coef")
def _ols(rng, n):
    import statsmodels.api as sm

    X, y = linear(rng, n, 4)
    assert_allclose(subjects.ols(X, y), sm.OLS(y, design(X)).fit().params)


@agrees("two subjects", LINEAR_4, "{subject: $py:ols}", "coef", ", with: 'fitgate:ols'")
def _pair(rng, n):
    import fitgate

    X, y = linear(rng, n, 4)
    assert_allclose(subjects.ols(X, y), fitgate.ols(X, y).coef)


def _errors(rng, n, ours, **theirs):
    import statsmodels.api as sm

    import fitgate

    X, y = linear(rng, n, 4)
    assert_allclose(fitgate.ols(X, y, **ours).se, sm.OLS(y, design(X)).fit(**theirs).bse)


@agrees("HC3 errors", LINEAR_4, "{cov: HC3}", "se")
def _hc3(rng, n):
    _errors(rng, n, {"cov": "HC3"}, cov_type="HC3")


@agrees("Newey–West errors", LINEAR_4, "{cov: HAC, lags: 6}", "se")
def _hac(rng, n):
    _errors(rng, n, {"lags": 6}, cov_type="HAC", cov_kwds={"maxlags": 6})


@agrees("clustered errors", f"{LINEAR_4}, noise: {{cluster_size: 4}}", "{cov: cluster}", "se")
def _clusters(rng, n):
    groups = {"groups": np.arange(n) // 4}
    _errors(rng, n, groups, cov_type="cluster", cov_kwds=groups)


@agrees("`ridge`", LINEAR_4, "{subject: 'sklearn.linear_model:Ridge', as: ridge}", "coef")
def _ridge(rng, n):
    import statsmodels.api as sm
    from sklearn.linear_model import Ridge

    X, y = linear(rng, n, 4)
    theirs = sm.OLS(y, design(X)).fit_regularized(alpha=np.r_[0, [1 / n] * 4], L1_wt=0)
    assert_allclose(Ridge().fit(X, y).coef_, theirs.params[1:])


_LASSO = "{subject: 'sklearn.linear_model:Lasso', as: lasso, args: {alpha: 0.1, tol: 1e-12}}"


@agrees("`lasso`", LINEAR_4, _LASSO, "coef")
def _lasso(rng, n):
    import statsmodels.api as sm
    from sklearn.linear_model import Lasso

    X, y = linear(rng, n, 4)
    theirs = sm.OLS(y, design(X)).fit_regularized(alpha=np.r_[0, [0.1] * 4])
    return np.allclose(Lasso(0.1, tol=1e-12).fit(X, y).coef_, theirs.params[1:])


@agrees("`logistic`", *glm("logistic", "bernoulli(expit(x))"), "[coef, se]")
def _logistic(rng, n):
    import statsmodels.api as sm

    x, y = binary(rng, n)
    one, other = (
        sm.Logit(y, design(x)).fit(disp=0),
        sm.GLM(y, design(x), sm.families.Binomial()).fit(),
    )
    assert_allclose([one.params, one.bse], [other.params, other.bse], 1e-3)


@agrees("k-NN", f"{LINEAR_4}, test_n: 50", "{k: 7}", "predictions")
def _knn(rng, n):
    from sklearn.neighbors import KNeighborsRegressor

    import fitgate

    (X, y), new = linear(rng, n, 4), rng.standard_normal((50, 4))
    assert_allclose(fitgate.knn(X, y, new, 7), KNeighborsRegressor(7).fit(X, y).predict(new))


@agrees("a metric", LINEAR, "{subject: $py:mae, as: mae}", "mae")
def _metric(rng, n):
    from sklearn.metrics import mean_absolute_error

    X, y = linear(rng, n)
    assert_allclose(subjects.mae(y, X[:, 0]), mean_absolute_error(y, X[:, 0]))


@agrees("a statistic", LINEAR, "{subject: $py:variance, as: variance}", "variance")
def _statistic(rng, n):
    import statistics

    x = linear(rng, n)[0][:, 0]
    assert_allclose(subjects.variance(x), statistics.variance(x.tolist()))


@agrees("a definition", LINEAR, "{subject: $py:fast_skewness, as: $py:skewness}", "skewness")
def _definition(rng, n):
    from scipy.stats import skew

    x = linear(rng, n)[0][:, 0]
    assert_allclose(subjects.fast_skewness(x), skew(x))


@agrees("windows", LINEAR, "{subject: $py:rolling_mean, as: mean}", "mean")
def _windows(rng, n):
    import pandas as pd

    x = linear(rng, n)[0][:, 0]
    assert_allclose(subjects.rolling_mean(x, 20), pd.Series(x).rolling(20).mean()[19:], 0, 1e-9)


@agrees("a stream", LINEAR, "{subject: $py:Mean, as: mean}", "mean")
def _stream(rng, n):
    import statistics

    x, stream = linear(rng, n)[0][:, 0], subjects.Mean()
    stream.update(x)
    assert_allclose(stream.compute(), statistics.mean(x.tolist()))
