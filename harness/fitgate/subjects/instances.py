"""Make a fresh object for each call, from a subject that is a class or an instance."""

import copy
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from fitgate.core.call import Ability, Call
from fitgate.core.windows import WINDOW
from fitgate.subjects.adapter import Malformed
from fitgate.subjects.request import Request
from fitgate.subjects.signatures import Keywords, cannot_take

_BY_ROW = Ability.WEIGHTS, Ability.GROUPS, Ability.OFFSET


class Instances:
    def __init__(self, target: Any, call: Call, args: Mapping[str, Any]) -> None:
        self._target, self._args = target, args
        cls = target if isinstance(target, type) else type(target)
        if hasattr(target, "get_params"):
            # scikit-learn passes data to `fit` alone: a constructor's `weights` are something else.
            call = replace(call, options=tuple(o for o in call.options if o not in _BY_ROW))
        owner, self._prefix = target, ""
        if target is not cls and (step := _step_with_params(target, call)):
            # A step's own intercept says nothing of the whole pipeline's.
            (self._prefix, owner), call = step, replace(call, options=())
            cls = type(owner)
        self.fixed = {} if target is cls else _own_settings(owner, Keywords(cls, call))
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
        ours = {self._prefix + name: value for name, value in self.keywords.values(request).items()}
        settings = {**self._args, **ours}
        if isinstance(self._target, type):
            return self._target(**settings)
        instance = copy.deepcopy(self._target)
        if hasattr(instance, "set_params") and settings:
            instance.set_params(**settings)
        else:
            for name, value in settings.items():
                setattr(instance, name, value)
        return instance


def _step_with_params(instance: Any, call: Call) -> tuple[str, Any] | None:
    """The estimator inside a scikit-learn `Pipeline` that has the kind's parameters, if any.

    It comes after the prefix by which `set_params` reaches it.
    """
    steps = getattr(instance, "steps", None)
    if not (call.params and isinstance(steps, list) and hasattr(instance, "set_params")):
        return None
    name, last = steps[-1]
    prefix, inner = _step_with_params(last, call) or ("", last)
    return f"{name}__{prefix}", inner


def _own_settings(instance: Any, keywords: Keywords) -> dict[str, Any]:
    found = {}
    for name, parameter in keywords.parameters.items():
        value = getattr(instance, parameter.name, parameter.default)
        # A window has sized the instance's buffers by now, so even the default cannot change.
        is_plain = isinstance(value, str | int | float)
        if is_plain and (value != parameter.default or name == WINDOW.name):
            found[name] = value
    return found
