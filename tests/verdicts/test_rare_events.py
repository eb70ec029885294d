"""Means that hinge on values which a sample seldom holds."""

import re
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import fitgate
from fitgate_generators.generator import Context
from fitgate_generators.registry import make_generator
from fitgate_generators.trials.source import TrialSource

CLAIMS = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "rare_events.py"))
FALSE, TRUE = CLAIMS["FALSE_CLAIMS"], CLAIMS["TRUE_CLAIMS"]


def results(scenario, seeds=range(6), most=1600):
    scenario = scenario | {"max_replicates": most}
    return [fitgate.run(scenario, seed=seed, jobs=1).checks[0] for seed in seeds]


def passes(scenario, **options):
    return sum(result.status == "pass" for result in results(scenario, **options))


@pytest.mark.parametrize("name", FALSE)
def test_a_false_claim_does_not_pass(name):
    assert passes(FALSE[name]) == 0


@pytest.mark.parametrize("name", TRUE)
def test_a_true_claim_still_does(name):
    assert passes(TRUE[name], seeds=[0], most=500_000) == 1


def test_a_true_claim_does_not_fail_before_its_rare_branch_is_seen():
    scenario = FALSE["a rare count"] | {"checks": [{"expect": "sigma^2", "above": 2}]}
    assert "fail" not in {result.status for result in results(scenario)}


def test_the_reason_is_given():
    assert "rare values far beyond any seen" in results(FALSE["a rare group"], [0], 200)[0].message
    assert "may not exist" in results(FALSE["a Cauchy mean"], [0])[0].message


def test_a_shown_interval_holds_the_truth():
    scenario = FALSE["a rare count"] | {"checks": [], "show": "sigma^2", "replicates": 200}
    (figure,) = fitgate.run(scenario, jobs=1).tables[0].figures
    assert figure.value < 1.5 < 11 < figure.interval[1] < 50


@pytest.mark.parametrize(
    ("draw", "distribution"),
    [
        ("normal(1, 2)", stats.norm(1, 2)),
        ("uniform(2, 5)", stats.uniform(2, 3)),
        ("t(3)", stats.t(3)),
        ("laplace(1, 2)", stats.laplace(1, 2)),
        ("exponential(2)", stats.expon(scale=2)),
        ("chisquare(3)", stats.chi2(3)),
        ("poisson(400)", stats.poisson(400)),
    ],
)
def test_the_trials_weights_are_the_chances_of_the_tails(draw, distribution):
    data = {"generator": "columns", "n": 10, "columns": {"x": draw}}
    source = TrialSource(make_generator(data, Context()), 1000)
    block, weights = source.block(0, len(source))
    x, chance = block.columns["x"], 1e-9
    for beyond in (x > distribution.isf(chance), x < distribution.ppf(chance)):
        assert weights[beyond.any(axis=1)].sum() == pytest.approx(10 * chance, rel=0.3)


def test_one_odd_row_of_a_resampled_file(project):
    x, noise = np.random.default_rng(0).normal(size=(2, 20_000))
    noise[77] = 400
    pd.DataFrame({"x": x, "y": x + noise}).to_csv(project.folder / "d.csv", index=False)
    data = {"generator": "file", "path": "d.csv", "n": 10}
    checks = [{"expect": "sigma^2", "below": 2}]
    assert passes({"data": data, "model": "y ~ x", "checks": checks}, most=400) == 0


def test_a_ratio_inside_the_users_own_code_gets_no_verdict(project):
    project.write(
        "make.py",
        "import pandas\nd = lambda rng: pandas.DataFrame({'y': rng.normal(size=3) / rng.normal()})",
    )
    data = {"generator": "python", "function": "make.py:d"}
    checks = [{"expect": "data_mean.y", "between": [-1e4, 1e4]}]
    assert passes({"data": data, "checks": checks}, seeds=range(3), most=400) == 0


@pytest.mark.parametrize("failure", ["raise ValueError('too large')", "os._exit(1)"])
def test_a_subject_may_fail_on_trials_and_the_replicates_stay_the_same(project, failure):
    project.write(
        "mine.py",
        f"""
        import os
        import numpy as np
        def line(xs, ys):
            if np.abs(ys).max() > 8:
                open("met a trial", "w").close()
                {failure}
            return np.polyfit(xs, ys, 1)
        """,
    )
    data = {"generator": "linear", "n": 10, "coef": 0}
    scenario = {"data": data, "replicates": 200, "checks": [{"expect": "coef.x", "below": 1}]}
    model = {"subject": "mine.py:line", "as": "line"}
    (result,) = fitgate.run(scenario | {"model": model}, jobs=1).checks
    assert (result.status, result.replicates) == ("pass", 200)
    assert (project.folder / "met a trial").exists()
    rate_only = scenario | {"checks": [{"expect": "coef.x > 0", "above": 0.1}]}
    fitgate.run(rate_only, jobs=1, save="saved.csv")
    assert result.value == pytest.approx(pd.read_csv("saved.csv")["coef.x"].mean())


def test_a_push_to_impossible_data_is_passed_over():
    columns = {"x": "normal(0, 1)", "y": "bernoulli(0.5 + 0.08 * x)"}
    data = {"generator": "columns", "n": 20, "columns": columns}
    checks = [{"expect": "data_mean.y", "equals": 0.5, "within": 0.1}]
    assert passes({"data": data, "checks": checks}, seeds=[0]) == 1


@pytest.mark.parametrize(
    "check",
    [
        {"expect": "coef.x", "equals": 0, "within": 0.01},
        {"expect": "p.x < 0.05", "equals": 0.05, "within": 0.005},
        {"expect": "p.x < 1e-9", "below": 0.0005},
        {"expect": "sigma^6", "below": 1.55},
        {"expect": "sd(coef.x)", "equals": 17**-0.5, "within": 0.005},
        {"expect": "median(coef.x)", "equals": 0, "within": 0.01},
        {"expect": "mean(r2 * (p.x < 0.5)) / mean(p.x < 0.5)", "between": [0.09, 0.104]},
    ],
    ids=lambda check: check["expect"],
)
def test_the_replicates_needed_are_estimated_to_within_three_times(check):
    scenario = {"data": {"generator": "linear", "n": 20, "coef": 0}, "checks": [check]}
    needed = np.median([r.replicates for r in results(scenario, range(3), 2_000_000)])
    stated = []
    for result in results(scenario, range(5), 400):
        if found := re.search(r"about ([\d,]+) replicates would settle it", result.message):
            stated.append(int(found[1].replace(",", "")))
    assert stated
    assert needed / 3 < np.median(stated) < 3 * needed


@pytest.mark.parametrize("n", [300, 2400, 20_000])
def test_a_mean_of_tiny_p_values_gets_its_verdict(n):
    """They span many powers of ten, so one replicate is most of the sum, or all are zero."""
    scenario = {"data": {"generator": "linear", "n": n}, "model": {"cov": "HC2"}, "replicates": 500}
    checks = [{"expect": "p.x", "below": 0.05}, {"expect": "p.x", "above": 0.05}]
    report = fitgate.run(scenario | {"checks": checks}, jobs=1)
    assert [check.status for check in report.checks] == ["pass", "fail"]
