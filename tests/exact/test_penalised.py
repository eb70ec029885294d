"""The referee for ridge, lasso and elastic net, against hand-worked cases and scikit-learn."""

import numpy as np
import pytest
from sklearn.linear_model import ElasticNet, Ridge

from fitgate.core.design import Design
from fitgate.exact.penalised import ExactElasticNet, ExactRidge
from fitgate_base.arrays import predictor_names


def design(X, y, weights=None, intercept=True, **params):
    X = np.array(X, float).reshape(len(y), -1)
    return Design(
        X[None],
        np.array([y], float),
        predictor_names(X.shape[1]),
        intercept=intercept,
        weights=None if weights is None else np.array([weights], float),
        X_test=X[None, :2] + 1,
        params=params,
    )


def test_ridge_centres_with_the_weights():
    fit = ExactRidge(design([0, 2], [0, 2], [4, 4], alpha=8))
    assert fit.value("coef").tolist() == [[0.5, 0.5]]


def test_timestamps_lose_nothing():
    fit = ExactRidge(design(1.7e9 + np.arange(3), [0, 1, 2], alpha=2))
    assert fit.value("coef").tolist() == [[1 - (1.7e9 + 1) / 2, 0.5]]
    assert fit.value("predictions").tolist() == [[1, 1.5]]


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize(("n", "p"), [(30, 4), (8, 20)])
@pytest.mark.parametrize("l1_ratio", [None, 0.3, 1])
def test_agrees_with_scikit_learn(n, p, intercept, l1_ratio):
    rng = np.random.default_rng(n)
    X, weights = rng.normal(size=(n, p)), rng.integers(0, 4, n).astype(float)
    y = X[:, 0] - X[:, 1] + rng.normal(size=n)
    if l1_ratio is None:
        ours, peer = ExactRidge(design(X, y, weights, intercept, alpha=0.1)), Ridge(0.1)
    else:
        ours = ExactElasticNet(design(X, y, weights, intercept, alpha=0.1, l1_ratio=l1_ratio))
        peer = ElasticNet(0.1, l1_ratio=l1_ratio, tol=1e-14, max_iter=10**6)
    peer.set_params(fit_intercept=intercept).fit(X, y, weights)
    assert ours.value("coef")[0, intercept:] == pytest.approx(peer.coef_, abs=1e-9)
    assert ours.value("predictions")[0] == pytest.approx(peer.predict(X[:2] + 1), abs=1e-9)
    errors = y - peer.predict(X)
    assert ours.value("sse")[0] == pytest.approx(weights @ errors**2)
    assert ours.value("mae")[0] == pytest.approx(np.average(np.abs(errors), weights=weights))


def test_the_lasso_thresholds_exactly():
    slopes = [
        ExactElasticNet(design([-1, 1], [0, 4], alpha=alpha)).value("coef")[0, 1]
        for alpha in (0, 0.5, 2, 3)
    ]
    assert slopes == [2, 1.5, 0, 0]


@pytest.mark.parametrize(
    ("offered", "nearest"),
    [
        ([1, -0.5], [1, -0.5]),
        ([0, -1.5], [0, -1.5]),
        ([2, 0.5], [1.5, 0]),
        ([1, -1], [0.75, -0.75]),
    ],
)
def test_any_of_several_minima_can_be_adopted(offered, nearest):
    fit = ExactElasticNet(design([[-1, 1], [1, -1]], [0, 4], alpha=0.5))
    fit.adopt_nearest_minimum(np.array([[2, *offered]]))
    assert fit.value("coef")[0] == pytest.approx([2, *nearest], abs=1e-12)


def test_a_single_minimum_stays():
    fit = ExactElasticNet(design([[-1, 1], [1, -1]], [0, 4], alpha=0.5, l1_ratio=0.5))
    before = fit.value("coef")
    fit.adopt_nearest_minimum(np.array([[2, 1, 0.0]]))
    assert (fit.value("coef") == before).all()


def test_dependent_columns_need_a_penalty():
    fit = ExactRidge(design([[1, 2], [2, 4], [3, 6]], [0, 4, 1], alpha=0))
    assert "dependent" in fit.errors[0]
    assert np.isnan(fit.value("coef")).all()
