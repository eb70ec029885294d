import numpy as np
import pytest
import statsmodels.api as sm
from statsmodels.stats import diagnostic, stattools
from statsmodels.stats.outliers_influence import variance_inflation_factor

from exact.plain import assert_values, design_of
from fitgate.core.design import Cov
from fitgate.exact import Conventions, ExactLeastSquares


def tidy(n=60, p=3):
    rng = np.random.default_rng(3)
    X = rng.normal(size=(n, p))
    return X, 1 + X.sum(axis=1) / p + rng.normal(size=n), rng.uniform(0.5, 2, n), np.arange(n) % 12


def reference(X, y, weights, groups, cov, use_t=True):
    fit = sm.WLS(y, X, 1.0 if weights is None else weights).fit(
        cov_type="nonrobust" if cov == Cov.CLASSICAL else cov.value,
        cov_kwds={Cov.CLUSTER: {"groups": groups}, Cov.HAC: {"maxlags": 3}}.get(cov),
        use_t=use_t,
    )
    slopes = np.eye(X.shape[1])[fit.k_constant :]
    wald = fit.wald_test(slopes, use_f=use_t, scalar=True)
    return {
        "coef": fit.params,
        "se": fit.bse,
        "t": fit.tvalues,
        "p": fit.pvalues,
        "ci_low": fit.conf_int()[:, 0],
        "ci_high": fit.conf_int()[:, 1],
        "r2": fit.rsquared,
        "adj_r2": fit.rsquared_adj,
        "sse": fit.ssr,
        "sigma": np.sqrt(fit.scale),
        "f": fit.fvalue,
        "f_p": wald.pvalue,
        "nobs": fit.nobs,
        "df_resid": fit.df_resid,
    }


@pytest.mark.parametrize("cov", Cov)
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("intercept", [False, True])
def test_inference(cov, weighted, intercept):
    X, y, weights, groups = tidy()
    weights = weights if weighted else None
    design = design_of(X, y, weights=weights, groups=groups, cov=cov, intercept=intercept)
    expected = reference(sm.add_constant(X) if intercept else X, y, weights, groups, cov)
    assert_values(ExactLeastSquares(design), expected, 1e-10)


@pytest.mark.parametrize("cov", Cov)
def test_statsmodels_own_conventions(cov):
    X, y, weights, groups = tidy()
    weights[groups == 0] = 0
    as_in_r = ExactLeastSquares(design_of(X, y, weights=weights, groups=groups, cov=cov))
    assert as_in_r.value("nobs") == 55
    fit = as_in_r.with_conventions(Conventions(count_zero_weights=True, normal_robust=True))
    expected = reference(sm.add_constant(X), y, weights, groups, cov, cov == Cov.CLASSICAL)
    assert_values(fit, expected, 1e-10)
    assert as_in_r.value("df_resid") == 51


@pytest.mark.parametrize(("n", "p", "cov"), [(200, 40, Cov.HC1), (9000, 4, Cov.HC3)])
def test_wide_and_long_data(n, p, cov):
    X, y, weights, groups = tidy(n, p)
    fit = ExactLeastSquares(design_of(X, y, weights=weights, cov=cov))
    assert_values(fit, reference(sm.add_constant(X), y, weights, groups, cov), 1e-9)


# The square of the dummy repeats it in White's regression, as it is meant to.
@pytest.mark.filterwarnings("ignore:The design matrix is rank-deficient")
@pytest.mark.parametrize("n", [60, 9000])
def test_residual_tests_and_vif(n):
    X, y, _, groups = tidy(n)
    X = np.c_[X, groups < 4]
    full = sm.add_constant(X)
    residuals = sm.OLS(y, full).fit().resid
    expected = {
        "breusch_pagan_p": diagnostic.het_breuschpagan(residuals, full)[1],
        "white_p": diagnostic.het_white(residuals, full)[1],
        "jarque_bera_p": stattools.jarque_bera(residuals)[1],
        "durbin_watson": stattools.durbin_watson(residuals),
        "vif": [np.nan, *(variance_inflation_factor(full, j) for j in range(1, 5))],
    }
    assert_values(ExactLeastSquares(design_of(X, y)), expected, 1e-10)
