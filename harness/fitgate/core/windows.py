"""Trailing windows: the parameter that declares them, and a series cut into them."""

from dataclasses import replace

import numpy as np

from fitgate.core.call import Call, Param
from fitgate.core.design import ROW_ARRAYS, TEST_ARRAYS, Design
from fitgate_base.arrays import Flags, Ints

WINDOW = Param("window", 20, low=1, whole=True)


def with_window(call: Call) -> Call:
    """The call with the parameter `window`, unless that makes no sense or means something else."""
    summarises_rows = "y" in call.arrays and "X_test" not in call.arrays
    if not summarises_rows or WINDOW.name in call.spellings:
        return call
    return replace(call, params=(*call.params, WINDOW))


def window_of(design: Design) -> int:
    return int(design.params[WINDOW.name])


def count_windows(design: Design) -> int:
    return max(design.n - window_of(design) + 1, 0)


def cut(series: Design, starts: Ints, length: int) -> Design:
    """From one replicate: a block whose replicates are the `length` rows from each start."""
    rows = starts[:, None] + np.arange(length)
    arrays = {name: a[0][rows] for name, a in series.arrays.items() if name in ROW_ARRAYS}
    params = {name: value for name, value in series.params.items() if name != WINDOW.name}
    return replace(series, params=params, **arrays, **dict.fromkeys(TEST_ARRAYS))  # type: ignore[arg-type]


def rows_with_gaps(series: Design) -> Flags:
    """For one replicate."""
    by_row = (array[0] for name, array in series.arrays.items() if name in ROW_ARRAYS)
    gaps = [(~np.isfinite(array)).any(axis=tuple(range(1, array.ndim))) for array in by_row]
    return np.asarray(np.any(gaps, axis=0))


def filled(series: Design) -> Design:
    """One replicate, with each gap given a value from a distant row of the same column."""
    complete = np.flatnonzero(~rows_with_gaps(series))
    if not complete.size:
        return series
    donors = complete[(np.arange(series.n) + len(complete) // 2) % len(complete)]
    by_row = {name: a for name, a in series.arrays.items() if name in ROW_ARRAYS}
    mended = {name: np.where(np.isnan(a), a[:, donors], a) for name, a in by_row.items()}
    return replace(series, **mended)
