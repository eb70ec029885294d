"""The kinds r2, rmse, mse, sse and mae: scores of predictions against the truth."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
lazy from statsmodels.stats.weightstats import DescrStatsW
lazy from statsmodels.tools import eval_measures

from fitgate.conformance.probe import Group
from fitgate.conformance.probes import select
from fitgate.core.call import Ability, Call
from fitgate.core.design import Design
from fitgate.core.kind import Kind
from fitgate.core.quantities import METRICS, QUANTITIES
from fitgate.exact import metrics as exact
from fitgate.kinds import r2_mistakes
from fitgate.kinds.scores import as_weights
from fitgate.oracle import causes, diagnosis, laws
from fitgate.oracle.causes import Cause
from fitgate.oracle.laws import Law, Trial, Values
from fitgate.oracle.mistakes import IN_ARITHMETIC, Clue, Mistake
from fitgate.oracle.referee import Referee
from fitgate.regression import metrics
from fitgate.subjects.builtin import HOME_GROWN, LIBRARY, library_solver
from fitgate.subjects.subject import Answers
from fitgate_base.arrays import Flags, Floats


class MetricReferee(Referee):
    def solve(self, name: str) -> Floats:
        assert self.design.predicted is not None
        return exact.score(name, self.design.y, self.design.predicted, self.design.weights)

    def wrong_where_undefined(self, name: str, got: Floats) -> Flags:
        return r2_mistakes.is_rounding_noise(got, self.tolerance)


def _home_grown(kind: Kind, design: Design, wanted: Collection[str]) -> Answers:
    assert design.predicted is not None
    weights = as_weights(design.kept) if design.weights is None else design.weights
    return Answers({kind.name: metrics.score(kind.name, design.y, design.predicted, weights)})


def _statsmodels(y_true: Floats, y_pred: Floats, weights: Floats | None = None) -> dict[str, float]:
    if weights is not None:
        return _weighted_statsmodels(y_true, y_pred, weights)
    mse = eval_measures.mse(y_true, y_pred)
    return {
        "mse": mse,
        "sse": mse * len(y_true),
        "r2": 1 - mse / eval_measures.mse(y_true, y_true.mean()),
        "rmse": eval_measures.rmse(y_true, y_pred),
        "mae": eval_measures.meanabs(y_true, y_pred),
    }


def _weighted_statsmodels(y_true: Floats, y_pred: Floats, weights: Floats) -> dict[str, float]:
    errors = y_true - y_pred
    squares = DescrStatsW(errors**2, weights)
    return {
        "mse": squares.mean,
        "sse": squares.sum,
        "r2": 1 - squares.mean / DescrStatsW(y_true, weights).var,
        "rmse": np.sqrt(squares.mean),
        "mae": DescrStatsW(np.abs(errors), weights).mean,
    }


def _perfect_prediction(kind: Kind, design: Design, amount: float) -> Trial:
    right = {name: np.array(float(name == "r2")) for name in METRICS}
    return Trial(replace(design, predicted=design.y), lambda before, after: right)


def _scaled_errors(kind: Kind, design: Design, amount: float) -> Trial:
    def expect(before: Values, after: Values) -> Values:
        grown = {"rmse": amount, "mae": amount, "mse": amount**2, "sse": amount**2}
        return {
            n: v * grown[n] if n in grown else 1 - (1 - v) * amount**2 for n, v in before.items()
        }

    assert design.predicted is not None
    return Trial(
        replace(design, predicted=design.y + amount * (design.predicted - design.y)), expect
    )


def _squared_correlation(clue: Clue) -> Iterator[Any]:
    if clue.wrong.name == "r2":
        yield np.corrcoef(clue.design.y[0], clue.design.arrays["predicted"][0])[0, 1] ** 2


def _bias_ignored(clue: Clue) -> Iterator[Any]:
    y, predicted = clue.design.y, clue.design.arrays["predicted"]
    yield clue.right_if(predicted=predicted + np.mean(y - predicted))


def _explained_share(clue: Clue) -> Iterator[Any]:
    y, predicted = clue.design.y, clue.design.arrays["predicted"]
    if clue.wrong.name == "r2":
        yield from (np.mean((predicted - y.mean()) ** 2) / y.var(), predicted.var() / y.var())


def _swapped(clue: Clue) -> Iterator[Any]:
    y, predicted = clue.design.y, clue.design.arrays["predicted"]
    yield clue.right_if(y=predicted, predicted=y)


def _another_metric(name: str) -> Mistake:
    advice = f"That is the {name}; if so intended, check it with --as {name}."
    return Mistake(Cause(None, advice), lambda clue: clue.referee.right(name))


_PROBES = select(Group.ANY, Group.TWO_ARRAYS, Group.SIGNAL, Group.SCORES, Group.ONE_ROW)
_LAWS = (
    laws.ROW_ORDER,
    laws.SHIFT_Y,
    laws.SCALE_Y,
    laws.REPEATED_ROWS,
    Law("perfect-prediction", "no error scores perfectly", _perfect_prediction),
    Law("scaled-errors", "the score follows the errors' size", _scaled_errors, (2, 5)),
)
_EXPLAINED_SHARE = causes.EXPLAINED_VARIANCE.advising(
    "Explained over total variance is R² only for a least-squares fit. Use 1 − SSE/SST."
)
_MISTAKES = (
    r2_mistakes.CLIPPED,
    Mistake(causes.SQUARED_CORRELATION, _squared_correlation),
    Mistake(causes.EXPLAINED_VARIANCE, _bias_ignored),
    Mistake(_EXPLAINED_SHARE, _explained_share),
    Mistake(causes.SWAPPED_ARGUMENTS, _swapped),
    r2_mistakes.UNCENTRED,
    Mistake(causes.DEGREES_OF_FREEDOM, lambda clue: r2_mistakes.rescaled(clue, clue.count_ratios)),
    *IN_ARITHMETIC,
)
_PUBLIC_FUNCTIONS = {"r2": "r2", "rmse": "rmse", "mae": "mae", "sse": "squared_error"}

KINDS = tuple(
    Kind(
        name,
        Call(("y_true", "y_pred"), options=(Ability.WEIGHTS,)),
        [QUANTITIES[name]],
        MetricReferee,
        probes=_PROBES,
        laws=_LAWS,
        mistakes=(*(_another_metric(other) for other in METRICS if other != name), *_MISTAKES),
        diagnosis=diagnosis.usual_steps(first=[diagnosis.constant_outcome]),
        solvers={HOME_GROWN: _home_grown, LIBRARY: library_solver(_statsmodels)},
        public_function=_PUBLIC_FUNCTIONS.get(name),
    )
    for name in METRICS
)
