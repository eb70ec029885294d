"""The options that several commands share."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from inspect import Signature, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from fitgate_base.errors import InputError
from fitgate_base.process import DEFAULT_TIMEOUT
from fitgate_reports.formats.names import DEFAULT_FOLDER
lazy from fitgate.simulation.scenario.document import parse_yaml, refuse_yes_or_no

DEFAULT_OUT = Path(DEFAULT_FOLDER)

Paths = Annotated[
    list[Path] | None,
    Argument(metavar="[PATH]...", help="Scenario files, or folders of them. Default: ./scenarios"),
]
Out = Annotated[Path, Option(metavar="DIR", help="Where the reports go.")]
Seed = Annotated[int | None, Option(metavar="N", help="In place of each scenario's seed, or of 0.")]
Jobs = Annotated[int | None, Option(metavar="N", help="Most processes to use. Default: all cores.")]
Keep = Annotated[
    list[str] | None,
    Option("-k", metavar="TEXT", help="Only checks whose id holds this. Repeatable."),
]
Skip = Annotated[
    list[str] | None, Option(metavar="TEXT", help="Not checks whose id holds this. Repeatable.")
]
Baseline = Annotated[
    Path | None,
    Option(metavar="report.json", help="Fail only on what is worse than in this report."),
]
Timeout = Annotated[float, Option(metavar="SECONDS", help="For one call of a subject.")]
Kind = Annotated[
    str | None,
    Option("--as", metavar="KIND", help="ols (default), line, r2 and so on; or file.py:name."),
]
Rtol = Annotated[
    float | None, Option(metavar="X", help="The relative tolerance, for an iterative solver.")
]
Precision = Annotated[str, Option(metavar="TYPE", help="float32 for single-precision code.")]
Subject = Annotated[
    str | None,
    Option("--subject", metavar="SUBJECT", help="For every model of its kind that names none."),
]
Set = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a key of data, or a param. Repeatable."),
]


Arg = Annotated[
    list[str] | None,
    Option("--arg", metavar="NAME=VALUE", help="Fix a parameter of the subject. Repeatable."),
]


@dataclass(frozen=True)
class Shared:
    """The options of both `run` and `check`."""

    kind: Kind = None
    args: Arg = None
    keep: Keep = None
    skip: Skip = None
    out: Out = DEFAULT_OUT
    baseline: Baseline = None
    seed: Seed = None
    jobs: Jobs = None
    timeout: Timeout = DEFAULT_TIMEOUT
    rtol: Rtol = None
    precision: Precision = "float64"

    def for_python(self) -> dict[str, Any]:
        """As keyword arguments of `fitgate.run` and `fitgate.check`."""
        given = {name: value for name, value in vars(self).items() if value is not None}
        del given["out"]
        return {**given, "args": assignments(self.args, "--arg")}


def with_shared(command: Callable[..., None]) -> Callable[..., None]:
    """Turn a command's parameter `shared` into an option for each field of `Shared`."""
    own = [p for p in signature(command).parameters.values() if p.name != "shared"]
    shared = signature(Shared).parameters
    every = [*own, *(p.replace(kind=p.KEYWORD_ONLY) for p in shared.values())]

    @wraps(command)
    def expanded(**given: Any) -> None:
        command(shared=Shared(**{name: given.pop(name) for name in shared}), **given)

    # Typer reads both.
    vars(expanded)["__signature__"] = Signature(every)
    expanded.__annotations__ = {parameter.name: parameter.annotation for parameter in every}
    return expanded


def assignments(texts: list[str] | None, option: str = "--set") -> dict[str, Any]:
    """Values are read as YAML, as they would be in a scenario."""
    found = {}
    for assignment in texts or ():
        key, _, text = (part.strip() for part in assignment.partition("="))
        if not key or not text:
            raise InputError(f"{option} takes KEY=VALUE, but got {assignment!r}")
        try:
            if option == "--arg":
                refuse_yes_or_no(text)
            # YAML spells infinity .inf, but Python and R users write inf or Inf.
            is_infinite = option == "--arg" and text.lower().removeprefix("-") == "inf"
            found[key] = float(text) if is_infinite else parse_yaml(text)[0]
        except InputError as error:
            raise InputError(f"{option} {key}: {error.message}") from None
    return found
