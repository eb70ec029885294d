"""Mistakes about R² that a fit and a metric can both make."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from fitgate.oracle import causes
from fitgate.oracle.mistakes import Clue, Mistake
from fitgate.oracle.tolerance import Tolerance
from fitgate_base.arrays import Flags, Floats


def is_rounding_noise(r2: Floats, tolerance: Tolerance) -> Flags:
    """Libraries give 0 or 1 for a constant outcome. Any other number is made of rounding."""
    return np.isfinite(r2) & (np.abs(r2) > tolerance.floor) & (np.abs(r2 - 1) > tolerance.floor)


def rescaled(clue: Clue, ratios: Iterable[float]) -> Iterator[Any]:
    """The wrong quantity, had its sum of squared errors been multiplied by each ratio."""
    right = clue.wrong.right
    for ratio in ratios:
        if clue.wrong.name in ("r2", "adj_r2"):
            yield 1 - (1 - right) * ratio
        else:
            yield from (right * ratio, right * np.sqrt(ratio))


def _clipped(clue: Clue) -> Iterator[Any]:
    if clue.wrong.name in ("r2", "adj_r2") and clue.wrong.right < 0:
        yield from (0.0, -1.0, -10.0, -100.0, -clue.wrong.right, min(-clue.wrong.right, 1.0))


def _uncentred(clue: Clue) -> Iterator[Any]:
    design = clue.design
    if clue.wrong.name == "r2" and design.weights is None:
        yield 1 - (1 - clue.wrong.right) * design.y.var() / np.mean(design.y**2)


CLIPPED = Mistake(causes.CLIPPING, _clipped)
UNCENTRED = Mistake(causes.INTERCEPT, _uncentred)
