"""Real libraries, and subjects in other languages."""

import sys
from pathlib import Path

import pytest

import fitgate

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
LIBRARIES = EXAMPLES / "libraries.py"
SCIKIT_LEARN = "sklearn.linear_model:LinearRegression"


@pytest.mark.parametrize(
    ("subject", "kind"),
    [
        (f"{LIBRARIES}:lstsq", "ols"),
        (f"{LIBRARIES}:statsmodels_ols", "ols"),
        ("statsmodels", "ols"),
        (SCIKIT_LEARN, "ols"),
        ("sklearn.metrics:r2_score", "r2"),
        ("sklearn.neighbors:KNeighborsRegressor", "knn"),
        (f"{LIBRARIES}:linregress", "line"),
        (f"{LIBRARIES}:linear_regression", "line"),
        (f"{LIBRARIES}:formula_of_means", "line"),
    ],
    ids=lambda value: value.rpartition(":")[2],
)
def test_it_passes_basic(subject, kind):
    fitgate.check(subject, kind, level="basic").assert_passed()


@pytest.mark.parametrize("subject", [f"{LIBRARIES}:lstsq", f"{LIBRARIES}:statsmodels_ols"])
def test_timestamps_meet_a_rank_cutoff(subject):
    assert fitgate.check(subject, keep="timestamps").checks[0].cause == "rank-cutoff"


def test_r_s_lm_passes_basic_with_its_inference_and_options(program):
    program("Rscript")
    report = fitgate.check(f"{EXAMPLES}/fit.R:fit", level="basic")
    report.assert_passed()
    passed = {check.id: check.judged for check in report.checks if check.status == "pass"}
    assert {"coef", "se", "p", "r2", "f_p"} <= set(passed["options/weights"])


def test_r_functions_of_every_kind_work_in_scenarios_and_a_fault_is_caught(program, project):
    program("Rscript")
    project.write(
        "mine.R",
        """
        plain <- function(X, y) { print("noise"); qr.solve(cbind(1, X), y) }
        listed <- function(X, y, by) list(coef = plain(X, y), sigma = sd(resid(lm(y ~ X))) * by)
        line <- function(xs, ys) lm(ys ~ xs)
        rmse <- function(y, guess) sqrt(mean((y - guess)^2))
        near <- function(X, y, new, k) sapply(new, function(at) mean(y[order(abs(X - at))[1:k]]))
        stops <- function(X, y) stop("no luck")
        """,
    )
    models = {
        "plain": {},
        "line": {"as": "line"},
        "rmse": {"as": "rmse"},
        "near": {"k": 3},
        "listed": {"args": {"by": 1}},
        "stops": {},
    }
    scenario = {
        "data": {"generator": "linear", "n": 9, "test_n": 4},
        "replicates": 5,
        "models": {f"m_{n}": {"subject": f"mine.R:{n}", **keys} for n, keys in models.items()},
        "checks": [{"agrees": "all", "with": "exact"}],
    }
    results = fitgate.run(scenario).checks
    assert [result.status for result in results] == ["pass"] * 4 + ["fail"] * 2
    assert [result.cause for result in results[4:]] == ["degrees-of-freedom", "refusal"]


def test_javascript_passes_and_a_fault_in_it_is_named(program, project):
    program("node")
    code = (EXAMPLES / "line.js").read_text(encoding="utf-8")
    project.write("right.js", code)
    project.write("wrong.js", code.replace("{ slope,", "{ slope: Number(slope.toFixed(6)),"))
    fitgate.check("cmd:node right.js", "line").assert_passed()
    assert fitgate.check("cmd:node wrong.js", "line", keep="tidy").checks[0].cause == "rounding"


@pytest.mark.parametrize("language", ["R", "node"])
def test_floats_cross_exactly(language, program, project):
    program("Rscript" if language == "R" else "node")
    project.write("echo.R", "echo <- function(X, y, new, k) new[, 1]")
    project.write(
        "echo.js",
        """
        require("node:readline").createInterface({ input: process.stdin }).on("line", (line) =>
          console.log(JSON.stringify({ predictions: JSON.parse(line).X_new.flat() })));
        """,
    )
    columns = {"x": "normal(0, 1) * 10^round(uniform(-140, 140))", "y": "x"}
    scenario = {
        "data": {"generator": "columns", "n": 3, "test_n": 200, "columns": columns},
        "replicates": 10,
        "model": {
            "formula": "y ~ x",
            "k": 1,
            "subject": "echo.R:echo" if language == "R" else "cmd:node echo.js",
        },
        "show": "test_mae > 0",
    }
    assert fitgate.run(scenario).tables[0].figures[0].value == 0


@pytest.mark.parametrize(
    ("reply", "seen"),
    [
        ("print('hello')", "not a JSON object"),
        ("print('[1, 2]')", "not a JSON object"),
        ("print('{}')", "no coef"),
        ('print(\'{"coef": {"a": 1}}\')', "where numbers should be"),
        ("sys.exit('no library')", "no library"),
    ],
)
def test_a_program_that_does_not_speak_the_protocol_is_told_how(project, reply, seen):
    project.write("p.py", f"import sys\nfor line in sys.stdin:\n    {reply}; sys.stdout.flush()")
    with pytest.raises(fitgate.InputError, match=seen):
        fitgate.check(f'cmd:"{sys.executable}" p.py')
