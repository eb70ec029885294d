"""Every kind of check passes on the truth and catches a planted fault."""

import numpy as np
import pytest

import fitgate
import subjects

LINEAR = {"generator": "linear", "n": 30}
RAMP = {"generator": "ramp", "n": 40, "correlation": "pos"}
TIMESTAMPS = {
    "generator": "columns",
    "n": 100,
    "columns": {"x": "1.7e9 + 60 * row", "y": "row + (-1)^row"},
}


def one(check, data=LINEAR, subject=None, kind=None, **scenario):
    report = fitgate.run({"data": data, "checks": [check], **scenario}, subject=subject, kind=kind)
    return report.checks[0]


def test_agrees_passes_right_code_and_shows_all_three_values_of_wrong_code():
    assert one({"agrees": "coef"}, subject=subjects.right).status == "pass"
    result = one({"agrees": "coef"}, subject=subjects.steep)
    values = result.comparisons[0].values
    assert result.status == "fail"
    assert values["subject"] == pytest.approx(1.01 * values["exact"])
    assert values["statsmodels"] == pytest.approx(values["exact"])
    assert result.comparisons[0].wrong == ("subject",)
    assert result.comparisons[0].digits["subject"] < 3


def test_agrees_catches_an_r2_over_the_wrong_sum():
    data = RAMP | {"variance": 10}
    assert one({"agrees": "r2"}, data, subjects.r2, "r2").status == "pass"
    result = one({"agrees": "r2"}, data, subjects.r2_over_raw_squares, "r2")
    assert (result.status, result.cause) == ("fail", "intercept")


def test_a_line_is_a_subject_too():
    assert one({"agrees": "coef"}, subject=subjects.line, kind="line").status == "pass"


@pytest.mark.parametrize("cov", ["classical", "HC0", "HC1", "HC2", "HC3", "cluster"])
@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("formula", ["y ~ x + z", "y ~ x + z - 1"])
def test_everything_agrees_with_statsmodels_on_tidy_data(cov, weights, formula):
    columns = {
        "x": "normal(1, 1)",
        "z": "uniform(0, 3)",
        "w": "uniform(0.5, 2)",
        "cluster": "row // 5",
        "y": "1 + x - z + normal(0, 1)",
    }
    data = {"generator": "columns", "n": 40, "test_n": 5, "columns": columns}
    model = {"formula": formula, "cov": cov, "weights": weights}
    result = one({"agrees": "all"}, data, model=model, replicates=5)
    assert result.status == "pass"
    assert {"coef", "se", "p", "f_p", "r2", "white_p", "test_rmse"} <= set(result.judged)
    assert "wrong" not in result.message
    assert all("statsmodels" in each.values and not each.wrong for each in result.comparisons)


def test_on_timestamps_statsmodels_is_named_and_whoever_matches_it_fails():
    ours = one({"agrees": ["coef", "r2"]}, TIMESTAMPS, model="y ~ x")
    assert ours.status == "pass"
    assert "statsmodels is wrong" in ours.message
    theirs = one({"agrees": "coef"}, TIMESTAMPS, subjects.right, model="y ~ x")
    assert theirs.status == "fail"
    assert theirs.comparisons[0].wrong == ("subject", "statsmodels")


def test_agrees_skips_each_name_that_the_subject_does_not_return():
    scenario = {"data": LINEAR, "checks": [{"agrees": ["coef", "se", "r2"]}]}
    report = fitgate.run(scenario, subject=subjects.right)
    assert [check.status for check in report.checks] == ["pass", "skip", "skip"]
    scenario["checks"] = [{"agrees": "se"}]
    assert fitgate.run(scenario, subject=subjects.right).exit_code == 2


def test_agrees_with_a_second_subject_has_no_referee():
    check = {"agrees": "coef", "with": f"{subjects.__file__}:steep"}
    assert one(check, subject=lambda X, y: subjects.steep(X, y)).status == "pass"
    assert one(check, subject=subjects.right).status == "fail"
    assert one(check | {"within": 0.02}, subject=subjects.right).status == "pass"
    with pytest.raises(fitgate.InputError, match="itself"):
        one(check, subject=check["with"])


@pytest.mark.parametrize(
    ("expression", "truth", "within"),
    [
        ("coef.x - true_coef.x", 0, 0.01),
        ("sigma^2", 1, 0.02),
        ("covers.x", 0.95, 0.005),
        ("sd(coef.x)", 27**-0.5, 0.005),
        ("var(coef.x) / mean(se.x^2)", 1, 0.04),
        ("median(coef.x)", 1, 0.01),
        ("quantile(data_mean.x, 0.9)", 1.2815516 / 30**0.5, 0.01),
        ("data_var.y", 2, 0.04),
        ("mean(data_corr.x.y > 0)", 1, 0.001),
    ],
)
def test_expect_finds_the_truth_and_refuses_a_target_beside_it(expression, truth, within):
    check = {"expect": expression, "equals": truth, "within": within}
    assert one(check).status == "pass"
    assert one(check | {"equals": truth - 2.5 * within}).status == "fail"


def test_a_target_on_the_bound_is_inconclusive_and_exits_3():
    scenario = {
        "data": LINEAR,
        "max_replicates": 2000,
        "checks": [{"expect": "coef.x", "above": 1}],
    }
    report = fitgate.run(scenario)
    assert (report.exit_code, report.checks[0].replicates) == (3, 2000)


def test_the_advised_number_of_replicates_settles_an_inconclusive_check():
    check = {"expect": "coef.x", "equals": 1, "within": 0.01}
    message = one(check, replicates=2000).message
    advised = int(message.partition("about ")[2].split()[0].replace(",", ""))
    assert 5_000 < advised < 200_000
    assert one(check, replicates=3 * advised).status == "pass"


def test_few_replicates_give_no_verdict_except_on_rates():
    assert one({"expect": "r2", "below": 5}, replicates=50).status == "inconclusive"
    assert one({"expect": "p.x < 0.05", "above": 0.3}, replicates=50).status == "pass"


def test_an_event_that_has_not_happened_yet_is_not_taken_for_impossible():
    rare = {"expect": "100000 * (coef.x > 1.95)", "below": 0.01}
    assert one(rare, max_replicates=1000).status == "inconclusive"
    hidden = {"expect": "max(coef.x - 1.95, 0)", "equals": 0, "within": 1e-12}
    assert one(hidden, max_replicates=1000).status == "inconclusive"


def test_a_mean_that_does_not_exist_gets_no_verdict():
    check = {"expect": "1 / data_mean.x^2", "below": 3000}
    assert one(check, max_replicates=20_000).status == "inconclusive"


def test_other_checks_derive_r2_but_never_standard_errors():
    result = one({"expect": "r2", "between": [0.4, 0.6]}, subject=subjects.right)
    assert (result.status, result.derived) == ("pass", ("r2",))
    assert one({"expect": "covers.x", "above": 0.9}, subject=subjects.right).status == "skip"


def test_derived_values_follow_the_subjects_coefficients():
    five = {"generator": "columns", "columns": {"x": [1, 2, 3, 4, 5], "y": [1, 3, 2, 5, 4]}}
    check = {"expect": "r2", "equals": 1 - 4 / 10, "within": 1e-12}
    assert one(check, five, lambda X, y: [0, 1], model="y ~ x").status == "pass"


@pytest.mark.parametrize(
    ("direction", "within", "status"),
    [
        ("decreasing", None, "pass"),
        ("increasing", None, "fail"),
        ("flat", 0.01, "fail"),
        ("flat", 0.6, "pass"),
    ],
)
def test_trend(direction, within, status):
    check = {"trend": "r2", "over": "variance", "is": direction, "within": within}
    assert one(check, RAMP, sweep={"variance": [5, 10, 40]}).status == status


def test_a_trend_must_hold_at_every_step_and_for_every_other_setting():
    check = {"trend": "r2", "over": "variance", "is": "decreasing"}
    assert one(check, RAMP, sweep={"variance": [5, 40, 20, 80]}).status == "fail"
    report = fitgate.run(
        {"data": RAMP, "sweep": {"variance": [5, 40], "step": [1, 2]}, "checks": [check]}
    )
    assert [c.id for c in report.checks] == [f"scenario/trend r2[step={s}]" for s in (1, 2)]


def test_a_tie_is_not_an_increase():
    data = {"generator": "columns", "columns": {"x": [1, 2, 3], "y": "a + row^2"}}
    check = {"trend": "coef.x", "over": "a", "is": "increasing"}
    scenario = {"params": {"a": 0}, "sweep": {"a": [0.1, 0.7]}, "model": "y ~ x"}
    assert one(check, data, **scenario).status == "fail"
    assert one(check | {"within": 0}, data, **scenario).status == "pass"


def test_always_allows_for_rounding_and_nothing_more():
    assert one({"always": "abs(r2 - data_corr.x.y^2) <= 0"}).status == "pass"
    assert one({"always": "r2 == data_corr.x.y^2"}).status == "pass"
    assert one({"always": "r2 == data_corr.x.y^2 + 1e-9"}).status == "fail"
    result = one({"always": "r2 > 0.3"})
    assert result.status == "fail"
    assert result.counterexample.document["models"][""]["data"]["y"]


@pytest.mark.parametrize("condition", ["log(-r2) < 1", "not log(-r2) > 1", "log(-r2) != 1"])
def test_nan_never_satisfies_a_condition(condition):
    assert one({"always": condition}).status == "fail"
    assert one({"expect": condition, "between": [0, 1]}).status == "fail"


def test_property_passes_right_code_and_shrinks_a_breach():
    assert one({"property": "shift-y"}, subject=subjects.right).status == "pass"
    result = one({"property": "orthogonal-residuals"}, subject=subjects.steep)
    assert result.status == "fail"
    assert len(result.counterexample.document["data"]["y"]) <= 5


def test_args_may_name_params_and_a_sweep_changes_them():
    model = {"subject": f"{subjects.__file__}:ridge", "args": {"penalty": "strength"}}
    scenario = {"params": {"strength": 0}, "sweep": {"strength": [0, 10, 100]}, "model": model}
    assert (
        one({"trend": "coef.x", "over": "strength", "is": "decreasing"}, **scenario).status
        == "pass"
    )


def test_show_gives_a_tidy_table_with_intervals():
    scenario = {"data": LINEAR | {"coef": 0.4}, "sweep": {"n": [20, 60]}, "show": ["p.x < 0.05"]}
    report = fitgate.run(scenario)
    frame = report.to_frame()
    assert report.exit_code == 0
    assert frame["n"].tolist() == [20, 60]
    assert frame["low"][0] < 0.376 < frame["high"][0] < 0.8 < frame["low"][1]


@pytest.mark.parametrize("subject", [subjects.rarely_raises, subjects.rarely_nan])
def test_one_bad_replicate_in_ten_thousand_is_reported_with_its_data(subject):
    result = one({"expect": "coef.x", "equals": 1, "within": 0.001}, subject=subject)
    assert result.status == "fail"
    assert f"1 of {result.replicates:,} replicates so far" in result.message
    assert result.replicates > 200
    assert result.counterexample.document["models"][""]["data"]["y"][0] > 5.3


def test_a_singular_replicate_is_reported_with_its_data():
    columns = {"d": "bernoulli(0.5)", "y": "normal(0, 1)"}
    data = {"generator": "columns", "n": 14, "columns": columns}
    result = one({"expect": "coef.d", "equals": 0, "within": 0.002}, data, model="y ~ d")
    assert result.status == "fail"
    assert np.ptp(result.counterexample.document["models"][""]["data"]["X"]) == 0


def test_intervals_follow_from_the_subjects_own_standard_errors():
    def scaled(factor):
        return lambda X, y: {"coef": (fit := fitgate.ols(X, y)).coef, "se": fit.se * factor}

    check = {"expect": "covers.x", "above": 0.9}
    result = one(check, subject=scaled(1))
    assert (result.status, result.derived) == ("pass", ("ci_high", "ci_low"))
    assert one(check, subject=scaled(0.5)).status == "fail"
    assert "no parameter named cov" in one(check, subject=scaled(1), model={"cov": "HC3"}).message


def test_a_name_that_is_not_read_is_pointed_out():
    def misspelt(X, y):
        return {"coef": subjects.right(X, y), "stderr": 0}

    assert one({"agrees": "all"}, subject=misspelt).message.endswith(": stderr")
    notes = fitgate.check(misspelt, keep="tidy/signs").notes
    assert notes[0] == "judged: coef"
    assert notes[1].endswith(": stderr")


def test_models_are_fitted_and_scored_on_the_same_rows(project):
    project.write("d.csv", "y,a,b\n1,1,\n2,3,1\n4,4,5\n3,7,2\n9,8,\n6,2,2\n")
    scenario = {
        "data": {"generator": "file", "path": "d.csv", "test": "d.csv"},
        "models": {"one": "y ~ a", "two": "y ~ a + b", "logged": "log(y) ~ a"},
        "missing": "shared",
        "checks": [{"always": "one.nobs == two.nobs == 4 and one.test_rmse == one.rmse"}],
    }
    report = fitgate.run(scenario)
    assert report.verdict == "pass"
    assert [note.split()[1] for note in report.notes] == ["2", "2", "errors"]


def test_a_subject_may_fit_more_columns_than_rows():
    data = {"generator": "linear", "n": 5, "coef": [1] * 8, "test_n": 5}
    check = {"expect": "test_rmse - rmse", "above": 0.5}
    assert one(check, data, lambda X, y: subjects.ridge(X, y, 1)).status == "pass"


def test_set_skips_the_checks_that_need_other_values_and_an_idle_param_is_noted():
    scenario = {
        "data": LINEAR,
        "params": {"idle": 0},
        "sweep": {"n": [10, 20], "idle": [1]},
        "checks": [
            {"trend": "se.x", "over": "n", "is": "decreasing"},
            {"always": "r2 > 0", "where": {"n": 10}},
            {"always": "nobs == 15"},
        ],
    }
    report = fitgate.run(scenario, set={"n": 15})
    assert [check.status for check in report.checks] == ["skip", "skip", "pass"]
    assert "idle is swept, but nothing uses it" in report.notes[0]


def test_a_figure_that_has_not_varied_is_constant_only_where_nothing_can_hide_a_jump():
    def jumps(X, y):
        return subjects.right(X, y) + 100 * (X[0, 0] > 3.3)

    check, perfect = {"expect": "coef.x", "equals": 1, "within": 0.01}, LINEAR | {"r2": 1}
    assert (one(check, perfect).status, one(check, perfect).replicates) == ("pass", 200)
    assert one(check, perfect, jumps, max_replicates=20_000).status != "pass"
    assert one(check, perfect, lambda X, y: [0, 1]).status == "pass"
    assert one({"expect": "vif.x", "below": 5}, RAMP | {"variance": 9}).status == "pass"


def test_a_swept_cell_with_no_noise_has_no_spread():
    check = {"trend": "sd(coef.x)", "over": "variance", "is": "increasing"}
    assert one(check, RAMP, sweep={"variance": [0, 5]}).status == "pass"
    with pytest.raises(fitgate.InputError, match="no random draw"):
        one({"expect": "sd(coef.x)", "below": 1}, RAMP | {"variance": 0})


def test_predictions_are_judged_without_a_test_set():
    def fewer(X, y, X_new, k):
        return fitgate.knn(X, y, X_new, k - 1)

    assert one({"agrees": "all"}, subject=fitgate.knn, kind="knn", model={"k": 3}).status == "pass"
    assert one({"agrees": "all"}, subject=fewer, kind="knn", model={"k": 3}).status == "fail"


@pytest.mark.parametrize(
    "data", [{"predictors": {"mean": 1.7e9}}, {"r2": 1}, {"noise": {"sd": 1e-9}}]
)
def test_two_right_subjects_agree_on_hard_data_and_a_wrong_one_does_not(data):
    def backwards(X, y):
        centred, spread = (X - X.mean())[::-1, 0], (y - y.mean())[::-1]
        slope = centred @ spread / (centred @ centred)
        se = np.std(spread - slope * centred, ddof=2) / np.linalg.norm(centred)
        return {"coef": [y.mean() - slope * X.mean(), slope], "f": (slope / se) ** 2}

    check, data = {"agrees": "all", "with": "fitgate:ols"}, LINEAR | data
    assert one(check, data, backwards, replicates=20).status == "pass"
    assert (
        one(check, data, lambda X, y: np.multiply(backwards(X, y)["coef"], 1.001)).status == "fail"
    )


def test_the_same_code_by_another_name_is_still_itself():
    with pytest.raises(fitgate.InputError, match="itself"):
        one({"agrees": "coef", "with": f"{subjects.__file__}:steep"}, subject=subjects.steep)


def test_the_second_subject_gets_the_args():
    check = {"agrees": "coef", "with": f"{subjects.__file__}:ridge"}

    def same(X, y, penalty):
        return subjects.ridge(X, y, penalty)

    assert one(check, subject=same, model={"args": {"penalty": 2}}).status == "pass"


def test_refusing_data_with_no_single_answer_is_not_a_failure():
    data = {"generator": "columns", "n": 6, "columns": {"x": "row", "z": "2 * x", "y": "x^2"}}
    assert one({"agrees": "all"}, data, model="y ~ x + z").status == "inconclusive"
    assert one({"agrees": "all"}, RAMP | {"variance": 0}, subjects.raises).status == "fail"


def test_a_run_whose_subject_was_never_judged_is_not_green():
    scenario = {"data": LINEAR, "checks": [{"agrees": "se"}, {"always": "data_var.y > 0"}]}
    assert fitgate.run(scenario, subject=subjects.right).exit_code == 2


def test_where_sees_what_a_listed_cell_inherits():
    scenario = {"data": LINEAR, "sweep": [{"n": 9}, {"r2": 0.5}]}
    report = fitgate.run(scenario | {"checks": [{"always": "nobs == 30", "where": {"n": 30}}]})
    assert [(check.cell, check.status) for check in report.checks] == [({"r2": 0.5}, "pass")]
