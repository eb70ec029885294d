"""The commands. Each imports what it needs, so that `--help` answers at once."""

from typing import Annotated
lazy from importlib.metadata import version

import typer

from fitgate.cli import fit_command, gate_commands, generate_command, setup_commands

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.command()(gate_commands.run)
app.command()(gate_commands.check)
app.command()(fit_command.fit)
app.command()(generate_command.generate)
app.command()(gate_commands.replay)
app.command()(setup_commands.init)
app.command("list")(gate_commands.list_checks)
app.command()(setup_commands.schema)


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"fitgate {version('fitgate')}")
        raise typer.Exit


@app.callback()
def _about(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """A test harness for regression code.

    Exit codes: 0 passed, 1 failed, 2 nothing was judged, 3 inconclusive.
    """
