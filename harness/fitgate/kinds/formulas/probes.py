"""The probes for a formula: the shared ones brought inside its domain, and some of its own."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from fitgate.conformance.case_factory import CaseFactory, whole_numbers
from fitgate.conformance.probe import Family, Group, Ladder, Level, Probe, decades
from fitgate.conformance.probes import select
from fitgate.core.call import Data
from fitgate.core.design import Design
from fitgate.core.input_format import InputFormat
from fitgate.kinds.formulas import edges
from fitgate.kinds.formulas.domains import Ranges, is_whole
from fitgate.kinds.formulas.referee import FormulaReferee
from fitgate.oracle.case import Case
from fitgate.oracle.judging import judge

_PAIRED = (Group.ANY, Group.ONE_ROW, Group.TWO_ARRAYS, Group.SIGNAL)
_GROUPS = {
    Data.SINGLE: (Group.ANY, Group.ONE_ROW),
    Data.PAIR: (*_PAIRED, Group.PREDICTORS),
    Data.MATRIX: (*_PAIRED, Group.PREDICTORS, Group.COLUMNS),
    Data.PREDICTIONS: (*_PAIRED, Group.SCORES),
}
_ABOUT_PREDICTING = ("tidy/new-rows", "size/many-new-rows")

tidy = Family("tidy", Level.BASIC)
offset = Family("offset", Level.REAL)
scale = Family("scale", Level.REAL)


def probes_for(data: Data, domain: Ranges, without: Collection[str] = ()) -> tuple[Probe, ...]:
    """`without` holds the beginnings of ids."""
    groups, left_out = _GROUPS[data], [*without, *_ABOUT_PREDICTING]
    if data is Data.SINGLE:
        # A statistic may well read a column as a table, and give a value for each of its rows.
        left_out.append("containers/column-vector")
    own = [p for family in (tidy, offset, scale) for p in family.probes if p.group in groups]
    every = (*select(*groups, without=left_out), *own, *edges.probes_for(domain))
    return tuple(_adapted(probe, domain) for probe in every)


@tidy.probe("ties")
def ties(factory: CaseFactory) -> Iterator[Case]:
    """Few distinct values, in even and odd numbers, as ratings and ranks are."""
    for n, low, high in ((6, 1, 3), (9, 1, 4), (20, -2, 2), (31, 0, 5), (40, 1, 10)):
        yield factory.case(whole_numbers(factory.tidy(n, 2), low, high))
    for n in (2, 6, 7, 10):
        design = factory.tidy(n, 1)
        yield factory.case(replace(design, y=np.asarray(design.y.argsort().argsort() + 1, float)))


@tidy.probe("skewed")
def skewed(factory: CaseFactory) -> Iterator[Case]:
    """All of one sign, with a long tail, as prices and durations are."""
    for n, sign in ((15, 1), (50, 1), (16, -1)):

        def stretched(values: Any, sign: int = sign) -> Any:
            return sign * np.exp(values / np.abs(values).max(initial=1) * 3)

        yield factory.case(factory.tidy(n, 2).with_columns(stretched).with_outcome(stretched))


@offset.probe("both", group=Group.PREDICTORS, ladder=Ladder("offsets", decades(2, 9)))
def both_far(factory: CaseFactory, distance: float) -> Iterator[Case]:
    """A sum of products cancels badly only when both factors are far from zero."""
    moved = partial(np.add, distance)
    design = factory.tidy(20, 2).with_columns(moved).with_outcome(moved)
    yield from map(factory.case, factory.variants(design))


@offset.probe("bias", group=Group.SCORES, ladder=Ladder("offsets", decades(2, 9)))
def bias(factory: CaseFactory, distance: float) -> Iterator[Case]:
    design = factory.tidy(20)
    for each in factory.variants(replace(design, predicted=design.arrays["predicted"] + distance)):
        yield factory.case(each)


@scale.probe("both", group=Group.PREDICTORS, ladder=Ladder("scales", decades(-2, -12, 2)))
def both_small(factory: CaseFactory, factor: float) -> Iterator[Case]:
    scaled = partial(np.multiply, factor)
    yield factory.case(factory.tidy(20, 2).with_columns(scaled).with_outcome(scaled))


@scale.probe("mixed-rows", ladder=Ladder("ratios of scale", decades(2, 12, 2)))
def mixed_rows(factory: CaseFactory, ratio: float) -> Iterator[Case]:
    """Rows of very different sizes. A floor on a divisor or inside a logarithm shows here."""
    design = factory.tidy(20, 2)
    factors = ratio ** -factory.rng.permutation(np.linspace(0, 1, design.n))
    yield factory.case(design.with_outcome(partial(np.multiply, factors)))


def _adapted(probe: Probe, domain: Ranges) -> Probe:
    def cases(factory: CaseFactory, *step: float) -> Iterator[Case]:
        for case in probe.cases(factory, *step):
            case = _inside(case, domain, on_ladder=bool(step))
            if probe.level > Level.BASIC or (case.is_valid and _is_basic(case)):
                yield case

    ladder = probe.ladder
    if ladder and ladder.axis == "rows":
        ladder = replace(ladder, steps=tuple(n for n in ladder.steps if n <= domain.most_rows))
    return replace(probe, cases=cases, ladder=ladder)


def _inside(case: Case, domain: Ranges, on_ladder: bool) -> Case:
    """Bring data into the domain if that keeps the probe's point. Else the case is not sent."""
    design = replace(case.design, X_test=None)
    outside = domain.outside(design)
    # Truth and predictions are changed together, though only one of them may be free to change.
    has_valid_partner = len(outside) == 1 and design.predicted is not None
    fitted: dict[str, Any] = {
        name: domain.by_array[name].fitted(design.arrays[name])
        for name in outside
        if has_valid_partner or case.complete or (not on_ladder and is_whole(design.arrays[name]))
    }
    design = replace(design, **fitted)
    input_format = _holding(case.input_format, design) if fitted else case.input_format
    return replace(case, design=design, names=tuple(case.kind.by_name), input_format=input_format)


def _holding(given: InputFormat, design: Design) -> InputFormat:
    """Floats in place of an integer type that cannot hold its array."""
    x_floats, y_floats = replace(given, x_dtype="float64"), replace(given, y_dtype="float64")
    choices = (given, x_floats, y_floats, replace(x_floats, y_dtype="float64"))
    return next(each for each in choices if each.can_hold(design))


def _is_basic(case: Case) -> bool:
    """Whether the formula is defined on the data, and is right there even when run in floats."""
    referee = case.referee
    if not isinstance(referee, FormulaReferee):
        return True
    if referee.is_partly_undefined:
        return False
    in_floats = referee.textbook.evaluator.answers([case.design], in_floats=True)
    values = {name: referee.stacked(in_floats, name) for name in case.names}
    return not in_floats[0].values or not judge(referee, values).mismatches
