"""A baseline forgives a wrong answer only if it is the same failure, and no worse."""

import json
from pathlib import Path

import pytest

import fitgate

SOURCE = """
    import numpy as np, fitgate

    def fit(X, y):
        found = fitgate.ols(X, y)
        coef, se, far = found.coef, found.se, np.abs(X).max()
        {fault}
        return {{"coef": coef, "se": se}}
"""
SCENARIO = {
    "data": {"generator": "linear", "n": 12},
    "replicates": 20,
    "model": {"subject": "mine.py:fit"},
    "checks": [{"agrees": ["coef", "se"], "with": "exact"}],
}
WORSE = [
    ("tidy/signs", "se = se * 1.0001", "se = se * -1000"),
    ("offset/x", "coef = coef * (far < 2e7)", "coef = coef * (far < 2e2)"),
    ("tidy/signs", "se = se * 2", "se, coef = se * 2, coef * 2"),
    ("tidy/signs", "raise KeyError", "raise IndexError"),
    (None, "se = se * 1.0001", "se = se * -1000"),
    (None, "se = se * 2", "raise KeyError"),
    (None, "raise KeyError", "raise IndexError"),
]


@pytest.fixture
def gate(project):
    def run(probe, fault, file="mine.py", **options):
        project.write(file, SOURCE.format(fault=fault))
        if probe is None:
            return fitgate.run(SCENARIO, jobs=1, **options)
        return fitgate.check(f"{file}:fit", keep=probe, jobs=1, **options)

    return run


@pytest.mark.parametrize(("probe", "known", "worse"), WORSE)
def test_the_same_failure_is_known_on_another_seed_and_a_worse_one_is_not(
    gate, probe, known, worse
):
    gate(probe, known).write("before")
    again = {"baseline": "before/report.json", "seed": 5}
    assert [gate(probe, fault, **again).verdict for fault in (known, worse)] == ["pass", "fail"]


def test_a_moved_file_is_the_same_function_and_another_name_or_kind_is_not(gate, project):
    gate("tidy/signs", "se = se * 2").write("before")
    options = {"baseline": "before/report.json"}
    assert gate("tidy/signs", "se = se * 2", "src/moved.py", **options).verdict == "pass"
    for other in (("fitgate:ols",), ("fitgate:r2", "r2")):
        with pytest.raises(fitgate.InputError, match="was made for fit as ols"):
            fitgate.check(*other, **options)


def from_release(folder, release, check_id, status):
    """Rewrite a report as if that release had passed the check, or had not had it."""
    path = Path(folder, "report.json")
    report = json.loads(path.read_text(encoding="utf-8"))
    (check,) = (each for each in report["checks"] if each["id"] == check_id)
    check.update(status=status, severity=None)
    report["checks"] = [each for each in report["checks"] if each["status"] != "absent"]
    report["environment"]["fitgate"] = release or report["environment"]["fitgate"]
    path.write_text(json.dumps(report), encoding="utf-8")
    return path


FAR = "coef * (abs(y).max() + far < 1e5)"


@pytest.mark.parametrize(
    ("known", "fault", "release", "status", "verdict"),
    [
        ("tidy/signs", "se = se * 2", "0.1.0", "pass", "pass"),
        ("tidy/signs", "raise KeyError", "0.1.0", "pass", "pass"),
        ("tidy/signs", "se = se * 2", None, "pass", "fail"),
        ("tidy/signs", f"se, coef = se * 2, {FAR}", "0.1.0", "pass", "fail"),
        ("offset/x", f"coef = {FAR}", "0.1.0", "pass", "fail"),
        ("tidy/signs", "se = se * 2", "0.1.0", "absent", "pass"),
        ("tidy/signs", "se = se * 2", None, "absent", "fail"),
        ("tidy/signs", f"se, coef = se * 2, {FAR}", "0.1.0", "absent", "fail"),
    ],
)
def test_a_known_fault_that_another_release_missed_somewhere_stays_known(
    gate, known, fault, release, status, verdict
):
    gate([known, "offset/y"], fault).write("before")
    baseline = from_release("before", release, "offset/y", status)
    # The second run has the first one's report as its baseline.
    for _ in range(2):
        report = gate([known, "offset/y"], fault, baseline=baseline)
        assert report.verdict == verdict
        report.write("before")
