"""A report as one tidy DataFrame."""

import math
from typing import Any

import pandas as pd

from fitgate_reports.results.findings import without_cell
from fitgate_reports.results.records import CheckResult, Figure
from fitgate_reports.results.run import Run
from fitgate_reports.text import figure_id, key_columns, printable

_BEFORE_KEYS = ["id", "scenario", "kind", "expression"]
_AFTER_KEYS = ["status", "value", "low", "high", "replicates", "known", "cause", "message"]


def to_frame(report: Run) -> pd.DataFrame:
    pairs = [(_check_row(check), check.cell) for check in report.checks] + [
        (_figure_row(table.title, figure), figure.cell)
        for table in report.tables
        for figure in table.figures
    ]
    keys = list(dict.fromkeys(key for _, cell in pairs for key in cell))
    names = key_columns(keys, _BEFORE_KEYS + _AFTER_KEYS)
    rows = [row | {names[key]: value for key, value in cell.items()} for row, cell in pairs]
    columns = [*_BEFORE_KEYS, *names.values(), *_AFTER_KEYS]
    return pd.DataFrame(
        {printable(name): [_held(row.get(name)) for row in rows] for name in columns}
    )


def _held(value: object) -> object:
    """Text columns are UTF-8, which cannot hold a lone surrogate."""
    return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value


def _check_row(check: CheckResult) -> dict[str, Any]:
    scenario = check.scenario or check.id.partition("/")[0]
    name = without_cell(check).removeprefix(f"{scenario}/")
    name = name.removeprefix("show ") if check.kind == "show" else name
    return _numbers(check) | {
        "id": check.id,
        "scenario": scenario,
        "kind": check.kind,
        "expression": name,
        "status": str(check.status),
        "known": check.known,
        "cause": check.cause,
        "message": check.message,
    }


def _figure_row(title: str, figure: Figure) -> dict[str, Any]:
    return _numbers(figure) | {
        "id": figure_id(title, figure.name, figure.cell),
        "scenario": title,
        "kind": "show",
        "expression": figure.expression,
        "known": False,
    }


def _numbers(source: CheckResult | Figure) -> dict[str, Any]:
    low, high = source.interval or (math.nan, math.nan)
    value = math.nan if source.value is None else source.value
    return {"value": value, "low": low, "high": high, "replicates": source.replicates}
