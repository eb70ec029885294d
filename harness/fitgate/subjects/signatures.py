"""Read a Python subject's parameters, and pass it the options that it has."""

import inspect
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from fitgate.core.call import Ability, Call
from fitgate.core.design import Cov
from fitgate.subjects.request import Request
from fitgate_base.parameters import signature_of


class Keywords:
    """The options and parameters of a kind that one function or constructor has."""

    def __init__(self, function: Any, call: Call, given: Collection[str] = ()) -> None:
        """`given` are the function's parameters that already have values."""
        spellings = call.spellings
        self.parameters = {
            spellings[name]: parameter
            for name, parameter in parameters(function).items()
            if name in spellings and parameter.kind is not parameter.POSITIONAL_ONLY
        }
        """By our name for each."""
        self._open = {ours: p for ours, p in self.parameters.items() if p.name not in given}

    @property
    def names(self) -> set[str]:
        """As the function spells them."""
        return {parameter.name for parameter in self.parameters.values()}

    def values(self, request: Request) -> dict[str, Any]:
        given: dict[str, Any] = {}
        for name, parameter in self._open.items():
            value = request.keyword(name)
            required = parameter.default is parameter.empty
            if value is None and required and name in (Ability.WEIGHTS, Ability.OFFSET):
                value = np.full(len(request.y), float(name == Ability.WEIGHTS))
            if name == Ability.COV:
                # The subject may have its own word for the classical default.
                knows_words = isinstance(parameter.default, str) and parameter.default in set(Cov)
                explicit = required or knows_words or value is not Cov.CLASSICAL
                value = value.value if explicit else None
            if value is not None or required:
                given[parameter.name] = value
        return given


def parameters(function: Any) -> Mapping[str, inspect.Parameter]:
    try:
        return signature_of(function).parameters
    except TypeError, ValueError:
        return {}


def has_methods(target: Any, *names: str) -> bool:
    return all(callable(getattr(target, name, None)) for name in names)


def cannot_take(function: Any, count: int, keywords: Collection[str]) -> str | None:
    """Why a call with `count` arguments and these keywords cannot work, if it cannot."""
    try:
        signature_of(function).bind(*range(count), **dict.fromkeys(keywords))
    except TypeError as error:
        return str(error)
    except ValueError:  # Compiled code may have no signature to check.
        return None
    return None
