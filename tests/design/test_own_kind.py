"""A kind that is defined in one file outside the package works everywhere."""

import shutil
from pathlib import Path

import pytest

import fitgate
from fitgate.simulation.replay import replay

KIND = "own_kind.py:DEVIATION"
SUBJECTS = {
    "mine.py": """
        import numpy as np

        def right(x):
            x = np.asarray(x, float)
            return np.abs(x - x.mean()).mean()

        def wrong(x):
            return np.abs(x - np.median(x)).mean()
    """,
    "mine.R": """
        right <- function(x) mean(abs(x - mean(x)))
        wrong <- function(x) mean(abs(x - median(x)))
    """,
}


@pytest.fixture(params=SUBJECTS)
def file(request, project, program):
    if request.param.endswith(".R"):
        program("Rscript")
    shutil.copy(Path(__file__).with_name("own_kind.py"), project.folder)
    return project.write(request.param, SUBJECTS[request.param]).name


def test_the_kind_is_short():
    assert len(Path(__file__).with_name("own_kind.py").read_text("utf-8").splitlines()) < 60


def test_check_and_replay(file, project):
    fitgate.check(f"{file}:right", KIND, jobs=1).assert_passed()
    done = project.fitgate("check", f"{file}:wrong", "--as", KIND, "-k", "tidy/shapes")
    assert done.returncode == 1
    saved = Path("fitgate-report/counterexamples/tidy-shapes.json")
    assert project.fitgate("replay", saved).returncode == 1
    assert replay(saved, f"{file}:right").verdict == "pass"


def test_conforms_agrees_and_expect(file):
    models = {name: {"subject": f"{file}:{name}", "as": KIND} for name in ("right", "wrong")}
    scenario = {
        "data": {"generator": "linear", "n": 9},
        "replicates": 100,
        "models": models,
        "checks": [
            {"conforms": "basic"},
            {"agrees": "deviation"},
            {"expect": "right.deviation", "between": [0.4, 1.1]},
        ],
    }
    results = fitgate.run(scenario, keep=["tidy/signs", "agrees", "expect"], jobs=1).checks
    assert [each.status for each in results] == ["pass", "fail", "pass", "fail", "pass"]
