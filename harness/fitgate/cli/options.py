"""The options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from fitgate_base.errors import InputError
from fitgate_reports.formats.names import DEFAULT_FOLDER

DEFAULT_OUT = Path(DEFAULT_FOLDER)

Paths = Annotated[
    list[Path] | None,
    Argument(metavar="[PATH]...", help="Scenario files, or folders of them. Default: ./scenarios"),
]
Out = Annotated[Path, Option(metavar="DIR", help="Where the reports go.")]
Seed = Annotated[int | None, Option(metavar="N", help="In place of each scenario's seed, or of 0.")]
Jobs = Annotated[int | None, Option(metavar="N", help="Most processes to use. Default: all cores.")]
Keep = Annotated[
    list[str] | None,
    Option("-k", metavar="TEXT", help="Only checks whose id holds this. Repeatable."),
]
Skip = Annotated[
    list[str] | None, Option(metavar="TEXT", help="Not checks whose id holds this. Repeatable.")
]
Baseline = Annotated[
    Path | None,
    Option(metavar="report.json", help="Fail only on what is worse than in this report."),
]
Timeout = Annotated[float, Option(metavar="SECONDS", help="For one call of a subject.")]
Kind = Annotated[
    str | None,
    Option("--as", metavar="KIND", help="ols (default), line, r2, rmse, mse, sse, mae or knn."),
]
Rtol = Annotated[
    float | None, Option(metavar="X", help="The relative tolerance, for an iterative solver.")
]
Precision = Annotated[str, Option(metavar="TYPE", help="float32 for single-precision code.")]
Subject = Annotated[
    str | None,
    Option("--subject", metavar="SUBJECT", help="For every model of its kind that names none."),
]
Set = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a key of data, or a param. Repeatable."),
]


def overrides(assignments: list[str] | None) -> dict[str, Any]:
    """Values are read as YAML, as they would be in the scenario."""
    from fitgate.simulation.scenario.document import parse_yaml

    found = {}
    for assignment in assignments or ():
        key, _, text = assignment.partition("=")
        if not key.strip() or not text.strip():
            raise InputError(f"--set takes KEY=VALUE, but got {assignment!r}")
        try:
            found[key.strip()] = parse_yaml(text)[0]
        except InputError as error:
            raise InputError(f"--set {key}: {error.message}") from None
    return found
