"""A GLM's maximum on long data, proven in floats, against the one proven in balls."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from fitgate.core.design import Design
from fitgate.exact import likelihood
from fitgate.exact.glm import ExactLogistic, ExactPoisson

pytestmark = pytest.mark.filterwarnings("error")

N = 500
RNG = np.random.default_rng(0)
X, CHANCE = RNG.normal(size=(N, 2)), RNG.random(N)
Y = (1 / (1 + np.exp(-1 - X.sum(axis=1))) > CHANCE) * 1.0


def design(X, y=Y, **arrays):
    return Design(X[None], y[None], ("a", "b"), **{k: v[None] for k, v in arrays.items()})


PROVEN = {
    "tidy": design(X),
    "mixed units": design(X * [1e-9, 1e9]),
    "a little off centre": design(X + 10),
    "weights and an offset": design(X, weights=1 + CHANCE[::-1], offset=CHANCE[::-1]),
}
HARD = {
    "timestamps": design(X + 1.7e9),
    "collinear": design(X[:, :1] + 1e-9 * X),
    "separated": design(X, (X[:, 0] > 0) * 1.0),
    "nearly separated": design(X, (X[:, 0] + 0.01 * X[::-1, 1] > 0) * 1.0),
    "a dummy with no event": design(np.c_[X[:, 0], (Y == 0) & (CHANCE > 0.9)]),
}


@pytest.mark.parametrize("exact", [ExactLogistic, ExactPoisson])
@pytest.mark.parametrize("name", [*PROVEN, *HARD])
def test_both_routes_agree(monkeypatch, exact, name):
    with monkeypatch.context() as patch:
        if name in PROVEN:
            patch.delattr(likelihood.Likelihood, "_derivatives")
        quick = exact((PROVEN | HARD)[name])
        errors = quick.errors
    monkeypatch.setattr(likelihood, "FEWEST_ROWS_IN_FLOATS", N + 1)
    in_balls = exact(quick.design)
    assert errors == in_balls.errors
    for quantity in ("coef", "se", "p", "deviance"):
        assert_allclose(quick.value(quantity), in_balls.value(quantity), 1e-11)


def test_a_point_that_is_off_the_maximum_is_not_proven(monkeypatch):
    right = ExactLogistic(PROVEN["tidy"]).value("coef")
    newton = likelihood.Likelihood._float_newton
    monkeypatch.setattr(likelihood.Likelihood, "_float_newton", lambda *a: newton(*a) * (1 + 1e-10))
    assert_allclose(ExactLogistic(PROVEN["tidy"]).value("coef"), right, 1e-13)
