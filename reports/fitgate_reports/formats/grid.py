"""Lay a table's figures out with a row per cell and a column per expression."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from fitgate_reports.results import performance
from fitgate_reports.results.records import Figure, Table
from fitgate_reports.text import counted, estimate, levels, setting, with_error

_DERIVED = "*"


@dataclass(frozen=True)
class Grid:
    title: str
    header: list[str]
    rows: list[list[str]]
    key_count: int
    """How many columns, from the left, name the cell."""
    notes: list[str]
    """Sentences that say what the brackets and marks mean."""


def grids(table: Table) -> list[Grid]:
    """One for the ordinary figures, if there are any, and one for each `performance` term."""
    ordinary, by_term = performance.split(table)
    first = [ordinary_grid(ordinary)] if ordinary.figures else []
    return first + [performance_grid(each) for each in by_term.values()]


def ordinary_grid(table: Table) -> Grid:
    level = levels(figure.level for figure in table.figures if figure.interval)
    note = level and f"Brackets hold {level} confidence intervals."
    return _lay_out(table, lambda figure: estimate(figure.value, figure.interval), note)


def performance_grid(table: Table) -> Grid:
    note = "Parentheses hold Monte Carlo standard errors."
    counts = {figure.replicates for figure in table.figures}
    if len(counts) == 1:
        # The table is wide enough without a column that says the same in every row.
        note += f" Each row has {counted(counts.pop(), 'replicate')}."
        table = Table(table.title, tuple(replace(each, replicates=0) for each in table.figures))
    return _lay_out(table, lambda figure: with_error(figure.value, figure.mcse), note)


def _lay_out(table: Table, spell: Callable[[Figure], str], note: str) -> Grid:
    def shown(figure: Figure | None) -> str:
        if figure is None:
            return ""
        return spell(figure) + (_DERIVED if figure.derived else "")

    keys, expressions = table.swept_keys, _columns(table)
    cells: dict[tuple[str, ...], dict[str, Figure]] = {}
    for figure in table.figures:
        settings = tuple(setting(figure.cell.get(key, "")) for key in keys)
        cells.setdefault(settings, {})[figure.expression] = figure
    random = any(figure.replicates > 1 for figure in table.figures)
    rows = [
        [*settings, *(shown(figures.get(each)) for each in expressions)]
        + ([f"{max(figure.replicates for figure in figures.values()):,}"] if random else [])
        for settings, figures in cells.items()
    ]
    header = [*keys, *expressions] + (["replicates"] if random else [])
    return Grid(table.title, header, rows, len(keys), list(_notes(table, note)))


def _columns(table: Table) -> list[str]:
    """In the order given, but with each model's `failed` rate after that model's last figure."""
    columns: list[str] = []
    for figure in {figure.expression: figure for figure in table.figures}.values():
        model, measure = performance.model_and_measure(figure)
        own = [at for at, name in enumerate(columns) if f"{model}." in name]
        is_rate = model and own and measure == performance.FAILED
        columns.insert(own[-1] + 1 if is_rate else len(columns), figure.expression)
    return columns


def _notes(table: Table, first: str) -> Iterator[str]:
    if first:
        yield first
    if any(figure.derived for figure in table.figures):
        yield f"{_DERIVED} The subject did not return this; it is derived from what it did return."
    if any(performance.model_and_measure(each)[1] == performance.FAILED for each in table.figures):
        yield "A model's other figures leave out the replicates on which it failed."
