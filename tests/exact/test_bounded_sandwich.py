"""Robust errors of long data in floats with a bounded error, against those in integers."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import fitgate
from fitgate.exact import bounded_sandwich, robust

pytestmark = pytest.mark.filterwarnings("error")

N = 600
RNG = np.random.default_rng(0)
X, NOISE = RNG.normal(size=(N, 3)), RNG.normal(size=N)
Y = X.sum(axis=1) + NOISE * (1 + np.abs(X[:, 0]))
WHOLE = RNG.integers(0, 9, X.shape)
GROUPS = RNG.integers(40, size=N)
ERRORS = [
    *({"cov": f"HC{kind}"} for kind in range(4)),
    *({"groups": GROUPS % count} for count in (40, 9)),
    *({"lags": lags} for lags in (0, 30)),
]
PROVEN = {
    "tidy": (X, Y, {}),
    "no intercept": (X + 1, Y, {"intercept": False}),
    "weights": (X, Y, {"weights": np.exp(NOISE) * 1e-201}),
    "mixed units": (X * [1e-150, 1, 1e150], Y * 1e100, {}),
    "a close fit": (X, X.sum(axis=1) + 1e-4 * NOISE, {}),
}
HARD = {
    "a perfect fit": (WHOLE, WHOLE.sum(axis=1), {}),
    "noise at rounding": (X, X.sum(axis=1), {}),
    "years": (X + 2020, Y, {}),
    "timestamps": (X + 1.7e12, Y, {}),
    "collinear": (np.c_[X, X[:, 0] + 1e-7 * NOISE[::-1]], Y, {}),
    "a leverage of 1": (np.c_[X, np.arange(N) == 5], Y, {}),
    "a leverage near 1": (np.r_[X[:1] * 1e7, X[1:]], Y, {}),
    "a cluster's own dummy": (np.c_[GROUPS == 0, GROUPS == 1], Y, {}),
    "uneven weights": (X, Y, {"weights": np.exp(6 * NOISE)}),
    "zero weights": (X, Y, {"weights": np.arange(N) % 7}),
    "no slopes": (X[:, :0], Y, {}),
}


def results(X, y, options):
    fit = fitgate.exact_ols(X, y, **options)
    return [*fit.se, fit.f]


@pytest.mark.parametrize("errors", ERRORS)
@pytest.mark.parametrize("name", [*PROVEN, *HARD])
def test_both_routes_give_the_same_13_digits(monkeypatch, name, errors):
    X, y, options = (PROVEN | HARD)[name]
    with monkeypatch.context() as patch:
        if name in PROVEN:
            patch.delattr(robust.Sandwich, "_meat")
        quick = results(X, y, options | errors)
    monkeypatch.setattr(bounded_sandwich, "FEWEST_ROWS", N + 1)
    assert_allclose(quick, results(X, y, options | errors), 1e-13)


def test_agrees_still_sees_a_small_fault_on_long_data():
    def fit(X, y, cov="classical"):
        right = fitgate.ols(X, y, cov=cov)
        return {"coef": right.coef, "se": right.se * (1 + 1e-7 * (len(y) > N))}

    scenario = {
        "data": {"generator": "linear"},
        "sweep": {"n": [N, N + 1]},
        "model": {"subject": fit, "cov": "HC3"},
        "replicates": 3,
        "checks": [{"agrees": "se", "with": "exact"}],
    }
    assert [check.status for check in fitgate.run(scenario, jobs=1).checks] == ["pass", "fail"]
