"""Decide what a column of text cells holds, and convert it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fitgate_base.arrays import Column, Floats
from fitgate_base.data.tables.request import Role
from fitgate_base.data.tables.spelling import (
    AMOUNT,
    COMMA,
    DATE,
    MISSING_LABELS,
    POINT,
    TRUTH,
    Point,
    Spelling,
    folded,
    is_missing_number,
    is_number,
)

MAX_LABEL_CHARACTERS = 250_000_000
"""Rows times the longest label: NumPy gives every label that much room."""

_PLAIN = re.compile(r"[-+0-9.eE ]*")
_ZERO_FRACTION = re.compile(r"[.,]0*$")
_CODE = re.compile(r"0\d+|\d{16,}")


class CellError(Exception):
    """The cell in `row` cannot be used. The caller knows which line that is."""

    def __init__(self, row: int, message: str) -> None:
        super().__init__(message)
        self.row = row


@dataclass(frozen=True)
class Cells:
    name: str
    cells: Sequence[str]
    marks: frozenset[str] = frozenset()
    """The decimal marks that the rest of the table is known to use."""
    point: Point = Point.DECIMAL

    def convert(self, role: Role) -> Column:
        if role is Role.TEXT:
            return self.text()
        if role is Role.LABEL:
            return self._as_labels()
        if (plain := self._plain_numbers()) is not None:
            return plain
        if role is Role.EITHER and self._is_category():
            self._refuse_respelt_levels()
            return self.text()
        if all(cell.lower() in TRUTH for cell in self._present):
            return self._spread({cell: TRUTH[cell.lower()] for cell in self._present})
        return self._numbers(role)

    def text(self) -> Column:
        labels = [_label(cell) for cell in self._tally]
        longest = max(labels, key=len)
        if len(longest) * len(self.cells) > MAX_LABEL_CHARACTERS:
            raise self._error(longest, "which is too long for a category in this many rows")
        place = {cell: index for index, cell in enumerate(self._tally)}
        positions = np.fromiter(map(place.__getitem__, self.cells), np.intp, len(self.cells))
        return np.array(labels, dtype=str)[positions]

    @cached_property
    def _tally(self) -> Counter[str]:
        return Counter(self.cells)

    @cached_property
    def _present(self) -> Counter[str]:
        """The distinct cells that are not missing, trimmed, in order of appearance."""
        present: Counter[str] = Counter()
        for cell, count in self._tally.items():
            if not is_missing_number(trimmed := cell.strip()):
                present[trimmed] += count
        return present

    def _as_labels(self) -> Column:
        # Numbers sort as numbers, but 007 and long ids would not survive as floats.
        if self._present and not any(map(_CODE.fullmatch, self._present)):
            with suppress(CellError):
                numbers = self._numbers(Role.LABEL)
                # 1 and 1.0 are one label, but 1.1 and 1.10 are two.
                labels = {_ZERO_FRACTION.sub("", cell) for cell in self._present}
                if len(labels) == len(np.unique(numbers[~np.isnan(numbers)])):
                    return numbers
        return self.text()

    def _plain_numbers(self) -> Floats | None:
        joined = "".join(self.cells)
        if "," in self.marks or not _PLAIN.fullmatch(joined):
            return None
        may_group = self.point is not Point.DECIMAL and "." in joined
        if may_group and all(COMMA.fits(cell.strip()) for cell in self.cells):
            return None
        with suppress(ValueError):
            values = np.array(self.cells, dtype=np.float64)
            return values if np.isfinite(values).all() else None
        return None

    def _is_category(self) -> bool:
        if self._mostly(DATE.fullmatch) or self._mostly(is_number):
            return False
        amounts = {cell: found for cell in self._present if (found := AMOUNT.fullmatch(cell))}
        numbers = {found["number"] for found in amounts.values()}
        units = {found["after"].strip() for found in amounts.values()} - {""}
        # Labels such as 1A, 1B, 2A and 2B have as many endings as numbers.
        return not (self._mostly(amounts.__contains__) and len(numbers) > len(units))

    def _refuse_respelt_levels(self) -> None:
        first_spellings: dict[str, str] = {}
        for cell in self._present:
            key = folded(cell).rstrip(".")
            first = first_spellings.setdefault(key, cell)
            # In short codes, such as the genotypes AA and Aa, case has meaning.
            if len(key) > 2 and _label(first) != _label(cell):
                advice = f"spell them alike. If they do differ, write {self._marked}"
                raise self._error(cell, f"but also {first!r:.80}; {advice}")

    @property
    def _marked(self) -> str:
        return f"C({self.name})" if self.name.isidentifier() else f"C(`{self.name}`)"

    def _mostly(self, test: Callable[[str], object]) -> bool:
        """Whether half of the cells pass, or half of the different ones."""
        counts = [count for cell, count in self._present.items() if test(cell)]
        return 2 * sum(counts) >= self._present.total() or 2 * len(counts) >= len(self._present)

    def _numbers(self, role: Role) -> Floats:
        spelling = self._spelling(role)
        values = {cell: spelling.read(cell) for cell in self._present}
        for cell, value in values.items():
            if abs(value) == np.inf:
                raise self._error(cell, "which is too large for a 64-bit float")
        return self._spread(values)

    def _spelling(self, role: Role) -> Spelling:
        by_point = next((cell for cell in self._present if not POINT.fits(cell)), None)
        by_comma = next((cell for cell in self._present if not COMMA.fits(cell)), None)
        if by_point is None and by_comma is None:
            return self._either_spelling()
        if by_point is None or by_comma is None:
            return self._with_thousands_shown(POINT if by_point is None else COMMA)
        if stray := next((cell for cell in self._present if not is_number(cell)), None):
            raise self._not_a_number(stray, role)
        first, second = sorted((by_point, by_comma), key=self._row_of)
        raise self._error(second, f"but {first!r:.80} above it; use one decimal mark throughout")

    def _with_thousands_shown(self, spelling: Spelling) -> Spelling:
        """Among 1.234 and 5.678, one 2,5 is more likely a slip than proof of thousands."""
        grouped = [cell for cell in self._present if spelling.thousands in cell]
        if grouped and all(POINT.fits(cell) and COMMA.fits(cell) for cell in grouped):
            raise self._ambiguous(grouped[0])
        return spelling

    def _either_spelling(self) -> Spelling:
        """Every cell is a whole number, or like 1,234 or 1.234."""
        with_comma = next((cell for cell in self._present if "," in cell), None)
        with_point = next((cell for cell in self._present if "." in cell), None)
        if with_comma and self.marks == {","} and not with_point:
            return COMMA
        if with_comma:
            raise self._ambiguous(with_comma)
        if with_point and self._point_is_in_doubt:
            raise self._ambiguous(with_point)
        return POINT

    @property
    def _point_is_in_doubt(self) -> bool:
        if self.point is Point.USUALLY_DECIMAL:
            return any("." not in cell for cell in self._present)
        return self.point is Point.AMBIGUOUS

    def _ambiguous(self, cell: str) -> CellError:
        low, high = sorted((POINT.read(cell), COMMA.read(cell)), key=abs)
        return self._error(
            cell,
            f"which could be {low:g} or {high:g}; "
            "save the file with commas between fields, a decimal point and no thousands separator",
        )

    def _not_a_number(self, cell: str, role: Role) -> CellError:
        if DATE.fullmatch(cell):
            problem = "a date or time; turn it into a number, such as days since the first"
        elif cell.lower().lstrip("+-") in ("inf", "infinity", "∞"):
            problem = "which is not a finite number"
        elif AMOUNT.fullmatch(cell):
            problem = "which is not a plain number; write it without a unit or symbol"
        else:
            problem = "which is not a number; correct it, or leave it empty if it is missing"
        if role is Role.EITHER:
            problem += f". If the column is a category, write {self._marked}"
        return self._error(cell, problem)

    def _spread(self, values: Mapping[str, float]) -> Floats:
        by_cell = {cell: values.get(cell.strip(), np.nan) for cell in self._tally}
        return np.fromiter(map(by_cell.__getitem__, self.cells), np.float64, len(self.cells))

    def _row_of(self, cell: str) -> int:
        return next(row for row, other in enumerate(self.cells) if other.strip() == cell)

    def _error(self, cell: str, problem: str) -> CellError:
        return CellError(self._row_of(cell), f"column {self.name!r} has {cell!r:.80}, {problem}")


def _label(cell: str) -> str:
    label = unicodedata.normalize("NFC", cell.strip())
    return "" if label in MISSING_LABELS else label
