"""New data sets like a failing one. A cause or a description must hold on these too."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from fitgate.core.call import Data
from fitgate.core.design import Design
from fitgate.core.kind import Kind
from fitgate.oracle.caller import Ask
from fitgate.oracle.case import Evaluation
from fitgate_base.arrays import Floats

LONG = 5000
"""Beyond this many rows, exact answers cost too much to try many data sets."""

_SHAPES = ((31, 0), (43, 1), (53, 0), (37, 2))
"""Rows, and columns added. With primes, no ratio of counts in one recurs in another."""
_MOST_COLUMNS = 8
_NOISE = 0.5
_SLIGHT_NOISE = 0.01
_Change = Callable[[Floats], Floats]


class Fresh:
    """The subject's failures on data that is like the data of `failed`."""

    def __init__(self, ask: Ask, failed: Evaluation, free: Collection[str]) -> None:
        """`free` names the parameters that may take other values."""
        self.failures: list[Evaluation] = []
        self.always = True
        """It was wrong on every data set that was tried."""
        design, fault = failed.case.design, failed.faults[0]
        enough = 1 if design.n > LONG else len(_SHAPES)
        for copy in _ever_closer(failed.case.kind, design, free, enough):
            evaluation = ask(copy)
            if fault in evaluation.faults and not evaluation.case.referee.errors:
                self.failures.append(evaluation.only(fault))
            elif evaluation.is_right_about(fault):
                self.always = False
            if len(self.failures) >= enough or (evaluation.crash and evaluation.crash.fatal):
                break


def spread_of(values: Floats) -> Floats:
    """Each column's SD or, if it is constant, its size. It cannot overflow."""
    peak = np.abs(values).max(axis=1, keepdims=True)
    peak = np.where(peak > 0, peak, 1.0)
    spread = (values / peak).std(axis=1, keepdims=True) * peak
    return np.where(spread > 1e-14 * peak, spread, peak)


def with_noise(
    kind: Kind, design: Design, rng: np.random.Generator, share: float = _NOISE
) -> Design:
    """Other values, of the same size and at the same distance from zero."""

    def added(values: Floats) -> Floats:
        return values + share * spread_of(values) * rng.standard_normal(values.shape)

    def multiplied(values: Floats) -> Floats:
        return values * rng.uniform(1 - share, 1, values.shape)

    noisy = _changed(kind, design, ("X", "y", "predicted", "offset"), added, multiplied)
    return _changed(kind, noisy, ("weights",), multiplied)


def _ever_closer(kind: Kind, design: Design, free: Collection[str], count: int) -> Iterator[Design]:
    """Other shapes, signs and parameters first. Then the same, and at last the same ties too."""
    rng = np.random.default_rng(0)
    varied = [param for param in kind.call.params if param.name in free and param.values]
    for at, (rows, columns) in enumerate(_SHAPES):
        other = _reshaped(kind, design, rows, columns, rng)
        if at % 2:
            other = other.with_columns(np.negative)
            other = other.with_params(**{p.name: p.values[-at % len(p.values)] for p in varied})
        larger = other.with_outcome(partial(np.multiply, 1 + 1.7 * at))
        yield with_noise(kind, larger if kind.domain.contains(larger) else other, rng)
    # With one length throughout, a factor in n or in the number of ties would pass for a constant.
    every = np.arange(design.n)
    fewer = every[:-1] if design.n > len(design.terms) + 4 else every
    lengths = [
        design.rows(rows) for rows in (every, np.tile(every, 2), fewer, np.tile(every, 3))[:count]
    ]
    yield from (with_noise(kind, each, rng) for each in lengths)
    for each in lengths:
        bent = partial(_bent, phase=rng.uniform(0, 2 * np.pi))
        each = _changed(kind, each, ("X",), partial(bent, spread=spread_of(each.X)))
        yield _changed(kind, each, ("y", "predicted"), partial(bent, spread=spread_of(each.y)))


def _reshaped(
    kind: Kind, design: Design, rows: int, columns: int, rng: np.random.Generator
) -> Design:
    if len(design.predictors) > _MOST_COLUMNS:
        rows += 2 * len(design.predictors)
    design = design.rows(np.resize(rng.permutation(design.n), rows))
    if kind.call.data is not Data.MATRIX or not columns:
        return design
    return design.with_columns(
        lambda X: np.concatenate([X, rng.normal(0.6, 1.2, (*X.shape[:2], columns))], axis=2)
    )


def _bent(values: Floats, phase: float, spread: Floats) -> Floats:
    """Equal values move alike, and zeros stay."""
    moved = values + _SLIGHT_NOISE * spread * np.sin(100 * values / spread + phase)
    return np.where(values == 0, values, moved)


def _changed(kind: Kind, design: Design, names: tuple[str, ...], *changes: _Change) -> Design:
    """Each array under the first of the changes that leaves the data valid, if any does."""
    for name in names:
        if (values := getattr(design, name)) is not None and values.size:
            tried = (replace(design, **{name: change(values)}) for change in changes)  # type: ignore[arg-type]
            design = next(filter(kind.domain.contains, tried), design)
    return design
