"""The probes for ridge, lasso and elastic net."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from fitgate.conformance.case_factory import CaseFactory
from fitgate.conformance.probe import Family, Ladder, Level, decades
from fitgate.core.call import Ability
from fitgate.core.design import Design
from fitgate.core.kind import Domain
from fitgate.kinds.fits.probes import at_full_precision, shared, up_to, varied_shapes
from fitgate.oracle.case import Case

_FACTORS = 0.1, 1e12
"""The least and the most by which y is scaled to suit a penalty."""


class PartlyActive(Domain):
    def convert(self, design: Design, rng: np.random.Generator) -> Design:
        """Scale y so that the L1 penalty matters, and yet does not set every slope to zero."""
        threshold = design.params["alpha"] * design.params["l1_ratio"]
        largest = _largest_covariance(design)
        if not threshold or not largest:
            return design
        factor = np.clip(threshold / largest / rng.uniform(0.1, 0.6), *_FACTORS)
        # A power of two keeps round numbers round.
        return design.with_outcome(partial(np.multiply, 2.0 ** np.round(np.log2(factor))))


def _largest_covariance(design: Design) -> float:
    """The least L1 penalty that sets every slope to zero."""
    return float(np.abs((design.y[0] - design.y.mean()) @ design.X[0]).max(initial=0) / design.n)


_options = Family("options", Level.BASIC)
_penalty = Family("penalty", Level.REAL)
_of_l1 = Family("penalty", Level.REAL)


@_options.probe("parameters")
def options(factory: CaseFactory) -> Iterator[Case]:
    """The parameters together with weights, and without an intercept."""
    return varied_shapes(factory, ((20, 2), (14, 3), (9, 1), (40, 5), (25, 4), (30, 2)))


@_penalty.probe("small", needs="alpha", ladder=Ladder("alphas", decades(-2, -12, 2)))
@_penalty.probe("large", needs="alpha", ladder=Ladder("alphas", decades(2, 12, 2)))
def alpha_range(factory: CaseFactory, alpha: float) -> Iterator[Case]:
    for design in factory.variants(factory.tidy(20, 3)):
        yield factory.case(design.with_params(alpha=alpha))
    # In these units the penalty is as strong as a moderate one is on tidy data.
    rescaled = partial(np.multiply, alpha**0.5)
    design = factory.tidy(20, 3).with_columns(rescaled).with_outcome(rescaled)
    yield factory.case(design.with_params(alpha=alpha))


@_penalty.probe("more-columns-than-rows")
def more_columns_than_rows(factory: CaseFactory) -> Iterator[Case]:
    for variation, (n, p) in enumerate(((6, 6), (8, 12), (12, 30), (3, 7))):
        design = factory.tidy(p + 2, p, variation=variation).rows(slice(n))
        design = factory.kind.domain.convert(design, factory.rng)
        yield from map(factory.case, factory.variants(design))


@_penalty.probe("correlated")
def correlated(factory: CaseFactory) -> Iterator[Case]:
    """A column can matter only once another is in the fit, so screening by correlation fails."""
    for variation, share in enumerate((0.5, 0.8, 0.9, 0.95)):
        design = factory.tidy(40, 4, variation=variation)
        common = np.sqrt(share) * factory.rng.standard_normal((1, design.n, 1))
        X = common + np.sqrt(1 - share) * design.X
        y = X @ [4, -3.5, 0, 1] + 0.3 * factory.rng.standard_normal(design.y.shape)
        design = factory.kind.domain.convert(replace(design, X=X, y=y), factory.rng)
        yield factory.case(design.with_outcome(partial(np.multiply, 8)))


@_of_l1.probe("threshold")
def threshold(factory: CaseFactory) -> Iterator[Case]:
    """On either side of the penalty at which the first slope leaves zero, and far from it."""
    design = factory.tidy(20, 3)
    own = design.params["alpha"] * design.params["l1_ratio"] / _largest_covariance(design)
    for factor in (0.01, 0.99, 1.01, 1.5, 30, 1e4) if own else (1,):
        yield factory.case(design.with_outcome(partial(np.multiply, factor * (own or 1))))


@_of_l1.probe("shares", needs="l1_ratio")
def shares(factory: CaseFactory) -> Iterator[Case]:
    for l1_ratio in (0.0, 0.01, 0.99, 1.0):
        yield factory.case(factory.tidy(20, 3).with_params(l1_ratio=l1_ratio))


@_penalty.probe("no-intercept", needs=Ability.INTERCEPT)
def no_intercept(factory: CaseFactory) -> Iterator[Case]:
    """A column of ones is then penalised like any other."""
    design = factory.tidy(20, 2).with_columns(lambda X: np.insert(X, 0, 1.0, axis=2))
    yield factory.case(replace(design, intercept=False))


_WELL_CONDITIONED = shared(
    *("tidy/shapes", "tidy/strength", "tidy/order", "tidy/zeros", "tidy/repeats", "tidy/dummies"),
    *("tidy/outliers", "tidy/perfect", "tidy/new-rows", "options/weights", "options/no-intercept"),
    *("calls/inputs-unchanged", "calls/no-state", "calls/layouts"),
)
_SLOW_TO_CONVERGE = shared("tidy/signs", "tidy/units", "tidy/evenly-spaced")
_HARD = shared(
    *("options/zero-weights", "options/weight-units"),
    *("offset/x", "offset/y", "offset/timestamps", "offset/years"),
    *("scale/small-x", "scale/large-x", "scale/small-y", "scale/large-y", "scale/mixed-units"),
    *("integers/small", "integers/narrow", "integers/large", "integers/booleans"),
    *("missing/outcome", "missing/input", "missing/both"),
    *("degenerate/constant-column", "degenerate/dependent-columns", "degenerate/constant-outcome"),
    *("containers/lists", "containers/pandas-index", "containers/column-vector"),
    *("containers/unequal-lengths", "size/round", "size/long", "size/wide", "size/many-new-rows"),
    *("missing/sentinels", "missing/crossed", "containers/crossed", "crossed/pairs"),
    *("size/crossed-long", "extreme/few-digits"),
)
_NEAR_COPY, _CROSSED_WIDE = shared("collinear/near-copy", "size/crossed-wide")

RIDGE_PROBES = (
    *_WELL_CONDITIONED,
    *_SLOW_TO_CONVERGE,
    *_options.probes,
    *_penalty.probes,
    *_HARD,
    _NEAR_COPY,
    _CROSSED_WIDE,
    *shared("collinear/powers", "extreme/trending-series", "extreme/calibration"),
)
NET_PROBES = (
    *_WELL_CONDITIONED,
    *_options.probes,
    *at_full_precision((_WELL_CONDITIONED[0], *_options.probes, *_SLOW_TO_CONVERGE)),
    *_penalty.probes,
    *_of_l1.probes,
    *_HARD,
    # Coordinate descent needs about the square of the condition number in sweeps.
    up_to(_NEAR_COPY, 10),
    # The exact answer with over a hundred slopes that are not zero takes several seconds.
    up_to(_CROSSED_WIDE, 17),
)
