"""Python libraries as subjects, each called as its own manual calls it.

An adapter converts its input only where the library asks for that. Imports are inside the
functions, so that each model loads one library.
"""

import numpy as np


def polars_correlation(x, y):
    import polars as pl

    return pl.DataFrame({"x": x, "y": y}).select(pl.corr("x", "y")).item()


def duckdb_line(xs, ys):
    import duckdb
    import pandas as pd

    table = pd.DataFrame({"x": np.asarray(xs), "y": np.asarray(ys)})
    query = "regr_slope(y, x), regr_intercept(y, x), regr_r2(y, x)"
    slope, intercept, r2 = duckdb.from_df(table).aggregate(query).fetchall()[0]
    return {"slope": slope, "intercept": intercept, "r2": r2}


def mlxtend_ols(X, y):
    from mlxtend.regressor import LinearRegression

    model = LinearRegression(method="qr").fit(X, y)
    return np.append(model.b_, model.w_)


def river_r2(y_true, y_pred):
    from river import metrics

    metric = metrics.R2()
    for truth, prediction in zip(y_true.tolist(), y_pred.tolist(), strict=True):
        metric.update(truth, prediction)
    return metric.get()


def hydroerr_rmse(y_true, y_pred):
    import HydroErr

    return HydroErr.rmse(y_pred, y_true)


def hydroeval_nse(y_true, y_pred):
    import hydroeval

    return hydroeval.evaluator(hydroeval.nse, y_pred, y_true)
