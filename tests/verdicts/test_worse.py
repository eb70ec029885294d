"""A baseline forgives a wrong answer only if it is the same failure, and no worse."""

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
