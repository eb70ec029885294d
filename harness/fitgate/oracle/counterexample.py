"""Save the data on which a check failed, with all that is needed to run it again."""

from collections.abc import Mapping
from dataclasses import asdict, fields, replace
from typing import Any

import numpy as np

from fitgate.core.design import ARRAYS, ROW_ARRAYS, Cov, Design
from fitgate.core.input_format import InputFormat
from fitgate.core.quantities import QUANTITIES
from fitgate.oracle.case import Case, Evaluation
from fitgate.oracle.tolerance import Tolerance
from fitgate.subjects.subject import Failure, Subject
from fitgate_base.errors import InputError
from fitgate_base.strict_json import numbers_to_json
from fitgate_reports.results.records import Counterexample
from fitgate_reports.text import counted

FORMAT = 1

_MOST_ROWS_SHOWN = 8
_MOST_COLUMNS_SHOWN = 5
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
    shown = [name for name in evaluation.faults if name in QUANTITIES] or [subject.kind.promise]
    promised = [name for name in shown if name in case.names]
    saved = counterexample(
        "exact",
        preview(case.design, case.input_format),
        shrunk=shrunk,
        seen=evaluation.describe(),
        subject=subject.record(),
        got={name: v[0] for name, v in evaluation.answers.values.items() if name in promised},
        right={name: case.referee.right(name)[0] for name in promised},
        quantities=case.names,
        tolerance=asdict(case.tolerance),
        must_answer=case.must_answer,
        input_format=_save_format(case.input_format),
        data=save_design(case.design),
    )
    return isolating(saved, evaluation.crash)


def load_case(document: Mapping[str, Any]) -> Case:
    input_format = dict(document["manner"])
    if "earlier" in input_format:
        input_format["earlier"] = load_design(input_format["earlier"])
    return Case(
        load_design(document["data"]),
        tuple(QUANTITIES[name].name for name in document["quantities"]),
        Tolerance(**document["tolerance"]),
        InputFormat(**input_format),
        bool(document["must_answer"]),
    )


def save_design(design: Design) -> dict[str, Any]:
    """One replicate, with its arrays as plain rows."""
    settings = {f.name: getattr(design, f.name) for f in fields(design) if f.name not in ARRAYS}
    return {**settings, **{name: array[0] for name, array in design.arrays.items()}}


def load_design(saved: Mapping[str, Any]) -> Design:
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
        k=None if saved["k"] is None else int(saved["k"]),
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
    parts = [counted(design.n, "row"), *(_column(*each) for each in named[:_MOST_COLUMNS_SHOWN])]
    if len(named) > _MOST_COLUMNS_SHOWN:
        parts.append(f"and {counted(len(named) - _MOST_COLUMNS_SHOWN, 'more column')}")
    parts.append(_column(design.response, design.y[0]))
    parts += [_column(n, a[0]) for n, a in design.arrays.items() if n in ROW_ARRAYS[2:]]
    if design.k is not None and design.X_test is not None:
        parts += [f"k = {design.k}", _column("first new row", design.X_test[0, 0])]
    if not design.intercept:
        parts.append("no intercept")
    if design.cov is not Cov.CLASSICAL:
        parts.append(f"cov = {design.cov}")
    if input_format:
        unusual = _save_format(replace(input_format, earlier=None))
        parts += [f"{key.replace('_', ' ')}: {value}" for key, value in unusual.items()]
        if input_format.earlier:
            parts.append(f"after a call with {_column('y', input_format.earlier.y[0])}")
    return "    ".join(parts)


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
