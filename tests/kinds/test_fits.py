"""The kinds ridge, lasso, elastic_net, logistic and poisson, through `check` and scenarios."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import Lasso, LogisticRegression, PoissonRegressor, Ridge

import fitgate
from fitgate.cli.options import assignments
from fitgate.core.design import Design
from fitgate.core.input_format import InputFormat
from fitgate.kinds.registry import KINDS
from fitgate.kinds.subjects import make_subject
from fitgate.oracle.case import Case, Evaluation
from fitgate.oracle.tolerance import Tolerance
from fitgate.simulation.replay import replay
from fitgate.subjects.subject import Answers
from fitgate_base.arrays import predictor_names
from planted import COLLECTION, Planted

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
FAULTY = COLLECTION / "sighted_faulty_fits.py"


def design(X, y, **more):
    X = np.array(X, float).reshape(1, len(y), -1)
    return Design(X, np.array([y], float), predictor_names(X.shape[2]), **more)


def faults(kind, data, tolerance=None, **values):
    case = Case(KINDS[kind], data, tuple(values), tolerance or Tolerance())
    return Evaluation(case, Answers({n: np.array([v], float) for n, v in values.items()})).faults


def failures(report):
    return [check for check in report.checks if check.status == "fail"]


@pytest.mark.parametrize("kind", ["ridge", "logistic", "poisson"])
def test_the_home_grown_solver_passes_real(kind):
    fitgate.check("fitgate", kind, jobs=1).assert_passed()


def test_known_wrong_answers_are_wrong():
    weighted = design([0, 2], [0, 2], weights=np.array([[4.0, 4]]), params={"alpha": 8})
    assert not faults("ridge", weighted, coef=[0.5, 0.5])
    assert faults("ridge", weighted, coef=[0.556, 0.444])
    assert not faults("poisson", design([0, 1], [1, 2]), coef=[0, np.log(2)])
    assert faults("poisson", design([0, 1], [1, 2]), coef=[0.310, 0.182])


@pytest.mark.parametrize(
    ("error", "tolerance", "wrong"),
    [
        (5e-7, Tolerance(), ()),
        (5e-4, Tolerance(), ("coef",)),
        (5e-3, Tolerance(), ("coef", "se")),
        (5e-3, Tolerance(basic=True), ()),
        (5e-2, Tolerance(basic=True), ("coef", "se")),
        (5e-3, Tolerance(rtol=1e-2), ()),
        (5e-7, Tolerance(rtol=1e-8, basic=True), ("coef", "se")),
    ],
)
def test_the_tolerance_for_iterative_solvers(error, tolerance, wrong):
    coef, se = np.array([0, np.log(20)]), np.sqrt([1, 1.05])
    off = {"coef": coef * (1 + error), "se": se * (1 + error)}
    assert faults("poisson", design([0, 1], [1, 20]), tolerance, **off) == wrong


def test_any_minimum_of_a_lasso_is_right_and_nothing_else():
    tied = design([[-1, -1], [1, 1], [0, 0]], [0, 6, 3], params={"alpha": 1, "l1_ratio": 1})
    for slopes, wrong in ([1.5, 0], False), ([0.5, 1], False), ([2, -0.5], True), ([1, 1], True):
        assert bool(faults("lasso", tied, coef=[3, *slopes])) == wrong


def test_far_from_the_origin_the_intercept_must_suit_the_slope():
    data = design(1.7e9 + np.array([0, 1]), [1, 2])
    right = np.array([-1.7e9 * np.log(2), np.log(2)])
    assert not faults("poisson", data, coef=right)
    assert faults("poisson", data, coef=right + np.array([0.5, 0]))


def test_an_offset_stays_a_float_beside_integer_columns():
    assert InputFormat(x_dtype="int32").present("offset", np.array([0.5])) == 0.5


def test_separated_data_is_not_judged():
    assert not faults("logistic", design([0, 1, 2, 3], [0, 0, 1, 1]), coef=[-30, 20])


@pytest.mark.parametrize(
    ("name", "kind", "advice"),
    [
        ("ridge_on_the_mean_square", "ridge", "were n × alpha. .* passes it alpha / n"),
        ("ridge_by_inverse_strength", "ridge", "were 1/alpha. .* passes it 1/alpha"),
        ("ridge_on_standardised_columns", "ridge", "standardised columns"),
        ("lasso_without_the_half", "lasso", "were 0.5 × alpha. .* passes it alpha / 0.5"),
        ("net_with_shares_swapped", "elastic_net", "1 − l1_ratio"),
    ],
)
def test_a_penalty_on_another_scale_is_named_with_its_factor(name, kind, advice):
    assert re.search(advice, Planted(FAULTY, name, kind, "").first_failure("tidy/shapes").advice)


def test_a_lasso_without_alpha_is_still_tested_with_slopes_that_are_not_zero():
    def only_a_mean(X, y):
        return np.append(np.mean(y), np.zeros(np.shape(X)[1]))

    assert failures(fitgate.check(only_a_mean, "lasso", level="basic", keep="tidy/shapes", jobs=1))


def test_a_solver_that_stops_early_passes_with_the_rtol_that_it_is_told():
    check = {"keep": "precision/", "jobs": 1}
    first = failures(fitgate.check(Lasso, "lasso", **check))[0]
    assert first.cause == "convergence"
    rtol = float(re.search(r"--rtol (\S+)\.$", first.advice)[1])
    fitgate.check(Lasso, "lasso", rtol=rtol, **check).assert_passed()


@pytest.mark.parametrize(
    ("subject", "kind"),
    [
        (Ridge, "ridge"),
        (LogisticRegression(C=np.inf), "logistic"),
        (PoissonRegressor(alpha=0), "poisson"),
    ],
)
def test_scikit_learn_passes_basic(subject, kind):
    report = fitgate.check(subject, kind, level="basic", jobs=1)
    report.assert_passed()
    assert "predictions" in report.checks[0].judged


def test_the_advice_on_a_default_penalty_can_be_typed_as_it_is():
    assert assignments(["C=inf"], "--arg") == {"C": np.inf}


def test_an_infinite_argument_survives_in_a_counterexample(tmp_path):
    subject, args = "sklearn.linear_model:LogisticRegression", {"C": np.inf, "max_iter": 1}
    fitgate.check(subject, "logistic", args=args, keep="tidy/order", jobs=1).write(tmp_path)
    (saved,) = tmp_path.glob("counterexamples/*.json")
    assert "the exact answer is" in replay(saved).checks[0].message


def test_a_default_penalty_is_named_with_its_size():
    (found,) = failures(fitgate.check(LogisticRegression, "logistic", keep="tidy/shapes", jobs=1))
    assert found.cause == "regularisation"
    assert "1 × Σb²/2" in found.advice


@pytest.mark.parametrize("subject", ["glms.py:glm_binomial", "glm.R:logistic"])
def test_a_model_object_is_judged_on_its_inference_and_likelihood(subject):
    if ".R:" in subject and not shutil.which("Rscript"):
        pytest.skip("needs R")
    report = fitgate.check(f"{EXAMPLES}/{subject}", "logistic", keep="options/weights", jobs=1)
    report.assert_passed()
    assert {"se", "p", "ci_low", "deviance", "loglik"} <= set(report.checks[0].judged)


def scenario(y, model, *checks):
    data = {"generator": "columns", "n": 40, "columns": {"x": "normal(0, 1)", "y": y}}
    return {"data": data, "model": {"formula": "y ~ x", **model}, "checks": list(checks)}


@pytest.mark.parametrize(
    ("y", "model"),
    [
        ("x + normal(0, 1)", {"as": "ridge", "args": {"alpha": 3}}),
        ("bernoulli(expit(x))", {"as": "logistic"}),
        ("poisson(exp(x))", {"as": "poisson"}),
    ],
)
def test_a_scenario_compares_with_statsmodels_and_the_referee(y, model):
    report = fitgate.run(scenario(y, model, {"agrees": "all"}) | {"replicates": 10}, jobs=1)
    report.assert_passed()
    assert "statsmodels" in report.checks[0].comparisons[0].values


def test_a_scenario_derives_the_deviance_from_a_subjects_coefficients():
    data = design([0, 1, 2, 3], [1, 0, 2, 5])
    subject = make_subject(lambda X, y: np.zeros(2), KINDS["poisson"])
    deviance = 2 * (1 + (2 * np.log(2) - 1) + (5 * np.log(5) - 4))
    assert subject.answer_fully(data, ["deviance"]).values["deviance"] == pytest.approx(deviance)


def test_a_glm_never_passes_off_classical_errors_as_robust_ones():
    model = {"as": "poisson", "cov": "HC3"}
    report = fitgate.run(scenario("poisson(2)", model, {"expect": "se.x", "above": 0}), jobs=1)
    assert report.checks[0].status == "inconclusive"


def test_the_lasso_needs_a_subject():
    with pytest.raises(fitgate.InputError, match="no code of the kind lasso"):
        fitgate.run(scenario("x", {"as": "lasso"}, {"agrees": "coef"}), jobs=1)
