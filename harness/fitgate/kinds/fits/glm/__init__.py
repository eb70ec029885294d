"""The kinds logistic and poisson."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
lazy from statsmodels.genmod import families
lazy from statsmodels.genmod.generalized_linear_model import GLM

from fitgate.conformance.probe import Probe
from fitgate.core.call import Ability, Call, Returns
from fitgate.core.design import Design
from fitgate.core.kind import Kind
from fitgate.core.quantities import QUANTITIES, Quantity, Unit
from fitgate.kinds.fits.glm.diagnosis import STEPS
from fitgate.kinds.fits.glm.domain import Binary, Counts, Outcomes
from fitgate.kinds.fits.glm.laws import LOGISTIC_LAWS, POISSON_LAWS
from fitgate.kinds.fits.glm.probes import LOGISTIC_PROBES, POISSON_PROBES
from fitgate.kinds.fits.glm.referee import GlmReferee, LogisticReferee, PoissonReferee
from fitgate.kinds.least_squares.derived import derive
from fitgate.oracle.laws import Law
from fitgate.oracle.mistakes import IN_ARITHMETIC
from fitgate.regression.glm import Glm
from fitgate.subjects.builtin import HOME_GROWN, LIBRARY, block_solver, library_solver

_OWN = (
    Quantity("deviance", Unit.RATIO, "twice the log-likelihood's shortfall from a perfect fit's"),
    Quantity("loglik", Unit.RATIO, "log-likelihood"),
)
_QUANTITIES = (*(q for q in QUANTITIES.values() if q.name in Glm.names), *_OWN)
_PROBED = ("coef", "se", "t", "p", "ci_low", "ci_high", "deviance", "loglik")
_CALL = Call(("X", "y"), Returns.FIT, (Ability.WEIGHTS, Ability.INTERCEPT, Ability.OFFSET))


def _probed(design: Design) -> Sequence[str]:
    return _PROBED if design.X_test is None else (*_PROBED, "predictions")


def _statsmodels(family: str, X: Any, y: Any, weights: Any, offset: Any, intercept: bool) -> Any:
    kept, terms = weights != 0, np.insert(X, 0, 1.0, axis=1) if intercept else X
    given = {"offset": offset[kept], "var_weights": weights[kept], "hasconst": intercept}
    return GLM(y[kept], terms[kept], getattr(families, family)(), **given).fit()


def _kind(
    name: str,
    family: str,
    referee: type[GlmReferee],
    outcomes: Outcomes,
    probes: Sequence[Probe],
    laws: Sequence[Law],
) -> Kind:
    """`family` is statsmodels' name for it."""
    library = library_solver(partial(_statsmodels, family))
    return Kind(
        name,
        _CALL,
        _QUANTITIES,
        referee,
        probes=probes,
        laws=laws,
        mistakes=IN_ARITHMETIC,
        diagnosis=STEPS,
        domain=outcomes,
        probed=_probed,
        examples=outcomes.examples,
        solvers={HOME_GROWN: block_solver(outcomes.solver), LIBRARY: library},
        derive=partial(derive, describe=outcomes.solver),
    )


KINDS = (
    _kind("logistic", "Binomial", LogisticReferee, Binary(), LOGISTIC_PROBES, LOGISTIC_LAWS),
    _kind("poisson", "Poisson", PoissonReferee, Counts(), POISSON_PROBES, POISSON_LAWS),
)
