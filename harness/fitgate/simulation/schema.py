"""The JSON Schema of scenarios, from the same models that validate them."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from fitgate.core.quantities import QUANTITIES
from fitgate.oracle.laws import LAWS
from fitgate.simulation.checks.registry import CHECKS
from fitgate.simulation.scenario.settings import Scenario
from fitgate_base.settings import Settings
from fitgate_generators.registry import GENERATORS


class _ForEditors(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def scenario_schema() -> dict[str, Any]:
    models: tuple[type[Settings], ...] = (Scenario, *GENERATORS.values(), *CHECKS.values())
    _, whole = models_json_schema([(m, "validation") for m in models], schema_generator=_ForEditors)
    parts = whole["$defs"]
    for name, generator in GENERATORS.items():
        part = parts[generator.__name__]
        part["properties"]["generator"] = {"const": name, "description": part["description"]}
        # A sweep may supply any other key.
        part["required"] = ["generator"]
    for kind, names in (("agrees", QUANTITIES), ("property", LAWS)):
        field = parts[CHECKS[kind].__name__]["properties"][kind]
        many = {"type": "array", "items": {"enum": [*names, "all"]}, "minItems": 1}
        field["anyOf"] = [{"enum": [*names, "all"]}, many]
    scenario = parts.pop(Scenario.__name__)
    scenario["properties"]["data"]["anyOf"] = _references(GENERATORS)
    scenario["properties"]["checks"]["items"] = {"anyOf": _references(CHECKS)}
    dialect = {"$schema": _ForEditors.schema_dialect}
    return {**dialect, **scenario, "title": "fitgate scenario", "$defs": parts}


def _references(models: Any) -> list[dict[str, str]]:
    return [{"$ref": f"#/$defs/{model.__name__}"} for model in models.values()]
