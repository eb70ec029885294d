"""The cells of a sweep, and the settings that each one has."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

from fitgate.simulation.scenario.settings import Scenario
from fitgate_base.errors import InputError, Key, at_key, unknown
from fitgate_generators.registry import generator_type
from fitgate_reports.text import cell_label

MAX_CELLS = 10_000


@dataclass(frozen=True)
class Point:
    """One combination of swept values."""

    values: Mapping[str, Any]
    sources: Mapping[str, Key]
    """Where in the scenario each value was written."""


def settable(scenario: Scenario) -> list[str]:
    """What a key of `sweep` or `--set` may begin with."""
    if scenario.data is None:
        return list(scenario.params)
    with at_key("data"):
        return [*scenario.params, "generator", *generator_type(scenario.data).model_fields]


def can_set(scenario: Scenario, key: str) -> bool:
    return key in scenario.params or key.partition(".")[0] in settable(scenario)


def points(scenario: Scenario) -> list[Point]:
    found: dict[str, Point] = {}
    for point in _written_points(scenario.sweep):
        for key, source in point.sources.items():
            if not can_set(scenario, key):
                raise InputError(unknown("key to sweep", key, settable(scenario)), key=source)
        if found.setdefault(label := cell_label(point.values), point) is not point:
            last = list(point.sources.values())[-1] if point.sources else ("sweep",)
            raise InputError(f"the sweep has the cell [{label}] twice", key=last)
    return list(found.values())


def overridden(written: list[Point], overrides: Mapping[str, Any]) -> list[Point]:
    """A swept key that `overrides` names takes that one value."""
    found: dict[str, Point] = {}
    for point in written:
        values = {key: overrides.get(key, value) for key, value in point.values.items()}
        found.setdefault(cell_label(values), Point(values, point.sources))
    return list(found.values())


def idle_params(scenario: Scenario, swept: list[Point]) -> list[str]:
    """Swept params whose names occur nowhere else, so that their cells are all alike."""
    if (scenario.data or {}).get("generator") == "python":
        return []
    values = [list(point.values.values()) for point in swept]
    models = [
        model.model_dump(include={"formula", "args", "lags", *model.kind_keys})
        for model in scenario.named_models.values()
    ]
    parts = scenario.data, scenario.truth, models, scenario.checks, scenario.show, values
    words = set(re.findall(r"\w+", repr(parts)))
    keys = {key for point in swept for key in point.values}
    return [
        name
        for name in scenario.params
        if name in keys and name.isidentifier() and name not in words
    ]


def apply(scenario: Scenario, values: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The scenario's `data` and `params`, with `values` in their places."""
    data, params = dict(scenario.data or {}), dict(scenario.params)
    for key, value in values.items():
        try:
            if key in params:
                params |= Scenario.parse({"params": {key: value}}).params
            else:
                data = _with_value(data, key.split("."), value)
        except InputError as error:
            raise InputError(
                f"cannot set {key}: {error.message}", key=tuple(key.split("."))
            ) from None
    return data, params


def source_of(key: Key, point: Point) -> Key:
    """Where the part of `data` at `key` was written: in the sweep, if that set it."""
    for name, source in point.sources.items():
        path = tuple(name.split("."))
        if tuple(map(str, key[: len(path)])) == path:
            return source
    return ("data", *key)


def _written_points(sweep: dict[str, Any] | list[dict[str, Any]]) -> Iterator[Point]:
    if isinstance(sweep, list):
        _require_count(len(sweep))
        for index, cell in enumerate(sweep):
            yield Point(cell, {key: ("sweep", index, key) for key in cell})
        return
    for key, values in sweep.items():
        if not isinstance(values, list) or not values:
            message = f"sweep.{key} should be a list of values, but got {values!r:.80}"
            raise InputError(message, key=("sweep", key))
    _require_count(math.prod(map(len, sweep.values())))
    for choice in product(*map(enumerate, sweep.values())):
        chosen = dict(zip(sweep, choice, strict=True))
        yield Point(
            {key: value for key, (_, value) in chosen.items()},
            {key: ("sweep", key, index) for key, (index, _) in chosen.items()},
        )


def _require_count(cells: int) -> None:
    if not 1 <= cells <= MAX_CELLS:
        message = f"a sweep has from 1 to {MAX_CELLS:,} cells, but this one has {cells:,}"
        raise InputError(message, key=("sweep",))


def _with_value(holder: Any, path: list[str], value: Any) -> Any:
    if not path:
        return value
    step, *rest = path
    if isinstance(holder, list) and step.isdecimal() and len(step) < 9 and int(step) < len(holder):
        at = int(step)
        return [*holder[:at], _with_value(holder[at], rest, value), *holder[at + 1 :]]
    if not isinstance(holder, Mapping | None):
        raise InputError(f"{holder!r:.80} has no part {step!r}")
    holder = holder or {}
    return {**holder, step: _with_value(holder.get(step), rest, value)}
