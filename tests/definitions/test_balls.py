"""NumPy code gives the same on balls as on floats, without the rounding; or it is refused."""

import math
import statistics
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from numpy import asarray  # noqa: F401 (a spelling below uses it)
from scipy import special, stats

from fitgate.exact.balls import Formula
from fitgate_base.errors import InputError

RNG = np.random.default_rng(0)
DATA = {"x": RNG.normal(size=9), "y": RNG.uniform(0.1, 0.9, 9), "X": RNG.normal(size=(9, 3))}

SPELLINGS = """
x + y * 2 - 1 / y + (-x) ** 3 + 2**x + y**0.3 + abs(x) + x // y + x % y
np.sqrt(y) + np.cbrt(x) + np.exp(x) + np.expm1(x) + np.exp2(x) + np.square(x) + np.reciprocal(y)
np.log(y) + np.log1p(y) + np.log2(y) + np.log10(y) + np.logaddexp(x, y) + np.hypot(x, y)
np.sin(x) + np.cos(x) + np.tan(x) + np.arcsin(y) + np.arccos(y) + np.arctan(x) + np.arctan2(x, y)
np.sinh(x) + np.cosh(x) + np.tanh(x) + np.arcsinh(x) + np.arccosh(1 + y) + np.arctanh(y)
np.floor(3 * x) + np.ceil(x) + np.trunc(2 * x) + np.round(x, 1) + np.sign(x) + np.copysign(y, x)
np.maximum(x, 0) + np.minimum(x, y) + np.clip(x, -0.3, 0.3) + x.clip(min=0) + np.clip(x, 0, np.inf)
np.where(x > 0, x, 0.1) + np.where(x <= y, 1, 0) + (x != y) + (x >= 0) * y
np.select([x < 0, x > 0.5], [x, y], 0.3)
[x.sum(), x.prod(), x.mean(), x.var(), x.std(ddof=1), x.max(), x.min(), np.ptp(x), np.median(x)]
[X.sum(axis=0), X.mean(0), X.var(axis=0), X.max(axis=0), np.median(X, axis=0), X.argmin(axis=0)]
X - X.mean(axis=1, keepdims=True) + X.max(keepdims=True) + np.median(X, axis=1, keepdims=True)
[np.average(x, weights=y), np.average(np.arange(9), weights=y), np.mean(x, where=x > 0), X.max()]
np.average(X, axis=0, weights=y)
np.cov(X.T) + np.cov(X, rowvar=False, ddof=0) + np.corrcoef(X.T) + np.cov(X.T, aweights=y)
np.cov(x, y) + np.corrcoef([x, y]) + np.cov(x) + np.corrcoef(np.argsort(x), np.argsort(y))
[*np.quantile(x, [0.1, 0.77]), np.percentile(x, 35), np.quantile(x, 0.3, method="lower")]
np.quantile(X, [0.2, 0.9], axis=0)
np.sort(x) + x[np.argsort(y)] + np.argsort(np.argsort(x)) + np.cumsum(x) + np.cumprod(y)
np.sort(X, axis=0) + np.take_along_axis(X, X.argsort(axis=1), 1)
np.concatenate(np.unique(np.round(x), return_counts=True, return_inverse=True))
np.searchsorted(np.sort(x), y) + np.searchsorted([0.2, 0.5], y, side="right") + np.digitize(x, [0])
np.partition(x, 3)[3] + np.lexsort((x, np.round(y))) + np.isin(np.round(x), [0, 1])
np.maximum.accumulate(x) + np.add.reduce(x) + np.subtract.outer(x, y)[2] + np.logaddexp.reduce(x)
np.linalg.solve(X.T @ X + 0.5 * np.eye(3), X.T @ y) + np.linalg.inv(X.T.dot(X))[0]
np.linalg.det(X[:3]) + np.linalg.slogdet(X[:3])[1] + np.trace(X[:3]) + np.diag(X[:3])
[np.linalg.norm(x), np.linalg.norm(x, 1), np.linalg.norm(x, np.inf), np.linalg.norm(X), x @ y]
np.column_stack([np.ones(len(x)), X]) + np.c_[x, X] + np.hstack([np.zeros((9, 1)), X])
np.r_[0, np.diff(x)] + np.append(x[1:], 0.1) + np.roll(x, 2) + np.diff(x, prepend=0) + x[::-1]
np.einsum("ij,i->j", X, x) + np.outer(x, y)[0, :3] + np.vecdot(X.T, y) + np.diag(y)[1, :3]
np.convolve(x, np.ones(3) / 3, "valid") + np.lib.stride_tricks.sliding_window_view(x, 3).std(1)
np.triu(np.abs(x[:, None] - x[None, :]), 1).sum() + np.trapezoid(y, x) + np.polyval([1, 2, 3], x)
np.interp(y, np.sort(x), x) + np.interp(x, [0, 1], [2, 5]) + np.vander(x, 3)[:, 0]
np.asarray(x).var() + np.array(x)[0] + np.cov(asarray(x), asarray(y))[0, 1] + np.atleast_2d(x).T
[sum(x) / len(x), max(x), min(abs(v) for v in x), sorted(x)[2], np.std([v * v for v in x])]
[math.floor(x[0]), round(x[1], 2), int(5 * y[0]), len(set(np.round(x))), len(x.tolist())]
[np.any(x > 9), np.all(y), np.count_nonzero(np.round(x)), np.isclose(x, y).sum(), np.allclose(x, x)]
np.divide(x, np.round(y), out=np.zeros_like(x), where=np.round(y) != 0) + np.full_like(x, 0.1)
np.where(np.isfinite(x / np.round(y)), x, 0) + np.nanmean(np.where(x > 0, x, np.nan))
np.minimum(1 / np.round(y), 5) + np.exp(np.log(np.round(y))) + np.isinf(1 / np.round(y))
np.bincount((3 * y).astype(int), weights=x) + np.bincount((3 * y).astype(int))
np.apply_along_axis(np.median, 0, X) + np.apply_along_axis(np.cumsum, 0, X)
np.sqrt(len(x)) * x / math.sqrt(2 * np.pi) + len(x) ** 0.5 + (x > 0).astype(float).mean()
np.pad(x, 1)[1:-1] + np.tile(x[:3], 3) + np.repeat(x[:3], 3) + np.delete(np.insert(x, 0, 0.5), 3)
""".strip().splitlines()


def value(function, *data, **options):
    return Formula(function)(*(np.array(a, float) for a in data), **options).values[""]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_gives_what_numpy_gives(spelling):
    function = eval(f"lambda x, y, X: {spelling}")
    with np.errstate(all="ignore"):
        expected = np.asarray(function(**DATA), float)
    got = Formula(function)(**DATA).values[""]
    np.testing.assert_allclose(got, expected, rtol=1e-11, atol=1e-13, strict=True)


def filled_in_a_loop(x):
    import numpy

    means, total = numpy.empty(len(x)), 0.0
    for i, number in enumerate(x):
        total += number
        means[i] = total / (i + 1)
    means -= x[0]
    return {"means": means, "last": {"total": total}}


def test_loops_mappings_and_made_arrays_keep_every_digit():
    values = Formula(filled_in_a_loop)(2.0**53 + np.array([0.0, 2, 2])).values
    assert values["means"].tolist() == [0, 1, 4 / 3]
    assert values["last.total"] == 3 * 2.0**53 + 4


@pytest.mark.parametrize(
    "one_pass",
    [
        lambda x: np.mean(x**2) - np.mean(x) ** 2,
        lambda x: (1 / len(x)) * np.sum(x**2) - ((1 / len(x)) * np.sum(x)) ** 2,
        lambda x: np.array([1 / len(x)] * len(x)) @ x**2 - np.mean(x) ** 2,
        lambda x: np.sum((x / np.sqrt(len(x))) ** 2) - np.mean(x) ** 2,
        lambda x: 0.9999 * np.mean(x**2) + (1 - 0.9999) * np.mean(x**2) - np.mean(x) ** 2,
    ],
)
def test_cancellation_loses_nothing_even_with_constants_worked_out_in_floats(one_pass):
    x = 1e12 + DATA["x"][:7]
    assert value(one_pass, x) == float(statistics.pvariance(map(Fraction, x)))


def test_a_rounded_constant_widens_the_error_bound_and_its_line_is_kept():
    x = 1e9 + DATA["x"][:7]
    answer = Formula(lambda x: np.sum((x / len(x) ** 0.5) ** 2) - np.mean(x) ** 2)(x)
    assert abs(answer.values[""] - x.var()) <= answer.errors[""]
    assert answer.rounded_at.file == __file__


def test_precision_rises_as_far_as_needed():
    assert value(lambda x: np.log(1 + np.exp(x[0])), [-700]) == pytest.approx(math.exp(-700), 1e-15)
    assert value(lambda x: np.log(np.sum(np.exp(x))), [1e300, 0]) == 1e300
    assert value(lambda x: x.sum(), [1e300, 1e-300, -1e300]) == 1e-300
    assert value(lambda x: x[0] / 3 + x[1] > x[0] / 3, [1, 1e-200]) == 1
    assert value(lambda x: np.argmax(1 + x / 3), [1e-30, 3e-30, 2e-30]) == 1


def test_true_zeros_and_the_ends_of_domains():
    assert value(lambda x: np.sum(x - x.mean()), [1, 2, 4]) == 0
    assert value(lambda x: np.sqrt(np.var(x / 3)), [1, 1, 1]) == 0
    assert value(lambda x: np.arccos(x @ x / np.linalg.norm(x) ** 2), [1, 2, 4]) == 0


@pytest.mark.parametrize(
    "undefined",
    [
        lambda x: 1 / np.sum(x - x.mean()),
        lambda x: np.log(x[0] - 1),
        lambda x: np.sqrt(-x[0]),
        lambda x: np.var(x, ddof=3),
        lambda x: np.linalg.solve(np.outer(x, x) / 3, x)[0],
        lambda x: 1 if np.sqrt(-x[0]) > 0 else 2,
        lambda x: np.max(np.sqrt(x - 2)),
    ],
)
def test_undefined_is_nan(undefined):
    assert np.isnan(value(undefined, [1, 2, 4]))


def test_a_formula_that_raises_has_no_answer():
    answer = Formula(lambda x: x[5])(np.ones(2))
    assert not answer.values and "IndexError" in str(answer.raised)


def weighted_median(x, weights):
    order = np.argsort(x)
    shares = np.cumsum(weights[order] / weights.sum())
    return x[order][np.searchsorted(shares, 0.5)], x[order][shares >= 0.5][0]


@pytest.mark.parametrize("weight", [1, 0.1, 1 / 3])
def test_balls_that_still_overlap_are_equal(weight):
    assert value(weighted_median, range(1, 7), [weight] * 6).tolist() == [3, 3]


def test_a_tenth_equals_both_the_float_and_the_fraction():
    assert value(lambda x: [x[0] == 0.1, x[1] / 10 == 0.1, x[0] > 0.1], [0.1, 1]).tolist() == [
        1,
        1,
        0,
    ]


def test_what_hangs_on_the_order_of_ties_in_an_unstable_sort_is_undefined():
    np.testing.assert_equal(value(lambda x: np.argsort(x), [2, 1, 2]), [1, np.nan, np.nan])
    assert value(lambda x: np.argsort(x, kind="stable"), [2, 1, 2]).tolist() == [1, 0, 2]


def stored_in_floats(x):
    out = np.linspace(0, 1, 3)
    out[0] = x.mean()
    return out


def added_to_floats(x):
    out = np.linspace(0, 1, len(x))
    out += x
    return out


def swallowing(x):
    try:
        return float(x[0])
    except BaseException:
        return 0


REFUSED = [
    (lambda x: math.sqrt(x @ x), "write np.sqrt"),
    (lambda x: math.fsum(x), "write np.sum"),
    (lambda x: float(x.sum()), "float() would round"),
    (lambda x: np.float64(x.sum()), "float() would round"),
    (lambda x: x.astype(float).sum(), "astype(float64) would round"),
    (lambda x: np.asarray(x, dtype=float).sum(), "np.asarray(x)"),
    (lambda x: np.asarray(x[0], dtype=float), "np.asarray(x)"),
    (lambda x: x.sum(dtype=np.float32), "dtype=float32"),
    (lambda x: special.expit(x), "1 / (1 + np.exp(-x))"),
    (lambda x: special.logsumexp(x), "np.log(np.sum(np.exp(x)))"),
    (lambda x: stats.skew(x), "high-precision"),
    (lambda x: pd.Series(x).var(), "high-precision"),
    (lambda x: statistics.variance(x), "high-precision"),
    (lambda x: np.linalg.lstsq(x[:, None], x)[0], "np.linalg.solve(X.T @ X"),
    (lambda x: np.fft.fft(x), "np.fft.fft cannot run"),
    (lambda x: "many", "a number, an array or a mapping"),
    (stored_in_floats, "np.zeros(shape)"),
    (added_to_floats, "a = a + b"),
    (swallowing, "float() would round"),
]


@pytest.mark.parametrize(("function", "advice"), REFUSED)
def test_what_would_drop_to_floats_is_refused_with_its_line(function, advice):
    with pytest.raises(InputError) as caught:
        Formula(function)(DATA["x"])
    first = function.__code__.co_firstlineno
    assert advice in caught.value.message
    assert caught.value.file == __file__
    assert caught.value.line == first + (0 if function.__name__ == "<lambda>" else 2)


def test_too_much_work_is_refused_before_it_is_done():
    answer = Formula(lambda x: np.abs(x[:, None] - x).mean())(np.ones(100_000))
    assert "too slow" in str(answer.raised)
