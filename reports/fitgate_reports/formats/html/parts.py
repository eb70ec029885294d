"""The parts of the page that can be large, each left out once its share of the page is full."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from fitgate_reports.charts.chart import Chart
from fitgate_reports.charts.curves import check_curves, curves, performance_curves
from fitgate_reports.charts.draw import pictures
from fitgate_reports.charts.gauge import Gauge, gauge
from fitgate_reports.formats import wording
from fitgate_reports.formats.grid import Grid, ordinary_grid, performance_grid
from fitgate_reports.formats.html.templating import fill
from fitgate_reports.results import performance
from fitgate_reports.results.counterexamples import replay_command
from fitgate_reports.results.records import CheckResult, Table

_BYTES_OF_DETAILS = 1_200_000
_BYTES_OF_CHARTS = 1_800_000
_MOST_GAUGES = 1000


@dataclass
class _Budget:
    bytes_left: int
    ran_out: bool = False

    def spend(self, make: Callable[[], str]) -> str:
        if self.bytes_left <= 0:
            self.ran_out = True
            return ""
        made = make()
        self.bytes_left -= len(made.encode())
        return made


class Parts:
    """Ask for what matters most first."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._details = _Budget(_BYTES_OF_DETAILS)
        self._charts = _Budget(_BYTES_OF_CHARTS)
        self._gauges = 0

    @property
    def trimmed(self) -> bool:
        return self._details.ran_out or self._charts.ran_out

    def explanation(self, result: CheckResult) -> str:
        details = self._details.spend(lambda: self._facts(result)) if _has_details(result) else ""
        charts = self._draw(lambda: pictures(result)) if result.evidence else ""
        return details + charts

    def gauge(self, result: CheckResult) -> Gauge | None:
        self._gauges += 1
        return gauge(result) if self._gauges <= _MOST_GAUGES else None

    def sweep_charts(self, name: str, cells: list[CheckResult]) -> str:
        return self._draw(lambda: check_curves(name, cells))

    def tables(self, table: Table) -> list[tuple[Grid, str]]:
        """Each grid of figures, with its charts."""
        ordinary, by_term = performance.split(table)
        found = [self._performance(each) for each in by_term.values()]
        if ordinary.figures:
            found.insert(0, (ordinary_grid(ordinary), self._draw(lambda: curves(ordinary))))
        return found

    def _performance(self, table: Table) -> tuple[Grid, str]:
        return performance_grid(table), self._draw(lambda: performance_curves(table))

    def _draw(self, make: Callable[[], list[Chart]]) -> str:
        return self._charts.spend(
            lambda: fill("charts.html", charts=charts) if (charts := make()) else ""
        )

    def _facts(self, result: CheckResult) -> str:
        saved = self._folder if result.counterexample else None
        again = replay_command(result.id, saved) if saved else None
        return fill("explanation.html", result=result, again=again, wording=wording)


def _has_details(result: CheckResult) -> bool:
    parts = (result.details, result.comparisons, result.counterexample, result.judged)
    return any(parts) or bool(wording.diagnosis(result))
