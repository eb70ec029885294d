"""Whatever the user's code does, it fails its own check and leaves nothing behind."""

import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

import fitgate
import subjects

LONG_STUDY = """
    data: {generator: linear, n: 200}
    max_replicates: 1000000000
    checks:
      - always: r2 >= 0
      - {expect: coef.x, equals: 1, within: 1e-6}
"""


@pytest.fixture
def scratch(project, monkeypatch):
    """The temporary folder of the processes that the test starts."""
    (folder := project.folder / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


def processes_in(folder):
    time.sleep(0.6)
    mine = psutil.Process()
    found = (p for p in psutil.process_iter(["cwd", "status", "cmdline"]) if p != mine)
    alive = (p for p in found if p.info["cwd"] == str(folder) and p.info["status"] != "zombie")
    return [p.info["cmdline"] for p in alive]


@pytest.mark.parametrize(
    ("name", "seen"),
    [
        ("raises", "ZeroDivisionError: no luck"),
        ("exits", "called exit(0)"),
        ("vanishes", "exited with code 0"),
        ("segfaults", "SIGSEGV"),
        ("hangs", "timed out"),
    ],
)
def test_a_mishap_fails_that_check_alone(project, name, seen):
    project.write(
        "s.yaml",
        f"""
        data: {{generator: linear, n: 10}}
        replicates: 20
        models:
          bad: {{subject: '{subjects.__file__}:{name}'}}
          good: {{subject: '{subjects.__file__}:chatty'}}
        checks:
          - {{agrees: coef, with: exact}}
        """,
    )
    done = project.fitgate("run", "s.yaml", "--timeout", "1")
    bad, good = project.report()["checks"]
    assert (done.returncode, bad["status"], good["status"]) == (1, "fail", "pass")
    assert seen in bad["message"]
    assert bad["cause"] == "crash"
    assert "fitting" not in done.stdout + done.stderr
    if name in ("raises", "segfaults", "hangs"):
        assert f"in {name}" in bad["details"]
    assert not processes_in(project.folder)
    again = project.fitgate("replay", f"fitgate-report/{bad['counterexample']}")
    assert again.returncode == 1
    assert seen in again.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_an_incomplete_report(project, sent):
    project.write("s.yaml", LONG_STUDY)
    with subprocess.Popen([sys.executable, "-m", "fitgate", "run", "s.yaml", "--jobs", "2"]) as run:
        while len(psutil.Process(run.pid).children()) < 2:
            time.sleep(0.1)
        time.sleep(1)
        run.send_signal(sent)
        with suppress(subprocess.TimeoutExpired):
            run.wait(60)
        run.kill()
    report = project.report()
    assert (run.returncode, report["verdict"], report["complete"]) == (130, "incomplete", False)
    assert report["counts"]["pass"] == 1
    assert not processes_in(project.folder)


def test_a_killed_run_takes_its_workers_and_their_files_along(project, scratch):
    project.write("s.yaml", LONG_STUDY)
    command = [
        sys.executable,
        "-m",
        "fitgate",
        "run",
        "s.yaml",
        "--subject",
        f"{subjects.__file__}:hangs",
    ]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as run:
        while len(psutil.Process(run.pid).children()) < 2:
            time.sleep(0.1)
        time.sleep(2)
        run.kill()
    time.sleep(2)
    assert not processes_in(project.folder)
    assert not list(scratch.glob("fitgate-*"))


def test_r_leaves_no_temporary_folder(project, scratch, program):
    program("Rscript")
    project.write("m.R", "mae <- function(a, b) mean(abs(a - b))")
    assert project.fitgate("check", "m.R:mae", "--as", "mae", "-k", "tidy/signs").returncode == 0
    assert not list(scratch.iterdir())


def test_one_law_that_hangs_fails_the_others_at_once(project):
    project.write(
        "mine.py",
        """
        import time
        def fit(X, y):
            with open("calls", "a") as log:
                log.write(".")
            time.sleep(100)
        """,
    )
    scenario = {"model": {"subject": "mine.py:fit"}, "checks": [{"property": "all"}]}
    first, *others = fitgate.run(scenario, jobs=1, timeout=0.3).checks
    assert (first.status, first.cause) == ("fail", "crash")
    assert {(c.status, c.like, c.message[:7]) for c in others} == {("fail", first.id, "not run")}
    assert len((project.folder / "calls").read_text()) < len(others)


SCRIPT = """
    import fitgate, numpy as np
    factor = 1.01
    scenario = {"data": {"generator": "linear", "n": 9}, "checks": [{"agrees": "coef"}]}
    for fit in (lambda x, y: np.polyfit(x, y, 1), lambda x, y: np.polyfit(x, y, 1) * factor):
        print("verdict", fitgate.run(scenario, subject=fit, kind="line").verdict)
"""


@pytest.mark.parametrize(
    "runner", [(), ("-m", "IPython", "--no-banner", "--HistoryManager.enabled=False")]
)
def test_a_lambda_works_from_a_script_with_no_main_guard_and_from_ipython(project, runner):
    script = project.write("script.ipy" if runner else "script.py", SCRIPT)
    done = project.python(*runner, script, env={"IPYTHONDIR": str(project.folder)})
    assert done.stdout.split() == ["verdict", "pass", "verdict", "fail"], done.stderr


def test_a_lambda_works_from_a_test_and_its_failure_reads_well():
    scenario = {"data": {"generator": "linear", "n": 9}, "checks": [{"agrees": "coef"}]}
    fitgate.run(scenario, subject=lambda X, y: subjects.right(X, y)).assert_passed()
    with pytest.raises(AssertionError, match=r"coef\.x is .*; the exact answer is"):
        fitgate.run(scenario, subject=lambda X, y: subjects.steep(X, y)).assert_passed()
