"""`fitgate init` and `fitgate schema`."""

import json
from pathlib import Path
from typing import Annotated
lazy from importlib.metadata import distribution

import typer

from fitgate_base.errors import InputError
lazy from fitgate.simulation.schema import scenario_schema
lazy from fitgate_reports.text import printable

_SCENARIO = "scenarios/starter.fitgate.yaml"
_WORKFLOW = ".github/workflows/fitgate.yml"


def init(
    folder: Annotated[Path, typer.Argument(help="Your project's root.")] = Path(),
    source: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            help="Where the job's pip gets fitgate. Default: the URL that this copy came from.",
        ),
    ] = None,
) -> None:
    """Write a starter scenario and a GitHub Actions job. Overwrites nothing."""
    source = source or _installed_from()
    workflow = _starter("workflow.yml").replace('SOURCE: ""', f"SOURCE: {json.dumps(source)}")
    _write_new(folder / _SCENARIO, _starter("starter.yaml"))
    if _write_new(folder / _WORKFLOW, workflow) and not source:
        typer.echo(f"to do: fill in FITGATE_SOURCE in {_WORKFLOW}")
    typer.echo("next: fitgate run")


def _starter(name: str) -> str:
    return (Path(__file__).with_name("starters") / name).read_text(encoding="utf-8")


def _write_new(path: Path, text: str) -> bool:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() or path.is_symlink():
            typer.echo(printable(f"kept {path}, which is already there"))
            return False
        with path.open("xb") as file:
            file.write(text.encode())
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", path) from None
    typer.echo(printable(f"wrote {path}"))
    return True


def _installed_from() -> str:
    """The URL that pip recorded (PEP 610, without any password), if CI could reach it too."""
    record = json.loads(distribution("fitgate").read_text("direct_url.json") or "{}")
    url = str(record.get("url", ""))
    if not url.startswith("https://"):
        return ""
    vcs = record.get("vcs_info")
    return f"{vcs['vcs']}+{url}@{vcs['commit_id']}" if vcs else url


def schema() -> None:
    """Print the JSON Schema of scenarios, for an editor's completion and help."""
    typer.echo(json.dumps(scenario_schema(), indent=2))
