"""The report as plain text: short when green, each finding in full when red."""

import os
import shutil
import sys
from pathlib import Path

lazy from rich.console import Console
lazy from rich.text import Text

from fitgate_reports.formats.grid import grids
from fitgate_reports.formats.remarks import accept_suggestion, remarks
from fitgate_reports.formats.text_table import text_table
from fitgate_reports.formats.wording import VERDICTS, describe_finding, tally
from fitgate_reports.results.findings import problems
from fitgate_reports.results.run import Run
from fitgate_reports.text import counted, printable, shorten

_MOST_FINDINGS = 25
_STYLES = {
    r"(?m)^(FAIL|FAILED|NOTHING JUDGED)(?=  )": "bold red",
    r"(?m)^(INCONCLUSIVE|INCOMPLETE|KNOWN|UNJUDGED|MOVED)(?=  )": "bold yellow",
    r"(?m)^(PASSED|FIXED)(?=  )": "bold green",
    r"(?m)^(SKIP|NOTE)(?=  )|^ {6}\| .*": "dim",
    r"(?m)^ {6}cause: \S+": "bold",
    r"(?m)(?<=^ {6}again: ).*": "cyan",
}


def print_report(report: Run, folder: Path | None) -> None:
    """Print to stdout. `folder` is where the report was written, if it was."""
    text = render(report, folder, shutil.get_terminal_size().columns)
    if sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
        _print_in_colour(text)
    else:
        print(text, flush=True)


def render(report: Run, folder: Path | None, width: int = 80) -> str:
    # The verdict comes last, where the eye lands in a terminal or a CI log.
    ending = [_verdict(report)]
    if folder is not None:
        ending.append(printable(f"report: {folder / 'report.html'}"))
    tables = [text_table(grid, width) for table in report.tables for grid in grids(table)]
    failures = [*_findings(report, folder), accept_suggestion(report)]
    return _paragraphs(*tables, _remarks(report), *failures, "\n".join(ending))


def explain(report: Run) -> str:
    """Why the report is not a pass, verdict first, as an exception's message."""
    failures = [*_findings(report, None), accept_suggestion(report)]
    return _paragraphs(_verdict(report), *failures, _remarks(report))


def _paragraphs(*paragraphs: str) -> str:
    return "\n\n".join(filter(None, paragraphs))


def _verdict(report: Run) -> str:
    time = f" in {report.seconds:.1f} s" if report.seconds else ""
    return f"{VERDICTS[report.verdict]}  {tally(report)}{time} (seed {report.seed})"


def _findings(report: Run, folder: Path | None) -> list[str]:
    findings = problems(report)
    paragraphs = [describe_finding(finding, folder) for finding in findings[:_MOST_FINDINGS]]
    if rest := findings[_MOST_FINDINGS:]:
        ids = shorten(printable(", ".join(finding.first.id for finding in rest)), 2000)
        paragraphs.append(f"… and {counted(len(rest), 'more finding')}: {ids}")
    return paragraphs


def _remarks(report: Run) -> str:
    return "\n".join(f"{label}  {line}" for label, line in remarks(report))


def _print_in_colour(plain: str) -> None:
    text = Text(plain)
    for pattern, style in _STYLES.items():
        text.highlight_regex(pattern, style)
    # Soft wrapping leaves the replay command on one line, to be copied.
    Console(soft_wrap=True).print(text)
