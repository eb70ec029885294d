"""Call an estimator on each replicate or on all at once, and do so for a Python function."""

import random
import warnings
from abc import abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from itertools import count, repeat
from typing import Any

import numpy as np
lazy import pandas as pd

from fitgate.core.design import Design
from fitgate.core.input_format import PLAIN, InputFormat
from fitgate.core.quantities import Quantity
from fitgate.subjects.adapter import Malformed, Traits, describe_error
from fitgate.subjects.estimators.data_sets import Columns, DataSets
from fitgate.subjects.estimators.results import Collector, Named, named_numbers
from fitgate.subjects.signatures import cannot_take, parameters
from fitgate.subjects.subject import Answers, Failure
from fitgate_base.process.worker import in_worker, starting
from fitgate_generators.streams import stream

TEST, RNG = "test", "rng"
NEEDS_TEST = "needs test"
"""Among its abilities if its parameter `test` has no default."""

Call = Callable[[], Named]


class Estimator:
    traits: Traits
    _drew = False

    @abstractmethod
    def each(self, data: DataSets) -> Iterator[Call]:
        """A call for each replicate."""

    @abstractmethod
    def together(self, data: DataSets) -> Named:
        """One vectorised call."""

    def answer(
        self, design: Design, wanted: Collection[Quantity], input_format: InputFormat = PLAIN
    ) -> Answers:
        assert isinstance(design, DataSets)
        collector = Collector(design.size, design.names)
        calls = iter([partial(self.together, design)]) if design.vectorised else self.each(design)
        counted, before = {}, _global_generators()
        with warnings.catch_warnings(action="ignore"):
            for index, call in enumerate(calls):
                starting(index)
                try:
                    collector.add(slice(None) if design.vectorised else index, call())
                except BaseException as error:
                    failure = _failure(error, index)
                    if design.vectorised or not design.counts(failure):
                        return Answers(collector.values, failure)
                    counted[index] = failure.message
        drew = self._drew or RNG in self.traits.abilities or _global_generators() != before
        return Answers(collector.values, failed=counted, drew=drew)


def _global_generators() -> object:
    _, words, *position = np.random.get_state()  # noqa: NPY002
    return random.getstate(), np.asarray(words).tobytes(), position


def _failure(error: BaseException, replicate: int) -> Failure:
    if isinstance(error, KeyboardInterrupt) and not in_worker():
        raise error
    return describe_error(error, replicate)


class PythonEstimator(Estimator):
    def __init__(self, function: Any, args: Mapping[str, Any]) -> None:
        if not callable(function):
            raise Malformed(f"is a {type(function).__name__}, which cannot be called")
        extras = {TEST, RNG} & (parameters(function).keys() - args.keys())
        if mistake := cannot_take(function, 1, {*extras, *args}):
            raise Malformed(f"cannot be called as f(data): {mistake}")
        if TEST in extras and cannot_take(function, 1, {*extras, *args} - {TEST}):
            extras.add(NEEDS_TEST)
        self._function = partial(function, **args) if args else function
        self.traits = Traits(frozenset(extras))

    def each(self, data: DataSets) -> Iterator[Call]:
        wants_test = TEST in self.traits.abilities
        tests = _frames(data.test, data.size) if data.test and wants_test else repeat(None)
        for frame, test, seed in zip(
            _frames(data.columns, data.size), tests, count(data.seed or 0)
        ):
            yield partial(self._call, frame, test, seed, data.reads, None)

    def together(self, data: DataSets) -> Named:
        test = data.test and TEST in self.traits.abilities and whole_arrays(data.test, data.size)
        arrays = whole_arrays(data.columns, data.size)
        return self._call(arrays, test or None, data.seed or 0, data.reads, data.size)

    def _call(
        self, data: Any, test: Any, seed: int, reads: Collection[str], size: int | None
    ) -> Named:
        extras = {}
        if TEST in self.traits.abilities:
            extras[TEST] = test
        if RNG in self.traits.abilities:
            extras[RNG] = stream(seed)
        return named_numbers(self._function(data, **extras), reads, size)


def whole_arrays(columns: Columns, size: int) -> dict[str, Any]:
    """Arrays that the estimator may write to. A worker has been sent its own."""

    def own(column: Any) -> Any:
        if in_worker() and len(column) == size > 1 and column.flags.writeable:
            return np.ascontiguousarray(column)
        return np.array(np.broadcast_to(column, (size, column.shape[1])), order="C")

    return {name: own(column) for name, column in columns.items()}


def _frames(columns: Columns, size: int) -> Iterator[Any]:
    """A DataFrame for each replicate. Building each from its columns would be far slower."""
    n = next(iter(columns.values())).shape[1]
    whole = [np.broadcast_to(column, (size, n)) for column in columns.values()]
    rows, names = pd.RangeIndex(n), pd.Index(list(columns))
    # Each frame gets its own view of the labels, since their `name` can be set.
    if all(column.dtype == float for column in whole):
        for values in np.stack(whole, axis=1):
            yield pd.DataFrame(values.T, rows.view(), names.view(), copy=False)
        return
    flat = (c.ravel() if c.dtype == float else np.where(c == "", None, c).ravel() for c in whole)  # type: ignore[call-overload]
    stacked = pd.DataFrame(dict(zip(columns, flat, strict=True)))
    for start in range(0, size * n, n):
        frame = stacked.iloc[start : start + n].copy()
        frame.index = rows.view()
        yield frame
