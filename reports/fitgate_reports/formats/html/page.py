"""report.html, and the same page for a notebook."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from fitgate_reports.formats import wording
from fitgate_reports.formats.html.parts import Parts
from fitgate_reports.formats.html.probes import probed_subjects
from fitgate_reports.formats.html.sections import sections
from fitgate_reports.formats.html.sweeps import sweep_grid, swept_checks
from fitgate_reports.formats.html.templating import asset, fill, whole_page
from fitgate_reports.formats.remarks import accept_lines, remarks
from fitgate_reports.results.findings import standing, with_standing
from fitgate_reports.results.records import CheckResult
from fitgate_reports.results.run import Run

# Worst first. Each has a shape as well as a colour, for readers who cannot tell red from green.
_SYMBOLS = {"fail": "✕", "inconclusive": "?", "known": "!", "pass": "✓", "skip": "–", "shown": "="}
_MOST_REMARKS = 200


def render(report: Run, folder: Path) -> str:
    title = " · ".join(filter(None, [wording.VERDICTS[report.verdict], report.title, "fitgate"]))
    return whole_page(title, _body(report, folder, notebook=False), asset("page.js"))


def render_for_notebook(report: Run) -> str:
    """A fragment with no script, whose styles all apply inside it alone."""
    return f"<style>{asset('style.css')}</style>{_body(report, None, notebook=True)}"


def _worst_first(checks: Iterable[CheckResult]) -> list[CheckResult]:
    return sorted(checks, key=lambda check: list(_SYMBOLS).index(standing(check)))


def _body(report: Run, folder: Path | None, notebook: bool) -> str:
    parts, checks = Parts(folder), _worst_first(report.checks)
    # A failure in the last scenario must not lose its details to the passes before it.
    explained = {id(each): parts.explanation(each) for each in checks if standing(each) != "pass"}
    remarked = remarks(report, _MOST_REMARKS)
    return fill(
        "report.html",
        report=report,
        notebook=notebook,
        findings={key: with_standing(report, key) for key in ("fail", "inconclusive", "known")},
        fixed=report.changes.fixed if report.changes else (),
        remarks=[(label, line) for label, line in remarked if label not in ("KNOWN", "FIXED")],
        sections=sections(report),
        tally=Counter(map(standing, checks)),
        parts=parts,
        explanation=lambda check: explained.get(id(check)) or parts.explanation(check),
        symbols=_SYMBOLS,
        standing=standing,
        worst_first=_worst_first,
        probed_subjects=probed_subjects,
        swept_checks=swept_checks,
        sweep_grid=sweep_grid,
        wording=wording,
        accept_lines=accept_lines,
    )
