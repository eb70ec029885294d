"""The number and the array that a formula computes with. NumPy hands its calls over to them.

Neither is a float or an ndarray, and a formula never holds a bare `arb`. That way no library can
round one to a float, or compare two, without passing through here.
"""

import operator
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NoReturn

import numpy as np
from flint import arb
from numpy.lib.mixins import NDArrayOperatorsMixin

from fitgate.exact.balls import advice, elementwise, functions, order, run
from fitgate.exact.balls.composite import COMPOSITE
from fitgate.exact.balls.constants import Raw, each, lifted

_METHODS = """all any argmax argmin argsort clip copy cumprod cumsum diagonal dot max mean min
    nonzero prod ravel repeat round searchsorted squeeze std sum swapaxes take trace var"""
_NAMES = {*_METHODS.split(), *(ufunc.__name__ for ufunc in elementwise.UFUNCS)}


class Numbers(NDArrayOperatorsMixin):
    """What a ball and an array of balls have in common."""

    __slots__ = ("raw",)
    dtype = np.dtype(float)
    """So that `np.zeros(n, x.dtype)` and tests of the type work as they do on the data."""

    def __init__(self, raw: Raw) -> None:
        self.raw = raw

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *args: Any, **options: Any) -> Any:
        _drop_dtype(options)
        (out,) = options.pop("out", (None,))
        if method == "at" and not isinstance(args[0], Balls):
            _refuse_float()
        mask = options.pop("where", True) if method == "__call__" else True
        result = _ufunc_result(ufunc, method, [unwrapped(arg) for arg in args], options)
        return result if out is None else _stored(result, out, mask)

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        options = dict(options)
        if not function.__name__.endswith("_like"):
            _drop_dtype(options)
        if options.pop("out", None) is not None:
            run.refuse("out= is not supported here; assign the result")
        if function in COMPOSITE:
            return COMPOSITE[function](*args, **options)
        if function not in functions.ON_OBJECTS:
            module = function.__module__.replace("numpy", "np")
            run.refuse(advice.unsupported(f"{module}.{function.__name__}"))
        options = {name: unwrapped(value) for name, value in options.items()}
        return wrapped(functions.ON_OBJECTS[function](*unwrapped(args), **options))

    def __getattr__(self, name: str) -> Any:
        """Methods such as `x.sum()`, and those like `sqrt` that NumPy calls on objects."""
        function = getattr(np, name, None) if name in _NAMES else None
        if function is None:
            raise AttributeError(f"an array has no attribute {name!r} in a definition")
        return partial(function, self)

    def __float__(self) -> float:
        _refuse_float()

    def __int__(self) -> int:
        return functions.whole_number(self.item().raw)

    def __bool__(self) -> bool:
        return bool(elementwise.is_nonzero(self.raw))

    def __repr__(self) -> str:
        return str(np.asarray(self.raw).astype(float))

    def __format__(self, spec: str) -> str:
        return format(np.asarray(self.raw).astype(float), spec)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(np.shape(self.raw))

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return int(np.size(self.raw))

    @property
    def T(self) -> Any:
        return self.transpose()

    @property
    def real(self) -> Numbers:
        return self

    def transpose(self, *axes: Any) -> Any:
        return wrapped(np.asarray(self.raw).transpose(*axes))

    def reshape(self, *shape: Any, **options: Any) -> Any:
        return wrapped(np.asarray(self.raw).reshape(*shape, **options))

    def flatten(self, *order: Any) -> Any:
        return Balls(np.asarray(self.raw).flatten(*order))

    def item(self, *index: Any) -> Ball:
        return Ball(np.asarray(self.raw).item(*index))

    def tolist(self) -> Any:
        return np.asarray(each(Ball, self.raw)).tolist()

    def astype(self, dtype: Any, copy: bool = True) -> Any:
        kind = np.dtype(dtype).kind
        if kind in "iu":
            return functions.integers(self.raw).astype(dtype)
        if kind not in "bO":
            run.refuse(f"astype({np.dtype(dtype)}) {advice.DROPS}; leave it out")
        return elementwise.is_nonzero(self.raw) if kind == "b" else self.copy()


def _arithmetic(ufunc: np.ufunc, function: Callable[[arb, arb], Any], swap: bool = False) -> Any:
    """An operator of Ball. Loops in Python run ten times as fast without NumPy's dispatch."""

    def method(self: Ball, other: Any) -> Any:
        if type(other) is Ball:
            raw = other.raw
        elif type(other) is int:
            raw = arb(other)
        else:
            return ufunc(other, self) if swap else ufunc(self, other)
        run.charge(0)
        result = function(raw, self.raw) if swap else function(self.raw, raw)
        return Ball(result) if type(result) is arb else result

    return method


def _relation(ufunc: np.ufunc) -> Any:
    return _arithmetic(ufunc, partial(order.compare, ufunc))


class Ball(Numbers):
    """One number. Like a float it never changes, so `a += b` makes a new one."""

    __slots__ = ()

    __add__ = __radd__ = __iadd__ = _arithmetic(np.add, operator.add)
    __mul__ = __rmul__ = __imul__ = _arithmetic(np.multiply, operator.mul)
    __sub__ = __isub__ = _arithmetic(np.subtract, operator.sub)
    __rsub__ = _arithmetic(np.subtract, operator.sub, swap=True)
    __truediv__ = __itruediv__ = _arithmetic(np.true_divide, elementwise.divide)
    __pow__ = __ipow__ = _arithmetic(np.power, elementwise.power)
    __ifloordiv__ = NDArrayOperatorsMixin.__floordiv__
    __imod__ = NDArrayOperatorsMixin.__mod__
    __lt__, __le__ = _relation(np.less), _relation(np.less_equal)
    __gt__, __ge__ = _relation(np.greater), _relation(np.greater_equal)
    __eq__, __ne__ = _relation(np.equal), _relation(np.not_equal)

    def __abs__(self) -> Ball:
        return Ball(abs(self.raw))

    def __hash__(self) -> int:
        """Balls that tie must hash alike, so one that holds zero hashes as zero."""
        return hash(float(self.raw)) if self.raw != 0 else 0

    def __index__(self) -> int:
        if self != int(self):
            raise TypeError("only a whole number can be an index or a count")
        return int(self)

    def __floor__(self) -> int:
        return int(np.floor(self))

    def __ceil__(self) -> int:
        return int(np.ceil(self))

    def __trunc__(self) -> int:
        return int(self)

    def __round__(self, digits: int | None = None) -> Any:
        return int(np.rint(self)) if digits is None else np.round(self, digits)


class Balls(Numbers):
    """An array of one dimension or more."""

    __slots__ = ()

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        if dtype is not None and np.dtype(dtype).kind in "biu":
            return self.astype(dtype)
        if dtype is not None and np.dtype(dtype).kind != "O":
            _refuse_float()
        run.charge(self.size, 5)
        return each(Ball, self.raw)

    def __len__(self) -> int:
        return len(self.raw)

    def __iter__(self) -> Iterator[Any]:
        run.charge(len(self), 5)
        return map(Ball if self.ndim == 1 else Balls, self.raw)

    def __contains__(self, value: Any) -> bool:
        return bool(np.any(self == value))

    def __getitem__(self, index: Any) -> Any:
        found = self.raw[index if type(index) is int else _index(index)]
        return Ball(found) if type(found) is arb else wrapped(found, checked=True)

    def __setitem__(self, index: Any, values: Any) -> None:
        self.raw[_index(index)] = lifted(unwrapped(values))

    def sort(self, axis: int = -1, kind: Any = None) -> None:
        self[...] = np.sort(self, axis)

    def fill(self, value: Any) -> None:
        self[...] = value


def unwrapped(value: Any) -> Any:
    """The same with bare balls. Every object array that comes out holds nothing else."""
    if isinstance(value, Numbers):
        return value.raw
    if isinstance(value, list | tuple):
        return [*map(unwrapped, value)] if isinstance(value, list) else (*map(unwrapped, value),)
    if isinstance(value, np.ndarray) and value.dtype == object:
        return lifted(each(unwrapped, value))
    return value


def wrapped(value: Any, checked: bool = False) -> Any:
    """`checked` says that an object array is known to hold balls alone."""
    if isinstance(value, np.ndarray) and value.dtype == object:
        value = value if checked and value.ndim else lifted(value)
        return Ball(value) if isinstance(value, arb) else Balls(value)
    if isinstance(value, list | tuple):
        return [*map(wrapped, value)] if isinstance(value, list) else (*map(wrapped, value),)
    return Ball(value) if isinstance(value, arb) else value


def _ufunc_result(ufunc: np.ufunc, method: str, args: list[Any], options: dict[str, Any]) -> Any:
    if ufunc is np.matmul:
        return wrapped(functions.ON_OBJECTS[ufunc](*args))
    if ufunc is np.vecdot:
        return np.sum(np.multiply(*wrapped(args)), axis=options.get("axis", -1))
    if ufunc not in elementwise.UFUNCS:
        run.refuse(advice.unsupported(ufunc.__name__))
    if method == "outer":
        args[0] = np.reshape(args[0], np.shape(args[0]) + (1,) * np.ndim(args[1]))
    elif method != "__call__":
        return wrapped(functions.by_method(ufunc, method, *args, **options))
    return wrapped(elementwise.apply(ufunc, *args), checked=True)


def _stored(result: Any, out: Any, mask: Any) -> Any:
    if isinstance(result, Numbers) and not isinstance(out, Balls):
        run.refuse(f"storing in an array of floats {advice.DROPS}; write a = a + b for a += b")
    out[...] = result if mask is True else np.where(mask, result, out)
    return out


def _index(index: Any) -> Any:
    if isinstance(index, tuple):
        return tuple(map(_index, index))
    return index.astype(int) if isinstance(index, Numbers) else index


def _drop_dtype(options: dict[str, Any]) -> None:
    dtype = options.pop("dtype", None)
    if dtype is not None and np.dtype(dtype).kind != "O":
        run.refuse(f"dtype={np.dtype(dtype)} {advice.DROPS}; leave it out")


def _refuse_float() -> NoReturn:
    run.refuse(advice.drops_to_float(run.here()))
