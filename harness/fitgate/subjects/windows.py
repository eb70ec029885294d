"""Read the result of a subject that has a `window`: a row of numbers for each window."""

from collections import deque
from collections.abc import Collection, Iterator, Mapping
from typing import Any

import numpy as np

from fitgate.core.call import Returns
from fitgate.core.windows import WINDOW
from fitgate.subjects.adapter import Interface, Malformed, as_numbers
from fitgate.subjects.request import Request
from fitgate.subjects.results import read_result
from fitgate_base.arrays import Floats

_LINE_KEYS = (("slope", "intercept"), ("slopes", "intercepts"))


def asks_for_windows(interface: Interface, request: Request) -> bool:
    return WINDOW.name in request.params and WINDOW in interface.call.params


def read_answer(
    result: Any, interface: Interface, request: Request, wanted: Collection[str]
) -> Mapping[str, Any]:
    """The named quantities in a result, of each window if the request has one."""
    read = _read_windows if asks_for_windows(interface, request) else read_result
    return read(result, interface, request, wanted)


def _read_windows(
    result: Any, interface: Interface, request: Request, wanted: Collection[str]
) -> Mapping[str, Any]:
    """A wrong number of windows is let through: it is a fault, not another kind of subject."""
    main, returns = interface.names[0], interface.call.returns
    result = _by_name(result)
    named = dict(result) if isinstance(result, Mapping) else {}
    found = named | {
        name: _beside_main(value, name, request)
        for name, value in named.items()
        if name in wanted and name != main and value is not None
    }
    if returns is Returns.LINE:
        others = {n: v for n, v in found.items() if not any(n in keys for keys in _LINE_KEYS)}
        return {**others, main: _line(result, request)}
    if named and named.get(main) is None:
        raise Malformed(f"returned a mapping with no {main}; it has {list(named)!r:.120}")
    if returns is Returns.FIT:
        return {**found, main: _coefficients(named.get(main, result), request)}
    return {**found, main: _rows(named.get(main, result), main, request)}


def _by_name(result: Any) -> Any:
    """A list with a mapping for each window becomes a mapping of lists."""
    if not (isinstance(result, list) and result and isinstance(result[-1], Mapping)):
        return result
    each = [window if isinstance(window, Mapping) else {} for window in result]
    return {name: [window.get(name) for window in each] for name in result[-1]}


def _rows(value: Any, name: str, request: Request) -> Floats:
    """Without the first window − 1 entries, whatever they hold, if there is one for every row."""
    if isinstance(value, Iterator | deque):
        value = list(value)
    has_rows = isinstance(value, list | tuple) or len(getattr(value, "shape", ())) > 0
    if has_rows and len(value) == len(request.y):
        value = value[int(request.params[WINDOW.name]) - 1 :]
    return np.asarray(np.atleast_1d(as_numbers(value, name)))


def _beside_main(value: Any, name: str, request: Request) -> Floats:
    """A count such as `nobs` is the same for every window, and may be given once."""
    if np.isscalar(value):
        count = len(request.y) - int(request.params[WINDOW.name]) + 1
        return np.full(count, as_numbers(value, name))
    return _rows(value, name, request)


def _line(result: Any, request: Request) -> Floats:
    pair = result
    for keys in _LINE_KEYS:
        if isinstance(result, Mapping) and set(keys) <= result.keys():
            pair = [result[key] for key in keys]
        elif all(hasattr(result, key) for key in keys):
            pair = [getattr(result, key) for key in keys]
    try:
        slopes, intercepts = pair
        return np.column_stack([_rows(each, "coef", request) for each in (intercepts, slopes)])
    except TypeError, ValueError:
        wanted = "(slopes, intercepts), of one length,"
        raise Malformed(f"returned {result!r:.80}, where {wanted} should be") from None


def _coefficients(result: Any, request: Request) -> Floats:
    held = next((getattr(result, n) for n in ("params", "coef") if hasattr(result, n)), result)
    terms = np.shape(request.X)[1] + int(request.intercept)
    if isinstance(held, list):
        # A window that has no answer may be one None or NaN in place of a row.
        held = [[np.nan] * terms if _is_missing(row) else row for row in held]
    rows = _rows(held, "coef", request)
    if rows.size and rows.shape[1:] != (terms,) and not (terms == 1 and rows.ndim == 1):
        order = ", the intercept first," if request.intercept else ""
        raise Malformed(
            f"returned shape {rows.shape} for coef, "
            f"where a row of {terms} numbers{order} for each window should be"
        )
    return rows


def _is_missing(row: Any) -> bool:
    return row is None or (isinstance(row, float) and bool(np.isnan(row)))
