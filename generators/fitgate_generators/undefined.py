"""Tell a missing value from an undefined one, such as log(−1). Both are NaN.

A fit leaves out missing rows, so an undefined value must not be able to pose as one.
"""

from collections.abc import Mapping
from functools import reduce
from typing import Any

import numpy as np

from fitgate_base.arrays import Column
from fitgate_base.errors import InputError
from fitgate_base.expressions.expression import Expression
from fitgate_base.expressions.functions import MATHS, OPERATORS, STEPS, Function, is_missing

_ALWAYS_DEFINED = STEPS - {"//"} | {"+", "-", "*", "unary -", "unary +", "abs", "exp", "expit"}
_PARTIAL = {name: f for name, f in {**OPERATORS, **MATHS}.items() if name not in _ALWAYS_DEFINED}
_MOVE_GAPS = frozenset(("ar", "by", "cumsum", "shuffle"))


def require_finite(expression: Expression, column: Column, known: Mapping[str, Any]) -> None:
    """For a column that is the same in every replicate."""
    if column.dtype != float or "lag" in expression.functions:
        return
    names = [str(name) for name in expression.names]
    inputs = [known[name] for name in names if name in known]
    excused: Any = reduce(np.logical_or, map(is_missing, inputs), np.False_)
    if expression.functions & _MOVE_GAPS:
        excused = np.any(excused)
    if "nan" in names:
        excused = excused | np.isnan(column)
    _, rows = np.nonzero(~np.isfinite(column) & ~excused)
    if len(rows):
        raise InputError(f"{expression} is not a finite number where row = {rows[0]}")


def may_be_undefined(expression: Expression, column: Column) -> bool:
    if column.dtype != float or expression.functions.isdisjoint(_PARTIAL):
        return False
    return bool(np.isnan(column).any())


def _defined_everywhere(function: Function) -> Function:
    def apply(*arguments: Any, **keywords: Any) -> Any:
        value = function(*arguments, **keywords)
        missing = reduce(np.logical_or, map(is_missing, (*arguments, *keywords.values())))
        return np.where(np.isnan(value) & ~missing, 1.0, value)

    return apply


DEFINED_EVERYWHERE: Mapping[str, Function] = {
    name: _defined_everywhere(function) for name, function in _PARTIAL.items()
}
"""With these, the only NaNs are missing values: 1 stands in for what is undefined."""


def marked(column: Column, only_missing: Column) -> Column:
    """`column` with infinity for each undefined value, which fails any check that reads it."""
    if column.dtype != float:
        return column
    return np.where(np.isnan(column) & ~np.isnan(only_missing), np.inf, column)
