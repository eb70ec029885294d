"""The one expression evaluator, for checks, formulas and generated columns alike."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from fitgate_base.errors import InputError, unknown
from fitgate_base.expressions.functions import CONSTANTS, MATHS, OPERATORS, Function
from fitgate_base.expressions.syntax import Call, Constant, Name, Node, parse, walk

Lookup = Callable[[Name], Any]
"""Gives a name's number or array, and raises `InputError` for a name that it does not know."""


@dataclass(frozen=True)
class Expression:
    """Text that has been parsed. Evaluating it can call nothing but the functions offered."""

    text: str
    root: Node

    @classmethod
    def parse(cls, written: object) -> Expression:
        if isinstance(written, Expression):
            return written
        if isinstance(written, bool) or not isinstance(written, str | Real):
            raise InputError(f"expected a number or an expression, but got {written!r:.80}")
        text = str(written).strip()
        return cls(text, parse(text))

    def __str__(self) -> str:
        return self.text

    @cached_property
    def names(self) -> tuple[Name, ...]:
        return names_in(self.root)

    @cached_property
    def functions(self) -> frozenset[str]:
        return frozenset(node.function for node in walk(self.root) if isinstance(node, Call))

    def evaluate(self, lookup: Lookup, functions: Mapping[str, Function] = MATHS) -> Any:
        return evaluate(self.root, lookup, functions)


def names_in(root: Node) -> tuple[Name, ...]:
    """Each name under `root`, once, in the order written."""
    return tuple(dict.fromkeys(node for node in walk(root) if isinstance(node, Name)))


def lookup_in(values: Mapping[str, Any], what: str = "name") -> Lookup:
    """Look names up in a flat mapping, then among the constants."""

    def lookup(name: Name) -> Any:
        spelling = str(name)
        if spelling in values:
            return values[spelling]
        if spelling in CONSTANTS:
            return CONSTANTS[spelling]
        raise InputError(unknown(what, spelling, values))

    return lookup


def evaluate(
    root: Node,
    lookup: Lookup,
    functions: Mapping[str, Function] = MATHS,
    adjust: Callable[[Node, Any], Any] | None = None,
) -> Any:
    """The value of a tree. What is undefined comes back as NaN or infinity, without a warning.

    `adjust` is shown each part's value, and returns the value to go on with.
    """
    with np.errstate(all="ignore"):
        return _Evaluation(lookup, functions, adjust).value_of(root)


class _Evaluation(NamedTuple):
    """Nested functions that call each other would form a cycle, and keep the data in memory."""

    lookup: Lookup
    functions: Mapping[str, Function]
    adjust: Callable[[Node, Any], Any] | None

    def value_of(self, node: Node) -> Any:
        return self.adjust(node, self._computed(node)) if self.adjust else self._computed(node)

    def _computed(self, node: Node) -> Any:
        if isinstance(node, Constant):
            return node.value
        if isinstance(node, Name):
            return self.lookup(node)
        function = self.functions.get(node.function) or OPERATORS.get(node.function)
        if function is None:
            raise InputError(unknown("function", node.function, self.functions))
        arguments = [self.value_of(argument) for argument in node.arguments]
        keywords = {key: self.value_of(argument) for key, argument in node.keywords}
        try:
            return function(*arguments, **keywords)
        except InputError:
            raise
        except (TypeError, ValueError, OverflowError) as error:
            raise InputError(_misuse(node, function, arguments, error)) from None


def _misuse(call: Call, function: Function, arguments: list[Any], error: Exception) -> str:
    if any(np.asarray(argument).dtype.kind == "U" for argument in arguments):
        return f"{call.function!r} needs numbers, but was given text"
    if isinstance(error, TypeError) and call.function not in OPERATORS:
        parameters = ", ".join(inspect.signature(function).parameters)
        return f"wrong arguments for {call.function}({parameters})"
    return f"{call.function}: {error}"
