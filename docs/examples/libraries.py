"""Well-known libraries as subjects, each called in its usual way."""

import statistics

import numpy as np


def lstsq(X, y):
    return np.linalg.lstsq(np.column_stack([np.ones(len(y)), X]), y)[0]


def statsmodels_ols(X, y):
    import statsmodels.api as sm

    return sm.OLS(y, sm.add_constant(X, has_constant="add")).fit()


def linregress(xs, ys):
    from scipy import stats

    return stats.linregress(xs, ys)


def linear_regression(xs, ys):
    return statistics.linear_regression(xs.tolist(), ys.tolist())


def formula_of_means(xs, ys):
    slope = (xs.mean() * ys.mean() - (xs * ys).mean()) / (xs.mean() ** 2 - (xs * xs).mean())
    return slope, ys.mean() - slope * xs.mean()
