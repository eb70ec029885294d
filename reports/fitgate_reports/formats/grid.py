"""Lay a table's figures out with a row per cell and a column per expression."""

from dataclasses import dataclass

from fitgate_reports.results.records import Figure, Table
from fitgate_reports.text import estimate, setting


@dataclass(frozen=True)
class Grid:
    title: str
    header: list[str]
    rows: list[list[str]]
    key_count: int
    """How many columns, from the left, name the cell."""


def lay_out(table: Table) -> Grid:
    keys = table.swept_keys
    expressions = list(dict.fromkeys(figure.expression for figure in table.figures))
    cells: dict[tuple[str, ...], dict[str, Figure]] = {}
    for figure in table.figures:
        settings = tuple(setting(figure.cell.get(key, "")) for key in keys)
        cells.setdefault(settings, {})[figure.expression] = figure
    random = any(figure.replicates > 1 for figure in table.figures)
    rows = [
        [*settings, *(_shown(figures.get(each)) for each in expressions)]
        + ([f"{max(figure.replicates for figure in figures.values()):,}"] if random else [])
        for settings, figures in cells.items()
    ]
    header = [*keys, *expressions] + (["replicates"] if random else [])
    return Grid(table.title, header, rows, len(keys))


def _shown(figure: Figure | None) -> str:
    return estimate(figure.value, figure.interval) if figure else ""
