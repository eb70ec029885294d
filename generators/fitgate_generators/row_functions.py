"""The functions of a column's expression that read other rows: lags, sums, means and ranks."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fitgate_base.arrays import Column
from fitgate_base.errors import InputError
from fitgate_base.expressions.functions import Function
from fitgate_base.expressions.syntax import Call, Node, walk
from fitgate_generators.groups import Groups

_SUMMARIES = frozenset(("mean", "sd"))
ROW_FUNCTIONS = _SUMMARIES | {"ar", "by", "cumsum", "lag", "rank", "shuffle"}


def row_functions(rng: np.random.Generator, size: int, n: int) -> dict[str, Function]:
    functions = _RowFunctions(rng, size, n)
    return {name: getattr(functions, name) for name in ROW_FUNCTIONS}


@dataclass(frozen=True)
class _RowFunctions:
    rng: np.random.Generator
    size: int
    n: int

    def ar(self, noise: Any, rho: Any, by: Any = None) -> Column:
        rho = self._numbers(rho)
        stationary = np.sqrt(1 - np.where(np.abs(rho) < 1, rho, 0.0) ** 2)
        return self._groups(by).accumulate(self._numbers(noise), rho, stationary)

    def cumsum(self, x: Any, by: Any = None) -> Any:
        if by is None:
            return np.cumsum(self._numbers(x), axis=1)
        return self._groups(by).accumulate(self._numbers(x), 1.0)

    def lag(self, x: Any, rows_back: Any = 1, fill: Any = np.nan, by: Any = None) -> Column:
        if np.ndim(rows_back) or rows_back < 0 or rows_back != int(rows_back):
            raise ValueError("rows_back must be a whole number, 0 or more")
        column = as_column(x, self.n)
        if column.dtype == float:
            fill = self._numbers(fill)
        elif not isinstance(fill, str):
            fill = ""
        return self._groups(by).lag(column, min(int(rows_back), self.n), fill)

    def mean(self, x: Any, by: Any = None) -> Any:
        values = self._numbers(x)
        if by is None and not np.isnan(values).all(axis=1).any():
            return np.nanmean(values, axis=1, keepdims=True)
        return self._groups(by).mean(values)

    def sd(self, x: Any, by: Any = None) -> Any:
        values = self._numbers(x)
        if by is None and (np.sum(~np.isnan(values), axis=1) > 1).all():
            return np.nanstd(values, axis=1, ddof=1, keepdims=True)
        return self._groups(by).sd(values)

    def shuffle(self, x: Any, by: Any = None) -> Column:
        if by is None:
            return self.rng.permuted(
                np.broadcast_to(as_column(x, self.n), (self.size, self.n)), axis=1
            )
        return self._groups(by).shuffle(as_column(x, self.n), self.rng.random((self.size, self.n)))

    def by(self, group: Any, draw: Any) -> Column:
        return self._groups(group).first(as_column(draw, self.n))

    def rank(self, x: Any, by: Any = None) -> Column:
        return self._groups(by).rank(self._numbers(x))

    def _groups(self, by: Any) -> Groups:
        return Groups(as_column(0.0 if by is None else by, self.n))

    def _numbers(self, x: Any) -> Any:
        column = as_column(x, self.n)
        if column.dtype != float:
            raise TypeError
        return column


def as_column(value: Any, n: int) -> Column:
    """A number or array as (replicates or 1, n)."""
    array = np.atleast_2d(value)
    if array.dtype.kind != "U":
        array = array.astype(float, copy=False)
    return np.asarray(array if array.shape[1] == n else np.repeat(array, n, axis=1))


def with_group_summaries(node: Node, draws: frozenset[str], group: Node | None = None) -> Node:
    """The tree in which each `mean` and `sd` inside `by(group, …)` is that group's own."""
    if not isinstance(node, Call):
        return node
    keywords = dict(node.keywords)
    if node.function == "by":
        given = dict(zip(("group", "draw"), node.arguments, strict=False)) | keywords
        if given.keys() != {"group", "draw"} or len(node.arguments) + len(keywords) != 2:
            return node
        labels = with_group_summaries(given["group"], draws)
        return Call("by", (labels, with_group_summaries(given["draw"], draws, labels)))
    if group is None or node.function not in ROW_FUNCTIONS:
        return node.with_each(lambda child: with_group_summaries(child, draws, group))
    if node.function not in _SUMMARIES:
        raise InputError(
            f"by gives a whole group one value; for {node.function} within each group, "
            f"write {node.function}(…, by=group)"
        )
    if any(isinstance(part, Call) and part.function in draws for part in walk(group)):
        raise InputError(f"give the groups a column of their own, to take each {node.function}")
    inner = node.with_each(lambda child: with_group_summaries(child, draws, group))
    if "by" in keywords or len(node.arguments) > 1:
        return inner
    return Call(node.function, inner.arguments, (*inner.keywords, ("by", group)))
