"""Read the text of a formula. formulaic finds its structure and evaluates nothing."""

import re
from typing import Any

lazy from formulaic.errors import FormulaicError
lazy from formulaic.parser import DefaultOperatorResolver
lazy from formulaic.parser.algos import tokenize, tokens_to_ast

from fitgate.formula.factors import BARE_NAME, QUOTED, Factor
from fitgate.formula.terms import Power, Product, Sum, Symbol, Tree
from fitgate_base.errors import InputError

MAX_CHARACTERS = 20_000
_MAX_DEPTH = 50
_SIMPLE_TERM = re.compile(rf"\s*(\.|`[^`]+`|{BARE_NAME}(?:\({BARE_NAME}\))?)\s*")
_BACKTICKS = "a column name with spaces or symbols goes in backticks"


def parse(text: str) -> tuple[Factor, Tree]:
    """The response, and the tree of the right side."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"a formula may have at most {MAX_CHARACTERS:,} characters")
    try:
        left, right = _sides(text)
        return _response(left), _simple_sum(right) or _convert(_syntax_tree(right), depth=0)
    except InputError as error:
        raise InputError(f"in the formula {text[:200]!r}: {error.message}") from None


def _sides(text: str) -> tuple[str, str]:
    tildes = [found.start() for found in re.finditer(f"{QUOTED}|~", text) if found[0] == "~"]
    if len(tildes) == 1:
        left, right = text[: tildes[0]].strip(), text[tildes[0] + 1 :].strip()
        if left and right:
            return left, right
    raise InputError("expected a response, one ~ and the predictors, as in y ~ x")


def _response(text: str) -> Factor:
    try:
        response = Factor.parse(text)
    except InputError as error:
        advice = "" if "backticks" in error.message else f" ({_BACKTICKS})"
        raise InputError(error.message + advice) from None
    if response.marked:
        raise InputError("the response must be numbers, not a category")
    return response


def _simple_sum(text: str) -> Sum | None:
    """Most formulas only add terms up, and are spared the 0.4 s that formulaic takes to import."""
    parts = [part.strip() for part in text.split("+")]
    if not all(_SIMPLE_TERM.fullmatch(part) for part in parts):
        return None
    return Sum(tuple((True, Symbol(part) if part == "." else Factor.parse(part)) for part in parts))


def _syntax_tree(text: str) -> Any:
    # R allows a space between a function and its bracket.
    text = re.sub(rf"({QUOTED})|(?<=\w)\s+(?=\()", lambda found: found[1] or "", text)
    try:
        return tokens_to_ast(tokenize(text), DefaultOperatorResolver())
    except FormulaicError as error:
        # The later lines repeat the formula with colour codes.
        reason = str(error).partition("\n")[0].rstrip(".")
        raise InputError(f"{reason[:1].lower()}{reason[1:200]} ({_BACKTICKS})") from None
    except AttributeError, LookupError:
        raise InputError("its operators and brackets do not fit together") from None


def _convert(node: Any, depth: int) -> Tree:
    if node is None:
        raise InputError("it has no terms")
    if depth > _MAX_DEPTH:
        raise InputError(f"it may nest at most {_MAX_DEPTH} operations")
    match _operator(node):
        case None:
            return _leaf(node)
        case "+" | "-":
            return _sum(node, depth + 1)
        case ":" | "*" | "/" as operator:
            return Product(operator, *(_operand(side, depth + 1) for side in node.args))
        case "^" | "**":
            return _power(_operand(node.args[0], depth + 1), node.args[1])
        case operator:
            raise InputError(f"the operator {operator} is not supported")


def _operator(node: Any) -> str | None:
    return str(node.operator.symbol) if hasattr(node, "operator") else None


def _sum(node: Any, depth: int) -> Sum:
    # A long sum is a deep tree, so it is unrolled rather than recursed into.
    parts = []
    while node is not None and _operator(node) in ("+", "-"):
        parts.append((_operator(node) == "+", _convert(node.args[-1], depth)))
        node = node.args[0] if len(node.args) == 2 else None
    if node is not None:
        parts.append((True, _convert(node, depth)))
    return Sum(tuple(reversed(parts)))


def _operand(node: Any, depth: int) -> Tree:
    tree = _convert(node, depth)
    if tree in (Symbol.INTERCEPT, Symbol.NO_INTERCEPT):
        raise InputError("arithmetic goes inside I(), as in I(1/x)")
    return tree


def _power(base: Tree, exponent: Any) -> Power:
    if isinstance(base, Factor):
        # R would quietly drop the power, which nobody who writes it means.
        raise InputError(f"^ crosses terms; for a power write I({base.name}^2)")
    if _operator(exponent) or not re.fullmatch("[1-9][0-9]{0,5}", exponent.token):
        raise InputError("^ should be followed by a whole number, as in (a + b)^2")
    return Power(base, int(exponent.token))


def _leaf(token: Any) -> Tree:
    kind, text = token.kind.value, token.token
    if kind == "name":
        return Factor.column(text)
    if kind == "python":
        return Factor.parse(text)
    if text in (".", "0", "1"):
        return Symbol(text)
    raise InputError(
        f"{text[:80]} is not a term; arithmetic goes inside I(), and a column name in backticks"
    )
