"""The built-in kinds, and a user's own."""

from collections.abc import Mapping
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from fitgate.core.call import Param
from fitgate.core.kind import Kind
from fitgate.kinds.formulas.definitions import definition_kind
from fitgate.kinds.formulas.evaluation import holds_a_kind
from fitgate.subjects.sources import Named, source_of_object
from fitgate_base.errors import InputError, unknown
from fitgate_base.process import worker
from fitgate_base.process.loading import load_object, split_reference

_MODULES = (
    "least_squares",
    "metrics",
    "statistics",
    "neighbours",
    "fits",
    "estimator",
)
"""Each has a tuple `KINDS`."""

KINDS: Mapping[str, Kind] = {
    kind.name: kind for name in _MODULES for kind in import_module(f"fitgate.kinds.{name}").KINDS
}
DEFAULT_KIND = KINDS["ols"]
MODEL_KEYS: Mapping[str, tuple[Param, Kind]] = {
    param.name: (param, kind)
    for kind in KINDS.values()
    for param in kind.call.params
    if param.model_key
}
"""The parameters that a scenario's model may have as keys, and the kind that each selects."""

_loaded: dict[str, Kind] = {}


def find_kind(given: Any, folder: Path = Path()) -> Kind:
    """`given` is a built-in name, a reference to the user's code, or the object itself."""
    if isinstance(given, Kind):
        return _with_address(given, None)
    if not isinstance(given, str):
        return definition_kind(source_of_object(given))
    if given in KINDS:
        return KINDS[given]
    if ":" not in given:
        raise InputError(unknown("kind of subject", given, KINDS))
    place, name = split_reference(given, folder)
    address = f"{place}:{name}"
    with worker.scope():
        if not holds_a_kind(source := Named(place, name)):
            return definition_kind(source)
    found = load_object(place, name)
    if address not in _loaded or _loaded[address].referee is not getattr(found, "referee", None):
        _loaded[address] = _with_address(found, address)
    return _loaded[address]


def kind_selected_by(params: Mapping[str, object]) -> Kind:
    """The kind of a model that has these keys and does not name one."""
    return next((kind for key, (_, kind) in MODEL_KEYS.items() if key in params), DEFAULT_KIND)


def _with_address(found: Kind, address: str | None) -> Kind:
    if found.address or KINDS.get(found.name) is found:
        return found
    return replace(found, address=address or f"<{found.name}>")
