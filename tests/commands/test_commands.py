"""The commands, as a shell runs them."""

import io
import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import jsonschema
import pandas as pd
import pytest
from junitparser import JUnitXml
from ruamel.yaml import YAML

import fitgate
import subjects

NOISE = """
    name: noise
    seed: 1
    data: {generator: ramp, n: 40, step: 2, correlation: pos}
    sweep:
      variance: [5, 10, 20]
    checks:
      - {agrees: [coef, r2, rmse], with: exact}
      - {trend: r2, over: variance, is: decreasing}
      - {name: unbiased, expect: coef.x - true_coef.x, equals: 0, within: 0.01}
      - {always: 0 <= r2 <= 1, where: {variance: 10}}
    show: [rmse]
"""
STEEP = f"{subjects.__file__}:steep"


def test_a_green_run_writes_every_report_and_lists_the_same_ids(project):
    project.write("scenarios/deep/s.yaml", NOISE)
    done = project.fitgate("run")
    report = project.report()
    assert (done.returncode, report["verdict"], report["seed"]) == (0, "pass", 1)
    assert "\x1b" not in done.stdout
    assert "noise/unbiased[variance=10]" in [check["id"] for check in report["checks"]]
    assert project.fitgate("list").stdout.splitlines() == [c["id"] for c in report["checks"]]
    assert JUnitXml.fromfile("fitgate-report/junit.xml").tests == report["counts"]["pass"] == 8
    assert Path("fitgate-report/report.md").exists()
    assert Path("fitgate-report/report.html").exists()


def test_set_and_k_choose_what_runs(project):
    project.write("s.yaml", NOISE)
    done = project.fitgate(
        "run", "s.yaml", "--set", "correlation=none", "-k", "trend", "--set", "n=5"
    )
    assert done.returncode in (1, 3)
    assert [check["kind"] for check in project.report()["checks"]] == ["trend"]


def test_a_baseline_forgives_known_failures_and_no_others(project):
    project.write("s.yaml", NOISE)
    gate = ("run", "s.yaml", "-k", "agrees", "--subject")
    assert project.fitgate(*gate, f"{subjects.__file__}:right", "--out", "good").returncode == 0
    assert project.fitgate(*gate, STEEP).returncode == 1
    inside = ("--baseline", "fitgate-report/report.json")
    assert project.fitgate(*gate, STEEP, *inside).returncode == 0
    assert project.fitgate(*gate, STEEP, "--baseline", "good/report.json").returncode == 1


def test_a_known_failure_does_not_hide_a_new_fault_in_the_same_check(project):
    def fit(slope_factor):
        return lambda X, y: {"coef": subjects.right(X, y) * slope_factor, "r2": 0.5}

    scenario = {"data": {"generator": "linear", "n": 9}, "checks": [{"agrees": "all"}]}
    for gate in (
        lambda subject, **more: fitgate.run(scenario, subject=subject, **more),
        lambda subject, **more: fitgate.check(subject, keep="tidy/shapes", **more),
    ):
        gate(fit(1)).write("old")
        assert gate(fit(1), baseline="old/report.json").verdict == "pass"
        assert gate(fit(1.01), baseline="old/report.json").verdict == "fail"


@pytest.mark.parametrize(
    "check",
    [
        "{agrees: coef}",
        f"{{agrees: coef, with: '{subjects.__file__}:chatty'}}",
        "{always: abs(coef.x - data_corr.x.y * sqrt(data_var.y / data_var.x)) < n * 1e-9}",
        "{expect: 'log(1e-9 - abs(r2 - data_corr.x.y^2)) + true_r2', below: 0}",
        "{property: noiseless-line}",
    ],
)
def test_a_saved_failure_replays_until_the_code_is_mended(project, check):
    project.write("s.yaml", f"data: {{generator: linear, n: 9}}\nchecks: [{check}]")
    code = "import fitgate\ndef fit(X, y):\n    return fitgate.ols(X, y).coef"
    project.write("mine.py", code + " * 1.1")
    done = project.fitgate("run", "s.yaml", "--subject", "mine.py:fit")
    command = next(line for line in done.stdout.splitlines() if "again:" in line).split()[2:]
    assert "FAIL  " in project.fitgate(*command).stdout
    project.write("mine.py", code)
    assert project.fitgate(*command).returncode == 0
    assert project.fitgate(*command, "--subject", STEEP).returncode == 1


def test_a_condition_on_the_fit_alone_replays(project):
    project.write("s.yaml", "data: {generator: linear, n: 9}\nchecks: [{always: r2 > 0.99}]")
    project.fitgate("run", "s.yaml")
    done = project.fitgate(
        "replay", f"fitgate-report/{project.report()['checks'][0]['counterexample']}"
    )
    assert (done.returncode, done.stderr) == (1, "")


def test_replay_runs_in_this_process_so_that_a_debugger_works(project):
    project.write("mine.py", "def fit(xs, ys):\n    return 0, 0")
    project.fitgate("check", "mine.py:fit", "--as", "line", "-k", "tidy/shapes")
    project.write("mine.py", "def fit(xs, ys):\n    breakpoint()\n    return 0, 0")
    saved = "fitgate-report/counterexamples/tidy-shapes.json"
    done = project.fitgate("replay", saved, input="p 'rows', len(xs)\nc\n")
    assert "('rows', 3)" in done.stdout


def test_generate_writes_the_runs_first_data_set_and_its_moments(project):
    project.write("s.yaml", "data: {generator: linear, n: 30, r2: 0.8}\nsweep: {intercept: [5, 9]}")
    done = project.fitgate("generate", "s.yaml", "--seed", "4", "--set", "empirical=true")
    written = pd.read_csv(io.StringIO(done.stdout), dtype=str).map(float)
    same = fitgate.generate("linear", n=30, r2=0.8, intercept=5, empirical=True, seed=4)
    pd.testing.assert_frame_equal(written, same, check_exact=True)
    assert done.stderr.splitlines()[-1].split() == ["R²", "0.8", "0.8"]
    assert project.fitgate("generate", "s.yaml", "-o", "s.yaml").returncode == 2


def test_generate_keeps_text_from_becoming_a_spreadsheet_formula(project):
    project.write("s.yaml", "data: {generator: columns, columns: {'=1+1': ['@a', b], x: [-1, 2]}}")
    assert project.fitgate("generate", "s.yaml", "-o", "d.csv").returncode == 0
    assert Path("d.csv").read_text(encoding="utf-8") == "'=1+1,x\n'@a,-1\nb,2\n"


def test_init_writes_a_starter_that_passes_both_ways_and_overwrites_nothing(project):
    assert project.fitgate("init").returncode == 0
    assert project.fitgate("run").returncode == 0
    assert "7 passed" in project.python("-m", "pytest").stdout
    workflow = Path(".github/workflows/fitgate.yml")
    assert {"run": "fitgate run"} in YAML(typ="safe").load(workflow)["jobs"]["fitgate"]["steps"]
    workflow.write_text("mine", encoding="utf-8")
    assert project.fitgate("init").returncode == 0
    assert workflow.read_text(encoding="utf-8") == "mine"


def test_the_schema_accepts_the_library_and_rejects_a_misspelling(project):
    schema = json.loads(project.fitgate("schema").stdout)
    jsonschema.Draft202012Validator.check_schema(schema)
    validator = jsonschema.Draft202012Validator(schema)
    for path in (Path(__file__).parents[2] / "scenarios").rglob("*.yaml"):
        validator.validate(YAML(typ="safe").load(path))
    assert not validator.is_valid({"data": {"generator": "linear", "nosie": {}}})
    assert not validator.is_valid({"checks": [{"agrees": ["rsme"]}]})
    parts = [schema, *schema["$defs"].values()]
    assert all(
        "description" in key for part in parts for key in part.get("properties", {}).values()
    )


def test_help_imports_no_numerical_library(project):
    done = project.python("-X", "importtime", "-m", "fitgate", "--help")
    assert "check" in done.stdout
    assert "numpy" not in done.stderr


def test_a_long_run_in_a_terminal_shows_a_bar(project):
    pty = pytest.importorskip("pty")
    project.write("slow.py", "import time\ndef fit(X, y):\n    time.sleep(0.01)\n    return [0, 1]")
    project.write("s.yaml", "data: {generator: linear, n: 9}\nchecks: [{always: coef.x > 0}]")
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "fitgate", "run", "s.yaml", "--subject", "slow.py:fit"]
    shown = b""
    with subprocess.Popen(command, stderr=theirs, env=os.environ | {"TERM": "xterm"}):
        os.close(theirs)
        with os.fdopen(ours, "rb", buffering=0) as terminal, suppress(OSError):
            while piece := terminal.read(4096):
                shown += piece
    assert b"of 1 checks" in shown
