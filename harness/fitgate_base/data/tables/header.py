"""Find a table's header among the first rows, and the wanted columns in it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from fitgate_base.data.tables.request import ColumnRequest
from fitgate_base.data.tables.spelling import folded, is_number
from fitgate_base.errors import InputError, unknown

HEAD_ROWS = 200
"""How many rows are searched for the header."""

_NO_NAME = re.compile(r"(Unnamed: \d+)?")


class Row(NamedTuple):
    line: int
    cells: Sequence[str]

    @property
    def filled(self) -> int:
        return sum(1 for cell in self.cells if cell.strip())

    @property
    def numbers(self) -> list[bool]:
        return [is_number(cell.strip()) for cell in self.cells if cell.strip()]

    @property
    def words(self) -> int:
        return sum(1 for cell in self.cells if any(map(str.isalpha, cell)))


class Candidate(NamedTuple):
    """A row that may be the header."""

    row: Row
    found: int
    """How many of the wanted names it holds."""


def find_header(head: Sequence[Row], names: Sequence[str]) -> Candidate | None:
    """The first row that holds `names`, or else the likeliest header, for the error to quote."""
    if not head:
        return None
    wanted = {folded(name) for name in names}
    found = [len(wanted.intersection(map(folded, row.cells))) for row in head]
    if not (most := max(found)):
        return Candidate(_first_full_row(head), 0)
    first, *later = (index for index, count in enumerate(found) if count == most)
    for index in later:
        if _is_title(head[first], head[first + 1 : index], head[index], wanted):
            first = index
    return Candidate(head[first], most)


def refuse_data_as_header(header: Row, below: Sequence[Row], names: Sequence[str]) -> None:
    """A first row that has numbers just where the second has, and no wanted name, is data."""
    if {folded(name) for name in names}.intersection(map(folded, header.cells)):
        return
    first, second = header.numbers, (below[0] if below else header).numbers
    # Years may head the columns of a table, so without a name to look for, all must be numbers.
    if first == second and (any(first) if names else all(first)):
        raise InputError(
            "the file has no header: this row looks like data; add a first row that names the "
            "columns",
            line=header.line,
        )


def locate(header: Sequence[str], request: ColumnRequest) -> dict[str, int]:
    """The position of each column to read, in the order of the header."""
    exact, loose = defaultdict(list), defaultdict(list)
    for position, cell in enumerate(header):
        exact[name := cell.strip()].append(position)
        if name not in request.names:
            loose[folded(cell)].append(position)
    named = [name for name in exact if not _NO_NAME.fullmatch(name)]
    places = {name: exact.get(name) or loose.pop(folded(name), []) for name in request.names}
    taken = {position for positions in places.values() for position in positions}
    for name in named:
        if (request.everything or name in request.optional) and taken.isdisjoint(exact[name]):
            places[name] = exact[name]
    for name, positions in places.items():
        if not positions:
            raise InputError(unknown("column", name, named))
        if len(positions) > 1:
            first, second = (position + 1 for position in positions[:2])
            raise InputError(f"columns {first} and {second} are both called {name!r}; rename one")
    if not places:
        raise InputError("there is no column to read")
    return {name: places[name][0] for name in sorted(places, key=places.__getitem__)}


def _first_full_row(head: Sequence[Row]) -> Row:
    widest = max(row.filled for row in head)
    # A column of row names has no name.
    enough = max(widest - 1, min(widest, 2))
    return next(row for row in head if row.filled >= enough)


def _is_title(row: Row, between: Sequence[Row], later: Row, wanted: set[str]) -> bool:
    """A title may be just the response's name. Then a wider row has it too, before any data."""
    places = [place for place, cell in enumerate(row.cells) if folded(cell) in wanted]
    below = (cell for other in between for place in places for cell in other.cells[place:][:1])
    return later.filled > row.filled and not any(is_number(cell.strip()) for cell in below)
