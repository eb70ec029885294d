"""Make a fresh object for each call, from a subject that is a class or an instance."""

import copy
from collections.abc import Mapping
from typing import Any

from fitgate.core.call import Call
from fitgate.subjects.adapter import Malformed
from fitgate.subjects.request import Request
from fitgate.subjects.signatures import Keywords, cannot_take


class Instances:
    def __init__(self, target: Any, call: Call, args: Mapping[str, Any]) -> None:
        self._target, self._args = target, args
        cls = target if isinstance(target, type) else type(target)
        self.fixed = {} if target is cls else _own_settings(target, Keywords(cls, call))
        """What the instance was built with, by our names, where that is not the default."""
        own_options = [
            parameter.name
            for name, parameter in Keywords(cls, call).parameters.items()
            if name in self.fixed and name in call.options
        ]
        self.keywords = Keywords(cls, call, {*args, *own_options})
        for param in call.required:
            if param.name not in self.keywords.parameters:
                raise Malformed(f"is an estimator with no {(*param.spellings, param.name)[0]}")
        if target is cls and (mistake := cannot_take(cls, 0, {*args, *self.keywords.names})):
            raise Malformed(f"cannot be constructed: {mistake}")

    def new(self, request: Request) -> Any:
        settings = {**self._args, **self.keywords.values(request)}
        if isinstance(self._target, type):
            return self._target(**settings)
        instance = copy.deepcopy(self._target)
        if hasattr(instance, "set_params") and settings:
            instance.set_params(**settings)
        else:
            for name, value in settings.items():
                setattr(instance, name, value)
        return instance


def _own_settings(instance: Any, keywords: Keywords) -> dict[str, Any]:
    found = {}
    for name, parameter in keywords.parameters.items():
        value = getattr(instance, parameter.name, parameter.default)
        if isinstance(value, str | int | float) and value != parameter.default:
            found[name] = value
    return found
