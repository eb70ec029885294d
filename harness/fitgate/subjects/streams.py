"""Call a class that has `update` and `compute`, and perhaps `merge`."""

import inspect
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from fitgate.core.batches import slices
from fitgate.core.call import Ability, Data
from fitgate.core.input_format import MergeOrder
from fitgate.core.windows import WINDOW
from fitgate.subjects.adapter import Adapter, Interface, Malformed, Traits, as_numbers
from fitgate.subjects.instances import Instances
from fitgate.subjects.request import Request
from fitgate.subjects.results import read_result
from fitgate.subjects.signatures import Keywords, cannot_take, has_methods, parameters
from fitgate.subjects.windows import asks_for_windows, read_answer

_BY_ROW = (Ability.WEIGHTS, Ability.OFFSET, Ability.GROUPS)
"""The options that go to `update`. The others go to the constructor."""
_PREDICTION = re.compile(r"pred|hat$|forecast|estimat|fitted|^outputs?$|^inputs?$", re.IGNORECASE)
_TRUTH = re.compile(r"true|truth|target|actual|label|observ|^obs$|^refs?$|reference", re.IGNORECASE)


class Streaming(Adapter):
    """Each request gets a new instance."""

    def __init__(self, target: Any, interface: Interface, args: Mapping[str, Any]) -> None:
        self.interface, call = interface, interface.call
        by_row = tuple(option for option in call.options if option in _BY_ROW)
        settings = tuple(option for option in call.options if option not in _BY_ROW)
        self._instances = Instances(target, replace(call, options=settings), args)
        update = _bound_update(target)
        self._keywords = Keywords(update, replace(call, options=by_row, params=()))
        if mistake := cannot_take(update, len(call.arguments), self._keywords.names):
            wanted = f"update({', '.join(call.arguments)})"
            raise Malformed(f"cannot be called as {wanted}: {mistake}")
        self._swapped = call.data is Data.PREDICTIONS and _takes_predictions_first(update)
        abilities = {*self._instances.keywords.parameters, *self._keywords.parameters}
        abilities |= {Ability.ARRAYS, Ability.ANY_LENGTHS, Ability.BATCHES}
        if has_methods(target, "merge"):
            abilities.add(Ability.MERGE)
        self.traits = Traits(frozenset(abilities), self._instances.fixed)

    def ask(self, request: Request, wanted: Collection[str]) -> Mapping[str, Any]:
        feed = _Feed(self._instances, request, self._arrays(request), self._keywords)
        if asks_for_windows(self.interface, request) and self._computes_one_window(feed):
            return self._window_by_window(feed, wanted)
        return read_answer(feed.result(len(request.y)), self.interface, request, wanted)

    def _arrays(self, request: Request) -> list[Any]:
        arrays = request.data(self.interface.call)
        return arrays[::-1] if self._swapped else arrays

    def _computes_one_window(self, feed: _Feed) -> bool:
        """Whether `compute` gives the latest window alone, so that its result does not grow."""
        stream, main, sizes = feed.new(), self.interface.names[0], set()
        # The second window holds the same rows as the first, so it has an answer if that has.
        for rows in (slice(feed.window), slice(1)):
            feed.update(stream, rows)
            sizes.add(np.size(self._read_one(stream.compute(), feed.request, [main])[main]))
        return len(sizes) == 1

    def _window_by_window(self, feed: _Feed, wanted: Collection[str]) -> Mapping[str, Any]:
        each = [self._read_one(result, feed.request, wanted) for result in feed.latest_windows()]
        names = (name for name in wanted if each[0].get(name) is not None)
        return {name: as_numbers([found.get(name) for found in each], name) for name in names}

    def _read_one(self, result: Any, request: Request, wanted: Collection[str]) -> dict[str, Any]:
        """Copied, since a stream may go on to change the array that it returned."""
        found = read_result(result, self.interface, request._replace(params={}), wanted)
        given = {name: found[name] for name in wanted if found.get(name) is not None}
        return {name: as_numbers(value, name).copy() for name, value in given.items()}


class _Feed:
    """Gives one request's rows to instances, in the way that its input format says."""

    def __init__(
        self, instances: Instances, request: Request, arrays: Sequence[Any], keywords: Keywords
    ) -> None:
        self.request, self._instances, self._format = request, instances, request.input_format
        self._arrays, self._options = arrays, keywords.values(request)

    @property
    def window(self) -> int:
        return int(self.request.params[WINDOW.name])

    def new(self) -> Any:
        return self._instances.new(self.request)

    def update(self, stream: Any, rows: slice) -> None:
        options = {name: None if a is None else a[rows] for name, a in self._options.items()}
        stream.update(*(array[rows] for array in self._arrays), **options)

    def result(self, n: int) -> Any:
        """What `compute` returns after the first `n` rows."""
        batches, order = slices(self._format.batch_sizes(n)), self._format.merge
        if not self._format.is_split and n == len(self.request.y):
            # Arrays of unequal length must reach the subject as they are.
            batches = [slice(None)]
        if order is None:
            stream = self._updated(self.new(), batches)
        elif order == "then update":
            stream = self._updated(self._merged(batches[:-1], "left to right"), batches[-1:])
        else:
            stream = self._merged(batches, order)
        if self._format.compute == "twice":
            stream.compute()
        return stream.compute()

    def latest_windows(self) -> Iterator[Any]:
        """What `compute` returns at the end of each window."""
        ends = range(self.window, len(self.request.y) + 1)
        if self._format.is_split or self._format.compute != "once":
            # A batch would pass over the ends of windows, so each window needs a stream of its own.
            yield from map(self.result, ends)
            return
        stream = self.new()
        for row in range(ends[-1]):
            # The last is open-ended, so that arrays of unequal length reach the subject as such.
            self.update(stream, slice(row, None if row + 1 == ends[-1] else row + 1))
            if row + 1 in ends:
                yield stream.compute()

    def _updated(self, stream: Any, batches: Sequence[slice]) -> Any:
        for rows in batches:
            if rows.stop is None or rows.stop > rows.start:
                self.update(stream, rows)
                if self._format.compute == "midway":
                    # So few rows may have no answer yet, and then raising is right.
                    with suppress(Exception):
                        stream.compute()
        return stream

    def _merged(self, parts: Sequence[slice], order: MergeOrder) -> Any:
        """Every order keeps the rows in sequence, since some statistics depend on that."""
        if len(parts) < 2:
            return self._updated(self.new(), parts)
        split = {"left to right": len(parts) - 1, "right to left": 1}.get(order, len(parts) // 2)
        first, second = self._merged(parts[:split], order), self._merged(parts[split:], order)
        returned = first.merge(second)
        return first if returned is None else returned


def _bound_update(target: Any) -> Any:
    """Something with the signature of `update` on an instance, without making one."""
    update = target.update
    is_unbound = isinstance(target, type) and not inspect.ismethod(update)
    return partial(update, None) if is_unbound else update


def _takes_predictions_first(update: Any) -> bool:
    """As torchmetrics' `update(preds, target)` does."""
    first, second, *_ = *parameters(update), "", ""
    if _TRUTH.search(first) or _PREDICTION.search(second):
        return False
    return bool(_PREDICTION.search(first) or _TRUTH.search(second))
