"""The published strategies give data that any right code gets right."""

import numpy as np
import pytest
from hypothesis import given, settings

import fitgate
import subjects
from fitgate import strategies

quick = settings(max_examples=30)


@quick
@given(strategies.regression_data())
def test_regression_data_is_well_posed(data):
    exact = fitgate.exact_ols(*data)
    assert subjects.right(*data) == pytest.approx(exact.coef, abs=1e-11)
    assert exact.r2 < 1
    assert exact.df_resid >= 1


@quick
@given(strategies.line_data(), strategies.metric_data())
def test_lines_and_scores_are_flat_and_vary(line, scored):
    assert all(column.ndim == 1 and np.ptp(column) for column in (*line, scored[0]))
    assert fitgate.r2(*scored) < 1


@quick
@given(strategies.neighbour_data())
def test_neighbours_never_tie(data):
    X, y, X_new, k = data
    assert fitgate.knn(X, y, X_new, k) == pytest.approx(fitgate.knn(X[::-1], y[::-1], X_new, k))
