"""One mild sample of each option and of each family of probes, made so that they can be combined.

They are mild because the aim is to reach a second code path, not to pile up rounding errors.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from fitgate.conformance.case_factory import CaseFactory, evenly_spaced
from fitgate.core.design import Cov, Design

Change = Callable[[CaseFactory, Design], Design]

_ROWS_PER_CLUSTER = 3
_MOST_CLUSTERS = 300


@dataclass(frozen=True, eq=False)
class Condition:
    name: str
    probe: str | None = None
    """The id of the probe that tries it alone. It suits only a kind that has that probe."""
    change: Change = lambda factory, design: design
    input_format: Mapping[str, Any] = field(default_factory=dict)
    not_with: tuple[str, ...] = ()
    """The names of conditions that contradict it, or with which no one answer is agreed."""

    def goes_with(self, other: Condition) -> bool:
        return other.name not in self.not_with and self.name not in other.not_with


def _close_fit(factory: CaseFactory, design: Design) -> Design:
    if design.predicted is not None:
        return replace(design, predicted=design.y + 1e-3 * (design.predicted - design.y))
    return factory.tidy(design.n, len(design.predictors), noise=1e-3)


def _collinear(factory: CaseFactory, design: Design) -> Design:
    mixing = np.eye(len(design.predictors))
    if len(mixing) > 1:
        mixing[-2:, -1] = 1, 0.2
    return design.with_columns(partial(np.dot, b=mixing))


def _whole(factory: CaseFactory, design: Design) -> Design:
    """Large enough that a square overflows 32 bits. Counts and classes stay as they are."""

    def rounded(values: Any) -> Any:
        return np.round(3e4 * values) if (values % 1).any() else values

    factor = 3e4 if (design.X % 1).any() else 1
    return design.with_columns(lambda X: np.round(factor * X)).with_outcome(rounded)


def _far(factory: CaseFactory) -> Callable[[Any], Any]:
    return partial(np.add, 1e6 if factory.tolerance.precision == "float64" else 1e2)


def _scaled_x(factor: float, factory: CaseFactory, design: Design) -> Design:
    return design.with_columns(partial(np.multiply, factor))


def _scaled_y(factor: float, factory: CaseFactory, design: Design) -> Design:
    return design.with_outcome(partial(np.multiply, factor))


def _zero_weights(factory: CaseFactory, design: Design) -> Design:
    weights = factory.weighted(design).arrays["weights"]
    return replace(design, weights=weights * (np.arange(design.n) % 7 != 2))


def _known_term(factory: CaseFactory, design: Design) -> Design:
    # An estimator's `predict` would not be given the new rows' offset.
    return replace(design, offset=factory.rng.uniform(-0.5, 0.5, design.y.shape), X_test=None)


def _robust(cov: Cov, factory: CaseFactory, design: Design) -> Design:
    if cov is Cov.CLUSTER:
        # In runs of rows, so that none is left with only rows of weight zero.
        runs = np.arange(design.n) // _ROWS_PER_CLUSTER % _MOST_CLUSTERS
        return replace(design, cov=cov, groups=factory.rng.permutation(_MOST_CLUSTERS)[runs][None])
    return replace(design, cov=cov, lags=4 if cov is Cov.HAC else None)


def with_param(name: str, value: float) -> Condition:
    return Condition(
        f"{name} = {value:g}", None, lambda factory, design: design.with_params(**{name: value})
    )


PLAIN = "plain"
_WHOLE = "integer arrays"
_NOT_WHOLE = (_WHOLE,)
_ORIGIN = "no intercept"
WEIGHTS = Condition("weights", "options/weights", CaseFactory.weighted)
NO_INTERCEPT = Condition(_ORIGIN, "options/no-intercept", lambda _, d: replace(d, intercept=False))
COLLINEAR = Condition("collinear columns", "collinear/near-copy", _collinear)
ROBUST = tuple(
    Condition(cov.value, f"options/{cov}", partial(_robust, cov)) for cov in list(Cov)[1:]
)

FACTORS: tuple[tuple[Condition, ...], ...] = (
    (Condition("a close fit", "noise/tiny", _close_fit, not_with=(_ORIGIN,)),),
    (Condition("even spacing", "tidy/evenly-spaced", lambda _, d: evenly_spaced(d, -2, 4 / d.n)),),
    (COLLINEAR,),
    (Condition(_WHOLE, "integers/narrow", _whole, {"x_dtype": "int32", "y_dtype": "int32"}),),
    # Without an intercept, an offset is collinearity, and no centring removes it.
    (
        Condition(
            "x far from 0", "offset/x", lambda f, d: d.with_columns(_far(f)), not_with=(_ORIGIN,)
        ),
    ),
    (
        Condition(
            "y far from 0", "offset/y", lambda f, d: d.with_outcome(_far(f)), not_with=(_ORIGIN,)
        ),
    ),
    (
        Condition("small x", "scale/small-x", partial(_scaled_x, 1e-6), not_with=_NOT_WHOLE),
        Condition("large x", "scale/large-x", partial(_scaled_x, 1e6), not_with=_NOT_WHOLE),
    ),
    (
        Condition("small y", "scale/small-y", partial(_scaled_y, 1e-6), not_with=_NOT_WHOLE),
        Condition("large y", "scale/large-y", partial(_scaled_y, 1e6), not_with=_NOT_WHOLE),
    ),
    (
        WEIGHTS,
        # Whether a row of weight zero counts as a lag is not agreed.
        Condition("zero weights", "options/zero-weights", _zero_weights, not_with=(Cov.HAC,)),
    ),
    (NO_INTERCEPT,),
    (Condition("an offset", "options/offset", _known_term),),
    ROBUST,
    (
        Condition("Fortran order", "calls/layouts", input_format={"layout": "columns"}),
        Condition("strided arrays", "calls/layouts", input_format={"layout": "strided"}),
    ),
    (
        Condition("batches", "streams/uneven-batches", input_format={"parts": (9, 2, 17, 12)}),
        Condition(
            "merges", "merges/orders", input_format={"parts": (9, 2, 17, 12), "merge": "in pairs"}
        ),
    ),
)
"""The conditions of one factor exclude each other. Their changes are made in this order."""


def _gap(factory: CaseFactory, design: Design) -> Design:
    y = design.y.copy()
    y[:, design.n // 3] = np.nan
    return replace(design, y=y)


def _repeated_column(factory: CaseFactory, design: Design) -> Design:
    return design.with_columns(lambda X: np.concatenate([X, X[:, :, :1]], axis=2))


# A subject may refuse these, which would leave the other conditions on the same data untried.
GAP = Condition("a missing value", "missing/outcome", _gap, not_with=(_WHOLE, Cov.HAC))
LISTS = Condition("lists", "containers/lists", input_format={"container": "list"})
LABELS = Condition("pandas", "containers/pandas-index", input_format={"container": "labelled"})
DEPENDENT = Condition("dependent columns", "degenerate/dependent-columns", _repeated_column)
