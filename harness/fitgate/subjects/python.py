"""The calling conventions of Python subjects: functions and estimators."""

import inspect
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from fitgate.core.call import Ability, Call, Returns
from fitgate.subjects.adapter import Adapter, Interface, Malformed, Traits
from fitgate.subjects.instances import Instances
from fitgate.subjects.request import Request
from fitgate.subjects.results import read_object
from fitgate.subjects.signatures import Keywords, cannot_take, has_methods, parameters
from fitgate.subjects.streams import Streaming
from fitgate.subjects.windows import asks_for_windows, read_answer

_OF_ALL_PYTHON = Ability.ARRAYS, Ability.ANY_LENGTHS


def adapt(target: Any, interface: Interface, args: Mapping[str, Any]) -> Adapter:
    """Raises `Malformed` when `target` cannot be a subject of this kind."""
    adapter = _adapter(target, interface, args)
    name = getattr(target, "__qualname__", "<")
    # An instance, a closure or a wrapped function is more than its place in a file.
    if not ("<" in name or getattr(target, "__closure__", None) or inspect.ismethod(target)):
        with suppress(TypeError, OSError):
            origin = str(Path(inspect.getfile(target)).resolve()), name
            adapter.traits = replace(adapter.traits, origin=origin)
    return adapter


def _adapter(target: Any, interface: Interface, args: Mapping[str, Any]) -> Adapter:
    call = interface.call
    fits = call.returns is not Returns.VALUE or "X_test" in call.arrays
    if fits and has_methods(target, "fit") and not _is_built_from_data(target, call, args):
        return _Estimator(target, interface, args)
    if "X_test" not in call.arrays and has_methods(target, "update", "compute"):
        return Streaming(target, interface, args)
    if not callable(target):
        raise Malformed(f"is a {type(target).__name__}, which cannot be called")
    return _Function(target, interface, args)


class _Function(Adapter):
    def __init__(
        self, function: Callable[..., Any], interface: Interface, args: Mapping[str, Any]
    ) -> None:
        self.interface, call = interface, interface.call
        self._function = partial(function, **args) if args else function
        self._keywords = Keywords(function, call, args)
        named = self._keywords.parameters
        self._by_position = [param.name for param in call.required if param.name not in named]
        self.traits = Traits(frozenset((*named, *self._by_position, *_OF_ALL_PYTHON)))
        count = len(call.arguments) + len(self._by_position)
        if mistake := cannot_take(function, count, {*self._keywords.names, *args}):
            raise Malformed(f"cannot be called as {call}: {mistake}")

    def ask(self, request: Request, wanted: Collection[str]) -> Mapping[str, Any]:
        given = request.data(self.interface.call)
        given += map(request.keyword, self._by_position)
        result = self._function(*given, **self._keywords.values(request))
        return read_answer(result, self.interface, request, wanted)


class _Estimator(Adapter):
    """A scikit-learn style class or instance. Each request gets a new one."""

    def __init__(self, target: Any, interface: Interface, args: Mapping[str, Any]) -> None:
        self.interface = interface
        self._instances = Instances(target, interface.call, args)
        self._keywords = Keywords(target.fit, interface.call)
        abilities = (*self._instances.keywords.parameters, *self._keywords.parameters)
        self.traits = Traits(frozenset((*abilities, *_OF_ALL_PYTHON)), self._instances.fixed)

    def ask(self, request: Request, wanted: Collection[str]) -> Mapping[str, Any]:
        return self._fit(self._instances.new(request), request, wanted)

    def ask_twice(
        self, earlier: Request, later: Callable[[], Request], wanted: Collection[str]
    ) -> Mapping[str, Any]:
        estimator = self._instances.new(earlier)
        self._fit(estimator, earlier, wanted)
        return self._fit(estimator, later(), wanted)

    def _fit(self, estimator: Any, request: Request, wanted: Collection[str]) -> Mapping[str, Any]:
        call = self.interface.call
        X, y, *new_rows = request.data(call)
        options = self._keywords.values(request)
        returned = estimator.fit(X, y, **options)
        fitted = estimator if returned is None else returned
        if new_rows:
            return read_answer(fitted.predict(*new_rows), self.interface, request, wanted)
        holds_fit = any(hasattr(estimator, name) for name in ("coef_", "coef", "predict"))
        if (
            call.returns is Returns.LINE
            or asks_for_windows(self.interface, request)
            or not holds_fit
        ):
            return read_answer(fitted, self.interface, request, wanted)
        found = read_object(estimator, request, wanted)
        can_score = has_methods(estimator, "score") and not cannot_take(estimator.score, 2, options)
        if "r2" in wanted and found["r2"] is None and can_score and _scores_by_r2(estimator):
            found["r2"] = estimator.score(X, y, **options)
        return found


def _scores_by_r2(estimator: Any) -> bool:
    """The `score` of a scikit-learn search is whatever its `scoring` says, even in a pipeline."""
    settings = estimator.get_params() if has_methods(estimator, "get_params") else {}
    scorings = (value for name, value in settings.items() if name.split("__")[-1] == "scoring")
    return all(scoring in (None, "r2") for scoring in scorings)


def _is_built_from_data(target: Any, call: Call, args: Mapping[str, Any]) -> bool:
    """A class whose constructor needs X and y is a function, whatever its methods are called."""
    if not isinstance(target, type):
        return False
    needed = {name for name, p in parameters(target).items() if p.default is p.empty}
    return len(needed - {*args, *call.spellings, "args", "kwargs"}) >= 2
