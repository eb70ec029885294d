"""Give a formula a `numpy` that also makes balls where NumPy itself would not ask them.

`np.asarray(x)`, `np.zeros(n)`, `np.sqrt(n)` and `np.mean([a, b])` have no ball among their
arguments for NumPy to hand the call to. Code that this module misses is slower or is refused, but
is never less exact.
"""

import builtins
from functools import cache
from types import CellType, FunctionType, ModuleType
from typing import Any

import numpy as np

from fitgate.exact.balls import run
from fitgate.exact.balls.array import Balls, Numbers, unwrapped, wrapped
from fitgate.exact.balls.constants import lifted
from fitgate.exact.balls.elementwise import TRANSCENDENTAL

_CONVERTING = (np.asarray, np.array, np.asanyarray, np.ascontiguousarray)
_CREATING = (np.zeros, np.ones, np.empty, np.eye, np.identity, np.full)
_ROUNDING = (*TRANSCENDENTAL, np.mean, np.average, np.var, np.std, np.cov, np.corrcoef)
_DISPATCHING = type(np.mean)


def as_balls(values: Any) -> Any:
    return values if isinstance(values, Numbers) else wrapped(lifted(unwrapped(values)), True)


def _holds_balls(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(map(_holds_balls, value))
    return isinstance(value, Numbers) or (isinstance(value, np.ndarray) and value.dtype == object)


def _gathered(value: Any) -> Any:
    """A list of balls as an array of them, unless its parts differ in shape."""
    if not _holds_balls(value):
        return value
    if isinstance(value, list | tuple) and len({np.shape(part) for part in value}) > 1:
        return value
    return as_balls(value)


class _Function:
    """One of NumPy's functions. Attributes, such as a ufunc's `outer`, are its own."""

    def __init__(self, function: Any) -> None:
        self._function = function

    def __getattr__(self, name: str) -> Any:
        return getattr(self._function, name)

    def __call__(self, *args: Any, **options: Any) -> Any:
        function = self._function
        if function is np.fromiter:
            return _converted(np.array, list(args[0]), args[1] if args[1:] else options["dtype"])
        if function in _CONVERTING:
            return _converted(function, *args, **options)
        if function in _CREATING:
            return _created(function, *args, **options)
        if function in _ROUNDING and args:
            args = (as_balls(args[0]), *args[1:])
        return function(*map(_gathered, args), **options)


def _converted(function: Any, values: Any, dtype: Any = None, **options: Any) -> Any:
    if not _holds_balls(values):
        return function(values, dtype, **options)
    balls = as_balls(values)
    if dtype is not None and np.dtype(dtype).kind != "O":
        return function(balls, dtype)
    return wrapped(function(balls.raw, **options), checked=True)


def _created(function: Any, shape: Any, *args: Any, **options: Any) -> Any:
    """An array that would hold floats holds balls, so that results can be stored in it."""
    if function is np.full and args and isinstance(args[0], Numbers):
        return _created(np.zeros, shape) + args[0]
    run.charge(shape**2 if function in (np.eye, np.identity) else int(np.prod(shape)))
    plain = (np.zeros if function is np.empty else function)(shape, *args, **options)
    return Balls(lifted(plain)) if plain.dtype.kind in "fO" and plain.ndim else plain


class _Module:
    def __init__(self, module: ModuleType) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        found = _from_numpy(getattr(self._module, name))
        setattr(self, name, found)
        return found


@cache
def _module(module: ModuleType) -> _Module:
    return _Module(module)


def _from_numpy(value: Any) -> Any:
    if isinstance(value, ModuleType):
        return _module(value) if value.__name__ in ("numpy", "numpy.linalg") else value
    special = any(value is function for function in (*_CONVERTING, *_CREATING, np.fromiter))
    return _Function(value) if special or isinstance(value, np.ufunc | _DISPATCHING) else value


def _import(*args: Any, **options: Any) -> Any:
    return _from_numpy(builtins.__import__(*args, **options))


def with_ball_numpy(function: Any) -> Any:
    """A copy of the function, and of its author's functions that it calls. They stay untouched."""
    copies: dict[int, FunctionType] = {}
    namespaces: dict[int, dict[str, Any]] = {}

    def namespace_for(original: dict[str, Any]) -> dict[str, Any]:
        if id(original) not in namespaces:
            names = namespaces[id(original)] = {}
            names["__builtins__"] = {**vars(builtins), "__import__": _import}
            names.update({k: copy(v) for k, v in original.items() if k != "__builtins__"})
        return namespaces[id(original)]

    def copy(value: Any) -> Any:
        if not isinstance(value, FunctionType):
            return _from_numpy(value)
        if value is not function and run.is_library(value.__code__.co_filename):
            return _from_numpy(value)
        names = namespace_for(value.__globals__)
        if id(value) not in copies:
            cells = tuple(CellType() for _ in value.__closure__ or ())
            new = FunctionType(value.__code__, names, None, value.__defaults__, cells)
            new.__kwdefaults__ = value.__kwdefaults__
            copies[id(value)] = new
            for cell, old in zip(cells, value.__closure__ or (), strict=True):
                cell.cell_contents = copy(old.cell_contents)
        return copies[id(value)]

    return copy(function)
