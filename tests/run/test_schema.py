"""`fitgate schema` and the loader, against each other on generated scenarios.

FITGATE_FUZZ multiplies the number of tries.
"""

import copy
import os
import random
import re
from pathlib import Path

import jsonschema

from fitgate.simulation.runner.plan import make_plan
from fitgate.simulation.scenario.document import read_document
from fitgate.simulation.scenario.options import Options
from fitgate.simulation.schema import scenario_schema
from fitgate_base.errors import InputError

SCHEMA = scenario_schema()
VALIDATOR = jsonschema.Draft202012Validator(SCHEMA)
KEYS = sorted(
    {k for part in (SCHEMA, *SCHEMA["$defs"].values()) for k in part.get("properties", ())}
)
VALUES = [
    None, True, False, 0, 1, -1, 2, 3, 2.0, 0.5, -0.5, 1.5, 20, "", "3", "0.5", "yes", "x", "n",
    "r2", "all", "t", "own", "flat", "y ~ x", [], [1], [0, 1], ["all"], ["r2", "all"], {},
    {"x": 1},
]  # fmt: skip
OF_FORM = re.compile(
    r"unknown (key '|generator|kind of check|law)|is missing$|should (be|have)|, but got|not both"
    r"|go together|is for cov|takes no cov|expected a"
)
"""What the loader says of a mistake in form, as opposed to one in an expression or the data."""
OF_MEANING = re.compile(
    r"in the formula|expression of params|whole number|cannot set|(than|a number from).*got '"
)
"""A schema cannot read a formula, an expression or a quoted number, nor know which are params."""


def library():
    for path in sorted(Path(__file__).parents[2].glob("scenarios/*/*.yaml")):
        scenario = read_document(path).content
        data = scenario.get("data", {})
        data |= {key: str(path.parent / data[key]) for key in ("path", "test") if key in data}
        # Loading a subject would take a process for each scenario.
        if not re.search(r"\.py:|\.R:|cmd:", repr(scenario)):
            yield scenario


def mappings(holder):
    if isinstance(holder, dict):
        yield holder
    if isinstance(holder, dict | list):
        for part in holder.values() if isinstance(holder, dict) else holder:
            yield from mappings(part)


def changed(scenario, rng):
    scenario = copy.deepcopy(scenario)
    if rng.random() < 0.7 and isinstance(sweep := scenario.get("sweep"), dict):
        scenario["sweep"] = {key: values[:2] for key, values in sweep.items()}
    holder = rng.choice(list(mappings(scenario)))
    key = rng.choice(list(holder) if holder and rng.random() < 0.5 else KEYS)
    if key in holder and rng.random() < 0.2:
        del holder[key]
    else:
        holder[key] = copy.deepcopy(rng.choice(VALUES))
    return scenario, f"{key}: {holder.get(key, 'removed')!r}"


def disagreement(scenario):
    try:
        make_plan([scenario], Options())
    except InputError as error:
        of_form = OF_FORM.search(str(error)) and not OF_MEANING.search(str(error))
        if str(error).startswith("n:") and isinstance(scenario["data"].get("n"), str):
            return None
        return str(error) if of_form and VALIDATOR.is_valid(scenario) else None
    # The loader never looks at a value of `data` that the sweep replaces.
    replaced = [f"$.data.{key}" for key in scenario.get("sweep", ())]
    mistake = jsonschema.exceptions.best_match(VALIDATOR.iter_errors(scenario))
    if mistake is None or replaced_value_is_at_fault(mistake, replaced):
        return None
    return f"only the schema refuses it: {mistake.message}"


def replaced_value_is_at_fault(mistake, replaced):
    inner = (replaced_value_is_at_fault(cause, replaced) for cause in mistake.context)
    return mistake.json_path in replaced or any(inner)


def test_the_schema_and_the_loader_agree_on_form():
    scenarios, found = list(library()), []
    for seed in range(300 * int(os.environ.get("FITGATE_FUZZ", "1"))):
        rng = random.Random(seed)
        scenario, change = changed(rng.choice(scenarios), rng)
        if why := disagreement(scenario):
            found.append(f"{change} → {why}")
    assert not found, "\n".join(sorted(set(found)))
