"""Frozen, validated settings whose mistakes surface as `InputError`."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainSerializer,
    PlainValidator,
    ValidationError,
    WithJsonSchema,
    model_validator,
)
from pydantic_core import ErrorDetails

from fitgate_base.errors import InputError, Key, unknown
from fitgate_base.expressions.expression import Expression


def _refuse_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise InputError(f"expected a number, not {str(value).lower()}")
    return value


Number = Annotated[float, BeforeValidator(_refuse_boolean)]
Count = Annotated[int, BeforeValidator(_refuse_boolean)]
ExpressionSetting = Annotated[
    Expression,
    PlainValidator(Expression.parse),
    PlainSerializer(str),
    WithJsonSchema({"type": ["string", "number"]}),
]


def one_or_many(item: type) -> BeforeValidator:
    """Lets a list of one be written without its brackets."""
    return BeforeValidator(
        lambda given: [given] if isinstance(given, str | int | float) else given,
        json_schema_input_type=list[item] | item,  # type: ignore[valid-type]
    )


class Settings(BaseModel):
    """A mapping from a scenario. A field's docstring becomes its help text in the schema."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        defer_build=True,
    )

    @classmethod
    def parse(cls, raw: object, context: object = None) -> Self:
        """Validate `raw`. The error for a mistake carries the key at fault."""
        try:
            return cls.model_validate(raw, context=context)
        except ValidationError as error:
            mistakes = [_translate(detail, raw) for detail in error.errors()]
            # A union reports once per member; the deepest got furthest.
            raise max(mistakes, key=lambda mistake: len(mistake.key)) from None

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, raw: Any) -> Any:
        if isinstance(raw, Mapping):
            known = [field.alias or name for name, field in cls.model_fields.items()]
            for key in raw:
                if key not in known:
                    raise InputError(unknown("key", key, known), key=(key,))
        return raw


def _translate(detail: ErrorDetails, raw: object) -> InputError:
    key = _written_path(detail["loc"], raw)
    name = ".".join(part for part in key if isinstance(part, str))
    prefix = f"{name}: " if name else ""
    cause = detail.get("ctx", {}).get("error")
    if isinstance(cause, InputError):
        message = cause.message if cause.file else prefix + cause.message
        return InputError(message, cause.file, cause.line, (*key, *cause.key))
    if detail["type"] == "missing":
        return InputError(f"{prefix}the key {detail['loc'][-1]!r} is missing", key=key)
    wanted = detail["msg"].removeprefix("Input ")
    if detail["type"] in ("model_type", "dict_type"):
        wanted = "should be a mapping of keys to values"
    elif detail["type"] == "too_long":
        return InputError(f"{prefix}at most {detail['ctx']['max_length']:,} are allowed", key=key)
    elif detail["type"] == "tuple_type":
        wanted = "should be a list"
    given = "nothing" if detail["input"] is None else repr(detail["input"])[:80]
    return InputError(f"{prefix}{wanted}, but got {given}", key=key)


def _written_path(location: Key, raw: Any) -> Key:
    """Keep the steps that exist in the input: pydantic adds the names of union members."""
    path = []
    for step in location:
        in_list = isinstance(raw, list | tuple) and isinstance(step, int) and step < len(raw)
        if in_list or (isinstance(raw, Mapping) and step in raw):
            path.append(step)
            raw = raw[step]
    return tuple(path)
