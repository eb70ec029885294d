"""Least squares by statsmodels, called as its users call it."""

import warnings
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
lazy from statsmodels.regression.linear_model import OLS, WLS
lazy from statsmodels.stats.diagnostic import het_breuschpagan, het_white
lazy from statsmodels.stats.stattools import durbin_watson, jarque_bera

from fitgate.core.design import Cov, Design
from fitgate.core.kind import Kind
from fitgate.subjects.adapter import Adapter, Interface, Traits
from fitgate.subjects.request import Request
from fitgate.subjects.results import read_statsmodels
from fitgate.subjects.subject import Answers

_MOST_WHITE_NUMBERS = 20_000_000


def statsmodels(kind: Kind, design: Design, wanted: Collection[str]) -> Answers:
    # Importing statsmodels installs warning filters, which must not outlive the call.
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        import statsmodels.regression.linear_model  # noqa: F401

        return _Fits(kind).answer(design, [kind.by_name[name] for name in wanted])


class _Fits(Adapter):
    def __init__(self, kind: Kind) -> None:
        self.interface, self.traits = Interface.of(kind), Traits(frozenset(kind.call.options))

    def ask(self, request: Request, wanted: Collection[str]) -> Mapping[str, Any]:
        given, request = request, _without_weightless_rows(request)
        if request is not given:
            wanted = [name for name in wanted if name not in ("fitted", "residuals")]
        options: dict[str, Any] = {}
        if request.cov is not Cov.CLASSICAL:
            options = {"cov_type": request.cov.value, "use_t": True}
        if request.cov is Cov.CLUSTER:
            options["cov_kwds"] = {"groups": np.unique(request.groups, return_inverse=True)[1]}
        if request.cov is Cov.HAC:
            options["cov_kwds"] = {"maxlags": request.lags, "use_correction": False}
        results = _model(request.y, request.X, request).fit(**options)
        found = read_statsmodels(results, wanted)
        for name in _EXTRAS.keys() & wanted:
            # Its diagnostics refuse some designs, which says nothing against the fit.
            with suppress(ValueError, AssertionError, np.linalg.LinAlgError):
                found[name] = _EXTRAS[name](results, request)
        return found


def _without_weightless_rows(request: Request) -> Request:
    if request.weights is None or (kept := request.weights != 0).all():
        return request
    rows = {role: getattr(request, role) for role in ("X", "y", "weights", "groups")}
    return request._replace(**{r: a[kept] for r, a in rows.items() if a is not None})


def _with_ones(X: Any, wanted: bool = True) -> Any:
    return np.column_stack([np.ones(len(X)), X]) if wanted else X


def _model(y: Any, X: Any, request: Request) -> Any:
    exog = _with_ones(X, request.intercept)
    if request.weights is None:
        return OLS(y, exog, hasconst=request.intercept)
    return WLS(y, exog, request.weights, hasconst=request.intercept)


def _vif(results: Any, request: Request) -> Any:
    X = request.X
    if X.shape[1] == 1:
        return np.ones(1)
    fits = (_model(X[:, j], np.delete(X, j, axis=1), request).fit() for j in range(X.shape[1]))
    return np.array([1 / (1 - fit.rsquared) for fit in fits])


def _breusch_pagan(results: Any, request: Request) -> Any:
    return het_breuschpagan(results.wresid, _with_ones(request.X))[1]


def _white(results: Any, request: Request) -> Any:
    n, p = request.X.shape
    if n * (p + 1) * (p + 2) // 2 > _MOST_WHITE_NUMBERS:
        return None
    return het_white(results.wresid, _with_ones(request.X))[1]


def _jarque_bera(results: Any, request: Request) -> Any:
    return jarque_bera(results.wresid)[1]


def _durbin_watson(results: Any, request: Request) -> Any:
    return durbin_watson(results.wresid)


def _mse(results: Any, request: Request) -> Any:
    return np.average(results.resid**2, weights=request.weights)


_EXTRAS: Mapping[str, Callable[[Any, Request], Any]] = {
    "mse": _mse,
    "rmse": lambda results, request: np.sqrt(_mse(results, request)),
    "mae": lambda results, request: np.average(np.abs(results.resid), weights=request.weights),
    "vif": _vif,
    "breusch_pagan_p": _breusch_pagan,
    "white_p": _white,
    "jarque_bera_p": _jarque_bera,
    "durbin_watson": _durbin_watson,
    "predictions": lambda results, q: results.predict(_with_ones(q.X_test, q.intercept)),
}
