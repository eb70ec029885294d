"""The kinds ridge, lasso and elastic_net."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
lazy from statsmodels.regression.linear_model import OLS

from fitgate.core.call import Ability, Call, Param, Returns
from fitgate.core.design import Design
from fitgate.core.kind import Kind
from fitgate.core.quantities import QUANTITIES
from fitgate.kinds.fits.penalised.diagnosis import STEPS
from fitgate.kinds.fits.penalised.laws import LASSO_LAWS, RIDGE_LAWS
from fitgate.kinds.fits.penalised.probes import NET_PROBES, RIDGE_PROBES, PartlyActive
from fitgate.kinds.fits.penalised.referee import NetReferee, RidgeReferee
from fitgate.kinds.least_squares.derived import derive
from fitgate.oracle.mistakes import IN_ARITHMETIC
from fitgate.regression.ridge import Ridge
from fitgate.subjects.builtin import HOME_GROWN, LIBRARY, block_solver, library_solver

_OPTIONS = (Ability.WEIGHTS, Ability.INTERCEPT)
_QUANTITIES = tuple(QUANTITIES[name] for name in Ridge.names)
_DERIVE = partial(derive, describe=Ridge)
_RIDGE_ALPHA = Param("alpha", 1.0, (3.0, 0.1, 7.0, 1.0, 0.02, 40.0), low=0)
_NET_ALPHA = Param("alpha", 1.0, (0.3, 2.0, 0.05, 1.0, 0.1), low=0)
_L1_RATIO = Param("l1_ratio", 0.5, (0.7, 0.2, 0.9, 0.5, 1.0, 0.1), low=0, high=1)


def _probed(design: Design) -> list[str]:
    """Libraries differ on R² without an intercept, and on weighted mean errors."""
    names = ["coef", *(["predictions"] if design.X_test is not None else [])]
    return [*names, "r2"] if design.intercept else names


def _statsmodels(X: Any, y: Any, alpha: float, weights: Any, intercept: bool) -> Mapping[str, Any]:
    root, penalties = np.sqrt(weights), np.full(X.shape[1], alpha / len(y))
    if intercept:
        X, penalties = np.insert(X, 0, 1.0, axis=1), np.append(0.0, penalties)
    fit = OLS(root * y, root[:, None] * X).fit_regularized(alpha=penalties, L1_wt=0)
    return {"coef": fit.params}


def _with_l1(name: str, params: tuple[Param, ...]) -> Kind:
    return Kind(
        name,
        Call(("X", "y"), Returns.FIT, _OPTIONS, params),
        _QUANTITIES,
        NetReferee,
        probes=NET_PROBES,
        laws=LASSO_LAWS,
        mistakes=IN_ARITHMETIC,
        diagnosis=STEPS,
        domain=PartlyActive(),
        probed=_probed,
        derive=_DERIVE,
    )


KINDS = (
    Kind(
        "ridge",
        Call(("X", "y"), Returns.FIT, _OPTIONS, (_RIDGE_ALPHA,)),
        _QUANTITIES,
        RidgeReferee,
        probes=RIDGE_PROBES,
        laws=RIDGE_LAWS,
        mistakes=IN_ARITHMETIC,
        diagnosis=STEPS,
        probed=_probed,
        solvers={HOME_GROWN: block_solver(Ridge), LIBRARY: library_solver(_statsmodels)},
        derive=_DERIVE,
    ),
    _with_l1("lasso", (_NET_ALPHA, replace(_L1_RATIO, default=1.0))),
    _with_l1("elastic_net", (_NET_ALPHA, _L1_RATIO)),
)
