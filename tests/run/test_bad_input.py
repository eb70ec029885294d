"""Bad input names its file, line and cause, and no run is green without judging something."""

import pytest

import fitgate
import subjects

DATA = "data: {generator: linear, n: 20}\n"
CHECK = "checks:\n  - always: r2 >= 0\n"
SWEPT = DATA + "sweep: {n: [10, 20]}\nchecks:\n"
BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{i}: &a{i} [{', '.join([f'*a{i - 1}'] * 9)}]\n" for i in range(1, 12)
)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (DATA + "chekcs: []", 2, "did you mean 'checks'"),
        ("data:\n  generator: linear\n  n: 20\n  nosie: {}\n" + CHECK, 4, "did you mean 'noise'"),
        (DATA + CHECK + "seed: 1\nseed: 2", 5, "duplicate key 'seed'"),
        ("data:\n  generator: linear\n  n: 20\n  r2: 1.5\n" + CHECK, 4, "less than or equal to 1"),
        (
            "data:\n  generator: linear\n  n: 9\n  coef: [1, 1, 1]\n  predictors:\n"
            "    correlation: -0.9\n" + CHECK,
            6,
            "not positive definite",
        ),
        ("model: y ~ x\ndata:\n  generator: file\n  path: no.csv\n" + CHECK, 4, "no.csv"),
        (DATA + "model: y ~ z\n" + CHECK, 2, "unknown column 'z'"),
        (DATA + "checks:\n  - expect: rsme\n    above: 0", 3, "did you mean 'rmse'"),
        (DATA + "checks:\n  - expect: coef.z\n    above: 0", 3, "unknown term 'z'"),
        (DATA + "checks:\n  - expect: r2", 3, "needs one range"),
        (DATA + "checks:\n  - expect: r2\n    between: [1, 0]", 4, "no value lies"),
        (DATA + "checks:\n  - expect: r2\n    below: inf", 4, "judges nothing"),
        (DATA + "checks:\n  - expect: r2\n    above: log(-1)", 4, "not a number"),
        (DATA + "checks:\n  - expect: sd(r2) / rmse\n    above: 0", 3, "must be inside one"),
        (DATA + "checks:\n  - always: r2", 3, "not a condition"),
        (DATA + "checks:\n  - always: 1 < 2", 3, "nothing of the data"),
        (DATA + "checks:\n  - {expect: 0.5, above: 0}", 3, "nothing of the data"),
        (DATA + "show: [quantile(r2, 0.9)]", 2, "in quotes"),
        (DATA, 1, "no checks"),
        (DATA + CHECK + "  - always: r2 >= 0", 4, "give one a name"),
        (SWEPT + "  - always: r2 >= 0\n    where: {n: 15}", 5, "no cell has n = 15"),
        (SWEPT + "  - {trend: r2, over: n, is: increasing, where: {n: 10}}", 4, "two values"),
        (SWEPT + "  - {trend: r2, over: n, is: flat}", 4, "needs within"),
        (DATA + "sweep:\n  n:\n    - 10\n    - many\n" + CHECK, 5, "integer"),
        (DATA + "params: {r2: 1}\n" + CHECK, 2, "already has a meaning"),
        (DATA + "model: {subject: no.py:fit}\n" + CHECK, 2, "no file"),
        (DATA + "checks:\n  - {agrees: all, with: fitgate}", 3, "itself"),
        ("data:\n\tgenerator: linear", 2, "not tabs"),
        (BOMB, 7, "counting what aliases stand for"),
        ("a: " + "[" * 50 + "]" * 50, 1, "nest at most"),
        ("data: {generator: linear, n: 40000000, coef: [1, 1]}\n" + CHECK, 1, "rows × columns"),
        (
            DATA + f"sweep: {{n: {[*range(5, 200)]}, intercept: {[*range(99)]}}}\n" + CHECK,
            2,
            "cells",
        ),
        (DATA + "checks:\n  - always: r2 > " + "1+" * 3000 + "1", 3, "at most 5000 characters"),
    ],
    ids=lambda value: value[-30:] if isinstance(value, str) else None,
)
def test_a_mistake_is_named_with_its_place(project, text, line, cause):
    path = project.write("s.yaml", text)
    with pytest.raises(fitgate.InputError) as caught:
        fitgate.run(path)
    assert str(caught.value).startswith(f"{path}, line {line}: ")
    assert cause in str(caught.value)


@pytest.mark.parametrize(
    "text",
    [
        DATA + "checks:\n  - always: __import__('pathlib').Path('ran').touch() == 1",
        DATA + "checks:\n  - always: open('ran', 'w') == 1",
        DATA + "model: y ~ I(open('ran', 'w').write('x'))\n" + CHECK,
        DATA + "model: y ~ {open('ran', 'w')}\n" + CHECK,
        "data: {generator: columns, n: 3, columns: {x: \"open('ran', 'w')\"}}\nshow: data_mean.x",
        DATA + "name: !!python/object/apply:builtins.open [ran, w]\n" + CHECK,
    ],
)
def test_a_scenario_that_names_no_code_runs_none(project, text):
    with pytest.raises(fitgate.InputError):
        fitgate.run(project.write("s.yaml", text))
    assert not (project.folder / "ran").exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"keep": "nothing like it"}, "matches no check"),
        ({"keep": ["always", "nothing like it"]}, "matches no check"),
        ({"skip": "always"}, "leave no check"),
        ({"subject": subjects.r2, "kind": "rmse"}, "no check uses --subject"),
        ({"subject": subjects.line}, "try --as line"),
        ({"subject": subjects.r2}, "try --as r2"),
        ({"kind": "r2"}, "there is none"),
        ({"set": {"nn": 5}}, "did you mean 'n'"),
        ({"jobs": 0}, "1 or more"),
        ({"rtol": 2}, "below 1"),
    ],
)
def test_an_option_that_would_judge_nothing_is_refused(project, options, cause):
    with pytest.raises(fitgate.InputError, match=cause):
        fitgate.run(project.write("s.yaml", DATA + CHECK + "show: r2"), **options)


def test_an_empty_folder_and_a_foreign_baseline_are_refused(project):
    with pytest.raises(fitgate.InputError, match=r"no \.yaml"):
        fitgate.run(project.folder)
    fitgate.run(project.write("other.yaml", DATA + CHECK)).write("old")
    with pytest.raises(fitgate.InputError, match="another suite"):
        fitgate.run(project.write("s.yaml", DATA + CHECK), baseline="old/report.json")


def test_the_command_line_exits_2_and_takes_the_old_green_report_away(project):
    project.write("scenarios/s.yaml", DATA + CHECK)
    assert project.fitgate("run").returncode == 0
    project.write("scenarios/t.yaml", DATA + "chekcs: []")
    done = project.fitgate("run")
    assert done.returncode == 2
    assert "t.yaml, line 2" in done.stderr
    assert "Traceback" not in done.stderr
    assert not list((project.folder / "fitgate-report").glob("report.*"))
