"""The functions that a column's expression may call: random draws and operations along rows."""

from typing import Any

import numpy as np

from fitgate_base.arrays import Column
from fitgate_base.expressions.functions import MATHS, Function

CONTINUOUS_DRAWS = frozenset(
    ("normal", "uniform", "t", "lognormal", "laplace", "exponential", "chisquare")
)
DRAWS = CONTINUOUS_DRAWS | {"poisson", "bernoulli"}


def column_functions(rng: np.random.Generator, size: int, n: int) -> dict[str, Function]:
    shape = (size, n)

    def rows(value: Any) -> Column:
        return as_column(value, n)

    # Scaling a standard draw is several times faster than NumPy's broadcast of parameters.
    def normal(mean: Any = 0.0, sd: Any = 1.0) -> Any:
        return mean + _spread(sd) * rng.standard_normal(shape)

    return {
        **MATHS,
        "normal": normal,
        "lognormal": lambda mean=0.0, sd=1.0: np.exp(normal(mean, sd)),
        "uniform": lambda low=0.0, high=1.0: low + _spread(high - low) * rng.random(shape),
        "t": lambda df: rng.standard_t(df, shape),
        "laplace": lambda mean=0.0, scale=1.0: rng.laplace(mean, scale, shape),
        "exponential": lambda mean=1.0: rng.exponential(mean, shape),
        "chisquare": lambda df: rng.chisquare(df, shape),
        "poisson": lambda mean=1.0: rng.poisson(mean, shape).astype(float),
        "bernoulli": lambda p=0.5: (rng.random(shape) < _probability(p)).astype(float),
        "cumsum": lambda x: np.cumsum(rows(x), axis=1),
        "lag": lambda x, rows_back=1, fill=np.nan: _lag(rows(x), rows_back, fill),
        "by": lambda group, draw: _by(rows(group), rows(draw)),
        "mean": lambda x: np.nanmean(rows(x), axis=1, keepdims=True),
        "sd": lambda x: np.nanstd(rows(x), axis=1, ddof=1, keepdims=True),
    }


def as_column(value: Any, n: int) -> Column:
    """A number or array as (replicates or 1, n)."""
    array = np.atleast_2d(value)
    if array.dtype.kind != "U":
        array = array.astype(float, copy=False)
    return array if array.shape[1] == n else np.repeat(array, n, axis=1)


def _spread(value: Any) -> Any:
    if np.any(value < 0):
        raise ValueError("the spread is negative")
    return value


def _probability(p: Any) -> Any:
    if not np.all((p >= 0) & (p <= 1)):
        raise ValueError("p must be between 0 and 1")
    return p


def _lag(column: Column, rows_back: Any, fill: Any) -> Column:
    if np.ndim(rows_back) or rows_back < 0 or rows_back != int(rows_back):
        raise ValueError("rows_back must be a whole number, 0 or more")
    shift = min(int(rows_back), column.shape[1])
    lagged = np.roll(column, shift, axis=1)
    lagged[:, :shift] = "" if column.dtype.kind == "U" else fill
    return lagged


def _by(group: Column, draw: Column) -> Column:
    """Give every row the draw of its group's first row."""
    order = np.argsort(group, axis=1, kind="stable")
    ordered = np.take_along_axis(group, order, axis=1)
    starts = np.ones(group.shape, bool)
    starts[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    start_of_run = np.maximum.accumulate(starts * np.arange(group.shape[1]), axis=1)
    first = np.empty_like(order)
    np.put_along_axis(first, order, np.take_along_axis(order, start_of_run, axis=1), axis=1)
    return np.take_along_axis(draw, first, axis=1)
