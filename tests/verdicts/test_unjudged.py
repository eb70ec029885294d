"""Nothing passes without being judged, and nothing right is failed."""

import importlib
import sys
import time
from collections import namedtuple
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import fitgate
import subjects
from fitgate.conformance.pacing import Pace

LINEAR = {"generator": "linear", "n": 12}


def run(subject, *checks, data=LINEAR, options=None, **model):
    scenario = {
        "data": data,
        "replicates": 100,
        "model": {"formula": "y ~ x", "subject": subject, **model},
        "checks": list(checks),
    }
    return fitgate.run(scenario, jobs=1, **options or {})


def columns(n, **expressions):
    return {"generator": "columns", "n": n, "columns": expressions}


def statuses(report):
    return [each.status for each in report.checks]


def misnamed(X, y):
    fit = fitgate.ols(X, y)
    return {"coef": fit.coef, "stderr": fit.se}


PASSING = {"always": "r2 <= 1"}
NEEDS_SE = [
    {"expect": "covers.x", "above": 0.5},
    {"always": "se.x > 0"},
    {"agrees": "se"},
    {"agrees": ["coef", "se"]},
]


@pytest.mark.parametrize("check", NEEDS_SE, ids=str)
def test_a_quantity_that_the_scenarios_own_subject_lacks_is_inconclusive(check):
    assert run(misnamed, PASSING, check).verdict == "inconclusive"
    assert run(None, PASSING, check, options={"subject": misnamed}).verdict == "pass"
    assert run(subjects.line, PASSING, check, **{"as": "line"}).verdict == "pass"


def test_so_is_an_option_that_it_lacks():
    data = columns(9, x="row", w="1 + row", y="normal(0, 1)")
    assert run(subjects.right, {"agrees": "coef"}, data=data, weights="w").verdict == "inconclusive"


def test_pytest_is_red_for_a_quantity_that_is_missing_beside_a_right_one(project):
    project.write(
        "a.fitgate.yaml",
        f"""
        data: {{generator: linear, n: 9}}
        model: {{subject: '{subjects.__file__}:right'}}
        checks: [{{agrees: [coef, se]}}]
        """,
    )
    assert "1 failed" in project.python("-m", "pytest").stdout


def test_the_starter_suits_a_subject_that_returns_only_coefficients(project):
    project.fitgate("init")
    (starter,) = Path("scenarios").iterdir()
    text = starter.read_text(encoding="utf-8")
    own = text.replace("# subject: ../my_module.py:fit", f"subject: '{subjects.__file__}:right'")
    assert own != text
    starter.write_text(own, encoding="utf-8")
    assert set(statuses(fitgate.run(jobs=1))) == {"pass"}


@pytest.mark.parametrize("instead", [{}, {"se": None}, {"se": [np.ma.masked] * 2}], ids=str)
def test_a_quantity_given_on_tidy_data_is_owed_on_all_valid_data(instead):
    def shy(X, y):
        fit = fitgate.ols(X, y)
        hidden = {name: value and value[:1] * len(fit.coef) for name, value in instead.items()}
        return {"coef": fit.coef, **({"se": fit.se} if np.abs(X).max() < 1e4 else hidden)}

    (result,) = fitgate.check(shy, keep="offset/x").checks
    assert (result.status, result.message[:2]) == ("fail", "se")
    far = columns(9, x="1e5 + row", y="normal(0, 1)")
    assert run(shy, {"agrees": "all"}, data=far).verdict == "fail"


@pytest.mark.parametrize(
    ("error", "status"),
    [
        (NotImplementedError(), "skip"),
        (ValueError("cov must be classical"), "skip"),
        (ValueError("HC3 is unknown"), "skip"),
        (ValueError("unsupported shapes (3,) and (4,)"), "fail"),
        (TypeError("unsupported operand type(s)"), "fail"),
        (NameError("name 'clusters' is not defined"), "fail"),
        (KeyError("HC3"), "fail"),
    ],
    ids=repr,
)
def test_only_a_deliberate_error_declines_an_option(error, status):
    def fit(X, y, cov="classical"):
        if cov == "HC3":
            raise error
        return fitgate.ols(X, y, cov=cov)

    assert statuses(fitgate.check(fit, keep=["HC2", "HC3"])) == ["pass", status]


@pytest.mark.parametrize("family", ["containers", "missing", "degenerate/dependent", "booleans"])
def test_a_refusal_passes_only_if_plain_data_gets_an_answer(family):
    report = fitgate.check(subjects.raises, keep=family, skip="crossed")
    assert set(statuses(report)) == {"fail"}


@pytest.fixture
def module(project, monkeypatch):
    project.write("shared_setting.py", "import threading\nLOCK = threading.Lock()\nSCALE = 1\n")
    project.write(
        "my_metrics.py",
        """
        import shared_setting
        DDOF = 0

        def mse(y, guess):
            with shared_setting.LOCK:
                return shared_setting.SCALE * ((y - guess) ** 2).sum() / (len(y) - DDOF)
        """,
    )
    monkeypatch.syspath_prepend(project.folder)
    yield importlib.import_module("my_metrics")
    del sys.modules["my_metrics"], sys.modules["shared_setting"]


def test_an_object_is_checked_as_the_caller_has_it(module):
    def verdict():
        return fitgate.check(module.mse, "mse", keep="tidy/signs").verdict

    file = Path(module.__file__)
    file.write_text(file.read_text().replace("DDOF = 0", "DDOF = 1"))
    assert verdict() == "pass"
    file.write_text(file.read_text().replace("DDOF = 1", "DDOF = 0"))
    module.DDOF = 1
    assert verdict() == "fail"
    module.DDOF, module.shared_setting.SCALE = 0, 2
    assert verdict() == "fail"


def test_checks_read_what_the_subject_returns():
    def negative(X, y):
        return {"coef": subjects.right(X, y), "mse": -5}

    def line(xs, ys):
        return namedtuple("Line", "slope intercept r2")(*subjects.line(xs, ys), 7)

    assert run(negative, {"always": "mse >= 0"}).verdict == "fail"
    assert run(line, PASSING, **{"as": "line"}).verdict == "fail"
    assert fitgate.check(line, "line", keep="tidy/signs").checks[0].message.startswith("r2 is 7")
    with pytest.raises(fitgate.InputError, match="one number for p"):
        run(lambda X, y: {**misnamed(X, y), "se": [1, 1], "p": 7.0}, {"always": "p.x <= 1"})


@pytest.mark.parametrize(("lost", "verdict"), [(0, "pass"), (2, "pass"), (1, "fail")])
def test_a_fits_own_mse_may_be_divided_by_n_or_by_the_residual_df(lost, verdict):
    def fit(X, y):
        found = fitgate.ols(X, y)
        return {"coef": found.coef, "mse": found.sse / (len(y) - lost)}

    assert run(fit, {"agrees": "mse"}).verdict == verdict


def test_derived_tests_use_the_subjects_own_degrees_of_freedom():
    def welch(X, y):
        a, b = y[X[:, 0] == 1], y[X[:, 0] == 0]
        test = stats.ttest_ind(a, b, equal_var=False)
        slope = a.mean() - b.mean()
        se = [1, slope / test.statistic]
        return {"coef": [b.mean(), slope], "se": se, "df_resid": test.df, "f_p": test.pvalue}

    data = columns(30, x="row < 4", y="normal(0, 1 + 2 * x)")
    assert run(welch, {"always": "abs(p.x - f_p) < 1e-9"}, data=data).verdict == "pass"


def test_an_intercept_far_from_the_data_must_still_fit_the_means():
    def without_mean(X, y):
        intercept, slope = fitgate.ols(X, y).coef
        return [intercept - y.mean(), slope]

    data = columns(50, x="1.7e12 + row", y="normal(21, 1)")
    (result,) = run(without_mean, {"agrees": "coef", "with": "exact"}, data=data).checks
    assert (result.status, result.message[:14]) == ("fail", "coef.Intercept")
    assert run(None, {"agrees": "coef", "with": "exact"}, data=data).verdict == "pass"


def test_time_spent_waiting_does_not_shorten_a_probe():
    def waits(y, guess):
        # As slow by the wall clock as quadratic code, and wrong only on the longest input.
        time.sleep(0.35 * (len(y) >= 16_384))
        return ((y - guess)[:60_000] ** 2).mean()

    assert fitgate.check(waits, "mse", keep="size/round").verdict == "fail"


def test_a_probe_stops_before_the_timeout_or_when_the_work_grows_too_fast():
    def allows(timeout, cpu, wall):
        pace = Pace(timeout)
        pace.record(100, cpu / 2, wall / 2)
        pace.record(200, cpu, wall)
        return pace.allows(400)

    assert (allows(60, 0.1, 5), allows(12, 0.1, 5), allows(60, 1, 1)) == (True, False, False)


@pytest.mark.parametrize("other", ["exact", subjects.right], ids=["exact", "subject"])
def test_within_is_a_share_of_the_right_value(other):
    def off(X, y):
        return subjects.right(X, y) * [1, 1.05]

    data = LINEAR | {"coef": [0], "n": 4000}
    for within, verdict in ((0.01, "fail"), (0.06, "pass")):
        check = {"agrees": "coef", "with": other, "within": within}
        assert run(off, check, data=data).verdict == verdict


def test_right_digits_are_those_of_the_two_numbers_shown():
    data = columns(400, x="row % 2", y="1e-4 * x + (row % 4 > 1)")
    (result,) = run(lambda X, y: [0.5, 1e-9], {"agrees": "coef"}, data=data).checks
    assert result.comparisons[0].digits["subject"] < 0.1


@pytest.mark.parametrize(
    "subject", [None, subjects.right, fitgate.ols], ids=["own", "any", "raises"]
)
def test_data_with_no_right_answer_is_counted_and_passed_over(subject):
    def outcome(chance):
        data = columns(20, x=f"bernoulli({chance})", y="x + normal(0, 1)")
        return run(subject, {"agrees": "coef"}, data=data).checks[0]

    some = outcome(0.1)
    assert some.status == "pass"
    if subject is not subjects.right:
        assert "more had no right answer" in some.message
        assert outcome(0.01).status == "inconclusive"


def test_a_function_may_be_called_exact():
    def exact(X, y):
        return subjects.right(X, y)

    assert run(None, {"agrees": "coef"}, options={"subject": exact}).verdict == "pass"


@pytest.mark.parametrize(("fixed", "verdict"), [(False, "inconclusive"), (True, "pass")])
def test_a_variance_that_nearly_singular_fits_make_infinite_gets_no_verdict(fixed, verdict):
    data = {"generator": "linear", "n": 3, "predictors": {"fixed": fixed}}
    check = {"expect": "var(coef.x)", "below": 1e4}
    scenario = {"data": data, "max_replicates": 3200, "checks": [check]}
    assert fitgate.run(scenario, jobs=1).verdict == verdict


def test_a_slow_first_call_does_not_shorten_a_probe():
    loaded = []

    def imports_late(y, guess):
        began = time.process_time()
        while not loaded and time.process_time() - began < 0.3:
            pass
        loaded.append(True)
        return ((y - guess)[:900] ** 2).mean()

    assert fitgate.check(imports_late, "mse", keep="size/round").verdict == "fail"


@fitgate.definition(x="positive")
def log_mean(x):
    return np.log(x).mean()


@pytest.mark.parametrize("names", ["all", "log_mean"])
@pytest.mark.parametrize(
    ("mean", "status", "words"),
    [
        (0, "inconclusive", "data sets had no single right answer"),
        (2, "pass", "more had no right answer"),
    ],
)
def test_data_on_which_a_definition_has_no_value_is_counted(names, mean, status, words):
    scenario = {
        "data": {"generator": "linear", "n": 10, "predictors": {"mean": mean}},
        "model": {"subject": lambda x: np.log(np.abs(x)).mean(), "as": log_mean},
        "checks": [{"agrees": names}],
    }
    (result,) = fitgate.run(scenario, jobs=1).checks
    assert result.status == status
    assert words in result.message
