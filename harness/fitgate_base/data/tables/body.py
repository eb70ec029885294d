"""The rows under a header: check that they form one table, and make a block of them."""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import numpy as np

from fitgate_base.arrays import Column, Floats, Ints
from fitgate_base.data.block import Block, Origin
from fitgate_base.data.tables.cells import CellError, Cells
from fitgate_base.data.tables.header import Row, locate, refuse_data_as_header
from fitgate_base.data.tables.request import ColumnRequest
from fitgate_base.data.tables.spelling import Point, decimal_marks, is_number
from fitgate_base.data.tables.totals import TAIL_ROWS, refuse_summary_rows
from fitgate_base.errors import InputError

_REMARKS = ("#", "```", "\x1a")


@dataclass(frozen=True)
class Shape:
    """Where the wanted columns are in each row."""

    header: Row
    sample: Sequence[Row]
    """The first rows under the header."""
    positions: Mapping[str, int]
    width: int
    """The fields in a row, less empty ones at the end."""
    row_names: bool
    marks: frozenset[str]
    """The decimal marks that the sample shows."""
    point: Point

    @classmethod
    def under(
        cls, header: Row, head: Sequence[Row], request: ColumnRequest, separator: str | None
    ) -> Shape:
        sample = [row for row in head if row.line > header.line]
        refuse_data_as_header(header, sample, request.names)
        try:
            positions = locate(header.cells, request)
        except InputError as error:
            raise InputError(error.message, line=header.line) from None
        named = max(place for place, cell in enumerate(header.cells, start=1) if cell.strip())
        shift = int(row_names := _has_row_names(header, named, sample))
        positions = {name: position + shift for name, position in positions.items()}
        marks = decimal_marks(zip_longest(*(row.cells[:100] for row in sample), fillvalue=""))
        point = Point.in_table(separator if len(header.cells) > 1 else None, marks)
        return cls(header, sample, positions, named + shift, row_names, marks, point)

    def admits(self, row: Row) -> bool:
        """False for a remark. Raises for any other row of the wrong length."""
        count, most = len(row.cells), len(self.header.cells) + self.row_names
        if count >= self.width and not "".join(row.cells[most:]).strip():
            return True
        if row.cells[0].lstrip().startswith(_REMARKS):
            return False
        if row.filled == 1:
            cause = f"{''.join(row.cells).strip()!r:.80} is not a row of the table"
            problem = f"{cause}; keep one table in the file, with no notes inside or below it"
        else:
            problem = f"this row has {count} fields, but the table has {self.width} columns"
        raise InputError(problem, line=row.line)


@dataclass(frozen=True)
class Body:
    columns: Mapping[str, list[str] | Floats]
    lines: Ints
    tail: Sequence[Row]


def gather(rows: Iterable[Row], shape: Shape) -> Body:
    """Keep the wanted cells of each row below the header."""
    columns: dict[str, list[str]] = {name: [] for name in shape.positions}
    keepers = [(columns[name].append, place) for name, place in shape.positions.items()]
    lines: list[int] = []
    tail: deque[Row] = deque(maxlen=TAIL_ROWS)
    for row in rows:
        if row.line > shape.header.line and (len(row.cells) == shape.width or shape.admits(row)):
            for keep, place in keepers:
                keep(row.cells[place])
            lines.append(row.line)
            tail.append(row)
    if not lines:
        raise InputError("there are no rows under the header", line=shape.header.line)
    return Body(columns, np.array(lines, dtype=np.intp), tail)


def to_block(body: Body, shape: Shape, request: ColumnRequest, path: Path) -> Block:
    _refuse_second_header(body, shape)
    columns: dict[str, Column] = {}
    mistakes = []
    for name, cells in body.columns.items():
        try:
            if isinstance(cells, list):
                text = Cells(name, cells, shape.marks, shape.point)
                cells = text.convert(request.role(name))
            columns[name] = cells[np.newaxis]
        except CellError as mistake:
            mistakes.append(mistake)
    if mistakes:
        first = min(mistakes, key=lambda mistake: mistake.row)
        raise InputError(str(first), line=int(body.lines[first.row]))
    numbers = [column[0] for column in columns.values() if column.dtype.kind == "f"]
    refuse_summary_rows(numbers, body.lines, dict((*shape.sample, *body.tail)))
    return Block(1, columns, origin=Origin(path, body.lines))


def _has_row_names(header: Row, named: int, sample: Sequence[Row]) -> bool:
    """R writes a name before each row, and nothing for it in the header."""
    overflowing = [row.cells for row in sample if "".join(row.cells[named:]).strip()]
    longer = [cells for cells in overflowing if len(cells) == len(header.cells) + 1]
    if 2 * len(longer) > len(sample):
        return len({cells[0] for cells in longer}) == len(longer)
    counts_up = all(row.cells[0].strip() == str(n) for n, row in enumerate(sample, start=1))
    if counts_up and 2 * len(overflowing) > len(sample) > 2:
        # A spreadsheet that saves such a file again pads the header at the wrong end.
        raise InputError(
            "the first column counts the rows and the last has no name, so the names may be one "
            "column too far left; give every column a name",
            line=header.line,
        )
    return False


def _refuse_second_header(body: Body, shape: Shape) -> None:
    titled = []
    for name, cells in body.columns.items():
        title = shape.header.cells[shape.positions[name] - shape.row_names]
        if not isinstance(cells, list) or is_number(title) or title not in cells:
            return
        titled.append({row for row, cell in enumerate(cells) if cell == title})
    if repeats := set.intersection(*titled):
        problem = "the header comes again; keep one table in the file"
        raise InputError(problem, line=int(body.lines[min(repeats)]))
