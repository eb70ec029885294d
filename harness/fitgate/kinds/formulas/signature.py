"""What a formula's parameters say about its data."""

import inspect
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from types import CodeType
from typing import Any

import numpy as np

from fitgate.core.call import COLUMN, Ability, Call, Param
from fitgate.core.design import Design
from fitgate.kinds.formulas.domains import DECLARED, RANGES, Range
from fitgate_base.errors import InputError
from fitgate_base.parameters import signature_of

_DATA = (("X", "y"), ("x", "y"), ("y_true", "y_pred"), ("x",))
_WEIGHTS = ("weights", "sample_weight")
_PLAIN_VALUES = (int, float, str, list, tuple, type(None))
_VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)


@dataclass(frozen=True, eq=False)
class Setting(Param):
    """A parameter of a user's definition. Only the definition knows which values suit it."""

    has_default: bool = True

    def checked(self, value: Any) -> Any:
        return value

    def __hash__(self) -> int:
        return hash(self.name)


@dataclass(frozen=True)
class Signature:
    name: str
    arguments: tuple[str, ...]
    weights: str | None
    """How the formula spells its parameter for weights, if it has one."""
    params: tuple[Param, ...]
    domains: Mapping[str, str]
    """By argument."""
    constants: tuple[float, ...]
    """The numbers written in its code, with which it may compare the data."""

    @classmethod
    def of(cls, function: Any) -> Signature:
        parameters = [p for p in _parameters(function) if p.kind not in _VARIADIC]
        names = tuple(parameter.name for parameter in parameters)
        arguments = next((data for data in _DATA if names[: len(data)] == data), None)
        if arguments is None:
            raise InputError(
                "a definition's parameters begin with (x), (x, y), (y_true, y_pred) or (X, y), "
                f"but this has ({', '.join(names)})"
            )
        domains = getattr(function, DECLARED, {})
        if others := [name for name in domains if name not in arguments]:
            raise InputError(f"only {' and '.join(arguments)} can have a domain, not {others[0]}")
        name = getattr(function, "__name__", "")
        return cls(
            name if name.isidentifier() else "value",
            arguments,
            next((name for name in names if name in _WEIGHTS), None),
            tuple(_settings(parameters[len(arguments) :])),
            domains,
            tuple(_constants(getattr(function, "__code__", None))),
        )

    @cached_property
    def call(self) -> Call:
        options = (Ability.WEIGHTS,) if self.weights else ()
        return Call(self.arguments, options=options, params=self.params)

    @property
    def ranges(self) -> dict[str, Range]:
        """By the name of the design's array."""
        arrays = ("X" if array == COLUMN else array for array in self.call.arrays)
        names = (self.domains.get(argument, "real") for argument in self.arguments)
        return {array: RANGES[name] for array, name in zip(arrays, names, strict=True)}

    def inputs(
        self, design: Design, replicate: int | slice = 0, *, ones: bool = False
    ) -> tuple[list[Any], dict[str, Any]]:
        """The formula's arguments, by position and by name. `ones` stand in for absent weights."""
        arrays = design.arrays
        data = [
            design.X[replicate, :, 0] if name == COLUMN else arrays[name][replicate]
            for name in self.call.arrays
        ]
        options: dict[str, Any] = {
            p.name: design.params.get(p.name, p.default) for p in self.params
        }
        if self.weights and design.weights is not None:
            options[self.weights] = design.weights[replicate]
        elif self.weights and ones:
            options[self.weights] = np.ones(design.n)
        return data, options


def _parameters(function: Any) -> list[inspect.Parameter]:
    try:
        return list(signature_of(function).parameters.values())
    except TypeError, ValueError:
        raise InputError("a definition is a Python function, and a kind a fitgate.Kind") from None


def _settings(parameters: list[inspect.Parameter]) -> Iterator[Setting]:
    """A default that JSON cannot hold, such as a function, is left to the definition."""
    for parameter in parameters:
        default: Any = parameter.default
        if parameter.name in _WEIGHTS:
            continue
        if default is parameter.empty:
            yield Setting(parameter.name, float("nan"), has_default=False)
        elif isinstance(default, _PLAIN_VALUES):
            yield Setting(parameter.name, default)  # type: ignore[arg-type]


def _constants(code: CodeType | None) -> Iterator[float]:
    for constant in code.co_consts if code else ():
        if isinstance(constant, CodeType):
            yield from _constants(constant)
        elif isinstance(constant, int | float) and abs(constant) < 2**53:
            yield float(constant)
