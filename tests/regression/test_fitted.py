import json
import pickle

import numpy as np
import pandas as pd
import pytest

from fitgate.core.design import Design
from fitgate.fitting.arrays import exact_ols, ols
from fitgate.fitting.fitted import Fit
from fitgate.regression import LeastSquares

pytestmark = pytest.mark.filterwarnings("error")

X, Y = np.arange(1.0, 6), np.array([1.0, 3, 2, 5, 4])


@pytest.fixture(params=[ols, exact_ols])
def fit(request):
    return request.param(X, Y)


def test_attributes_are_plain_values(fit):
    assert (type(fit.r2), type(fit.nobs), fit.se.shape) == (float, int, (2,))
    assert fit.resid_quartiles == pytest.approx([-1, -0.6, -0.4, 0.8, 1.2])
    assert fit.to_frame().loc["x", "coef"] == pytest.approx(0.8)
    assert not hasattr(fit, "test_rmse")
    assert "'x': 0.8" in repr(fit)


def test_writing_to_a_result_does_not_change_the_fit(fit):
    fit.coef[:] = fit.residuals[:] = 0
    assert [*fit.coef, fit.mae] == pytest.approx([0.6, 0.8, 0.8])


def test_predict(fit):
    assert fit.predict([0, np.nan, 10]) == pytest.approx([0.6, np.nan, 8.6], nan_ok=True)
    assert fit.predict(10) == pytest.approx([8.6])
    assert fit.predict([]).shape == (0,)


def test_pickles_and_gives_strict_json(fit):
    content = json.loads(json.dumps(fit.to_dict(), allow_nan=False))
    assert content["vif"][0] is None
    assert pickle.loads(pickle.dumps(fit)).to_dict() == content


def test_summary_has_what_r_prints(fit):
    text = " ".join(fit.summary().split())
    assert "x 0.8 0.34641 2.309 0.1041" in text
    assert "1.09545 on 3 degrees of freedom" in text
    assert "R-squared: 0.64, adjusted R-squared: 0.52" in text
    assert "5.33333 on 1 and 3 DF" in text


def test_formula_test_set_and_dropped_rows():
    test = {"X_test": np.array([[[0.0], [10]]]), "y_test": np.array([[2.6, 6.6]])}
    design = Design(X[None, :, None], Y[None], ("x",), **test)
    fit = Fit(
        design, LeastSquares(design), formula="y ~ x", dropped=2, encode=lambda new: np.c_[new["x"]]
    )
    assert "2 rows dropped" in fit.summary()
    assert "Test RMSE: 2 (2.357 times" in fit.summary()
    assert fit.to_dict()["predictions"] == pytest.approx(fit.predict({"x": [0, 10]}))


@pytest.mark.parametrize(
    ("y", "options", "words"),
    [
        (0 * X + 3, {}, "y is constant"),
        (X / 3, {}, "perfect to within rounding"),
        (Y, {"weights": [1, 1, 0, 0, 0]}, "as many terms as rows"),
        (Y, {"groups": [1] * 5}, "one group"),
        (Y, {"groups": [1, 1, 2, 2, 3]}, "on 1 and 2 DF"),
        (Y, {"intercept": False}, "uncentred"),
    ],
)
def test_summary_explains_special_cases(y, options, words):
    assert words in ols(X, y, **options).summary()


def test_summary_puts_the_residual_tests_in_words():
    x = np.arange(500.0)
    fanning = ols(x, x**2 * np.random.default_rng(0).normal(size=500)).summary()
    assert "variance is not constant" in fanning
    assert "not normal" in fanning
    assert "positive autocorrelation" in ols(x, x**2).summary()


def test_white_is_not_run_past_its_limit():
    data = np.random.default_rng(0).normal(size=(2000, 41))
    fit = ols(data[:, 1:], data[:, 0])
    assert np.isnan(fit.white_p)
    assert "too many squares" in fit.summary()


def test_names_stay_text():
    fit = ols(pd.DataFrame({"<b>\x1b[2J\n": X}), Y)
    assert "\x1b" not in fit.summary() + repr(fit)
    assert "<b>" not in fit._repr_html_()
