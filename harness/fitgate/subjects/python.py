"""The calling conventions of Python subjects."""

import copy
import inspect
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from fitgate.core.design import Cov
from fitgate.subjects.adapter import Adapter, Malformed, Question, as_numbers
from fitgate.subjects.results import read_fit, read_line, read_object
from fitgate.subjects.subject import OPTIONS, Ability, Kind

_ESTIMATOR_SPELLINGS = {"sample_weight": "weights", "fit_intercept": "intercept"}
_CALLS = {Kind.OLS: "f(X, y)", Kind.LINE: "f(xs, ys)", Kind.KNN: "f(X, y, X_new, k)"}


def adapt(target: Any, kind: Kind, args: Mapping[str, Any]) -> Adapter:
    """Raises `Malformed` when `target` cannot be a subject of this kind."""
    adapter = _adapter(target, kind, args)
    name = getattr(target, "__qualname__", "<")
    # An instance, a closure or a wrapped function is more than its place in a file.
    if (
        "<" not in name
        and not getattr(target, "__closure__", None)
        and not inspect.ismethod(target)
    ):
        with suppress(TypeError, OSError):
            adapter.origin = str(Path(inspect.getfile(target)).resolve()), name
    return adapter


def _adapter(target: Any, kind: Kind, args: Mapping[str, Any]) -> Adapter:
    if kind.is_metric and _has_methods(target, "update", "compute"):
        return _Streaming(target, kind, args)
    if not kind.is_metric and _has_methods(target, "fit") and not _needs_data(target, args):
        return _Estimator(target, kind, args)
    if not callable(target):
        raise Malformed(f"is a {type(target).__name__}, which cannot be called")
    return _Function(target, kind, args)


class _Options:
    """Passes weights, intercept, cov and groups to the parameters that ask for them."""

    def __init__(self, function: Any, spellings: Mapping[str, str], fixed: Collection[str]) -> None:
        named = {spellings.get(name, name): p for name, p in _parameters(function).items()}
        self._parameters = {Ability(name): p for name, p in named.items() if name in OPTIONS}
        self.abilities = frozenset(self._parameters)
        self.names = {parameter.name for parameter in self._parameters.values()}
        self._open = {a: p for a, p in self._parameters.items() if p.name not in fixed}

    def __call__(self, question: Question) -> dict[str, Any]:
        given: dict[str, Any] = {}
        for ability, parameter in self._open.items():
            value = getattr(question, ability)
            required = parameter.default is parameter.empty
            if ability is Ability.WEIGHTS and value is None and required:
                value = np.ones(len(question.y))
            if ability is Ability.COV:
                # The subject may have its own word for the classical default.
                robust_default = isinstance(parameter.default, str) and parameter.default in set(
                    Cov
                )
                explicit = required or robust_default or value is not Cov.CLASSICAL
                value = value.value if explicit else None
            if value is not None or required:
                given[parameter.name] = value
        return given


class _Function(Adapter):
    def __init__(self, function: Callable[..., Any], kind: Kind, args: Mapping[str, Any]) -> None:
        self._function = partial(function, **args) if args else function
        self._kind = kind
        self._options = _Options(function if kind is Kind.OLS else None, {}, args)
        self.abilities = self._options.abilities | {Ability.ARRAYS}
        self._k_by_name = getattr(_parameters(function).get("k"), "kind", None) is _KEYWORD_ONLY
        count = 2 if kind is not Kind.KNN else 3 if self._k_by_name else 4
        keywords = {*self._options.names, *args, *["k"] * (count == 3)}
        if mistake := _cannot_take(function, count, keywords):
            call = _CALLS.get(kind, "f(y_true, y_pred)")
            raise Malformed(f"cannot be called as {call}: {mistake}")

    def ask(self, question: Question, wanted: Collection[str]) -> Mapping[str, Any]:
        function, X, y = self._function, question.X, question.y
        if self._kind is Kind.OLS:
            return read_fit(function(X, y, **self._options(question)), question, wanted)
        if self._kind is Kind.LINE:
            return read_line(function(_only_column(X), y))
        if self._kind is not Kind.KNN:
            return {self._kind: _promised(function(y, question.predicted), self._kind)}
        if self._k_by_name:
            function = partial(function, k=question.k)
        k = () if self._k_by_name else (question.k,)
        return {"predictions": _promised(function(X, y, question.X_test, *k), "predictions")}


class _Estimator(Adapter):
    """A scikit-learn style class or instance. Each question gets a new one."""

    def __init__(self, target: Any, kind: Kind, args: Mapping[str, Any]) -> None:
        self._target, self._kind, self._args = target, kind, args
        cls = target if isinstance(target, type) else type(target)
        is_ols = kind is Kind.OLS
        self._settings = _Options(cls if is_ols else None, _ESTIMATOR_SPELLINGS, args)
        self._fit_options = _Options(target.fit if is_ols else None, _ESTIMATOR_SPELLINGS, ())
        self.abilities = self._settings.abilities | self._fit_options.abilities | {Ability.ARRAYS}
        self._k = next((k for k in ("n_neighbors", "k") if _has_setting(target, k)), None)
        if kind is Kind.KNN and self._k is None:
            raise Malformed("is an estimator with no n_neighbors")
        if kind is not Kind.KNN and self._k == "n_neighbors":
            raise Malformed("is an estimator with n_neighbors")
        if isinstance(target, type) and (mistake := _cannot_take(target, 0, self._keywords)):
            raise Malformed(f"cannot be constructed: {mistake}")

    def ask(self, question: Question, wanted: Collection[str]) -> Mapping[str, Any]:
        return self._fit(self._new(question), question, wanted)

    def ask_twice(
        self, earlier: Question, later: Iterator[Question], wanted: Collection[str]
    ) -> Any:
        estimator = self._new(earlier)
        self._fit(estimator, earlier, wanted)
        return self._fit(estimator, next(later), wanted)

    @property
    def _keywords(self) -> set[str]:
        k = [self._k] if self._kind is Kind.KNN and self._k else []
        return {*self._args, *self._settings.names, *k}

    def _new(self, question: Question) -> Any:
        settings = {**self._args, **self._settings(question)}
        if self._kind is Kind.KNN and self._k:
            settings[self._k] = question.k
        return _instance(self._target, settings)

    def _fit(
        self, estimator: Any, question: Question, wanted: Collection[str]
    ) -> Mapping[str, Any]:
        X = _only_column(question.X) if self._kind is Kind.LINE else question.X
        options = self._fit_options(question)
        returned = estimator.fit(X, question.y, **options)
        fitted = estimator if returned is None else returned
        if self._kind is Kind.KNN:
            return {"predictions": _promised(fitted.predict(question.X_test), "predictions")}
        if self._kind is Kind.LINE:
            return read_line(fitted)
        if not any(hasattr(estimator, name) for name in ("coef_", "coef", "predict")):
            return read_fit(fitted, question, wanted)
        found = read_object(estimator, question, wanted)
        can_score = _has_methods(estimator, "score") and not _cannot_take(
            estimator.score, 2, options
        )
        if "r2" in wanted and found["r2"] is None and can_score:
            found["r2"] = estimator.score(X, question.y, **options)
        return found


class _Streaming(Adapter):
    abilities = frozenset((Ability.ARRAYS, Ability.BATCHES))

    def __init__(self, target: Any, kind: Kind, args: Mapping[str, Any]) -> None:
        self._target, self._kind, self._args = target, kind, args

    def ask(self, question: Question, wanted: Collection[str]) -> Mapping[str, Any]:
        metric = _instance(self._target, self._args)
        y, predicted, batch = question.y, question.predicted, question.batch
        if batch is None:
            metric.update(y, predicted)
        else:
            for start in range(0, len(y), batch):
                metric.update(y[start : start + batch], predicted[start : start + batch])
        return {self._kind: _promised(metric.compute(), self._kind)}


_KEYWORD_ONLY = inspect.Parameter.KEYWORD_ONLY


def _instance(target: Any, settings: Mapping[str, Any]) -> Any:
    if isinstance(target, type):
        return target(**settings)
    instance = copy.deepcopy(target)
    if hasattr(instance, "set_params") and settings:
        instance.set_params(**settings)
    else:
        for name, value in settings.items():
            setattr(instance, name, value)
    return instance


def _promised(value: Any, name: str) -> Any:
    return value if isinstance(value, float) else as_numbers(value, name)


def _only_column(X: Any) -> Any:
    if isinstance(X, np.ndarray):
        return X[:, 0]
    return [row[0] for row in X] if isinstance(X, list) else X.iloc[:, 0]


def _has_methods(target: Any, *names: str) -> bool:
    return all(callable(getattr(target, name, None)) for name in names)


def _has_setting(target: Any, name: str) -> bool:
    return name in _parameters(target) if isinstance(target, type) else hasattr(target, name)


def _needs_data(target: Any, args: Mapping[str, Any]) -> bool:
    """A class that is built from X and y is a function, whatever its methods are called."""
    if not isinstance(target, type):
        return False
    needed = [name for name, p in _parameters(target).items() if p.default is p.empty]
    return len(set(needed) - {*args, *OPTIONS, "n_neighbors", "k", "args", "kwargs"}) >= 2


def _parameters(function: Any) -> Mapping[str, inspect.Parameter]:
    try:
        return inspect.signature(function).parameters
    except (TypeError, ValueError):
        return {}


def _cannot_take(function: Any, count: int, keywords: Collection[str]) -> str | None:
    """Why a call with `count` arguments and these keywords cannot work, if it cannot."""
    try:
        inspect.signature(function).bind(*range(count), **dict.fromkeys(keywords))
    except TypeError as error:
        return str(error)
    except ValueError:  # Compiled code may have no signature to check.
        return None
    return None
