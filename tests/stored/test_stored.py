"""Counterexamples of each released format keep opening. Never regenerate these files."""

from pathlib import Path

import pytest

from fitgate.simulation.replay import replay

HERE = Path(__file__).parent


@pytest.mark.parametrize("test", ["exact", "law", "pair", "always", "finite"])
def test_format_1_replays_in_another_checkout(test, monkeypatch):
    monkeypatch.chdir(HERE)
    path = HERE / f"format-1-{test}.json"
    assert replay(path).verdict == "fail"
    assert replay(path, "fitgate").verdict == "pass"
