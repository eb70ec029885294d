"""Damaged input gives a result or an `InputError`, and never any other exception.

FITGATE_FUZZ multiplies the number of tries.
"""

import copy
import json
import os
import random
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from ruamel.yaml import YAML

import fitgate
from fitgate.simulation.replay import replay
from fitgate_reports.formats.terminal import render

ROOT = Path(__file__).parents[1]
FACTOR = int(os.environ.get("FITGATE_FUZZ", "1"))
JUNK = [
    None, True, False, 0, 1, -1, 2, 3, 0.5, -0.5, 1e-320, 1e308, 10**30, float("nan"), float("inf"),
    "", " ", "x", "y ~", "n", "1/0", "\0", "\ud800", "é", "a:b", "'", "../..", "all", "cluster",
    "t", [], [[]], [None], [1, "a"], [0, 0], [[1, 2], [3]], {}, {"": 1}, {1: 2}, {"ar1": 1},
]  # fmt: skip
KEYS = """n coef r2 correlation empirical test_n noise predictors fixed distribution df scale ar1
    icc sd mean cluster_size variance columns path test where within above equals name k cov groups
    weights as args with params sweep show models seed error_rate over is"""
TOKENS = """r2 rmse coef.x se.x p.x covers.x true_r2 data_var.y data_corr.x.y nobs n x y row g 0 1
    2.5 1e308 inf 'a' + - * / ^ % < <= == != and or not ( ) ( ) , . : ~ ` [ ] mean( sd( median(
    quantile( log( max( where( round( gamma( by( lag( normal( t( poisson( cumsum( I( C("""


def tries(count):
    return (random.Random(seed) for seed in range(count * FACTOR))


def places(holder):
    for key in list(holder) if isinstance(holder, dict) else range(len(holder)):
        yield holder, key
        if isinstance(holder[key], dict | list):
            yield from places(holder[key])


def damaged(document, rng):
    document = copy.deepcopy(document)
    for _ in range(rng.choice([1, 1, 2])):
        holder, key = rng.choice(list(places(document)))
        move = rng.random()
        if move < 0.15:
            del holder[key]
        else:
            added = move < 0.45 and isinstance(holder, dict)
            holder[rng.choice(KEYS.split()) if added else key] = copy.deepcopy(rng.choice(JUNK))
    return document


def scratched(raw, rng):
    raw = bytearray(raw)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(raw))
        raw[at : at + rng.choice([0, 1, 1, 9])] = rng.choice(
            [b"", *(bytes([b]) for b in b'\0\xff\n\r\t ,;:"[{&*!#-.e9')]
        )
    return bytes(raw)


def soup(rng):
    text = " ".join(rng.choices(TOKENS.split(), k=rng.randint(1, 5)))
    return text + ")" * (text.count("(") - text.count(")"))


def grown(rng, depth=3):
    """Valid syntax, so that it gets further."""
    tokens = TOKENS.split()
    leaves, operators = tokens[: tokens.index("+")], tokens[tokens.index("+") : tokens.index("not")]
    if depth == 0 or rng.random() < 0.25:
        return rng.choice(leaves[: 10 if rng.random() < 0.3 else None])
    parts = [grown(rng, depth - 1) for _ in range(rng.choice([1, 1, 2, 2, 3]))]
    if len(parts) == 2 and rng.random() < 0.7:
        return f"({parts[0]} {rng.choice(operators)} {parts[1]})"
    return f"{rng.choice(tokens[tokens.index('mean(') :])}{', '.join(parts)})"


def survives(work, *arguments, **keywords):
    try:
        with suppress(fitgate.InputError):
            result = work(*arguments, **keywords)
            if isinstance(result, fitgate.Report):
                render(result, None)
                result.write("out")
    except Exception as error:
        error.add_note(f"on {arguments!r:.1500}")
        raise


def small(path):
    scenario = YAML(typ="safe").load(path)
    scenario.pop("max_replicates", None)
    data = scenario["data"]
    data |= {key: str(path.parent / data[key]) for key in ("path", "test") if key in data}
    checks = [
        check | {"with": "exact"} if "agrees" in check else check for check in scenario["checks"]
    ]
    return scenario | {"replicates": 3, "checks": checks[:3]}


SCENARIOS = [small(path) for path in sorted(ROOT.glob("scenarios/*/*.yaml")) if path.stem != "laws"]


def test_scenarios(project):
    for rng in tries(300):
        scenario = damaged(rng.choice(SCENARIOS), rng)
        survives(fitgate.run, scenario | {"replicates": rng.choice([1, 3])}, jobs=1)


def test_scenario_files(project):
    text = (
        (ROOT / "scenarios/basics/five-points.yaml")
        .read_bytes()
        .replace(b"agrees: all", b"always: n > 1")
    )
    for rng in tries(200):
        Path("s.yaml").write_bytes(scratched(text, rng))
        survives(fitgate.run, "s.yaml")


@pytest.mark.parametrize("place", ["expect", "always", "bound", "column", "formula"])
def test_expressions_and_formulas(project, place):
    for rng in tries(200):
        text = rng.choice([soup, grown])(rng)
        columns = {"g": "row % 2", "x": "normal(0, 1)", "y": text if place == "column" else "x^2"}
        check = {
            "always": {"always": text},
            "bound": {"expect": "r2", "above": text},
        }.get(place, {"expect": text if place == "expect" else "r2", "above": 0})
        scenario = {
            "data": {"generator": "columns", "n": 8, "columns": columns},
            "model": f"y ~ {text if place == 'formula' else 'x'}",
            "replicates": 120,
            "checks": [check],
        }
        survives(fitgate.run, scenario, jobs=1)


def test_data_files(project):
    text = (ROOT / "scenarios/real-data/stackloss.csv").read_bytes()
    for rng in tries(200):
        Path("d.csv").write_bytes(scratched(text, rng))
        survives(lambda formula: fitgate.fit(formula, "d.csv").summary(), "stackloss ~ .")


def test_baselines(project):
    scenario = {
        "data": {"generator": "linear", "n": 9},
        "checks": [{"expect": "r2", "above": 0}],
        "show": "n",
    }
    fitgate.run(scenario).write("old")
    whole = json.loads(Path("old/report.json").read_bytes())
    for rng in tries(100):
        Path("b.json").write_text(json.dumps(damaged(whole, rng)), encoding="utf-8")
        survives(fitgate.run, scenario | {"replicates": 200}, baseline="b.json")


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("tests/stored/*.json")), ids=lambda path: path.stem
)
def test_counterexamples(project, path):
    project.write("mine.py", (ROOT / "tests/stored/mine.py").read_text(encoding="utf-8"))
    whole = json.loads(path.read_bytes())
    for rng in tries(150):
        document = damaged(whole, rng)
        Path("c.json").write_text(json.dumps(document), encoding="utf-8")
        survives(lambda _: replay(Path("c.json")), document)


def test_the_protocol(project):
    """One program gives a long run of damaged replies."""
    whole = {
        "coef": [1, 2, 3],
        "se": [1, 1, 1],
        "r2": 0.5,
        "predictions": [0] * 5,
        "abilities": ["cov"],
    }
    for rng in tries(3):
        replies = [json.dumps(damaged(whole, rng)) for _ in range(200)]
        project.write("replies", "\n".join([replies[0], json.dumps(whole), *replies]))
        code = "for line in open('replies'): input(); print(line.strip(), flush=True)"
        project.write("p.py", code)
        survives(fitgate.check, f'cmd:"{sys.executable}" p.py', keep="tidy", timeout=5)
