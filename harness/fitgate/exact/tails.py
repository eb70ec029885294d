"""Tail probabilities from SciPy, carried on to statistics whose squares are beyond floats.

An infinite df gives the limiting distribution: the normal for t, and χ² for F.
"""

import math

import numpy as np
lazy from scipy import special

from fitgate_base.arrays import Floats

_POWER_LAW_FROM = 1e50
"""From here on, the tail of t or √F is a power law to the last digit."""


def two_sided_t(t: Floats, df: float) -> Floats:
    size = np.abs(t)
    if math.isinf(df):
        return 2 * special.ndtr(-size)
    tail = np.asarray(2 * special.stdtr(df, -np.minimum(size, _POWER_LAW_FROM)), np.float64)
    return tail * (_POWER_LAW_FROM / np.maximum(size, _POWER_LAW_FROM)) ** df


def critical_t(df: float) -> float:
    """For a 95% interval."""
    return float(-special.ndtri(0.025) if math.isinf(df) else -special.stdtrit(df, 0.025))


def f_tail(f: float, root_f: float, slopes: int, df: float) -> float:
    if math.isinf(df):
        return chi_square_tail(slopes * f, slopes)
    if root_f > _POWER_LAW_FROM:
        return float(
            special.fdtrc(slopes, df, _POWER_LAW_FROM**2) * (_POWER_LAW_FROM / root_f) ** df
        )
    # Not fdtrc: it has only 11 digits at a million df, and before SciPy 1.17, 12 in far tails.
    if slopes * f < df:
        return float(special.betaincc(slopes / 2, df / 2, slopes * f / (df + slopes * f)))
    return float(special.betainc(df / 2, slopes / 2, df / (df + slopes * f)))


def chi_square_tail(statistic: float, df: int) -> float:
    return float(special.chdtrc(df, statistic))
