"""The kinds ols and line."""

import numpy as np

from fitgate.conformance.probe import Group
from fitgate.conformance.probes import select
from fitgate.core.call import Ability, Call, Returns
from fitgate.core.design import Cov, Design
from fitgate.core.kind import Kind
from fitgate.core.quantities import QUANTITIES, Extent, Quantity, Unit
from fitgate.kinds.least_squares.derived import derive
from fitgate.kinds.least_squares.laws import LINE_LAWS, OLS_LAWS
from fitgate.kinds.least_squares.library import statsmodels
from fitgate.kinds.least_squares.mistakes import MISTAKES
from fitgate.kinds.least_squares.referee import LeastSquaresReferee
from fitgate.kinds.scores import TEST_SCORES
from fitgate.oracle import causes, diagnosis
from fitgate.oracle.causes import Cause
from fitgate.oracle.diagnosis import Inquiry
from fitgate.regression import LeastSquares
from fitgate.subjects.builtin import HOME_GROWN, LIBRARY, block_solver

_BY_ROW = (
    Quantity("fitted", Unit.RESPONSE, "the fitted value of each row", Extent.ROWS),
    Quantity("residuals", Unit.RESPONSE, "y minus the fitted value, unweighted", Extent.ROWS),
)
_DIAGNOSTICS = ("vif", "breusch_pagan_p", "white_p", "jarque_bera_p", "durbin_watson")
_MOST_PREDICTORS_DIAGNOSED = 4
_MOST_ROWS_COMPARED = 300
_OF_A_LINE = ("coef", "r2", "adj_r2", "rmse", "mae", "mse", "sse", "sigma", "f", "f_p")


def _probed(design: Design) -> list[str]:
    # Under weights, or with no intercept, libraries define the diagnostics in many ways.
    agreed = design.intercept and design.weights is None and design.cov is Cov.CLASSICAL
    p = len(design.predictors)
    left_out = set(TEST_SCORES)
    if not (agreed and p <= _MOST_PREDICTORS_DIAGNOSED and design.n > (p + 2) ** 2):
        left_out.update(_DIAGNOSTICS)
    if design.X_test is None:
        left_out.add("predictions")
    by_row = [quantity.name for quantity in _BY_ROW if design.n <= _MOST_ROWS_COMPARED]
    return [*(name for name in QUANTITIES if name not in left_out), *by_row]


def _no_single_answer(inquiry: Inquiry) -> Cause | None:
    if inquiry.case.referee.errors:
        return Cause(None, "The columns are dependent: raise, or return coefficients that fit.")
    if inquiry.fault == "r2":
        return diagnosis.constant_outcome(inquiry)
    no_df_left = np.isnan(inquiry.wrong.right) and inquiry.case.input_format.container == "array"
    return causes.DEGREES_OF_FREEDOM if no_df_left else None


def _robust_errors(inquiry: Inquiry) -> Cause | None:
    cov = inquiry.design.cov
    if cov is not Cov.CLASSICAL and inquiry.mended_by(cov=Cov.CLASSICAL, groups=None, lags=None):
        return Cause(None, f"It is right with classical errors, but not with {cov}.")
    return None


_FOR_BOTH = (Group.ANY, Group.TWO_ARRAYS, Group.PREDICTORS, Group.SIGNAL, Group.FITS)
_DIAGNOSIS = diagnosis.usual_steps(first=[_no_single_answer], last=[_robust_errors])
_SOLVERS = {HOME_GROWN: block_solver(LeastSquares), LIBRARY: statsmodels}
_OPTIONS = (Ability.WEIGHTS, Ability.INTERCEPT, Ability.COV, Ability.GROUPS, Ability.LAGS)

OLS = Kind(
    "ols",
    Call(("X", "y"), Returns.FIT, _OPTIONS),
    (*QUANTITIES.values(), *_BY_ROW),
    LeastSquaresReferee,
    probes=select(*_FOR_BOTH, Group.COLUMNS, Group.LINEAR_FITS, Group.INFERENCE),
    laws=OLS_LAWS,
    mistakes=MISTAKES,
    diagnosis=_DIAGNOSIS,
    probed=_probed,
    solvers=_SOLVERS,
    public_function="ols",
    derive=derive,
)
LINE = Kind(
    "line",
    Call(("xs", "ys"), Returns.LINE, (Ability.WEIGHTS,)),
    tuple(QUANTITIES.values()),
    LeastSquaresReferee,
    probes=select(*_FOR_BOTH),
    laws=LINE_LAWS,
    mistakes=MISTAKES,
    diagnosis=_DIAGNOSIS,
    probed=lambda design: _OF_A_LINE,
    solvers=_SOLVERS,
    derive=derive,
    special_case_of=OLS.name,
)
KINDS = (OLS, LINE)
