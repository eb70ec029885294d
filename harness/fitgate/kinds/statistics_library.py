"""The statistics as the usual libraries give them, for `with: statsmodels`.

scikit-learn is no dependency, so its metrics are put together from NumPy and statsmodels.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
lazy from statsmodels.stats.weightstats import DescrStatsW
lazy from statsmodels.tools import eval_measures

from fitgate_base.arrays import Floats


def _measures() -> Any:
    return eval_measures


def _explained_variance(y_true: Floats, y_pred: Floats, weights: Floats | None = None) -> Any:
    return 1 - DescrStatsW(y_true - y_pred, weights).var / DescrStatsW(y_true, weights).var


USUAL: Mapping[str, Callable[..., Any]] = {
    "mean": lambda x, weights=None: np.average(x, weights=weights),
    "variance": lambda x, ddof: np.var(x, ddof=ddof),
    "sd": lambda x, ddof: np.std(x, ddof=ddof),
    "covariance": lambda x, y, ddof: np.cov(x, y, ddof=ddof)[0, 1],
    "correlation": lambda x, y: np.corrcoef(x, y)[0, 1],
    "mape": lambda y, predicted, weights=None: np.average(
        np.abs((y - predicted) / y), weights=weights
    ),
    "msle": lambda y, predicted, weights=None: np.average(
        (np.log1p(y) - np.log1p(predicted)) ** 2, weights=weights
    ),
    "explained_variance": _explained_variance,
    "max_error": lambda y, predicted: _measures().maxabs(y, predicted),
    "median_ae": lambda y, predicted: _measures().medianabs(y, predicted),
}
