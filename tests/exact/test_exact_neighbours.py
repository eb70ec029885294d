from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from exact.plain import fractions
from fitgate.exact.neighbours import admissible, predict
from fitgate_base.errors import InputError

pytestmark = pytest.mark.filterwarnings("error")

SMALL = st.integers(-2, 2)
ANY = SMALL | st.floats(allow_nan=False, allow_infinity=False) | SMALL.map(lambda i: 1.7e9 + i)


@st.composite
def problems(draw, coordinates, outcomes):
    n, p = draw(st.integers(1, 8)), draw(st.integers(0, 3))
    X = draw(arrays(float, (1, n + 1, p), elements=coordinates))
    y = draw(arrays(float, (1, n), elements=outcomes, fill=st.nothing()))
    return X[:, 1:], y, X[:, :1], draw(st.integers(1, n))


def distances(X, X_new):
    return ((fractions(X[0]) - fractions(X_new[0])) ** 2).sum(axis=1)


@given(problems(ANY, ANY))
def test_predictions_equal_fractions_and_are_admissible(problem):
    X, y, X_new, k = problem
    nearest = np.argsort(distances(X, X_new), kind="stable")[:k]
    assert predict(*problem) == float(fractions(y[0, nearest]).sum() / k)
    assert admissible(*problem, predict(*problem), 0).all()


@given(problems(SMALL, st.integers(0, 9)))
def test_just_the_valid_choices_among_ties_are_admissible(problem):
    X, y, X_new, k = problem
    away = distances(X, X_new)
    choices = map(list, combinations(range(len(away)), k))
    sums = {y[0, rows].sum() for rows in choices if sorted(away[rows]) == sorted(away)[:k]}
    accepted = admissible(*problem, np.arange(9 * k + 1)[:, None] / k, 1e-9, all_tied=False)
    assert set(np.flatnonzero(accepted)) == sums


@pytest.mark.parametrize(("other", "tied"), [(1 + 2**-52, True), (1 + 1e-13, False)])
def test_distances_a_rounding_apart_are_tied(other, tied):
    problem = np.array([[[other], [-1]]]), np.array([[5.0, 9]]), np.zeros((1, 1, 1)), 1
    assert predict(*problem) == 9
    given_means = np.array([[5], [7], [9], [np.nan]])
    assert admissible(*problem, given_means, 0.1)[:, 0].tolist() == [tied, tied, True, False]


def test_too_many_ties_to_search_never_rejects_a_right_answer():
    y = np.random.default_rng(0).normal(size=(1, 300))
    means = np.array([[y[0, ::10].mean()], [np.sort(y)[0, -30:].mean() + 1e-6]])
    accepted = admissible(np.zeros((1, 300, 1)), y, np.ones((1, 1, 1)), 30, means, 1e-12)
    assert accepted[:, 0].tolist() == [True, False]


def test_bad_input():
    X, y, X_new = np.array([[[0.0], [4]]]), np.array([[5, 9], [5, np.nan]]), [[[np.nan], [3]]]
    np.testing.assert_array_equal(predict(X, y, np.array(X_new), 1), [[np.nan, 9], [np.nan] * 2])
    with pytest.raises(InputError, match="k is 3"):
        predict(X, y, X, 3)
