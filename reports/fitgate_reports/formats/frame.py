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
_LAST = ["mcse", "level", "derived", "performance", "because", "warnings"]
"""A swept key with one of these names keeps it, and the column here becomes `result.NAME`."""


def to_frame(report: Run) -> pd.DataFrame:
    pairs = [(_check_row(check), check.cell) for check in report.checks] + [
        (_figure_row(table.title, figure), figure.cell)
        for table in report.tables
        for figure in table.figures
    ]
    keys = list(dict.fromkeys(key for _, cell in pairs for key in cell))
    names = key_columns(keys, _BEFORE_KEYS + _AFTER_KEYS)
    columns = {name: [row.get(name) for row, _ in pairs] for name in _BEFORE_KEYS}
    columns |= {name: [cell.get(key) for _, cell in pairs] for key, name in names.items()}
    for name in _AFTER_KEYS + _LAST:
        columns[f"result.{name}" if name in columns else name] = [row.get(name) for row, _ in pairs]
    return pd.DataFrame(
        {printable(name): list(map(_encodable, values)) for name, values in columns.items()}
    )


def _encodable(value: object) -> object:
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
        "derived": bool(check.derived),
        "because": check.because,
        "warnings": "; ".join(check.warnings) or None,
    }


def _figure_row(title: str, figure: Figure) -> dict[str, Any]:
    return _numbers(figure) | {
        "id": figure_id(title, figure.name, figure.cell),
        "scenario": title,
        "kind": "show",
        "expression": figure.expression,
        "known": False,
        "derived": figure.derived,
        "performance": figure.performance,
    }


def _numbers(source: CheckResult | Figure) -> dict[str, Any]:
    low, high = source.interval or (math.nan, math.nan)
    optional = {"value": source.value, "mcse": source.mcse, "level": source.level}
    numbers = {name: math.nan if value is None else value for name, value in optional.items()}
    return numbers | {"low": low, "high": high, "replicates": source.replicates}
