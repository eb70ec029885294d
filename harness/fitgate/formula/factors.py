"""A factor: one column, or one expression of columns, in a formula."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from fitgate_base.errors import InputError, unknown
from fitgate_base.expressions.expression import evaluate, lookup_in, names_in
from fitgate_base.expressions.functions import MATHS, OPERATORS, Function
from fitgate_base.expressions.syntax import Call, Constant, Name, Node, parse, walk

QUOTED = r"""`[^`]*`|"[^"]*"|'[^']*'"""
BARE_NAME = r"\.?\d*[^\W\d][\w.]*"

_FUNCTIONS: Mapping[str, Function] = {**MATHS, "I": lambda x: x}
_CATEGORY_MARKS = ("C", "factor", "as.factor")
_ADVICE = {
    "poly": "write the powers out, as in x + I(x^2)",
    "offset": "subtract it from the response, as in I(y - z) ~ x",
    "ln": "log is the natural logarithm",
    "ifelse": "write where(condition, a, b)",
    "Q": "put the name in backticks",
}
_WORD = re.compile(rf"{QUOTED}|(?<![\w.])(?P<word>[^\W\d][\w.]*)(?P<call>\s*\()?")


@dataclass(frozen=True)
class Factor:
    """Factors that differ only in spacing are equal."""

    name: str = field(compare=False)
    root: Node
    marked: bool = False
    """It was written inside `C()`, so even numbers are categories."""

    @classmethod
    def column(cls, name: str) -> Factor:
        return cls(name, Name((name,)))

    @classmethod
    def parse(cls, text: str) -> Factor:
        if re.fullmatch(rf"{BARE_NAME}|`[^`]+`", text):
            return cls.column(text.strip("`"))
        name = text.replace("`", "")
        root = parse(_WORD.sub(_as_expression, text))
        marked = isinstance(root, Call) and root.function in _CATEGORY_MARKS
        if marked:
            root = _only_argument(root, name)
        _check_functions(root)
        if not names_in(root):
            raise InputError(f"{name} uses no column")
        return cls(name, root, marked)

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(str(name) for name in names_in(self.root))

    @property
    def is_column(self) -> bool:
        return isinstance(self.root, Name)

    @property
    def numeric_variables(self) -> Iterator[str]:
        """The names that go into arithmetic or a maths function."""
        for node in walk(self.root):
            if isinstance(node, Call) and node.function not in ("==", "!=", "I", "where"):
                yield from (str(name) for name in node.arguments if isinstance(name, Name))

    def evaluate(self, values: Mapping[str, Any]) -> Any:
        return evaluate(self.root, lookup_in(values, "column"), _FUNCTIONS)


def _as_expression(token: re.Match[str]) -> str:
    if token["call"]:
        return re.sub(r"^(np|numpy)\.", "", token[0])
    # R's names, such as pop.15, are not attribute access.
    return f"`{token[0]}`" if "." in (token["word"] or "") else token[0]


def _only_argument(call: Node, name: str) -> Node:
    match call:
        case Call(_, (argument,), ()) if not isinstance(argument, Constant):
            return argument
    raise InputError(f"{name} should hold one column; the first level in order is the reference")


def _check_functions(root: Node) -> None:
    for function in (node.function for node in walk(root) if isinstance(node, Call)):
        if function in _CATEGORY_MARKS:
            raise InputError(f"{function}() cannot stand inside another function")
        if function in _ADVICE:
            raise InputError(f"unknown function {function!r}; {_ADVICE[function]}")
        if function not in _FUNCTIONS and function not in OPERATORS:
            raise InputError(
                f"{unknown('function', function, [*_FUNCTIONS, 'C'])} "
                "(a column name with brackets goes in backticks)"
            )
