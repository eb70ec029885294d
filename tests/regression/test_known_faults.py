"""Inputs on which real regression code has gone wrong, with answers worked by hand."""

import numpy as np
import pandas as pd
import pytest

from fitgate.fitting.arrays import exact_ols, knn, mae, ols, r2, rmse, squared_error

X, Y = np.arange(1.0, 6), np.array([1.0, 3, 2, 5, 4])


def near(value, rel=1e-12):
    return pytest.approx(value, rel=rel, abs=0)


def test_five_points():
    fit = ols(X, Y)
    assert fit.coef == near([0.6, 0.8])
    assert fit.r2 == near(0.64)
    assert fit.se[1] == near(0.12**0.5)
    assert fit.p[1] == near(0.10409, rel=1e-4)


@pytest.mark.parametrize(
    ("x", "y", "slope"),
    [
        (1.7e9 + np.arange(3), [0, 1, 2], 1),
        (X * 1e-6, Y, 8e5),
        ([0, 1000, 2000], [1, 5, 9], 0.004),
    ],
)
def test_slope_at_any_offset_and_in_any_unit(x, y, slope):
    assert ols(x, y).coef[1] == near(slope)


def test_timestamps_keep_their_column():
    i = np.arange(100)
    assert ols(1.7e9 + 60 * i, i + (-1) ** i).r2 == near(0.9988002401, rel=1e-10)


def test_mixed_units_keep_both_columns():
    columns = np.column_stack([1e6 * np.arange(4), [0, 1, 1, 0]])
    assert ols(columns, [0, 2, 3, 3]).coef[1:] == near([1e-6, 1])


def test_tiny_units_leave_p_alone():
    fit = ols(X * 1e-9, Y)
    assert fit.se[1] == near(0.12**0.5 * 1e9)
    assert fit.p[1] == near(ols(X, Y).p[1])


@pytest.mark.parametrize("cov", ["classical", "HC0", "HC3"])
def test_no_residual_degrees_of_freedom(cov):
    fit = ols([0, 1], [0, 1], cov=cov)
    assert fit.coef.tolist() == [0, 1]
    assert np.isnan([*fit.se, *fit.p, *fit.ci_low, fit.sigma, fit.adj_r2, fit.f]).all()


def test_far_tail():
    x, noise = np.tile([-1.0, 1], 16), np.tile([1.0, 1, -1, -1], 8)
    fit = ols(x, 20 / 30**0.5 * x + noise)
    assert (fit.t[1], fit.df_resid) == (near(20), 30)
    assert [fit.p[1], fit.f_p] == near([6.7490837e-19] * 2, rel=1e-7)


def test_weights():
    assert ols(X, Y, weights=[1, 2, 3, 4, 5]).coef[1] == near(5 / 7)


def test_r2_is_uncentred_without_an_intercept():
    assert ols([1, 2, 3], [5, 6, 7], intercept=False).r2 == near(361 / 385)


def test_missing_value_is_refused():
    with pytest.raises(ValueError, match=r"y has a missing value .* position 3"):
        ols([0, 1, 2, 9], [0, 2, 4, np.nan])


@pytest.mark.parametrize("n", [3, 2049, 8193, 20_001])
def test_the_last_row_counts(n):
    y = np.append(np.zeros(n - 1), 1.0)
    assert ols(np.arange(n), y).coef[1] == near(6 / (n * (n + 1)))
    assert squared_error(y, 0 * y) == 1


def test_inputs_are_unchanged_and_no_state_is_kept():
    x, y = np.array([1.0, 2, 3]), np.array([1.0, 3, 5])
    assert [ols(x, y).coef[0], ols(x, y).coef[0]] == [-1, -1]
    assert ols([0, 1, 2], [0, 5, 10]).coef[1] == 5


@pytest.mark.parametrize(
    ("metric", "y", "predicted", "right"),
    [
        (rmse, np.uint8([0, 0]), np.uint8([20, 20]), 20),
        (r2, 2**24 + np.array([0, 1, 2]), 2**24 + np.array([0, 1, 3]), 0.5),
        (rmse, [0, 0], [0, 2], 2**0.5),
        (squared_error, [[1], [2], [3]], [1, 2, 3], 0),
        (mae, pd.Series([1, 2, 3]), pd.Series([1, 2, 3], index=[2, 1, 0]), 0),
        (r2, [0, 2, 4], [1, 2, 3], 0.75),
        (r2, [1, 2, 3], [11, 12, 13], -149),
    ],
)
def test_metrics(metric, y, predicted, right):
    assert metric(y, predicted) == near(right)


def test_constant_outcome_has_no_r2():
    assert np.isnan(r2([0.1] * 7, np.arange(7)))
    assert np.isnan(ols(np.arange(7), [0.1] * 7).r2)


@pytest.mark.parametrize("offset", [0, 1.7e9])
def test_nearest_neighbour(offset):
    assert knn([offset, offset + 4], [5, 9], [offset], 1).tolist() == [5]


@pytest.mark.parametrize("errors", [{"cov": "HC3"}, {"groups": np.arange(30) // 3}])
@pytest.mark.parametrize(("weight", "distance"), [(1e16, 1), (1e30, 1), (1, 1e10), (1e6, 1e5)])
def test_two_rows_that_outweigh_the_rest(errors, weight, distance):
    rng, heavy = np.random.default_rng(0), np.arange(30) < 2
    x = rng.normal(size=(30, 2)) * np.where(heavy, distance, 1)[:, None]
    y, options = x.sum(axis=1) + rng.normal(size=30), {"weights": np.where(heavy, weight, 1)}
    fit, exact = (solve(x, y, **options, **errors) for solve in (ols, exact_ols))
    for name in ("se", "p", "f", "f_p", "white_p", "breusch_pagan_p"):
        assert getattr(fit, name) == near(getattr(exact, name), rel=1e-9), name
