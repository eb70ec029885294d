"""Expand the right side of a formula into terms, as R does.

formulaic can expand too, but only when it knows the columns behind `.`, and without a limit.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum

from fitgate.formula.factors import Factor
from fitgate_base.errors import InputError

MAX_TERMS = 2000
_MAX_PAIRS = 100 * MAX_TERMS

Term = tuple[Factor, ...]
_Terms = dict[frozenset[Factor], Term]


class Symbol(Enum):
    OTHER_COLUMNS = "."
    INTERCEPT = "1"
    NO_INTERCEPT = "0"


@dataclass(frozen=True)
class Sum:
    parts: tuple[tuple[bool, Tree], ...]
    """Each is added (true) or removed (false), from left to right."""


@dataclass(frozen=True)
class Product:
    operator: str
    """One of `:`, `*` and `/`."""
    left: Tree
    right: Tree


@dataclass(frozen=True)
class Power:
    base: Tree
    degree: int


Tree = Factor | Symbol | Sum | Product | Power


def leaves(tree: Tree) -> Iterator[Factor | Symbol]:
    match tree:
        case Sum(parts):
            for _, part in parts:
                yield from leaves(part)
        case Product(_, left, right):
            yield from (*leaves(left), *leaves(right))
        case Power(base, _):
            yield from leaves(base)
        case _:
            yield tree


def expand(tree: Tree, others: Sequence[str]) -> tuple[list[Term], bool]:
    """The terms, lowest degree first, and whether there is an intercept. `.` means `others`."""
    expansion = _Expansion(others)
    terms = expansion.terms_of(tree, added=True)
    return sorted(terms.values(), key=len), expansion.intercept


class _Expansion:
    def __init__(self, others: Sequence[str]) -> None:
        self.others = _unique((Factor.column(name),) for name in others)
        self.intercept = True
        self.work = 0

    def terms_of(self, tree: Tree, added: bool) -> _Terms:
        match tree:
            case Factor():
                return _unique([(tree,)])
            case Symbol.OTHER_COLUMNS:
                self._spend(len(self.others))
                return self.others
            case Symbol():
                self.intercept = added == (tree is Symbol.INTERCEPT)
                return {}
            case Sum():
                return self._sum(tree, added)
            case Product(operator, left, right):
                sides = self.terms_of(left, added), self.terms_of(right, added)
                return _limited(self._product(operator, *sides))
            case Power(base, degree):
                return self._power(self.terms_of(base, added), degree)

    def _sum(self, tree: Sum, added: bool) -> _Terms:
        total: _Terms = {}
        for plus, part in tree.parts:
            for key, term in self.terms_of(part, added == plus).items():
                if plus:
                    total.setdefault(key, term)
                else:
                    total.pop(key, None)
        return _limited(total)

    def _product(self, operator: str, left: _Terms, right: _Terms) -> _Terms:
        if operator == ":":
            return self._pairs(left, right)
        if operator == "*":
            return _unique([*left.values(), *right.values(), *self._pairs(left, right).values()])
        whole = _unique([tuple(factor for term in left.values() for factor in term)])
        return _unique([*left.values(), *self._pairs(whole, right).values()])

    def _power(self, base: _Terms, degree: int) -> _Terms:
        total = base
        for _ in range(min(degree, len(base)) - 1):
            total = _limited(self._pairs(base, total))
        return total

    def _pairs(self, left: _Terms, right: _Terms) -> _Terms:
        self._spend(sum(map(len, left)) * len(right) + sum(map(len, right)) * len(left))
        return _unique(one + other for one in left.values() for other in right.values())

    def _spend(self, work: int) -> None:
        self.work += work
        if self.work > _MAX_PAIRS:
            raise _too_many()


def _unique(terms: Iterable[Term]) -> _Terms:
    found: _Terms = {}
    for term in terms:
        if (key := frozenset(term)) not in found:
            found[key] = tuple(dict.fromkeys(term))
    return found


def _limited(terms: _Terms) -> _Terms:
    if len(terms) > MAX_TERMS:
        raise _too_many()
    return terms


def _too_many() -> InputError:
    return InputError(f"the formula expands too far; it may have at most {MAX_TERMS} terms")
