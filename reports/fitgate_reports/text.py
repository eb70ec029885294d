"""Numbers, cells and users' text, spelled the same way in every format."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

_USUAL_DIGITS = 4
_ALL_DIGITS = 17


def printable(text: str) -> str:
    """One line, with control characters, direction marks and lone surrogates as escapes."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def printable_lines(text: str) -> list[str]:
    return [printable(line.removesuffix("\r").expandtabs(4)) for line in text.rstrip().split("\n")]


def csv_text(text: str) -> str:
    """With a quote before it if a spreadsheet would otherwise run it as a formula."""
    is_formula = text.lstrip().startswith(tuple("=+-@")) and len(text) > 1
    return f"'{printable(text)}" if is_formula else printable(text)


def key_columns(keys: Sequence[str], taken: Collection[str]) -> dict[str, str]:
    """A column's name for each swept key. One called "value", say, may become "cell.value"."""
    names = {}
    for key in keys:
        name = key
        while name in taken or (name != key and name in keys):
            name = f"cell.{name}"
        names[key] = name
    return names


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def number(value: float, digits: int = _USUAL_DIGITS) -> str:
    """Like the "g" format, but whole numbers of everyday size keep all their digits."""
    if 1 <= abs(value) < 1e6:
        digits = max(digits, len(str(round(abs(value)))))
    text = f"{value + 0.0:.{digits}g}"
    return text.replace("e+0", "e").replace("e+", "e").replace("e-0", "e-")


def digits_to_separate(*values: float, least: int = _USUAL_DIGITS) -> int:
    """The fewest significant digits at which different values look different."""
    distinct = {value for value in values if math.isfinite(value)}
    for digits in range(least, _ALL_DIGITS):
        if len({number(value, digits) for value in distinct}) == len(distinct):
            return digits
    return _ALL_DIGITS


def estimate(value: float, interval: tuple[float, float] | None) -> str:
    """A value and its interval: "0.9471 [0.9452, 0.9490]"."""
    if interval is None or interval[0] == interval[1]:
        return number(value, 6)
    figures, error = (value, *interval), (interval[1] - interval[0]) / 2
    if _suits_decimals(value, error):
        texts = [_to_two_digits_of(error, each) for each in figures]
    else:
        digits = min(digits_to_separate(*figures), digits_to_separate(*interval) + 1)
        texts = [number(each, digits) for each in figures]
    return "{} [{}, {}]".format(*texts)


def with_error(value: float, error: float | None) -> str:
    """A value and its standard error: "0.9471 (0.0020)"."""
    if error is None:
        return number(value)
    if _suits_decimals(value, error):
        return f"{_to_two_digits_of(error, value)} ({_to_two_digits_of(error, error)})"
    return f"{number(value)} ({number(error, 2)})"


def _suits_decimals(value: float, error: float) -> bool:
    return 1e-7 <= error < 1e6 and abs(value) < 1e12


def _to_two_digits_of(error: float, value: float) -> str:
    return f"{value:z.{max(1 - math.floor(math.log10(error)), 0)}f}"


def percent(level: float) -> str:
    """A confidence level, never rounded up to certainty.

    >>> percent(0.95), percent(1 - 1e-6 / 14), percent(1 - 1e-30)
    ('95%', '99.9999929%', 'over 99.9999999999%')
    """
    if not 1 - level > 1e-12:
        return "over 99.9999999999%"
    return _to_two_digits_of(min(100 * (1 - level), 1), 100 * level).rstrip("0").rstrip(".") + "%"


def levels(given: Iterable[float | None]) -> str:
    """The level that some intervals share, or the range of their levels. Empty if none has one."""
    known = [level for level in given if level is not None]
    ends = (min(known), max(known)) if known else ()
    return " to ".join(dict.fromkeys(map(percent, ends)))


def allowed_range(allowed: tuple[float, float]) -> str:
    low, high = (number(bound, digits_to_separate(*allowed, least=6)) for bound in allowed)
    if math.isinf(allowed[0]) == math.isinf(allowed[1]):
        return low if low == high else f"{low} to {high}"
    return f"below {high}" if math.isinf(allowed[0]) else f"above {low}"


def setting(value: object) -> str:
    """A swept value, much as a scenario writes it."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return number(value, 15)
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(setting, value))}]"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}: {setting(item)}" for key, item in value.items()) + "}"
    return str(value)


def cell_label(cell: Mapping[str, Any]) -> str:
    return ", ".join(f"{key}={setting(value)}" for key, value in cell.items())


def figure_id(title: str, expression: str, cell: Mapping[str, Any]) -> str:
    """Name a shown figure in the way that checks are named."""
    return f"{title}/show {expression}" + (f"[{cell_label(cell)}]" if cell else "")
