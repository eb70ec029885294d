"""A cause is true or there is none, a description says what is seen, and faults stay apart."""

import numpy as np
import pytest

import fitgate
from fitgate_reports.results.findings import problems
from planted import COLLECTION, Planted


def first_failure(name, kind, probe="tidy/shapes"):
    return Planted(COLLECTION / "sighted_slips.py", name, kind, "").first_failure(probe)


def findings(report):
    return [finding.first for finding in problems(report)]


DESCRIBED = {
    "half_mse": ("mse", "mse is 0.5 times the right value"),
    "root_before_dividing": ("rmse", "the right value divided by √n"),
    "rmse_plus_one": ("rmse", "the right value plus 1"),
    "rmse_over_range": ("rmse", "divided by the range of y"),
    "sorted_pairs": ("rmse", "the right answer with both inputs sorted"),
    "median_error": ("mae", "the median of the absolute values of the errors"),
    "halving_average": ("mae", "changes with the order of the rows"),
    "r2_about_median": ("r2", "the sum of squares of y about the median"),
    "r2_always_one": ("r2", "r2 is 1."),
    "median_for_mean": ("mean", "the median of x"),
    "r_as_slope": ("line", "the slope is the correlation of x with y"),
    "median_intercept": ("line", "the median of y minus the slopes times the median of x"),
    "centred_on_medians": ("line", "centring on the medians"),
    "centred_on_first_row": ("line", "centring on the first row"),
    "coefficients_too_large": ("ols", "coef is 1.3 times the right value"),
    "one_at_a_time": ("ols", "fitted one at a time"),
    "last_column_lost": ("ols", "the right answer without the last predictor"),
    "noisy_coefficients": ("ols", "changes from call to call"),
    "swapped_errors": ("ols", "se is the right numbers in reverse order"),
    "variances_for_errors": ("ols", "se is the square of the right value"),
    "errors_without_sigma": ("ols", "divided by the right sigma"),
    "reciprocal_diagonal": ("ols", "the diagonal of XᵀX"),
    "robust_by_default": ("ols", "the right answer with HC1 errors"),
    "p_of_t_squared": ("ols", "a statistic whose size is the square"),
    "interval_at_99": ("ols", "the 99% interval"),
    "score_is_mse": ("ols", "r2 is the right mse"),
    "halved_log_odds": ("logistic", "coef is 0.5 times the right value"),
    "sum_of_neighbours": ("knn", "the right value times k"),
}


@pytest.mark.parametrize("name", DESCRIBED)
def test_a_slip_with_no_known_cause_gets_none_and_is_described(name):
    kind, words = DESCRIBED[name]
    result = first_failure(name, kind)
    assert result.cause is None
    assert words in result.advice
    assert len(result.counterexample.document["data"]["y"]) <= 6


NAMED = {
    "cut_singular_values": ("ols", "collinear/near-copy", "rank-cutoff", "singular value"),
    "drops_aliased_columns": ("ols", "offset/x", "rank-cutoff", "dropped"),
    "r2_with_absolute_epsilon": ("r2", "scale/small-y", "threshold", "fixed size"),
    "small_slopes_zeroed": ("ols", "scale/large-x", "threshold", "fixed size"),
    "capped_errors": ("mae", "scale/large-y", "clipping", "cap"),
    "squares_overflow": ("rmse", "extreme/huge", "overflow", "range of floats"),
    "determinant_overflows": ("line", "extreme/huge", "overflow", "range of floats"),
    "few_descent_steps": ("ols", "tidy/shapes", "convergence", "stops short"),
    "many_descent_steps": ("ols", "tidy/units", "convergence", "stops short"),
    "descent_with_loose_tolerance": ("ols", "tidy/shapes", "convergence", "stops short"),
    "stochastic_descent": ("ols", "tidy/shapes", "convergence", "stops short"),
    "correlation_from_raw_sums": (
        "correlation",
        "degenerate/constant-column",
        "cancellation",
        "constant",
    ),
    "log_of_one_plus": ("msle", "scale/small-y", "cancellation", "log1p"),
    "rounded_deviations": ("line", "tidy/shapes", "rounding", "Round"),
    "interval_at_90": ("ols", "tidy/shapes", "one-sided", "the 90% interval"),
    "one_neighbour_too_many": ("knn", "tidy/shapes", "wrong-neighbours", "k + 1 in place of k"),
}


@pytest.mark.parametrize("name", NAMED)
def test_causes_that_look_alike_are_told_apart(name):
    kind, probe, cause, words = NAMED[name]
    result = first_failure(name, kind, probe)
    assert result.cause == cause
    assert words in result.advice


def test_a_users_own_definition_is_described_too(project):
    project.write(
        "mine.py",
        """
        def scores(x):
            return (x - x.mean()) / x.std()

        def over_variance(x):
            return (x - x.mean()) / x.var()
        """,
    )
    (result,) = fitgate.check("mine.py:over_variance", "mine.py:scores", keep="tidy/shapes").checks
    assert result.cause is None
    assert "divided by the SD of x" in result.advice


def test_unrelated_crashes_are_separate_findings_and_one_crash_is_one():
    def mse(y_true, y_pred):
        if np.abs(y_true).max() > 1e5:
            return 1 / len([])
        if np.abs(y_true).max() < 1e-5:
            return 1 / len([])
        return np.mean((y_true - y_pred) ** 2)

    report = fitgate.check(mse, "mse", keep=["offset/y", "scale/large-y", "scale/small-y"])
    assert report.counts["fail"] == 3
    assert [result.cause for result in findings(report)] == ["crash", "crash"]


def test_unrelated_faults_that_share_a_cause_are_separate_findings():
    def fit(X, y, intercept=True, cov="classical"):
        right = fitgate.ols(X, y, intercept=intercept, cov="HC0" if cov == "HC1" else cov)
        return {"coef": right.coef, "se": right.se, "df_resid": len(y) - X.shape[1] - 1}

    report = fitgate.check(fit, keep=["options/no-intercept", "options/HC1"])
    found = findings(report)
    assert [result.cause for result in found] == ["degrees-of-freedom"] * 2
    assert [result.message.split()[0].partition(".")[0] for result in found] == ["df_resid", "se"]
