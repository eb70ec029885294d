"""The sentences that all formats share."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from fitgate_reports.results.counterexamples import replay_command
from fitgate_reports.results.findings import (
    Finding,
    standing,
    without_cell,
)
from fitgate_reports.results.records import CheckResult, Comparison, Status
from fitgate_reports.results.run import Run
from fitgate_reports.text import (
    allowed_range,
    counted,
    digits_to_separate,
    number,
    percent,
    printable,
    printable_lines,
    shorten,
)

INDENT = " " * 6
VERDICTS = {
    "pass": "PASSED",
    "fail": "FAILED",
    "inconclusive": "INCONCLUSIVE",
    "incomplete": "INCOMPLETE",
    "empty": "NOTHING JUDGED",
}
STANDINGS = {
    "fail": "failed",
    "inconclusive": "inconclusive",
    "known": "known to fail",
    "pass": "passed",
    "skip": "skipped",
}

MOST_LISTED = 8
_MOST_NAMED = 3
_MOST_DETAIL_LINES = 40
_LONGEST_LINE = 1000


def counts(checks: Sequence[CheckResult]) -> str:
    """Such as "2 failed, 11 passed"."""
    seen = Counter(map(standing, checks))
    return ", ".join(f"{seen[key]:,} {words}" for key, words in STANDINGS.items() if seen[key])


def tally(report: Run) -> str:
    """The counts, and whatever was left out of them."""
    parts = [counts(report.checks) or "no checks"]
    if report.tables and not report.checks:
        parts.append(f"{counted(len(report.tables), 'table')} shown")
    if report.deselected:
        parts.append(f"{len(report.deselected):,} deselected")
    if not report.complete:
        parts.append("interrupted before the end")
    return ", ".join(parts)


def describe(result: CheckResult, folder: Path | None = None) -> str:
    """One result in full. `folder` is where its counterexample was written, if it was."""
    lines = [
        *diagnosis(result),
        *capped([_compared(each) for each in result.comparisons], MOST_LISTED),
        *(f"| {line}" for line in detail_lines(result)),
        *data_line(result),
    ]
    lines = [fitted_line(line) for line in lines]
    if result.counterexample and folder is not None:
        lines.append(printable(f"again: {replay_command(result.id, folder)}"))
    heading = f"{standing(result).upper()}  {_briefly(result)}"
    return "\n".join([heading, *(INDENT + line for line in lines)])


def describe_finding(finding: Finding, folder: Path | None) -> str:
    lines = [describe(finding.first, folder)]
    if finding.others:
        lines.append(f"{INDENT}{likewise(finding)}:")
        listed, rest = finding.others[:MOST_LISTED], finding.others[MOST_LISTED:]
        lines += [f"{INDENT}  {shorten(_briefly(other), 200)}" for other in listed]
        if rest:
            names = ", ".join(dict.fromkeys(map(without_cell, rest)))
            lines.append(f"{INDENT}  … and {len(rest):,} more: {fitted_line(names)}")
    return "\n".join(lines)


def likewise(finding: Finding) -> str:
    count = len(finding.others)
    if finding.first.cause:
        return f"same cause in {counted(count, 'more check')}"
    return f"likewise in {counted(count, 'more cell' if finding.first.cell else 'more check')}"


def diagnosis(result: CheckResult) -> list[str]:
    lines = []
    if result.cause:
        lines.append(f"cause: {result.cause}. {result.advice or ''}".rstrip())
    elif result.advice:
        lines.append(f"advice: {result.advice}")
    if result.because:
        lines.append(f"accepted because: {result.because}")
    if result.warnings:
        lines.append(warned(result))
    if result.derived:
        lines.append(f"derived from what the subject returned: {', '.join(result.derived)}")
    return lines


def warned(result: CheckResult) -> str:
    opening = "Wrong, but it warned" if result.status == Status.FAIL else "It warned"
    return f"{opening}: {first_few(result.warnings, '; ')}"


def about_estimate(result: CheckResult) -> list[str]:
    """Short phrases that say what a figure was held to, and how sure it is."""
    phrases = [f"allowed: {allowed_range(result.allowed)}"] if result.allowed else []
    if result.kind == "trend":
        phrases.insert(0, "the change at one step")
    if level := _level(result):
        phrases.append(level)
    if result.mcse:
        phrases.append(f"Monte Carlo SE {number(result.mcse, 2)}")
    if result.replicates > 1:
        phrases.append(counted(result.replicates, "replicate"))
    return phrases


def _level(result: CheckResult) -> str:
    if result.level is None or result.interval is None or result.interval[0] == result.interval[1]:
        return ""
    return f"{percent(result.level)} interval"


def data_line(result: CheckResult) -> list[str]:
    if not (example := result.counterexample):
        return []
    return [f"{'smallest data' if example.shrunk else 'data'}: {example.preview}"]


def detail_lines(result: CheckResult) -> list[str]:
    """The details, less the middle of long ones: a traceback's point is at its end."""
    lines = printable_lines(result.details) if result.details else []
    if len(lines) > _MOST_DETAIL_LINES:
        half = _MOST_DETAIL_LINES // 2
        lines[half:-half] = [f"… {counted(len(lines) - 2 * half, 'line')} left out …"]
    return [shorten(line, _LONGEST_LINE) for line in lines]


def answers(comparison: Comparison) -> list[tuple[str, str, str]]:
    """Who, their value, and how right it was."""
    digits = digits_to_separate(*comparison.values.values(), least=6)
    found = []
    for who, value in comparison.values.items():
        marks = ["wrong"] if who in comparison.wrong else []
        if who in comparison.digits:
            marks.append(f"{number(round(comparison.digits[who], 1))} digits right")
        found.append((who, number(value, digits), ", ".join(marks)))
    return found


def _briefly(result: CheckResult) -> str:
    return f"{fitted_line(result.id)}   {fitted_line(with_level(result))}"


def with_level(result: CheckResult) -> str:
    level = _level(result)
    return f"{result.message} ({level})" if level else result.message


def fitted_line(line: str) -> str:
    return shorten(printable(line), _LONGEST_LINE)


def _compared(comparison: Comparison) -> str:
    parts = (
        f"{who} {value} ({marks})" if marks else f"{who} {value}"
        for who, value, marks in answers(comparison)
    )
    return f"{comparison.quantity}:  {'   '.join(parts)}"


def first_few(names: Sequence[str], separator: str = ", ") -> str:
    rest = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return separator.join(names[:_MOST_NAMED]) + rest


def capped(lines: list[str], most: int) -> list[str]:
    if len(lines) <= most + 1:
        return lines
    return [*lines[:most], f"… and {len(lines) - most:,} more"]
