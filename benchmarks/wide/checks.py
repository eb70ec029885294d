"""Jobs for `conforms`, which `fitgate check` runs: at `basic` (small) and at `real` (large).

The peer is a Hypothesis test against a library, on about as many data sets. Those are all short
and tidy, where `real` goes to a million rows.
"""

import numpy as np

from wide import subjects
from wide.job import STUDIES, Study, design, filled

LEVELS = ("basic", "real")


def conforms(name, model, examples):
    def scenario(size):
        return filled(f"model: {{{model}}}\nchecks: [{{conforms: {LEVELS[size]}}}]\n{_ACCEPT}")

    def register(compare):
        def peer(size):
            _hypothesis_test(compare, examples[size])

        STUDIES[f"`conforms`: {name}"] = Study(scenario, peer, __name__)
        return compare

    return register


# Only the time is of interest here.
_ACCEPT = "accept: [{check: /, because: timing}, {check: /, cause: crash, because: timing}]"


def _hypothesis_test(compare, examples):
    from hypothesis import given, settings
    from hypothesis import strategies as st

    @settings(max_examples=examples, database=None, deadline=None, derandomize=True)
    @given(st.integers(30, 100), st.integers(1, 4), st.integers(0, 2**32))
    def test(n, p, seed):
        rng = np.random.default_rng(seed)
        X = rng.standard_normal((n, p))
        np.allclose(*compare(X, X[:, 0] + 2 * rng.standard_normal(n)))

    test()


def _statsmodels(X, y):
    import statsmodels.api as sm

    return sm.OLS(y, design(X)).fit().params


@conforms("least squares", "subject: $py:ols", (240, 530))
def _ols(X, y):
    return subjects.ols(X, y), _statsmodels(X, y)


@conforms("a metric", "subject: $py:mae, as: mae", (170, 300))
def _metric(X, y):
    from sklearn.metrics import mean_absolute_error

    return subjects.mae(y, X[:, 0]), mean_absolute_error(y, X[:, 0])


@conforms("a definition", "subject: $py:fast_skewness, as: $py:skewness", (70, 190))
def _definition(X, y):
    from scipy.stats import skew

    return subjects.fast_skewness(y), skew(y)


@conforms("windows", "subject: $py:rolling_mean, as: mean", (80, 200))
def _windows(X, y):
    import pandas as pd

    return subjects.rolling_mean(y, 20), pd.Series(y).rolling(20).mean()[19:]


@conforms("a stream", "subject: $py:Mean, as: mean", (140, 300))
def _stream(X, y):
    stream = subjects.Mean()
    for batch in np.array_split(y, 3):
        stream.update(batch)
    return stream.compute(), y.mean()


@conforms("`ridge`", "subject: 'sklearn.linear_model:Ridge', as: ridge", (280, 780))
def _ridge(X, y):
    from sklearn.linear_model import Ridge

    centred = X - X.mean(axis=0)
    slopes = np.linalg.solve(centred.T @ centred + np.eye(X.shape[1]), centred.T @ y)
    return Ridge().fit(X, y).coef_, slopes


@conforms("`logistic`", "subject: $py:logistic, as: logistic", (140, 350))
def _logistic(X, y):
    import statsmodels.api as sm

    return subjects.logistic(X, y > 0), sm.Logit(y > 0, design(X)).fit(disp=0).params


@conforms("k-NN", "subject: 'sklearn.neighbors:KNeighborsRegressor', as: knn", (240, 490))
def _knn(X, y):
    from sklearn.neighbors import KNeighborsRegressor

    nearest = np.square(X[:5, None] - X).sum(axis=2).argsort()[:, :5]
    return KNeighborsRegressor().fit(X, y).predict(X[:5]), y[nearest].mean(axis=1)
