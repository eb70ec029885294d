"""Jobs for the built-in models, the summaries, and studies of the user's code."""

import subprocess

import numpy as np

from wide import subjects
from wide.job import (
    LINEAR,
    LINEAR_4,
    REPLICATES,
    ROWS,
    STUDIES,
    SUBJECTS,
    Study,
    coefficients,
    columns,
    design,
    linear,
    mean_of,
    sized,
    study,
)

FEWER = (2000, 300)
X_AND_Y = {"x": "normal(0, 1)", "y": "x + normal(0, 1)"}


def _statsmodels(rng, n, p=1, **options):
    import statsmodels.api as sm

    X, y = linear(rng, n, p)
    return sm.OLS(y, design(X)).fit(use_t=True, **options)


@study("Newey–West errors", mean_of("p.x1 < 0.05", LINEAR_4, "{cov: HAC, lags: 6}"), FEWER)
def _hac(rng, n):
    return _statsmodels(rng, n, 4, cov_type="HAC", cov_kwds={"maxlags": 6}).pvalues


@study("HC2 errors", mean_of("p.x1 < 0.05", LINEAR_4, "{cov: HC2}"), FEWER)
def _hc2(rng, n):
    return _statsmodels(rng, n, 4, cov_type="HC2").pvalues


_CLUSTERS = columns(**X_AND_Y, g="floor(uniform(0, 9))")


@study("drawn clusters", mean_of("p.x < 0.05", _CLUSTERS, "{formula: y ~ x, groups: g}"), FEWER)
def _clusters(rng, n):
    groups = rng.integers(9, size=n)
    return _statsmodels(rng, n, cov_type="cluster", cov_kwds={"groups": groups}).pvalues


@study("a robust F test", mean_of("f_p", LINEAR_4, "{cov: HC1}"), FEWER)
def _wald(rng, n):
    return _statsmodels(rng, n, 4, cov_type="HC1").f_pvalue


@study("White's test", mean_of("white_p", LINEAR_4, "{}"), (1000, 100))
def _white(rng, n):
    from statsmodels.stats.diagnostic import het_white

    fit = _statsmodels(rng, n, 4)
    return het_white(fit.resid, fit.model.exog)


_WEIGHTED = columns(**X_AND_Y, w="uniform(1, 3)")


@study("weights", mean_of("coef.x", _WEIGHTED, "{formula: y ~ x, weights: w}"))
def _weights(rng, n):
    (X, y), roots = linear(rng, n), np.sqrt(rng.uniform(1, 3, n))
    return np.linalg.lstsq(design(X) * roots[:, None], y * roots)


@study("interactions", mean_of("r2", columns(**X_AND_Y, g="row % 6"), "y ~ x * C(g)"))
def _interactions(rng, n):
    (X, y), dummies = linear(rng, n), (np.arange(n) % 6)[:, None] == np.arange(1, 6)
    return coefficients(y, X, dummies, X * dummies)


_POWERS = "y ~ x + I(x^2) + I(x^3) + I(x^4) + I(x^5)"


@study("a polynomial", mean_of("r2", columns(x="uniform(0, 10)", y="x + normal(0, 1)"), _POWERS))
def _polynomial(rng, n):
    x = rng.uniform(0, 10, n)
    return np.polyfit(x, x + rng.standard_normal(n), 5)


@study("k-NN", mean_of("test_rmse", f"{LINEAR_4}, test_n: 200", "{k: 7}"), (500, 100))
def _knn(rng, n):
    from scipy.spatial import KDTree

    (X, y), (new, truth) = linear(rng, n, 4), linear(rng, 200, 4)
    return np.std(truth - y[KDTree(X).query(new, 7)[1]].mean(axis=1))


@study("`ridge`", mean_of("coef.x1", LINEAR_4, "{as: ridge, args: {alpha: 3}}"))
def _ridge(rng, n):
    X, y = linear(rng, n, 4)
    X -= X.mean(axis=0)
    return np.linalg.solve(X.T @ X + 3 * np.eye(4), X.T @ y)


def glm(kind, y, more=""):
    return columns(x="normal(0, 1)", y=y), f"{{formula: y ~ x, as: {kind}{more}}}"


def binary(rng, n, level=0):
    x = rng.standard_normal(n)
    return x, (rng.random(n) < 1 / (1 + np.exp(-x - level))).astype(float)


@study("`poisson`", mean_of("p.x < 0.05", *glm("poisson", "poisson(exp(x / 2))")), (1000, 200))
def _poisson(rng, n):
    import statsmodels.api as sm

    x = rng.standard_normal(n)
    return sm.Poisson(rng.poisson(np.exp(x / 2)), design(x)).fit(disp=0).pvalues


_RARE = glm("logistic", "bernoulli(expit(x - 3))", ", on_failure: count")


@study("`logistic`, often separated", mean_of("median(coef.x)", *_RARE), (1000, 200))
def _separated(rng, n):
    import statsmodels.api as sm

    x, y = binary(rng, n, -3)
    try:
        return sm.Logit(y, design(x)).fit(disp=0).params
    except np.linalg.LinAlgError:
        return None


@study("`correlation`", mean_of("correlation", LINEAR, "{as: correlation}"))
def _correlation(rng, n):
    X, y = linear(rng, n)
    return np.corrcoef(X[:, 0], y)[0, 1]


@study("`median_ae`", mean_of("median_ae", LINEAR, "{as: median_ae}"))
def _median_ae(rng, n):
    X, y = linear(rng, n)
    return np.median(np.abs(y - design(X) @ coefficients(y, X)))


@study("a definition as a model", mean_of("skewness", LINEAR, "{as: $py:skewness}"))
def _definition(rng, n):
    return subjects.skewness(linear(rng, n)[0][:, 0])


@study("quantiles and `given`", mean_of("quantile(coef.x, 0.9, given=t.x > 1)", LINEAR), FEWER)
def _quantile(rng, n):
    return _statsmodels(rng, n).tvalues


@study("`always`", f"data: {{{LINEAR}}}\nchecks: [{{always: 0 <= r2 <= 1}}]", FEWER)
def _always(rng, n):
    return 0 <= _statsmodels(rng, n).rsquared <= 1


_TREND = f"""
data: {{{LINEAR}}}
sweep: {{intercept: {list(range(30))}}}
checks: [{{trend: coef.Intercept, over: intercept, is: increasing}}]
"""


@study("`trend` over 30 cells", _TREND, (400, 100))
def _trend(rng, n):
    for intercept in range(30):
        X, y = linear(rng, n)
        coefficients(y + intercept, X)


@study("a `performance` table", mean_of("coef.x", LINEAR) + "\nshow: [{performance: x}]", FEWER)
def _performance(rng, n):
    fit = _statsmodels(rng, n)
    return fit.bse, fit.pvalues, fit.conf_int()


@study("a Python subject", mean_of("coef.x1", LINEAR_4, "{subject: $py:ols}"))
def _subject(rng, n):
    return subjects.ols(*linear(rng, n, 4))


_LASSO = "{subject: 'sklearn.linear_model:Lasso', as: lasso, args: {alpha: 0.1}}"


@study("a scikit-learn subject", mean_of("coef.x1", LINEAR_4, _LASSO), FEWER)
def _sklearn(rng, n):
    from sklearn.linear_model import Lasso

    return Lasso(0.1).fit(*linear(rng, n, 4)).coef_


_TRIAL = columns(d="where(row % 2, 'new', 'old')", y="normal(0, 1)")


@study(
    "an estimator with text",
    mean_of("value", _TRIAL, "{subject: $py:median_gap, as: estimator}"),
    FEWER,
)
def _estimator(rng, n):
    import pandas as pd

    arms = np.where(np.arange(n) % 2, "new", "old")
    return subjects.median_gap(pd.DataFrame({"d": arms, "y": rng.standard_normal(n)}))


_MODEL = "{subject: $py:fitted_model, as: estimator}"


@study("an estimator's statsmodels fit", mean_of("p.x < 0.05", LINEAR, _MODEL), (1000, 300))
def _fitted_model(rng, n):
    import pandas as pd

    X, y = linear(rng, n)
    return subjects.fitted_model(pd.DataFrame({"x": X[:, 0], "y": y})).pvalues["x"]


_IN_R = mean_of("value", LINEAR, "{subject: $here/estimator.R:median_outcome, as: estimator}")
_R_LOOP = """source("%s"); for (i in 1:%d) {
  x <- rnorm(%d); median_outcome(data.frame(x = x, y = x + rnorm(length(x))))
}"""


def _r_loop(size):
    script = _R_LOOP % (SUBJECTS.with_name("estimator.R"), REPLICATES[size], ROWS[size])
    subprocess.run(["Rscript", "-e", script], check=True)


STUDIES["an R estimator"] = Study(sized(_IN_R, REPLICATES), _r_loop, __name__)
