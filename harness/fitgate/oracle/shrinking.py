"""Cut a failing case down to few rows and round numbers that still show the same fault."""

import re
import time
from collections.abc import Collection, Hashable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from fitgate.core.design import Design
from fitgate.oracle.caller import Caller
from fitgate.oracle.case import Case, Evaluation
from fitgate.subjects.subject import Failure, Subject
from fitgate_base.arrays import Floats, predictor_names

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
    params = partial(_smaller_params, caller.subject)
    own = partial(_from_the_referee, shrinker)
    rows = (partial(own, caller.subject.free), params, _fewer_rows)
    for simpler in (partial(own, ()), _one_new_row, _fewer_columns, *rows, *rows):
        while any(map(shrinker.accept, simpler(shrinker.design))):
            pass
        stages.append(shrinker.best)
    for role, column in _columns(shrinker.design):
        any(map(shrinker.accept, _rounder(shrinker.design, role, column)))
    return list(dict.fromkeys([*stages, shrinker.best]))


def crash_signature(crash: Failure) -> Hashable:
    """Equal for two crashes at the same lines whose messages differ only in their numbers."""
    lines = re.findall(r'^\s*File "(.*)", line (\d+)', crash.details, re.MULTILINE)
    words = re.findall(r"\b[^\W\d]+\b", crash.message.partition("\n")[0])
    return tuple(lines), tuple(dict.fromkeys(words))


class _Shrinker:
    def __init__(self, caller: Caller, evaluation: Evaluation) -> None:
        self.best = self._first = evaluation
        self._caller = caller
        self._calls = (
            _MOST_CALLS_IF_FATAL if evaluation.crash and evaluation.crash.fatal else _MOST_CALLS
        )
        self._deadline = time.perf_counter() + _MOST_SECONDS
        fault, case = evaluation.faults[0], evaluation.case
        self._case = replace(case, names=(fault,)) if fault in case.names else case

    @property
    def design(self) -> Design:
        return self.best.case.design

    def accept(self, design: Design) -> bool:
        if self._calls <= 0 or time.perf_counter() > self._deadline:
            return False
        case = replace(self._case, design=design)
        if not case.input_format.can_hold(design) or _peculiarities(case) != _peculiarities(
            self._first.case
        ):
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
            return crash_signature(first.crash) == crash_signature(evaluation.crash)
        return not first.mismatches or evaluation.mismatches[0].digits <= max(
            first.mismatches[0].digits + 0.7, _PLAIN_DIGITS
        )


def _peculiarities(case: Case) -> Hashable:
    """What would turn the example into one about something else."""
    design = case.complete or case.design
    fewest = 3 if case.input_format.container == "short" else 1
    if design.n < fewest or not case.is_valid or design.n < case.referee.fewest_rows:
        return None
    return bool(case.complete), case.referee.peculiarities(case.names)


def _from_the_referee(
    shrinker: _Shrinker, free: Collection[str], design: Design
) -> Iterator[Design]:
    best = shrinker.best
    return best.case.referee.simpler(next(iter(best.mismatches), None), free)


def _one_new_row(design: Design) -> Iterator[Design]:
    if design.X_test is not None and (count := design.X_test.shape[1]) > 1:
        for half in (slice(count // 2), slice(count // 2, None)):
            y_test = None if design.y_test is None else design.y_test[:, half]
            yield replace(design, X_test=design.X_test[:, half], y_test=y_test)


def _fewer_columns(design: Design) -> Iterator[Design]:
    count = len(design.predictors)
    halves = [slice(count // 2), slice(count // 2, None)] if count > 2 else []
    choices: list[slice | int] = [*halves, *reversed(range(count if count > 1 else 0))]
    for dropped in choices:
        fewer = design.with_columns(partial(np.delete, obj=dropped, axis=2))
        if design.predictors != predictor_names(count):
            fewer = replace(fewer, predictors=tuple(np.delete(design.predictors, dropped).tolist()))
        yield fewer


def _smaller_params(subject: Subject, design: Design) -> Iterator[Design]:
    """Smaller counts, such as a number of neighbours, since they let the rows be fewer."""
    for param in subject.kind.call.params:
        if param.whole and param.name in subject.free:
            smaller = [value for value in param.values[:3] if value < design.params[param.name]]
            yield from (design.with_params(**{param.name: value}) for value in smaller)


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
