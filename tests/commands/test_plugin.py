"""The pytest plugin."""

import pytest
from junitparser import JUnitXml

import subjects

MIXED = """
    data: {generator: linear}
    sweep: {n: [10, 20]}
    checks:
      - {name: wrong, expect: coef.x, above: 2}
      - {name: right, expect: coef.x, below: 2}
"""


@pytest.mark.parametrize(
    ("options", "summary"),
    [
        ((), "2 failed, 2 passed"),
        (("-k", "right"), "2 passed, 2 deselected"),
        (("-x",), "1 failed"),
        (("-n", "2"), "2 failed, 2 passed"),
        (("a.fitgate.yaml::a/right[n=20]",), "1 passed"),
    ],
)
def test_each_check_is_a_test(project, options, summary):
    project.write("a.fitgate.yaml", MIXED)
    project.write("not_ours.yaml", MIXED)
    done = project.python("-m", "pytest", "--junitxml=out.xml", *options)
    assert f" {summary} in " in done.stdout
    assert next(iter(JUnitXml.fromfile("out.xml"))).failures == int(summary[0]) * (
        "failed" in summary
    )
    if "failed" in summary:
        assert "expected above 2" in done.stdout


@pytest.mark.parametrize(
    ("text", "seen"),
    [
        ("chekcs: []", "line 2: unknown key"),
        ("replicates: 300\nchecks: [{expect: coef.x, above: 1}]", "INCONCLUSIVE"),
        (
            f"model: {{subject: '{subjects.__file__}:right'}}\nchecks: [{{agrees: se}}]",
            "does not return se",
        ),
    ],
)
def test_what_is_not_a_pass_is_not_green(project, text, seen):
    project.write("a.fitgate.yaml", "data: {generator: linear, n: 9}\n" + text)
    done = project.python("-m", "pytest")
    assert done.returncode in (1, 2)
    assert seen in done.stdout


def test_a_run_that_does_not_use_it_imports_nothing_heavy(project):
    project.write("test_plain.py", "import sys\ndef test(): assert 'pydantic' not in sys.modules")
    done = project.python("-m", "pytest")
    assert "fitgate" in done.stdout
    assert done.returncode == 0
