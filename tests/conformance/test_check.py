"""`fitgate check`: one planted fault for each cause, and sound code of each kind."""

import json
from pathlib import Path

import numpy as np
import pytest

import fitgate
import subjects
from fitgate.simulation.replay import replay
from planted import COLLECTION, catching_probes, planted

FAULTS = {each.cause: each for each in reversed([*planted([COLLECTION / "sighted_faults.py"])])}
SOUND = {each.name: each for each in planted([COLLECTION / "sighted_sound.py"])}


@pytest.mark.parametrize("cause", FAULTS)
def test_each_cause_is_found_named_shrunk_and_replayed(cause, project):
    fault = FAULTS[cause]
    report = fitgate.check(fault.subject, fault.kind, keep=catching_probes()[fault.key])
    first = next(check for check in report.checks if check.status == "fail")
    assert (report.exit_code, first.cause) == (1, cause)
    assert len(first.counterexample.document["data"]["y"]) <= 8
    Path("saved.json").write_text(json.dumps(first.counterexample.document), encoding="utf-8")
    assert replay(Path("saved.json")).verdict == "fail"


@pytest.mark.parametrize(
    "name", ["full", "Estimator", "welford_line", "quadratic_r2", "RunningMae", "tree_knn"]
)
def test_sound_code_passes(name):
    report = fitgate.check(SOUND[name].subject, SOUND[name].kind, seed=7, jobs=1)
    report.assert_passed()
    if name == "quadratic_r2":
        assert "because the subject is slow" in report.notes[-1]


@pytest.mark.parametrize("kind", ["ols", "r2", "rmse", "sse", "mae", "knn"])
def test_the_home_grown_code_passes_extreme_and_declines_nothing(kind):
    report = fitgate.check("fitgate", kind, level="extreme", jobs=1)
    report.assert_passed()
    assert report.counts["skip"] == 0


def test_the_range_in_which_the_subject_is_right_is_given():
    (result,) = fitgate.check(subjects.right, keep="offset/x").checks
    assert result.advice.startswith("Right for offsets up to 1e")
    assert result.evidence[-1].y[0] > 8 > result.evidence[-1].y[-1]


def test_raising_at_the_extreme_level_is_declining():
    def cautious(X, y):
        if np.abs(X).max() > 1e40:
            raise ValueError("too large")
        return fitgate.ols(X, y).coef

    (result,) = fitgate.check(cautious, level="extreme", keep="extreme/huge").checks
    assert result.status == "skip"
    assert "declined" in result.message


def test_rtol_and_float32_admit_what_they_are_for_and_no_more():
    def single(X, y):
        return subjects.right(X.astype(np.float32), y.astype(np.float32)).astype(np.float32)

    def iterative(X, y):
        return subjects.right(X, y) * (1 + 1e-6)

    for subject, leave in ((single, {"precision": "float32"}), (iterative, {"rtol": 1e-5})):
        assert fitgate.check(subject, keep="tidy/signs").verdict == "fail"
        fitgate.check(subject, level="basic", **leave).assert_passed()
        assert fitgate.check(subjects.steep, keep="tidy/signs", **leave).verdict == "fail"


@pytest.mark.parametrize("subject", [subjects.hangs, subjects.segfaults, subjects.raises])
def test_a_subject_that_never_answers_still_gets_a_full_report(subject):
    report = fitgate.check(subject, timeout=0.5)
    assert report.exit_code == 1
    assert report.checks[0].cause == "crash"
    assert len(report.checks) > 50
    assert report.counts["pass"] == 0 or subject is subjects.raises


@pytest.mark.parametrize(
    ("subject", "kind", "advice"),
    [
        (subjects.line, "ols", "--as line"),
        (subjects.r2, "ols", "--as r2"),
        (subjects.right, "r2", "--as ols"),
        ("fitgate:knn", "ols", "--as knn"),
        ("sklearn.neighbors:KNeighborsRegressor", "ols", "--as knn"),
        ("math:pi", "ols", "cannot be called"),
    ],
)
def test_a_subject_of_the_wrong_shape_is_told_which_kind_to_try(subject, kind, advice):
    with pytest.raises(fitgate.InputError, match=advice):
        fitgate.check(subject, kind)


def test_strd_prints_certified_digits_for_each_problem(reference_data):
    folder = reference_data / "nist" / "lls"
    ours = fitgate.check("fitgate", strd=folder, keep="strd/")
    digits = {f.cell["problem"]: f.value for f in ours.tables[0].figures if f.expression == "coef"}
    assert ours.counts["pass"] == len(digits) == 11
    assert digits.pop("Filip") >= 7
    assert min(digits.values()) >= 12
    theirs = fitgate.check("statsmodels", strd=folder, keep="strd/Filip")
    assert theirs.verdict == "fail"


BREAKERS = {
    "row-order": ("ols", lambda X, y: subjects.right(X, y) + y[0]),
    "column-order": ("ols", lambda X, y: subjects.right(X[:, np.argsort(X.sum(axis=0))], y)),
    "shift-x": ("ols", lambda X, y: subjects.right(X - X.mean(axis=0), y)),
    "shift-y": ("r2", subjects.r2_over_raw_squares),
    "scale-x": ("ols", lambda X, y: subjects.ridge(X, y, 1e-3)),
    "scale-y": ("rmse", lambda y, guess: np.mean((y - guess) ** 2)),
    "repeated-rows": ("mse", lambda y, guess: np.sum((y - guess) ** 2) / (len(y) - 1)),
    "noiseless-line": ("ols", subjects.steep),
    "orthogonal-residuals": ("line", lambda xs, ys: (1, 0)),
    "added-column": ("ols", lambda X, y: {"coef": (f := fitgate.ols(X, y)).coef, "r2": f.adj_r2}),
    "weights-as-repeats": ("ols", lambda X, y, weights=None: subjects.right(X, y)),
    "perfect-prediction": ("mae", lambda y, guess: np.abs(y - guess).mean() + 1e-6),
    "scaled-errors": ("mae", lambda y, guess: np.mean((y - guess) ** 2)),
    "own-neighbour": ("knn", lambda X, y, X_new, k: fitgate.knn(X, y, X_new, min(k + 1, len(y)))),
    "all-neighbours": ("knn", lambda X, y, X_new, k: fitgate.knn(X, y, X_new, max(k - 1, 1))),
}


@pytest.mark.parametrize("law", BREAKERS)
def test_each_law_catches_code_that_breaks_it(law, project):
    kind, subject = BREAKERS[law]
    model = {"as": kind, "k": 1 if kind == "knn" else None}
    report = fitgate.run({"model": model, "checks": [{"property": law}]}, subject=subject)
    assert report.verdict == "fail"
    report.write("out")
    (saved,) = Path("out/counterexamples").iterdir()
    assert replay(saved, "fitgate").verdict == "pass"


def test_only_a_subject_that_reports_inference_may_refuse_a_perfect_fit():
    def refusing(names):
        def fit(X, y):
            found = fitgate.ols(X, y)
            if found.r2 == 1:
                raise ZeroDivisionError
            return {name: getattr(found, name) for name in names}

        return fitgate.check(fit, level="basic").verdict

    assert (refusing(["coef", "t"]), refusing(["coef"])) == ("pass", "fail")
