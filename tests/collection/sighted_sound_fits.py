"""Sound penalised fits and GLMs, each by another algorithm, written with the probes in view."""

import numpy as np
from scipy import linalg, special, stats


def prepared(X, y, weights):
    """Float copies without the rows of weight zero."""
    X, y = np.array(X, float), np.array(y, float).ravel()
    weights = np.ones(len(y)) if weights is None else np.array(weights, float)
    if len(X) != len(y) or not (np.isfinite(X).all() and np.isfinite(y).all()):
        raise ValueError("X and y must be finite and of one length")
    return X[weights > 0], y[weights > 0], weights[weights > 0]


def centred(values, weights, intercept):
    """In two passes, since the first mean is rounded."""
    if not intercept:
        return values, np.zeros(values.shape[1:])
    shifted = values - values[0]
    mean = np.average(shifted, axis=0, weights=weights)
    return shifted - mean, values[0] + mean


def with_intercept(slopes, x_mean, y_mean, intercept):
    return np.append(y_mean - x_mean @ slopes, slopes) if intercept else slopes


def ridge_by_qr(X, y, alpha=1.0, weights=None, intercept=True):
    X, y, weights = prepared(X, y, weights)
    (X, x_mean), (y, y_mean) = centred(X, weights, intercept), centred(y, weights, intercept)
    root, p = np.sqrt(weights), X.shape[1]
    rows = np.vstack([X * root[:, None], np.sqrt(alpha) * np.eye(p)])
    order = np.argsort(-np.abs(rows).max(axis=1))
    q, r = np.linalg.qr(rows[order])
    if (np.abs(np.diag(r)) <= 1e-13 * np.abs(rows).max(axis=0)).any():
        raise ValueError("dependent columns")
    slopes = linalg.solve_triangular(r, q.T @ np.append(y * root, np.zeros(p))[order])
    return with_intercept(slopes, x_mean, y_mean, intercept)


def net_by_coordinates(X, y, alpha=1.0, l1_ratio=0.5, weights=None, intercept=True):
    """Coordinate descent, with a direct solve on the signs that it has found after each sweep."""
    X, y, weights = prepared(X, y, weights)
    (X, x_mean), (y, y_mean) = centred(X, weights, intercept), centred(y, weights, intercept)
    share, p, limit = weights / weights.sum(), X.shape[1], alpha * l1_ratio
    products = X.T * share @ X + alpha * (1 - l1_ratio) * np.eye(p)
    targets, slopes = X.T * share @ y, np.zeros(p)
    for _ in range(20_000):
        for j in np.flatnonzero(np.diag(products)):
            free = targets[j] - products[j] @ slopes + products[j, j] * slopes[j]
            slopes[j] = np.sign(free) * max(abs(free) - limit, 0) / products[j, j]
        before = slopes.copy()
        slopes = towards_minimum_on_signs(products, targets, limit, slopes)
        excess = np.abs(targets - products @ slopes) - limit
        rounding = 1e-13 * (np.abs(targets) + np.abs(products) @ np.abs(slopes))
        if (np.sign(slopes) == np.sign(before)).all() and (excess <= rounding).all():
            return with_intercept(slopes, x_mean, y_mean, intercept)
    raise ValueError("did not converge")


def towards_minimum_on_signs(products, targets, limit, slopes):
    while len(active := np.flatnonzero(slopes)):
        lengths = np.sqrt(np.diag(products)[active])
        scaled = products[np.ix_(active, active)] / np.outer(lengths, lengths)
        downhill = (targets - products @ slopes - limit * np.sign(slopes))[active] / lengths
        step = np.linalg.solve(scaled + 1e-15 * np.eye(len(active)), downhill) / lengths
        crossings = np.where(step * slopes[active] < 0, -slopes[active] / (step + (step == 0)), 2)
        slopes[active] += min(crossings.min(), 1) * step
        if crossings.min() > 1:
            break
        slopes[active[crossings.argmin()]] = 0
    return slopes


def lasso_by_coordinates(X, y, alpha=1.0, weights=None):
    return net_by_coordinates(X, y, alpha, 1.0, weights)


def orthonormal(X, weights, intercept):
    """A basis for the terms, and the matrix that turns its coefficients into theirs."""
    X, mean = centred(X, weights, intercept)
    terms = np.column_stack([np.ones(len(X)), X]) if intercept else X
    peaks = np.abs(terms).max(axis=0)
    if not peaks.all() or np.linalg.matrix_rank(terms / peaks, rtol=1e-12) < len(peaks):
        raise ValueError("dependent columns")
    basis, triangle = np.linalg.qr(terms / peaks)
    back = linalg.solve_triangular(triangle, np.eye(len(peaks))) / peaks[:, None]
    if intercept:
        back[0] -= mean @ back[1:]
    return basis, back


def binomial(linear, y):
    """Each row's log-likelihood, residual and variance."""
    sign = 2 * y - 1
    other = special.expit(-sign * linear)
    return special.log_expit(sign * linear), sign * other, other * special.expit(sign * linear)


def counts(linear, y):
    with np.errstate(over="ignore"):
        mean = np.exp(linear)
    return y * linear - mean, y - mean, mean


def newton(family, X, y, weights=None, intercept=True, offset=None, steps=200):
    """The coefficients, their standard errors and the linear predictor."""
    if offset is not None and weights is not None:
        offset = np.array(offset, float)[np.array(weights) > 0]
    X, y, weights = prepared(X, y, weights)
    offset = np.zeros(len(y)) if offset is None else np.array(offset, float)
    basis, back = orthonormal(X, weights, intercept)
    point = basis.T @ ((np.log(y.mean() + 0.1) if family is counts else 0) - offset)
    for _ in range(steps):
        loglik, residuals, variances = family(basis @ point + offset, y)
        triangle = np.linalg.qr(basis * np.sqrt(weights * variances)[:, None], mode="r")
        step = linalg.cho_solve((triangle, False), basis.T @ (weights * residuals))
        while (reach := np.abs(basis @ step).max()) > 1:
            if weights @ family(basis @ (point + step) + offset, y)[0] > weights @ loglik:
                break
            step /= 2
        point += step
        if reach < 1e-7:
            break
    spread = back @ linalg.solve_triangular(triangle, np.eye(len(point)))
    return back @ point, np.hypot.reduce(spread, axis=1), basis @ point + offset


def wald(coef, se):
    margin = stats.norm.ppf(0.975) * se
    tests = {"t": coef / se, "p": 2 * special.ndtr(-np.abs(coef / se))}
    return {"coef": coef, "se": se, **tests, "ci_low": coef - margin, "ci_high": coef + margin}


def logistic_by_newton(X, y, weights=None, intercept=True, offset=None):
    coef, se, linear = newton(binomial, X, y, weights, intercept, offset)
    _, y, weights = prepared(X, y, weights)
    loglik = weights @ binomial(linear, y)[0]
    return wald(coef, se) | {"loglik": loglik, "deviance": -2 * loglik}


def poisson_by_newton(X, y, weights=None, intercept=True, offset=None):
    coef, se, linear = newton(counts, X, y, weights, intercept, offset)
    _, y, weights = prepared(X, y, weights)
    loglik = weights @ (counts(linear, y)[0] - special.gammaln(y + 1))
    deviance = 2 * weights @ special.kl_div(y, np.exp(linear))
    return wald(coef, se) | {"loglik": loglik, "deviance": deviance}


class LogisticByTrustRegion:
    """A classifier: `predict` gives labels, and the means are in `predict_proba`."""

    def fit(self, X, y):
        from scipy import optimize

        X, y, weights = prepared(X, y, None)
        basis, back = orthonormal(X, weights, True)

        def gradient(point):
            return -basis.T @ binomial(basis @ point, y)[1]

        def hessian(point):
            return basis.T * binomial(basis @ point, y)[2] @ basis

        rough = optimize.minimize(
            lambda point: -binomial(basis @ point, y)[0].sum(),
            np.zeros(len(back)),
            jac=gradient,
            hess=hessian,
            method="trust-exact",
            options={"gtol": 1e-14, "max_trust_radius": 1e12},
        )
        # Comparing heights stalls at half the digits; a root of the gradient does not.
        point = rough.x - np.linalg.solve(hessian(rough.x), gradient(rough.x))
        self.intercept_, self.coef_ = np.split(back @ point, [1])
        return self

    def predict_proba(self, X):
        linear = self.intercept_ + np.array(X, float) @ self.coef_
        return np.column_stack([special.expit(-linear), special.expit(linear)])

    def predict(self, X):
        return self.predict_proba(X).argmax(axis=1)


CASES = {
    "ridge_by_qr": ("ridge", None),
    "net_by_coordinates": ("elastic_net", None),
    "lasso_by_coordinates": ("lasso", None),
    "logistic_by_newton": ("logistic", None),
    "poisson_by_newton": ("poisson", None),
    "LogisticByTrustRegion": ("logistic", None),
}
