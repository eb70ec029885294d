"""Which rows each model of a scenario gets, where values are missing."""

import pytest

import fitgate

MODELS = {"small": "y ~ x", "large": "y ~ x + z"}
TABLE = "x,z,y\n1,2,1\n2,NA,3\n3,1,2\n4,5,6\n5,NA,4\n6,3,9\n7,9,7\n8,1,8\n"


@pytest.fixture
def run(project):
    project.write("gaps.csv", TABLE)

    def run(*checks, data=None, **keys):
        data = {"generator": "file", "path": "gaps.csv", **(data or {})}
        scenario = {"data": data, "models": MODELS, "checks": list(checks), **keys}
        return fitgate.run(scenario, jobs=1)

    return run


@pytest.mark.parametrize(
    ("keys", "rows"), [({}, 8), ({"missing": "own"}, 8), ({"missing": "shared"}, 6)]
)
def test_a_second_model_takes_rows_from_the_first_only_on_request(run, keys, rows):
    assert run({"always": f"small.nobs == {rows} and large.nobs == 6"}, **keys).verdict == "pass"
    assert run({"always": f"small.nobs == {14 - rows}"}, **keys).verdict == "fail"


@pytest.mark.parametrize(
    "check",
    [
        {"always": "large.r2 >= small.r2"},
        {"expect": "mean(large.rmse) - mean(small.sigma)", "below": 0},
        {"always": "large.test_mae < 2 * small.test_mae"},
    ],
)
def test_scores_on_different_rows_are_compared_only_on_request(run, check):
    with pytest.raises(fitgate.InputError, match=r"different (test )?rows.*missing: shared"):
        run(check, data={"test": "gaps.csv"})
    for missing in ("own", "shared"):
        assert run(check, data={"test": "gaps.csv"}, missing=missing).verdict == "pass"


def test_what_is_no_comparison_of_scores_on_different_rows_is_allowed(run, project):
    project.write("whole.csv", "x,z,y\n1,2,1\n2,4,3\n5,1,5\n")
    claims = (
        "small.r2 > 0.5 and large.r2 > 0.5",
        "abs(small.coef.x - large.coef.x) < 1",
        "abs(small.test_rmse - large.test_rmse) < 9",
    )
    assert (
        run(*({"always": claim} for claim in claims), data={"test": "whole.csv"}).verdict == "pass"
    )


def test_a_second_model_does_not_change_which_rows_are_resampled(run):
    check = {"expect": "data_mean.x", "above": 4.4, "below": 4.6}
    assert run(check, data={"n": 40}).verdict == "pass"
    assert run(check, data={"n": 40}, missing="shared").verdict == "fail"
