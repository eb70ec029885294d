"""Read back the part of report.json that a baseline needs. Other keys are ignored."""

import json
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import FailFast, TypeAdapter, ValidationError

from fitgate_base.errors import InputError
from fitgate_reports.formats.json_report import FORMAT
from fitgate_reports.results.records import Figure, Outcome
from fitgate_reports.results.run import seed_of
from fitgate_reports.results.severity import Estimate
from fitgate_reports.results.subjects import SubjectName
from fitgate_reports.text import figure_id

_MOST_BYTES = 32 * 2**20

# Otherwise a long list of the wrong things builds an error for each of them.
type _Many[Item] = Annotated[tuple[Item, ...], FailFast()]
_Interval = tuple[float | None, float | None] | None


@dataclass(frozen=True)
class _Check(Outcome):
    judged: _Many[str] = ()


@dataclass(frozen=True)
class _Figure(Figure):
    """As saved, with null in place of each number that is not finite."""

    cell: dict[Any, Any]
    value: float | None  # type: ignore[assignment]
    interval: _Interval = None  # type: ignore[assignment]


@dataclass(frozen=True)
class _Table:
    title: str
    figures: _Many[_Figure]


@dataclass(frozen=True)
class _Changes:
    standing: _Many[_Check] = ()
    subjects: _Many[SubjectName] = ()


@dataclass(frozen=True)
class SavedReport:
    verdict: str
    checks: _Many[_Check]
    complete: bool = True
    tables: _Many[_Table] = ()
    baseline: _Changes | None = None
    seed: int = 0
    title: str = ""
    environment: dict[Any, Any] = field(default_factory=dict)
    subjects: _Many[SubjectName] = ()

    @property
    def outcomes(self) -> list[Outcome]:
        """If the report replaced its own baseline, those that it carried forward."""
        saved = (self.baseline and self.baseline.standing) or self.checks
        return [replace(outcome, seed=self._seed_of(outcome)) for outcome in saved]

    @property
    def judged_code(self) -> tuple[SubjectName, ...]:
        if subjects := (self.baseline and self.baseline.subjects) or self.subjects:
            return subjects
        # Version 0.1.0 named the subject of `fitgate check` in the title alone.
        title = re.fullmatch(r"(.+) as (\w+), level (?:basic|real|extreme)", self.title)
        return (SubjectName.of(title[1], title[2]),) if title else ()

    def _seed_of(self, outcome: Outcome) -> int:
        for seed in (outcome.severity and outcome.severity.seed, outcome.seed):
            if isinstance(seed, int):
                return seed
        return seed_of(outcome.scenario, self.seed, self.environment)

    @property
    def figures(self) -> dict[str, Estimate]:
        return {
            figure_id(table.title, each.name, each.cell): Estimate(each.value, each.interval)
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
    except ValueError, RecursionError:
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
