"""The user's code in the jobs. Both sides call it."""

import numpy as np


def ols(X, y):
    x_mean, y_mean = X.mean(axis=0), y.mean()
    slopes = np.linalg.lstsq(X - x_mean, y - y_mean)[0]
    return np.append(y_mean - x_mean @ slopes, slopes)


def logistic(X, y):
    terms = np.column_stack([np.ones(len(y)), X])
    coef = np.zeros(terms.shape[1])
    for _ in range(12):
        mean = 0.5 + 0.5 * np.tanh(terms @ coef / 2)
        coef += np.linalg.lstsq(terms.T * (mean * (1 - mean)) @ terms, terms.T @ (y - mean))[0]
    return coef


def variance(x):
    return np.var(x, ddof=1)


def mae(y_true, y_pred):
    return np.abs(y_true - y_pred).mean()


def skewness(x):
    return np.mean((x - x.mean()) ** 3) / x.std() ** 3


def fast_skewness(x):
    centred = x - x.mean()
    squares = centred * centred
    return squares @ centred / len(x) / squares.mean() ** 1.5


def rolling_mean(x, window):
    return np.lib.stride_tricks.sliding_window_view(x, window).mean(axis=1)


class Mean:
    def __init__(self):
        self.count = self.total = 0.0

    def update(self, x):
        self.count += len(x)
        self.total += x.sum()

    def compute(self):
        return self.total / self.count


def mean_outcome(data):
    return data["y"].mean()


def median_gap(data):
    treated = data["d"].to_numpy() == "new"
    y = data["y"].to_numpy()
    return np.median(y[treated]) - np.median(y[~treated])


def fitted_model(data):
    import statsmodels.api as sm

    return sm.OLS(data["y"], data[["x"]].assign(Intercept=1.0)).fit()


def draw(rng, rows):
    x = rng.gamma(2, size=int(rows))
    return {"x": x, "y": x + rng.standard_normal(int(rows))}
