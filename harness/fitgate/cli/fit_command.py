"""`fitgate fit`: one model, one file."""

import json
import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from fitgate_base.errors import InputError
lazy from fitgate.fitting.frames import Analysis, analyse
lazy from fitgate_reports.formats.fit_page import render_fit_page
lazy from fitgate_reports.output.files import write_plots
lazy from fitgate_reports.text import counted


def fit(
    data: Annotated[Path, typer.Argument(help="A CSV, TSV, xlsx or Parquet file.")],
    formula: Annotated[str, typer.Argument(help='An R-style formula, such as "y ~ log(x) + g".')],
    test: Annotated[
        Path | None, typer.Option(metavar="DATA", help="Score the fit on these held-out rows.")
    ] = None,
    predict: Annotated[
        Path | None, typer.Option(metavar="DATA", help="Predict each of these rows.")
    ] = None,
    plots: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Write the fit and residual plots.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every quantity as JSON.")] = False,
    cov: Annotated[
        str,
        typer.Option(
            metavar="KIND", help="Standard errors: classical, HC0 to HC3, cluster or HAC."
        ),
    ] = "classical",
    weights: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Weight the rows by this column.")
    ] = None,
    groups: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Cluster standard errors by this column.")
    ] = None,
    lags: Annotated[
        int | None, typer.Option(metavar="N", help="Newey–West (HAC) errors over this many lags.")
    ] = None,
) -> None:
    """Fit one model to a file, and print the regression summary and residual tests."""
    if plots is not None:
        _protect_inputs(plots, (data, test, predict))
    analysis = analyse(formula, data, weights=weights, cov=cov, groups=groups, lags=lags, test=test)
    new_rows = predict or (analysis.block.test if as_json else None)
    predictions = [] if new_rows is None else analysis.fit.predict(new_rows).tolist()
    if plots is not None:
        _write_plots(plots, analysis)
    notes = list(_notes(analysis, predictions if predict else [], plots))
    if as_json:
        typer.echo(json.dumps(_as_json(analysis, predictions), allow_nan=False))
        if analysis.fit.dropped:
            notes.insert(0, f"Dropped {_rows(analysis.fit.dropped)} for missing values.")
    else:
        typer.echo(analysis.fit.summary())
        if predict is not None:
            typer.echo("\n".join(["", "Predictions:", *_numbered(predictions)]))
    if notes:
        typer.echo("\n".join(notes if as_json else ["", *notes]), err=as_json)


def _protect_inputs(plots: Path, inputs: Iterable[Path | None]) -> None:
    for path in inputs:
        if path is not None and path.exists() and plots.exists() and plots.samefile(path):
            raise InputError("--plots would overwrite this input file; choose another name", path)
    # Also catches a data file that lands here because an argument was left out.
    if plots.suffix.lower() not in (".html", ".htm") and plots.is_file():
        raise InputError("--plots would overwrite this file, which is not an .html page", plots)


def _write_plots(path: Path, analysis: Analysis) -> None:
    page = render_fit_page(
        title=str(analysis.fit.formula),
        summary=analysis.fit.summary(),
        response=analysis.layout.response,
        y=analysis.design.y[0],
        fitted=analysis.fit.fitted,
        residuals=analysis.fit.residuals,
        predictor=analysis.lone_predictor,
        weights=None if analysis.design.weights is None else analysis.design.weights[0],
    )
    write_plots(path, page)


def _as_json(analysis: Analysis, predictions: list[float]) -> dict[str, object]:
    result = analysis.fit
    values = {"formula": result.formula, **result.to_dict()}
    if analysis.block.test is not None:
        ratio = result.test_rmse / result.rmse if result.rmse else math.nan
        values |= {"test_rmse_ratio": _or_null(ratio), "test_dropped": analysis.test_dropped}
    if predictions:
        values["predictions"] = [_or_null(value) for value in predictions]
    return values


def _or_null(value: float) -> float | None:
    return value if math.isfinite(value) else None


def _numbered(predictions: list[float]) -> Iterator[str]:
    width = len(str(len(predictions)))
    for row, value in enumerate(predictions, start=1):
        yield f"  {row:>{width}}  {'NA' if math.isnan(value) else f'{value:.10g}'}"


def _notes(analysis: Analysis, predictions: list[float], plots: Path | None) -> Iterator[str]:
    if analysis.test_dropped:
        yield f"Dropped {_rows(analysis.test_dropped)} of the test file for missing values."
    if gaps := sum(map(math.isnan, predictions)):
        yield f"No prediction for {_rows(gaps)} with a missing predictor."
    if plots is not None:
        yield f"Plots: {plots}"


def _rows(count: int) -> str:
    return counted(count, "row")
