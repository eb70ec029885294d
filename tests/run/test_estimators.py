"""`as: estimator`, `on_failure: count`, and subjects that draw random numbers."""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import fitgate
from fitgate.simulation.replay import replay

HERE = Path(__file__).parent
DATA = {"generator": "columns", "n": 12, "columns": {"x": "row", "y": "normal(0, 1)"}}
FIXED = {"generator": "columns", "columns": {"x": [1, 2, 3, 4, 5], "y": [5, 4, 6, 5, 6]}}
SAME_AS_OLS = [
    {"always": f"abs(mine.{name} - ols.{name}) < 1e-9"}
    for name in ("coef.x", "se.x", "t.x", "p.x", "ci_low.x", "ci_high.x", "covers.x", "df_resid")
]


def mine(name, kind="estimator", **keys):
    return {"subject": f"{HERE / 'estimators.py'}:{name}", "as": kind, **keys}


def run(*checks, data=DATA, jobs=1, save=None, seed=0, **keys):
    scenario = {"data": data, "checks": list(checks), "truth": {"x": 0}, **keys}
    return fitgate.run(scenario, jobs=jobs, save=save, seed=seed)


def figures(report):
    return {figure.expression: figure for table in report.tables for figure in table.figures}


def test_estimators_give_the_usual_names():
    models = {"one": mine("slope"), "many": mine("slopes", vectorised=True), "sm": mine("fitted")}
    checks = [
        {"always": check["always"].replace("mine", name)}
        for name in models
        for check in SAME_AS_OLS
    ]
    checks.append({"always": "abs(sm.coef.Intercept - ols.coef.Intercept) + sm.r2 - ols.r2 < 1e-9"})
    run(*checks, models={**models, "ols": "y ~ x"}, replicates=30).assert_passed()


@pytest.mark.parametrize("labels", ["choice('a', 'a')", "0"], ids=["text", "numbers"])
def test_an_estimator_gets_its_own_copy_of_every_row_and_column(labels):
    columns = {"x": "row", "y": "where(row < 2, nan, normal(0, 1))", "g": labels}
    holds = "rows == 24 and new == 5 and gaps == 2 and labels == 1 and means.x == 5.5 and clean"
    report = run(
        {"always": f"{holds} and range.low == 0 and range.high == 11"},
        data={**DATA, "columns": columns, "test_n": 5},
        model=mine("describe", args={"scale": 2}),
        replicates=12,
    )
    report.assert_passed()


def test_rng_is_fixed_by_the_seed_and_independent_of_the_data(tmp_path):
    def drawn(**options):
        run(model=mine("draws"), show=["drawn", "first"], save=tmp_path / "a.csv", **options)
        return pd.read_csv(tmp_path / "a.csv")

    saved = drawn(replicates=1000)
    assert stats.kstest(saved["drawn"], "norm").pvalue > 1e-4
    assert abs(saved["drawn"].corr(saved["first"])) < 0.15
    assert drawn(replicates=15).equals(saved[:15])
    assert not {*drawn(replicates=15, seed=1)["drawn"]} & {*saved["drawn"]}


@pytest.mark.parametrize(
    ("name", "keys", "words"),
    [
        ("renames", {"on_failure": "count"}, "lacks b and adds c"),
        ("text", {"on_failure": "count"}, "returned 'n/a' for b"),
        ("nothing", {}, "returned None"),
        ("raises", {}, "ZeroDivisionError"),
        ("raises_vectorised", {"vectorised": True}, "ZeroDivisionError"),
        ("undefined", {}, "not finite"),
    ],
)
def test_a_bad_replicate_fails_with_its_data(tmp_path, name, keys, words):
    report = run({"expect": "a < 1", "above": 0.9}, model=mine(name, **keys), replicates=500)
    (check,) = report.checks
    assert check.status == "fail"
    assert words in check.message
    document = check.counterexample.document
    assert document["models"][""]["data"]["columns"]["y"][0] > 2
    (path := tmp_path / "saved.json").write_text(json.dumps(document))
    assert words in replay(path).checks[0].message
    path.write_text(json.dumps(document).replace('"y": [', '"y": [-'))
    assert replay(path).verdict == "pass"


def test_a_vectorised_estimator_must_return_arrays():
    (check,) = run({"expect": "a", "above": -1}, model=mine("lacks_axis", vectorised=True)).checks
    assert (check.status, "one for each replicate" in check.message) == ("fail", True)


def test_a_name_that_is_not_returned_is_inconclusive():
    (check,) = run({"expect": "coef.z", "above": -1}, model=mine("slope")).checks
    assert check.status == "inconclusive"
    assert "does not return coef.z; it returns coef.x, se.x, df_resid" in check.message


@pytest.mark.parametrize(
    ("model", "check", "words"),
    [
        (mine("slope", formula="y ~ x"), {"always": "value > 0"}, "takes no formula"),
        (mine("describe"), {"always": "value > 0"}, "needs a test set"),
        (mine("least_norm"), {"always": "value > 0"}, "cannot be called as f"),
        (mine("slope"), {"agrees": "coef"}, "no right answer"),
        ({"formula": "y ~ x", "vectorised": True}, {"always": "r2 > 0"}, "for as: estimator"),
        ("y ~ x", {"expect": "failed", "below": 0.1}, "on_failure: count"),
        ({"formula": "y ~ x", "cov": "HAC"}, {"always": "r2 > 0"}, "go together"),
    ],
)
def test_mistakes_are_refused(model, check, words):
    with pytest.raises(fitgate.InputError, match=words):
        run(check, model=model)


@pytest.mark.parametrize(
    "model",
    [mine("raises"), mine("undefined"), mine("raises_vectorised", vectorised=True)],
    ids=["raises", "undefined", "vectorised"],
)
def test_an_estimators_failures_are_counted_and_shown(tmp_path, model):
    models = {"mine": {**model, "on_failure": "count"}, "first": mine("draws")}
    report = run(
        {"always": "mine.failed == (first.first > 2)"},
        {"always": "mine.a == 0 and first.first <= 2"},
        {"expect": "mean(first.first <= 2) * mean(mine.a == 0)", "above": 0.5},
        models=models,
        replicates=400,
        save=tmp_path / "a.csv",
    )
    report.assert_passed()
    saved = pd.read_csv(tmp_path / "a.csv")
    assert saved["mine.a"].isna().equals(saved["first.first"] > 2)
    assert figures(report)["mine.failed"].value == saved["mine.failed"].mean() > 0
    assert report.checks[2].value == 1
    assert all(f"failed on {saved['mine.failed'].sum():.0f} of" in c.message for c in report.checks)


@pytest.mark.parametrize(
    "subject",
    [{}, {"subject": "statsmodels"}, mine("least_norm", "ols"), mine("fragile_line", "line")],
    ids=["fitgate", "statsmodels", "least norm", "raises"],
)
def test_singular_fits_are_counted_whoever_fits_them(tmp_path, subject):
    columns = {"x": "bernoulli(0.2)", "y": "normal(0, 1)", "first": "where(row, nan, y)"}
    models = {"mine": {"formula": "y ~ x", "on_failure": "count", **subject}}
    models["ols"] = {"formula": "y ~ x", "on_failure": "count"}
    lost = "data_var.x == 0" + (" or data_mean.first > 1" if subject.get("as") == "line" else "")
    report = run(
        {"always": f"mine.failed == ({lost})"},
        {"always": "abs(mine.coef.x - ols.coef.x) + abs(mine.r2 - ols.r2) < 1e-9"},
        data={"generator": "columns", "n": 6, "columns": columns},
        models=models,
    )
    report.assert_passed()
    assert figures(report)["ols.failed"].value == pytest.approx(0.8**6, abs=0.15)


def test_what_has_failed_does_not_depend_on_the_checks_chosen():
    checks = [{"expect": "b", "above": 0}, {"always": "a == 0"}]
    model = mine("undefined", on_failure="count")
    scenario = {"data": DATA, "model": model, "checks": checks, "replicates": 300}
    rates = [figures(fitgate.run(scenario, keep=k, jobs=1))["failed"].value for k in ("ex", "al")]
    assert rates[0] == rates[1] > 0


def test_a_model_that_always_fails_passes_nothing():
    data = {**DATA, "columns": {"x": "0 * row", "y": "normal(0, 1)"}}
    checks = {"expect": "r2", "below": 2}, {"always": "r2 < 2"}, {"expect": "failed", "below": 0.5}
    report = run(*checks, data=data, model={"formula": "y ~ x", "on_failure": "count"})
    assert [check.status for check in report.checks] == ["inconclusive", "inconclusive", "fail"]
    assert report.checks[0].replicates < 2000


def test_a_random_subject_on_fixed_data_is_called_for_each_replicate():
    checks = {"expect": "coef.x", "below": 0.31}, {"always": "coef.x < 1"}, {"agrees": "coef"}
    model = mine("rarely_wrong_line", "line", formula="y ~ x")
    report = run(*checks, data=FIXED, model=model, replicates=2000)
    assert [check.status != "pass" for check in report.checks] == [True] * 3
    assert report.checks[0].replicates == 2000
    assert report.checks[0].value == pytest.approx(0.35, abs=0.04)


@pytest.mark.parametrize(
    ("model", "expression", "verdict", "once"),
    [
        (mine("noisy_line", "line", formula="y ~ x"), "coef.x", "fail", False),
        (mine("rarely"), "0.3 + 10 * value", "fail", False),
        (mine("least_norm", "ols", formula="y ~ x"), "coef.x", "pass", True),
        (mine("slope"), "median(coef.x) + sd(coef.x)", "pass", True),
    ],
)
def test_fixed_data_is_judged_once_unless_the_answers_vary(model, expression, verdict, once):
    check = {"expect": expression, "equals": 0.3, "within": 0.01}
    report = run(check, data=FIXED, model=model)
    assert (report.verdict, report.checks[0].replicates == 1) == (verdict, once)


R_CODE = """
    fit <- function(data) lm(y ~ x, data)
    general <- function(data) glm(y ~ x, data = data)
    one <- function(data) coef(lm(y ~ x, data))[2]
    parts <- function(data, test, scale) {
      list(error = scale * nrow(test), gaps = sum(is.na(data$z)), coef = c(x = 1), u = runif(1),
           top = which.max(c(a = data$y[1], b = 0)), text = is.character(data$g))
    }
    many <- function(data) list(mean = rowMeans(data$y), x = data$x[, 2])
    fragile <- function(data) if (data$y[1] > 0) stop("no") else if (data$y[2] > 1) "high" else 1
"""


def test_r_estimators(project, program):
    program("Rscript")
    project.write("e.R", R_CODE)
    names = "fit", "general", "one", "parts", "many", "fragile"
    models = {name: {"subject": f"e.R:{name}", "as": "estimator"} for name in names}
    models["parts"]["args"], models["many"]["vectorised"] = {"scale": 2}, True
    models["fragile"]["on_failure"] = "count"
    columns = {**DATA["columns"], "z": "where(row < 3, nan, 1)", "g": "choice('a', 'b')"}
    report = run(
        *({"always": c["always"].replace("mine", m)} for m in names[:2] for c in SAME_AS_OLS),
        {"always": "abs(one.value - ols.coef.x) + abs(fit.r2 - ols.r2) < 1e-9"},
        {"always": "parts.error == 8 and parts.gaps == 3 and parts.coef.x == 1 and parts.text"},
        {"always": "abs(many.mean - data_mean.y) < 1e-12 and many.x == 1"},
        {"always": "fragile.value == 1"},
        data={**DATA, "columns": columns, "test_n": 4},
        models={**models, "ols": "y ~ x"},
        show=["sd(parts.u)"],
        replicates=60,
    )
    assert [c.message for c in report.checks[:-1] if c.status != "pass"] == []
    assert "returned 'high' for value" in report.checks[-1].message
    assert figures(report)["sd(parts.u)"].value == pytest.approx(np.sqrt(1 / 12), abs=0.1)


def test_the_mean_of_a_weak_instrument_is_never_judged():
    folder = HERE.parents[1] / "scenarios" / "known-answers"
    columns = {"z": "normal(0, 1)", "v": "normal(0, 1)", "x": "0.1 * z + v"}
    data = {**DATA, "n": 100, "columns": {**columns, "y": "x + 0.8 * v + normal(0, 0.6)"}}
    model = {"subject": f"{folder}/estimators.py:instrumented", "as": "estimator"}
    report = run(
        {"expect": "coef.x", "between": [-5, 5]},
        data=data,
        model={**model, "vectorised": True},
        max_replicates=20_000,
    )
    assert report.verdict == "inconclusive"


def test_performance_has_a_row_for_each_estimator_with_the_term():
    models = {"has": mine("slope"), "lacks": mine("draws")}
    report = run(models=models, show=[{"performance": "x"}], replicates=30)
    assert (report.verdict, {name[:3] for name in figures(report)}) == ("pass", {"has"})
    alone = run(model=mine("draws"), show=[{"performance": "x"}], replicates=30)
    assert alone.verdict == "inconclusive"


def test_a_program_as_an_estimator(project):
    project.write(
        "total.py",
        """
        import json, sys
        for line in sys.stdin:
            y = json.loads(line)["data"]["y"]
            reply = {"error": "no"} if y[1] > 1 else {"gaps": y.count(None), "of": {"y": y[1]}}
            print(json.dumps(reply), flush=True)
        """,
    )
    model = {
        "subject": f"cmd:'{sys.executable}' total.py",
        "as": "estimator",
        "on_failure": "count",
    }
    data = {**DATA, "n": 2, "columns": {"y": "where(row, normal(0, 1), nan)"}}
    checks = (
        {"always": "gaps == 1 and of.y == data_mean.y"},
        {"always": "failed == (data_mean.y > 1)"},
    )
    run(*checks, data=data, model=model).assert_passed()


@pytest.mark.parametrize(
    ("mishap", "words"),
    [('stop("no")', "raised an error: no"), ('"high"', "'high'"), ("quit(status = 3)", "code 3")],
)
def test_an_r_estimator_that_fails_midway_through_a_block(project, program, mishap, words):
    """The check names that replicate, and the next cell gets its own answers."""
    program("Rscript")
    project.write("e.R", f"f <- function(data) if (data$y[1] > 1) {mishap} else data$y[1]")
    data = {"generator": "columns", "n": 1, "columns": {"y": "shift + normal(0, 1)"}}
    study = {"data": data, "params": {"shift": 0}, "sweep": {"shift": [0, -9]}, "replicates": 1000}
    model = {"subject": "e.R:f", "as": "estimator"}
    failed, passed = run({"always": "value == data_mean.y"}, model=model, **study).checks
    assert (failed.status, passed.status) == ("fail", "pass")
    assert words in failed.message
    assert failed.counterexample.document["models"][""]["data"]["columns"]["y"][0] > 1


def test_r_gets_text_gaps_and_infinities_as_they_are(project, program):
    program("Rscript")
    project.write(
        "e.R",
        """
        f <- function(data) identical(data, data.frame(
          g = c("é", NA, "NaN"), `a b` = c(1 / 3, NA, -Inf), check.names = FALSE
        ))
        """,
    )
    columns = {"g": ["é", None, "NaN"], "a b": [1 / 3, None, -np.inf]}
    model = {"subject": "e.R:f", "as": "estimator"}
    data = {"generator": "columns", "columns": columns}
    run({"always": "value == 1"}, data=data, model=model).assert_passed()
