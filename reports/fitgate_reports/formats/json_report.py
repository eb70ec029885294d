"""report.json: strict JSON, and the format that baselines are read from."""

import json
import math
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from fitgate_reports.formats.names import JSON, SIGNATURE
from fitgate_reports.results.counterexamples import relative_path
from fitgate_reports.results.records import CheckResult, Comparison, Figure
from fitgate_reports.results.run import Run

FORMAT = 1


def render(report: Run, folder: Path) -> str:
    return _indented(
        {
            "format": FORMAT,
            "about": SIGNATURE,
            "verdict": report.verdict,
            "complete": report.complete,
            "title": report.title,
            "seed": report.seed,
            "seconds": round(report.seconds, 3),
            "environment": report.environment,
            "counts": report.counts,
            "suites": report.suites,
            "scenarios": [asdict(scenario) for scenario in report.scenarios],
            "subjects": [asdict(subject) for subject in report.subjects],
            "notes": report.notes,
            "checks": [_check(check) for check in report.checks],
            "tables": [
                {"title": table.title, "figures": [_figure(each) for each in table.figures]}
                for table in report.tables
            ],
            "deselected": report.deselected,
            "suggested_accept": report.suggested_accept,
            "baseline": _baseline(report, folder),
        }
    )


def _indented(document: object) -> str:
    return json.dumps(_strict(document), indent=1, allow_nan=False) + "\n"


def key_per_line(document: Mapping[str, Any]) -> str:
    """For documents that hold columns of data, which indenting would spread over many pages."""
    lines = (json.dumps({key: _strict(value)})[1:-1] for key, value in document.items())
    return "{\n " + ",\n ".join(lines) + "\n}\n"


def is_report_of(folder: Path, path: Path | None) -> bool:
    """Whether writing to `folder` replaces the file at `path`."""
    try:
        return path is not None and path.samefile(folder / JSON)
    except OSError:
        return False


def _check(check: CheckResult) -> dict[str, Any]:
    return {
        "id": check.id,
        "kind": check.kind,
        "status": check.status,
        "scenario": check.scenario,
        "cell": check.cell,
        "value": check.value,
        **_non_finite({"value": check.value}),
        "interval": check.interval,
        "level": check.level,
        "mcse": check.mcse,
        "allowed": check.allowed,
        "replicates": check.replicates,
        "message": check.message,
        "cause": check.cause,
        "advice": check.advice,
        "details": check.details,
        "counterexample": relative_path(check.id) if check.counterexample else None,
        "comparisons": [_comparison(each) for each in check.comparisons],
        "judged": check.judged,
        "derived": check.derived,
        "known": check.known,
        "lapse": check.lapse,
        "severity": check.severity and asdict(check.severity),
        "warnings": check.warnings,
        **({"because": check.because} if check.because else {}),
    }


def _comparison(comparison: Comparison) -> dict[str, Any]:
    return {**vars(comparison), **_non_finite(comparison.values)}


def _figure(figure: Figure) -> dict[str, Any]:
    return {**vars(figure), **_non_finite({"value": figure.value})}


def _baseline(report: Run, folder: Path) -> dict[str, Any] | None:
    if not (changes := report.changes):
        return None
    section = {
        "known": [check.id for check in report.checks if check.known],
        "fixed": changes.fixed,
        "unjudged": changes.unjudged,
        "moved": [asdict(move) for move in changes.moved],
    }
    if is_report_of(folder, changes.source):
        # Otherwise running the same command twice would accept every new failure.
        section["standing"] = [asdict(outcome) for outcome in changes.standing]
        section["subjects"] = [asdict(subject) for subject in changes.subjects]
    return section


def _non_finite(values: Mapping[str, float | None]) -> dict[str, Any]:
    """Say what each null stands for: "nan", "inf" or "-inf"."""
    lost = {
        name: str(float(value))
        for name, value in values.items()
        if value is not None and not math.isfinite(value)
    }
    return {"non_finite": lost} if lost else {}


def _strict(value: Any) -> Any:
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    if isinstance(value, Mapping):
        return {str(key): _strict(item) for key, item in value.items()}
    # A sweep given from Python may hold NumPy values, and one from YAML, dates.
    return _strict(value.tolist()) if hasattr(value, "tolist") else str(value)
