import numpy as np
import pytest
from numpy.testing import assert_allclose

from fitgate.regression.neighbours import predict

pytestmark = pytest.mark.filterwarnings("error")

SHAPES = [(40, 1), (40, 3), (1500, 1), (1500, 3), (1500, 12), (4100, 2)]


def by_sorting(X, y, new, k):
    squares = ((X[:, None] - new[:, :, None]) ** 2).sum(axis=3)
    nearest = np.argsort(squares, axis=2, kind="stable")[..., :k]
    return y[np.arange(len(y))[:, None, None], nearest].mean(axis=2)


def data(n, p):
    rng = np.random.default_rng(n + p)
    return rng.normal(size=(2, n, p)), rng.normal(size=(2, n)), rng.normal(size=(2, 50, p))


@pytest.mark.parametrize("k", [1, 7, 40])
@pytest.mark.parametrize(("n", "p"), SHAPES)
@pytest.mark.parametrize(
    "change",
    [np.asarray, np.round, np.sign, np.zeros_like, lambda X: X + 1.7e9, lambda X: X[:1]],
    ids=["tidy", "ties", "two values", "all the same", "offset", "fixed"],
)
def test_matches_a_stable_sort(n, p, k, change):
    X, y, new = data(n, p)
    X, new = change(X), change(new)
    assert_allclose(predict(X, y, new, k), by_sorting(X, y, new, k), atol=1e-14)


@pytest.mark.parametrize("power", [-1000, 1020])
@pytest.mark.parametrize(("n", "p"), SHAPES)
def test_near_the_float_limits(n, p, power):
    X, y, new = data(n, p)
    scaled = predict(*(np.ldexp(part, power) for part in (X, y + 5, new)), 5)
    assert_allclose(np.ldexp(scaled, -power), by_sorting(X, y + 5, new, 5))


@pytest.mark.parametrize(("n", "p"), SHAPES)
def test_one_huge_row_does_not_blur_tiny_ones(n, p):
    X, y, new = data(n, p)
    right = by_sorting(X[:, 1:], y[:, 1:], new, 3)
    X, new = np.ldexp(X, -900), np.ldexp(new, -900)
    X[:, 0] = 1e300
    assert_allclose(predict(X, y, new, 3), right)


def test_missing_values_give_nan_where_they_matter():
    X, y, new = data(40, 3)
    right = by_sorting(X, y, new, 3)
    X[0, 3, 1] = new[1, 2, 0] = right[0] = right[1, 2] = np.nan
    assert_allclose(predict(X, y, new, 3), right)


def test_many_new_rows_come_back_in_their_own_order():
    rng = np.random.default_rng(0)
    X, y, new = (
        rng.normal(size=(1, 300, 3)),
        rng.normal(size=(1, 300)),
        rng.normal(size=(1, 4100, 3)),
    )
    assert_allclose(predict(X, y, new, 4), by_sorting(X, y, new, 4), atol=1e-14)
