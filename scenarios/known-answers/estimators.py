"""The estimators that these scenarios study and that fitgate does not have."""

import numpy as np
from scipy import special


def instrumented(data):
    """Two-stage least squares with an intercept and z as the one instrument. Vectorised."""
    z = data["z"] - data["z"].mean(axis=1, keepdims=True)
    return {"coef": {"x": np.vecdot(z, data["y"]) / np.vecdot(z, data["x"])}}


def welch(data):
    """The difference of two means, with Welch's error and degrees of freedom. Vectorised."""
    in_first = data["d"][0] == 1
    first, second = data["y"][:, in_first], data["y"][:, ~in_first]
    m, n = first.shape[1], second.shape[1]
    a, b = first.var(axis=1, ddof=1) / m, second.var(axis=1, ddof=1) / n
    return {
        "coef": {"d": first.mean(axis=1) - second.mean(axis=1)},
        "se": {"d": np.sqrt(a + b)},
        "df_resid": (a + b) ** 2 / (a**2 / (m - 1) + b**2 / (n - 1)),
    }


def screen_and_refit(data, threshold):
    """Fit y on all other columns, keep those with p below the threshold, and fit again."""
    is_outcome = np.asarray(data.columns) == "y"
    centred = data.to_numpy() - data.to_numpy().mean(axis=0)
    X, y = centred[:, ~is_outcome], centred[:, is_outcome].ravel()
    kept = _least_squares(X, y)[0] < threshold
    if not kept.any():
        return {"kept": 0, "r2": 0, "f_p": 1, "significant": 0}
    p, r2, f_p = _least_squares(X[:, kept], y)
    return {"kept": kept.sum(), "r2": r2, "f_p": f_p, "significant": np.sum(p < 0.05)}


def _least_squares(X, y):
    """For centred columns: each slope's p-value, R², and the p-value of F."""
    slopes, df = X.shape[1], len(y) - X.shape[1] - 1
    inverse = np.linalg.inv(X.T @ X)
    coef = inverse @ (X.T @ y)
    sse = np.sum((y - X @ coef) ** 2)
    t = coef / np.sqrt(inverse.diagonal() * sse / df)
    r2 = 1 - sse / (y @ y)
    f = (r2 / slopes) / ((1 - r2) / df)
    return 2 * special.stdtr(df, -np.abs(t)), r2, special.fdtrc(slopes, df, f)
