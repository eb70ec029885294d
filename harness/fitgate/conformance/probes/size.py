"""Lengths and widths at and just past the block sizes that code tends to use."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fitgate.conformance.case_factory import CORE, CaseFactory
from fitgate.conformance.probe import Family, Group, Ladder, Level
from fitgate.core.call import Ability
from fitgate.oracle.case import Case

family = Family("size", Level.REAL)

_ROWS = (521, 1_031, 2_063, 4_111, 8_209, 16_411, 32_771, 65_537, 131_101, 262_147)
_ROUND = (128, 256, 500, 1_000, 2_048, 4_096, 10_000, 16_384, 30_000, 65_536)
"""Here a block loop has no remainder."""


@family.probe("round", ladder=Ladder("rows", _ROUND, paced=True))
@family.probe("long", ladder=Ladder("rows", (*_ROWS, 524_309, 1_048_583), paced=True))
def long(factory: CaseFactory, n: int) -> Iterator[Case]:
    design = factory.tidy(n, 2 if n < 100_000 else 1)
    if design.X_test is not None:
        # Beside rows from every part of the data, so that no part can be left out unseen.
        spread = np.linspace(0, n - 1, 8).astype(int)
        design = replace(design, X_test=design.X[:, spread] + 1e-7)
    # A fit's exact MAE needs every residual, which on long data takes seconds.
    yield factory.case(design, CORE if n < 20_000 else tuple(set(CORE) - {"mae"}))
    if Ability.WEIGHTS in factory.abilities and n < 20_000:
        yield factory.case(factory.weighted(design), CORE)
    if "p" in factory.kind.probed_on(design) and n < 20_000:
        # So weak a fit that its p-values are not zero: t is still not the normal here.
        yield factory.case(factory.tidy(n, 2, noise=n**0.5 / 4), ("p", "f_p", "ci_low", "coef"))


@family.probe(
    "wide", group=Group.COLUMNS, ladder=Ladder("columns", (11, 17, 24, 33, 51, 66), paced=True)
)
def wide(factory: CaseFactory, p: int) -> Iterator[Case]:
    yield factory.case(factory.tidy(2 * p + 9, p), CORE)


@family.probe(
    "many-new-rows", group=Group.COLUMNS, ladder=Ladder("new rows", (131, *_ROWS[:4]), paced=True)
)
def many_new_rows(factory: CaseFactory, count: int) -> Iterator[Case]:
    new = factory.rng.standard_normal((1, count, 2))
    yield factory.case(replace(factory.tidy(25, 2), X_test=new), ("coef", "predictions"))
