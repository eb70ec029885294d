"""A user's formula as a kind: what it catches, what it lets pass, and what it refuses."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest

import fitgate
from definitions import textbook
from fitgate.conformance.case_factory import CaseFactory
from fitgate.conformance.probe import Level
from fitgate.core.design import Design
from fitgate.kinds.registry import find_kind
from fitgate.kinds.subjects import make_subject
from fitgate.oracle.judging import judge
from fitgate.oracle.tolerance import Tolerance
from fitgate_base.process import worker
from planted import Planted

TEXTBOOK = Path(textbook.__file__)
CAUGHT_BY = {
    "auc": "tidy/ties",
    "covariance_matrix": "offset/x",
    "entropy": "integers/narrow",
    "geometric_mean": "size/round",
    "kendall": "tidy/ties",
    "log_loss": "domain/edges",
    "logsumexp": "offset/y",
    "skewness": "offset/y",
    "smoothed": "integers/small",
    "softmax": "scale/large-y",
    "spearman": "tidy/ties",
    "t_statistic": "scale/both",
    "weighted_median": "tidy/ties",
}


@pytest.fixture(scope="module", autouse=True)
def one_worker_for_each_file():
    with worker.scope():
        yield


def failure(name, version, probe):
    return Planted(TEXTBOOK, f"{name}_{version}", f"{TEXTBOOK}:{name}", "").first_failure(probe)


@pytest.mark.parametrize("name", textbook.NAMES)
def test_a_probe_catches_the_faulty_version_and_passes_the_careful_one(name):
    probe = CAUGHT_BY.get(name, "tidy/signs" if name != "trimmed_mean" else "tidy/shapes")
    assert failure(name, "faulty", probe) is not None
    assert failure(name, "careful", probe) is None


def referee_of(name, y, x=None):
    X = np.empty((1, len(y), 0)) if x is None else np.array(x, float)[None, :, None]
    kind = find_kind(f"{TEXTBOOK}:{name}")
    design = Design(X, np.array([y], float), ("x",) * X.shape[2], params=kind.defaults)
    return kind.referee(kind, design, Tolerance())


def is_wrong(referee, value):
    return bool(judge(referee, {referee.kind.main: np.array([value])}).mismatches)


def test_equal_inputs_are_nudged_equally():
    spearman = referee_of("spearman", [1, 3, 3, 2, 5, 5], [7, 7, 8, 9, 9, 9])
    assert spearman.sensitivity("spearman") == 0
    assert is_wrong(spearman, spearman.right("spearman")[0] + 1e-6)
    median = referee_of("weighted_median", [1, 2, 3, 4, 5, 6])
    assert is_wrong(median, 4) and not is_wrong(median, 3)


def test_a_true_zero_asks_for_no_infinite_precision():
    symmetric = referee_of("skewness", [1, 2, 3, 4, 5, 6, 7])
    assert not is_wrong(symmetric, 1e-13) and is_wrong(symmetric, 1e-6)


def test_an_undefined_value_is_not_judged():
    assert not is_wrong(referee_of("skewness", [2, 2, 2]), 7.0)


@pytest.mark.parametrize("name", ["log_loss", "poisson_deviance", "auc", "skewness"])
def test_basic_data_is_in_the_domain_and_has_an_answer(name):
    kind = find_kind(f"{TEXTBOOK}:{name}")
    factory = CaseFactory(make_subject("exact", kind), Tolerance(), np.random.default_rng(1))
    probes = [p for p in kind.probes if p.level is Level.BASIC and p.family == "tidy"]
    cases = [case for probe in probes for case in probe.cases(factory)]
    assert len(cases) > 30
    assert all(case.is_valid and np.isfinite(case.referee.right(name)).all() for case in cases)


def test_a_threshold_is_held_exactly():
    report = fitgate.check(lambda x: np.mean(x >= 2), lambda x: np.mean(x > 2), keep="ties", jobs=1)
    assert report.verdict == "fail"


def test_a_definition_of_two_samples_may_take_unequal_lengths():
    kind = find_kind(lambda x, y: np.mean(x) - np.mean(y))
    assert "containers/unequal-lengths" not in [probe.id for probe in kind.probes]


MINE = """
import numpy as np
import fitgate

@fitgate.definition(x="positive")
def spread(x, lags, how="ratio"):
    steps = x[lags:] / x[:-lags] if how == "ratio" else x[lags:] - x[:-lags]
    return {"steps": steps, "range": {"low": steps.min(), "high": steps.max()}}

def faulty(x, lags, how):
    return spread(x, lags, how) | {"range": {"low": 0, "high": 0}}

def partial(x):
    return {"steps": x}

def hidden(x):
    return float(x[0]) if len(x) > 100 else x[0]

def rounded(x):
    return np.sum((x / len(x) ** 0.5) ** 2) - x.mean() ** 2

def logs(x):
    return np.log(x).mean()

def unnamed(values):
    return values.sum()

def exits(x):
    import os
    os._exit(3)
"""


def test_parameters_of_any_name_and_type_reach_both_and_replay(project):
    project.write("mine.py", MINE)
    args = {"lags": 2, "how": "difference"}
    report = fitgate.check("mine.py:faulty", "mine.py:spread", args=args, keep="signs", jobs=1)
    report.write("out")
    (saved,) = Path("out").rglob("counterexamples/**/*.json")
    data = json.loads(saved.read_text())["data"]
    assert "range.low" in report.checks[0].message
    assert data["params"] == args and min(data["y"]) > 0
    assert project.fitgate("replay", saved).returncode == 1
    assert project.fitgate("replay", saved, "--subject", "mine.py:spread").returncode == 0


@pytest.mark.parametrize(
    ("subject", "name", "args", "message"),
    [
        ("spread", "spread", {}, "no default for lags"),
        ("spread", "spread", {"lags": "many"}, "line 6"),
        ("partial", "spread", {"lags": 1}, "a mapping with range.low"),
        ("hidden", "hidden", {}, "line 16: float"),
        ("rounded", "rounded", {}, "line 19: a constant on this line"),
        ("logs", "logs", {}, "undefined on ordinary data"),
        ("logs", "unnamed", {}, "line 24: a definition's parameters begin with"),
        ("logs", "exits", {}, "exited with code 3"),
    ],
)
def test_what_cannot_be_a_referee_is_refused(project, subject, name, args, message):
    project.write("mine.py", MINE)
    with pytest.raises(fitgate.InputError, match=message):
        keep = "offset/y" if name == "rounded" else "shapes"
        fitgate.check(f"mine.py:{subject}", f"mine.py:{name}", args=args, keep=keep, jobs=1)


def test_the_decorator_refuses_unknown_names():
    with pytest.raises(fitgate.InputError, match="did you mean 'positive'"):
        fitgate.definition(x="postive")(lambda x: x)
    with pytest.raises(fitgate.InputError, match="unknown argument 'z'"):
        fitgate.definition(z="positive")(lambda x: x)


def test_definitions_work_in_scenarios_for_r_and_for_programs(project, program):
    program("Rscript")
    project.write(
        "mine.R",
        """
        summary <- function(x) list(iqr = IQR(x), mad = mad(x, constant = 1))
        scaled <- function(x) list(iqr = IQR(x), mad = mad(x))
        matrix <- function(X, y) cov(cbind(X, y))
        """,
    )
    project.write(
        "serve.py",
        """
        import json, sys, statistics
        for line in sys.stdin:
            request = json.loads(line)
            errors = [a - b for a, b in zip(request["y_true"], request["y_pred"])]
            losses = [e * (request["tau"] - (e < 0)) for e in errors]
            print(json.dumps({"value": statistics.fmean(losses)}), flush=True)
        """,
    )
    subjects = {
        "summary": ("mine.R:summary", "summary"),
        "scaled": ("mine.R:scaled", "summary"),
        "matrix": ("mine.R:matrix", "covariance_matrix"),
        "pinball": (f"cmd:{sys.executable} serve.py", "pinball"),
        "own": (None, "skewness"),
    }
    models = {n: {"subject": s, "as": f"{TEXTBOOK}:{kind}"} for n, (s, kind) in subjects.items()}
    checks = [{"agrees": "all"}, {"always": "abs(own.skewness) < 20 ** 0.5"}]
    scenario = {"data": {"generator": "linear", "n": 20}, "models": models, "checks": checks}
    statuses = [check.status for check in fitgate.run(scenario | {"replicates": 3}, jobs=1).checks]
    assert statuses == ["pass", "fail", "pass", "pass", "pass", "pass"]
