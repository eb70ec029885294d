"""Catch the rows that spreadsheets add below a table. As data they would dominate a fit."""

import re
from collections.abc import Sequence

import numpy as np

from fitgate_base.arrays import Floats
from fitgate_base.data.tables.header import Row
from fitgate_base.data.tables.spelling import is_number
from fitgate_base.errors import InputError

TAIL_ROWS = 4
"""How many of the last rows are checked for a label."""

_TOTAL = re.compile(
    r"((grand|sub|overall)[- ]?)?(total[es]?|totaal|sum|summe|gesamt)\s*(:|\(.*\))?", re.IGNORECASE
)
_MEAN = re.compile(r"(overall )?(mean|average|avg|mittelwert|moyenne|m[eé]dia)\W*", re.IGNORECASE)


def refuse_labelled_totals(tail: Sequence[Row], sample: Sequence[Row]) -> None:
    for row in tail:
        label = _label(row)
        others = (other for other in (*sample, *tail) if other.line != row.line)
        # A word that other rows have too is a level of a category.
        if _TOTAL.fullmatch(label) and label not in map(_label, others):
            problem = f"the row {label!r:.80} sums up the others and is not data; remove it"
            raise InputError(problem, line=row.line)


def refuse_computed_row(last: Row, columns: Sequence[Floats]) -> None:
    """Totals under any label or none, and means that are labelled so."""
    if not columns or len(columns[0]) < 3:
        return
    with np.errstate(all="ignore"):
        if _MEAN.fullmatch(_label(last)) and all(map(_ends_with_mean, columns)):
            kind = "means"
        elif _too_many_for_chance(last, columns) and all(map(_ends_with_sum, columns)):
            kind = "totals"
        else:
            return
    problem = f"this row holds the {kind} of the rows above and is not data; remove it"
    raise InputError(problem, line=last.line)


def _label(row: Row) -> str:
    return next((cell.strip() for cell in row.cells if cell.strip()), "")


def _too_many_for_chance(last: Row, columns: Sequence[Floats]) -> bool:
    all_numbers = all(is_number(cell.strip()) for cell in last.cells)
    return len(columns) > 1 and len(columns[0]) >= (10 if all_numbers else 6)


def _ends_with_sum(values: Floats) -> bool:
    return bool(abs(np.nansum(values[:-1]) - values[-1]) < 1e-6 * abs(values[-1]))


def _ends_with_mean(values: Floats) -> bool:
    above = values[:-1][~np.isnan(values[:-1])]
    # Loosely, since a printed mean is rounded.
    return len(above) > 0 and bool(abs(above.mean() - values[-1]) <= 0.05 * above.std())
