"""The one error that bad input raises, and help with wording it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from os import PathLike

Key = tuple[str | int, ...]

_MOST_NAMES_LISTED = 16


class InputError(ValueError):
    """The `ValueError` that is raised for a bad scenario, data file, subject or argument.

    `message` says what is wrong, and `file` and `line` say where, if that is known. `key` is the
    path to the bad value inside nested settings, from which the scenario loader finds the line.

    >>> print(InputError("n must be positive", "noise.yaml", 3))
    noise.yaml, line 3: n must be positive
    """

    def __init__(
        self,
        message: str,
        file: str | PathLike[str] | None = None,
        line: int | None = None,
        key: Key = (),
    ) -> None:
        super().__init__(message, file, line, key)
        self.message = message
        self.file = file
        self.line = line
        self.key = key

    def __str__(self) -> str:
        place = [str(self.file)] if self.file else []
        if self.line:
            place.append(f"line {self.line}")
        return f"{', '.join(place)}: {self.message}" if place else self.message

    def under(self, *key: str | int) -> InputError:
        """The same error, seen from the settings that enclose it."""
        return InputError(self.message, self.file, self.line, (*key, *self.key))


@contextmanager
def at_key(*key: str | int) -> Iterator[None]:
    """Say that errors raised inside are about the settings at `key`."""
    try:
        yield
    except InputError as error:
        raise error.under(*key) from None


def unknown(what: str, name: object, known: Iterable[str]) -> str:
    """Say that `name` is not known, and offer the nearest name or else the choices."""
    choices = {str(choice).lower(): str(choice) for choice in known}
    opening = f"unknown {what} {name!r}"
    if near := get_close_matches(str(name).lower()[:200], choices, n=1):
        return f"{opening}; did you mean {choices[near[0]]!r}?"
    if not choices:
        return opening
    listed = list(choices.values())
    more = ", …" if len(listed) > _MOST_NAMES_LISTED else ""
    return f"{opening}; choose from {', '.join(listed[:_MOST_NAMES_LISTED])}{more}"
