"""Penalised fits and GLMs with one planted fault each, written with the probes in view."""

import numpy as np
from scipy import special, stats
from sighted_sound_fits import (
    LogisticByTrustRegion,
    binomial,
    counts,
    lasso_by_coordinates,
    logistic_by_newton,
    net_by_coordinates,
    newton,
    poisson_by_newton,
    prepared,
    ridge_by_qr,
    wald,
)


def with_ones(X):
    return np.column_stack([np.ones(len(X)), X])


def ridge_on_the_mean_square(X, y, alpha=1.0):
    return ridge_by_qr(X, y, alpha * len(y))


def ridge_by_inverse_strength(X, y, alpha=1.0):
    return ridge_by_qr(X, y, 1 / alpha if alpha else 0.0)


def ridge_on_standardised_columns(X, y, alpha=1.0):
    X = np.array(X, float)
    spread = np.where(np.ptp(X, axis=0), X.std(axis=0), 1)
    return ridge_by_qr(X / spread, y, alpha) / np.append(1, spread)


def ridge_with_penalised_intercept(X, y, alpha=1.0):
    return ridge_by_qr(with_ones(X), y, alpha, intercept=False)


def ridge_centred_without_weights(X, y, alpha=1.0, weights=None):
    if weights is None:
        return ridge_by_qr(X, y, alpha)
    X, y = np.array(X, float), np.array(y, float).ravel()
    slopes = ridge_by_qr(X - X.mean(axis=0), y - y.mean(), alpha, weights, intercept=False)
    return np.append(y.mean() - X.mean(axis=0) @ slopes, slopes)


def ridge_by_raw_sums(X, y, alpha=1.0):
    X, y, _ = prepared(X, y, None)
    products = X.T @ X - len(y) * np.outer(X.mean(axis=0), X.mean(axis=0))
    targets = X.T @ y - len(y) * X.mean(axis=0) * y.mean()
    slopes = np.linalg.solve(products + alpha * np.eye(len(targets)), targets)
    return np.append(y.mean() - X.mean(axis=0) @ slopes, slopes)


def lasso_without_the_half(X, y, alpha=1.0):
    return lasso_by_coordinates(X, y, alpha / 2)


def lasso_in_three_sweeps(X, y, alpha=1.0):
    X, y, _ = prepared(X, y, None)
    centred, slopes = X - X.mean(axis=0), np.zeros(X.shape[1])
    for j in 3 * list(np.flatnonzero(np.ptp(X, axis=0))):
        square = np.mean(centred[:, j] ** 2)
        free = np.mean(centred[:, j] * (y - y.mean() - centred @ slopes)) + square * slopes[j]
        slopes[j] = np.sign(free) * max(abs(free) - alpha, 0) / square
    return np.append(y.mean() - X.mean(axis=0) @ slopes, slopes)


def net_with_shares_swapped(X, y, alpha=1.0, l1_ratio=0.5):
    return net_by_coordinates(X, y, alpha, 1 - l1_ratio)


def logistic_with_a_default_penalty(X, y):
    X, y, _ = prepared(X, y, None)
    terms, coef = with_ones(X), np.zeros(X.shape[1] + 1)
    penalty = np.append(0, np.ones(X.shape[1]))
    for _ in range(30):
        _, residuals, variances = binomial(terms @ coef, y)
        information = terms.T * variances @ terms + np.diag(penalty)
        coef += np.linalg.solve(information, terms.T @ residuals - penalty * coef)
    return coef


def logistic_in_four_steps(X, y):
    return newton(binomial, X, y, steps=4)[0]


def logistic_of_the_other_class(X, y):
    return -newton(binomial, X, y)[0]


def logistic_with_t_tests(X, y):
    fit = logistic_by_newton(X, y)
    return fit | {"p": 2 * stats.t.sf(np.abs(fit["t"]), len(y) - len(fit["t"]))}


def logistic_with_clipped_probabilities(X, y):
    coef, _, linear = newton(binomial, X, y)
    chance = special.expit(np.where(np.ravel(y) == 1, linear, -linear))
    return {"coef": coef, "loglik": np.log(np.clip(chance, 1e-15, 1)).sum()}


class LogisticThatOverflows(LogisticByTrustRegion):
    def predict_proba(self, X):
        odds = np.exp(self.intercept_ + np.array(X, float) @ self.coef_)
        return np.column_stack([1 / (1 + odds), odds / (1 + odds)])


def poisson_that_ignores_its_offset(X, y, offset=None):
    return newton(counts, X, y)[0]


def poisson_with_estimated_dispersion(X, y):
    coef, se, linear = newton(counts, X, y)
    _, residuals, variances = counts(linear, np.ravel(y))
    return wald(coef, se * np.sqrt(np.nansum(residuals**2 / variances) / (len(y) - len(coef))))


def poisson_without_the_factorial(X, y):
    fit = poisson_by_newton(X, y)
    return fit | {"loglik": fit["loglik"] + special.gammaln(np.array(y, float) + 1).sum()}


def poisson_with_rooted_weights(X, y, weights=None):
    return newton(counts, X, y, None if weights is None else np.sqrt(weights))[0]


CASES = {
    "ridge_on_the_mean_square": ("ridge", "penalty-scale"),
    "ridge_by_inverse_strength": ("ridge", "penalty-scale"),
    "ridge_on_standardised_columns": ("ridge", "penalty-scale"),
    "ridge_with_penalised_intercept": ("ridge", "penalised-intercept"),
    "ridge_centred_without_weights": ("ridge", "weights"),
    "ridge_by_raw_sums": ("ridge", "cancellation"),
    "lasso_without_the_half": ("lasso", "penalty-scale"),
    "lasso_in_three_sweeps": ("lasso", "convergence"),
    "net_with_shares_swapped": ("elastic_net", "penalty-scale"),
    "logistic_with_a_default_penalty": ("logistic", "regularisation"),
    "logistic_in_four_steps": ("logistic", "convergence"),
    "logistic_of_the_other_class": ("logistic", "swapped-classes"),
    "logistic_with_t_tests": ("logistic", "wrong-distribution"),
    "logistic_with_clipped_probabilities": ("logistic", "clipping"),
    "LogisticThatOverflows": ("logistic", "overflow"),
    "poisson_that_ignores_its_offset": ("poisson", "offset"),
    "poisson_with_estimated_dispersion": ("poisson", "dispersion"),
    "poisson_without_the_factorial": ("poisson", "likelihood"),
    "poisson_with_rooted_weights": ("poisson", "weights"),
}
