"""statsmodels' logistic and Poisson regressions as subjects, each called in its usual way."""

import statsmodels.api as sm


def _terms(X):
    return sm.add_constant(X, has_constant="add")


def glm_binomial(X, y, weights=None, offset=None):
    return sm.GLM(y, _terms(X), sm.families.Binomial(), offset, var_weights=weights).fit()


def glm_poisson(X, y, weights=None, offset=None):
    return sm.GLM(y, _terms(X), sm.families.Poisson(), offset, var_weights=weights).fit()


def logit(X, y):
    return sm.Logit(y, _terms(X)).fit(disp=False)


def poisson(X, y, offset=None):
    return sm.Poisson(y, _terms(X), offset).fit(disp=False)
