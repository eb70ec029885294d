"""--save and --resume, and a subject that hangs."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import fitgate
from fitgate.simulation.runner import checkpoint

STUDY = {
    "data": {"generator": "linear", "coef": [0.4]},
    "sweep": {"n": [10, 20, 30]},
    "models": {"ols": "y ~ x", "robust": {"formula": "y ~ x", "cov": "HC0"}},
    "checks": [
        {"expect": "ols.covers.x", "between": [0.9, 0.99]},
        {"expect": "median(ols.r2, given=ols.p.x < 0.5)", "below": 0.1},
        {"trend": "sd(ols.coef.x)", "over": "n", "is": "decreasing"},
        {"always": "ols.r2 < 0.5"},
    ],
    "show": [{"performance": "x"}],
    "max_replicates": 3000,
}


def read(path):
    if path.suffix == ".parquet":
        return pd.read_parquet(path)
    return pd.read_csv(path)


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "all.csv"
    return fitgate.run(STUDY, jobs=1, save=path), read(path)


def test_the_saved_values_are_those_that_the_verdicts_used(unbroken):
    report, saved = unbroken
    assert list(saved.columns[:4]) == ["scenario", "n", "replicate", "ols.covers.x"]
    assert saved.notna().all(axis=None)
    assert saved["replicate"].tolist() == [*range(3000)] * 3
    for check in report.checks[:3]:
        used = saved[(saved["n"] == check.cell["n"]) & (saved["replicate"] < check.replicates)]
        assert used["ols.covers.x"].mean() == pytest.approx(check.value, rel=1e-14)
    assert report.checks == fitgate.run(STUDY, jobs=1).checks


def test_performance_follows_the_published_formulas(unbroken):
    report, saved = unbroken
    figures = report.tables[0].figures
    assert len(figures) == 36
    for figure in figures:
        model, label = figure.expression.split(".")
        rows = saved[saved["n"] == figure.cell["n"]]
        names = "coef", "se", "p", "ci_low", "ci_high"
        coef, se, p, low, high = (rows[f"{model}.{name}.x"] for name in names)
        n, squares = len(rows), (coef - 0.4) ** 2
        model_se, rmse = np.sqrt(np.mean(se**2)), np.sqrt(squares.mean())
        covered, rejected = np.mean((low <= 0.4) & (high >= 0.4)), np.mean(p < 0.05)
        expected = {
            "bias": (coef.mean() - 0.4, coef.std() / np.sqrt(n)),
            "empirical_se": (coef.std(), coef.std() / np.sqrt(2 * (n - 1))),
            "model_se": (model_se, np.sqrt((se**2).var() / (4 * n * model_se**2))),
            "rmse": (rmse, np.sqrt(squares.var() / n) / (2 * rmse)),
            "coverage": (covered, np.sqrt(covered * (1 - covered) / n)),
            "rejection": (rejected, np.sqrt(rejected * (1 - rejected) / n)),
        }
        assert (figure.value, figure.mcse) == pytest.approx(expected[label], rel=1e-7)


@pytest.mark.parametrize(("suffix", "name"), [(".csv", "'=1+1"), (".parquet", "=1+1")])
def test_text_stays_text_and_no_column_is_lost(tmp_path, suffix, name):
    cells = [{"r2": 0.5}, {"r2": 0.25, "noise.distribution": "t"}]
    data = {"generator": "linear", "n": 9}
    scenario = {"name": "=1+1", "data": data, "sweep": cells, "show": ["r2"], "replicates": 2}
    fitgate.run(scenario, jobs=1, save=(path := tmp_path / "new" / f"a{suffix}"))
    saved = read(path)
    assert list(saved) == ["scenario", "cell.r2", "noise.distribution", "replicate", "r2"]
    assert saved.iloc[3, :4].tolist() == [name, 0.25, "t", 1]


@pytest.mark.parametrize(("name", "words"), [("a.txt", "csv or"), ("d.csv", "overwrite")])
def test_a_bad_place_to_save_is_refused(project, name, words):
    project.write("d.csv", "x,y\n1,2\n2,5\n3,5\n")
    scenario = {"data": {"generator": "file", "path": "d.csv"}, "model": "y ~ x", "show": ["r2"]}
    with pytest.raises(fitgate.InputError, match=words):
        fitgate.run(scenario, save=name)


def interrupted(scenario, steps, **options):
    seen = []

    def progress(share, words):
        seen.append(words)
        if len(seen) == steps:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as raised:
        fitgate.run(scenario, jobs=1, progress=progress, **options)
    return raised.value.report


@pytest.mark.parametrize("seconds", [0, 1e9], ids=["often", "never"])
@pytest.mark.parametrize("steps", [2, 7, 12])
def test_a_resumed_run_equals_an_unbroken_one(unbroken, tmp_path, monkeypatch, steps, seconds):
    monkeypatch.setattr(checkpoint, "_SECONDS_BETWEEN", seconds)
    monkeypatch.setattr(checkpoint, "_MOST_OF_THE_TIME", 1e9)
    options = {"checkpoint": tmp_path, "save": tmp_path / "a.parquet", "resume": True}
    for _ in range(2):
        assert not interrupted(STUDY, steps, **options).complete
    report = fitgate.run(STUDY, jobs=1, **options)
    assert replace(report, seconds=0) == replace(unbroken[0], seconds=0)
    pd.testing.assert_frame_equal(read(options["save"]), unbroken[1])
    assert [path.name for path in tmp_path.iterdir()] == ["a.parquet"]


SUBJECT = """
    import os, pathlib, time
    import numpy as np, psutil
    from helper import DEGREE

    def line(xs, ys):
        with open("calls", "a") as calls:
            print(len(xs), file=calls)
        if len(xs) == 30 and os.environ.get("KILL"):
            psutil.Process().parent().kill()
        if len(xs) > 30:
            time.sleep(600)
        return np.polyfit(xs, ys, DEGREE)
"""
SCENARIO = """
    data: {generator: linear}
    sweep: {n: [10, 20, 30]}
    model: {subject: mine.py:line, as: line}
    replicates: 100
    checks: [{expect: coef.x, above: 0}]
"""


@pytest.fixture
def mine(project):
    project.write("helper.py", "DEGREE = 1\n")
    project.write("mine.py", SUBJECT)
    return project.write("s.yaml", SCENARIO)


def test_after_a_kill_finished_cells_are_not_run_again(project, mine):
    command = "run", "s.yaml", "--jobs", 1, "--save", "a.csv"
    assert project.fitgate(*command, env={"KILL": "1"}).returncode not in (0, 1, 2, 3)
    calls = project.write("calls", "")
    assert project.fitgate(*command, "--resume").returncode == 0
    assert set(calls.read_text().split()) == {"30"}
    report = fitgate.run(mine, jobs=1, save="b.csv")
    assert [c["value"] for c in project.report()["checks"]] == [c.value for c in report.checks]
    assert (project.folder / "a.csv").read_text() == (project.folder / "b.csv").read_text()


def test_resuming_is_refused_once_an_input_has_changed(project, mine):
    def refused(words, **options):
        with pytest.raises(fitgate.InputError, match=f"cannot resume: .*{words}"):
            fitgate.run(mine, jobs=1, checkpoint="out", resume=True, **options)

    interrupted(mine, 1, checkpoint="out")
    refused("the seed", seed=1)
    refused("no --save", save="a.csv")
    project.write("mine.py", SUBJECT.replace("600", "500"))
    refused("mine.py has changed")
    project.write("helper.py", "DEGREE = +1\n")
    refused("helper.py has changed")
    project.write("s.yaml", SCENARIO.replace("above: 0", "above: 0.1"))
    refused("the scenario")


@pytest.mark.parametrize("value", ["{", '{"record": ["subprocess", "Popen", [["ls"]]]}'])
def test_a_damaged_checkpoint_is_refused(tmp_path, value):
    interrupted(STUDY, 8, checkpoint=tmp_path)
    with closing(sqlite3.connect(tmp_path / checkpoint.NAME)) as database, database:
        database.execute("update state set value = ? where kind = 'outcome'", [value])
    with pytest.raises(fitgate.InputError, match="damaged"):
        fitgate.run(STUDY, checkpoint=tmp_path, resume=True)


@pytest.mark.parametrize("jobs", [1, 2])
def test_one_timeout_is_enough(project, mine, jobs):
    scenario = {
        "data": {"generator": "linear"},
        "sweep": {"n": [10, *range(40, 50)]},
        "models": {"mine": {"subject": "mine.py:line", "as": "line"}, "ours": "y ~ x"},
        "checks": [{"always": "mine.r2 <= 1"}, {"always": "ours.r2 <= 1"}],
    }
    checks = fitgate.run(scenario, jobs=jobs, timeout=1).checks
    assert [check.status for check in checks] == ["pass", *["fail"] * 10, *["pass"] * 11]
    assert all("timed out" in check.message for check in checks[1:11])
    assert all("not run" in check.message and "n=40" in check.message for check in checks[2:11])
    calls = (project.folder / "calls").read_text().split()
    assert sum(int(n) > 30 for n in calls) <= 2 * jobs - 1
