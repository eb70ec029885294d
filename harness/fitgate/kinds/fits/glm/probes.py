"""The probes for logistic and Poisson regression. None of their data is separated."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from fitgate.conformance.case_factory import CaseFactory
from fitgate.conformance.probe import Family, Ladder, Level, decades
from fitgate.core.call import Ability
from fitgate.core.design import Design
from fitgate.kinds.fits.glm.domain import outcomes_of
from fitgate.kinds.fits.probes import at_full_precision, shared, up_to
from fitgate.oracle.case import Case
from fitgate_base.arrays import Floats

_tidy = Family("tidy", Level.BASIC)
_options = Family("options", Level.BASIC)
_calls = Family("calls", Level.BASIC)
_real_options = Family("options", Level.REAL)
_outcomes = Family("outcomes", Level.REAL)
_of_classes = Family("outcomes", Level.REAL)
_of_counts = Family("outcomes", Level.REAL)
_overflow = Family("overflow", Level.REAL)
_integers = Family("integers", Level.REAL)
_missing = Family("missing", Level.REAL)
_size = Family("size", Level.REAL)

_SHAPES = ((40, 2), (24, 1), (70, 4))


def _following(factory: CaseFactory, design: Design, level: float, strength: float = 0.7) -> Design:
    """New outcomes, whose linear predictor has this mean and SD, and any offset besides."""
    signal = design.X[0] @ factory.signed(0.5, 1, len(design.predictors))
    linear = level + strength * (signal - signal.mean())[None] / signal.std()
    known = 0.0 if design.offset is None else design.offset
    return outcomes_of(factory.kind).redrawn(design, linear + known, factory.rng)


def _with_offset(factory: CaseFactory, design: Design, centre: float, level: float) -> Design:
    offset = centre + factory.rng.uniform(-1, 1, design.y.shape)
    return _following(factory, replace(design, offset=offset, X_test=None), level - centre)


def _with_row(design: Design, x: Floats, y: float) -> Design:
    X, outcomes = np.insert(design.X, 7, x, axis=1), np.insert(design.y, 7, y, axis=1)
    return replace(design, X=X, y=outcomes)


def _where_linear_is(factory: CaseFactory, design: Design, linear: float) -> Floats:
    """A row at which the fit to `design` has this linear predictor."""
    coef = outcomes_of(factory.kind).solver(design).value("coef")[0]
    return np.asarray((linear - coef[0]) * coef[1:] / (coef[1:] @ coef[1:]))


@_tidy.probe("balance")
def balance(factory: CaseFactory) -> Iterator[Case]:
    """Outcomes that are mostly zero and mostly not, and columns that tell nothing."""
    for level, strength in ((-1.2, 0.7), (1.5, 0.7), (0, 0), (0.3, 1.2)):
        yield factory.case(_following(factory, factory.tidy(120, 2), level, strength))


@_tidy.probe("repeats")
def repeats(factory: CaseFactory) -> Iterator[Case]:
    """Rounding makes zeros and repeated rows, which count like any others."""
    for p in (1, 2):
        yield factory.case(_following(factory, factory.tidy(80, p).with_columns(np.round), 0.3))


@_tidy.probe("dummies")
def dummies(factory: CaseFactory) -> Iterator[Case]:
    """A column that is mostly ones, or starts with them, is still not the intercept."""
    design = factory.tidy(100, 2)
    for ones in (30, 70):
        X = design.X.copy()
        X[0, :, 0] = np.arange(design.n) < ones
        yield factory.case(_following(factory, replace(design, X=X), 0.3, 0.5))


@_options.probe("weights", needs=Ability.WEIGHTS)
def weights(factory: CaseFactory) -> Iterator[Case]:
    for n, p in _SHAPES:
        design = factory.tidy(n, p)
        yield factory.case(factory.weighted(design))
        yield factory.case(replace(design, weights=np.resize([1.0, 2, 3], design.y.shape)))
        yield factory.case(replace(design, weights=np.full(design.y.shape, 0.25)))


@_options.probe("no-intercept", needs=Ability.INTERCEPT)
def no_intercept(factory: CaseFactory) -> Iterator[Case]:
    for n, p in _SHAPES:
        variants = factory.variants(replace(factory.tidy(n, p), intercept=False))
        yield from map(factory.case, variants[:2])


@_options.probe("offset", needs=Ability.OFFSET)
def offset(factory: CaseFactory) -> Iterator[Case]:
    for n, p in _SHAPES:
        design = _with_offset(factory, factory.tidy(2 * n, p), centre=0.5, level=0.3)
        yield from map(factory.case, factory.variants(design))


@_real_options.probe("zero-weights", needs=Ability.WEIGHTS)
def zero_weights(factory: CaseFactory) -> Iterator[Case]:
    design = factory.weighted(factory.tidy(80, 2))
    assert design.weights is not None
    counted = design.weights * (np.arange(design.n) % 4 != 0)
    yield factory.case(_following(factory, replace(design, weights=counted), 0.3))


@_real_options.probe("weight-units", needs=Ability.WEIGHTS)
def weight_units(factory: CaseFactory) -> Iterator[Case]:
    design = factory.tidy(60, 2)
    for low, high in ((-3, -2), (5, 6), (-1, 1)):
        weights = 10 ** factory.rng.uniform(low, high, design.y.shape)
        yield factory.case(replace(design, weights=weights))


@_real_options.probe("large-offset", needs=Ability.OFFSET)
def large_offset(factory: CaseFactory) -> Iterator[Case]:
    """The logarithm of an exposure in small or large units."""
    for centre in (-8, 5, 14):
        yield factory.case(_with_offset(factory, factory.tidy(60, 2), centre, level=0.5))


@_calls.probe("no-state")
def no_state(factory: CaseFactory) -> Iterator[Case]:
    first, other = factory.tidy(60, 2), factory.tidy(60, 2)
    for design in factory.variants(first):
        # Each shares something with the first that a cache might be keyed by.
        for later in (
            _following(factory, design, 0.3),
            replace(design, y=design.y[:, ::-1]),
            design,
        ):
            yield factory.case(later, earlier=design)
    for later in (other, factory.tidy(70, 3), factory.tidy(30, 1)):
        yield factory.case(later, earlier=first)


@_outcomes.probe("rare", ladder=Ladder("rows for each event", (20, 100, 500)))
def rare(factory: CaseFactory, rarity: int) -> Iterator[Case]:
    yield factory.case(_following(factory, factory.tidy(12 * rarity, 2), -np.log(rarity)))


@_outcomes.probe("strong-effects")
def strong_effects(factory: CaseFactory) -> Iterator[Case]:
    """Means from nearly nothing upwards. A large estimate is not yet separation."""
    for strength in (2, 3, 4):
        yield factory.case(_following(factory, factory.tidy(200, 2), -1, strength))


@_of_classes.probe("nearly-separated")
def nearly_separated(factory: CaseFactory) -> Iterator[Case]:
    order = factory.rng.permutation(60)
    design = replace(factory.tidy(60, 1), X=(order[None, :, None] - 25) / 16)
    for swapped in ([27, 33], [29, 30]):
        y = (order >= 30) ^ np.isin(order, swapped)
        yield factory.case(replace(design, y=y[None].astype(float)))


@_of_counts.probe("large-counts", ladder=Ladder("counts", decades(2, 9)))
def large_counts(factory: CaseFactory, size: float) -> Iterator[Case]:
    yield factory.case(_following(factory, factory.tidy(40, 2), np.log(size)))


@_outcomes.probe("unlikely-row")
def unlikely_row(factory: CaseFactory) -> Iterator[Case]:
    """An event where the fit gives it a chance far below any floor that code puts on a mean."""
    design = _following(factory, factory.tidy(1500, 1), 0, 2.5)
    for linear in (-15, -25, -50):
        yield factory.case(_with_row(design, _where_linear_is(factory, design, linear), 1))


@_overflow.probe("rows", ladder=Ladder("linear predictors", (40, 120, 750)))
def far_rows(factory: CaseFactory, size: int) -> Iterator[Case]:
    """A row so far out that its outcome is certain. It leaves the fit as it was."""
    design = _following(factory, factory.tidy(60, 2), 0.3, 1.2)
    for y in (0, 1) if design.y.max() == 1 else (0,):
        far = _where_linear_is(factory, design, size if y else -size)
        yield factory.case(_with_row(design, far, y))


@_overflow.probe("new-rows")
def far_new_rows(factory: CaseFactory) -> Iterator[Case]:
    design = _following(factory, factory.tidy(60, 2), 0.3, 1.2)
    for sizes in ((-40, -12, 12, 40), (-800, 800 if design.y.max() == 1 else 600)):
        new = np.array([[_where_linear_is(factory, design, size) for size in sizes]])
        yield factory.case(replace(design, X_test=new), ("coef", "predictions"))


@_integers.probe("small", needs=Ability.ARRAYS)
def integers(factory: CaseFactory) -> Iterator[Case]:
    floats = factory.tidy(60, 2)
    whole = _following(factory, floats.with_columns(lambda X: np.round(2 * X)), 0.3)
    yield factory.case(floats, y_dtype="int64")
    yield factory.case(whole, x_dtype="int64", y_dtype="int64")
    if Ability.WEIGHTS in factory.abilities:
        counted = replace(whole, weights=np.resize([1.0, 2, 3, 4], whole.y.shape))
        yield factory.case(counted, x_dtype="int64", y_dtype="int64", weights_dtype="int64")
    if floats.y.max() == 1:
        yield factory.case(floats, y_dtype="bool")


@_integers.probe("narrow", needs=Ability.ARRAYS)
def narrow_integers(factory: CaseFactory) -> Iterator[Case]:
    """In an unsigned type, 2y − 1 wraps round."""
    floats = factory.tidy(60, 2)
    whole = floats.with_columns(lambda X: np.clip(np.round(50 + 15 * X), 0, 127))
    for dtype in ("uint8", "int8", "int32"):
        yield factory.case(floats, y_dtype=dtype)
        yield factory.case(_following(factory, whole, 0.3), x_dtype=dtype)


@_missing.probe("outcome")
def missing_outcome(factory: CaseFactory) -> Iterator[Case]:
    for design in factory.variants(factory.tidy(80, 2)):
        yield factory.case(replace(design, y=np.where(np.arange(design.n) % 30, design.y, np.nan)))


@_missing.probe("input")
def missing_input(factory: CaseFactory) -> Iterator[Case]:
    design = factory.tidy(80, 2).with_columns(partial(np.add, 1))
    X = design.X.copy()
    X[0, ::30, -1] = np.nan
    yield factory.case(replace(design, X=X))


@_size.probe("long", ladder=Ladder("rows", (256, 1_000, 1_031, 4_111, 16_411, 65_537), paced=True))
def long(factory: CaseFactory, n: int) -> Iterator[Case]:
    yield factory.case(factory.tidy(n, 2 if n < 10_000 else 1))


_PLAIN = (*shared("tidy/shapes"), *_options.probes)
_NEAR_COPY, _WIDE = shared("collinear/near-copy", "size/wide")
_OF_BOTH = (
    *_PLAIN,
    *_tidy.probes,
    *shared("tidy/order", "tidy/new-rows", "calls/inputs-unchanged", "calls/layouts"),
    *_calls.probes,
    *at_full_precision((*_PLAIN, *_tidy.probes)),
    *_real_options.probes,
    *_outcomes.probes,
    *_overflow.probes,
    *shared("offset/x", "offset/timestamps", "offset/years"),
    *shared("scale/small-x", "scale/large-x", "scale/mixed-units"),
    up_to(_NEAR_COPY, 1e4),
    *_integers.probes,
    *_missing.probes,
    *shared("containers/lists", "containers/pandas-index", "containers/column-vector"),
    *shared("containers/unequal-lengths", "size/many-new-rows"),
    *_size.probes,
    up_to(_WIDE, 33),
    *at_full_precision(shared("tidy/evenly-spaced")),
    *shared("missing/sentinels", "missing/crossed", "containers/crossed", "crossed/pairs"),
    *shared("size/crossed-long", "size/crossed-wide"),
)
LOGISTIC_PROBES = (*_OF_BOTH, *_of_classes.probes)
POISSON_PROBES = (*_OF_BOTH, *_of_counts.probes)
