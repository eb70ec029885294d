"""Run a formula on data: a built-in one in this process, and a user's in a worker."""

import pickle
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from fitgate.core.design import Design
from fitgate.core.kind import Kind
from fitgate.kinds.formulas.signature import Signature
from fitgate.subjects.sources import Named, Pickled
from fitgate_base.errors import InputError
from fitgate_base.process import DEFAULT_TIMEOUT, worker
from fitgate_base.process.loading import load_object
lazy from fitgate.exact.balls import Answer, Formula

Inputs = tuple[list[Any], dict[str, Any]]

_NUMBERS_AT_ONCE = 2000
_FEWEST_AT_ONCE = 8


class Evaluator(ABC):
    signature: Signature

    @abstractmethod
    def answers(self, designs: Sequence[Design], *, in_floats: bool = False) -> list[Answer]:
        """One for each design of one replicate. `in_floats` runs the formula as it is written."""

    def of_block(self, design: Design) -> list[Answer]:
        """One for each replicate."""
        return self.answers([design.replicate(index) for index in range(design.size)])


@dataclass(frozen=True)
class InProcess(Evaluator):
    """For a built-in formula, which takes several data sets as the columns of its arrays."""

    function: Callable[..., Any]
    signature: Signature

    def answers(self, designs: Sequence[Design], *, in_floats: bool = False) -> list[Answer]:
        inputs = [self.signature.inputs(design) for design in designs]
        return [_answer(_formula(self.function), each, in_floats) for each in inputs]

    def of_block(self, design: Design) -> list[Answer]:
        """On a few rows, starting a run of the formula takes longer than its arithmetic."""
        step = _NUMBERS_AT_ONCE // max(design.n, 1)
        if design.kept is not None or min(step, design.size) < _FEWEST_AT_ONCE:
            return super().of_block(design)
        parts = (design.take(start, start + step) for start in range(0, design.size, step))
        return [answer for part in parts for answer in self._at_once(part)]

    def _at_once(self, design: Design) -> Iterator[Answer]:
        def as_columns(value: Any) -> Any:
            return np.broadcast_to(value, design.y.shape).T if np.ndim(value) else value

        data, options = self.signature.inputs(design, slice(None))
        options = {name: as_columns(value) for name, value in options.items()}
        found = _formula(self.function)(*map(as_columns, data), **options)
        values = np.broadcast_to(found.values.get("", np.nan), design.size)
        for index, value in enumerate(values):
            if np.isfinite(value):
                yield type(found)({"": value}, {"": found.errors[""][index]})
            else:
                # One data set that has no answer can leave the whole run without one.
                yield from self.answers([design.replicate(index)])


@dataclass(frozen=True)
class InWorker(Evaluator):
    source: Named | Pickled
    signature: Signature

    def answers(self, designs: Sequence[Design], *, in_floats: bool = False) -> list[Answer]:
        return self.run([self.signature.inputs(design, ones=True) for design in designs], in_floats)

    def run(self, inputs: list[Inputs], in_floats: bool = False) -> list[Answer]:
        return _in_worker(self._key, _answers, self.source, inputs, in_floats)

    @cached_property
    def _key(self) -> Hashable:
        return _key(self.source)


def holds_a_kind(source: Named) -> bool:
    return _in_worker(_key(source), _is_kind, source)


def signature_in(source: Named | Pickled) -> Signature:
    return _in_worker(_key(source), _signature, source)


def _key(source: Named | Pickled) -> Hashable:
    """Not the subject's worker, even for the same file: a subject must not reach its referee."""
    return "definition", source.worker


def _in_worker[T](key: Hashable, function: Callable[..., T], *arguments: Any) -> T:
    try:
        with worker.scope():
            return worker.call(key, DEFAULT_TIMEOUT, function, *arguments)
    except worker.Lost as lost:
        raise InputError(f"the definition {lost.reason}\n{lost.output}".strip()) from None


@cache
def _loaded(source: Named | Pickled) -> Any:
    if isinstance(source, Named):
        return load_object(source.place, source.name)
    return pickle.loads(source.content)


def _is_kind(source: Named) -> bool:
    return isinstance(_loaded(source), Kind)


def _signature(source: Named | Pickled) -> Signature:
    found = _loaded(source)
    try:
        return Signature.of(found)
    except InputError as error:
        code = getattr(found, "__code__", None)
        place = (code.co_filename, code.co_firstlineno) if code else (None, None)
        raise InputError(error.message, *place) from None


@cache
def _formula(function: Callable[..., Any]) -> Formula:
    return Formula(function)


def _answers(source: Named | Pickled, inputs: list[Inputs], in_floats: bool) -> list[Answer]:
    found = []
    for index, each in enumerate(inputs):
        worker.starting(index)
        found.append(_answer(_formula(_loaded(source)), each, in_floats))
    return found


def _answer(formula: Formula, inputs: Inputs, in_floats: bool) -> Answer:
    data, options = inputs
    return formula.in_floats(*data, **options) if in_floats else formula(*data, **options)
