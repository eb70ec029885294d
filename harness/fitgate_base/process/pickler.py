"""A cloudpickle Pickler under which copied modules behave as the originals do."""

import dis
import io
import marshal
import sys
from annotationlib import ForwardRef
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from importlib import import_module
from importlib.util import resolve_name
from itertools import accumulate
from types import CodeType, FunctionType, LazyImportType, ModuleType
from typing import Any, TypeAliasType
from weakref import WeakKeyDictionary

import cloudpickle

from fitgate_base.process.worker import in_worker

_NEEDED_FOR_IMPORTS = ("__package__", "__path__", "__file__")
_PICKLED_BY_NAME = (type(lru_cache(len)), TypeAliasType, sentinel)


def dumps(target: object, modules: Sequence[ModuleType]) -> bytes:
    """`modules` are those that cloudpickle has been told to copy."""
    return _Copier(modules).dumps(target)


class _Reduced:
    """Loads as `function(*arguments)`."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self._reduced = function, arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return self._reduced


class _Copier:
    """What the pickler of the target shares with those that try out single variables."""

    def __init__(self, modules: Sequence[ModuleType]) -> None:
        self.modules = {module.__name__: module for module in modules}
        self.empty_copies = {
            id(module): _Reduced(
                _empty_module,
                module.__name__,
                {key: vars(module)[key] for key in _NEEDED_FOR_IMPORTS if key in vars(module)},
            )
            for module in modules
        }
        self._untried = {
            id(value): (module.__name__, name)
            for module in modules
            for name, value in vars(module).items()
            # isinstance would ask a proxy for its class, and so run whatever it stands in for.
            if not issubclass(type(value), ModuleType | type)
        }
        self._unpicklable: dict[int, tuple[str, str]] = {}

    def dumps(self, value: object) -> bytes:
        with io.BytesIO() as file:
            _Pickler(file, self).dump(value)
            return file.getvalue()

    def is_copied(self, value: object) -> bool:
        return value.__module__ == "__main__" or value.__module__ in self.modules

    def home_if_unpicklable(self, value: object) -> tuple[str, str] | None:
        """The module and name of a variable that cannot be copied, such as a lock."""
        if home := self._untried.pop(id(value), None):
            try:
                self.dumps(value)
            except Exception:
                self._unpicklable[id(value)] = home
        return self._unpicklable.get(id(value))


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO, copier: _Copier) -> None:
        super().__init__(file)
        self._copier = copier
        # cloudpickle would give a module and its functions separate copies of its variables.
        for module in copier.modules.values():
            self.globals_ref[id(vars(module))] = _Reduced(vars, copier.empty_copies[id(module)])

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, LazyImportType):
            return _reduce_lazy_import(value)
        if isinstance(value, CodeType):
            # cloudpickle would drop the file's name, which a traceback needs.
            return marshal.loads, (marshal.dumps(value),)
        if empty := self._copier.empty_copies.get(id(value)):
            # The variables come second, so that modules may import each other.
            variables = {name: v for name, v in vars(value).items() if name != "__builtins__"}
            return _same, (empty,), variables
        if isinstance(value, FunctionType):
            return self._reduce_function(value)
        if isinstance(value, ForwardRef):
            # It holds every variable of its module.
            return ForwardRef, (value.__forward_arg__,)
        if isinstance(value, WeakKeyDictionary):
            # functools.singledispatch keeps one.
            return WeakKeyDictionary, (), None, None, iter(value.items())
        if isinstance(value, _PICKLED_BY_NAME) and self._copier.is_copied(value):
            return _reduce_by_value(value)
        if home := self._copier.home_if_unpicklable(value):
            # The other process imports the module, and so makes one of its own.
            return _variable, home
        return super().reducer_override(value)

    def _reduce_function(self, function: FunctionType) -> Any:
        try:
            reduced = super().reducer_override(function)
        except NameError, ImportError:
            # cloudpickle evaluates annotations, which may name what only a type checker imports.
            reduced = super().reducer_override(_without_annotations(function))
        if reduced is NotImplemented:
            return reduced
        make, arguments, state, *_, set_state = reduced
        names = _imports(function.__code__, function.__globals__.get("__package__"))
        modules = [self._copier.modules[name] for name in names if name in self._copier.modules]
        return make, arguments, (set_state, state, modules), None, None, _finish_function


def _reduce_lazy_import(lazy: LazyImportType) -> tuple[Any, ...]:
    try:
        return _same, (lazy.resolve(),)
    except Exception:
        # An optional package that is absent is an error only if the code uses it.
        return _lazy_import, (repr(lazy).split("'")[1],)


def _reduce_by_value(value: Any) -> tuple[Any, ...]:
    """Going by its name would import its module anew."""
    if isinstance(value, TypeAliasType):
        return ForwardRef, (value.__name__,)
    if isinstance(value, sentinel):
        return sentinel, (value.__name__,)
    return _cached, (value.__wrapped__, value.cache_parameters())


def _without_annotations(function: FunctionType) -> FunctionType:
    copy = FunctionType(
        function.__code__,
        function.__globals__,
        function.__name__,
        function.__defaults__,
        function.__closure__,
        function.__kwdefaults__,
    )
    vars(copy).update(vars(function))
    return copy


def _imports(code: CodeType, package: str | None) -> Iterator[str]:
    """The full name of each module that an import in `code` may reach."""
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    for level, names, step in zip(steps, steps[1:], steps[2:], strict=False):
        if step.opname == "IMPORT_NAME" and (package or not level.argval):
            module = resolve_name("." * level.argval + step.argval, package)
            yield from accumulate(module.split("."), "{}.{}".format)
            yield from (f"{module}.{name}" for name in names.argval or ())
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _imports(constant, package)
        elif isinstance(constant, str) and "import_module" in code.co_names:
            yield constant


def _finish_function(function: FunctionType, parts: tuple[Any, Any, list[ModuleType]]) -> None:
    set_state, state, imported = parts
    set_state(function, state)
    # An import inside the function must find the copy. Any other process has modules of its own.
    if in_worker():
        sys.modules.update({module.__name__: module for module in imported})


def _empty_module(name: str, attributes: dict[str, Any]) -> ModuleType:
    module = ModuleType(name)
    vars(module).update(attributes)
    return module


def _lazy_import(name: str) -> Any:
    namespace: dict[str, Any] = {"name": name}
    # Python allows it only at the top level of a module.
    exec("module = __lazy_import__(name)", namespace)
    return namespace["module"]


def _cached(function: FunctionType, parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)


def _variable(module: str, name: str) -> Any:
    return getattr(import_module(module), name)


def _same(value: Any) -> Any:
    return value
