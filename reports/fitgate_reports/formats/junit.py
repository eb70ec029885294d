"""junit.xml, in the form that Jenkins and GitLab read."""

from collections import defaultdict
from pathlib import Path
from xml.etree.ElementTree import Comment, Element, SubElement, indent, tostring

from fitgate_reports.formats.names import SIGNATURE
from fitgate_reports.formats.wording import VERDICTS, describe, tally
from fitgate_reports.results.findings import standing
from fitgate_reports.results.records import CheckResult
from fitgate_reports.results.run import Run
from fitgate_reports.text import printable

# JUnit has no third outcome, and readers show a skip as green: so no verdict is an error.
_TAGS = {"fail": "failure", "inconclusive": "error", "known": "skipped", "skip": "skipped"}
_PREFIXES = {"inconclusive": "inconclusive: ", "known": "known failure: "}
_COUNTED = {
    "tests": "testcase",
    "failures": "failure",
    "errors": "error",
    "skipped": "skipped",
}


def render(report: Run, folder: Path) -> str:
    cases: defaultdict[str, list[Element]] = defaultdict(list)
    for check in report.checks:
        suite = printable(check.scenario or check.id.partition("/")[0])
        cases[suite].append(_case(check, suite, folder))
    if not report.complete or report.verdict == "empty" or not cases:
        cases["fitgate"].append(_whole_run(report))
    root = Element("testsuites", name="fitgate", time=f"{report.seconds:.3f}")
    for name, members in cases.items():
        element = SubElement(root, "testsuite", name=name, time="0")
        element.extend(members)
        _count(element)
    _count(root)
    # The schema of Jenkins's xUnit plugin allows this count on each suite, but not on the root.
    del root.attrib["skipped"]
    indent(root)
    parts = (tostring(part, encoding="unicode") for part in (Comment(f" {SIGNATURE} "), root))
    return "\n".join(['<?xml version="1.0" encoding="utf-8"?>', *parts, ""])


def _case(check: CheckResult, suite: str, folder: Path) -> Element:
    case = Element("testcase", classname=suite, name=printable(check.id), time="0")
    state = standing(check)
    if tag := _TAGS.get(state):
        outcome = SubElement(case, tag, message=_PREFIXES.get(state, "") + printable(check.message))
        if tag != "skipped":
            outcome.set("type", printable(check.cause or state))
        outcome.text = describe(check, folder)
    else:
        SubElement(case, "system-out").text = describe(check, folder)
    return case


def _whole_run(report: Run) -> Element:
    """A case for what no check can say. Jenkins also refuses a file that has no cases."""
    case = Element("testcase", classname="fitgate", name="the run", time="0")
    if report.verdict != "pass":
        message = f"{VERDICTS[report.verdict]}: {tally(report)}"
        kind = "empty" if report.complete else "incomplete"
        SubElement(case, "error", message=message, type=kind).text = message
    return case


def _count(element: Element) -> None:
    for attribute, tag in _COUNTED.items():
        element.set(attribute, str(sum(1 for _ in element.iter(tag))))
