"""Turn the text of an expression into a small tree. Only listed syntax gets through."""

import ast
import keyword
import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce

from fitgate_base.errors import InputError

MAX_CHARACTERS = 5000
MAX_DEPTH = 120


@dataclass(frozen=True)
class Constant:
    value: float | str


@dataclass(frozen=True)
class Name:
    """`coef.x` and `coef["x"]` both have the path ("coef", "x")."""

    path: tuple[str, ...]

    def __str__(self) -> str:
        return ".".join(self.path)


@dataclass(frozen=True)
class Call:
    """A function or an operator, which goes by its symbol."""

    function: str
    arguments: tuple[Node, ...]
    keywords: tuple[tuple[str, Node], ...] = ()

    def with_each(self, change: Callable[[Node], Node]) -> Call:
        """The same call, with `change` applied to every argument."""
        keywords = tuple((key, change(value)) for key, value in self.keywords)
        return Call(self.function, tuple(map(change, self.arguments)), keywords)


Node = Constant | Name | Call

_OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.USub: "unary -",
    ast.UAdd: "unary +",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.And: "and",
    ast.Or: "or",
    ast.Not: "not",
}
_TOKEN = re.compile(
    r"""(?P<kept>"[^"]*"|'[^']*'|(?<![\w.])(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)"""
    r"|`(?P<quoted>[^`]+)`|(?P<word>[^\W\d]\w*)|(?P<symbol>[\^\n−])"
)
# "^" is replaced among the tokens: as Python's XOR it would bind more loosely than "+".
_SYMBOLS = {"^": "**", "\n": " ", "−": "-"}


def parse(text: str) -> Node:
    """The tree of `text`, or an `InputError` that says what is wrong with it."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"an expression may have at most {MAX_CHARACTERS} characters")
    reader = _Reader(text)
    source = _TOKEN.sub(reader.as_python, text).strip()
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source, mode="eval")
    except (SyntaxError, ValueError, MemoryError, RecursionError) as error:
        reason = error.msg if isinstance(error, SyntaxError) else "it is nested too deeply"
        raise InputError(f"cannot read the expression {text[:200]!r}: {reason}") from None
    return reader.convert(tree.body, depth=0)


def walk(node: Node) -> Iterator[Node]:
    """`node` and everything under it."""
    yield node
    if isinstance(node, Call):
        for child in (*node.arguments, *(value for _, value in node.keywords)):
            yield from walk(child)


def substitute(node: Node, replacement: Callable[[Name], Node]) -> Node:
    """`node` with every name replaced."""
    if isinstance(node, Call):
        return node.with_each(lambda child: substitute(child, replacement))
    return replacement(node) if isinstance(node, Name) else node


class _Reader:
    def __init__(self, text: str) -> None:
        self.text = text
        self.spellings: dict[str, str] = {}

    def as_python(self, token: re.Match[str]) -> str:
        if token["symbol"]:
            return _SYMBOLS[token["symbol"]]
        word = token["word"]
        if token["kept"] or word in ("and", "or", "not"):
            return token[0]
        # Python would refuse a keyword as a name, and respell one outside ASCII.
        if word and word.isascii() and not keyword.iskeyword(word):
            return word
        stand_in = f"_quoted_{len(self.spellings)}_"
        self.spellings[stand_in] = word or token["quoted"]
        return stand_in

    def convert(self, node: ast.expr, depth: int) -> Node:
        if depth > MAX_DEPTH:
            raise InputError(f"an expression may nest at most {MAX_DEPTH} operations")

        def under(*children: ast.expr) -> tuple[Node, ...]:
            return tuple(self.convert(child, depth + len(children)) for child in children)

        match node:
            case ast.Constant(value=str(text)):
                return Constant(text)
            case ast.Constant(value=int(number) | float(number)):
                return Constant(float(str(number)))
            case ast.BinOp(left, operator, right):
                operands = self.convert(left, depth + 1), self.convert(right, depth + 1)
                return Call(self._symbol(operator), operands)
            case ast.UnaryOp(unary, operand):
                return Call(self._symbol(unary), under(operand))
            case ast.BoolOp(logical, values):
                return _chain(self._symbol(logical), under(*values))
            case ast.Compare(left, comparisons, others):
                sides = under(left, *others)
                pairs = [Call(self._symbol(c), sides[i : i + 2]) for i, c in enumerate(comparisons)]
                return _chain("and", tuple(pairs))
            case ast.Call(ast.Name() | ast.Attribute() as function, arguments, keywords):
                named = tuple((key.arg or "**", *under(key.value)) for key in keywords)
                return Call(".".join(self._path(function)), under(*arguments), named)  # type: ignore[arg-type]
        return Name(self._path(node))

    def _path(self, node: ast.expr) -> tuple[str, ...]:
        path: list[str] = []
        while not isinstance(node, ast.Name):
            match node:
                case ast.Attribute(owner, part) | ast.Subscript(owner, ast.Constant(str(part))):
                    path.append(part)
                    node = owner
                case _:
                    raise self._not_allowed()
        return tuple(self.spellings.get(part, part) for part in (node.id, *reversed(path)))

    def _symbol(self, operator: ast.AST) -> str:
        if type(operator) not in _OPERATORS:
            raise self._not_allowed()
        return _OPERATORS[type(operator)]

    def _not_allowed(self) -> InputError:
        return InputError(
            f"cannot read the expression {self.text[:200]!r}: it may hold only numbers, names, "
            "arithmetic, comparisons, and/or/not and functions"
        )


def _chain(symbol: str, operands: tuple[Node, ...]) -> Node:
    return reduce(lambda left, right: Call(symbol, (left, right)), operands)
