"""Turn terms into the columns of X, with treatment coding for categories."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from math import prod

from fitgate.formula.factors import Factor
from fitgate.formula.terms import MAX_TERMS, Term
from fitgate_base.errors import InputError

Level = float | str
Levels = Mapping[Factor, tuple[Level, ...]]

_Coding = dict[Factor, bool]
"""The categories in a group of columns, and whether each keeps its first level."""


@dataclass(frozen=True)
class Predictor:
    """One column of X: the product of numeric factors and of indicators of levels."""

    name: str
    parts: tuple[tuple[Factor, int | None], ...]
    """Each factor, with the position of its level if it is a category."""


def level_name(level: Level) -> str:
    return level if isinstance(level, str) else repr(level + 0.0).removesuffix(".0")


def code(terms: Sequence[Term], intercept: bool, levels: Levels) -> tuple[Predictor, ...]:
    """The columns that span `terms`, with none to spare.

    A category loses its first level where earlier terms already span it. This is R's coding,
    except that R leaves a redundant column in `y ~ a:b`. The rule is patsy's:
    https://patsy.readthedocs.io/en/latest/formulas.html#redundancy-and-categorical-factors
    """
    spanned: set[frozenset[Factor]] = {frozenset()} if intercept else set()
    predictors: list[Predictor] = []
    for term in terms:
        _check_width(prod(len(levels[factor]) for factor in term if factor in levels), term)
        for coding in _merged(_new_margins(term, levels, spanned)):
            predictors.extend(_columns(term, coding, levels))
        _check_width(len(predictors), term)
    return tuple(predictors)


def _check_width(columns: int, term: Term) -> None:
    if columns > MAX_TERMS:
        name = ":".join(factor.name for factor in term)
        raise InputError(f"{name} takes the model past the limit of {MAX_TERMS} columns")


def _new_margins(term: Term, levels: Levels, spanned: set[frozenset[Factor]]) -> Iterator[_Coding]:
    categories = [factor for factor in term if factor in levels]
    numbers = frozenset(term).difference(categories)
    for count in range(len(categories) + 1):
        for chosen in combinations(categories, count):
            if (margin := numbers.union(chosen)) not in spanned:
                spanned.add(margin)
                yield dict.fromkeys(chosen, False)


def _merged(margins: Iterator[_Coding]) -> list[_Coding]:
    """A margin, and that margin times a category less its first level, make the whole category."""
    merged: list[_Coding] = []
    for coding in margins:
        while (factor := _absorbing(coding, merged)) is not None:
            merged.remove(_without(coding, factor))
            coding[factor] = True
        merged.append(coding)
    return merged


def _absorbing(coding: _Coding, earlier: list[_Coding]) -> Factor | None:
    margins = [(factor, _without(coding, factor)) for factor in coding if not coding[factor]]
    return next((factor for other in earlier for factor, rest in margins if rest == other), None)


def _without(coding: _Coding, factor: Factor) -> _Coding:
    return {other: whole for other, whole in coding.items() if other != factor}


def _columns(term: Term, coding: _Coding, levels: Levels) -> Iterator[Predictor]:
    def choices(factor: Factor) -> Sequence[tuple[str, tuple[Factor, int | None]]]:
        if factor not in levels:
            return [(factor.name, (factor, None))]
        mark, first = ("", 0) if coding[factor] else ("T.", 1)
        names = [f"{factor.name}[{mark}{level_name(level)}]" for level in levels[factor]]
        return [(name, (factor, index)) for index, name in enumerate(names)][first:]

    factors = [factor for factor in term if factor in coding or factor not in levels]
    # The first factor's level changes fastest.
    for chosen in product(*map(choices, reversed(factors))):
        names, parts = zip(*reversed(chosen), strict=True)
        yield Predictor(":".join(names), parts)
