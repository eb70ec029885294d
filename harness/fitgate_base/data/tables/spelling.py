"""How people write numbers, dates and missing values."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto

MISSING_LABELS = frozenset(
    {"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N", "?", "."}
)
_MISSING_NUMBER = re.compile(
    r"[-–—.…*?]*|[#<]?n[./]?a[.>]?|nan|null|none|missing|\\N", re.IGNORECASE
)

TRUTH = {"true": 1.0, "false": 0.0}

_GAPS = " \u00a0\u202f\u2009'’"


@dataclass(frozen=True)
class Spelling:
    """A decimal mark, with the thousands separators that go with it."""

    mark: str
    thousands: str
    pattern: re.Pattern[str]
    to_python: dict[int, str | None]

    @classmethod
    def of(cls, mark: str, thousands: str) -> Spelling:
        whole = rf"[1-9]\d{{0,2}}(?:[{thousands}{_GAPS}]\d{{3}})+|\d+"
        digits = rf"(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+"
        pattern = re.compile(rf"[-+−]?(?:{digits})(?:[eE][-+−]?\d+)?")
        changes: dict[str, str | None] = {mark: ".", "−": "-", **dict.fromkeys(thousands + _GAPS)}
        return cls(mark, thousands, pattern, str.maketrans(changes))

    def fits(self, cell: str) -> bool:
        return self.pattern.fullmatch(cell) is not None

    def read(self, cell: str) -> float:
        return float(cell.translate(self.to_python))


POINT = Spelling.of(".", ",")
COMMA = Spelling.of(",", ".")


class Point(Enum):
    """What a table says of the point in 1.200, where the column itself does not settle it."""

    DECIMAL = auto()
    USUALLY_DECIMAL = auto()
    """But not beside 950: a program that prints 1.200 would print 950.000."""
    AMBIGUOUS = auto()

    @classmethod
    def in_table(cls, separator: str | None, marks: frozenset[str]) -> Point:
        """A workbook and a lone column have no `separator`. `marks` are the decimal marks seen."""
        if separator == "," or (separator and marks == {"."}):
            return cls.DECIMAL
        # Semicolons are the separator where the comma is decimal.
        return cls.AMBIGUOUS if separator == ";" or "," in marks else cls.USUALLY_DECIMAL


_WORD = r"[^\W\d_]{3,10}\.?"
# With a day and a year, any word is a month. With one of them, `Jan-24` must be told from `lot-24`.
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}"
DATE = re.compile(
    rf"""(?:{_WEEKDAY},?\ )?
    (?: \d\d?\.?[-/\ ]{_WORD}[-/\ ](?:19|20)\d\d | {_WORD}\ \d\d?,\ (?:19|20)\d\d
      | \d{{1,4}}([-/.])\ ?\d\d?\1\ ?\d{{1,4}}
      | (?:19|20)\d\d[-/](?:0?[1-9]|1[0-2]) | (?:0?[1-9]|1[0-2])[-/](?:19|20)\d\d
      | \d{{4}}[-\ ]?[QWM]\d\d? | Q[1-4][-\ ]\d{{4}} | \d{{8}}T\d{{4,6}}Z? | \d{{4}}年.*
      | \d{{1,4}}(?:st|nd|rd|th|\.)?[-/\ ]?{_MONTH}(?:[-/\ ,]{{0,2}}\d{{1,4}})?
      | {_MONTH}[-/\ ]\d{{1,4}}(?:st|nd|rd|th)?(?:[-/\ ,]{{1,2}}\d{{2,4}})?
      | \d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:\ ?[ap]m)?
    )(?:(?:T|,?\ )\d\d?:\d\d.*)?""",
    re.VERBOSE | re.IGNORECASE,
)
AMOUNT = re.compile(
    r"(?P<before>[-+−(<>≤≥~=\s]{0,3}(?:[A-Z]{0,2}[$¢-¥\u20a0-\u20cf]|USD|EUR|GBP|CHF|Rs\.?)?[-(\s]{0,2})"
    rf"(?P<number>[.,]?\d(?:[\d.,{_GAPS}]{{0,30}}\d)?)"
    r"(?!st$|nd$|rd$|th$)(?P<after>\D{0,12}(?:(?<=[a-z^])[23])?)"
)
"""A number with a unit, a currency or accountants' brackets."""


def folded(text: str) -> str:
    """Without the differences of case, spacing and Unicode form that a reader overlooks."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def is_missing_number(cell: str) -> bool:
    """More counts as missing than among labels, where "None" or "-" may well be a level."""
    return _MISSING_NUMBER.fullmatch(cell) is not None


def is_number(cell: str) -> bool:
    return POINT.fits(cell) or COMMA.fits(cell)


def float_text(value: float) -> str:
    """A stored float as a cell, in a form whose point cannot be taken for a thousands mark."""
    text = repr(value)
    return f"{text}0" if text[-4:-3] == "." and text[-3:].isdigit() else text


def decimal_marks(columns: Iterable[Iterable[str]]) -> frozenset[str]:
    """The decimal marks of the numeric columns that can be read in only one way."""
    marks = set()
    for column in columns:
        cells = {cell for cell in map(str.strip, column) if not is_missing_number(cell)}
        fitting = [spelling.mark for spelling in (POINT, COMMA) if all(map(spelling.fits, cells))]
        if len(fitting) == 1:
            marks.update(fitting)
    return frozenset(marks)
