"""One check across the cells of a sweep, as a grid."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from fitgate_reports.results.findings import without_cell
from fitgate_reports.results.records import CheckResult
from fitgate_reports.text import cell_label, setting

_MOST_CELLS = 2500


@dataclass(frozen=True)
class SweepGrid:
    across: str
    """The key that has a column for each value."""
    columns: list[str]
    rows: dict[str, dict[str, CheckResult]]
    """By the settings of the other keys, and then by column."""


def swept_checks(checks: Iterable[CheckResult]) -> dict[str, list[CheckResult]]:
    """The results of each check that has several cells."""
    groups: defaultdict[str, list[CheckResult]] = defaultdict(list)
    for check in checks:
        if check.cell:
            groups[without_cell(check)].append(check)
    return {name: cells for name, cells in groups.items() if len(cells) > 1}


def sweep_grid(cells: list[CheckResult]) -> SweepGrid | None:
    """None unless two keys vary and the cells fill at least half of their grid."""
    shared = [key for key in cells[0].cell if all(key in each.cell for each in cells)]
    values = {key: list(dict.fromkeys(setting(each.cell[key]) for each in cells)) for key in shared}
    varying = [key for key in shared if len(values[key]) > 1]
    if len(varying) < 2:
        return None
    # A page scrolls down more easily than across.
    across = min(reversed(varying), key=lambda key: len(values[key]))
    rows: defaultdict[str, dict[str, CheckResult]] = defaultdict(dict)
    for each in cells:
        others = {key: value for key, value in each.cell.items() if key != across}
        rows[cell_label(others)][setting(each.cell[across])] = each
    if len(rows) * len(values[across]) > min(2 * len(cells), _MOST_CELLS):
        return None
    return SweepGrid(across, values[across], dict(rows))
