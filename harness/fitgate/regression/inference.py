"""Standard errors, t tests, intervals and the F test."""

from functools import lru_cache

import numpy as np
lazy from scipy import special

from fitgate.core.design import Cov
from fitgate.regression import clusters, sandwich
from fitgate.regression.goodness import residual_variance
from fitgate.regression.model import Formulas, Model
from fitgate.regression.moments import inner, times
from fitgate_base.arrays import Floats


def standard_errors(model: Model) -> Floats:
    if model.design.cov is not Cov.CLASSICAL:
        return np.sqrt(sandwich.variances(model))
    solution = model.solution
    unscaled = solution.inverse_diagonal
    if model.design.intercept:
        origin = times(solution.whitener.mT, solution.x_shift + solution.x_offset)
        first = 1.0 / solution.weight + inner(origin, origin)
        unscaled = np.concatenate((first[:, None], unscaled), axis=1)
    return np.sqrt(unscaled * model.cached(residual_variance)[:, None])


def degrees_of_freedom(model: Model) -> Floats:
    """For t and F tests. SciPy gives NaN where it is not positive."""
    df = model.cached(clusters.count) - 1 if model.design.cov is Cov.CLUSTER else model.df_resid
    if model.imposed_df is None:
        return df
    # A clustered fit may report n − k as its df_resid, as statsmodels does, and test on G − 1.
    return np.where(model.imposed_df == model.df_resid, df, model.imposed_df)


def t(model: Model) -> Floats:
    return model.coef / model.cached(standard_errors)


def p(model: Model) -> Floats:
    return np.asarray(
        2.0 * special.stdtr(degrees_of_freedom(model)[:, None], -np.abs(model.cached(t)))
    )


def margin(model: Model) -> Floats:
    """Half the width of the 95% interval."""
    df = degrees_of_freedom(model)
    # The quantile is slow, and df is nearly always the same throughout.
    if len(df) == 1:
        return _critical_t(df.item()) * model.cached(standard_errors)
    distinct, position = np.unique(df, return_inverse=True)
    critical = special.stdtrit(distinct, 0.975)
    return np.asarray(critical[position, None] * model.cached(standard_errors))


@lru_cache(maxsize=1024)
def _critical_t(df: float) -> float:
    return float(special.stdtrit(df, 0.975))


def f(model: Model) -> Floats:
    slopes = len(model.design.predictors)
    if not slopes:
        return np.array([np.nan])
    if model.design.cov is Cov.CLASSICAL:
        return model.solution.explained / slopes / model.cached(residual_variance)
    return np.where(degrees_of_freedom(model) >= 1, sandwich.wald(model) / slopes, np.nan)


def f_p(model: Model) -> Floats:
    slopes = float(len(model.design.predictors))
    return np.asarray(special.fdtrc(slopes, degrees_of_freedom(model), model.cached(f)))


FORMULAS: Formulas = {
    "se": lambda model: model.in_coefficient_units(model.cached(standard_errors)),
    "t": lambda model: model.cached(t),
    "p": p,
    "ci_low": lambda model: model.in_coefficient_units(model.coef - model.cached(margin)),
    "ci_high": lambda model: model.in_coefficient_units(model.coef + model.cached(margin)),
    "f": lambda model: model.cached(f),
    "f_p": f_p,
}
