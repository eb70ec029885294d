"""Jobs for the generators and the column functions."""

import numpy as np

from wide import subjects
from wide.job import LINEAR, LINEAR_4, coefficients, columns, linear, mean_of, study

PANEL = {"unit": "row // 6"}
NOISY = "x + normal(0, 1)"


def _slope(rng, x):
    return coefficients(x + rng.standard_normal(len(x)), x)


@study("t noise", mean_of("coef.x", f"{LINEAR}, noise: {{distribution: t, df: 7}}"))
def _t_noise(rng, n):
    x = rng.standard_normal(n)
    return coefficients(x + rng.standard_t(7, n), x)


@study("autocorrelated noise", mean_of("coef.x", f"{LINEAR}, noise: {{ar1: 0.6}}"))
def _ar1(rng, n):
    from scipy.signal import lfilter

    x = rng.standard_normal(n)
    return coefficients(x + lfilter([0.8], [1, -0.6], rng.standard_normal(n)), x)


@study("noise that grows", mean_of("coef.x", f"{LINEAR}, noise: {{scale: 1 + abs(x)}}"))
def _scale(rng, n):
    x = rng.standard_normal(n)
    return coefficients(x + (1 + np.abs(x)) * rng.standard_normal(n), x)


_ROOT = np.linalg.cholesky(0.5 + 0.5 * np.eye(4))


def _correlated(distribution):
    data = f"{LINEAR_4}, predictors: {{correlation: 0.5, distribution: {distribution}}}"
    return mean_of("coef.x1", data, "{}")


@study("correlated uniform predictors", _correlated("uniform"))
def _copula(rng, n):
    from scipy import special

    X = special.ndtr(rng.standard_normal((n, 4)) @ _ROOT.T)
    return coefficients(X.sum(axis=1) + rng.standard_normal(n), X)


@study("correlated t predictors", _correlated("t"), (2000, 200))
def _t_copula(rng, n):
    from scipy import special

    X = special.stdtrit(5, special.ndtr(rng.standard_normal((n, 4)) @ _ROOT.T))
    return coefficients(X.sum(axis=1) + rng.standard_normal(n), X)


@study("`empirical`", mean_of("coef.x1", f"{LINEAR_4}, empirical: true", "{}"))
def _empirical(rng, n):
    table = rng.standard_normal((n, 5))
    table -= table.mean(axis=0)
    table = table @ np.linalg.inv(np.linalg.cholesky(table.T @ table / (n - 1))).T
    return coefficients(table.sum(axis=1), table[:, :4])


@study("`ramp`", mean_of("coef.x", "generator: ramp, n: $n, variance: 10, correlation: pos"))
def _ramp(rng, n):
    return coefficients(2.0 * np.arange(n) + rng.integers(-10, 10, n), np.arange(n))


_FILE = "generator: file, n: $n, path: $here/../../scenarios/real-data/engel-train.csv"
_TABLE = np.random.default_rng(0).standard_normal((2, 200))


@study("a resampled file", mean_of("r2", _FILE, "foodexp ~ income"))
def _resampled(rng, n):
    x, y = _TABLE[:, rng.integers(200, size=n)]
    return coefficients(y, x)


@study(
    "`ar` by group",
    mean_of("coef.x", columns(**PANEL, x="ar(normal(0, 1), 0.7, by=unit)", y=NOISY)),
)
def _ar_by(rng, n):
    x = rng.standard_normal((n // 6, 6))
    for period in range(1, 6):
        x[:, period] += 0.7 * x[:, period - 1]
    return _slope(rng, x.ravel())


@study("`lag` by group", mean_of("coef.x", columns(**PANEL, y="normal(0, 1)", x="lag(y, by=unit)")))
def _lag_by(rng, n):
    y = rng.standard_normal((n // 6, 6))
    return coefficients(y[:, 1:].ravel(), y[:, :-1].ravel())


@study("`by`", mean_of("coef.x", columns(**PANEL, x="by(unit, normal(0, 1))", y=NOISY)))
def _by(rng, n):
    return _slope(rng, rng.standard_normal(n // 6).repeat(6))


_DRAWN = {"g": "floor(uniform(0, 5))", "z": "normal(0, 1)"}


@study(
    "`mean` by a drawn group", mean_of("coef.x", columns(**_DRAWN, x="z - mean(z, by=g)", y=NOISY))
)
def _mean_by(rng, n):
    g, z = rng.integers(5, size=n), rng.standard_normal(n)
    return _slope(rng, z - (np.bincount(g, z) / np.maximum(np.bincount(g), 1))[g])


@study(
    "`cumsum` by a drawn group", mean_of("coef.x", columns(**_DRAWN, x="cumsum(z, by=g)", y=NOISY))
)
def _cumsum_by(rng, n):
    g, x = rng.integers(5, size=n), rng.standard_normal(n)
    for level in range(5):
        x[g == level] = x[g == level].cumsum()
    return _slope(rng, x)


@study("`rank`", mean_of("coef.x", columns(x="rank(normal(0, 1))", y=NOISY)))
def _rank(rng, n):
    return _slope(rng, rng.standard_normal(n).argsort().argsort() + 1.0)


@study("`shuffle`", mean_of("coef.x", columns(x="shuffle(row % 2)", y=NOISY)))
def _shuffle(rng, n):
    return _slope(rng, rng.permutation(np.arange(n) % 2))


@study(
    "`shuffle` by group",
    mean_of("coef.x", columns(**PANEL, x="shuffle(row % 2, by=unit)", y=NOISY)),
)
def _shuffle_by(rng, n):
    return _slope(rng, rng.permuted((np.arange(n) % 2).reshape(-1, 6), axis=1).ravel())


_ARMS = columns(g="choice('control', 'treated')", y="(g == 'treated') + normal(0, 1)")


@study("`choice` of text", mean_of("r2", _ARMS, "y ~ g"))
def _choice(rng, n):
    return _slope(rng, rng.choice(["control", "treated"], n) == "treated")


_GAPS = columns(x="normal(0, 1)", y=f"where(bernoulli(0.8), {NOISY}, nan)")


@study("missing values", mean_of("coef.x", _GAPS))
def _missing(rng, n):
    (X, y), seen = linear(rng, n), rng.random(n) < 0.8
    return coefficients(y[seen], X[seen])


_OWN = mean_of("coef.x", "generator: python, function: $py:draw") + "\nparams: {rows: $n}"


@study("the `python` generator", _OWN)
def _python(rng, n):
    data = subjects.draw(rng, n)
    return coefficients(data["y"], data["x"])
