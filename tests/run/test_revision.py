"""`agrees` with `git:REVISION`."""

import subprocess
from pathlib import Path

import pytest

import fitgate
from fitgate.simulation.replay import replay

HELPER = "def centre(values):\n    return values - values.mean()\n"
SUBJECT = """
    from {helper} import centre

    def fit(xs, ys):
        slope = centre(xs) @ centre(ys) / (centre(xs) @ centre(xs))
        return slope, ys.mean() - slope * xs.mean()
"""
LAYOUTS = {
    "beside": ("mine.py", "helper.py", "helper", "mine.py:fit"),
    "package": ("lib/mine.py", "lib/helper.py", ".helper", "lib.mine:fit"),
    "on the path": ("scripts/mine.py", "src/helper.py", "helper", "scripts/mine.py:fit"),
}


def git(*arguments):
    identity = ["-c", "user.name=tests", "-c", "user.email=tests@example.com"]
    return subprocess.run(["git", *identity, *arguments], check=True, capture_output=True).stdout


def compared(subject, revision="HEAD"):
    scenario = {
        "data": {"generator": "linear", "n": 12},
        "replicates": 10,
        "model": {"subject": subject, "as": "line"},
        "checks": [{"agrees": "coef", "with": f"git:{revision}"}],
    }
    return fitgate.run(scenario, jobs=1)


@pytest.fixture(params=LAYOUTS)
def repository(request, project, program, monkeypatch):
    program("git")
    file, helper, imported, subject = LAYOUTS[request.param]
    project.write(file, SUBJECT.format(helper=imported))
    project.write("lib/__init__.py", "")
    project.write(".gitignore", "__pycache__\nout\n")
    helper = project.write(helper, HELPER)
    monkeypatch.syspath_prepend(project.folder / "src")
    git("init", "-q")
    git("add", ".")
    git("commit", "-qm", "Begin")
    return subject, helper


def test_a_refactoring_passes_and_a_changed_helper_fails(repository):
    subject, helper = repository
    refactored = "values.sum() / len(values)"
    helper.write_text(HELPER.replace("values.mean()", refactored))
    assert compared(subject).verdict == "pass"
    # Of the same length, so that cached bytecode would pass for it.
    helper.write_text(HELPER.replace("values.mean()", "0".ljust(len(refactored))))
    before = git("status", "--porcelain"), Path(".git/index").read_bytes()
    report = compared(subject)
    assert Path(".git/index").read_bytes() == before[1]
    assert git("status", "--porcelain") == before[0]
    assert "git:HEAD gives" in report.checks[0].message
    assert len(report.checks[0].counterexample.document["data"]["y"]) <= 4
    report.write("out")
    assert replay(next(Path("out/counterexamples").iterdir())).verdict == "fail"


@pytest.mark.parametrize("repository", ["beside"], indirect=True)
def test_what_has_no_earlier_version_is_refused(repository, project):
    project.write("new.py", SUBJECT.format(helper="helper"))
    for subject, revision, seen in (
        ("mine.py:fit", "--help", "no revision"),
        ("new.py:fit", "HEAD", "not in that revision"),
        ("fitgate", "HEAD", "named in a file"),
    ):
        with pytest.raises(fitgate.InputError, match=seen):
            compared(subject, revision)
