"""NumPy's functions of whole arrays, on object arrays of balls."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from flint import arb, arb_mat

from fitgate.exact.balls import elementwise, order, run
from fitgate.exact.balls.constants import Raw, each, lifted

_REARRANGING = """append array_split atleast_1d atleast_2d block broadcast_arrays broadcast_to
    column_stack compress concatenate copy delete diag diagflat diagonal dstack expand_dims extract
    fill_diagonal flip fliplr flipud hstack insert matrix_transpose meshgrid moveaxis ndim pad
    put_along_axis ravel repeat reshape roll select shape size split squeeze stack swapaxes take
    take_along_axis tile transpose tril tril_indices_from triu triu_indices_from vstack"""
_ADDING_AND_MULTIPLYING = "cumprod cumsum cumulative_sum cross diff ediff1d prod sum trace"


def _with_balls_for_floats(function: Callable[..., Any]) -> Callable[..., Any]:
    """A function that NumPy runs rightly on objects, since it neither compares nor divides."""

    def on_objects(*args: Any, **options: Any) -> Any:
        if options.get("mode") in ("mean", "median", "maximum", "minimum", "linear_ramp"):
            run.refuse(f"mode={options['mode']!r} is not supported; use np.concatenate")
        result = function(*map(_floats_lifted, args), **_floats_lifted(options))
        run.charge(max(getattr(array, "size", 0) for array in (result, *args)))
        return result

    return on_objects


def _floats_lifted(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(map(_floats_lifted, value))
    if isinstance(value, dict):
        return {key: _floats_lifted(item) for key, item in value.items()}
    is_float = isinstance(value, float) or getattr(value, "dtype", None) == np.float64
    return lifted(value) if is_float else value


def _product(function: Callable[..., Any], cost: Callable[..., int]) -> Callable[..., Any]:
    def multiplying(a: Any, b: Any, *args: Any, **options: Any) -> Any:
        a, b = lifted(a), lifted(b)
        run.charge(1, 2 * cost(a, b))
        return function(a, b, *args, **options)

    return multiplying


def _matmul_cost(a: Raw, b: Raw) -> int:
    return int(np.size(a) * np.size(b) // max((1, *np.shape(a)[-1:])))


def _all_pairs_cost(a: Raw, b: Raw) -> int:
    return int(np.size(a) * np.size(b))


def _einsum(subscripts: str, *operands: Any, optimize: Any = False) -> Any:
    arrays = [np.asarray(lifted(operand)) for operand in operands]
    lengths: dict[str, int] = {}
    for labels, array in zip(subscripts.split("->")[0].split(","), arrays, strict=True):
        lengths.update(zip(labels.strip().replace(".", "")[::-1], array.shape[::-1], strict=False))
    run.charge(1, len(arrays) * math.prod(lengths.values()))
    return np.einsum(subscripts, *arrays)


def _where(condition: Any, *choices: Any) -> Any:
    run.charge(np.broadcast(condition, *choices).size)
    return np.where(_truth(condition), *map(lifted, choices))


def _truth(values: Any) -> Any:
    return values if np.asarray(values).dtype == bool else elementwise.is_nonzero(values)


def _of_truth(function: Callable[..., Any], values: Any, *args: Any, **options: Any) -> Any:
    return function(_truth(values), *args, **options)


def integers(values: Any) -> Any:
    """As `astype(int)`: towards zero."""
    if np.asarray(values).dtype != object:
        return values
    run.charge(np.size(values), 10)
    return np.asarray(each(whole_number, values), np.int64)[()]


def whole_number(value: arb) -> int:
    whole = elementwise.trunc(value).unique_fmpz() if abs(value) < 2**1024 else None
    if whole is None:
        run.current().in_doubt = True
        raise OverflowError("cannot convert NaN or infinity to an integer")
    return int(whole)


def _bincount(values: Any, weights: Any = None, minlength: int = 0) -> Any:
    codes = integers(values)
    run.charge(int(np.max(codes, initial=0)))
    counts = np.bincount(codes, minlength=minlength)
    if weights is None:
        return counts
    sums = np.full(len(counts), arb(0), object)
    np.add.at(sums, codes, lifted(weights))
    return sums


def _filled(fill: int, like: Raw, dtype: Any = None, shape: Any = None) -> Any:
    shape = np.shape(like) if shape is None else shape
    plain = dtype is not None and np.dtype(dtype).kind in "biu"
    return np.full(shape, fill, dtype) if plain else np.full(shape, arb(fill), object)


def _square(matrix: Any) -> arb_mat:
    if np.ndim(matrix) != 2:
        run.refuse("a stack of matrices is not supported; loop over them")
    rows, columns = np.shape(matrix)
    if rows != columns:
        raise np.linalg.LinAlgError("the matrix must be square")
    run.charge(rows * rows, rows)
    return arb_mat(rows, rows, list(lifted(matrix).flat))


def _solve(matrix: Any, right: Any) -> Raw:
    """All NaN if the matrix is singular, or cannot be told from singular at this precision."""
    square, columns = _square(matrix), np.reshape(lifted(right), (len(right), -1))
    solution = square.solve(arb_mat(*columns.shape, list(columns.flat)), nonstop=True)
    return np.array(solution.entries(), object).reshape(np.shape(right))


def _lexsort(keys: Any, axis: int = -1) -> Any:
    return np.lexsort([order.ranks(lifted(key)) for key in keys], axis)


def _partitioned(sort: Callable[..., Any], values: Raw, kth: Any, axis: int = -1) -> Any:
    return sort(values, axis)


_sort = order.by_rank(np.sort)

ON_OBJECTS: dict[Callable[..., Any], Callable[..., Any]] = {
    **{
        function: _with_balls_for_floats(function)
        for name in f"{_REARRANGING} {_ADDING_AND_MULTIPLYING}".split()
        for function in [getattr(np, name)]
    },
    np.lib.stride_tricks.sliding_window_view: np.lib.stride_tricks.sliding_window_view,
    **{f: _product(f, _matmul_cost) for f in (np.matmul, np.dot, np.inner, np.tensordot)},
    **{f: _product(f, _all_pairs_cost) for f in (np.outer, np.kron, np.convolve)},
    np.einsum: _einsum,
    np.where: _where,
    **{
        f: partial(_of_truth, f)
        for f in (np.any, np.all, np.nonzero, np.flatnonzero, np.count_nonzero, np.argwhere)
    },
    np.bincount: _bincount,
    np.zeros_like: partial(_filled, 0),
    np.empty_like: partial(_filled, 0),
    np.ones_like: partial(_filled, 1),
    np.sort: _sort,
    np.argsort: order.argsort,
    np.lexsort: _lexsort,
    np.partition: partial(_partitioned, _sort),
    np.argpartition: partial(_partitioned, order.argsort),
    np.unique: order.by_rank(np.unique),
    np.argmax: order.on_ranks(np.argmax),
    np.argmin: order.on_ranks(np.argmin),
    **{f: order.on_ranks(f, 2) for f in (np.searchsorted, np.digitize, np.isin, np.array_equal)},
    np.linalg.solve: _solve,
    np.linalg.inv: lambda matrix: _solve(matrix, np.eye(len(matrix), dtype=int)),
    np.linalg.det: lambda matrix: _square(matrix).det(),
}


def by_method(ufunc: np.ufunc, method: str, *args: Any, **options: Any) -> Any:
    """`reduce`, `accumulate`, `reduceat` or `at` of a ufunc of two arguments."""
    if ufunc in (np.add, np.multiply):
        return _with_balls_for_floats(getattr(ufunc, method))(*args, **options)
    run.charge(np.size(args[0]), 3)
    function = elementwise.EXTREMES.get(ufunc) or partial(elementwise.apply, ufunc)
    # Naming an identity, even None, lets NumPy reduce over several axes.
    pairwise = np.frompyfunc(function, 2, 1, identity=None)
    return getattr(pairwise, method)(*map(_floats_lifted, args), **_floats_lifted(options))
