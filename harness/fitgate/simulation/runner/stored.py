"""Tallies and results as JSON, and back. Unlike a pickle, reading it can run no code."""

import base64
import json
import sys
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from enum import Enum
from typing import Any, cast

import numpy as np

_OUR_RECORDS = ("fitgate.simulation.", "fitgate_reports.results.")
_COLLECTIONS: Mapping[str, Any] = {"tuple": tuple, "frozenset": frozenset, "dict": dict}


def dumps(value: object) -> str:
    # A sweep's value may be a date, which reports give as text anyway.
    return json.dumps(_encode(value), default=str)


def loads(text: str) -> Any:
    """Raises ValueError, LookupError or TypeError for text that `dumps` did not write."""
    return json.loads(text, object_hook=_decode)


def _encode(value: Any) -> Any:
    """Every JSON object stands for one value of a type that JSON lacks."""
    if type(value) is float:
        return value
    name = [type(value).__module__, type(value).__name__]
    if is_dataclass(value):
        return {"record": [*name, [_encode(getattr(value, f.name)) for f in fields(value)]]}
    if isinstance(value, Enum) and name[0].startswith(_OUR_RECORDS):
        return {"enum": [*name, value.name]}
    if isinstance(value, np.ndarray):
        return {"array": [value.dtype.str, value.shape, base64.b64encode(value.tobytes()).decode()]}
    if isinstance(value, Mapping):
        return {"dict": [[_encode(key), _encode(item)] for key, item in value.items()]}
    if isinstance(value, tuple | frozenset | list):
        items = list(map(_encode, value))
        kind = "tuple" if isinstance(value, tuple) else "frozenset"
        return items if isinstance(value, list) else {kind: items}
    return value.item() if isinstance(value, np.generic) else value


def _decode(tagged: dict[str, Any]) -> Any:
    ((kind, parts),) = tagged.items()
    if kind in _COLLECTIONS:
        return _COLLECTIONS[kind](parts)
    if kind == "array":
        dtype, shape, content = parts
        return np.frombuffer(base64.b64decode(content), dtype).reshape(shape).copy()
    module, name, content = parts
    cls = vars(sys.modules[module])[name]
    if not (isinstance(cls, type) and cls.__module__.startswith(_OUR_RECORDS)):
        raise TypeError(f"{name} is not a record of a run")
    if issubclass(cls, Enum):
        return cls[content]
    record = object.__new__(cls)
    for field, value in zip(fields(cast(Any, cls)), content, strict=True):
        object.__setattr__(record, field.name, value)
    return record
