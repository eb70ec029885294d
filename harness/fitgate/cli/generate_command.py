"""`fitgate generate`: one data set as CSV."""

import csv
import io
import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from fitgate.cli import options
from fitgate_base.errors import InputError
lazy from fitgate.simulation.datasets import DataSet
lazy from fitgate.simulation.runner.plan import require_overrides_used
lazy from fitgate.simulation.scenario.document import read_document
lazy from fitgate.simulation.scenario.options import Options
lazy from fitgate.simulation.scenario.study import Study
lazy from fitgate_base.process import worker
lazy from fitgate_reports.output.files import write_atomically
lazy from fitgate_reports.text import cell_label, counted, csv_text, number, printable


def generate(
    scenario: Annotated[
        Path, typer.Argument(help="A scenario file. A sweep gives its first cell.")
    ],
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", metavar="FILE", help="Default: standard output."),
    ] = None,
    assignments: options.Set = None,
    seed: options.Seed = None,
    test_rows: Annotated[bool, typer.Option("--test-rows", help="Write the test set.")] = False,
) -> None:
    """Write one data set as CSV, and print requested beside achieved moments."""
    given = Options(seed, overrides=options.assignments(assignments))
    with worker.scope():
        study = Study(read_document(scenario), given)
        require_overrides_used([study], given)
        point = study.points[0]
        generator, block = study.generator(point, study.models.request())
        data = DataSet.of(generator, block, test_rows=test_rows)
    if out is None:
        typer.echo(_as_csv(data).encode(errors="backslashreplace"), nl=False)
    else:
        _write(out, _as_csv(data), [scenario, *generator.files])
    cell = f", {cell_label(point.values)}" if point.values else ""
    heading = f"{counted(data.block.n, 'row')} (seed {study.seed}{cell})"
    typer.echo("\n".join(map(printable, [heading, *_moments(data)])), err=out is None)


def _as_csv(data: DataSet) -> str:
    text = io.StringIO()
    columns = ([name, *column.tolist()] for name, column in data.columns.items())
    csv.writer(text, lineterminator="\n").writerows(map(_cells, zip(*columns, strict=True)))
    return text.getvalue()


def _cells(row: Iterable[Any]) -> Iterator[Any]:
    for value in row:
        if isinstance(value, str):
            yield csv_text(value)
        else:
            yield "" if math.isnan(value) else repr(value).removesuffix(".0")


def _write(path: Path, text: str, inputs: list[Path]) -> None:
    if path.exists() and any(path.samefile(source) for source in inputs):
        raise InputError("--out would overwrite this input file; choose another name", path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and not path.is_file():
            path.write_text(text, encoding="utf-8")
        else:
            write_atomically(path, text)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", path) from None


def _moments(data: DataSet) -> Iterator[str]:
    moments = data.moments
    width = max(map(len, moments), default=0)
    if moments:
        yield f"{'':{width}}  {'requested':>12}  {'achieved':>12}"
    for label, (requested, achieved) in moments.items():
        asked = "" if math.isnan(requested) else number(requested, 6)
        yield f"{label:{width}}  {asked:>12}  {number(achieved, 6):>12}"
