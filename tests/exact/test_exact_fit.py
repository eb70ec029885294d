import math
from dataclasses import replace
from decimal import Context, Decimal, localcontext

import numpy as np
import pytest

import fitgate
from exact.plain import assert_values, design_of
from fitgate.core.design import Design
from fitgate.core.quantities import QUANTITIES
from fitgate.exact import Conventions, ExactLeastSquares, beyond_limit, tails
from fitgate.exact.metrics import score
from fitgate_base.errors import InputError

pytestmark = pytest.mark.filterwarnings("error")


def test_timestamps():
    i = np.arange(100)
    fit = ExactLeastSquares(design_of(1.7e9 + 60 * i, i + (-1.0) ** i))
    assert_values(fit, {"r2": 0.9988002401}, 1e-10)


def test_perfect_fit():
    fit = ExactLeastSquares(design_of([0, 3, 6, 9], [0, 1, 2, 3]))
    assert not fit.residuals.any()
    assert_values(fit, {"se": 0, "p": [np.nan, 0], "f": np.inf, "f_p": 0, "white_p": np.nan})


def test_rmse_is_right_where_sse_overflows():
    fit = ExactLeastSquares(design_of(np.empty((2, 0)), [1e308, -1e308]))
    assert_values(fit, {"sse": np.inf, "rmse": 1e308, "ci_low": -np.inf, "r2": 0})


@pytest.mark.parametrize(
    ("X", "y", "weights", "why"),
    [
        ([[1, 2], [2, 4], [4, 8]], [1, 2, 3], None, "x2 is an exact combination of x1"),
        ([[1, 0], [0, 1], [1, 0]], [1, 2, 3], None, "x2 is an exact combination of Intercept, x1"),
        ([[0, 5], [0, 5], [0, 5]], [1, 2, 3], None, "x1 is all zero; also dependent: x2"),
        ([1, 1, 2], [1, 2, 3], [1, 1, 0], "x is an exact combination of Intercept"),
        ([1, 2, 3], [1, 2, 3], [0, 1, 0], "too few rows: 1 for 2"),
        ([], [], None, "too few rows: 0 for 2"),
        ([1, np.inf, 3], [1, 2, np.nan], None, "missing or infinite values in x, y"),
        ([1, 2, 3], [1, 2, 3], [1, np.nan, 1], "in the weights"),
    ],
)
def test_data_without_a_single_answer(X, y, weights, why):
    fit = ExactLeastSquares(design_of(X, y, weights=weights))
    assert why in fit.errors[0]
    assert_values(fit, {"coef": np.nan, "r2": np.nan, "white_p": np.nan})
    assert fit.residuals.shape == (1, len(y))


def test_replicates_share_arrays_and_fail_alone():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(1, 12, 2)), rng.normal(size=(3, 12))
    design = Design(X, y.copy(), ("a", "b"), X_test=X[:, :4], y_test=y[:, :4])
    design.y[1, 0] = np.nan
    fit, last = ExactLeastSquares(design), ExactLeastSquares(design.replicate(2))
    assert list(fit.errors) == [1]
    for name in QUANTITIES:
        assert np.isnan(fit.value(name)[1]).all()
        np.testing.assert_array_equal(fit.value(name)[2], last.value(name)[0])
    np.testing.assert_array_equal(fit.predict(X), fit.fitted)


def test_a_missing_value_in_a_new_row_spoils_only_that_prediction():
    design = design_of([0, 1, 2], [1, 3, 5], X_test=[[np.nan], [4]], y_test=[1, 2])
    assert_values(ExactLeastSquares(design), {"predictions": [np.nan, 9], "test_mae": np.nan})


def test_other_conventions():
    fit = ExactLeastSquares(design_of([1, 2, 3], [5, 6, 7], intercept=False))
    assert_values(fit, {"r2": 361 / 385})
    centred = fit.with_conventions(Conventions(centred_r2=True))
    assert_values(centred, {"r2": -17 / 7, "adj_r2": -17 / 7})
    design = design_of(np.empty((2, 0)), [0, 4], weights=[3, 1])
    assert_values(ExactLeastSquares(design), {"mse": 3, "mae": 1.5})
    assert_values(ExactLeastSquares(design, Conventions(rmse_per_row=True)), {"mse": 6, "mae": 3})


@pytest.mark.parametrize("df", [2, 4, 30, 1000, 20_000])
@pytest.mark.parametrize("t", [1e-9, 0.5, 3, 20, 35, 1e5, 1e70])
def test_tails_match_the_finite_series_for_even_df(t, df):
    with localcontext(Context(prec=400)):
        cosine_squared = df / (df + Decimal(t) ** 2)
        term, total = Decimal(1), 0
        for j in range(1, df // 2 + 1):
            total, term = total + term, term * cosine_squared * (2 * j - 1) / (2 * j)
        expected = pytest.approx(float(1 - (1 - cosine_squared).sqrt() * total), 1e-13, 1e-320)
    assert tails.two_sided_t(np.array(t), df) == expected
    assert tails.f_tail(t * t, t, 1, df) == expected


@pytest.mark.parametrize("f", [1.1, 14.1, 300.5])
def test_the_f_tail_keeps_its_digits_on_a_million_rows(f):
    half_df = 500_000
    with localcontext(Context(prec=50)):
        x = half_df / (half_df + 2 * Decimal(f))
        expected = float(x**half_df * (1 + half_df * (1 - x)))
    assert tails.f_tail(f, math.sqrt(f), 4, 2 * half_df) == pytest.approx(expected, 1e-13, 0)


def test_tails_where_the_squared_statistic_overflows():
    expected = pytest.approx(2e-200 / math.pi, rel=1e-14, abs=0)
    assert tails.two_sided_t(np.array(1e200), 1) == expected
    assert tails.f_tail(math.inf, 1e200, 1, 1) == expected


def test_wide_models_are_in_reach_but_not_their_white_test():
    data = np.random.default_rng(0).normal(size=(6000, 101))
    design = design_of(data[:, 1:], data[:, 0])
    assert [beyond_limit(design, name) for name in ("coef", "se", "r2")] == [None] * 3
    reason = beyond_limit(design, "white_p")
    assert "6,000 rows and 101 terms" in reason
    with pytest.raises(InputError, match=reason):
        ExactLeastSquares(design).value("white_p")
    spread = replace(design, X=design.X * np.geomspace(1e-200, 1e200, 6000)[:, None])
    assert "orders of magnitude" in beyond_limit(spread)


@pytest.mark.parametrize(("name", "why"), [("r22", "mean 'r2'"), ("test_r2", "needs a test set")])
def test_quantities_that_cannot_be_had(name, why):
    with pytest.raises(InputError, match=why):
        ExactLeastSquares(design_of([0, 1, 2], [1, 3, 4])).value(name)


def test_metrics_broadcast_and_refuse_unequal_lengths():
    truth, predicted = np.array([[1.0, 2, 3]]), np.array([[11, 12, 13], [1, 2, np.inf]])
    np.testing.assert_array_equal(score("r2", truth, predicted), [-149, np.nan])
    with pytest.raises(InputError, match="3 true values but 1 predictions"):
        score("r2", truth, predicted[:, :1])


def test_leverage_one_is_found_among_many_terms():
    rng = np.random.default_rng(4)
    X, y = rng.normal(size=(40, 25)), rng.normal(size=40)
    X[:, 0] = X[:, 1] * (np.arange(40) != 3)
    assert np.isnan(fitgate.exact_ols(X, y, cov="HC3").se).all()
