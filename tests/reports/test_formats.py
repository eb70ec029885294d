import json
import math
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from junitparser import Error, Failure, JUnitXml, Skipped
from markdown_it import MarkdownIt

from fitgate_reports.formats import markdown
from fitgate_reports.results.records import Figure, Table
from fitgate_reports.text import printable
from reports.samples import HOSTILE, check, failure, green, hostile, red, report


def saved_json(run, folder):
    run.write(folder)
    return json.loads((folder / "report.json").read_bytes(), parse_constant=pytest.fail)


def saved_cases(run, folder):
    run.write(folder)
    suites = JUnitXml.fromfile(str(folder / "junit.xml"))
    return suites, {case.name: case for suite in suites for case in suite}


def test_json_has_the_published_fields(tmp_path):
    saved = saved_json(red(), tmp_path)
    assert (saved["format"], saved["verdict"], saved["seed"]) == (1, "fail", 1)
    assert saved["environment"]["numpy"] == "2.4.6"
    assert saved["counts"] == {"pass": 4, "fail": 4, "inconclusive": 1, "skip": 1}
    published = {
        "id": "noise/expect r2[variance=10]",
        "kind": "expect",
        "status": "pass",
        "cell": {"variance": 10},
        "value": 0.9471,
        "interval": [0.9422, 0.952],
        "replicates": 4000,
        "message": "r2 is 0.9471, between 0.93 and 0.96",
        "cause": None,
        "counterexample": None,
    }
    assert saved["checks"][1].items() >= published.items()
    example = tmp_path / saved["checks"][5]["counterexample"]
    assert json.loads(example.read_bytes()) == failure().counterexample.document


def test_json_is_strict_and_says_what_a_null_was(tmp_path):
    odd = check(value=-math.inf, allowed=(0, math.inf), cell={"n": np.int64(3), "b": np.ones(1)})
    saved = saved_json(report(odd), tmp_path)["checks"][0]
    assert (saved["value"], saved["non_finite"]) == (None, {"value": "-inf"})
    assert (saved["allowed"], saved["cell"]) == ([0, None], {"n": 3, "b": [1.0]})


def test_json_keeps_hostile_names_exactly(tmp_path):
    assert [each["message"] for each in saved_json(hostile(), tmp_path)["checks"]] == HOSTILE


def test_junit_outcomes_and_counts(tmp_path):
    run = replace(red(), checks=(*red().checks, failure("old/one", known=True)))
    suites, cases = saved_cases(run, tmp_path)
    assert (suites.tests, suites.failures, suites.errors, suites.skipped) == (11, 4, 1, 2)
    assert cases["noise/power"].is_passed
    assert cases["noise/power"].classname == "noise"
    kinds = {"offset/timestamps": Failure, "coverage/bias": Error, "old/one": Skipped}
    assert {name: type(cases[name].result[0]) for name in kinds} == kinds
    assert "again: fitgate replay" in cases["offset/timestamps"].result[0].text


@pytest.mark.parametrize(
    "run", [report(check(), complete=False), report(check(status="skip")), report()]
)
def test_junit_is_not_green_for_a_run_that_was_cut_short_or_judged_nothing(tmp_path, run):
    assert saved_cases(run, tmp_path)[0].errors == 1


def test_junit_has_only_the_attributes_that_jenkins_allows(tmp_path):
    """As listed in junit-10.xsd, of Jenkins's xUnit plugin."""
    counts = {"name", "time", "tests", "failures", "errors"}
    allowed = {"testsuites": counts, "testsuite": counts | {"skipped"}, "system-out": set()}
    allowed |= {tag: {"type", "message"} for tag in ("failure", "error", "skipped")}
    allowed["testcase"] = {"name", "time", "classname"}
    red().write(tmp_path)
    for element in ElementTree.parse(tmp_path / "junit.xml").iter():
        assert element.attrib.keys() <= allowed[element.tag]


def test_junit_of_a_run_that_only_shows_has_a_case(tmp_path):
    _, cases = saved_cases(report(tables=green().tables), tmp_path)
    assert [case.is_passed for case in cases.values()] == [True]


def test_junit_keeps_hostile_names_as_text(tmp_path):
    _, cases = saved_cases(hostile(), tmp_path)
    assert [case.result[0].message for case in cases.values()] == list(map(printable, HOSTILE))


def test_markdown_holds_hostile_names_only_as_code():
    tokens = MarkdownIt("commonmark").enable("table").parse(markdown.render(hostile(), None))
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} == {"text", "code_inline"}
    assert sum(token.type == "html_block" for token in tokens) == 1
    assert sum(token.type == "td_open" for token in tokens) == 4 * len(HOSTILE)
    code = [child.content for child in inline if child.type == "code_inline"]
    for name in map(printable, HOSTILE):
        assert code.count(name) == 4
        assert not any(name in child.content for child in inline if child.type == "text")


def test_markdown_fits_a_pull_request_comment():
    failures = (failure(f"s/{n}", cause=None, details=("é" * 400 + "\n") * 99) for n in range(300))
    table = Table("t", tuple(Figure({"n": n}, "r2", n) for n in range(5000)))
    text = markdown.render(report(*failures, tables=(table,)), None)
    assert len(text.encode()) < 65_536
    assert "FAIL  s/0" in text
    assert "does not fit" in text
    assert text.count("```") % 2 == 0


def test_job_summary_is_appended_to(tmp_path, monkeypatch):
    summary = tmp_path / "summary.md"
    summary.write_text("earlier step")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary))
    markdown.add_to_job_summary(red())
    text = summary.read_text(encoding="utf-8")
    assert text.startswith("earlier step\n")
    assert "fitgate: FAILED" in text


def test_an_unwritable_job_summary_only_warns(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path))
    markdown.add_to_job_summary(green())
    assert "cannot add to the job summary" in capsys.readouterr().err
