"""report.html, and the same page for a notebook."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from fitgate_reports.charts.chart import Chart
from fitgate_reports.charts.draw import curves, draw
from fitgate_reports.charts.gauge import gauge
from fitgate_reports.formats import wording
from fitgate_reports.formats.grid import lay_out
from fitgate_reports.formats.templating import asset, fill, whole_page
from fitgate_reports.results.counterexamples import replay_command
from fitgate_reports.results.findings import problems, standing
from fitgate_reports.results.records import CheckResult
from fitgate_reports.results.run import Run

# A shape as well as a colour, for readers who cannot tell red from green.
_SYMBOLS = {"fail": "✕", "inconclusive": "?", "known": "!", "pass": "✓", "skip": "–"}
_MOST_CARDS = 20
_MOST_REMARKS = 200
_ROOM_FOR_WORDS = 1_200_000
_ROOM_FOR_PICTURES = 1_800_000


def render(report: Run, folder: Path) -> str:
    title = " · ".join(filter(None, [wording.VERDICTS[report.verdict], report.title, "fitgate"]))
    return whole_page(title, _body(report, folder, notebook=False), asset("filter.js"))


def render_for_notebook(report: Run) -> str:
    """A fragment with no script, whose styles all apply inside it alone."""
    return f"<style>{asset('style.css')}</style>{_body(report, None, notebook=True)}"


@dataclass
class _Room:
    """Bounds the size of the page. The worst results ask first."""

    left: int
    ran_out: bool = False

    def take(self, make: Callable[[], str]) -> str:
        if self.left <= 0:
            self.ran_out = True
            return ""
        made = make()
        self.left -= len(made.encode())
        return made


class _Explainer:
    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self.words = _Room(_ROOM_FOR_WORDS)
        self.pictures = _Room(_ROOM_FOR_PICTURES)

    def explain(self, result: CheckResult) -> str:
        words = self.words.take(lambda: self._words(result)) if _has_more_to_say(result) else ""
        charts = self.charts(map(draw, result.evidence)) if result.evidence else ""
        return words + charts

    def charts(self, charts: Iterable[Chart]) -> str:
        return self.pictures.take(lambda: fill("charts.html", charts=list(charts)))

    def _words(self, result: CheckResult) -> str:
        saved = self.folder if result.counterexample else None
        again = replay_command(result.id, saved) if saved else None
        return fill("explanation.html", result=result, again=again, wording=wording)


def _has_more_to_say(result: CheckResult) -> bool:
    parts = (result.details, result.comparisons, result.counterexample, result.judged)
    return any(parts) or bool(wording.diagnosis(result))


def _body(report: Run, folder: Path | None, notebook: bool) -> str:
    explainer = _Explainer(folder)
    findings = problems(report)
    cards = [(finding, explainer.explain(finding.first)) for finding in findings[:_MOST_CARDS]]
    tables = [
        (lay_out(table), explainer.charts(charts) if (charts := curves(table)) else "")
        for table in report.tables
        if table.figures
    ]
    worst_first = sorted(report.checks, key=lambda check: list(_SYMBOLS).index(standing(check)))
    rows = [(check, explainer.explain(check)) for check in worst_first]
    return fill(
        "report.html",
        report=report,
        notebook=notebook,
        cards=cards,
        more_findings=len(findings) - len(cards),
        remarks=wording.remarks(report, _MOST_REMARKS),
        tables=tables,
        rows=rows,
        tally=Counter(map(standing, worst_first)),
        trimmed=explainer.words.ran_out or explainer.pictures.ran_out,
        symbols=_SYMBOLS,
        standing=standing,
        gauge=gauge,
        wording=wording,
    )
