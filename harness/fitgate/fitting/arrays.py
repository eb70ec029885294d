"""The public functions on arrays. Inputs are read by position and never changed."""

import math
from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fitgate.core.design import Cov, Design
from fitgate.fitting.fitted import Fit
from fitgate.regression import LeastSquares, inputs, neighbours
from fitgate.regression.borrowed import BorrowedLeastSquares
from fitgate.regression.failures import not_finite
from fitgate.regression.metrics import score
from fitgate_base.arrays import Floats
from fitgate_base.errors import InputError, unknown
lazy from fitgate.exact import ExactLeastSquares

_MOST_NUMBERS_COPIED = 1 << 19
_COVS = {cov.lower(): cov for cov in Cov}


def ols(
    X: ArrayLike,
    y: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    intercept: bool = True,
    cov: str = "classical",
    groups: ArrayLike | None = None,
    lags: int | None = None,
) -> Fit:
    """Fit y on the columns of X, which has no column of ones, by least squares.

    `cov` is "classical", "HC0" to "HC3", "cluster" or "HAC" (Newey–West). Giving `groups` implies
    "cluster", and giving `lags` implies "HAC". Missing values and dependent columns raise
    ValueError.

    >>> ols([1, 2, 3, 4, 5], [1, 3, 2, 5, 4]).coef.round(6)
    array([0.6, 0.8])
    """
    design = _design(X, y, weights, intercept, cov, groups, lags, _MOST_NUMBERS_COPIED)
    borrowed = design.X.size + design.y.size > _MOST_NUMBERS_COPIED
    return Fit(design, (BorrowedLeastSquares if borrowed else LeastSquares)(design))


def exact_ols(
    X: ArrayLike,
    y: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    intercept: bool = True,
    cov: str = "classical",
    groups: ArrayLike | None = None,
    lags: int | None = None,
) -> Fit:
    """Fit as `ols` does, but in exact arithmetic on the numbers as stored.

    Each coefficient is the nearest float to the exact answer, so it can be your expected value.

    >>> exact_ols([1e9, 1e9 + 1, 1e9 + 2], [0, 1, 1]).coef.tolist()
    [-499999999.8333333, 0.5]
    """
    design = _design(X, y, weights, intercept, cov, groups, lags, math.inf)
    _require_finite((*design.predictors, design.response), (*design.X[0].T, design.y[0]))
    return Fit(design, ExactLeastSquares(design, shortcuts=False), is_exact=True)


def squared_error(
    y_true: ArrayLike, y_pred: ArrayLike, *, weights: ArrayLike | None = None
) -> float:
    """Return the sum of squared errors, Σw(y − ŷ)². Without `weights`, each w is 1.

    >>> squared_error([0, 2, 4], [1, 2, 3])
    2.0
    """
    return _score("sse", y_true, y_pred, weights)


def r2(y_true: ArrayLike, y_pred: ArrayLike, *, weights: ArrayLike | None = None) -> float:
    """Return R², which is 1 − Σw(y − ŷ)² / Σw(y − ȳ)².

    It is negative when the mean predicts better, and NaN when `y_true` is constant.

    >>> r2([1, 2, 3], [11, 12, 13])
    -149.0
    """
    return _score("r2", y_true, y_pred, weights)


def rmse(y_true: ArrayLike, y_pred: ArrayLike, *, weights: ArrayLike | None = None) -> float:
    """Return the root mean squared error, √(Σw(y − ŷ)² / Σw).

    >>> rmse([0, 0], [20, 20])
    20.0
    """
    return _score("rmse", y_true, y_pred, weights)


def mae(y_true: ArrayLike, y_pred: ArrayLike, *, weights: ArrayLike | None = None) -> float:
    """Return the mean absolute error, Σw|y − ŷ| / Σw.

    >>> mae([0, 0], [1, -3])
    2.0
    """
    return _score("mae", y_true, y_pred, weights)


def knn(X: ArrayLike, y: ArrayLike, X_new: ArrayLike, k: int) -> Floats:
    """Predict each new row as the mean y of the k nearest rows of X.

    Distance is Euclidean, on X as given. Ties go to the earlier row.

    >>> knn([0, 4, 10], [5, 9, 1], [0, 9], k=2)
    array([7., 5.])
    """
    rows, outcome = inputs.matrix(X, "X"), inputs.vector(y, "y")
    inputs.require_same_length(X=rows, y=outcome)
    names = inputs.column_names(X, rows.shape[1])
    new = inputs.new_rows(X_new, "X_new", names)
    if isinstance(k, bool) or not isinstance(k, Integral):
        raise InputError(f"k must be a whole number, not {k!r}")
    if not all(np.isfinite(array).all() for array in (rows, outcome, new)):
        _require_finite((*names, "y"), (*rows.T, outcome))
        _require_finite((f"{name} of X_new" for name in names), new.T)
    return np.asarray(neighbours.predict(rows[None], outcome[None], new[None], int(k))[0])


def _score(name: str, y_true: ArrayLike, y_pred: ArrayLike, weights: Any) -> float:
    truth, predicted = inputs.vector(y_true, "y_true"), inputs.vector(y_pred, "y_pred")
    weights = None if weights is None else _weights(weights)
    inputs.require_same_length(y_true=truth, y_pred=predicted, weights=weights)
    if weights is not None and not weights.any():
        raise InputError("weights are all zero, so there is no row to score")
    value = float(score(name, truth, predicted, weights))
    if weights is not None or not math.isfinite(value):
        _require_finite(("y_true", "y_pred"), (truth, predicted))
    return value


def _design(
    X: Any,
    y: Any,
    weights: Any,
    intercept: bool,
    cov: str,
    groups: Any,
    lags: Any,
    most_copied: float,
) -> Design:
    rows, outcome = inputs.matrix(X, "X"), inputs.vector(y, "y")
    weights = None if weights is None else _weights(weights)
    codes = None if groups is None else inputs.group_codes(groups)
    inputs.require_same_length(X=rows, y=outcome, weights=weights, groups=codes)
    if not isinstance(intercept, bool | np.bool_):
        raise InputError(f"intercept must be True or False, not {intercept!r}")
    if not intercept and not rows.shape[1]:
        raise InputError("there is nothing to fit: X has no columns and intercept is False")
    if rows.size + outcome.size <= most_copied:
        # Column by column, which is how the solver reads fastest.
        rows, outcome = rows.copy(order="F"), outcome.copy()
        weights = None if weights is None else weights.copy()
    response = getattr(y, "name", None)
    return Design(
        X=rows[None],
        y=outcome[None],
        predictors=inputs.column_names(X, rows.shape[1]),
        response=response if isinstance(response, str) else "y",
        intercept=bool(intercept),
        weights=None if weights is None else weights[None],
        cov=cov_named(cov, clustered=codes is not None, lags=lags),
        lags=None if lags is None else int(lags),
        groups=None if codes is None else codes[None],
    )


def _weights(values: Any) -> Floats:
    weights = inputs.vector(values, "weights")
    _require_finite(["weights"], [weights])
    if len(negative := np.flatnonzero(weights < 0)):
        position = negative[0]
        raise InputError(
            f"weights has a negative value, {weights[position]}, at position {position}"
        )
    return weights


def cov_named(name: str, clustered: bool, lags: Any = None) -> Cov:
    """The kind of standard errors that the three settings ask for together."""
    cov = _COVS.get(str(name).lower())
    if cov is None:
        raise InputError(unknown("cov", name, (known.value for known in Cov)))
    if lags is not None:
        _check_lags(lags, cov, clustered)
        return Cov.HAC
    if cov is Cov.HAC:
        raise InputError("cov='HAC' needs lags: how many rows back the noise may be correlated")
    if cov is Cov.CLUSTER and not clustered:
        raise InputError("cov='cluster' needs groups: one label for each row")
    if clustered and cov not in (Cov.CLASSICAL, Cov.CLUSTER):
        raise InputError(f"groups asks for cluster standard errors, but cov is {name!r}")
    return Cov.CLUSTER if clustered else cov


def _check_lags(lags: Any, cov: Cov, clustered: bool) -> None:
    if isinstance(lags, bool) or not isinstance(lags, Integral) or not 0 <= int(lags) < 2**63:
        raise InputError(f"lags must be a whole number, 0 or more, not {lags!r}")
    if clustered or cov not in (Cov.CLASSICAL, Cov.HAC):
        other = "groups asks for cluster standard errors" if clustered else f"cov is '{cov}'"
        raise InputError(f"lags asks for Newey–West (HAC) standard errors, but {other}")


def _require_finite(names: Iterable[str], columns: Iterable[Floats]) -> None:
    for name, column in zip(names, columns, strict=True):
        if reason := not_finite(name, column):
            raise InputError(reason)
