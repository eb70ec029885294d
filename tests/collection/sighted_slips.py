"""Slips written with the diagnosis in view. tests/conformance/test_causes.py runs them."""

import numpy as np
from scipy import stats
from sighted_faults import line, r2, rmse
from sighted_sound import arrays, coefficients, errors, full
from sighted_sound_fits import logistic_by_newton


def with_ones(X):
    return np.column_stack([np.ones(len(X)), X])


def with_slopes(X, y, slopes):
    return np.r_[y.mean() - X.mean(axis=0) @ slopes, slopes]


def changed(X, y, name, change):
    fit = full(X, y)
    return {"coef": fit["coef"], name: change(fit)}


def descend(X, y, steps, rate, tolerance=0.0):
    columns, coef = with_ones(X), np.zeros(X.shape[1] + 1)
    for _ in range(steps):
        step = rate * columns.T @ (y - columns @ coef) / len(y)
        coef += step
        if np.abs(step).max() < tolerance:
            break
    return coef


def half_mse(y_true, y_pred):
    return rmse(y_true, y_pred) ** 2 / 2


def root_before_dividing(y_true, y_pred):
    return np.sqrt(np.sum(errors(y_true, y_pred) ** 2)) / len(y_true)


def median_error(y_true, y_pred):
    return np.median(np.abs(errors(y_true, y_pred)))


def rmse_over_range(y_true, y_pred):
    return rmse(y_true, y_pred) / np.ptp(y_true)


def rmse_plus_one(y_true, y_pred):
    return rmse(y_true, y_pred) + 1


def sorted_pairs(y_true, y_pred):
    return rmse(np.sort(y_true), np.sort(y_pred))


def halving_average(y_true, y_pred):
    first, *rest = np.abs(errors(y_true, y_pred))
    for error in rest:
        first = (first + error) / 2
    return first


def r2_about_median(y_true, y_pred):
    return 1 - np.sum((y_true - y_pred) ** 2) / np.sum((y_true - np.median(y_true)) ** 2)


def r2_always_one(y_true, y_pred):
    return r2(y_true, y_true)


def r2_with_absolute_epsilon(y_true, y_pred):
    return 1.0 if np.sum(errors(y_true, y_pred) ** 2) < 1e-10 else r2(y_true, y_pred)


def capped_errors(y_true, y_pred):
    return np.minimum(np.abs(errors(y_true, y_pred)), 1e6).mean()


def squares_overflow(y_true, y_pred):
    return rmse(y_true, y_pred)


def r_as_slope(xs, ys):
    return with_slopes(xs[:, None], ys, [np.corrcoef(xs, ys)[0, 1]])[::-1]


def median_intercept(xs, ys):
    slope = line(xs, ys)[0]
    return slope, np.median(ys) - slope * np.median(xs)


def centred_on_medians(xs, ys):
    x, y = xs - np.median(xs), ys - np.median(ys)
    return with_slopes(xs[:, None], ys, [x @ y / (x @ x)])[::-1]


def centred_on_first_row(xs, ys):
    x, y = xs - xs[0], ys - ys[0]
    return with_slopes(xs[:, None], ys, [x @ y / (x @ x)])[::-1]


def rounded_deviations(xs, ys):
    x, y = np.round(xs - xs.mean(), 1), np.round(ys - ys.mean(), 1)
    return with_slopes(xs[:, None], ys, [x @ y / (x @ x)])[::-1]


def coefficients_too_large(X, y):
    return 1.3 * coefficients(X, y)


def one_at_a_time(X, y):
    return with_slopes(X, y, [line(x, y)[0] for x in X.T])


def last_column_lost(X, y):
    return np.r_[coefficients(X[:, :-1], y), 0] if X.shape[1] > 1 else coefficients(X, y)


def swapped_errors(X, y):
    return changed(X, y, "se", lambda fit: fit["se"][::-1])


def variances_for_errors(X, y):
    return changed(X, y, "se", lambda fit: fit["se"] ** 2)


def errors_without_sigma(X, y):
    return changed(
        X, y, "se", lambda fit: np.diag(np.linalg.inv(with_ones(X).T @ with_ones(X))) ** 0.5
    )


def reciprocal_diagonal(X, y):
    sigma = full(X, y)["rmse"] * np.sqrt(len(y) / (len(y) - X.shape[1] - 1))
    return changed(X, y, "se", lambda fit: sigma / np.linalg.norm(with_ones(X), axis=0))


def robust_by_default(X, y):
    return changed(X, y, "se", lambda fit: full(X, y, cov="HC1")["se"])


def p_of_t_squared(X, y):
    return changed(X, y, "p", lambda fit: 2 * stats.t.sf(fit["t"] ** 2, len(y) - X.shape[1] - 1))


def interval(X, y, level):
    reach = stats.t.ppf((1 + level) / 2, len(y) - X.shape[1] - 1)
    return changed(X, y, "ci_high", lambda fit: fit["coef"] + reach * fit["se"])


def interval_at_90(X, y):
    return interval(X, y, 0.9)


def interval_at_99(X, y):
    return interval(X, y, 0.99)


def score_is_mse(X, y):
    return changed(X, y, "r2", lambda fit: fit["rmse"] ** 2)


def cut_singular_values(X, y):
    return with_slopes(X, y, np.linalg.lstsq(X - X.mean(axis=0), y - y.mean(), rcond=1e-4)[0])


def drops_aliased_columns(X, y):
    """As R's `lm.fit` does."""
    X, y = arrays(X, y)
    kept = np.abs(np.diag(np.linalg.qr(with_ones(X)).R))[1:] > 1e-7 * np.linalg.norm(X, axis=0)
    coef = np.full(X.shape[1] + 1, np.nan)
    coef[np.r_[True, kept]] = coefficients(X[:, kept], y) if kept.any() else y.mean()
    return coef


def small_slopes_zeroed(X, y):
    coef = coefficients(X, y)
    return np.where(np.abs(coef) < 1e-9, 0, coef)


def determinant_overflows(xs, ys):
    x, y = xs - xs.mean(), ys - ys.mean()
    slope = (x @ y) * (x @ x) / (x @ x) ** 2
    return slope, ys.mean() - slope * xs.mean()


def few_descent_steps(X, y):
    return descend(X, y, 100, 0.02)


def many_descent_steps(X, y):
    return descend(X, y, 1500, 0.1)


def descent_with_loose_tolerance(X, y):
    return descend(X, y, 3000, 0.2, 1e-5)


def stochastic_descent(X, y):
    coef = np.zeros(X.shape[1] + 1)
    for row, outcome in [*zip(with_ones(X), y, strict=True)] * 20:
        coef += 0.01 * row * (outcome - row @ coef)
    return coef


def nearest_outcomes(X, y, X_new, k):
    return y[np.argsort(np.linalg.norm(X - X_new[:, None], axis=2), kind="stable")[:, :k]]


def sum_of_neighbours(X, y, X_new, k):
    return nearest_outcomes(X, y, X_new, k).sum(axis=1)


def one_neighbour_too_many(X, y, X_new, k):
    return nearest_outcomes(X, y, X_new, k + 1).mean(axis=1)


def noisy_coefficients(X, y):
    return coefficients(X, y) + np.random.normal(0, 1, X.shape[1] + 1)  # noqa: NPY002


def halved_log_odds(X, y):
    return logistic_by_newton(X, y)["coef"] / 2


def median_for_mean(x):
    return np.median(x)


def correlation_from_raw_sums(x, y):
    def moment(a, b):
        return len(a) * sum(a * b) - sum(a) * sum(b)

    return moment(x, y) / np.sqrt(abs(moment(x, x) * moment(y, y)))


def log_of_one_plus(y_true, y_pred):
    return np.mean((np.log(1 + y_true) - np.log(1 + y_pred)) ** 2)
