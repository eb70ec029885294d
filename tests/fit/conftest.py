import json

import pytest
import typer
from typer.testing import CliRunner

from fitgate.cli.fit_command import fit


@pytest.fixture(scope="session")
def run_fit():
    """Run the command alone, so that an InputError reaches the test."""
    app = typer.Typer()
    app.command()(fit)

    def run(*arguments):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result

    return run


@pytest.fixture(scope="session")
def fit_json(run_fit):
    return lambda *arguments: json.loads(run_fit(*arguments, "--json").stdout)
