"""Blocks of replicates, refereed by exact arithmetic."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from threadpoolctl import threadpool_limits

from fitgate.core.design import Cov, Design
from fitgate.core.quantities import QUANTITIES
from fitgate.exact import ExactLeastSquares
from fitgate.regression import LeastSquares
from fitgate_base.arrays import predictor_names

pytestmark = pytest.mark.filterwarnings("error")


def block(n=30, p=3, size=3, noise=1.0, **options):
    rng = np.random.default_rng(n + p)
    X = rng.normal(size=(p, size, n + 5)).transpose(1, 2, 0)
    y = 1 + X.sum(axis=2) + noise * rng.normal(size=(size, n + 5))
    groups = rng.integers(0, max(n // 3, 2), size=(size, n))
    test = {"X_test": X[:, n:], "y_test": y[:, n:]}
    return Design(X[:, :n], y[:, :n], predictor_names(p), groups=groups, lags=4, **test, **options)


def moved(design, x=lambda X: X, y=lambda y: y):
    test = {"X_test": x(design.X_test), "y_test": y(design.y_test)}
    return replace(design, X=x(design.X), y=y(design.y), **test)


def assert_exact(design, names=QUANTITIES, rtol=1e-8):
    ours, exact = LeastSquares(design), ExactLeastSquares(design)
    assert ours.errors == exact.errors == {}
    for name in names:
        assert_allclose(ours.value(name), exact.value(name), rtol, err_msg=name, strict=True)
    assert_allclose(ours.residuals, exact.residuals, rtol)
    assert_allclose(ours.fitted, exact.fitted, rtol)


def weights(low, high, n=30):
    return 10 ** np.random.default_rng(1).uniform(low, high, (3, n))


NOT_OF_TEST_ERRORS = [name for name in QUANTITIES if not name.startswith("test_")]
DESIGNS = {
    "tidy": block(),
    "one predictor": block(p=1),
    "no predictors": block(p=0),
    "no intercept": block(intercept=False),
    "row by row in memory": moved(block(), np.ascontiguousarray),
    "fixed predictors": moved(block(), lambda X: X[:1]),
    "fixed timestamps": moved(block(), lambda X: 1.7e9 + 60 * X[:1]),
    "sorted groups": replace(block(), groups=np.arange(30)[None] // 4 * 2),
    "sorted groups in several runs": replace(
        block(9000, 1, 1), groups=np.arange(9000)[None] // 700
    ),
    "weights": block(weights=weights(-1, 1)),
    "zero weights": block(weights=weights(-1, 1) * (np.arange(30) % 4 > 0)),
    "uneven weights": block(weights=weights(-7, 7)),
    "huge weights": block(weights=weights(250, 251)),
    "timestamps": moved(block(), lambda X: 1.7e9 + 60 * X),
    "mixed units": moved(block(), lambda X: X * [1e-12, 1, 1e12]),
    "collinear": moved(block(), lambda X: X @ [[1, 1, 0], [0, 1e-5, 0], [0, 0, 1]]),
    "huge": moved(block(), lambda X: X * 1e300, lambda y: y * 1e300),
    "tiny": moved(block(), lambda X: X * 1e-300, lambda y: y * 1e-300),
    "several runs of rows": block(n=9000, p=1, size=2),
}


@pytest.mark.parametrize("cov", Cov)
@pytest.mark.parametrize("name", DESIGNS)
def test_every_quantity(name, cov):
    inferential = [q.name for q in QUANTITIES.values() if q.inferential]
    assert_exact(replace(DESIGNS[name], cov=cov), inferential if cov != "classical" else QUANTITIES)


@pytest.mark.parametrize("cov", Cov)
def test_one_residual_degree_of_freedom(cov):
    assert_exact(block(n=4, p=2, size=40, cov=cov), ["coef", "se", "p", "f", "r2", "mae"])


@pytest.mark.parametrize("noise", [1e-3, 1e-6, 1e-10, 1e-15])
def test_tiny_noise(noise):
    assert_exact(block(noise=noise, cov=Cov.HC3), NOT_OF_TEST_ERRORS)


@pytest.mark.parametrize("lags", [0, 1, 6, 29, 30, 10**9])
def test_newey_west_at_any_lag(lags):
    assert_exact(replace(block(cov=Cov.HAC), lags=lags), ["se", "p", "f"])


@pytest.mark.parametrize("solver", [LeastSquares, ExactLeastSquares])
@pytest.mark.parametrize("cov", Cov)
@pytest.mark.parametrize("name", ["tidy", "zero weights", "fixed timestamps"])
def test_replicates_that_lack_different_rows(name, cov, solver):
    kept = np.random.default_rng(2).random((3, 30)) < [[0.7], [0.9], [0]]
    design = replace(DESIGNS[name], cov=cov, kept=kept, y=DESIGNS[name].y * kept)
    design = replace(design, test_kept=np.arange(5) != np.arange(3)[:, None])
    fit = solver(design)
    assert list(fit.errors) == [2]
    for index in range(3):
        alone = solver(design.replicate(index))
        assert fit.errors.get(index) == alone.errors.get(0)
        for quantity in QUANTITIES:
            found = fit.value(quantity)[index]
            found = found[design.test_kept[index]] if quantity == "predictions" else found
            assert_allclose(found, alone.value(quantity)[0], 1e-9)
        assert_allclose(fit.residuals[index, kept[index]], alone.residuals[0], 1e-9)
    assert not fit.fitted[:2][~kept[:2]].any()


def test_imposed_degrees_of_freedom_set_tests_and_intervals():
    coef, se, df = np.full((3, 2), 2.0), np.ones((3, 2)), np.array([3.5, 11.25, np.inf])
    fit = LeastSquares(block(p=1), imposed={"coef": coef, "se": se, "df_resid": df})
    assert_allclose(fit.value("p")[:, 1], 2 * stats.t.sf(2, df))
    assert_allclose(fit.value("ci_high")[:, 1], 2 + stats.t.ppf(0.975, df))


def test_perfect_fit_is_exactly_perfect():
    x = np.arange(10.0)
    fit = LeastSquares(Design(np.column_stack([3 * x, x**2])[None], x[None], ("a", "b")))
    assert fit.value("coef").tolist() == [[0, 1 / 3, 0]]
    assert (fit.value("sse"), fit.value("r2")) == (0, 1)
    assert not fit.residuals.any()
    assert np.isnan(fit.value("jarque_bera_p"))


def test_white_drops_the_squares_of_dummies():
    assert_exact(moved(block(n=60), lambda X: np.where([0, 1, 1], X > 0, X)), ["white_p"])


def test_rows_of_weight_zero_may_hold_anything_finite():
    design = block(weights=np.append(0.0, np.ones(29))[None], cov=Cov.HC3)
    rest = LeastSquares(replace(design, X=design.X[:, 1:], y=design.y[:, 1:], weights=None))
    design.X[:, 0], design.y[:, 0] = 1e300, -1e300
    fit = LeastSquares(design)
    for name in QUANTITIES:
        assert_allclose(fit.value(name), rest.value(name), 1e-10, err_msg=name)


@pytest.mark.parametrize("cov", Cov)
def test_a_bad_replicate_spoils_only_itself(cov):
    clean, design = LeastSquares(block(size=7, cov=cov)), block(size=7, cov=cov)
    design.X[0, :, 2] = design.X[0, :, 0] / 3 - design.X[0, :, 1]
    design.X[1, :, 1] = 0.1
    design.X[2, 4, 0] = np.inf
    design.y[3, 5] = np.nan
    design.X[4, :, 0] = 0
    fit = LeastSquares(design)
    reasons = "x3 is, to within", "x2 is constant", "x1 has an inf", "y has a missing", "all zero"
    assert list(fit.errors) == [0, 1, 2, 3, 4]
    assert all(reason in fit.errors[index] for index, reason in enumerate(reasons))
    for name in QUANTITIES:
        assert np.isnan(fit.value(name)[:5]).all()
        assert_allclose(fit.value(name)[5:], clean.value(name)[5:], 1e-11)


@pytest.mark.parametrize("n", [0, 1, 3])
def test_too_few_rows(n):
    fit = LeastSquares(block(n=n, cov=Cov.HC3))
    assert fit.errors[2] == f"fewer rows ({n}) than terms (4)"
    assert all(np.isnan(fit.value(name)).all() for name in QUANTITIES)


def test_values_do_not_depend_on_threads():
    design = block(n=1000, p=10, cov=Cov.HC3)
    values = []
    for threads in 1, 2:
        with threadpool_limits(threads):
            values.append(list(map(LeastSquares(design).value, QUANTITIES)))
    for one, two in zip(*values, strict=True):
        assert_array_equal(one, two)


@pytest.mark.parametrize("n", [30, 20_000])
def test_a_weighted_row_of_great_leverage_late_in_the_data(n):
    design = block(n=n, p=2, size=1, cov=Cov.HC3, weights=np.resize([0.5, 3.0, 7.0], (1, n)))
    design.X[0, -2, 0] = 1e4 * n
    assert_allclose(
        LeastSquares(design).value("se"), ExactLeastSquares(design).value("se"), rtol=1e-8
    )


def test_all_but_dependent_columns_without_an_intercept():
    design = moved(block(intercept=False), lambda X: X @ [[1, 1, 0], [0, 1e-11, 0], [0, 0, 1]])
    assert_exact(design, ["coef", "se", "r2"])


def test_a_residual_test_with_as_many_terms_as_rows_is_undefined():
    assert np.isnan(LeastSquares(block(n=6, p=2)).value("white_p")).all()
    assert np.isfinite(LeastSquares(block(n=7, p=2)).value("white_p")).all()
