"""Read back the part of report.json that a baseline needs. Other keys are ignored."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import FailFast, TypeAdapter, ValidationError

from fitgate_base.errors import InputError
from fitgate_reports.formats.json_report import FORMAT
from fitgate_reports.results.records import Outcome
from fitgate_reports.text import figure_id

_MOST_BYTES = 32 * 2**20

_Item = TypeVar("_Item")
# Otherwise a long list of the wrong things builds an error for each of them.
_Many = Annotated[tuple[_Item, ...], FailFast()]
_Interval = tuple[float | None, float | None] | None


@dataclass(frozen=True)
class _Check(Outcome):
    judged: _Many[str] = ()


@dataclass(frozen=True)
class _Figure:
    cell: dict[Any, Any]
    expression: str
    value: float | None
    interval: _Interval = None


@dataclass(frozen=True)
class _Table:
    title: str
    figures: _Many[_Figure]


@dataclass(frozen=True)
class _Changes:
    standing: _Many[_Check] = ()


@dataclass(frozen=True)
class SavedReport:
    verdict: str
    checks: _Many[_Check]
    complete: bool = True
    tables: _Many[_Table] = ()
    baseline: _Changes | None = None

    @property
    def figures(self) -> dict[str, tuple[float | None, _Interval]]:
        return {
            figure_id(table.title, each.expression, each.cell): (each.value, each.interval)
            for table in self.tables
            for each in table.figures
        }


def read_saved(path: Path) -> SavedReport:
    saved = _validate(_load(path), path)
    if not saved.complete or saved.verdict == "incomplete":
        raise InputError("the report of an interrupted run cannot be a baseline", path)
    if saved.verdict == "empty":
        raise InputError("the report of a run that judged nothing cannot be a baseline", path)
    return saved


def _load(path: Path) -> object:
    try:
        with path.open("rb") as file:
            raw = file.read(_MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read the baseline: {error.strerror}", path) from None
    if len(raw) > _MOST_BYTES:
        raise InputError(f"a baseline may be at most {_MOST_BYTES // 2**20} MiB", path)
    try:
        return json.loads(raw)
    except json.JSONDecodeError as error:
        raise InputError(f"the baseline is not JSON: {error.msg}", path, error.lineno) from None
    except (ValueError, RecursionError):
        raise InputError("the baseline is not JSON that a report could hold", path) from None


def _validate(document: object, path: Path) -> SavedReport:
    if not isinstance(document, dict) or type(version := document.get("format")) is not int:
        raise InputError("a baseline must be a report.json written by fitgate", path)
    if version != FORMAT:
        raise InputError(f"the baseline has format {version}; this release reads {FORMAT}", path)
    try:
        return TypeAdapter(SavedReport).validate_python(document)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        wanted = "should be an object" if first["type"] == "dataclass_type" else first["msg"]
        raise InputError(f"not a whole fitgate report: {place}: {wanted}", path) from None
