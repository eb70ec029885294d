"""Save the data on which a check failed, with all that is needed to run it again."""

from collections.abc import Mapping
from dataclasses import asdict, fields, replace
from typing import Any

import numpy as np

from fitgate.core.design import ARRAYS, ROW_ARRAYS, Cov, Design
from fitgate.core.input_format import InputFormat
from fitgate.core.kind import Kind
from fitgate.oracle.case import Case, Evaluation
from fitgate.oracle.tolerance import Tolerance
from fitgate.subjects.estimators.data_sets import DataSets
from fitgate.subjects.subject import Failure, Subject
from fitgate_base.errors import InputError
from fitgate_base.strict_json import numbers_to_json
from fitgate_reports.results.records import Counterexample
from fitgate_reports.text import counted

FORMAT = 1

_MOST_ROWS_SHOWN = 8
_MOST_COLUMNS_SHOWN = 5
_SETTINGS = tuple(f.name for f in fields(Design) if f.name not in (*ARRAYS, "params", "seed"))
_RESERVED = (*_SETTINGS, *ARRAYS, "params", "seed")
_DIMENSIONS = dict.fromkeys(ARRAYS, 1) | {"X": 2, "X_test": 2}


def counterexample(
    test: str, preview: str, *, shrunk: bool = False, **parts: Any
) -> Counterexample:
    """`test` tells `fitgate replay` how to read the other parts."""
    return Counterexample(
        numbers_to_json({"format": FORMAT, "test": test, **parts}), preview, shrunk
    )


def isolating(saved: Counterexample, failure: Failure | None) -> Counterexample:
    """Tell `fitgate replay` to keep its distance from a subject that hung or died."""
    if failure is None or not failure.fatal:
        return saved
    return replace(saved, document={**saved.document, "isolate": True})


def of_evaluation(
    evaluation: Evaluation, subject: Subject, *, shrunk: bool = False
) -> Counterexample:
    case = evaluation.case
    shown = [name for name in case.names if name in (evaluation.faults or [case.kind.main])]
    saved = counterexample(
        "pair" if case.peer else "exact",
        preview(case.design, case.input_format),
        shrunk=shrunk,
        seen=evaluation.describe(),
        subject=subject.record(),
        **({"other": case.peer.record()} if case.peer else {}),
        got={name: v[0] for name, v in evaluation.answers.values.items() if name in shown},
        right={name: case.referee.right(name)[0] for name in shown},
        quantities=case.names,
        owed=case.owed,
        tolerance=save_tolerance(case.tolerance),
        must_answer=case.must_answer,
        manner=_save_format(case.input_format),
        data=save_design(case.design),
        **({"precedent": save_design(case.precedent.design)} if case.precedent else {}),
    )
    return isolating(saved, evaluation.crash)


def load_case(document: Mapping[str, Any], kind: Kind, peer: Subject | None) -> Case:
    input_format = dict(document.get("manner", {}))
    if "earlier" in input_format:
        input_format["earlier"] = load_design(input_format["earlier"])
    tolerance = load_tolerance(document["tolerance"])
    if peer and "within" not in document["tolerance"]:
        # Files from 0.1.0 keep the `within` of a comparison of two subjects as its rtol.
        tolerance = replace(tolerance, rtol=None, within=tolerance.rtol)
    # They also list the quantities of the model, which a metric does not have.
    names = tuple(name for name in document["quantities"] if name in kind.by_name)
    if not names:
        raise InputError(f"a subject of the kind {kind} has none of its quantities")
    case = Case(
        kind,
        load_design(document["data"]),
        names,
        tolerance,
        InputFormat(**input_format),
        bool(document.get("must_answer", True)),
        tuple(document.get("owed", ())),
        peer,
    )
    if "precedent" not in document:
        return case
    earlier = load_design(document["precedent"])
    return replace(case, precedent=Case(kind, earlier, tuple(kind.probed_on(earlier)), tolerance))


def save_tolerance(tolerance: Tolerance) -> dict[str, Any]:
    saved = asdict(tolerance)
    saved["tails"] = not saved.pop("basic")
    return saved


def load_tolerance(saved: Mapping[str, Any]) -> Tolerance:
    return Tolerance(saved["precision"], saved["rtol"], not saved["tails"], saved.get("within"))


def save_design(design: Design) -> dict[str, Any]:
    """One replicate, with its arrays as plain rows and its parameters beside its settings."""
    if isinstance(design, DataSets):
        return design.saved()
    settings = {name: getattr(design, name) for name in _SETTINGS}
    if design.seed is not None:
        settings["seed"] = str(design.seed)
    saved = {**settings, **{name: a[0] for name, a in design.arrays.items()}}
    # A definition's parameter may have any name and any value.
    apart = {n: v for n, v in design.params.items() if n in _RESERVED or not _is_number(v)}
    beside = {name: value for name, value in design.params.items() if name not in apart}
    return {**saved, **beside, **({"params": apart} if apart else {})}


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def load_design(saved: Mapping[str, Any]) -> Design:
    if "columns" in saved:
        return DataSets.load(saved)
    arrays: dict[str, Any] = {
        name: np.array(saved[name], np.intp if name == "groups" else float)[None]
        for name in ARRAYS
        if name in saved
    }
    design = Design(
        predictors=tuple(map(str, saved["predictors"])),
        response=str(saved["response"]),
        intercept=bool(saved["intercept"]),
        cov=Cov(saved["cov"]),
        lags=None if saved.get("lags") is None else int(saved["lags"]),
        seed=abs(int(saved["seed"])) if "seed" in saved else None,
        params={
            name: value if isinstance(value, int) else float(value)
            for name, value in saved.items()
            if name not in _RESERVED and value is not None
        }
        | dict(saved.get("params", {})),
        **arrays,
    )
    for name, array in arrays.items():
        rows = design.n if name in ROW_ARRAYS else arrays["X_test"].shape[1]
        if array.shape[1:] != (rows, len(design.predictors))[: _DIMENSIONS[name]]:
            raise InputError(f"{name} has the shape {array.shape[1:]}, which fits no other part")
    return design


def preview(design: Design, input_format: InputFormat | None = None) -> str:
    """One line, such as "3 rows    x = 0, 1, 2    y = 1, 3, 2"."""
    named = list(zip(design.predictors, design.X[0].T, strict=True))
    if isinstance(design, DataSets):
        named = [(name, c[0]) for name, c in design.columns.items() if c.dtype == float]
    parts = [counted(design.n, "row"), *(_column(*each) for each in named[:_MOST_COLUMNS_SHOWN])]
    if len(named) > _MOST_COLUMNS_SHOWN:
        parts.append(f"and {counted(len(named) - _MOST_COLUMNS_SHOWN, 'more column')}")
    if design.y.size:
        parts.append(_column(design.response, design.y[0]))
    parts += [_column(n, a[0]) for n, a in design.arrays.items() if n in ROW_ARRAYS[2:]]
    parts += [f"{n} = {v:{'.15g' if _is_number(v) else ''}}" for n, v in design.params.items()]
    if design.params and design.X_test is not None:
        parts.append(_column("first new row", design.X_test[0, 0]))
    if not design.intercept:
        parts.append("no intercept")
    if design.cov is not Cov.CLASSICAL:
        parts.append(f"cov = {design.cov}")
    if design.lags is not None:
        parts.append(f"lags = {design.lags}")
    if input_format:
        parts += _format_in_words(input_format, design.n)
    return "    ".join(parts)


def _format_in_words(input_format: InputFormat, n: int) -> list[str]:
    unusual = _save_format(replace(input_format, earlier=None))
    if input_format.parts:
        unusual["parts"] = f"{', '.join(map(str, input_format.batch_sizes(n)))} rows"
    words = [f"{key.replace('_', ' ')}: {value}" for key, value in unusual.items()]
    if input_format.earlier:
        words.append(f"after a call with {_column('y', input_format.earlier.y[0])}")
    return words


def _save_format(input_format: InputFormat) -> dict[str, Any]:
    unusual = {f.name: getattr(input_format, f.name) for f in fields(input_format)}
    unusual = {
        f.name: unusual[f.name] for f in fields(input_format) if unusual[f.name] != f.default
    }
    return unusual | (
        {"earlier": save_design(input_format.earlier)} if input_format.earlier else {}
    )


def _column(name: str, values: Any) -> str:
    digits = 15 if len(values) <= _MOST_ROWS_SHOWN else 6
    shown = [f"{value + 0:.{digits}g}" for value in values[:_MOST_ROWS_SHOWN]]
    return f"{name} = {', '.join(shown)}{', …' if len(values) > _MOST_ROWS_SHOWN else ''}"
