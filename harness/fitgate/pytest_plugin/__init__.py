"""Collects `*.fitgate.yaml`. Every pytest run imports this, so it imports nothing else."""

from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("fitgate")
    group.addoption("--fitgate-seed", type=int, help="in place of each scenario's seed")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if not file_path.name.endswith((".fitgate.yaml", ".fitgate.yml")):
        return None
    # A lazy import would not wait: pytest reads every attribute of a plugin.
    from fitgate.pytest_plugin.items import ScenarioFile

    return ScenarioFile.from_parent(parent, path=file_path)
