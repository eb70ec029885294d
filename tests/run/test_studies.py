"""`truth`, `given=`, Monte Carlo errors and performance tables."""

import jsonschema
import numpy as np
import pytest
from scipy import stats

import fitgate
from fitgate.simulation.schema import scenario_schema

DATA = {"generator": "columns", "n": 20, "columns": {"x": "row % 2", "y": "2 * x + normal(0, 1)"}}
NORMAL = {"generator": "columns", "n": 1, "columns": {"z": "normal(0, 1)"}}


def run(*checks, data=DATA, seed=0, **keys):
    return fitgate.run({"data": data, "checks": list(checks), **keys}, jobs=1, seed=seed)


def figures(report):
    return {figure.expression: figure for table in report.tables for figure in table.figures}


def of_z(*expressions, **keys):
    shown = [text.replace("Z", "data_mean.z") for text in expressions]
    return list(figures(run(data=NORMAL, show=shown, **keys)).values())


@pytest.mark.parametrize(("slope", "status"), [("b", "pass"), ("b + 0.5", "fail")])
def test_a_stated_truth_gives_covers(slope, status):
    checks = {"expect": "covers.x", "above": 0.9}, {"expect": "coef.x - true_coef.x", "above": -0.2}
    report = run(*checks, model="y ~ x", truth={"x": slope}, params={"b": 2})
    assert [check.status for check in report.checks] == [status, status]


def test_the_truth_may_be_the_samples_own():
    check = {"always": "coef.Intercept == true_coef.Intercept"}
    run(check, model="y ~ 1", truth={"Intercept": "data_mean.y"}).assert_passed()


@pytest.mark.parametrize(
    ("truth", "words"),
    [({}, "truth: {x: 2}"), ({"z": 1}, "unknown term 'x'"), ({"x": "coef.x"}, "depend on a fit"),
     ({"x": "1 / 0"}, "finite"), ({"x": "b"}, "unknown name 'b'")],
)  # fmt: skip
def test_a_bad_truth_is_refused(truth, words):
    with pytest.raises(fitgate.InputError, match=words):
        run({"expect": "covers.x", "above": 0.9}, model="y ~ x", truth=truth)


def test_given_is_as_tight_as_the_kept_replicates_allow():
    tail, count = stats.truncnorm(1.5, np.inf), 40_000
    kept, rate = count * stats.norm.sf(1.5), tail.sf(2)
    expected = {
        "mean(Z, given=Z > 1.5)": (tail.mean(), tail.std()),
        "mean(Z > 2, given=Z > 1.5)": (rate, np.sqrt(rate * (1 - rate))),
        "median(Z, given=Z > 1.5)": (tail.median(), 0.5 / tail.pdf(tail.median())),
    }
    found = of_z(*expected, replicates=count, error_rate=0.001)
    for figure, (value, spread) in zip(found, expected.values(), strict=True):
        (low, high), error = figure.interval, spread / np.sqrt(kept)
        assert low < value < high
        assert figure.mcse == pytest.approx(error, rel=0.25)
        assert (high - low) / 2 == pytest.approx(3.29 * error, rel=0.25)
        assert figure.level == 0.999


@pytest.mark.parametrize("summary", ["mean", "sd", "median"])
@pytest.mark.parametrize("edge", [2.5, 99])
def test_too_few_kept_is_inconclusive(summary, edge):
    check = {"expect": f"{summary}(data_mean.z, given=data_mean.z > {edge})", "above": -100}
    (result,) = run(check, data=NORMAL, replicates=2000).checks
    assert result.status == "inconclusive"
    assert "of 2,000 replicates" in result.message


@pytest.mark.parametrize(
    ("expression", "status"),
    [
        ("mean(log(data_mean.z), given=data_mean.z > 1)", "pass"),
        ("mean(-data_mean.z, given=data_mean.z > 1)", "fail"),
        ("mean(data_mean.z, given=log(data_mean.z) > 0)", "fail"),
    ],
)
def test_given_guards_a_value_but_must_itself_be_defined(expression, status):
    assert run({"expect": expression, "above": 0}, data=NORMAL).verdict == status


@pytest.mark.parametrize("given", ["given=Z", "when=Z > 0", "given=Z > mean(Z)"])
def test_a_bad_given_is_refused(given):
    with pytest.raises(fitgate.InputError, match=r"condition|another summary"):
        of_z(f"mean(Z, {given})")


def test_monte_carlo_errors_match_the_spread_between_seeds():
    shown = "sd(Z)", "exp(mean(Z))", "quantile(Z, 0.75) - median(Z)", "median(Z) - mean(Z)"
    runs = [of_z(*shown, replicates=800, seed=seed) for seed in range(100)]
    for same in zip(*runs, strict=True):
        claimed = np.mean([figure.mcse for figure in same])
        assert claimed == pytest.approx(np.std([figure.value for figure in same]), rel=0.25)


def test_performance_has_a_row_for_each_model_with_the_term():
    models = {"ols": "y ~ x", "empty": "y ~ 1"}
    keys = {"models": models, "truth": {"x": 2}, "show": [{"performance": "x"}]}
    jsonschema.validate({"data": DATA, **keys}, scenario_schema())
    found, error = figures(run(**keys)), np.sqrt(0.2)
    power = stats.nct.sf(stats.t.ppf(0.975, 18), 18, 2 / error)
    expected = {"bias": 0, "empirical_se": error, "model_se": error, "rmse": error}
    expected |= {"coverage": 0.95, "rejection": power}
    assert list(found) == [f"ols.{label}" for label in expected]
    for figure, value in zip(found.values(), expected.values(), strict=True):
        assert figure.value == pytest.approx(value, abs=4 * figure.mcse)
        assert figure.performance == "x"


def test_performance_leaves_out_what_the_subject_does_not_give():
    model = {"formula": "y ~ x", "subject": lambda x, y: np.polyfit(x, y, 1), "as": "line"}
    report = run(model=model, truth={"x": 2}, show=[{"performance": "x"}, "r2"], replicates=200)
    derived = {name: figure.derived for name, figure in figures(report).items()}
    assert derived == {"bias": False, "empirical_se": False, "rmse": False, "r2": True}
