"""Hypothesis strategies for the data on which laws are tried.

The values are small whole numbers held as float64, so that a shrunk example can be worked by
hand. Every example is well posed: any right implementation gets it right.
"""

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st

from fitgate.core.call import Data
from fitgate.core.design import Design
from fitgate_base.arrays import Floats, predictor_names

_MOST_CONDITION = 12
_LEAST_UNEXPLAINED = 0.01


@st.composite
def regression_data(
    draw: st.DrawFn, *, max_rows: int = 12, min_predictors: int = 1, max_predictors: int = 3
) -> tuple[Floats, Floats]:
    """Draw `(X, y)`. X is n × p and well conditioned, n ≥ p + 2, and the fit is not perfect."""
    p = draw(st.integers(min_predictors, max_predictors))
    table = draw(tables(p + 1, p + 2, max(max_rows, p + 2)))
    # The simplest draw is all zeros, and this makes it a valid example.
    table += np.eye(len(table), p + 1, k=-1)
    X, y = table[:, :p].copy(), table[:, p].copy()
    columns = np.insert(X, 0, 1.0, axis=1)
    lengths = np.linalg.norm(columns, axis=0)
    assume(lengths.all() and np.linalg.cond(columns / lengths) <= _MOST_CONDITION)
    residuals = y - columns @ np.linalg.lstsq(columns, y)[0]
    assume(y.var() > 0 and residuals.var() >= _LEAST_UNEXPLAINED * y.var())
    return X, y


def line_data(*, max_rows: int = 12) -> st.SearchStrategy[tuple[Floats, Floats]]:
    """Draw `(xs, ys)`, both 1-D, as `regression_data` does with one predictor."""
    pairs = regression_data(max_rows=max_rows, max_predictors=1)
    return pairs.map(lambda data: (data[0][:, 0], data[1]))


@st.composite
def metric_data(draw: st.DrawFn, *, max_rows: int = 12) -> tuple[Floats, Floats]:
    """Draw `(y_true, y_pred)`. The truth is not constant, and the prediction is not perfect."""
    table = draw(tables(2, 2, max_rows))
    truth, predicted = (table + np.eye(len(table), 2)).T.copy()
    assume(truth.var() > 0 and (truth != predicted).any())
    return truth, predicted


@st.composite
def designs(draw: st.DrawFn, data: Data) -> Design:
    """The same data, as the laws take it."""
    if data in (Data.PREDICTIONS, Data.SINGLE):
        y, predicted = draw(metric_data())
        if data is Data.SINGLE:
            return Design(np.empty((1, len(y), 0)), y[None], (), response="x")
        return Design(np.empty((1, len(y), 0)), y[None], (), predicted=predicted[None])
    X, y = draw(regression_data(max_predictors=1 if data is Data.PAIR else 3))
    return Design(X[None], y[None], predictor_names(X.shape[1]), X_test=X[None, :2] + 1)


def tables(columns: int, min_rows: int, max_rows: int) -> st.SearchStrategy[Floats]:
    row = st.tuples(*[st.integers(-9, 9)] * columns)
    return st.lists(row, min_size=min_rows, max_size=max_rows).map(lambda r: np.array(r, float))
