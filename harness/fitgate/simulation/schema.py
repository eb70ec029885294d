"""The JSON Schema of scenarios, from the same models that validate them."""

import ast
import inspect
import sys
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from fitgate.kinds.registry import KINDS, MODEL_KEYS
from fitgate.simulation.checks.property import LAW_NAMES
from fitgate.simulation.checks.registry import CHECKS
from fitgate.simulation.scenario.settings import Scenario
from fitgate_base.settings import Settings
from fitgate_generators.registry import GENERATORS

_Schema = dict[str, Any]

_BOUNDS = {"ge": "minimum", "le": "maximum", "gt": "exclusiveMinimum", "lt": "exclusiveMaximum"}
_QUOTED = {
    "integer": r"^\s*[-+]?\d+(\.0+)?\s*$",
    "number": r"^\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*$",
    "boolean": r"^([01tTfFyYnN]|[Yy]es|YES|[Nn]o|NO|[Oo]n|ON|[Oo]ff|OFF|[Tt]rue|[Ff]alse)$",
}
"""The text that pydantic reads as each type."""


def scenario_schema() -> _Schema:
    models: tuple[type[Settings], ...] = (Scenario, *GENERATORS.values(), *CHECKS.values())
    _, whole = models_json_schema([(m, "validation") for m in models], schema_generator=_ForEditors)
    parts = _with_standard_bounds(whole["$defs"])
    for title, rules in _rules_between_keys().items():
        parts[title]["allOf"] = rules
    quantities = dict.fromkeys(name for kind in KINDS.values() for name in kind.by_name)
    for kind, names in (("agrees", quantities), ("property", LAW_NAMES)):
        many = {"type": "array", "items": {"enum": list(names)}, "minItems": 1}
        parts[CHECKS[kind].__name__]["properties"][kind]["anyOf"] = [
            {"enum": [*names, "all", ["all"]]},
            many,
        ]
    parts["Linear"]["properties"]["coef"]["minItems"] = 1
    parts["Ramp"]["properties"]["correlation"]["enum"].append(0)
    for key in ("subject", "as"):
        field = parts["Model"]["properties"][key]
        given = {"anyOf": [field, {"type": "null"}], "description": field["description"]}
        parts["Model"]["properties"][key] = given
    scenario = parts.pop(Scenario.__name__)
    scenario["properties"]["checks"]["items"] = {"anyOf": _references(CHECKS)}
    scenario["properties"]["show"]["anyOf"].append({"type": "number"})
    _describe_data(scenario, parts)
    dialect = {"$schema": _ForEditors.schema_dialect}
    return {**dialect, **scenario, "title": "fitgate scenario", "$defs": parts}


class _ForEditors(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def model_schema(self, schema: Any) -> _Schema:
        found, model = super().model_schema(schema), schema["cls"]
        texts = _field_docstrings(model)
        for name, field in model.model_fields.items():
            if name in texts:
                found["properties"][field.alias or name]["description"] = texts[name]
        return found

    def str_schema(self, schema: Any) -> _Schema:
        found = super().str_schema(schema)
        return (
            found | {"type": ["string", "number"]} if schema.get("coerce_numbers_to_str") else found
        )

    def int_schema(self, schema: Any) -> _Schema:
        return _or_quoted(super().int_schema(schema))

    def float_schema(self, schema: Any) -> _Schema:
        return _or_quoted(super().float_schema(schema))

    def bool_schema(self, schema: Any) -> _Schema:
        return {"anyOf": [_or_quoted(super().bool_schema(schema)), {"enum": [0, 1]}]}


def _field_docstrings(model: type[Settings]) -> dict[str, str]:
    """pydantic can read these itself, but only on import, which would slow every command."""
    texts = {}
    for base in (each for each in reversed(model.__mro__) if issubclass(each, Settings)):
        # A class that was made by `create_model` has no source, and describes its own fields.
        module = ast.parse(inspect.getsource(sys.modules[base.__module__]))
        bodies = {each.name: each.body for each in module.body if isinstance(each, ast.ClassDef)}
        for pair in pairwise(bodies.get(base.__name__, [])):
            match pair:
                case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    texts[name] = inspect.cleandoc(text)
    return texts


def _or_quoted(schema: _Schema) -> _Schema:
    return {**schema, "type": [schema["type"], "string"], "pattern": _QUOTED[schema["type"]]}


def _with_standard_bounds(part: Any) -> Any:
    """pydantic leaves a bound on a validated number under its own name, which no editor knows."""
    if isinstance(part, list):
        return [_with_standard_bounds(item) for item in part]
    if not isinstance(part, dict):
        return part
    return {_BOUNDS.get(key, key): _with_standard_bounds(value) for key, value in part.items()}


def _describe_data(scenario: _Schema, parts: _Schema) -> None:
    for name, generator in GENERATORS.items():
        part = parts[generator.__name__]
        rules = [_sweep_rule(key, place) for key, place in _data_keys(generator.__name__, parts)]
        for key in part.get("required", ()):
            in_every_cell = _has("sweep", required=[key], items={"required": [key]})
            rules.append({"anyOf": [_has("data", **_has(key)), in_every_cell]})
        part["properties"]["generator"] = {"const": name, "description": part["description"]}
        part["required"] = ["generator"]
        chosen = _has("data", **_has("generator", const=name))
        fixed = _swept_values("generator", {"const": name})
        scenario["allOf"].append({"if": {"allOf": [chosen, fixed]}, "then": {"allOf": rules}})
    scenario["properties"]["data"]["anyOf"] = [*_references(GENERATORS), {"type": "null"}]
    scenario["allOf"].append(_swept_values("generator", {"enum": list(GENERATORS)}))


def _data_keys(title: str, parts: _Schema, prefix: str = "") -> Iterator[tuple[str, str]]:
    """Each key that may be swept, such as `noise.variance`, and where its schema is."""
    for key, field in parts[title]["properties"].items():
        yield prefix + key, f"#/$defs/{title}/properties/{key}"
        inner = field.get("$ref", "").rpartition("/")[2]
        if "properties" in parts.get(inner, ()):
            yield from _data_keys(inner, parts, f"{prefix}{key}.")


def _sweep_rule(key: str, place: str) -> _Schema:
    """A swept value is one that `data` would take, unless a param has that name."""
    return {"if": _has("params", **_has(key)), "else": _swept_values(key, {"$ref": place})}


def _swept_values(key: str, value: _Schema) -> _Schema:
    """A sweep is a mapping of keys to values, or a list of cells."""
    sweep = {"properties": {key: {"items": value}}, "items": {"properties": {key: value}}}
    return {"properties": {"sweep": sweep}}


def _rules_between_keys() -> dict[str, list[_Schema]]:
    """What the models' validators require of several keys at once."""
    bounds = [_has("equals"), _has("between"), {"anyOf": [_has("above"), _has("below")]}]
    sweep, hac = {"type": "array", "minItems": 1}, _has("cov", const="HAC")
    on_data = {"anyOf": [_has(kind) for kind, check in CHECKS.items() if check.needs_data]}
    reads_data = [_has("show", minItems=1), _has("checks", contains=on_data)]
    return {
        "Scenario": [
            _not_both("model", "models"),
            _not_both("replicates", "max_replicates"),
            {"anyOf": [_has("checks", minItems=1), _has("show", minItems=1)]},
            {"if": {"anyOf": reads_data}, "then": _has("data")},
            {"properties": {"sweep": {"additionalProperties": sweep, "minItems": 1}}},
        ],
        "Model": [
            *(
                _not_both(key, other)
                for key in MODEL_KEYS
                for other in ("cov", "groups", "weights")
            ),
            {"if": _has("lags"), "then": hac, "else": {"not": hac}},
            {"if": _has("groups"), "then": {"properties": {"cov": {"enum": ["cluster", None]}}}},
        ],
        "Expect": [{"oneOf": bounds}, _needs("equals", "within"), _needs("within", "equals")],
        "Trend": [{"if": _has("is", const="flat"), "then": _has("within")}],
        "Linear": [_not_both("r2", "correlation")],
        "Noise": [_not_both("variance", "sd"), _needs("df", "distribution")],
        "Predictors": [_needs("df", "distribution")],
        "File": [_not_both("test", "test_n")],
    }


def _has(key: str, /, **more: object) -> _Schema:
    """A key whose value is null counts as left out."""
    return {"required": [key], "properties": {key: {"not": {"type": "null"}, **more}}}


def _not_both(key: str, other: str) -> _Schema:
    return {"not": {"allOf": [_has(key), _has(other)]}}


def _needs(key: str, other: str) -> _Schema:
    return {"if": _has(key), "then": _has(other)}


def _references(models: Mapping[str, type[Settings]]) -> list[_Schema]:
    return [{"$ref": f"#/$defs/{model.__name__}"} for model in models.values()]
