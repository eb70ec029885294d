"""Formulas that are often written in place of a built-in statistic."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from fitgate.kinds.formulas.mistakes import SIGN
from fitgate.oracle import causes
from fitgate.oracle.causes import Cause
from fitgate.oracle.mistakes import Clue, Mistake

_DDOF = causes.DEGREES_OF_FREEDOM.advising(
    "It divides by another count than n − ddof. "
    "If n is intended, pass --arg ddof=0, or give the model `args: {ddof: 0}`."
)
_UNCENTRED = causes.INTERCEPT.advising("Subtract the means before multiplying.")


def _of_value(cause: Cause, gives: Callable[[float], Any]) -> Mistake:
    return Mistake(cause, lambda clue: [gives(np.float64(clue.wrong.right))])


def _of_data(cause: Cause, *formulas: Callable[[Any, Any], Any]) -> Mistake:
    """Each formula takes the design's y, and then its other array if it has one."""

    def gives(clue: Clue) -> list[Any]:
        design = clue.design
        other = design.X[0, :, -1:] if design.predicted is None else design.predicted
        return [formula(design.y[0], other.ravel()) for formula in formulas]

    return Mistake(cause, gives)


def _instead(what: str, kind: str | None = None) -> Cause:
    hint = f"; if so intended, check it with --as {kind}" if kind else ""
    return Cause(None, f"That is {what}{hint}.")


def _wrong_ddof(power: float) -> Mistake:
    def gives(clue: Clue) -> list[float]:
        n, ddof = clue.design.n, clue.design.params["ddof"]
        counts = (n - other for other in (0, 1, 2, -1, -ddof) if n > other)
        return [clue.wrong.right * ((n - ddof) / count) ** power for count in counts]

    return Mistake(_DDOF, gives)


def _middle(errors: Any, side: int) -> Any:
    return np.sort(np.abs(errors))[(len(errors) - side) // 2]


_MAE = _of_data(_instead("the mean absolute error", "mae"), lambda y, p: np.mean(abs(y - p)))

BY_KIND: Mapping[str, Sequence[Mistake]] = {
    "mean": (_of_data(_instead("the median"), lambda x, _: np.median(x)),),
    "variance": (
        _wrong_ddof(1),
        _of_value(_instead("the standard deviation", "sd"), np.sqrt),
        _of_data(_UNCENTRED, lambda x, _: np.mean(x**2), lambda x, _: x @ x / (len(x) - 1)),
    ),
    "sd": (_wrong_ddof(0.5), _of_value(_instead("the variance", "variance"), np.square)),
    "covariance": (
        _wrong_ddof(1),
        _of_data(_instead("the correlation", "correlation"), lambda y, x: np.corrcoef(x, y)[0, 1]),
        _of_data(_UNCENTRED, lambda y, x: np.mean(x * y), lambda y, x: x @ y / (len(x) - 1)),
    ),
    "correlation": (
        _of_value(causes.SQUARED_CORRELATION.advising("That is r², not r."), np.square),
        _of_data(_UNCENTRED, lambda y, x: x @ y / np.sqrt((x @ x) * (y @ y))),
        _of_data(_instead("the covariance", "covariance"), lambda y, x: np.cov(x, y)[0, 1]),
    ),
    "mape": (
        _of_data(
            SIGN.advising("Divide by |y_true|, and take each error's absolute value."),
            lambda y, p: np.mean(abs(y - p) / y),
            lambda y, p: np.mean((y - p) / y),
            lambda y, p: abs(np.mean((y - p) / y)),
        ),
        _of_value(_instead("a percentage, where a fraction should be"), lambda v: 100 * v),
        _of_data(
            _instead("the symmetric MAPE"), lambda y, p: np.mean(2 * abs(y - p) / (abs(y) + abs(p)))
        ),
        _of_data(_instead("a ratio of sums"), lambda y, p: abs(y - p).sum() / abs(y).sum()),
    ),
    "msle": (
        _of_value(_instead("its root"), np.sqrt),
        _of_data(_instead("log(y) for log(1 + y)"), lambda y, p: np.mean(np.log(y / p) ** 2)),
    ),
    "explained_variance": (
        _of_data(
            _instead("R², which also counts bias", "r2"),
            lambda y, p: 1 - np.mean((y - p) ** 2) / y.var(),
        ),
        _of_data(
            causes.SQUARED_CORRELATION.advising("It is 1 − Var(error)/Var(y_true), not r²."),
            lambda y, p: np.corrcoef(y, p)[0, 1] ** 2,
        ),
        _of_data(
            causes.DEGREES_OF_FREEDOM.advising("Give both variances the same divisor."),
            lambda y, p: 1 - np.var(y - p, ddof=1) / y.var(),
            lambda y, p: 1 - np.var(y - p) / y.var(ddof=1),
        ),
        _of_value(causes.CLIPPING.advising("It can be negative."), lambda v: max(v, 0)),
    ),
    "max_error": (
        _of_data(
            SIGN.advising("Take each error's absolute value before the maximum."),
            lambda y, p: np.max(y - p),
            lambda y, p: np.max(p - y),
            lambda y, p: abs(np.max(y - p)),
            lambda y, p: abs(np.max(p - y)),
        ),
        _MAE,
    ),
    "median_ae": (
        _of_data(
            _instead("one of the two middle errors, where their mean should be"),
            lambda y, p: _middle(y - p, 0),
            lambda y, p: _middle(y - p, 1),
        ),
        _of_data(
            SIGN.advising("Take each error's absolute value before the median."),
            lambda y, p: np.median(y - p),
            lambda y, p: abs(np.median(y - p)),
        ),
        _MAE,
    ),
}
