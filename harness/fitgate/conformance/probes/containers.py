"""Inputs that nobody promised. Raising is right; a silent wrong number is not."""

from collections.abc import Iterator
from dataclasses import replace

from fitgate.conformance.case_factory import CORE, CaseFactory
from fitgate.conformance.probe import Family, Group, Level
from fitgate.core.call import Ability, Data
from fitgate.oracle.case import Case

family = Family("containers", Level.REAL)


@family.probe("lists", needs=Ability.ARRAYS)
def lists(factory: CaseFactory) -> Iterator[Case]:
    for p in (1, 2):
        yield factory.case(factory.tidy(9, p), CORE, container="list")


@family.probe("pandas-index", needs=Ability.ARRAYS)
def pandas_index(factory: CaseFactory) -> Iterator[Case]:
    for p in (1, 2):
        for design in factory.variants(factory.tidy(9, p)):
            yield factory.case(design, CORE, container="labelled")


@family.probe("column-vector", needs=Ability.ARRAYS)
def column_vector(factory: CaseFactory) -> Iterator[Case]:
    shapes = ["column y"]
    if factory.kind.call.data is Data.PREDICTIONS:
        shapes += ["column predicted", "columns"]
    for container in shapes:
        for design in factory.variants(factory.tidy(9, 2)):
            yield factory.case(design, CORE, container=container)


@family.probe("unequal-lengths", group=Group.TWO_ARRAYS, needs=Ability.ANY_LENGTHS)
def unequal_lengths(factory: CaseFactory) -> Iterator[Case]:
    design = factory.tidy(9, 2)
    if design.X_test is not None:
        # Only a search that lands on the row with no outcome is sure to need it.
        design = replace(design, X_test=design.X[:, -1:])
    yield factory.case(design, (factory.kind.main,), container="short")
