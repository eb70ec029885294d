"""Regression summaries with right coefficients and one fault in the statistics."""

from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np


class _Fit:
    """Careful weighted least squares, on which the summaries below build."""

    def __init__(self, X, y, weights=None, intercept=True):
        X, y = np.array(X, dtype=float), np.array(y, dtype=float).ravel()
        w = np.ones(len(y)) if weights is None else np.array(weights, dtype=float)
        if not (np.isfinite(X).all() and np.isfinite(y).all()):
            raise ValueError("missing or infinite values")
        data, w = np.column_stack([X, y])[w > 0], w[w > 0]
        origin = np.zeros(data.shape[1])
        if intercept:
            shift = np.average(data - data[0], axis=0, weights=w)
            origin, data = data[0] + shift, data - data[0] - shift
            data = np.column_stack([np.ones(len(w)), data])
        data = data * np.sqrt(w)[:, None]
        Q, R = np.linalg.qr(data[:, :-1])
        self.n, self.k = data[:, :-1].shape
        if self.n < self.k or (abs(np.diag(R)) <= 1e-13 * np.linalg.norm(R, axis=0)).any():
            raise ValueError("dependent columns")
        self.influence = np.linalg.solve(R, Q.T)
        self.coef = np.linalg.solve(R, Q.T @ data[:, -1])
        self.resid = data[:, -1] - data[:, :-1] @ self.coef
        if intercept:
            self.coef[0] += origin[-1] - origin[:-1] @ self.coef[1:]
            self.influence[0] -= origin[:-1] @ self.influence[1:]
        self.leverage = (Q**2).sum(axis=1)
        self.sse, self.sst = self.resid @ self.resid, data[:, -1] @ data[:, -1] or np.nan
        self.df = self.n - self.k or np.nan

    def se(self, df=None):
        return np.linalg.norm(self.influence, axis=1) * np.sqrt(self.sse / (df or self.df))

    def robust_se(self, cov):
        if cov == "classical":
            return self.se()
        room = np.where(self.leverage < 1 - 1e-12, 1 - self.leverage, np.nan)
        factor = {"HC0": 1, "HC1": self.n / self.df, "HC2": 1 / room, "HC3": 1 / room**2}[cov]
        return np.sqrt(self.influence**2 @ (self.resid**2 * factor)) * (self.df / self.df)


def _tail(t, df):
    from scipy.special import stdtr

    return stdtr(df, -np.abs(t))


@dataclass
class Table:
    coef: np.ndarray
    se: np.ndarray
    p: np.ndarray


def through_origin_summary(X, y, intercept=True):
    fit = _Fit(X, y, intercept=intercept)
    df = fit.n - np.shape(X)[1] - 1 if fit.n > fit.k else np.nan
    se = fit.se(df or np.nan)
    return Table(fit.coef, se, 2 * _tail(fit.coef / se, df))


def clustered_errors(X, y, cov="classical", groups=None):
    fit = _Fit(X, y)
    if cov != "cluster":
        return {"coef": fit.coef, "se": fit.robust_se(cov)}
    labels, member = np.unique(groups, return_inverse=True)
    scores = np.zeros((len(labels), fit.k))
    np.add.at(scores, member, (fit.influence * fit.resid).T)
    correction = len(labels) / (len(labels) - 1) * fit.n / fit.df
    return {"coef": fit.coef, "se": np.sqrt(correction * (scores**2).sum(axis=0))}


def large_sample_summary(X, y):
    from scipy.special import ndtr

    fit = _Fit(X, y)
    t = fit.coef / fit.se()
    p = 2 * (ndtr(-abs(t)) if fit.df > 120 else _tail(t, fit.df))
    return Table(fit.coef, fit.se(), p)


def coefficient_intervals(X, y):
    from statistics import NormalDist

    fit = _Fit(X, y)
    margin = NormalDist().inv_cdf(0.975) * fit.se()
    return SimpleNamespace(
        coef=fit.coef, se=fit.se(), ci_low=fit.coef - margin, ci_high=fit.coef + margin
    )


def sandwich_summary(X, y, cov="classical"):
    from scipy.special import ndtr

    fit = _Fit(X, y)
    se = fit.robust_se(cov)
    t = fit.coef / se
    return Table(fit.coef, se, 2 * _tail(t, fit.df) if cov == "classical" else ndtr(-abs(t)))


def smaller_tail_summary(X, y):
    from scipy import stats

    fit = _Fit(X, y)
    t = fit.coef / fit.se()
    p = np.minimum(stats.t.cdf(t, fit.df), stats.t.sf(t, fit.df))
    return {"coef": fit.coef.tolist(), "t": t.tolist(), "p": p.tolist()}


def anova_summary(X, y):
    from scipy.special import fdtr

    fit = _Fit(X, y)
    f = (fit.sst - fit.sse) / (fit.k - 1) / (fit.sse / fit.df)
    return {"coef": fit.coef, "se": fit.se(), "f": f, "f_p": 1 - fdtr(fit.k - 1, fit.df, f)}


def beta_function_summary(X, y):
    from scipy.special import betainc

    fit = _Fit(X, y)
    t2 = (fit.coef / fit.se()) ** 2
    return Table(fit.coef, fit.se(), 1 - betainc(0.5, fit.df / 2, t2 / (t2 + fit.df)))


def publication_table(X, y):
    fit = _Fit(X, y)
    return Table(fit.coef, fit.se(), np.round(2 * _tail(fit.coef / fit.se(), fit.df), 4))


def survey_fit(X, y, weights=None):
    fit = _Fit(X, y, weights)
    w = np.ones(len(y)) if weights is None else np.asarray(weights, dtype=float)
    shifted = np.ravel(y).astype(float) - float(np.ravel(y)[0])
    total = w @ (shifted - shifted.mean()) ** 2
    return {"coef": fit.coef, "se": fit.se(), "r2": 1 - fit.sse / total if total else np.nan}


def fit_and_score(X, y):
    fit = _Fit(X, y)
    X, y = np.asarray(X, dtype=float), np.asarray(y, dtype=float)
    fitted = (X - X[0] - (X - X[0]).mean(axis=0)) @ fit.coef[1:]
    resid = y - y[0] - (y - y[0]).mean() - fitted
    return {"coef": fit.coef, "rmse": np.sqrt(np.mean(resid**2))}


def adjusted_fit(X, y):
    fit = _Fit(X, y)
    adjusted = 1 - fit.sse / fit.sst * (fit.n - 1) / fit.df
    return {"coef": fit.coef, "r2": 1 - fit.sse / fit.sst, "adj_r2": np.clip(adjusted, 0, 1)}


CASES = {
    "through_origin_summary": ("ols", "degrees-of-freedom"),
    "clustered_errors": ("ols", "degrees-of-freedom"),
    "large_sample_summary": ("ols", "wrong-distribution"),
    "coefficient_intervals": ("ols", "wrong-distribution"),
    "sandwich_summary": ("ols", "one-sided"),
    "smaller_tail_summary": ("ols", "one-sided"),
    "anova_summary": ("ols", "tail-underflow"),
    "beta_function_summary": ("ols", "tail-underflow"),
    "publication_table": ("ols", "rounding"),
    "survey_fit": ("ols", "weights"),
    "fit_and_score": ("ols", "broadcasting"),
    "adjusted_fit": ("ols", "clipping"),
}
