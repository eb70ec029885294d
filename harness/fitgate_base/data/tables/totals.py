"""Refuse rows of totals, means and SDs, which spreadsheets add and which would dominate a fit.

They are known by their arithmetic, not by their wording, which may be in any language.
"""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from fitgate_base.arrays import Floats, Ints
from fitgate_base.data.tables.chance import Values
from fitgate_base.errors import InputError

TAIL_ROWS = 20
"""How many of the last rows are kept as text, for their labels."""

_MOST_SUMMARY_ROWS = 8
_COLUMNS_COMPARED = 12
_ROWS_SEARCHED_FOR_SUBTOTALS = 10_000
_FEW_ROWS = 10
"""With fewer, the arithmetic alone is no proof, so the row must also have a label."""

# The chance of a match below which a row is refused.
_RARE = 1e-4
_RARE_IF_LABELLED = 1e-3
_RARE_IF_LABEL_STANDS_OUT = 0.07
_LONE_COLUMN = 20.0
"""Multiplies the chance, where no second column confirms a mean or an SD."""
_UNEXPLAINED_ROW = 10
"""Multiplies the chance, for a row such as `Max` among the summaries."""
_UNEXPLAINED_CELL = 100
"""Multiplies the chance, for a cell such as a rate in a row of totals."""


@dataclass(frozen=True)
class _Match:
    row: int
    what: str
    chance: float


@dataclass(frozen=True)
class _Table:
    """Searched from the top for summaries that follow their data. Reversed, it finds the rest."""

    columns: Sequence[Floats]
    lines: Ints
    text: Mapping[int, Sequence[str]]
    """The cells on the first and last lines."""

    def reversed(self) -> _Table:
        return _Table([column[::-1] for column in self.columns], self.lines[::-1], self.text)

    def closing_summaries(self) -> Iterator[_Match]:
        """Try each of the last rows as the first that is not data."""
        n = len(self.lines)
        first = max(n - _MOST_SUMMARY_ROWS, 2)
        data = [Values.of(column[:first]) for column in self.columns]
        for stop in range(first, n):
            matches = self._one_of_each(range(stop, n), data)
            if matches:
                chance = self._chance_of_all(matches) * _UNEXPLAINED_ROW ** (
                    n - stop - len(matches)
                )
                if chance < self._limit(matches[0].row, range(stop), n):
                    yield matches[0]
            data = [v.plus(float(c[stop])) for v, c in zip(data, self.columns, strict=True)]

    def subtotals(self) -> Iterator[_Match]:
        """The first group's subtotal, if the second group has one too."""
        first = self._subtotal(0)
        second = first and self._subtotal(first.row + 1)
        if first and second:
            limit = self._limit(first.row, range(first.row), first.row + 1)
            # Running sums of a lone column of counts match by chance, however long the table.
            confirmed = len(self.columns) > 1 or limit == _RARE_IF_LABEL_STANDS_OUT
            if confirmed and first.chance * second.chance < limit:
                yield first

    def _subtotal(self, start: int) -> _Match | None:
        rows = slice(start, _ROWS_SEARCHED_FOR_SUBTOTALS)
        values = np.nan_to_num([column[rows] for column in self.columns])
        above = np.cumsum(values, axis=1) - values
        near = (np.isclose(values, above, rtol=0.01, atol=0).all(axis=0)) & values.any(axis=0)
        for row in (start + 2 + np.flatnonzero(near[2:])[:3]).tolist():
            data = [Values.of(column[start:row]) for column in self.columns]
            if chance := self._chance(row, data, Values.chance_of_total):
                return _Match(row, "subtotals", chance)
        return None

    def _one_of_each(self, rows: range, data: Sequence[Values]) -> list[_Match]:
        """No table lists its mean twice, so a second match is chance."""
        found: dict[str, _Match] = {}
        for row in rows:
            if match := self._best_match(row, data):
                found.setdefault(match.what, match)
        return list(found.values())

    def _best_match(self, row: int, data: Sequence[Values]) -> _Match | None:
        chances = {
            "totals": self._chance(row, data, _chance_among_totals),
            "means": self._chance(row, data, Values.chance_of_mean),
            "standard deviations": self._chance(row, data, Values.chance_of_sd),
        }
        found = [_Match(row, what, p) for what, p in chances.items() if p is not None and p < 1]
        return min(found, key=lambda match: match.chance, default=None)

    def _chance(
        self, row: int, data: Sequence[Values], of_cell: Callable[[Values, float], float | None]
    ) -> float | None:
        chance = 1.0
        for values, column in zip(data, self.columns, strict=True):
            if (found := of_cell(values, float(column[row]))) is None:
                return None
            chance *= found
        return chance

    def _chance_of_all(self, matches: Sequence[_Match]) -> float:
        chance = math.prod(match.chance for match in matches)
        if any(match.what == "totals" or self._numbers_in(match.row) > 1 for match in matches):
            return chance
        return chance * _LONE_COLUMN

    def _numbers_in(self, row: int) -> int:
        return sum(not math.isnan(column[row]) for column in self.columns)

    def _limit(self, row: int, data: range, rows: int) -> float:
        """The chance below which a match in `row` is believed, in a table of so many `rows`."""
        others = [self._words(other) for other in data[-TAIL_ROWS:]]
        own = self._words(row)
        columns = list(zip_longest(own, *filter(None, others))) if own and any(others) else []
        if self._numbers_in(row) < len(self.columns):
            # Its gap is a missing value, not a label left blank.
            columns = [cells for cells in columns if cells[0] is not None]
        if any(_stands_out(label, rest) for label, *rest in columns):
            return _RARE_IF_LABEL_STANDS_OUT
        if rows >= _FEW_ROWS:
            return _RARE
        labelled = any(label and label not in rest for label, *rest in columns)
        return _RARE_IF_LABELLED if labelled else 0.0

    def _words(self, row: int) -> list[str | None]:
        """Each cell's words, so that `Week 1` and `Week 2` are alike. None for an empty cell."""
        cells = self.text.get(int(self.lines[row]), ())
        return [" ".join(re.findall(r"[^\W\d]{2,}", c)) if c.strip() else None for c in cells]


def refuse_summary_rows(
    columns: Sequence[Floats], lines: Ints, text: Mapping[int, Sequence[str]]
) -> None:
    """`columns` are the numeric ones, and `text` has the cells on the first and last `lines`."""
    if not columns:
        return
    with np.errstate(all="ignore"):
        table = _Table(_independent(columns[:_COLUMNS_COMPARED]), lines, text)
        for searched, side in ((table, "above"), (table.reversed(), "below")):
            for match in (*searched.subtotals(), *searched.closing_summaries()):
                raise InputError(
                    f"this row holds the {match.what} of the rows {side} and is not data; "
                    "remove it, and any other row of summaries",
                    line=int(searched.lines[match.row]),
                )


def _independent(columns: Sequence[Floats]) -> list[Floats]:
    """Leave out a column that is another in other units: it matches whenever that one does."""
    kept: list[Floats] = []
    for column in columns:
        copies = (abs(np.corrcoef(column[:200], other[:200])[0, 1]) > 1 - 1e-9 for other in kept)
        if len(column) < 4 or not any(copies):
            kept.append(column)
    return kept


def _chance_among_totals(values: Values, cell: float) -> float:
    """A column that cannot be summed, such as a price, may have its mean or anything else."""
    if (chance := values.chance_of_total(cell)) is not None:
        return chance
    return _UNEXPLAINED_CELL if values.chance_of_mean(cell) is None else 1.0


def _stands_out(label: str | None, others: Sequence[str | None]) -> bool:
    """A word in a column that is not one of names, or a gap in a column that has no other."""
    if label in others:
        return False
    words = [other for other in others if other]
    return label is None or (bool(label) and 2 * len(set(words)) <= len(words))
