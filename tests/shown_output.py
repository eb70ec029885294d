"""Compare the output that the manual shows with what a command really prints."""

import re
from decimal import Decimal

NUMBER = r"-?\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]?\d+)?"
SECONDS = re.compile(rf"\bin {NUMBER} ?s\b")
# Such a wrong value is rounding error, so another processor may give other digits and other rows.
ROUNDING_ERROR = "cause: cancellation"
ZERO_BUT_FOR_ROUNDING = Decimal("1e-14")


def missing_lines(shown, printed):
    """The shown lines that were not printed. A line may wrap, and `...` stands for its rest."""
    compare_numbers = ROUNDING_ERROR not in shown
    got = tokens(printed)
    return [
        line
        for line in shown.splitlines()
        if not occurs(tokens(line.removesuffix("...")), got, compare_numbers)
    ]


def tokens(text):
    return re.findall(rf"{NUMBER}|[^\W\d]+|\S", SECONDS.sub("in some seconds", text))


def occurs(wanted, got, compare_numbers):
    return any(
        all(matches(word, got[start + i], compare_numbers) for i, word in enumerate(wanted))
        for start in range(len(got) - len(wanted) + 1)
    )


def matches(shown, printed, compare_numbers):
    if not (re.fullmatch(NUMBER, shown) and re.fullmatch(NUMBER, printed)):
        return shown == printed
    if not compare_numbers:
        return True
    wanted, got = (Decimal(text.replace(",", "")) for text in (shown, printed))
    if max(abs(wanted), abs(got)) < ZERO_BUT_FOR_ROUNDING:
        return True
    # The last digit of a decimal fraction may round the other way on another processor.
    slack = Decimal(1).scaleb(wanted.as_tuple().exponent) if "." in shown else 0
    return abs(wanted - got) <= slack
