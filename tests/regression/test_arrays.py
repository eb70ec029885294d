"""The public functions: what they accept and what they refuse."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from fitgate.fitting.arrays import exact_ols, knn, mae, ols, r2, rmse, squared_error
from fitgate.regression.metrics import _rescaled_weighted_score, score

pytestmark = pytest.mark.filterwarnings("error")

X, Y = [1, 2, 3, 4, 5], [1, 3, 2, 5, 4]
CONTAINERS = [
    tuple,
    np.uint8,
    np.float32,
    np.ma.array,
    lambda values: np.array(values, dtype=object),
    lambda values: np.array(values, dtype=">f8")[:, None],
    lambda values: pd.Series(values, index=values[::-1], dtype="Int64"),
    pd.DataFrame,
]


@pytest.mark.parametrize("container", CONTAINERS)
def test_containers(container):
    x, y = container(X), container(Y)
    assert ols(x, y).coef == pytest.approx([0.6, 0.8])
    assert exact_ols(x, y).coef.tolist() == [0.6, 0.8]
    assert squared_error(x, y) == 4
    assert knn(x, y, x, 1).tolist() == Y


def test_column_names_become_terms_and_match_new_rows():
    frame = pd.DataFrame({"size": X, "old": [True, False, False, True, True]})
    fit = ols(frame, Y)
    assert fit.terms == ("Intercept", "size", "old")
    assert fit.predict(frame[["old", "size"]]) == pytest.approx(fit.fitted)


@pytest.mark.parametrize(
    "labels", [list("aabcc"), [1, 1, "1", (2, 3), (2, 3)], pd.Categorical([9, 9, 4, 7, 7])]
)
def test_groups_of_any_type_imply_clusters(labels):
    assert ols(X, Y, groups=labels).se == pytest.approx(
        ols(X, Y, cov="cluster", groups=[0, 0, 1, 2, 2]).se
    )


@pytest.mark.parametrize("fit", [ols, exact_ols])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"y": Y[:4]}, "X has 5 rows but y has 4"),
        ({"X": [], "y": []}, "no rows"),
        ({"y": [1, None, 2, 3, 4]}, "y has a missing value.*position 1"),
        ({"y": np.ma.masked_equal(Y, 2)}, "y has a missing value.*position 2"),
        ({"X": pd.DataFrame({"a": X, "b": pd.array([1, None, 0, 0, 1])})}, "b has a missing"),
        ({"X": list("12345")}, "text"),
        ({"X": np.array(X) * 1j}, "complex"),
        ({"X": pd.date_range("2020", periods=5)}, "dates"),
        ({"X": np.ones((5, 1, 1))}, "shape"),
        ({"X": np.column_stack([X, X])}, "x2 is"),
        ({"weights": [1, 1, -2, 1, 1]}, "negative.*position 2"),
        ({"weights": [1, np.nan, 1, 1, 1]}, "weights has a missing"),
        ({"weights": [0] * 5}, "rows"),
        ({"cov": "HC4"}, "unknown cov"),
        ({"cov": "cluster"}, "needs groups"),
        ({"cov": "HC3", "groups": X}, "cov is 'HC3'"),
        ({"groups": [1, 1, None, 2, 2]}, "groups has a missing"),
        ({"intercept": "no"}, "True or False"),
    ],
)
def test_bad_input_is_named(fit, options, message):
    with pytest.raises(ValueError, match=message):
        fit(**{"X": X, "y": Y} | options)


@pytest.mark.parametrize("metric", [squared_error, r2, rmse, mae])
def test_metrics_refuse_bad_input(metric):
    with pytest.raises(ValueError, match="y_pred has a missing"):
        metric([1, 2], [1, np.nan])
    with pytest.raises(ValueError, match="2 rows but y_pred has 1"):
        metric([1, 2], [1])


@pytest.mark.parametrize("unit", [1e-300, 1e-160, 1e160, 4e307])
def test_metrics_near_the_float_limits(unit):
    y, predicted = np.array([-4, 0, 4]) * unit, np.array([1, 0, 3]) * unit
    assert r2(y, predicted) == pytest.approx(1 - 26 / 32)
    assert rmse(y, predicted) / unit == pytest.approx((26 / 3) ** 0.5)
    assert mae(y, predicted) / unit == pytest.approx(2)


def test_metrics_score_each_replicate():
    assert score("mse", np.array([[0.0, 2], [1, 1]]), np.array([[1.0, 1]])).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("new", "k", "message"),
    [
        ([1], 0, "from 1"),
        ([1], 6, "from 1"),
        ([1], 1.5, "whole"),
        ([[1, 2]], 1, "2 columns"),
        ([np.nan], 1, "X_new"),
    ],
)
def test_knn_refuses_bad_input(new, k, message):
    with pytest.raises(ValueError, match=message):
        knn(X, Y, new, k)


def test_small_inputs_may_change_after_the_fit():
    x, y, weights = np.array(X, float), np.array(Y, float), np.ones(5)
    fit = ols(x, y, weights=weights)
    x[:] = y[:] = weights[:] = 0
    assert fit.to_dict() == ols(X, Y, weights=[1] * 5).to_dict()


@pytest.fixture
def large():
    data = np.random.default_rng(0).normal(size=(200_000, 6))
    return data[:, 1:], data[:, 0]


@pytest.mark.parametrize(
    "change",
    [
        lambda X: np.negative(X, out=X),
        lambda X: X[:, 2].sort(),
        lambda X: np.nextafter(X[7, :1], 9, out=X[7, :1]),
        lambda X: X[-1].fill(0),
    ],
)
def test_large_inputs_that_change_never_give_a_wrong_number(large, change):
    fit, right = ols(*large, cov="HC1"), ols(*map(np.copy, large), cov="HC1")
    change(large[0])
    assert [*fit.p, *fit.vif, fit.r2] == pytest.approx(
        [*right.p, *right.vif, right.r2], nan_ok=True
    )
    for name in "mae", "residuals", "white_p", "f", "f_p":
        with pytest.raises(ValueError, match="changed since the fit"):
            getattr(fit, name)


@pytest.mark.parametrize("options", [{}, {"cov": "HC3"}, {"weights": np.full(200_000, 2.0)}])
def test_large_inputs_are_not_copied(large, options):
    ols(X, Y).summary()
    tracemalloc.start()
    fit = ols(*large, **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < sum(part.nbytes for part in large) / 2
    assert pickle.loads(pickle.dumps(fit)).mae == pytest.approx(fit.mae)


@pytest.mark.parametrize("name", ["r2", "rmse", "mse", "sse", "mae"])
@pytest.mark.parametrize(("offset", "scale"), [(0, 1), (1e9, 1), (0, 1e-170), (0, 1e120)])
@pytest.mark.parametrize("heaviest", [1, 1e-300, 1e200])
def test_weighted_scores_of_long_data_match_those_of_rescaled_data(name, offset, scale, heaviest):
    rng = np.random.default_rng(0)
    truth, predicted = offset + scale * rng.normal(size=(2, 9000))
    weights = heaviest * rng.random(9000) * (np.arange(9000) % 5 > 0)
    with np.errstate(all="ignore"):
        right = _rescaled_weighted_score(name, truth, predicted, weights)
    assert score(name, truth, predicted, weights) == pytest.approx(right, rel=1e-12, abs=0)
