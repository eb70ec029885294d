"""Series on which rolling code goes wrong, and the base kind's probes cut into windows."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from fitgate.conformance.case_factory import CORE, CaseFactory, whole_numbers
from fitgate.conformance.probe import Family, Group, Ladder, Level, Probe, decades
from fitgate.conformance.probes.streams import away_from_zero
from fitgate.core.call import Ability
from fitgate.core.design import Design
from fitgate.core.kind import Kind
from fitgate.core.windows import WINDOW, count_windows, cut, window_of
from fitgate.kinds.ways.lifting import base_factory, lifted
from fitgate.oracle.case import Case

family = Family("windows", Level.BASIC)
_real = partial(family.probe, level=Level.REAL)

_SPARE_ROWS = 4
"""At `basic`, a window has this many rows more than it has predictors, or more."""
_MOST_CONDITION = 30
_LIFTED_WINDOWS = 3
_NOT_LIFTED = (
    "size/long",
    "size/round",
    "size/many-new-rows",
    "streams/long",
    "merges/",
    "size/crossed-long",
    "missing/infinite",
)


def probes_for(base: Kind) -> list[Probe]:
    suited = (p for p in base.probes if not p.id.startswith(_NOT_LIFTED))
    reused = lifted((p for p in suited if p.group is not Group.INFERENCE), _in_wide_windows)
    tidy = [probe for probe in reused if probe.family == "tidy"]
    # Rolling faults come before the base kind's hard data, which they would otherwise be met on.
    return [*tidy, *family.probes, *(probe for probe in reused if probe not in tidy)]


def _in_wide_windows(factory: CaseFactory, cases: Callable[[], Iterable[Case]]) -> Iterator[Case]:
    """Each window holds nearly all of a case's rows, and so is hard in the same way."""
    for case in cases():
        design, earlier = case.design, case.input_format.earlier
        fewest = len(design.predictors) + _SPARE_ROWS
        window = min(max(design.n + 1 - _LIFTED_WINDOWS, fewest), design.n)
        if earlier is not None:
            before = _as_series(factory, earlier, min(window, earlier.n))
            case = case.with_format(earlier=before)
        series = _as_series(factory, design, window)
        names = tuple(name for name in factory.kind.probed_on(series) if name in case.names)
        case = replace(case, kind=factory.kind, design=series, names=names or (factory.kind.main,))
        if _suits_level(factory, series):
            yield case


def _as_series(factory: CaseFactory, design: Design, window: int) -> Design:
    """With the subject's own window if it is fixed, and the rows repeated if that needs more."""
    window = int(factory.subject.fixed.get(WINDOW.name, window))
    if design.n < window:
        design = design.rows(np.arange(window + _LIFTED_WINDOWS - 1) % design.n)
    return replace(design, X_test=None, y_test=None).with_params(window=window)


def _suits_level(factory: CaseFactory, series: Design) -> bool:
    """At `basic`, every window is tidy data in its own right."""
    if not factory.tolerance.basic:
        return True
    window, p = window_of(series), len(series.predictors)
    is_fixed = WINDOW.name in factory.subject.fixed
    if window < p + _SPARE_ROWS and not (is_fixed and p <= 1):
        return False
    if window == 1:
        return True
    windows = cut(series, np.arange(count_windows(series)), window)
    columns = np.concatenate([windows.X, windows.y[:, :, None]], axis=2)
    spread = columns.std(axis=1, keepdims=True)
    if (spread * _MOST_CONDITION <= spread.max(axis=0)).any() and window >= p + _SPARE_ROWS:
        return False
    if p < 2:
        return True
    standard = (columns - columns.mean(axis=1, keepdims=True)) / spread
    return bool((np.linalg.cond(standard[:, :, :p]) < _MOST_CONDITION).all())


def _series(factory: CaseFactory, count: int, window: int, p: int = 1, **how: Any) -> Design:
    """Tidy data with `count` windows."""
    window = int(factory.subject.fixed.get(WINDOW.name, window))
    return _as_series(factory, base_factory(factory).tidy(count + window - 1, p, **how), window)


def _changed(series: Design, role: str, rows: Any, change: Callable[[Any], Any]) -> Design:
    """With a change to some rows of one array, or of the last column of X."""
    values = series.arrays[role].copy()
    at = (0, rows, -1) if values.ndim == 3 else (0, rows)
    values[at] = change(values[at])
    return replace(series, **{role: values})


def _roles(series: Design) -> list[str]:
    return ["y", *(role for role in ("X", "predicted") if np.size(series.arrays.get(role, ())))]


@family.probe("lengths")
def lengths(factory: CaseFactory) -> Iterator[Case]:
    """Odd and even windows, from a series that is one window to one of many."""
    shapes = ((8, 5, 1), (9, 6, 2), (1, 9, 1), (2, 8, 2), (25, 7, 1), (33, 16, 3), (90, 11, 1))
    for variation, (count, window, p) in enumerate(shapes):
        for series in factory.variants(_series(factory, count, window, p, variation=variation)):
            if _suits_level(factory, series):
                yield factory.case(series)


@family.probe("order")
def order(factory: CaseFactory) -> Iterator[Case]:
    """Trends and ties, where code that keeps a window's values in order slips."""
    series = _series(factory, 24, 8)
    rising = series.rows(np.argsort(series.y[0]))
    tied = series.rows(factory.rng.integers(0, 9, series.n))
    for each in (rising, rising.rows(slice(None, None, -1)), tied):
        if _suits_level(factory, each):
            yield factory.case(each)


@family.probe("batches", needs=Ability.BATCHES)
def batches(factory: CaseFactory) -> Iterator[Case]:
    """Batches that are shorter and longer than the window."""
    if _suits_level(factory, series := _series(factory, 16, 7)):
        yield from (factory.case(series, batch=batch) for batch in (3, 10))


@_real("spike", ladder=Ladder("spikes", decades(3, 12, 3)))
def spike(factory: CaseFactory, size: float) -> Iterator[Case]:
    """Running sums keep a large value's rounding error after the value has left the window."""
    series = _series(factory, 16, 6)
    for role in _roles(series):
        yield factory.case(_changed(series, role, [1], lambda v: size * (1 + np.abs(v))), CORE)


@_real("level-shift", ladder=Ladder("shifts", decades(3, 9, 3)))
def level_shift(factory: CaseFactory, size: float) -> Iterator[Case]:
    """No one value that is subtracted from the whole series centres every window."""
    series = _series(factory, 20, 6)
    early = np.arange(series.n) < 7
    for shifted in (early, ~early):
        yield factory.case(series.with_outcome(partial(np.add, size * shifted)), CORE)


@_real("timestamps")
def timestamps(factory: CaseFactory) -> Iterator[Case]:
    """Unix time by the minute and the day, and in milliseconds."""
    for start, step in ((1.7e9, 60), (1.7e9, 86400), (1.7e12, 1000)):
        series = _series(factory, 12, 6)
        times = start + step * np.arange(series.n, dtype=np.float64)
        if series.predictors:
            yield factory.case(replace(series, X=times[None, :, None]), CORE)
        else:
            yield factory.case(series.with_outcome(partial(np.add, times)), CORE)


@_real("gaps")
def gaps(factory: CaseFactory) -> Iterator[Case]:
    series = away_from_zero(factory, _series(factory, 22, 7))
    # The last is longer than a window.
    for rows in ([9], [0], [8, 9, 12], [series.n - 1], range(3, 5 + window_of(series))):
        for role in _roles(series):
            yield factory.case(_changed(series, role, list(rows), lambda v: np.nan), CORE)


@_real("flat-stretch")
def flat_stretch(factory: CaseFactory) -> Iterator[Case]:
    """A sensor that sticks for longer than a window, and then moves again."""
    series = _series(factory, 22, 5)
    rows = np.arange(series.n)
    stuck = (rows > 5) & (rows < 8 + window_of(series))
    yield factory.case(series.rows(np.where(stuck, 5, rows)), (factory.kind.main,))


@_real("narrow", needs=WINDOW.name)
def narrow(factory: CaseFactory) -> Iterator[Case]:
    for window in (3, 2, 1):
        for variation in range(2):
            series = _series(factory, 7, window, variation=variation)
            yield factory.case(series, (factory.kind.main,))


@_real("integers", needs=Ability.ARRAYS)
def integers(factory: CaseFactory) -> Iterator[Case]:
    """Every window's sums fit the type, but those of the whole series do not."""
    series = whole_numbers(_series(factory, 600, 6), 1, 9_000)
    yield factory.case(series, (factory.kind.main,), x_dtype="int32", y_dtype="int32")


@_real("wide", needs=WINDOW.name, ladder=Ladder("windows", (67, 263, 1_031), paced=True))
def wide(factory: CaseFactory, window: int) -> Iterator[Case]:
    yield factory.case(_series(factory, 20, window), (factory.kind.main,))


@_real("long", ladder=Ladder("rows", (521, 2_063, 8_209, 32_771, 131_101), paced=True))
def long(factory: CaseFactory, n: int) -> Iterator[Case]:
    """Rounding errors pile up in running sums, the faster if the series drifts."""
    series = _series(factory, n, 10)
    yield factory.case(series, (factory.kind.main,))
    drift = np.arange(series.n, dtype=float)
    drifting = series.with_columns(partial(np.add, drift[:, None]))
    yield factory.case(drifting.with_outcome(partial(np.add, drift)), (factory.kind.main,))
