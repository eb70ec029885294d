"""Turn what the user wrote or passed into a subject."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from fitgate.subjects.builtin import exact_arithmetic, home_grown
from fitgate.subjects.reference import Statsmodels
from fitgate.subjects.sources import source_of_object, source_of_text
from fitgate.subjects.subject import Kind, Subject
from fitgate.subjects.user import UserSubject
from fitgate_base.errors import InputError, unknown
from fitgate_base.process.worker import DEFAULT_TIMEOUT

BUILT_IN: Mapping[str, Callable[[Kind], Subject]] = {
    "fitgate": home_grown,
    "statsmodels": Statsmodels,
    "exact": exact_arithmetic,
}


def kind_named(name: str) -> Kind:
    if name not in list(Kind):
        raise InputError(unknown("kind of subject", name, Kind))
    return Kind(name)


def make_subject(
    given: Any,
    kind: Kind,
    *,
    folder: Path = Path(),
    args: Mapping[str, Any] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Subject:
    """`given` is a built-in name, a reference to code, or the object itself. No code is run."""
    if not isinstance(given, str):
        label = getattr(given, "__qualname__", type(given).__qualname__).rpartition("<locals>.")[2]
        return UserSubject(label, kind, source_of_object(given), args or {}, timeout)
    if ":" in given:
        return UserSubject(given, kind, source_of_text(given, folder), args or {}, timeout)
    if given not in BUILT_IN:
        forms = (
            "name your own code as file.py:name, package.module:name, file.R:name or cmd:COMMAND"
        )
        raise InputError(f"{unknown('subject', given, BUILT_IN)}; {forms}".replace("?;", "? Or"))
    if args:
        raise InputError(f"{given} takes no args")
    if given == "statsmodels" and kind is Kind.KNN:
        raise InputError("statsmodels has no nearest-neighbour regression")
    return BUILT_IN[given](kind)
