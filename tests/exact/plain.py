"""Least squares straight from the textbook, in Fractions: slow, and plainly right."""

import math
from decimal import Context, Decimal, localcontext
from fractions import Fraction
from functools import cached_property
from itertools import combinations_with_replacement

import numpy as np
from scipy import stats

from fitgate.core.design import Cov, Design
from fitgate_base.arrays import predictor_names

fractions = np.vectorize(Fraction, otypes=[object])


def design_of(X, y, **settings):
    """A block of one, from arrays without the replicate axis."""
    X = np.asarray(X, float)
    X = X[:, None] if X.ndim == 1 else X
    if settings.get("cov") == Cov.HAC:
        settings.setdefault("lags", 3)
    for name in ("weights", "groups", "X_test", "y_test"):
        if settings.get(name) is not None:
            settings[name] = np.asarray(settings[name], int if name == "groups" else float)[None]
    return Design(X[None], np.asarray(y, float)[None], predictor_names(X.shape[1]), **settings)


def to_float(value):
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def sqrt(value, digits=60):
    with localcontext(Context(prec=digits)):
        return Fraction((Decimal(value.numerator) / value.denominator).sqrt())


def invert(matrix):
    """The independent columns of a Gram matrix, and the inverse over those."""
    k = len(matrix)
    table, kept = fractions(np.hstack([matrix, np.eye(k, dtype=object)])), []
    for j in range(k):
        if table[j, j]:
            kept.append(j)
            table[j] /= table[j, j]
            for i in set(range(k)) - {j}:
                table[i] -= table[i, j] * table[j]
    return kept, table[kept][:, [k + j for j in kept]]


def project(X, y, w):
    """The independent columns, the inverse of their Gram matrix, and their coefficients."""
    kept, inverse = invert(X.T * w @ X)
    return kept, inverse, inverse @ (X[:, kept].T * w @ y)


def r2_of(X, y, w, centred):
    kept, _, coef = project(X, y, w)
    total = w @ (y - (w @ y / w.sum() if centred else 0)) ** 2
    return 1 - w @ (y - X[:, kept] @ coef) ** 2 / total if total else math.nan


class Plain:
    def __init__(self, design):
        self.design = design
        weights = np.ones(design.n) if design.weights is None else design.weights[0]
        self.used = weights > 0
        self.all_X, self.all_y = self.with_constant(design.X[0]), fractions(design.y[0])
        self.X, self.y = self.all_X[self.used], self.all_y[self.used]
        self.w = fractions(weights[self.used])
        self.n, self.k = self.X.shape
        self.df = self.n - self.k
        self.kept, self.inverse, self.coef = project(self.X, self.y, self.w)
        self.fitted = self.all_X[:, self.kept] @ self.coef
        self.e = (self.all_y - self.fitted)[self.used]
        self.sse = self.w @ self.e**2
        self.solvable = len(self.kept) == self.k and self.n > 0

    def with_constant(self, X):
        return fractions(np.hstack([np.ones((len(X), int(self.design.intercept))), X]))

    def rounded_once(self):
        r2, intercept = r2_of(self.X, self.y, self.w, self.design.intercept), self.design.intercept
        adjusted = self.df and isinstance(r2, Fraction)
        return {
            "coef": self.coef,
            "sse": self.sse,
            "mse": self.sse / self.w.sum(),
            "mae": self.w @ abs(self.e) / self.w.sum(),
            "r2": r2,
            "adj_r2": 1 - (1 - r2) * (self.n - intercept) / self.df if adjusted else math.nan,
            "nobs": self.n,
            "df_resid": self.df,
            "df_model": self.k - intercept,
        }

    def spreads(self):
        return {
            "rmse": sqrt(self.sse / self.w.sum()),
            "sigma": sqrt(self.sse / self.df) if self.df else math.nan,
            "vif": [self.vif(j) for j in range(self.k)],
        }

    def vif(self, j):
        if self.design.intercept and j == 0:
            return math.nan
        return 1 / (1 - r2_of(np.delete(self.X, j, 1), self.X[:, j], self.w, self.design.intercept))

    @cached_property
    def clusters(self):
        groups = self.design.groups[0][self.used]
        return [groups == label for label in set(groups)]

    def covariance(self):
        cov = self.design.cov
        if not self.df or (cov == Cov.CLUSTER and len(self.clusters) < 2):
            return None
        if cov == Cov.CLASSICAL:
            return self.inverse * self.sse / self.df
        influence = (self.X @ self.inverse).T * (self.w * self.e)
        if cov == Cov.CLUSTER:
            sums = np.array([influence[:, rows].sum(axis=1) for rows in self.clusters])
            return sums.T @ sums * Fraction(len(sums) * (self.n - 1), (len(sums) - 1) * self.df)
        if cov == Cov.HAC:
            apart = np.abs(np.subtract.outer(range(self.n), range(self.n)))
            width = self.design.lags + 1
            return influence @ (fractions(np.maximum(width - apart, 0.0)) / width) @ influence.T
        if cov in (Cov.HC0, Cov.HC1):
            return influence @ influence.T * (Fraction(self.n, self.df) if cov == Cov.HC1 else 1)
        slack = 1 - self.w * (self.X @ self.inverse * self.X).sum(axis=1)
        if not all(slack):
            return None
        return influence / slack ** (1 if cov == Cov.HC2 else 2) @ influence.T

    def inference(self):
        covariance = self.covariance()
        if covariance is None:
            return dict.fromkeys(["se", "t", "f"], math.nan)
        se = [sqrt(variance) for variance in covariance.diagonal()]
        t = [b / s if s else np.sign(b) * math.inf for b, s in zip(self.coef, se, strict=True)]
        return {"se": se, "t": t, "f": self.f(covariance)}

    def f(self, covariance):
        first = int(self.design.intercept)
        slopes = self.coef[first:]
        kept, inverse = invert(covariance[first:, first:])
        if self.design.cov == Cov.CLASSICAL and not self.sse and any(slopes):
            return math.inf
        return slopes @ inverse @ slopes / len(kept) if 0 < len(kept) == len(slopes) else math.nan

    def residual_tests(self):
        columns = [fractions(np.ones(self.n)), *fractions(self.design.X[0][self.used]).T]
        products = [a * b for a, b in combinations_with_replacement(columns, 2)]
        r = np.array([sqrt(square, 200) for square in self.w * self.e**2]) * np.sign(self.e)
        return {
            "breusch_pagan_p": self.koenker(np.array(columns).T),
            "white_p": self.koenker(np.array(products).T),
            "jarque_bera_p": self.jarque_bera(r - r.sum() / self.n),
            "durbin_watson": sum(np.diff(r) ** 2) / (r @ r) if any(r) else math.nan,
        }

    def koenker(self, Z):
        rank = len(invert(Z.T @ Z)[0])
        if not 1 < rank < self.n:
            return math.nan
        r2 = r2_of(Z, self.w * self.e**2, fractions(np.ones(self.n)), centred=True)
        return stats.chi2.sf(float(self.n * r2), rank - 1)

    def jarque_bera(self, d):
        m2, m3, m4 = (sum(d**power) / self.n for power in (2, 3, 4))
        if not m2:
            return math.nan
        return stats.chi2.sf(float(self.n * (m3**2 / m2**3 + (m4 / m2**2 - 3) ** 2 / 4) / 6), 2)

    def on_test_set(self):
        predictions = self.with_constant(self.design.X_test[0]) @ self.coef
        scores = metrics(fractions(self.design.y_test[0]), predictions)
        return {"predictions": predictions} | {
            f"test_{m}": scores[m] for m in ("r2", "rmse", "mae")
        }


def metrics(y, predicted):
    n, sse, total = len(y), sum((y - predicted) ** 2), sum((y - y.sum() / len(y)) ** 2)
    r2 = 1 - sse / total if total else math.nan
    mae = sum(abs(y - predicted)) / n
    return {"sse": sse, "mse": sse / n, "rmse": sqrt(sse / n), "mae": mae, "r2": r2}


def assert_values(fit, expected, rtol=0.0):
    for name, value in expected.items():
        got = fit.value(name)[0]
        wanted = np.broadcast_to(floats(value), got.shape)
        np.testing.assert_allclose(got, wanted, rtol, rtol and 5e-324, err_msg=name)


def floats(values):
    values = np.array(values, dtype=object)
    return np.reshape([to_float(value) for value in values.flat], values.shape)
