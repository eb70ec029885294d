"""The route through floats with a bounded error, against exact arithmetic."""

from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose

from exact.plain import design_of, fractions
from fitgate.exact import ExactLeastSquares, bounded
from fitgate.exact.system import System
from fitgate.exact.twofold import MOST_TERMS, PRODUCT_ERROR, Twofold, dot_products

pytestmark = pytest.mark.filterwarnings("error")

RNG = np.random.default_rng(0)
X, NOISE = RNG.normal(size=(60, 17)), RNG.normal(size=60)
Y = X.sum(axis=1) + NOISE
LONG = RNG.normal(size=(5000, 17))
WHOLE = RNG.integers(0, 9, X.shape)
NAMES = "coef", "se", "p", "r2", "adj_r2", "f", "sse", "mse", "vif", "breusch_pagan_p"

PROVEN = {
    "tidy": design_of(X, Y),
    "no intercept": design_of(X + 3, Y, intercept=False),
    "weights": design_of(X, Y, weights=np.exp(NOISE) * 1e-201 * (np.arange(60) % 7 > 0)),
    "mixed units": design_of(X * np.geomspace(1e-150, 1e150, 17), Y * 1e100),
    "several chunks": design_of(LONG[:, 1:], LONG[:, 0]),
}
DEGENERATE = {
    "perfect fit": design_of(WHOLE, WHOLE.sum(axis=1)),
    "dependent": design_of(np.c_[WHOLE, WHOLE[:, 0] - WHOLE[:, 1]], Y),
    "a zero column": design_of(np.c_[X, 0 * Y], Y),
    "slopes of zero": design_of(np.r_[X, -X], np.r_[Y, Y]),
    "timestamps": design_of(X + 1.7e9, Y),
}


def assert_same_as_exact(design, names=NAMES):
    quick, exact = ExactLeastSquares(design), ExactLeastSquares(design, shortcuts=False)
    assert quick.errors == exact.errors
    for name in names:
        assert_allclose(quick.value(name), exact.value(name), 1e-13, err_msg=name)


@pytest.mark.parametrize("name", PROVEN)
def test_ordinary_wide_fits_need_no_exact_solution(name):
    system = System(PROVEN[name])
    assert system.error is None
    assert len(system.coef) == system.k
    assert "solver" not in vars(system)
    assert_same_as_exact(PROVEN[name])


@pytest.mark.parametrize("name", DEGENERATE)
def test_what_the_bound_cannot_settle_is_solved_exactly(name):
    assert_same_as_exact(DEGENERATE[name])


@pytest.mark.parametrize("gap", np.geomspace(1e-1, 1e-9, 9))
def test_the_bound_holds_as_columns_grow_collinear(gap):
    assert_same_as_exact(design_of(np.c_[X, X[:, 0] + gap * NOISE[::-1]], Y), NAMES[:3])


def test_a_poor_inverse_is_noticed(monkeypatch):
    invert = np.linalg.inv
    monkeypatch.setattr(bounded.np.linalg, "inv", lambda matrix: invert(matrix) * (1 + 1e-5))
    assert_same_as_exact(PROVEN["tidy"], NAMES[:3])


@pytest.mark.parametrize(
    "columns",
    [
        X[:, :6],
        X[:, :6] + 1.7e9,
        np.c_[X[:, :3], np.arange(60)[:, None] % 4 == [1, 2, 3]],
        np.c_[X[:, :5], X[:, 0] ** 2 // 1, np.arange(60) % 3 == 0, np.arange(60) % 6 == 0],
        np.c_[WHOLE[:, :5], WHOLE[:, 0] * WHOLE[:, 1]],
        X[:, :10],
    ],
    ids=["tidy", "far", "dummies", "nested dummies", "a product", "more terms than rows"],
)
def test_whites_test(columns):
    assert_same_as_exact(design_of(columns, Y), ["white_p"])


def test_dot_products_keep_their_stated_error():
    values = 1 - RNG.random((3, MOST_TERMS)) * [[1e-6], [1], [2]]
    weights = RNG.random(MOST_TERMS)
    rooted = Twofold.halves(values).times(Twofold.root(weights))
    right = fractions(values) * fractions(weights) @ fractions(values).T
    lengths = np.linalg.norm(rooted.high, axis=1)
    for other in rooted, Twofold(*rooted):
        error = sum(map(fractions, dot_products(rooted, other)), Fraction()) - right
        assert (np.abs(error) < PRODUCT_ERROR * np.outer(lengths, lengths)).all()
