"""Ask a subject about one replicate at a time, and gather what it returns."""

import dis
import traceback
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from fitgate.core.call import Call
from fitgate.core.design import Design
from fitgate.core.input_format import PLAIN, InputFormat
from fitgate.core.kind import Kind
from fitgate.core.quantities import Quantity
from fitgate.core.windows import with_window
from fitgate.subjects.request import Request, changed_arrays, in_memory_of, request, requests
from fitgate.subjects.subject import PROGRAM_ERROR, Answers, Failure, FailureMode, knows_cov
from fitgate_base.process.worker import in_worker, starting

_MOST_MESSAGE_CHARACTERS = 300
_MOST_WARNINGS = 5


class Malformed(Exception):
    """The subject returned something that its kind does not allow."""


class Reported(Exception):
    """A subject in another process failed. Our own traceback would only distract."""

    def __init__(
        self, message: str, mode: FailureMode = FailureMode.RAISED, *, on_purpose: bool = False
    ) -> None:
        super().__init__(message)
        self.mode, self.on_purpose = mode, on_purpose


@dataclass(frozen=True)
class Interface:
    """The part of a kind that calling a subject needs. A worker need not import the rest."""

    kind: str
    call: Call
    names: tuple[str, ...]
    """Of the kind's quantities. Every subject returns the first."""

    @classmethod
    def of(cls, kind: Kind) -> Interface:
        """The same whether or not the subject turns out to have a window, so it is loaded once."""
        kind = kind.base or kind
        return cls(kind.name, with_window(kind.call), tuple(kind.by_name))


@dataclass(frozen=True)
class Traits:
    """What is learnt of a subject by loading it."""

    abilities: frozenset[str] = frozenset()
    fixed: Mapping[str, Any] = field(default_factory=dict)
    """The options and parameters that an instance was built with, if not their defaults."""
    origin: tuple[str, str] | None = None
    """The file and name of the code, which stay the same by whatever path it was imported."""


class Adapter(ABC):
    """One calling convention."""

    interface: Interface
    traits: Traits

    @abstractmethod
    def ask(self, request: Request, wanted: Collection[str]) -> Mapping[str, Any]:
        """Call the subject, and name what it returned."""

    def ask_twice(
        self, earlier: Request, later: Callable[[], Request], wanted: Collection[str]
    ) -> Mapping[str, Any]:
        """Ask `earlier` and then `later()`, keeping whatever can keep state."""
        self.ask(earlier, wanted)
        return self.ask(later(), wanted)

    def answer(
        self, design: Design, wanted: Collection[Quantity], input_format: InputFormat = PLAIN
    ) -> Answers:
        if not knows_cov(self.traits.abilities, design.cov):
            wanted = [quantity for quantity in wanted if not quantity.inferential]
        with warnings.catch_warnings(record=True) as caught:
            # "default" records each warning once for each place that gives it.
            warnings.simplefilter("default")
            for category in (DeprecationWarning, FutureWarning, ImportWarning, ResourceWarning):
                warnings.simplefilter("ignore", category)
            answers = self._answer_each(design, Collector(design, wanted), input_format)
        said = dict.fromkeys(f"{w.category.__name__}: {_one_line(w.message)}" for w in caught)
        return replace(answers, warnings=tuple(said)[:_MOST_WARNINGS])

    def _answer_each(
        self, design: Design, collector: Collector, input_format: InputFormat
    ) -> Answers:
        changed: tuple[str, ...] = ()
        unread: tuple[str, ...] = ()
        each = requests(design)
        if input_format is not PLAIN:
            each = (request(design.replicate(i), input_format) for i in range(design.size))
        for index, asked in enumerate(each):
            starting(index)
            try:
                returned = self._ask(asked, collector.shapes)
                collector.add(index, returned)
            except BaseException as error:
                if isinstance(error, KeyboardInterrupt) and not in_worker():
                    raise
                return Answers(collector.values, describe_error(error, index))
            if index == 0:
                unread = tuple(str(name) for name in returned if name not in self.interface.names)
            if input_format is not PLAIN:
                changed = changed_arrays(asked, request(design.replicate(index), input_format))
        return Answers(collector.values, changed_inputs=changed, unread=unread)

    def _ask(self, asked: Request, wanted: Collection[str]) -> Mapping[str, Any]:
        if asked.input_format.earlier is None:
            return self.ask(asked, wanted)
        earlier = request(asked.input_format.earlier, asked.input_format)
        return self.ask_twice(earlier, lambda: in_memory_of(earlier, asked), wanted)


def describe_error(error: BaseException, replicate: int) -> Failure:
    text = _one_line(error)
    if isinstance(error, Malformed):
        return Failure(FailureMode.MALFORMED, replicate, text)
    if isinstance(error, Reported):
        exceptions = (PROGRAM_ERROR,) if error.mode is FailureMode.RAISED else ()
        return Failure(
            error.mode, replicate, text, exceptions=exceptions, on_purpose=error.on_purpose
        )
    shown = traceback.TracebackException.from_exception(error)
    ours = str(Path(__file__).parent)
    shown.stack[:] = [frame for frame in shown.stack if not frame.filename.startswith(ours)]
    types = tuple(base.__name__ for base in type(error).__mro__)
    said = f"called exit({text})" if isinstance(error, SystemExit) else f"raised {types[0]}: {text}"
    details = "".join(shown.format()).rstrip()
    return Failure(FailureMode.RAISED, replicate, said, details, types, _is_on_purpose(error))


def _is_on_purpose(error: BaseException) -> bool:
    """It comes from a `raise` statement, and not from one by which an array library objects."""
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    if last is None:
        return False
    package = str(last.tb_frame.f_globals.get("__name__")).partition(".")[0]
    instruction = last.tb_frame.f_code.co_code[last.tb_lasti : last.tb_lasti + 1]
    return instruction == bytes([dis.opmap["RAISE_VARARGS"]]) and package not in ("numpy", "pandas")


def _one_line(message: object) -> str:
    return " ".join(str(message).split())[:_MOST_MESSAGE_CHARACTERS]


class Collector:
    """Copies answers as they come, since a subject may reuse the array that it returned."""

    def __init__(self, design: Design, wanted: Collection[Quantity]) -> None:
        self.values: dict[str, Any] = {}
        self.shapes = {quantity.name: quantity.shape(design) for quantity in wanted}
        self._flattened = {name for name, shape in self.shapes.items() if shape is None}
        self._design = design

    def add(self, index: int, returned: Mapping[str, Any]) -> None:
        for name, shape in self.shapes.items():
            value = returned.get(name)
            if value is None:
                continue
            if shape is None or name in self._flattened:
                value = as_numbers(value, name).ravel()
                shape = self.shapes[name] = shape or value.shape
            plain = type(value) is np.ndarray and value.dtype == float and value.shape == shape
            if not plain and (shape or not isinstance(value, float)):
                value = self._reshaped(name, as_numbers(value, name), shape)
            if name not in self.values:
                self.values[name] = np.full((self._design.size, *shape), np.nan)
            self.values[name][index] = value

    def add_rows(self, start: int, places: Mapping[str, Any], rows: Any) -> None:
        """Add a replicate for each of `rows`. `places` is a result made of their column numbers."""
        self.add(start, places)
        padded = np.column_stack([rows, np.full(len(rows), np.nan)])
        for values in self.values.values():
            columns = np.nan_to_num(values[start], nan=-1).astype(np.intp)
            values[start : start + len(rows)] = padded[:, columns]

    def _reshaped(self, name: str, numbers: Any, shape: tuple[int, ...]) -> Any:
        size = int(np.prod(shape))
        if name == "vif" and self._design.intercept and numbers.size == size - 1:
            return np.append(np.nan, numbers)
        if numbers.size == size and numbers.squeeze().ndim <= 1:
            return numbers.reshape(shape)
        expected = f"{size} numbers" if shape else "one number"
        if name == "coef" and self._design.intercept:
            expected += ", the intercept first"
        got = "one number" if numbers.ndim == 0 else f"shape {numbers.shape}"
        raise Malformed(f"returned {got} for {name}, where {expected} should be")


def as_numbers(value: Any, name: str) -> Any:
    """A float array. A masked value is NaN."""
    try:
        if value is None or isinstance(value, str | bytes) or np.iscomplexobj(value):
            raise TypeError
        if isinstance(value, list | tuple | np.ma.MaskedArray):
            return np.ma.filled(np.ma.asarray(value, float), np.nan)
        return np.asarray(value, dtype=float)
    except TypeError, ValueError, OverflowError:
        raise Malformed(f"returned {value!r:.80} for {name}, where numbers should be") from None
