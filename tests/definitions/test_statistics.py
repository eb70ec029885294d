"""The built-in statistics: known faults, real libraries, and scenarios."""

from pathlib import Path

import numpy as np
import pytest

import fitgate
from fitgate.core.design import Design
from fitgate.kinds.registry import KINDS
from fitgate.kinds.statistics import KINDS as STATISTICS
from fitgate.oracle.judging import judge
from fitgate.oracle.tolerance import Tolerance
from planted import Planted

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"


def paired(x, y, **more):
    return Design(np.array(x, float)[None, :, None], np.array([y], float), ("x",), **more)


def scored(y, predicted, **more):
    arrays = {name: np.array([values], float) for name, values in more.items()}
    truth, predicted = np.array([[y], [predicted]], float)
    return Design(np.empty((1, len(y), 0)), truth, (), predicted=predicted, **arrays)


@pytest.mark.parametrize(
    ("name", "design", "right", "wrong"),
    [
        ("correlation", paired([0, 1e100, 2e100], [0, 2e100, 1e100]), 0.5, 0),
        ("correlation", paired([0, 1e-100, 2e-100], [0, 2e-100, 1e-100]), 0.5, np.inf),
        ("correlation", paired([0, 1, 2, 3, 4, 5], [2, 1, 0, 5, 4, 3]), 19 / 35, 0.2558),
        ("mape", scored([-1, 1], [0, 0]), 1, 0),
        ("explained_variance", scored([0, 2, 4], [1, 2, 3], weights=[0.25] * 3), 0.75, 0.9375),
        ("covariance", paired([1, 2, 3], [1, 3, 2], params={"ddof": 0}), 1 / 3, 0.5),
    ],
)
def test_known_inputs(name, design, right, wrong):
    kind = KINDS[name]
    referee = kind.referee(kind, design, Tolerance())
    own = kind.solvers["fitgate"](kind, design, [name]).values
    assert referee.right(name) == pytest.approx(right, 1e-15)
    assert own[name] == pytest.approx(right, 1e-14)
    assert judge(referee, {name: np.array([float(wrong)])}).mismatches


def test_a_product_of_sums_of_squares_overflows_at_extreme():
    def correlation(x, y):
        a, b = x - x.mean(), y - y.mean()
        return a @ b / np.sqrt((a @ a) * (b @ b))

    report = fitgate.check(correlation, "correlation", level="extreme", keep="extreme/", jobs=1)
    causes = {check.id: check.cause for check in report.checks if check.status == "fail"}
    assert causes == {"extreme/huge": "overflow", "extreme/minute": "overflow"}


def test_ddof_can_be_fixed_for_a_subject_that_lacks_it():
    settings = {"kind": "variance", "keep": "shapes", "jobs": 1}
    assert fitgate.check(lambda x: x.var(), **settings).checks[0].cause == "degrees-of-freedom"
    fitgate.check(lambda x: x.var(), args={"ddof": 0}, **settings).assert_passed()


@pytest.mark.parametrize(
    ("subject", "kind"),
    [
        ("numpy:mean", "mean"),
        ("numpy:var", "variance"),
        (f"{EXAMPLES}/statistics_in_libraries.py:cov", "covariance"),
        (f"{EXAMPLES}/statistics_in_libraries.py:corrcoef", "correlation"),
        ("sklearn.metrics:mean_absolute_percentage_error", "mape"),
        ("sklearn.metrics:mean_squared_log_error", "msle"),
        ("sklearn.metrics:explained_variance_score", "explained_variance"),
        ("sklearn.metrics:max_error", "max_error"),
        ("sklearn.metrics:median_absolute_error", "median_ae"),
    ],
    ids=lambda value: value.rpartition(":")[2],
)
def test_a_library_passes_on_tidy_data(subject, kind):
    file, _, name = subject.rpartition(":")
    library = Planted(file, name, kind, None)
    for probe in ("tidy/shapes", "tidy/signs", "tidy/zeros", "tidy/ties"):
        assert library.first_failure(probe) is None


@pytest.mark.parametrize("kind", STATISTICS, ids=str)
def test_each_works_in_a_scenario_with_gaps(kind):
    columns = {"x": "uniform(1, 2)", "y": "where(bernoulli(0.9), 3 + x + uniform(0, 1), nan)"}
    scenario = {
        "data": {"generator": "columns", "n": 25, "columns": columns},
        "model": {"formula": "y ~ x", "as": kind.name},
        "replicates": 10,
        "checks": [{"agrees": [kind.name], "with": "statsmodels"}, {"always": f"{kind} > -9"}],
    }
    assert [check.status for check in fitgate.run(scenario, jobs=1).checks] == ["pass", "pass"]


def test_a_study_finds_the_bias_of_a_population_variance():
    scenario = {
        "data": {"generator": "columns", "n": 5, "columns": {"x": "normal(0, 1)", "y": "x"}},
        "models": {
            "n": {"formula": "y ~ x", "as": "variance", "args": {"ddof": 0}},
            "unbiased": {"formula": "y ~ x", "as": "variance"},
        },
        "checks": [
            {"expect": f"{m}.variance", "equals": 1, "within": 0.1} for m in ("n", "unbiased")
        ],
    }
    assert [check.status for check in fitgate.run(scenario, jobs=1).checks] == ["fail", "pass"]


def test_what_scikit_learn_fails_is_wrong_by_plain_arithmetic():
    from sklearn import metrics

    truth, predicted = np.array([[58, 255], [100, 200]], np.uint8)
    assert metrics.max_error(truth, predicted) > max(100 - 58, 255 - 200)
    assert metrics.median_absolute_error(truth, predicted) > (42 + 55) / 2
    # With a constant truth it promises 0 or 1.
    assert metrics.explained_variance_score([0.1] * 3, [1, 0, 0]) < -1e30


@pytest.mark.parametrize("kind", STATISTICS, ids=str)
@pytest.mark.parametrize("awkward", [False, True])
def test_a_block_gets_the_answers_of_its_data_sets_one_by_one(kind, awkward):
    x, y = np.random.default_rng(0).uniform(1, 2, (2, 12, 9))
    if awkward:
        y[3], y[5, 0], y[7, 1], x[8] = 0.1, 0, -2, 1e9 + x[8]
    weights = x[:1] if "weights" in kind.call.options else None
    design = Design(x[:, :, None], y, ("x",), predicted=x, weights=weights)
    referee = kind.referee(kind, design, Tolerance())
    alone = [kind.referee(kind, design.replicate(i), Tolerance()) for i in range(design.size)]
    right = np.concatenate([each.right(kind.name) for each in alone])
    np.testing.assert_allclose(referee.right(kind.name), right, 1e-15)
