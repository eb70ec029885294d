"""The GLM and ridge solvers against their referees, and the GLM referee against statsmodels."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm

from fitgate.core.design import Design
from fitgate.exact.glm import ExactLogistic, ExactPoisson
from fitgate.exact.penalised import ExactRidge
from fitgate.regression.glm import Logistic, Poisson
from fitgate.regression.ridge import Ridge
from fitgate_base.arrays import predictor_names

PAIRS = {
    "logistic": (Logistic, ExactLogistic),
    "poisson": (Poisson, ExactPoisson),
    "ridge": (Ridge, ExactRidge),
}


def one(x, y):
    X = np.array(x, float).reshape(1, len(y), -1)
    return Design(X, np.array([y], float), predictor_names(X.shape[2]))


def block(kind, size=6, n=40, p=2, level=0.0):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(size, n, p))
    linear = level + X.sum(axis=2) / 2
    y = rng.logistic(size=linear.shape) < linear
    if kind != "logistic":
        y = rng.poisson(np.exp(linear))
    names = predictor_names(p)
    return Design(X, y * 1.0, names, X_test=X[:, :5], y_test=linear[:, :5], params={"alpha": 2})


def with_outlier(design):
    X, y = design.X.copy(), design.y.copy()
    X[:, 0], y[:, 0] = -1e4, 0
    return replace(design, X=X, y=y)


CHANGES = {
    "plain": lambda d: d,
    "fixed X": lambda d: replace(d, X=d.X[:1]),
    "no intercept": lambda d: replace(d, intercept=False),
    "weights": lambda d: replace(d, weights=np.arange(40.0)[None] % 4 / 3),
    "kept rows": lambda d: replace(d, kept=d.X[:, :, 0] < 1),
    "offset": lambda d: replace(d, offset=800 + np.sin(d.X[:, :, 0])),
    "timestamps": lambda d: d.with_columns(lambda X: 1.7e9 + 600 * X),
    "mixed units": lambda d: d.with_columns(lambda X: X * [1e-12, 1e12]),
    "float limits": lambda d: d.with_columns(lambda X: X * [1e90, 1e140]),
    "collinear": lambda d: d.with_columns(lambda X: X @ [[1, 1], [0, 1e-5]]),
    "exp overflows": with_outlier,
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("kind", PAIRS)
def test_the_solver_agrees_with_the_referee(kind, change):
    design = CHANGES[change](block(kind))
    ours, exact = (fit(design) for fit in PAIRS[kind])
    assert ours.errors == exact.errors == {}
    for name in exact.names:
        np.testing.assert_allclose(ours.value(name), exact.value(name), 1e-7, err_msg=name)


def test_large_counts_keep_their_likelihood():
    design = block("poisson", level=25)
    for name in ("coef", "se", "deviance", "loglik"):
        np.testing.assert_allclose(*(fit(design).value(name) for fit in PAIRS["poisson"]), 1e-8)


def test_ridge_fits_more_columns_than_rows():
    design = replace(block("ridge", n=6, p=15), params={"alpha": 1e-9})
    np.testing.assert_allclose(*(fit(design).value("coef") for fit in PAIRS["ridge"]), 1e-8)


@pytest.mark.parametrize(
    ("kind", "family"), [("logistic", sm.families.Binomial), ("poisson", sm.families.Poisson)]
)
def test_the_referee_agrees_with_statsmodels(kind, family):
    design, weights = block(kind, size=1), 1 + np.arange(40.0) % 3
    offset = np.cos(weights)
    ours = PAIRS[kind][1](replace(design, weights=weights[None], offset=offset[None]))
    X = sm.add_constant(design.X[0])
    peer = sm.GLM(design.y[0], X, family(), offset, freq_weights=weights).fit(tol=1e-14)
    expected = {"coef": peer.params, "se": peer.bse, "t": peer.tvalues, "p": peer.pvalues}
    expected |= {"ci_low": peer.conf_int()[:, 0], "deviance": peer.deviance, "loglik": peer.llf}
    for name, value in (expected | {"predictions": peer.predict(X[:5])}).items():
        np.testing.assert_allclose(ours.value(name)[0], value, 1e-6, err_msg=name)


def test_the_referee_has_every_digit():
    assert ExactPoisson(one([0, 1], [1, 2])).value("coef")[0, 1] == np.log(2)


@pytest.mark.parametrize(
    ("kind", "x", "y", "separated"),
    [
        ("logistic", [0, 1, 2, 3], [0, 0, 1, 1], True),
        ("logistic", [0, 1, 1, 3], [0, 0, 1, 1], True),
        ("logistic", [0, 1 + 1e-9, 1, 3], [0, 0, 1, 1], False),
        ("logistic", [0, 1, 2, 1e12], [0, 1, 0, 1], False),
        ("logistic", 1.7e9 + np.array([0, 1, 1, 3]), [0, 0, 1, 1], True),
        ("logistic", [0, 1, 2], [1, 1, 1], True),
        ("logistic", [[0, 3], [1, 2], [3, 0], [3, 3], [0, 0]], [0, 1, 0, 1, 0], True),
        ("poisson", [0, 0, 1, 1], [0, 0, 2, 5], True),
        ("poisson", [0, 1, 2], [0, 0, 7], True),
        ("poisson", [0, 1, 2], [0, 7, 0], False),
    ],
)
def test_separation_is_told_from_a_large_estimate(kind, x, y, separated):
    for fit in PAIRS[kind]:
        found = fit(one(x, y))
        assert ("separated" in found.errors.get(0, "")) == separated
        assert np.isnan(found.value("coef")).all() == separated


@pytest.mark.parametrize("kind", ["logistic", "poisson"])
def test_both_find_the_same_replicates_separated(kind):
    design = block(kind, size=150, n=9, level=-1).with_columns(np.round)
    ours, exact = (fit(design) for fit in PAIRS[kind])
    assert ours.errors.keys() == exact.errors.keys()
    assert 20 < len(ours.errors) < 130


@pytest.mark.parametrize(
    ("kind", "y"),
    [("logistic", [0, 1, 2, 0]), ("poisson", [0, 1.5, 2, 1]), ("poisson", [3, -1, 2, 1])],
)
def test_an_outcome_outside_the_family_is_refused(kind, y):
    for fit in PAIRS[kind]:
        assert fit(one([0, 1, 2, 3], y)).errors[0].startswith("y must be")
