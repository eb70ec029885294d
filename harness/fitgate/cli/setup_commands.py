"""`fitgate init` and `fitgate schema`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from fitgate_base.errors import InputError

_STARTERS = {
    "scenarios/starter.fitgate.yaml": "starter.yaml",
    ".github/workflows/fitgate.yml": "workflow.yml",
}


def init(
    folder: Annotated[Path, typer.Argument(help="Your project's root.")] = Path(),
) -> None:
    """Write a starter scenario and a GitHub Actions job. Overwrites nothing."""
    from fitgate_reports.text import printable

    for name, template in _STARTERS.items():
        path = folder / name
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.exists() or path.is_symlink():
                typer.echo(printable(f"kept {path}, which is already there"))
                continue
            with path.open("xb") as file:
                file.write((Path(__file__).with_name("starters") / template).read_bytes())
        except OSError as error:
            raise InputError(f"cannot be written: {error.strerror}", path) from None
        typer.echo(printable(f"wrote {path}"))
    typer.echo("next: fitgate run")


def schema() -> None:
    """Print the JSON Schema of scenarios, for an editor's completion and help."""
    from fitgate.simulation.schema import scenario_schema

    typer.echo(json.dumps(scenario_schema(), indent=2))
