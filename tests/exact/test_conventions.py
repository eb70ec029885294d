"""Conventions that differ from R's, and weighted metrics."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn import metrics as peers

import fitgate
from exact.plain import design_of
from fitgate.core.design import Cov
from fitgate.core.quantities import METRICS, QUANTITIES
from fitgate.exact import Conventions, ExactLeastSquares, metrics
from fitgate.exact.neighbours import admissible
from fitgate.regression.metrics import score

pytestmark = pytest.mark.filterwarnings("error")

X, NEW = np.split(np.random.default_rng(0).normal(size=(24, 2)), [20])
Y = X.sum(axis=1) + np.random.default_rng(1).normal(size=20)
COUNTS = np.arange(20) % 4


def sample(cov, weights=None):
    groups = np.arange(20) // 3
    return design_of(X, Y, cov=cov, weights=weights, groups=groups, X_test=NEW, y_test=Y[:4])


@pytest.mark.parametrize("cov", Cov)
def test_whole_weights_as_counts_equal_the_rows_written_out(cov):
    counted = ExactLeastSquares(sample(cov, COUNTS), Conventions(frequency_weights=True))
    written_out = ExactLeastSquares(sample(cov).rows(np.repeat(np.arange(20), COUNTS)))
    for name in QUANTITIES:
        assert_allclose(counted.value(name), written_out.value(name), 1e-12, err_msg=name)


def test_other_weights_are_never_counts():
    fit = ExactLeastSquares(
        sample(Cov.CLASSICAL, COUNTS + 0.5), Conventions(frequency_weights=True)
    )
    assert fit.value("nobs") == 20


def test_clusters_tested_on_the_residual_degrees_of_freedom():
    fit = ExactLeastSquares(sample(Cov.CLUSTER), Conventions(cluster_residual_df=True))
    assert_allclose(fit.value("p"), 2 * stats.t.sf(np.abs(fit.value("t")), 17))
    assert_allclose(
        fit.value("ci_high") - fit.value("coef"), stats.t.isf(0.025, 17) * fit.value("se")
    )


def test_newey_west_lags_skip_rows_of_weight_zero():
    design = sample(Cov.HAC, COUNTS)
    without = design.rows(COUNTS > 0)
    assert_allclose(ExactLeastSquares(design).value("se"), ExactLeastSquares(without).value("se"))


@pytest.mark.parametrize(
    ("all_tied", "accepted"),
    [(None, [1, 1, 1, 0]), (False, [1, 1, 0, 0]), (True, [0, 0, 1, 0])],
)
def test_the_mean_over_all_tied_neighbours(all_tied, accepted):
    rows, y = np.array([[[0.0], [1], [-1], [5]]]), np.array([[0.0, 2, 10, 100]])
    given = np.array([[1.0, 5, 4, 28]])
    found = admissible(rows, y, np.zeros((1, 4, 1)), 2, given, 1e-9, all_tied=all_tied)
    assert found[0].tolist() == accepted


def test_weighted_metrics_match_scikit_learn():
    for ours, theirs in [
        (fitgate.r2, peers.r2_score),
        (fitgate.rmse, peers.root_mean_squared_error),
        (fitgate.mae, peers.mean_absolute_error),
    ]:
        assert ours(Y, X[:, 0], weights=COUNTS) == pytest.approx(
            theirs(Y, X[:, 0], sample_weight=COUNTS)
        )
    with pytest.raises(ValueError, match="all zero"):
        fitgate.r2(Y, Y, weights=0 * Y)


@pytest.mark.parametrize("name", METRICS)
@pytest.mark.parametrize(
    ("offset", "unit", "weight"), [(0, 1, 0.25), (1e12, 1, 1e300), (0, 1e200, 1e-300)]
)
def test_weighted_metrics_at_any_magnitude(name, offset, unit, weight):
    truth, predicted = (offset + unit * np.array([a, a[::-1]]) for a in (Y, X[:, 0]))
    truth[:, 0] = np.nan
    given = truth, predicted, COUNTS[None] * weight
    assert not np.isnan(metrics.score(name, *given)).any()
    assert_allclose(score(name, *given), metrics.score(name, *given), 1e-13)
