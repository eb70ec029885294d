"""A table of figures as lines of text that fit a terminal."""

import textwrap
from collections.abc import Iterator, Sequence

from fitgate_reports.formats.grid import Grid
from fitgate_reports.text import printable

_INDENT = "  "
_GAP = "   "

_Column = Sequence[str]


def text_table(grid: Grid, width: int) -> str:
    """Too many columns continue below, under the same keys. Failing that, they become a list."""
    rows = [[printable(text) for text in row] for row in (grid.header, *grid.rows)]
    columns: list[_Column] = list(zip(*rows, strict=True))
    parts = _split(columns[: grid.key_count], columns[grid.key_count :], width)
    if len(parts) > len(grid.rows) or any(_width(part) > width for part in parts):
        blocks = [_listed(rows[0], row, width) for row in rows[1:]]
    else:
        blocks = [_aligned(part) for part in parts]
    notes = (line for note in grid.notes for line in _wrapped(note, width))
    body = "\n\n".join("\n".join(block) for block in blocks)
    return "\n".join([f"SHOW  {printable(grid.title)}", body, *notes])


def _split(keys: list[_Column], figures: list[_Column], width: int) -> list[list[_Column]]:
    parts = [[*keys, *figures[:1]]]
    for column in figures[1:]:
        if _width([*parts[-1], column]) > width:
            parts.append([*keys])
        parts[-1].append(column)
    return parts


def _width(columns: list[_Column]) -> int:
    return len(_INDENT) + sum(max(map(len, each)) + len(_GAP) for each in columns) - len(_GAP)


def _aligned(columns: list[_Column]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in columns]
    for row in zip(*columns, strict=True):
        yield _INDENT + _GAP.join(map(str.ljust, row, widths, strict=True)).rstrip()


def _listed(header: list[str], row: list[str], width: int) -> Iterator[str]:
    room = width - len(_INDENT + _GAP) - max(map(len, row))
    names_width = max((len(name) for name in header if len(name) <= room), default=0)
    for name, text in zip(header, row, strict=True):
        if len(name) <= room:
            yield f"{_INDENT}{name:{names_width}}{_GAP}{text}".rstrip()
        else:
            yield from _wrapped(name, width)
            yield from _wrapped(text, width, _INDENT + _GAP)


def _wrapped(text: str, width: int, indent: str = _INDENT) -> list[str]:
    return textwrap.wrap(text, max(width, 20), initial_indent=indent, subsequent_indent=indent)
