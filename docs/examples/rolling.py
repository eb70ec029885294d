"""The rolling statistics of well-known libraries as subjects, each called in its usual way."""

import pandas as pd


def pandas_mean(x, window):
    return pd.Series(x).rolling(window).mean()


def pandas_variance(x, window, ddof=1):
    return pd.Series(x).rolling(window).var(ddof)


def pandas_sd(x, window, ddof=1):
    return pd.Series(x).rolling(window).std(ddof)


def pandas_covariance(x, y, window, ddof=1):
    return pd.Series(list(x)).rolling(window).cov(pd.Series(list(y)), ddof=ddof)


def pandas_correlation(x, y, window):
    return pd.Series(list(x)).rolling(window).corr(pd.Series(list(y)))


def polars_mean(x, window):
    import polars as pl

    return pl.Series(x).rolling_mean(window)


def polars_variance(x, window, ddof=1):
    import polars as pl

    return pl.Series(x).rolling_var(window, ddof=ddof)


def polars_sd(x, window, ddof=1):
    import polars as pl

    return pl.Series(x).rolling_std(window, ddof=ddof)


def polars_covariance(x, y, window, ddof=1):
    import polars as pl

    return pl.select(pl.rolling_cov(pl.lit(x), pl.lit(y), window_size=window, ddof=ddof))


def polars_correlation(x, y, window):
    import polars as pl

    return pl.select(pl.rolling_corr(pl.lit(x), pl.lit(y), window_size=window))


def bottleneck_variance(x, window, ddof=1):
    import bottleneck

    return bottleneck.move_var(x, window, ddof=ddof)


def statsmodels_rolling_ols(X, y, window):
    from statsmodels.api import add_constant
    from statsmodels.regression.rolling import RollingOLS

    return RollingOLS(y, add_constant(X, has_constant="add"), window).fit(params_only=True)
