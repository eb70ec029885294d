"""Cut a failing case down to few rows and round numbers that still show the same fault."""

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from fitgate.core.design import Design
from fitgate.core.quantities import QUANTITIES
from fitgate.oracle.caller import Caller
from fitgate.oracle.case import Case, Evaluation
from fitgate_base.arrays import Floats

_MOST_CALLS = 300
_MOST_CALLS_IF_FATAL = 3
_MOST_SECONDS = 3.0
"""Meeting it costs a larger example, never another verdict."""
_MOST_ROWS_ROUNDED = 300
_PLAIN_DIGITS = 3.0
"""An error is not allowed to shrink out of sight."""


def shrink(caller: Caller, evaluation: Evaluation) -> list[Evaluation]:
    """Ever simpler evaluations: `evaluation`, then one for each pass that gained something."""
    shrinker, stages = _Shrinker(caller, evaluation), [evaluation]
    for simpler in (_one_new_row, _fewer_columns, _smaller_k, _fewer_rows, _smaller_k, _fewer_rows):
        while any(map(shrinker.accept, simpler(shrinker.design))):
            pass
        stages.append(shrinker.best)
    for role, column in _columns(shrinker.design):
        any(map(shrinker.accept, _rounder(shrinker.design, role, column)))
    return list(dict.fromkeys([*stages, shrinker.best]))


class _Shrinker:
    def __init__(self, caller: Caller, evaluation: Evaluation) -> None:
        self.best = self._first = evaluation
        self._caller = caller
        self._calls = (
            _MOST_CALLS_IF_FATAL if evaluation.crash and evaluation.crash.fatal else _MOST_CALLS
        )
        self._deadline = time.perf_counter() + _MOST_SECONDS
        fault, case = evaluation.faults[0], evaluation.case
        self._case = replace(case, names=(fault,)) if fault in QUANTITIES else case

    @property
    def design(self) -> Design:
        return self.best.case.design

    def accept(self, design: Design) -> bool:
        if self._calls <= 0 or time.perf_counter() > self._deadline:
            return False
        case = replace(self._case, design=design)
        if not case.input_format.can_hold(design) or _defects(case) != _defects(self._first.case):
            return False
        self._calls -= 1
        evaluation = self._caller.put(case)
        if self._is_the_same_fault(evaluation):
            self.best = evaluation
        elif evaluation.crash and evaluation.crash.fatal:
            self._calls = 0
        return self.best is evaluation

    def _is_the_same_fault(self, evaluation: Evaluation) -> bool:
        first = self._first
        if evaluation.faults[:1] != first.faults[:1]:
            return False
        if first.crash and evaluation.crash:
            return (
                first.crash.message.partition(":")[0] == evaluation.crash.message.partition(":")[0]
            )
        return not first.mismatches or evaluation.mismatches[0].digits <= max(
            first.mismatches[0].digits + 0.7, _PLAIN_DIGITS
        )


def _defects(case: Case) -> tuple[bool, ...]:
    """What would turn the example into one about something else."""
    design = case.complete or case.design
    if design.n < (1 if design.k is not None else 2) or design.n < (design.k or 0):
        return (True,)
    constant = bool(design.k is None and (design.y == design.y[0, 0]).all())
    if not design.is_least_squares:
        return (
            constant,
            bool(case.complete),
            case.input_format.container == "short" and design.n < 3,
        )
    counted = design.rows_counted
    few_clusters = design.groups is not None and len(np.unique(design.groups)) <= len(design.terms)
    if case.referee.unanswerable:
        return constant, bool(case.complete), few_clusters
    inferring = any(name not in ("coef", "predictions") for name in case.names)
    perfect = inferring and not case.referee.right("r2")[0] < 1
    return constant, bool(case.complete), few_clusters, counted <= len(design.terms), perfect


def _one_new_row(design: Design) -> Iterator[Design]:
    if design.X_test is not None and (count := design.X_test.shape[1]) > 1:
        yield replace(design, X_test=design.X_test[:, : count // 2])
        yield replace(design, X_test=design.X_test[:, count // 2 :])


def _fewer_columns(design: Design) -> Iterator[Design]:
    count = len(design.predictors)
    halves = [slice(count // 2), slice(count // 2, None)] if count > 2 else []
    for dropped in (*halves, *reversed(range(count if count > 1 else 0))):
        yield design.with_columns(partial(np.delete, obj=dropped, axis=2))


def _smaller_k(design: Design) -> Iterator[Design]:
    return (replace(design, k=k) for k in range(1, min(design.k or 0, 4)))


def _fewer_rows(design: Design) -> Iterator[Design]:
    n, rows = design.n, np.arange(design.n)
    for count in range(len(design.terms) + 1, min(len(design.terms) + 3, n)):
        yield design.rows(rows[:count])
        yield design.rows(np.linspace(0, n - 1, count).astype(int))
    size = n // 2
    while size:
        starts = range(0, n, size)
        # Long data fails by its length, so the ends are enough to try.
        for start in reversed(starts) if len(starts) <= 16 else (n - size,):
            yield design.rows(np.delete(rows, slice(start, start + size)))
        size //= 2


def _columns(design: Design) -> list[tuple[str, int]]:
    if design.n > _MOST_ROWS_ROUNDED:
        return []
    others = [role for role in ("y", "predicted", "weights") if role in design.arrays]
    new = [("X_test", j) for j in range(len(design.predictors)) if design.X_test is not None]
    return [*(("X", j) for j in range(len(design.predictors))), *((r, 0) for r in others), *new]


def _rounder(design: Design, role: str, column: int) -> Iterator[Design]:
    """The column to ever more decimals, counted from the first in which its values differ."""
    values = getattr(design, role)
    at = (0, slice(None), column) if values.ndim == 3 else (0, slice(None))
    guide = design.X[at] if role == "X_test" else values[at]
    with np.errstate(all="ignore"):
        reach = np.fmax.reduce(guide) - np.fmin.reduce(guide) or np.fmax.reduce(np.abs(guide))
    if not 0 < reach < np.inf:
        return
    for extra in range(10):
        rounded = values.copy()
        rounded[at] = _to_place(values[at], int(np.floor(np.log10(reach))) - extra)
        if np.array_equal(rounded, values, equal_nan=True):
            return
        if role != "weights" or np.array_equal(rounded > 0, values > 0):
            yield replace(design, **{role: rounded})


def _to_place(values: Floats, place: int) -> Floats:
    """Through text, so that the result prints as the short decimal that it is meant to be."""
    with np.errstate(all="ignore"):
        counts = np.round(values / 10.0**place)
    return np.array(
        [float(f"{count:.0f}e{place}") if np.isfinite(count) else np.nan for count in counts]
    )
