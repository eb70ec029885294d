"""Statistics and error metrics over the last axis. Each is NaN where it is undefined.

Values are centred before they are squared, and scaled by a power of two if their squares could
overflow or underflow.
"""

from typing import Any

import numpy as np

from fitgate_base.arrays import Floats

_SAFE_EXPONENT = 100


@np.errstate(all="ignore")
def mean(x: Floats, weights: Floats | None = None) -> Floats:
    """Σwx / Σw.

    >>> float(mean(np.array([1.0, 4.0]), np.array([2.0, 1.0])))
    2.0
    """
    unit, power = _scaled(x, weights)
    return _times(_average(unit, weights), power)


@np.errstate(all="ignore")
def variance(x: Floats, ddof: float = 1) -> Floats:
    """Σ(x − x̄)² / (n − ddof), for n > ddof.

    >>> float(variance(1e9 + np.array([1.0, 2, 3])))
    1.0
    """
    centred, power = _centred(x)
    return _times(_product_mean(centred, centred, ddof), 2 * power)


@np.errstate(all="ignore")
def sd(x: Floats, ddof: float = 1) -> Floats:
    """The root of the variance."""
    centred, power = _centred(x)
    return _times(np.sqrt(_product_mean(centred, centred, ddof)), power)


@np.errstate(all="ignore")
def covariance(x: Floats, y: Floats, ddof: float = 1) -> Floats:
    """Σ(x − x̄)(y − ȳ) / (n − ddof), for n > ddof."""
    (a, a_power), (b, b_power) = _centred(x), _centred(y)
    return _times(_product_mean(a, b, ddof), a_power + b_power)


@np.errstate(all="ignore")
def correlation(x: Floats, y: Floats) -> Floats:
    """Pearson's, of columns that are not constant.

    >>> round(float(correlation(np.array([0, 1e200, 2e200]), np.array([0, 2e200, 1e200]))), 12)
    0.5
    """
    (a, _), (b, _) = _centred(x), _centred(y)
    lengths = np.sqrt(np.vecdot(a, a) * np.vecdot(b, b))
    return np.asarray(np.clip(np.vecdot(a, b) / lengths, -1, 1))


@np.errstate(all="ignore")
def mape(y_true: Floats, y_pred: Floats, weights: Floats | None = None) -> Floats:
    """The mean of |error / y_true|, for a truth that is never zero."""
    errors = y_true - y_pred
    shares = np.where(np.isinf(errors), 1 - y_pred / y_true, errors / y_true)
    return mean(np.where(y_true == 0, np.nan, np.abs(shares)), weights)


@np.errstate(all="ignore")
def msle(y_true: Floats, y_pred: Floats, weights: Floats | None = None) -> Floats:
    """The mean of (log(1 + y_true) − log(1 + y_pred))², for values above −1."""
    # One logarithm of the ratio: the difference of two would cancel when the values are close.
    least = 1 + np.minimum(y_true, y_pred)
    logs = np.log1p(np.abs(y_true - y_pred) / least)
    return mean(np.where(least > 0, logs, np.nan) ** 2, weights)


@np.errstate(all="ignore")
def explained_variance(y_true: Floats, y_pred: Floats, weights: Floats | None = None) -> Floats:
    """1 − Var(y_true − y_pred) / Var(y_true), for a truth that is not constant."""
    truth, power = _centred(y_true, weights)
    predicted, predicted_power = _centred(y_pred, weights)
    # Centring first keeps a large bias from rounding the errors.
    errors = truth - _times(predicted, (predicted_power - power)[..., None])
    spread = _average(truth**2, weights)
    return np.where(spread > 0, 1 - _average(errors**2, weights) / spread, np.nan)


@np.errstate(all="ignore")
def max_error(y_true: Floats, y_pred: Floats) -> Floats:
    """The largest |error|."""
    return np.asarray(np.abs(y_true - y_pred).max(axis=-1))


@np.errstate(all="ignore")
def median_ae(y_true: Floats, y_pred: Floats) -> Floats:
    """The median |error|."""
    return np.asarray(np.median(np.abs(y_true - y_pred), axis=-1))


def _scaled(x: Floats, weights: Floats | None = None) -> tuple[Floats, Any]:
    """x / 2**power, and the power. Rows of weight zero become zeros."""
    if weights is not None:
        x = np.where(weights == 0, 0.0, x)
    peak = np.maximum(x.max(axis=-1, initial=0.0), -x.min(axis=-1, initial=0.0))
    power = np.asarray(np.frexp(peak)[1])
    if (np.abs(power) < _SAFE_EXPONENT).all():
        return x, np.zeros_like(power)
    return np.ldexp(x, -power[..., None]), power


def _centred(x: Floats, weights: Floats | None = None) -> tuple[Floats, Any]:
    """(x − x̄) / 2**power, and the power. Measuring from a value keeps a constant at zero."""
    unit, power = _scaled(x, weights)
    if weights is None:
        shifted = unit - unit[..., :1]
    else:
        heaviest = np.broadcast_to(weights, unit.shape).argmax(axis=-1, keepdims=True)
        shifted = unit - np.take_along_axis(unit, heaviest, -1)
    shifted -= _average(shifted, weights)[..., None]
    return shifted, power


def _average(x: Floats, weights: Floats | None) -> Floats:
    if weights is None:
        return np.asarray(x.sum(axis=-1) / np.float64(x.shape[-1]))
    shares, _ = _scaled(weights)
    return np.asarray((x * shares).sum(axis=-1) / shares.sum(axis=-1))


def _product_mean(a: Floats, b: Floats, ddof: float) -> Floats:
    count = a.shape[-1] - ddof
    return np.asarray(np.vecdot(a, b) / (count if count > 0 else np.nan))


def _times(values: Floats, power: Any) -> Floats:
    return np.asarray(np.ldexp(values, power))
