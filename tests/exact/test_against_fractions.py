import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exact.plain import Plain, assert_values, design_of, floats, fractions, metrics
from fitgate.core.design import Cov
from fitgate.exact import ExactLeastSquares, solvers, system
from fitgate.exact.metrics import score

pytestmark = pytest.mark.filterwarnings("error")

ANY_FLOAT = st.floats(allow_nan=False, allow_infinity=False)
MODERATE = [
    st.integers(0, 1),
    st.integers(-3, 3),
    st.integers(-1000, 1000).map(lambda i: i / 7),
    st.integers(0, 100).map(lambda i: 1.7e9 + 60 * i),
]
EXTREME = [
    *MODERATE,
    ANY_FLOAT,
    st.integers(-99, 99).map(lambda i: i * 1.7e306),
    st.integers(-99, 99).map(lambda i: i * 5e-324),
    st.builds(lambda i, power: i * 10.0**power, st.integers(-99, 99), st.integers(-30, 30)),
]


@st.composite
def designs(draw, kinds, most_rows, most_predictors):
    p, m = draw(st.integers(0, most_predictors)), 2
    n = draw(st.sampled_from(range(most_rows, 0, -1)))

    def column(length):
        return draw(st.lists(draw(st.sampled_from(kinds)), min_size=length, max_size=length))

    X, y = np.reshape([column(n + m) for _ in range(p)], (p, n + m)).T, column(n + m)
    return design_of(
        X[:n],
        y[:n],
        X_test=X[n:],
        y_test=y[n:],
        weights=np.abs(column(n)) if draw(st.booleans()) else None,
        intercept=draw(st.booleans()),
        cov=draw(st.sampled_from(Cov)),
        lags=draw(st.integers(0, 12)),
        groups=draw(st.lists(st.integers(0, 4), min_size=n, max_size=n)),
    )


def check_solution(fit, plain):
    assert fit.rank[0] == len(plain.kept)
    assert bool(fit.errors) != plain.solvable
    np.testing.assert_array_equal(fit.fitted[0], floats(plain.fitted))
    np.testing.assert_array_equal(fit.residuals[0], floats(plain.all_y - plain.fitted))
    if plain.solvable:
        assert_values(fit, plain.rounded_once())


def check_everything(design, residual_tests=True):
    fit, plain = ExactLeastSquares(design), Plain(design)
    check_solution(fit, plain)
    if plain.solvable:
        with np.errstate(invalid="ignore"):
            expected = plain.spreads() | plain.inference() | plain.on_test_set()
        assert_values(fit, expected | (plain.residual_tests() if residual_tests else {}), 1e-13)


@settings(max_examples=150)
@given(designs(EXTREME, most_rows=7, most_predictors=3))
def test_solution_is_rounded_once_at_any_magnitude(design):
    check_solution(ExactLeastSquares(design), Plain(design))


@settings(max_examples=60)
@given(designs(EXTREME, most_rows=6, most_predictors=2))
def test_every_quantity_at_any_magnitude(design):
    check_everything(design, residual_tests=False)


@settings(max_examples=120)
@given(designs(MODERATE, most_rows=10, most_predictors=2))
def test_every_quantity_with_ties_zeros_and_timestamps(design):
    check_everything(design)


@settings(max_examples=80)
@given(designs(MODERATE, most_rows=10, most_predictors=3))
def test_the_methods_for_big_data_give_the_same_answers(design):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(solvers, "_FEWEST_COLUMNS_FOR_FLINT", 0)
        patch.setattr(solvers, "_MOST_COLUMNS_INVERTED_EXACTLY", -1)
        patch.setattr(system, "MOST_BITS_HELD", 0)
        check_everything(design)


def hard_data(kind):
    rng = np.random.default_rng(1)
    x, noise = rng.uniform(-9, -3, 14), rng.normal(size=14)
    group = np.arange(14) % 5
    return {
        "polynomial": (np.vander(x, 9)[:, :-1], noise),
        "tiny noise": (x, 3 * x + 1e-15 * noise),
        "perfect fit": (np.arange(14), 3 + 2 * np.arange(14)),
        "nearly the same column": (np.c_[x, np.nextafter(x, noise * 99)], noise),
        "a dummy for each cluster": (group[:, None] == np.arange(1, 5), noise),
        "leverage one": (np.c_[x, x**2, np.arange(14) == 3], noise),
        "one far row": (np.r_[1e120, x[1:]], noise),
        "near the float limits": (np.c_[x * 1e-300, noise * 1e300], x**2 * 1e305),
    }[kind]


@pytest.mark.parametrize("cov", [Cov.CLASSICAL, Cov.HC3, Cov.CLUSTER, Cov.HAC])
@pytest.mark.parametrize(
    "kind",
    [
        "polynomial",
        "tiny noise",
        "perfect fit",
        "nearly the same column",
        "a dummy for each cluster",
        "leverage one",
        "one far row",
        "near the float limits",
    ],
)
def test_hard_data(kind, cov):
    X, y = hard_data(kind)
    X = np.reshape(X, (14, -1))
    design = design_of(X, y, cov=cov, groups=np.arange(14) % 5, X_test=X[:3], y_test=y[:3])
    check_everything(design, residual_tests=cov == Cov.CLASSICAL and kind != "polynomial")


@pytest.mark.parametrize("weighted", [False, True])
def test_long_data_of_the_largest_limbs_is_summed_exactly(weighted):
    rng = np.random.default_rng(2)
    x, y, w = 2**53 - rng.integers(1, 2**34, (3, 17_000))
    fit = ExactLeastSquares(design_of(x, y, weights=w if weighted else None, intercept=False))
    x, y, w = x.astype(object), y.astype(object), w.astype(object) if weighted else 1
    xx, xy, yy = (w * x) @ x, (w * x) @ y, (w * y) @ y
    assert fit.value("coef")[0, 0] == xy / xx
    assert fit.value("sse")[0] == (yy * xx - xy**2) / xx


@given(st.lists(st.tuples(st.one_of(EXTREME), st.one_of(EXTREME)), min_size=1, max_size=6))
def test_metrics(pairs):
    y, predicted = np.array(pairs, float).T
    for name, value in metrics(fractions(y), fractions(predicted)).items():
        np.testing.assert_array_equal(score(name, y[None], predicted[None]), [floats(value)], name)
