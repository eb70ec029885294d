"""The scenarios that ship pass, and fail when their targets are moved."""

from pathlib import Path

import pytest
from ruamel.yaml import YAML

import fitgate

LIBRARY = Path(__file__).parents[2] / "scenarios"
KNOWN = [*LIBRARY.glob("known-answers/*.yaml"), *LIBRARY.glob("basics/[fr]*.yaml")]


@pytest.mark.parametrize("path", sorted(LIBRARY.rglob("*.yaml")), ids=lambda path: path.stem)
def test_it_passes(path):
    report = fitgate.run(path, jobs=1)
    report.assert_passed()
    assert report.counts["skip"] == 0


@pytest.mark.parametrize("path", sorted(KNOWN), ids=lambda path: path.stem)
@pytest.mark.parametrize("sign", "+-")
def test_a_target_moved_by_three_tolerances_fails(path, sign, monkeypatch):
    monkeypatch.chdir(path.parent)
    scenario = YAML(typ="safe").load(path)
    scenario["checks"] = [
        check | {"equals": f"{check['equals']} {sign} 3 * ({check['within']})"}
        for check in scenario["checks"]
        if "equals" in check
    ]
    assert {check.status for check in fitgate.run(scenario, jobs=1).checks} == {"fail"}
