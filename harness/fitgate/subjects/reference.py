"""The subject `statsmodels`, called as its users call it."""

import warnings
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from fitgate.core.design import Cov, Design
from fitgate.core.input_format import PLAIN, InputFormat
from fitgate.subjects.adapter import Adapter, Question
from fitgate.subjects.results import read_statsmodels
from fitgate.subjects.subject import OPTIONS, Answers, Kind, Subject

_MOST_WHITE_NUMBERS = 20_000_000


@dataclass(frozen=True)
class Statsmodels(Subject):
    kind: Kind
    label: str = "statsmodels"

    def answer(
        self, design: Design, wanted: Collection[str], input_format: InputFormat = PLAIN
    ) -> Answers:
        if design.k is not None:
            return Answers()
        adapter = _Metrics() if design.predicted is not None else _Fits()
        # Importing statsmodels installs warning filters of its own, so it comes first.
        import statsmodels.regression.linear_model  # noqa: F401

        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            return adapter.answer(design, wanted, PLAIN)


class _Metrics(Adapter):
    abilities = frozenset()

    def ask(self, question: Question, wanted: Collection[str]) -> Mapping[str, Any]:
        from statsmodels.tools import eval_measures

        y, predicted = question.y, question.predicted
        mse = eval_measures.mse(y, predicted)
        return {
            "mse": mse,
            "sse": mse * len(y),
            "r2": 1 - mse / eval_measures.mse(y, y.mean()),
            "rmse": eval_measures.rmse(y, predicted),
            "mae": eval_measures.meanabs(y, predicted),
        }


class _Fits(Adapter):
    abilities = OPTIONS

    def ask(self, question: Question, wanted: Collection[str]) -> Mapping[str, Any]:
        question = _without_weightless_rows(question)
        options: dict[str, Any] = {}
        if question.cov is not Cov.CLASSICAL:
            options = {"cov_type": question.cov.value, "use_t": True}
        if question.cov is Cov.CLUSTER:
            options["cov_kwds"] = {"groups": np.unique(question.groups, return_inverse=True)[1]}
        results = _model(question.y, question.X, question).fit(**options)
        found = read_statsmodels(results, wanted)
        for name in _EXTRAS.keys() & wanted:
            # Its diagnostics refuse some designs, which says nothing against the fit.
            with suppress(ValueError, AssertionError, np.linalg.LinAlgError):
                found[name] = _EXTRAS[name](results, question)
        return found


def _without_weightless_rows(question: Question) -> Question:
    if question.weights is None or (kept := question.weights != 0).all():
        return question
    rows = {role: getattr(question, role) for role in ("X", "y", "weights", "groups")}
    return question._replace(**{r: a[kept] for r, a in rows.items() if a is not None})


def _with_ones(X: Any, wanted: bool = True) -> Any:
    return np.column_stack([np.ones(len(X)), X]) if wanted else X


def _model(y: Any, X: Any, question: Question) -> Any:
    from statsmodels.regression.linear_model import OLS, WLS

    exog = _with_ones(X, question.intercept)
    if question.weights is None:
        return OLS(y, exog, hasconst=question.intercept)
    return WLS(y, exog, question.weights, hasconst=question.intercept)


def _vif(results: Any, question: Question) -> Any:
    X = question.X
    if X.shape[1] == 1:
        return np.ones(1)
    fits = (_model(X[:, j], np.delete(X, j, axis=1), question).fit() for j in range(X.shape[1]))
    return np.array([1 / (1 - fit.rsquared) for fit in fits])


def _breusch_pagan(results: Any, question: Question) -> Any:
    from statsmodels.stats.diagnostic import het_breuschpagan

    return het_breuschpagan(results.wresid, _with_ones(question.X))[1]


def _white(results: Any, question: Question) -> Any:
    from statsmodels.stats.diagnostic import het_white

    n, p = question.X.shape
    if n * (p + 1) * (p + 2) // 2 > _MOST_WHITE_NUMBERS:
        return None
    return het_white(results.wresid, _with_ones(question.X))[1]


def _jarque_bera(results: Any, question: Question) -> Any:
    from statsmodels.stats.stattools import jarque_bera

    return jarque_bera(results.wresid)[1]


def _durbin_watson(results: Any, question: Question) -> Any:
    from statsmodels.stats.stattools import durbin_watson

    return durbin_watson(results.wresid)


def _mse(results: Any, question: Question) -> Any:
    return np.average(results.resid**2, weights=question.weights)


_EXTRAS: Mapping[str, Callable[[Any, Question], Any]] = {
    "mse": _mse,
    "rmse": lambda results, question: np.sqrt(_mse(results, question)),
    "mae": lambda results, question: np.average(np.abs(results.resid), weights=question.weights),
    "vif": _vif,
    "breusch_pagan_p": _breusch_pagan,
    "white_p": _white,
    "jarque_bera_p": _jarque_bera,
    "durbin_watson": _durbin_watson,
    "predictions": lambda results, q: results.predict(_with_ones(q.X_test, q.intercept)),
}
