"""Statistics whose library functions need a line to fit their kind."""

import numpy as np
from scipy import stats


def cov(x, y, ddof):
    return np.cov(x, y, ddof=ddof)[0, 1]


def corrcoef(x, y):
    return np.corrcoef(x, y)[0, 1]


def pearsonr(x, y):
    return stats.pearsonr(x, y).statistic
