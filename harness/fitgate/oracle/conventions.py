"""Where sound libraries differ, any member of the set is right."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from fitgate.core.design import ROW_ARRAYS, Cov, Design
from fitgate.exact import Conventions
from fitgate_base.arrays import Flags, Floats

_SPREAD_OF_NOTHING = ("se", "p", "sigma", "ci_low", "ci_high")


def other_conventions(design: Design) -> Iterator[Conventions]:
    """Each combination of the conventions that make a difference on `design`, but for R's."""
    weighted = design.weights is not None
    matters = {
        "centred_r2": not design.intercept,
        "count_zero_weights": design.weights is not None and not design.weights.all(),
        "normal_robust": design.cov is not Cov.CLASSICAL,
        "rmse_per_row": weighted,
    }
    choices = product(*((False, True) if open_ else (False,) for open_ in matters.values()))
    next(choices)
    return (Conventions(**dict(zip(matters, choice, strict=True))) for choice in choices)


def wrong_where_undefined(name: str, got: Floats, design: Design, slack: float) -> Flags:
    """For one replicate: which values are wrong although there is no right one to compare."""
    finite = np.isfinite(got)
    if name in ("r2", "test_r2"):
        # Libraries say 0 or 1 for a constant outcome. Anything else is made of rounding noise.
        return finite & (np.abs(got) > slack) & (np.abs(got - 1) > slack)
    if name in _SPREAD_OF_NOTHING and design.n == len(design.terms):
        return finite
    return np.zeros_like(finite)


def complete_rows(design: Design) -> Design | None:
    """One replicate without its rows that lack a value. None if no row does."""
    by_row = (array[0] for name, array in design.arrays.items() if name in ROW_ARRAYS)
    gaps = np.any([np.isnan(a).any(axis=tuple(range(1, a.ndim))) for a in by_row], axis=0)
    return design.rows(~gaps) if gaps.any() else None
