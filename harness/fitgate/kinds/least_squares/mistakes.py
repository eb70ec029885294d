"""Known mistakes in a least-squares fit, each as the values that it would give."""

from collections.abc import Iterator
from typing import Any

import numpy as np
lazy from scipy import special

from fitgate.core.design import Cov
from fitgate.core.quantities import Unit
from fitgate.kinds import r2_mistakes
from fitgate.oracle import causes
from fitgate.oracle.causes import Cause
from fitgate.oracle.mistakes import IN_ARITHMETIC, Clue, Mistake


def _df(clue: Clue) -> float:
    """The degrees of freedom of the right tests."""
    if clue.design.cov is Cov.CLUSTER and clue.design.groups is not None:
        return len(np.unique(clue.design.groups)) - 1.0
    return clue.right("df_resid")


def _tail_lost(clue: Clue) -> Iterator[Any]:
    wrong = clue.wrong
    tiny = clue.unit is Unit.PROBABILITY and wrong.right < 1e-7
    # 1 − CDF is a whole number of the steps between floats just below 1.
    if tiny and abs(wrong.got - wrong.right) < 1e-15 and (wrong.got * 2**53).is_integer():
        yield wrong.got
    if tiny and wrong.right < wrong.got < 1e-7:
        yield from (np.finfo(float).eps, 2.2e-16, 10.0 ** round(np.log10(wrong.got)))


def _inference(clue: Clue, df: float, applies: bool = True, level: float = 0.975) -> Iterator[Any]:
    """The wrong quantity, from the right statistic and these degrees of freedom."""
    name = clue.wrong.name
    if applies and name == "p":
        yield 2 * special.stdtr(df, -abs(clue.right("t")))
    if applies and name == "f_p":
        yield special.fdtrc(len(clue.design.predictors), df, clue.right("f"))
    if applies and name in ("ci_low", "ci_high"):
        yield from _interval_ends(clue, float(special.stdtrit(df, level)))


def _interval_ends(clue: Clue, *multiples: float) -> Iterator[Any]:
    if clue.wrong.name in ("ci_low", "ci_high"):
        side = 1 if clue.wrong.name == "ci_high" else -1
        yield from (clue.right("coef") + side * m * clue.right("se") for m in multiples)


def _normal(clue: Clue) -> Iterator[Any]:
    yield from _inference(clue, 1e12)
    yield from _interval_ends(clue, 1.96, 2.0)


def _one_tail(clue: Clue) -> Iterator[Any]:
    if clue.unit is Unit.PROBABILITY:
        p = clue.wrong.right
        for both in (p, *_inference(clue, 1e12, clue.design.cov is not Cov.CLASSICAL)):
            yield from (both / 2, 1 - both / 2, 2 - both)
    elif clue.wrong.name in ("ci_low", "ci_high"):
        yield from _inference(clue, _df(clue), level=0.95)


def _wrong_count(clue: Clue) -> Iterator[Any]:
    wrong = clue.wrong
    if wrong.name in ("df_resid", "df_model"):
        yield from (wrong.right + step for step in (-2, -1, 1, 2, len(clue.design.terms)))
    slopes = len(clue.design.predictors)
    ratios = clue.count_ratios
    if clue.design.cov is Cov.CLUSTER:
        ratios += [ratio * (_df(clue) / (_df(clue) + 1)) for ratio in ratios]
    if wrong.name == "f" and slopes:
        ratios += [ratio * slopes / (slopes + 1) for ratio in ratios]
    if wrong.name not in ("predictions", "nobs", "fitted", "residuals"):
        yield from r2_mistakes.rescaled(clue, ratios)
    for df in filter(None, {*clue.counts, slopes, len(clue.design.terms)}):
        yield from _inference(clue, df, df != _df(clue))
    if wrong.name == "f_p":
        yield special.fdtrc(_df(clue), slopes, clue.right("f"))
        yield from (special.fdtrc(slopes + 1, df, clue.right("f")) for df in clue.counts)


def _squared_correlation(clue: Clue) -> Iterator[Any]:
    design = clue.design
    if clue.wrong.name == "r2" and not design.intercept:
        fitted = design.X[0] @ clue.referee.right("coef")[0]
        yield np.corrcoef(design.y[0], fitted)[0, 1] ** 2


def _swapped(clue: Clue) -> Iterator[Any]:
    design = clue.design
    if clue.wrong.name != "coef":
        return
    coef = clue.referee.right("coef")[0]
    yield clue.at_position(np.roll(coef, -1))
    yield clue.at_position(coef[::-1])
    if len(design.predictors) == 1:
        x, y = design.X[0, :, 0], design.y[0]
        yield clue.at_position(clue.right_if(X=y[None, :, None], y=x[None]))
        x_on_y = coef[-1] * x.var() / y.var()
        yield from (x_on_y, 1 / x_on_y)
        yield x.mean() - coef[-1] * y.mean()


def _uncentred(clue: Clue) -> Iterator[Any]:
    design, name = clue.design, clue.wrong.name
    if name == "coef" and design.intercept and design.predictors:
        yield clue.at_position(np.append(0.0, clue.right_if(intercept=False)))


def _ridge(clue: Clue) -> Iterator[Any]:
    """Under a ridge λ, each column's inner product with the residuals is λ times its slope."""
    design = clue.design
    if clue.wrong.name != "coef" or design.weights is not None:
        return
    X, first, coef = design.X[0], int(design.intercept), clue.returned["coef"][0]
    columns = np.insert(X, 0, 1.0, axis=1) if first else X
    penalties = columns.T @ (columns @ (clue.referee.right("coef")[0] - coef)) / coef
    # The penalty may spare the intercept, and may fall on standardised slopes.
    for ridge in (penalties, penalties[first:], penalties[first:] / X.var(axis=0)):
        if len(ridge) > 1 and ridge.min() > 0 and np.ptp(ridge) < 1e-3 * ridge.min():
            yield clue.wrong.got


def _row_skipped_in_sums(clue: Clue) -> Iterator[Any]:
    """A loop starts late or ends early, though the means are of all the rows."""
    design = clue.design
    if clue.wrong.name != "coef" or not design.intercept:
        return
    X, y = design.X[0] - design.X[0].mean(axis=0), design.y[0] - design.y.mean()
    for some in (slice(1, None), slice(-1)):
        for squares, products in ((some, some), (some, slice(None)), (slice(None), some)):
            gram = X[squares].T @ X[squares]
            if np.isfinite(gram).all():
                slopes = np.linalg.lstsq(gram, y[products] @ X[products])[0]
                yield clue.at_position(np.append(np.nan, slopes))


def _density(clue: Clue) -> Iterator[Any]:
    if clue.wrong.name == "p":
        t, df = clue.right("t"), _df(clue)
        density = (1 + t * t / df) ** (-(df + 1) / 2) / (np.sqrt(df) * special.beta(0.5, df / 2))
        yield from (density, 2 * density, 1 - density, 2 - 2 * density)


def _diagonal_inverted(clue: Clue) -> Iterator[Any]:
    design = clue.design
    # For the intercept alone this gives the mean of y, as simpler mistakes do.
    only_intercept = design.intercept and clue.wrong.position == 0
    if clue.wrong.name not in ("coef", "se") or design.weights is not None or only_intercept:
        return
    columns = np.insert(design.X[0], 0, 1.0, axis=1) if design.intercept else design.X[0]
    diagonal = (columns**2).sum(axis=0)
    if clue.wrong.name == "coef":
        yield clue.at_position(design.y[0] @ columns / diagonal)
    else:
        yield clue.at_position(clue.right("sigma") / np.sqrt(diagonal))


def _elementwise_inverse(clue: Clue) -> Iterator[Any]:
    design = clue.design
    if clue.wrong.name == "coef":
        columns = np.insert(design.X[0], 0, 1.0, axis=1) if design.intercept else design.X[0]
        yield clue.at_position(1 / (columns.T @ columns) @ (design.y[0] @ columns))


_SKIPPED_ROW = causes.DROPPED_ROWS.advising(
    "The first or last row is in the means, but not in a sum."
)
_DIAGONAL = Cause(None, "Invert XᵀX as a matrix: 1 / its diagonal is not its inverse's diagonal.")
_ELEMENTWISE = Cause(None, "Invert XᵀX as a matrix, not element by element.")

MISTAKES = (
    Mistake(causes.TAIL_UNDERFLOW, _tail_lost),
    r2_mistakes.CLIPPED,
    Mistake(causes.ONE_SIDED, _one_tail),
    Mistake(causes.WRONG_DISTRIBUTION, _normal),
    Mistake(causes.SQUARED_CORRELATION, _squared_correlation),
    Mistake(causes.SWAPPED_ARGUMENTS, _swapped),
    r2_mistakes.UNCENTRED,
    Mistake(causes.INTERCEPT, _uncentred),
    Mistake(causes.DEGREES_OF_FREEDOM, _wrong_count),
    Mistake(causes.REGULARISATION, _ridge),
    Mistake(_SKIPPED_ROW, _row_skipped_in_sums),
    Mistake(Cause(None, "It comes from the t density, not from the area of the tails."), _density),
    Mistake(_DIAGONAL, _diagonal_inverted),
    Mistake(_ELEMENTWISE, _elementwise_inverse),
    *IN_ARITHMETIC,
)
