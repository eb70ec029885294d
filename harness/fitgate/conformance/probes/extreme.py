"""Problems of the class that NIST certifies, and magnitudes near the float limits."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from fitgate.conformance.case_factory import CORE, CaseFactory, whole_numbers
from fitgate.conformance.probe import Family, Group, Ladder, Level, decades
from fitgate.core.design import Design
from fitgate.oracle.case import Case
from fitgate.oracle.tolerance import SQUARES
from fitgate_base.arrays import Floats, predictor_names

family = Family("extreme", Level.EXTREME)

_INFERENCE = (*CORE, "t")
_IN_RANGE = ("coef", "se", "t", "r2", "rmse", "mae", "sigma", "predictions")


@family.probe("quintic", group=Group.LINEAR_FITS, ladder=Ladder("noise", decades(0, 8, 2)))
def quintic(factory: CaseFactory, noise: float) -> Iterator[Case]:
    """As Wampler's: the residuals grow until they dwarf the fit, and the coefficients stay 1."""
    X = _powers(np.arange(21.0), 5)
    # Sixth differences are orthogonal to every quintic.
    steps = np.convolve(factory.rng.integers(-9, 10, 15), [1, -6, 15, -20, 15, -6, 1])
    yield factory.case(_design(X, 1 + X.sum(axis=1) + noise * steps / 100), _INFERENCE)


@family.probe("high-degree", group=Group.LINEAR_FITS, ladder=Ladder("degrees", (6, 8, 10)))
def high_degree(factory: CaseFactory, degree: int) -> Iterator[Case]:
    """As Filip's: powers of an x that stays well away from zero."""
    x = factory.rng.uniform(-9, -3, 80)
    y = 0.85 + 0.07 * np.tanh(x + 6) + 0.003 * factory.rng.standard_normal(80)
    yield factory.case(_design(_powers(x, degree), y), _INFERENCE)


@family.probe("trending-series", group=Group.LINEAR_FITS)
def trending_series(factory: CaseFactory) -> Iterator[Case]:
    """As Longley's: a few years of series that all grow together, in very different units."""
    time = np.arange(16.0)[:, None]
    jitter = factory.rng.standard_normal((16, 6)) * [0.3, 0.2, 3, 3, 0.1, 0]
    X = np.round((time + jitter) * [2, 2e4, 150, 60, 1400, 1] + [80, 2e5, 2e3, 2e3, 1e5, 1950], 1)
    y = np.round(6e4 + 700 * time[:, 0] + 300 * factory.rng.standard_normal(16))
    yield factory.case(_design(X, y), _INFERENCE)


@family.probe("calibration", group=Group.LINEAR_FITS)
def calibration(factory: CaseFactory) -> Iterator[Case]:
    """As Pontius's: a quadratic term that is tiny in its own units and plain in the data."""
    load = np.tile(1.5e5 * np.arange(1, 21), 2)
    y = 7e-4 + 7e-7 * load - 3e-15 * load**2 + 2e-4 * factory.rng.standard_normal(40)
    yield factory.case(_design(_powers(load, 2), y), _INFERENCE)


@family.probe("huge", ladder=Ladder("magnitudes", decades(50, 300, 50)))
@family.probe("minute", ladder=Ladder("magnitudes", decades(-50, -300, 50)))
def magnitude(factory: CaseFactory, factor: float) -> Iterator[Case]:
    scaled = partial(np.multiply, factor)
    if factory.kind.quantities[0].unit not in SQUARES or 1e-151 < factor < 1e151:
        for p in (2, 1):
            design = factory.tidy(12, p).with_columns(scaled).with_outcome(scaled)
            yield factory.case(design, _IN_RANGE)


@family.probe("few-digits", ladder=Ladder("offsets", decades(10, 12)))
def few_digits(factory: CaseFactory, offset: float) -> Iterator[Case]:
    moved = partial(np.add, offset)
    for p in (2, 1):
        design = whole_numbers(factory.tidy(40, p), -300, 300)
        yield factory.case(design.with_columns(moved).with_outcome(moved), _INFERENCE)


def _powers(x: Floats, degree: int) -> Floats:
    return x[:, None] ** np.arange(1, degree + 1)


def _design(X: Floats, y: Floats) -> Design:
    return Design(X[None], y[None], predictor_names(X.shape[1]))
