"""What a reader should see besides the failures: known ones, skips, changes and notes."""

from fitgate_reports.formats.wording import MOST_LISTED, capped, first_few, fitted_line, with_level
from fitgate_reports.results.findings import Finding, others_wrong, with_standing
from fitgate_reports.results.records import Move
from fitgate_reports.results.run import Run
from fitgate_reports.text import digits_to_separate, number, printable_lines


def remarks(report: Run, most: int = MOST_LISTED) -> list[tuple[str, str]]:
    """A label and a line for all that does not fail the run but should be seen."""
    changes = report.changes
    by_label = {
        "KNOWN": [_known(finding) for finding in with_standing(report, "known")],
        "FIXED": list(changes.fixed) if changes else [],
        "UNJUDGED": [
            f"{check_id}   failed in the baseline, and that is no longer checked"
            for check_id in (changes.unjudged if changes else ())
        ],
        "MOVED": [_moved(move) for move in changes.moved] if changes else [],
        "SKIP": [f"{_ids(each)}   {each.first.message}" for each in with_standing(report, "skip")],
        "NOTE": [
            f"{who} is wrong where the subject is right: {first_few(ids)}"
            for who, ids in others_wrong(report).items()
        ],
    }
    listed = [(label, line) for label, lines in by_label.items() for line in capped(lines, most)]
    notes = [("NOTE", note) for note in dict.fromkeys(report.notes)]
    return [(label, fitted_line(line)) for label, line in listed + notes]


def accept_suggestion(report: Run) -> str:
    """The YAML that would make the failures known ones, ready to paste into a scenario."""
    if not report.suggested_accept:
        return ""
    heading = "To tolerate these failures, add this to a scenario and give your reasons:"
    return "\n".join([heading, *accept_lines(report)])


def accept_lines(report: Run) -> list[str]:
    lines = (line for entry in report.suggested_accept for line in printable_lines(entry))
    return ["accept:", *(f"  {line}" for line in lines)]


def _known(finding: Finding) -> str:
    first = finding.first
    line = f"{_ids(finding)}   {f'cause: {first.cause}' if first.cause else with_level(first)}"
    return f"{line}   because: {first.because}" if first.because else line


def _moved(move: Move) -> str:
    digits = digits_to_separate(move.before, move.after)
    return f"{move.id}   from {number(move.before, digits)} to {number(move.after, digits)}"


def _ids(finding: Finding) -> str:
    return first_few([result.id for result in (finding.first, *finding.others)])
