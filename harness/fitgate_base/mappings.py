"""Give a name to each value inside nested mappings."""

from collections.abc import Iterator, Mapping
from typing import Any


def named_parts(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """A value that is no mapping has the empty name.

    >>> dict(named_parts({"n": 3, "range": {"low": 1}}))
    {'n': 3, 'range.low': 1}
    """
    if not isinstance(value, Mapping):
        yield name, value
        return
    for key, part in value.items():
        yield from named_parts(part, f"{name}.{key}" if name else str(key))
