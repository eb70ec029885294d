"""Sound code that is unusual must pass, and what is wrong must be called by its right name."""

import warnings
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from sklearn.ensemble import VotingRegressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import fitgate
import subjects
from fitgate.simulation.replay import replay

SCENARIO = {"data": {"generator": "linear", "n": 40}, "model": "y ~ x", "replicates": 5}


def check(subject, kind="ols", *, keep, **settings):
    return fitgate.check(subject, kind, keep=keep, jobs=1, **settings)


def first_failure(report):
    return next(each for each in report.checks if each.status == "fail")


def agrees(subject, n=40, **scenario):
    data = {"generator": "linear", "n": n}
    checks = [{"agrees": "all", "with": "exact"}]
    document = {**SCENARIO, "data": data, "checks": checks, **scenario}
    return fitgate.run(document, subject=subject, jobs=1)


def inference(X, y, distribution, **options):
    fit = fitgate.ols(X, y, **options)
    return {"coef": fit.coef, "se": fit.se, "p": 2 * distribution(fit).sf(np.abs(fit.t))}


def clusters_on_residual_df(X, y, intercept=True, groups=None):
    cov = "classical" if groups is None else "cluster"
    df = len(y) - X.shape[1] - intercept
    return inference(X, y, lambda fit: stats.t(df), intercept=intercept, cov=cov, groups=groups)


def frequencies(X, y, weights=None, *, p_counts_repeats=True, up_to=np.inf):
    if weights is None or (weights % 1).any() or len(y) > up_to:
        return inference(X, y, lambda fit: stats.t(fit.df_resid), weights=weights)
    rows = np.repeat(np.arange(len(y)), weights.astype(int))
    found = inference(X[rows], y[rows], lambda fit: stats.t(fit.df_resid))
    return found if p_counts_repeats else {**found, "p": fitgate.ols(X, y, weights=weights).p}


def tied_mean(X, y, X_new, k):
    distances = ((X_new[:, None] - X) ** 2).sum(axis=2)
    near = distances <= np.sort(distances)[:, k - 1 : k]
    return near @ y / near.sum(axis=1)


@pytest.mark.parametrize(
    ("subject", "kind", "probe", "words"),
    [
        (clusters_on_residual_df, "ols", "options/cluster", "n − k degrees of freedom"),
        (frequencies, "ols", "options/weights", "count repeated rows"),
        (tied_mean, "knn", "neighbours/ties", "tied neighbours are all averaged"),
    ],
)
def test_a_convention_passes_and_is_named(subject, kind, probe, words):
    report = check(subject, kind, keep=probe)
    assert report.verdict == "pass"
    assert any(words in note for note in report.notes)


def mixed_within(X, y, weights=None):
    return frequencies(X, y, weights, p_counts_repeats=False)


def mixed_between(X, y, weights=None):
    return frequencies(X, y, weights, up_to=20)


def mixed_ties(X, y, X_new, k):
    return tied_mean(X, y, X_new, k) if k == 1 else fitgate.knn(X, y, X_new, k)


@pytest.mark.parametrize(
    ("subject", "kind", "probe", "words"),
    [
        (mixed_within, "ols", "options/weights", "count repeated rows for se, but not for p"),
        (mixed_between, "ols", "options/weights", "count repeated rows for se on other data"),
        (mixed_ties, "knn", "neighbours/ties", "tied neighbours are all averaged for"),
    ],
)
def test_mixing_conventions_fails_and_replays(subject, kind, probe, words, project):
    report = check(subject, kind, keep=probe)
    failure = first_failure(report)
    assert failure.cause == "mixed-conventions"
    assert words in failure.message
    report.write("out")
    (saved,) = Path("out/counterexamples").iterdir()
    assert replay(saved, f"{__file__}:{subject.__name__}").verdict == "fail"
    assert replay(saved, "fitgate").verdict == "pass"


def test_agrees_holds_a_fit_to_one_convention():
    data = {"generator": "columns", "n": 20}
    data["columns"] = {"x": "normal(0, 1)", "w": "1 + row % 3", "y": "x + normal(0, 1)"}
    scenario = {"data": data, "model": {"formula": "y ~ x", "weights": "w"}}
    assert agrees(frequencies, **scenario).verdict == "pass"
    assert first_failure(agrees(mixed_within, **scenario)).cause == "mixed-conventions"


def needing(rows, fit=subjects.right, error=ValueError):
    def subject(X, y):
        if len(y) < rows(X):
            raise error(f"needs at least {rows(X)} rows")
        return fit(X, y)

    return subject


@pytest.mark.parametrize("minimum", [10, 30])
def test_a_fixed_minimum_of_rows_is_stated_and_is_no_fault(minimum):
    report = check(needing(lambda X: minimum), keep=["tidy/", "calls/", "lists", "row-order"])
    assert report.verdict == "pass"
    assert report.counts["skip"] == 0
    assert any(f"at least {minimum} rows" in note for note in report.notes)


@pytest.mark.parametrize("probe", ["tidy/signs", "law/noiseless-line"])
def test_a_minimum_hides_no_fault(probe):
    failure = first_failure(check(needing(lambda X: 30, subjects.steep), keep=probe))
    assert failure.cause not in ("crash", "refusal")
    assert len(failure.counterexample.document["data"]["y"]) >= 30


@pytest.mark.parametrize(
    ("subject", "cause"),
    [
        (needing(lambda X: 31), "refusal"),
        (needing(lambda X: 5 * X.shape[1]), "refusal"),
        (needing(lambda X: 10, error=IndexError), "crash"),
    ],
)
def test_any_other_limit_on_the_rows_is_a_fault(subject, cause):
    failure = first_failure(check(subject, keep="tidy/shapes"))
    assert failure.cause == cause
    assert "needs at least" in failure.message


def no_negatives(X, y):
    if len(y) < 6:
        raise ValueError("too short")
    if (y < 0).any():
        raise ValueError("y must not be negative")
    return subjects.right(X, y)


def test_a_refusal_has_its_own_cause_and_the_subjects_message():
    for report in (check(no_negatives, keep="tidy/signs"), agrees(no_negatives)):
        failure = first_failure(report)
        assert failure.cause == "refusal"
        assert "y must not be negative" in failure.message
        assert "y must not be negative" in failure.counterexample.document["seen"]


@pytest.mark.parametrize(
    ("subject", "cause"),
    [
        (lambda X, y: np.linalg.solve(np.zeros((2, 2)), y[:2]), "refusal"),
        (lambda X, y: np.linalg.solve(X, y), "crash"),
        (lambda X, y: y + y[1:], "crash"),
    ],
)
def test_an_accidental_value_error_is_a_crash(subject, cause):
    assert first_failure(check(subject, keep="tidy/signs")).cause == cause


def test_r_refuses_with_stop(project, program):
    program("Rscript")
    project.write(
        "fits.R",
        """
        fit <- function(X, y) coef(lm(y ~ X))
        picky <- function(X, y) if (any(y < 0)) stop("y is negative") else fit(X, y)
        broken <- function(X, y) if (any(y < 0)) X[0, 99] else fit(X, y)
        """,
    )
    reports = (check(f"fits.R:{name}", keep="tidy/signs") for name in ("picky", "broken"))
    assert [first_failure(report).cause for report in reports] == ["refusal", "crash"]


def test_agrees_skips_data_below_the_minimum_and_says_so():
    (result,) = agrees(needing(lambda X: 10), n=8).checks
    assert result.status == "skip"
    assert "needs at least 10 rows" in result.message


def test_accept_without_a_cause_tolerates_a_refusal():
    accept = [{"check": "agrees", "because": "Prices are positive."}]
    assert agrees(no_negatives, accept=accept).exit_code == 0


def test_a_container_finding_says_that_it_was_not_promised_and_how_to_opt_out():
    def adapter(y_true, y_pred):
        return np.sqrt(np.mean((y_true - y_pred) ** 2))

    advice = first_failure(check(adapter, "rmse", keep="containers/")).advice
    assert "promised only" in advice
    assert "--skip containers/" in advice
    assert fitgate.check(adapter, "rmse", skip=["containers/", "integers/"]).verdict == "pass"


def test_a_finding_carries_the_warnings_of_the_data_that_it_shows():
    def subject(X, y):
        warnings.warn(f"{len(y)} rows", stacklevel=1)
        return subjects.steep(X, y)

    failure = first_failure(check(subject, keep="tidy/signs"))
    assert failure.warnings == (
        f"UserWarning: {len(failure.counterexample.document['data']['y'])} rows",
    )
    assert first_failure(check(subjects.steep, keep="tidy/signs")).warnings == ()


@pytest.mark.parametrize(
    ("estimator", "kind", "keep"),
    [
        (GridSearchCV(LinearRegression(), {}, scoring="neg_mean_squared_error"), "ols", "signs"),
        (VotingRegressor([(name, LinearRegression()) for name in "ab"]), "ols", "offset/y"),
        (make_pipeline(FunctionTransformer(), KNeighborsRegressor()), "knn", "neighbours/k"),
    ],
)
def test_scikit_learns_composite_estimators_pass(estimator, kind, keep):
    assert check(estimator, kind, keep=keep).verdict == "pass"


def test_a_score_that_is_not_r2_is_still_a_fault_in_a_plain_estimator():
    class Scored(LinearRegression):
        def score(self, X, y, sample_weight=None):
            return np.mean((y - self.predict(X)) ** 2)

    assert first_failure(check(Scored, keep="tidy/signs")).message.startswith("r2")
