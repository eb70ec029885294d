"""What a scenario file may say."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    PlainValidator,
    StrictBool,
    WithJsonSchema,
    create_model,
    model_validator,
)

from fitgate.core.design import Cov
from fitgate.kinds.registry import KINDS, MODEL_KEYS
from fitgate.oracle.tolerance import Precision
from fitgate.simulation.scenario.accept import Accept
from fitgate_base.errors import InputError
from fitgate_base.expressions.expression import Expression
from fitgate_base.settings import Count, ExpressionSetting, Number, Settings

Replicates = Annotated[Count, Field(ge=1, le=10**12)]
_KIND_SCHEMA = WithJsonSchema({"anyOf": [{"enum": [*KINDS]}, {"type": "string", "pattern": ":"}]})

if TYPE_CHECKING:
    _KindKeys = Settings
else:
    _KindKeys = create_model(
        "KindKeys",
        __base__=Settings,
        **{
            key: (
                Annotated[Count if param.whole else Number, Field(ge=param.low)] | str | None,
                Field(None, description=param.model_key),
            )
            for key, (param, _) in MODEL_KEYS.items()
        },
    )


class Model(_KindKeys):
    """What is fitted, and by whom."""

    formula: str | None = None
    """R style, such as `y ~ log(x) + C(g)`. For ramp and linear: y on the predictors."""
    subject: Annotated[Any, WithJsonSchema({"type": "string"})] = None
    """fitgate, statsmodels, exact, file.py:name, package.module:name, file.R:name or cmd:…"""
    kind: Annotated[Any, _KIND_SCHEMA] = Field(None, alias="as")
    """What the subject is given and what it returns. Or file.py:name of your own kind."""
    args: dict[str, Any] = Field(default_factory=dict)
    """Keyword arguments for the subject. A value may be the name of a param."""
    cov: Cov | None = None
    """How standard errors are estimated. Default: classical, or cluster with `groups`."""
    groups: str | None = None
    """The column of clusters."""
    lags: Annotated[Count, Field(ge=0)] | str | None = None
    """For `cov: HAC`: how many rows back the noise may be correlated. A number or a param."""
    weights: str | None = None
    """The column of weights."""
    on_failure: Literal["fail", "count"] = "fail"
    """With count, a replicate on which the model fails is counted in `failed` and left out."""
    vectorised: StrictBool = False
    """For `as: estimator`: it takes many replicates at once, as arrays with a row for each."""
    precision: Precision | None = None
    """float32 for single-precision code."""
    rtol: Annotated[Number, Field(gt=0, lt=1)] | None = None
    """The relative error that an iterative solver aims for."""

    @property
    def kind_keys(self) -> dict[str, Any]:
        """Those keys that are parameters of some kind, and so make the model of that kind."""
        return {key: value for key in MODEL_KEYS if (value := getattr(self, key)) is not None}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.groups and self.cov not in (None, Cov.CLUSTER):
            raise InputError(f"groups is for cov: cluster, not {self.cov}", key=("groups",))
        if (self.cov is Cov.HAC) != (self.lags is not None):
            raise InputError("cov: HAC and lags go together", key=("cov" if self.cov else "lags",))
        for key in self.kind_keys:
            options = MODEL_KEYS[key][1].call.options
            if any(getattr(self, n) and n not in options for n in ("cov", "groups", "weights")):
                raise InputError(f"a model with {key} takes no cov, groups or weights", key=(key,))
        return self


ModelOrFormula = Annotated[
    Model,
    BeforeValidator(
        lambda given: {"formula": given} if isinstance(given, str) else given,
        json_schema_input_type=Model | str,
    ),
]


def _param(given: object) -> int | float:
    # Whole numbers stay whole: a function may use one as a size.
    if isinstance(given, bool) or not isinstance(given, int | float) or not abs(given) < 1e308:
        raise InputError(f"a param is a finite number, but got {given!r:.80}")
    return given


Param = Annotated[int | float, PlainValidator(_param), WithJsonSchema({"type": "number"})]


def _sweep(given: object) -> object:
    if not isinstance(given, dict):
        return given
    return {key: list(v) if isinstance(v, tuple | range) else v for key, v in given.items()}


class Performance(Settings):
    """A table of bias, standard errors, RMSE, coverage and rejection, for each cell and model."""

    performance: Annotated[str, Field(min_length=1)]
    """The term whose estimates are summarised."""


def _shown(given: object) -> Performance | Expression:
    return Performance.parse(given) if isinstance(given, Mapping) else Expression.parse(given)


Show = Annotated[Any, PlainValidator(_shown, json_schema_input_type=Performance | str | float)]
_ONE_OR_MANY_SHOWN = BeforeValidator(
    lambda given: [given] if isinstance(given, str | int | float | Mapping) else given,
    json_schema_input_type=list[Show] | Performance | str,
)


class Scenario(Settings):
    """Data, models and checks."""

    name: Annotated[str, Field(min_length=1, coerce_numbers_to_str=True)] | None = None
    """The first part of every check's id. Default: the file's stem."""
    description: str | None = None
    """For readers of the file."""
    seed: Annotated[Count, Field(ge=0)] = 0
    """Fixes every random draw."""
    data: dict[str, Any] | None = None
    """The generator and its settings."""
    params: dict[str, Param] = Field(default_factory=dict)
    """Named numbers for expressions, `args` and sweeps."""
    sweep: Annotated[dict[str, Any] | list[dict[str, Any]], BeforeValidator(_sweep)] = Field(
        default_factory=dict
    )
    """Key → values, where every combination is one cell; or a list of cells."""
    truth: dict[str, ExpressionSetting] = Field(default_factory=dict)
    """Term → its true coefficient, an expression of the cell. It gives `true_coef` and `covers`."""
    model: ModelOrFormula | None = None
    """A formula, or a mapping with a formula and a subject."""
    models: Annotated[dict[str, ModelOrFormula], Field(min_length=1)] | None = None
    """Several models by name, all on the same data."""
    missing: Literal["own", "shared"] | None = None
    """Fit each model on its own complete rows, or all on the rows that are complete for all."""
    checks: tuple[dict[str, Any], ...] = ()
    """What must hold."""
    accept: tuple[Accept, ...] = ()
    """Failures to tolerate, each with its reason."""
    show: Annotated[tuple[Show, ...], _ONE_OR_MANY_SHOWN] = ()
    """Figures to print for each cell, with intervals. They judge nothing."""
    replicates: Replicates | None = None
    """Draw exactly this many data sets for every check."""
    max_replicates: Replicates = 2_000_000
    """Where an undecided check stops, and is inconclusive."""
    error_rate: Annotated[Number, Field(ge=1e-100, le=0.5)] = 1e-6
    """The chance of a wrong verdict for each check, all looks counted."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.model and self.models:
            raise InputError("give model or models, not both", key=("models",))
        if self.replicates and "max_replicates" in self.model_fields_set:
            raise InputError("give replicates or max_replicates, not both", key=("replicates",))
        return self

    @property
    def named_models(self) -> dict[str, Model]:
        """A lone `model` has the empty name."""
        return self.models or {"": self.model or Model()}
