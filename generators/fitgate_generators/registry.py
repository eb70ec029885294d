"""The generators, by the name that a scenario gives them."""

from collections.abc import Mapping
from typing import Any

from fitgate_base.errors import InputError, unknown
from fitgate_generators.columns import Columns
from fitgate_generators.file import File
from fitgate_generators.generator import Context, Generator
from fitgate_generators.linear import Linear
from fitgate_generators.python import Python
from fitgate_generators.ramp import Ramp

GENERATORS: Mapping[str, type[Generator]] = {
    generator.name: generator for generator in (Ramp, Linear, Columns, File, Python)
}


def generator_type(data: Mapping[str, Any]) -> type[Generator]:
    if "generator" not in data:
        raise InputError(f"the key 'generator' is missing; choose from {', '.join(GENERATORS)}")
    name = data["generator"]
    if not isinstance(name, str) or name not in GENERATORS:
        raise InputError(unknown("generator", name, GENERATORS), key=("generator",))
    return GENERATORS[name]


def make_generator(data: Mapping[str, Any], context: Context) -> Generator:
    """The generator that a scenario's `data` mapping describes."""
    settings = {key: value for key, value in data.items() if key != "generator"}
    return generator_type(data).parse(settings, context)
