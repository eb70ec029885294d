"""Fixed effects: columns that every replicate shares, and clusters with their own dummies."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from fitgate.core.design import Cov, Design
from fitgate.core.quantities import QUANTITIES
from fitgate.exact import ExactLeastSquares
from fitgate.regression import LeastSquares
from fitgate.regression.model import Model
from fitgate_base.arrays import predictor_names

pytestmark = pytest.mark.filterwarnings("error")

SIZE, N = 8, 98
UNIT, YEAR = np.divmod(np.arange(N), 7)
DUMMIES = np.c_[UNIT[:, None] == np.arange(1, 14), YEAR[:, None] == np.arange(1, 7)].astype(float)
NAMES = [name for name in QUANTITIES if name != "white_p"]


def panel(**options):
    rng = np.random.default_rng(0)
    X = np.insert(
        np.tile(DUMMIES, (SIZE, 1, 1)), [0, 5], 50 + rng.normal(size=(SIZE, N, 2)), axis=2
    )
    y = X.sum(axis=2) + 3 * rng.normal(size=(SIZE, N))
    test = {"X_test": X[:, :9] + 1, "y_test": y[:, :9]}
    groups = rng.integers(0, 30, (1, N))
    return Design(X, y, predictor_names(21), groups=groups, lags=2, **test, **options)


def assert_same_as_one_by_one(design, names=NAMES):
    together = LeastSquares(design)
    for index in 0, SIZE - 1:
        alone = LeastSquares(design.replicate(index))
        assert together.errors.get(index) == alone.errors.get(0)
        for name in names:
            assert_allclose(together.value(name)[index], alone.value(name)[0], 1e-8, err_msg=name)
        assert_allclose(together.residuals[index], alone.residuals[0], 1e-8)


@pytest.mark.parametrize("cov", Cov)
@pytest.mark.parametrize("weights", [None, 1e30 * (1.0 + YEAR[None])], ids=["plain", "weighted"])
def test_factoring_shared_columns_once_changes_nothing(cov, weights):
    design = panel(cov=cov, weights=weights)
    assert Model(design).partitioned
    assert_same_as_one_by_one(design)


def test_without_an_intercept():
    design = panel(intercept=False, cov=Cov.CLUSTER)
    design = replace(design, X=np.where(design.X > 9, design.X - 50, design.X))
    assert Model(design).partitioned
    assert_same_as_one_by_one(design)


def test_a_column_that_differs_only_in_the_last_replicate_is_not_shared():
    design = panel()
    design.X[-1, 3, 2] = 0.5
    assert_same_as_one_by_one(design)


@pytest.mark.parametrize("column", [UNIT * 0.1, UNIT + 1e-7 * YEAR * UNIT, np.full(N, np.nan)])
def test_a_replicate_that_is_dependent_or_nearly_so(column):
    design = panel()
    design.X[-1, :, 0] = column
    assert_same_as_one_by_one(design, ["coef", "se"])


@pytest.mark.parametrize(("quiet", "rtol"), [(1, 1e-8), (1e-13, 0.1)])
def test_units_clustered_by_themselves(quiet, rtol):
    """Untreated units' dummies have a variance of exactly zero, unless the noise is uneven."""
    treated = (UNIT > 6) & (YEAR > 3)
    y = np.random.default_rng(1).normal(size=(SIZE, N)) * np.where(UNIT < 3, quiet, 1)
    X = np.c_[treated, DUMMIES[:, :13]] if quiet < 1 else np.c_[treated, DUMMIES]
    groups = UNIT if quiet == 1 else np.arange(N) // 2
    design = Design(X[None], y, predictor_names(X.shape[1]), cov=Cov.CLUSTER, groups=groups[None])
    right = ExactLeastSquares(design).value("se")
    assert (right == 0).any() == (quiet == 1)
    assert_allclose(LeastSquares(design).value("se"), right, rtol)


@pytest.mark.parametrize("gap", [1, 1e-5, 1e-9, 0])
def test_many_columns_however_collinear(gap):
    data = np.random.default_rng(2).integers(-99, 99, (2, 80, 41)).astype(float)
    data[1, :, 30] = data[1, :, 7] + gap * data[1, :, 30]
    design = Design(data[:, :, 1:], data[:, :, 0], predictor_names(40))
    ours, exact = LeastSquares(design), ExactLeastSquares(design)
    assert list(ours.errors) == list(exact.errors)
    for name in "coef", "se":
        assert_allclose(ours.value(name), exact.value(name), 1e-8)
