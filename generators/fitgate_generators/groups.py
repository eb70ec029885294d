"""Operations along a column's rows, within groups, for all replicates at once."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fitgate_base.arrays import Column, Floats, Ints
from fitgate_base.expressions.functions import is_missing


@dataclass(frozen=True, eq=False)
class Groups:
    """The rows that share a label. They need not be adjacent, and they keep their order."""

    labels: Column
    """(replicates, n), or (1, n) when the groups are the same in every replicate."""

    def first(self, column: Column) -> Column:
        """Give every row the value of its group's first row."""
        first_rows = _take(self._order, self._start)
        return np.asarray(_take(column, _take(first_rows, self._inverse)))

    def lag(self, column: Column, rows_back: int, fill: Any) -> Column:
        earlier = np.roll(self._sort(column), rows_back, axis=1)
        return self._unsort(np.where(self._position < rows_back, self._sort(fill), earlier))

    def accumulate(self, values: Floats, weight: Any, first_divisor: Any = 1.0) -> Column:
        """Each value plus `weight` times the result in the row before."""
        is_first = self._position == 0
        steps = self._sort(values) / np.where(is_first, self._sort(first_divisor), 1.0)
        weights = np.where(is_first, 0.0, self._sort(weight))
        shape = np.broadcast_shapes(steps.shape, weights.shape)
        return self._unsort(_recurrence(weights, np.broadcast_to(steps, shape)))

    def mean(self, values: Floats) -> Column:
        return self._unsort(self._average(self._sort(values), ddof=0))

    def sd(self, values: Floats) -> Column:
        ordered = self._sort(values)
        squares = (ordered - self._average(ordered, ddof=0)) ** 2
        return self._unsort(np.sqrt(self._average(squares, ddof=1)))

    def rank(self, values: Floats) -> Column:
        """From 1, with ties averaged. A missing value has no rank."""
        ordered = self._sort(values)
        order = self._order_within(ordered)
        rising = _take(ordered, order)
        starts_tie = _run_starts(rising) | (self._position == 0)
        lengths = np.diff(np.flatnonzero(starts_tie), append=rising.size)
        before = np.broadcast_to(self._position, rising.shape)[starts_tie]
        ranks = np.repeat(before + (lengths + 1) / 2, lengths).reshape(rising.shape)
        ranks[np.isnan(rising)] = np.nan
        return self._unsort(_take(ranks, _inverted(order)))

    def shuffle(self, column: Column, keys: Floats) -> Column:
        """Put each group's values in the order of `keys`."""
        return self._unsort(_take(self._sort(column), self._order_within(keys)))

    def _order_within(self, keys: Floats) -> Ints:
        """Two sorts take a quarter of the time of `np.lexsort`. Equal keys come in any order."""
        by_key = np.argsort(np.broadcast_arrays(keys, self._start)[0], axis=1)
        if not self._start.any():
            return by_key
        return np.asarray(_take(by_key, _stable_order(_take(self._start, by_key))))

    def _average(self, ordered: Floats, ddof: int) -> Floats:
        present, starts = ~np.isnan(ordered), self._position == 0
        count = _run_totals(present.astype(float), starts)
        total = _run_totals(np.where(present, ordered, 0.0), starts)
        return np.where(count > ddof, total / (count - ddof), np.nan)

    def _sort(self, column: Any) -> Any:
        return _take(column, self._order) if np.ndim(column) else column

    def _unsort(self, ordered: Column) -> Column:
        """Back in row order. A row whose label is missing is in no group, and gets no value."""
        column: Column = _take(ordered, self._inverse)
        unlabelled = is_missing(self.labels)
        if not unlabelled.any():
            return column
        return np.where(unlabelled, "" if column.dtype.kind == "U" else np.nan, column)

    @cached_property
    def _order(self) -> Ints:
        return _stable_order(self.labels)

    @cached_property
    def _inverse(self) -> Ints:
        return _inverted(self._order)

    @cached_property
    def _start(self) -> Ints:
        """For each sorted row, where its group begins."""
        rows = np.arange(self.labels.shape[1])
        starts = np.where(_run_starts(self._sort(self.labels)), rows, 0)
        return np.maximum.accumulate(starts, axis=1)

    @cached_property
    def _position(self) -> Ints:
        """For each sorted row, how many of its group come before it."""
        return np.arange(self.labels.shape[1]) - self._start


def _take(column: Any, order: Ints) -> Any:
    if len(order) == 1:
        return np.take(column, order[0], axis=1)
    return np.take(column, order if len(column) == 1 else _flat(order))


def _flat(order: Ints) -> Ints:
    """Positions in a whole block. They are several times faster to use than `take_along_axis`."""
    return np.asarray(order + order.shape[1] * np.arange(len(order))[:, None])


def _stable_order(labels: Any) -> Ints:
    """NumPy sorts 16-bit integers in linear time, and most labels are small whole numbers."""
    if labels.dtype.kind != "U" and (np.abs(labels) < 2**15).all():
        whole = labels.astype(np.int16)
        labels = whole if (whole == labels).all() else labels
    return np.argsort(labels, axis=1, kind="stable")


def _inverted(order: Ints) -> Ints:
    inverse = np.empty(order.size, np.intp)
    inverse[_flat(order)] = np.arange(order.shape[1])
    return inverse.reshape(order.shape)


def _run_starts(ordered: Column) -> Any:
    starts = np.ones(ordered.shape, bool)
    starts[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    return starts


def _run_totals(values: Floats, starts: Any) -> Floats:
    """For each value, the sum over its run. A difference of running sums would lose digits."""
    at = np.flatnonzero(np.broadcast_to(starts, values.shape))
    totals = np.add.reduceat(values.ravel(), at)
    return np.repeat(totals, np.diff(at, append=values.size)).reshape(values.shape)


def _recurrence(weights: Floats, steps: Floats) -> Floats:
    """y[i] = weights[i]·y[i − 1] + steps[i].

    Joining neighbouring rows gives the same problem at half the length, so the work is linear
    in the rows with no Python loop over rows or groups.
    """
    n = steps.shape[1]
    result = steps.copy()
    if n > 1:
        joined = steps[:, 1::2] + _carried(weights[:, 1::2], steps[:, : n - 1 : 2])
        result[:, 1::2] = _recurrence(weights[:, 1::2] * weights[:, : n - 1 : 2], joined)
        result[:, 2::2] += _carried(weights[:, 2::2], result[:, 1 : n - 1 : 2])
    return result


def _carried(weights: Floats, values: Floats) -> Floats:
    # A plain product would carry one group's NaN into the next.
    return np.where(weights == 0, 0.0, weights * values)
