"""report.md, sized for a pull request comment."""

import os
import re
import sys
from pathlib import Path

from fitgate_reports.formats.grid import Grid, grids
from fitgate_reports.formats.names import SIGNATURE
from fitgate_reports.formats.remarks import accept_suggestion, remarks
from fitgate_reports.formats.wording import VERDICTS, describe_finding, tally
from fitgate_reports.results.findings import problems
from fitgate_reports.results.run import Run
from fitgate_reports.text import counted, printable, shorten

# GitHub refuses a comment of more than 65,536 characters. Counting bytes is the safe side.
_MOST_BYTES = 60_000
_MOST_FINDINGS = 10
_MOST_ROWS = 40
_MARKS = {"pass": "✅", "fail": "❌"}


def render(report: Run, folder: Path | None) -> str:
    findings = problems(report)
    blocks = [_fenced(describe_finding(each, folder)) for each in findings[:_MOST_FINDINGS]]
    if rest := findings[_MOST_FINDINGS:]:
        blocks.append(f"… and {counted(len(rest), 'more finding')}, in report.html.")
    if suggestion := accept_suggestion(report):
        blocks.append(_fenced(suggestion))
    if lines := remarks(report):
        blocks.append(_fenced("\n".join(f"{label}  {line}" for label, line in lines)))
    blocks += [_table(grid) for table in report.tables for grid in grids(table)]
    return "\n\n".join(_within_limit([_heading(report), *blocks])) + "\n"


def add_to_job_summary(report: Run, folder: Path | None = None) -> None:
    """Append to the summary of the GitHub Actions job, if this is one."""
    if name := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            with Path(name).open("a", encoding="utf-8") as summary:
                summary.write(f"\n{render(report, folder)}")
        except OSError as error:
            # The run has been judged; a lost summary must not change its exit code.
            print(f"fitgate: cannot add to the job summary: {error}", file=sys.stderr)


def _heading(report: Run) -> str:
    title = f"{_code(report.title)}: " if report.title else ""
    return (
        f"<!-- {SIGNATURE} -->\n"
        f"## {_MARKS.get(report.verdict, '⚠️')} fitgate: {VERDICTS[report.verdict]}\n\n"
        f"{title}{tally(report)} (seed {report.seed})"
    )


def _table(grid: Grid) -> str:
    def row(texts: list[str]) -> str:
        return "| " + " | ".join(_code(text).replace("|", r"\|") for text in texts) + " |"

    lines = [f"### {_code(grid.title)}", "", row(grid.header), "|---" * len(grid.header) + "|"]
    lines += map(row, grid.rows[:_MOST_ROWS])
    if rest := grid.rows[_MOST_ROWS:]:
        lines += ["", f"… and {counted(len(rest), 'more row')}, in report.html."]
    for note in grid.notes:
        lines += ["", note.replace("*", r"\*")]
    return "\n".join(lines)


def _within_limit(blocks: list[str]) -> list[str]:
    """Leave out whole blocks, since a cut could leave a fence open."""
    kept, room = [], _MOST_BYTES
    for block in blocks:
        if (size := len(block.encode()) + 2) <= room:
            kept.append(block)
            room -= size
    if len(kept) < len(blocks):
        kept.append("Some of the report does not fit here. All of it is in report.html.")
    return kept


def _code(text: str) -> str:
    """Only in code does GitHub leave @mentions, #references, $maths$ and links alone."""
    text = shorten(printable(text), 200)
    fence = _fence(text, 1)
    padding = " " if "`" in text else ""
    return f"{fence}{padding}{text}{padding}{fence}" if text else ""


def _fenced(text: str) -> str:
    fence = _fence(text, 3)
    return f"{fence}text\n{text}\n{fence}"


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])
