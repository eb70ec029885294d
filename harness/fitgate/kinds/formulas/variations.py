"""Changed copies of one replicate. What they do to a formula's value sets its tolerance."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from fitgate.core.design import Design
from fitgate.kinds.formulas.domains import Ranges
from fitgate_base.arrays import Floats

_NUDGE_ULPS = 4
_NUDGES = 3
_COPIES = 5
_LARGE_COUNT = 2**20


def nudged(
    design: Design, domain: Ranges, epsilon: float, thresholds: Collection[float]
) -> Iterator[Design]:
    """Every input moved by a few of its own last places, one way and then the other.

    Inputs of equal size move alike, so ties, zeros and signs stay as they are. So does an input
    that equals one of the formula's `thresholds`, and a small count.
    """
    rng = np.random.default_rng(0)
    arrays = {n: a for n, a in design.arrays.items() if n in domain.by_array or n == "weights"}
    sizes = np.unique(np.concatenate([np.abs(array).ravel() for array in arrays.values()]))
    movable = ~np.isin(sizes, np.abs(list(thresholds)))
    positions = {name: np.searchsorted(sizes, np.abs(array)) for name, array in arrays.items()}
    for _ in range(_NUDGES):
        shares = _NUDGE_ULPS * epsilon * rng.uniform(-1, 1, len(sizes)) * movable
        for sign in (1, -1):
            moved: dict[str, Any] = {
                name: _moved(array, sign * shares[positions[name]], domain, name)
                for name, array in arrays.items()
            }
            yield replace(design, **moved)


def _moved(values: Floats, shares: Floats, domain: Ranges, name: str) -> Floats:
    moved, allowed = values + values * shares, domain.by_array.get(name)
    if allowed is None:
        return moved
    return np.where(
        values > _LARGE_COUNT if allowed.discrete else allowed.holds(moved), moved, values
    )


def resampled(design: Design, domain: Ranges) -> Iterator[Design]:
    """Rows drawn with replacement, in their old order."""
    rng = np.random.default_rng(0)
    for _ in range(_COPIES):
        yield design.rows(np.sort(rng.integers(0, design.n, design.n)))


def unpaired(design: Design, domain: Ranges) -> Iterator[Design]:
    """With y in another order, so that a perfect prediction is perfect no more."""
    rng = np.random.default_rng(0)
    for _ in range(_COPIES):
        yield replace(design, y=rng.permutation(design.y, axis=1))


def scattered(design: Design, domain: Ranges) -> Iterator[Design]:
    """Each value shrunk by its own factor, so that a constant column is constant no more."""
    rng = np.random.default_rng(0)
    for _ in range(_COPIES):
        arrays: dict[str, Any] = {name: design.arrays[name] for name in domain.by_array}
        yield replace(design, **{n: a * rng.uniform(0.5, 1, a.shape) for n, a in arrays.items()})
