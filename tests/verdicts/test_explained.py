"""A scenario's failure gets what `fitgate check` gives: a cause, a few rows and a replay."""

from pathlib import Path

import pytest

import fitgate
from fitgate.simulation.replay import replay

TEXTBOOK = f"{Path(__file__).parents[2]}/docs/examples/libraries.py:formula_of_means"
FAR = {"generator": "linear", "n": 200, "predictors": {"mean": 1e7}}


def failure(check, subject=TEXTBOOK, data=FAR):
    model = {"subject": subject, "as": "line"}
    report = fitgate.run({"data": data, "model": model, "checks": [check]}, jobs=1)
    report.write("out")
    assert report.verdict == "fail"
    return report.checks[0]


@pytest.mark.parametrize(
    "check",
    [
        {"agrees": "coef"},
        {"agrees": "coef", "with": "scipy.stats:linregress"},
        {"always": "abs(coef.x - data_corr.x.y * sqrt(data_var.y / data_var.x)) < 1e-6"},
    ],
    ids=["exact", "second subject", "always"],
)
def test_cancellation_is_named_on_a_few_rows(check, project):
    result = failure(check)
    assert result.cause == "cancellation"
    assert len(result.counterexample.document["data"]["y"]) <= 6
    (saved,) = Path("out/counterexamples").iterdir()
    assert [replay(saved, subject).verdict for subject in (None, "fitgate")] == ["fail", "pass"]


def test_a_broken_law_has_a_cause(project):
    result = failure({"property": "shift-y"}, lambda xs, ys: (xs @ ys / (xs @ xs), 0.0))
    assert result.cause == "intercept"
    assert "shifting y" in result.message


def test_a_condition_that_is_false_of_the_right_answer_blames_no_subject(project):
    assert failure({"always": "coef.x > 5"}).cause is None


def test_a_right_subject_is_not_blamed_for_the_second_one(project):
    result = failure({"agrees": "coef", "with": TEXTBOOK}, "scipy.stats:linregress")
    assert result.cause is None
    assert "the subject is right" in result.advice


def test_a_crash_is_reported_before_a_wrong_value_in_its_batch(project):
    def wrong_then_raises(xs, ys):
        return [(9.0, 9.0)][int(ys[0] > 0)]

    data = {"generator": "linear", "n": 9}
    assert failure({"agrees": "coef"}, wrong_then_raises, data).cause == "crash"
