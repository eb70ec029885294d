"""Options and hard data two at a time, since code often has a second path for such a pair.

`crossed/pairs` is a pairwise covering array of the conditions that any subject must answer. Each
of the others puts one more condition, or a size, beside every one of those.

A condition is left out if the subject fails it alone. So a fault of one family keeps to that
family's ids, where the user may have skipped or accepted it.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial

from fitgate.conformance import conditions
from fitgate.conformance.case_factory import CORE, CaseFactory
from fitgate.conformance.conditions import Condition
from fitgate.conformance.covering import covering_array
from fitgate.conformance.crossing import crossed_case
from fitgate.conformance.probe import Group, Ladder, Level, Probe
from fitgate.core.call import Ability
from fitgate.oracle.case import Case

_Values = Callable[[Sequence[float]], Sequence[float]]
"""Chooses among the values of a parameter."""

_ROWS = 48
_LENGTHS = Ladder("rows", (1_031, 2_063, 4_111, 8_209, 32_771, 131_101), paced=True)
_WIDTHS = Ladder("columns", (17, 131), paced=True)
_MOST_ROWS_ROBUST = 40_000
_MOST_COLUMNS_CROSSED = 20
"""Past these sizes, the exact answers to every row would take longer than the rest of the suite."""
_ON_LARGE_DATA = ("coef", "se", "p", "r2", "predictions")
_WHOLE_FAMILIES = ("offset", "scale", "collinear", "noise", "integers")
"""Here one fault shows in any probe of the family, by the luck of the data."""


def pairs(factory: CaseFactory) -> Iterator[Case]:
    factors = _factors(factory)
    for index, row in enumerate(covering_array(factors, 2, Condition.goes_with)):
        yield crossed_case(factory, row, _ROWS, (2, 3, 1)[index % 3])


def beside(extras: Sequence[Condition], factory: CaseFactory) -> Iterator[Case]:
    for extra in extras:
        if _is_passed(factory, extra):
            others = [each for f in conditions.FACTORS for each in f if not each.goes_with(extra)]
            for row in _each_once(factory, without=others):
                yield crossed_case(factory, [*row, extra], _ROWS, 2, CORE)


def long(factory: CaseFactory, n: int) -> Iterator[Case]:
    if not factory.passes("size/long"):
        return
    without = conditions.ROBUST if n > _MOST_ROWS_ROBUST else ()
    for row in _each_once(factory, without, values=_ends):
        yield crossed_case(factory, row, n, 2 if n < 10_000 else 1, _ON_LARGE_DATA)
    for extra in (conditions.GAP, conditions.LABELS):
        if n in (1_031, 8_209) and _is_passed(factory, extra):
            yield crossed_case(factory, [extra], n, 2, _ON_LARGE_DATA)


def wide(factory: CaseFactory, p: int) -> Iterator[Case]:
    if not factory.passes("size/wide"):
        return
    if p <= _MOST_COLUMNS_CROSSED:
        for row in _each_once(factory, without=()):
            yield crossed_case(factory, row, 3 * p + 40, p, _ON_LARGE_DATA)
        return
    # The least penalty, so that the last slopes are not zero by right.
    varied = [param for param in factory.kind.call.params if param.name in factory.abilities]
    least = [conditions.with_param(e.name, min(filter(None, e.values))) for e in varied if e.values]
    options = [c for c in (conditions.WEIGHTS, conditions.NO_INTERCEPT) if _is_passed(factory, c)]
    for row in (least, [*options, *least]) if options else (least,):
        yield crossed_case(factory, row, 2 * p, p, ("coef", "se", "predictions"))


def _ends(values: Sequence[float]) -> Sequence[float]:
    return sorted({min(values), max(values)}) if values else ()


def _each_once(
    factory: CaseFactory, without: Collection[Condition], values: _Values = list
) -> list[list[Condition]]:
    """As few rows as the largest factor has conditions, since other probes try the plain call."""
    factors = [
        [each for each in factor if each not in without] for factor in _factors(factory, values)
    ]
    plain = [factor[0] for factor in factors]
    return list(covering_array(factors, 1, Condition.goes_with, covered=plain)) or [[]]


def _factors(factory: CaseFactory, values: _Values = list) -> list[list[Condition]]:
    """Each begins with a condition that changes nothing."""
    passed = [[each for each in f if _is_passed(factory, each)] for f in conditions.FACTORS]
    params = [
        [conditions.with_param(param.name, value) for value in values(param.values)]
        for param in factory.kind.call.params
        if param.name in factory.abilities
    ]
    return [[Condition(conditions.PLAIN), *factor] for factor in (*passed, *params) if factor]


def _is_passed(factory: CaseFactory, condition: Condition) -> bool:
    probe = condition.probe or ""
    family = probe.partition("/")[0]
    return factory.passes(probe) and (family not in _WHOLE_FAMILIES or factory.passes(f"{family}/"))


_crossing = partial(Probe, level=Level.REAL, is_crossed=True)

PROBES = (
    _crossing("missing/crossed", cases=partial(beside, [conditions.GAP])),
    _crossing(
        "degenerate/crossed", cases=partial(beside, [conditions.DEPENDENT]), group=Group.LINEAR_FITS
    ),
    _crossing(
        "containers/crossed",
        cases=partial(beside, [conditions.LISTS, conditions.LABELS]),
        needs=Ability.ARRAYS,
    ),
    _crossing("size/crossed-long", cases=long, ladder=_LENGTHS),
    _crossing("size/crossed-wide", cases=wide, ladder=_WIDTHS, group=Group.COLUMNS),
    _crossing("crossed/pairs", cases=pairs),
)
