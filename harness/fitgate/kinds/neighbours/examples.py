"""Small data for the laws of nearest neighbours."""

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st

from fitgate.core.design import Design
from fitgate.oracle.examples import tables
from fitgate_base.arrays import Floats, predictor_names


@st.composite
def neighbour_data(
    draw: st.DrawFn, *, max_rows: int = 8, max_predictors: int = 3
) -> tuple[Floats, Floats, Floats, int]:
    """Draw `(X, y, X_new, k)`. No two rows are equal, or equally far from a new row."""
    p = draw(st.integers(1, max_predictors))
    table = draw(tables(p + 1, 2, max_rows))
    table += np.arange(len(table))[:, None] * 3
    X, y, X_new = table[:, :p].copy(), table[:, p].copy(), draw(tables(p, 1, 2))
    distances = np.sort(((X_new[:, None] - X) ** 2).sum(axis=2), axis=1)
    assume(np.diff(distances).all() and y.var() > 0)
    return X, y, X_new, draw(st.integers(1, len(y)))


@st.composite
def designs(draw: st.DrawFn) -> Design:
    X, y, X_new, k = draw(neighbour_data())
    design = Design(X[None], y[None], predictor_names(X.shape[1]), X_test=X_new[None])
    return design.with_params(k=k)
