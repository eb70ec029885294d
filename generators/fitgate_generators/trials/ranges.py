"""The values that each part of an expression could take, whether or not a sample has shown them.

A product of many dummies, or `max(0, 1 - abs(u) * 1e5)`, is nearly always zero. Trying each
function on the extremes of its arguments shows what else it could be.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fitgate_base.arrays import Floats
from fitgate_base.expressions.functions import MATHS, OPERATORS
from fitgate_base.expressions.syntax import Call, Node

_FUNCTIONS = {**OPERATORS, **MATHS}
_MOST_ARGUMENTS = 6
_BOUNDING_ARGUMENT: Mapping[str, int] = {"lag": 0, "shuffle": 0, "mean": 0, "by": 1}
"""These stay within the range of that argument."""


class Ranges:
    """It is shown each part's values, arguments first."""

    def __init__(self) -> None:
        self._of_node: dict[int, Floats] = {}
        self._of_column: dict[int, tuple[Any, Floats]] = {}
        """A later column reads an earlier one's very array. Holding it keeps its id unique."""

    def add(self, node: Node, values: Any, is_column: bool) -> Floats:
        """The least and the greatest value, and zero if it lies between. Empty for text."""
        points = np.empty(0)
        if id(values) in self._of_column:
            points = self._of_column[id(values)][1]
        elif np.asarray(values).dtype == float:
            seen = _ends(np.asarray(values))
            points = _ends(np.append(seen, self._possible(node) if isinstance(node, Call) else ()))
        if is_column:
            self._of_column[id(values)] = values, points
        self._of_node[id(node)] = points
        return points

    def _possible(self, call: Call) -> Any:
        arguments = [self._of_node[id(argument)] for argument in call.arguments]
        if (place := _BOUNDING_ARGUMENT.get(call.function, len(arguments))) < len(arguments):
            return arguments[place]
        function = _FUNCTIONS.get(call.function)
        if not function or call.keywords or len(arguments) > _MOST_ARGUMENTS:
            return ()
        # One that never varies stays a number, since `round` takes only that for its digits.
        grids = np.meshgrid(*arguments, sparse=True)
        return function(*(grid.item() if grid.size == 1 else grid for grid in grids))


def _ends(values: Floats) -> Floats:
    finite = values[np.isfinite(values)]
    if not finite.size:
        return np.empty(0)
    low, high = finite.min(), finite.max()
    return np.unique([low, high, min(max(0.0, low), high)])
