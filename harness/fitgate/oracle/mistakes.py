"""Known mistakes, each as the values that it would give. A match is evidence of a cause."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import permutations
from typing import Any

import numpy as np

from fitgate.core.design import Cov, Design
from fitgate.core.quantities import METRICS, QUANTITIES, Unit
from fitgate.oracle.case import Evaluation
from fitgate.oracle.causes import Cause
from fitgate.oracle.mismatch import Mismatch
from fitgate.oracle.referee import Referee

_MATCH = 1e-4
"""A mistake must explain all but this share of the error."""


@dataclass(frozen=True)
class Clue:
    """A wrong value in its setting."""

    wrong: Mismatch
    referee: Referee
    returned: Mapping[str, Any]

    @property
    def design(self) -> Design:
        return self.referee.design

    def right(self, name: str) -> float:
        """Of the same term, if `name` has terms."""
        value = self.referee.right(name)[0]
        return float(value[self.wrong.position] if value.ndim else value)

    def right_if(self, **changes: Any) -> Any:
        """The whole quantity, had the data been different."""
        other = Referee(replace(self.design, **changes), self.referee.tolerance)
        return other.right(self.wrong.name)[0]

    def at_position(self, values: Any) -> float:
        return float(values if self.wrong.position is None else values[self.wrong.position])

    @property
    def counts(self) -> list[float]:
        """Divisors that get mixed up."""
        n, k = self.design.n, len(self.design.terms)
        near = {n + 1, n, n - 1, n - 2, n - k + 1, n - k, n - k - 1}
        if self.design.groups is not None:
            clusters = len(np.unique(self.design.groups))
            near |= {clusters, clusters - 1}
        return [float(count) for count in near if count > 0]

    @property
    def df(self) -> float:
        if self.design.cov is Cov.CLUSTER and self.design.groups is not None:
            return len(np.unique(self.design.groups)) - 1.0
        return self.right("df_resid") if self.design.is_least_squares else float(self.design.n)


def matching_mistake(evaluation: Evaluation) -> Cause | None:
    """The cause whose mistake would give the first wrong value, if one would."""
    if (
        not evaluation.mismatches
        or evaluation.case.complete
        or evaluation.case.input_format.container == "short"
    ):
        return None
    wrong = evaluation.mismatches[0]
    if wrong.name not in QUANTITIES or not np.isfinite(wrong.got):
        return None
    clue = Clue(wrong, evaluation.case.referee, evaluation.answers.values)
    if np.isnan(wrong.right):
        return Cause.DEGREES_OF_FREEDOM if QUANTITIES[wrong.name].unit is not Unit.RATIO else None
    slack = min(_MATCH * abs(wrong.got - wrong.right), 1e-6 * (abs(wrong.got) or wrong.size))
    with np.errstate(all="ignore"):
        for cause, mistake in (*_IN_FORMULAS * (clue.design.k is None), *_IN_ARITHMETIC):
            if any(abs(value - wrong.got) <= slack for value in mistake(clue)):
                return cause
    return None


def _tail_lost(clue: Clue) -> Iterator[Any]:
    wrong = clue.wrong
    tiny = QUANTITIES[wrong.name].unit is Unit.PROBABILITY and wrong.right < 1e-7
    # 1 − CDF is a whole number of the steps between floats just below 1.
    if tiny and abs(wrong.got - wrong.right) < 1e-15 and (wrong.got * 2**53).is_integer():
        yield wrong.got
    if tiny and wrong.right < wrong.got < 1e-7:
        yield from (np.finfo(float).eps, 2.2e-16, 10.0 ** round(np.log10(wrong.got)))


def _clipped(clue: Clue) -> Iterator[Any]:
    if clue.wrong.name in ("r2", "adj_r2") and clue.wrong.right < 0:
        yield from (0.0, -1.0, -10.0, -100.0, -clue.wrong.right, min(-clue.wrong.right, 1.0))


def _wrong_count(clue: Clue) -> Iterator[Any]:
    wrong = clue.wrong
    if wrong.name in ("df_resid", "df_model"):
        yield from (wrong.right + step for step in (-2, -1, 1, 2, len(clue.design.terms)))
    slopes = len(clue.design.predictors)
    ratios = [1.0, *(a / b for a, b in permutations(clue.counts, 2))]
    if clue.design.cov is Cov.CLUSTER:
        ratios += [ratio * (clue.df / (clue.df + 1)) for ratio in ratios]
    if wrong.name == "f" and slopes:
        ratios += [ratio * slopes / (slopes + 1) for ratio in ratios]
    for ratio in ratios:
        if wrong.name in ("r2", "adj_r2"):
            yield 1 - (1 - wrong.right) * ratio
        elif wrong.name not in ("predictions", "nobs"):
            yield from (wrong.right * ratio, wrong.right * np.sqrt(ratio))
    for df in clue.counts:
        yield from _inference(clue, df, df != clue.df)
    if wrong.name == "f_p":
        from scipy import special

        yield special.fdtrc(clue.df, slopes, clue.right("f"))
        yield from (special.fdtrc(slopes + 1, df, clue.right("f")) for df in clue.counts)


def _inference(clue: Clue, df: float, applies: bool = True, level: float = 0.975) -> Iterator[Any]:
    """The wrong quantity, from the right statistic and these degrees of freedom."""
    from scipy import special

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
    if QUANTITIES[clue.wrong.name].unit is Unit.PROBABILITY:
        p = clue.wrong.right
        for both in (p, *_inference(clue, 1e12, clue.design.cov is not Cov.CLASSICAL)):
            yield from (both / 2, 1 - both / 2, 2 - both, 2 * both)
    elif clue.wrong.name in ("ci_low", "ci_high"):
        yield from _inference(clue, clue.df, level=0.95)


def _squared_correlation(clue: Clue) -> Iterator[Any]:
    design = clue.design
    if clue.wrong.name == "r2" and design.predicted is not None:
        yield np.corrcoef(design.y[0], design.predicted[0])[0, 1] ** 2
    elif clue.wrong.name == "r2" and not design.intercept:
        fitted = design.X[0] @ clue.referee.right("coef")[0]
        yield np.corrcoef(design.y[0], fitted)[0, 1] ** 2


def _bias_ignored(clue: Clue) -> Iterator[Any]:
    y, predicted = clue.design.y, clue.design.predicted
    if predicted is not None:
        yield clue.right_if(predicted=predicted + np.mean(y - predicted))
        if clue.wrong.name == "r2":
            yield from (np.mean((predicted - y.mean()) ** 2) / y.var(), predicted.var() / y.var())


def _swapped(clue: Clue) -> Iterator[Any]:
    design, name = clue.design, clue.wrong.name
    if design.predicted is not None:
        y, predicted = design.y, design.predicted
        yield clue.right_if(y=predicted, predicted=y)
        if name == "r2":
            for spread in (y - predicted.mean(), predicted - y.mean()):
                yield 1 - np.sum((y - predicted) ** 2) / np.sum(spread**2)
    elif name == "coef":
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
    if name == "r2" and design.weights is None:
        yield 1 - (1 - clue.wrong.right) * design.y.var() / np.mean(design.y**2)
    if name == "coef" and design.intercept and design.predictors:
        yield clue.at_position(np.append(0.0, clue.right_if(intercept=False)))
        if clue.wrong.position == 0:
            rise = design.X[0].mean(axis=0) @ clue.referee.right("coef")[0, 1:]
            yield from (design.y.mean(), design.y.mean() + rise)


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


def _rounded(clue: Clue) -> Iterator[Any]:
    wrong = clue.wrong
    if QUANTITIES[wrong.name].unit is Unit.COUNT or not wrong.got:
        return
    for places in range(13):
        yield from (round(wrong.right, places), np.trunc(wrong.right * 10**places) / 10**places)
    yield from (float(f"{wrong.right:.{figures}g}") for figures in range(2, 9))


def _single_precision(clue: Clue) -> Iterator[Any]:
    wrong = clue.wrong
    if clue.referee.tolerance.precision == "float32":
        return
    close = abs(wrong.got - wrong.right) < 1e-4 * abs(wrong.right)
    if close and np.float32(wrong.got) == np.float64(wrong.got) and wrong.got % 2**-8:
        yield wrong.got
    stored = {n: a.astype(np.float32).astype(float) for n, a in clue.design.arrays.items()}
    for names in (("X", "y", "predicted", "X_test"), ("X",), ("y",), ("predicted",)):
        yield clue.at_position(clue.right_if(**{n: stored[n] for n in names if n in stored}))


def other_metric(evaluation: Evaluation) -> str | None:
    """The metric that the subject computed in place of the one it was asked for."""
    if evaluation.case.design.predicted is None or not evaluation.mismatches:
        return None
    wrong = evaluation.mismatches[0]
    with np.errstate(all="ignore"):
        others = {
            name: evaluation.case.referee.right(name)[0] for name in METRICS if name != wrong.name
        }
        return next((n for n, v in others.items() if abs(v - wrong.got) < 1e-9 * abs(v)), None)


_Mistakes = tuple[tuple[Cause, Callable[[Clue], Iterator[Any]]], ...]
_IN_FORMULAS: _Mistakes = (
    (Cause.TAIL_UNDERFLOW, _tail_lost),
    (Cause.CLIPPING, _clipped),
    (Cause.ONE_SIDED, _one_tail),
    (Cause.WRONG_DISTRIBUTION, _normal),
    (Cause.SQUARED_CORRELATION, _squared_correlation),
    (Cause.EXPLAINED_VARIANCE, _bias_ignored),
    (Cause.SWAPPED_ARGUMENTS, _swapped),
    (Cause.INTERCEPT, _uncentred),
    (Cause.DEGREES_OF_FREEDOM, _wrong_count),
    (Cause.REGULARISATION, _ridge),
)
_IN_ARITHMETIC: _Mistakes = ((Cause.ROUNDING, _rounded), (Cause.PRECISION, _single_precision))
