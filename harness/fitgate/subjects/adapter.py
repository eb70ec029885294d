"""Ask a subject about one replicate at a time, and gather what it returns."""

import traceback
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from itertools import repeat
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fitgate.core.design import Cov, Design
from fitgate.core.input_format import PLAIN, InputFormat
from fitgate.core.quantities import QUANTITIES
from fitgate.subjects.subject import Ability, Answers, Failure, FailureMode, knows_cov
from fitgate_base.process.worker import in_worker, starting

_ROLES = ("X", "y", "weights", "groups", "predicted", "X_test")
_MOST_MESSAGE_CHARACTERS = 300


class Question(NamedTuple):
    """One replicate, in arrays that are the subject's own to spoil."""

    X: Any
    y: Any
    weights: Any
    groups: Any
    predicted: Any
    X_test: Any
    intercept: bool
    cov: Cov
    k: int | None
    batch: int | None


class Malformed(Exception):
    """The subject returned something that its kind does not allow."""


class Reported(Exception):
    """A subject in another process failed. Our own traceback would only distract."""

    def __init__(
        self, message: str, mode: FailureMode = FailureMode.RAISED, details: str = ""
    ) -> None:
        super().__init__(message)
        self.mode = mode
        self.details = details


class Adapter(ABC):
    """One calling convention."""

    abilities: frozenset[Ability]
    origin: tuple[str, str] | None = None
    """The file and name of the code, which stay the same by whatever path it was imported."""

    @abstractmethod
    def ask(self, question: Question, wanted: Collection[str]) -> Mapping[str, Any]:
        """Call the subject, and name what it returned."""

    def ask_twice(
        self, earlier: Question, later: Iterator[Question], wanted: Collection[str]
    ) -> Any:
        """Ask `earlier` and then the next of `later`, keeping whatever can keep state."""
        self.ask(earlier, wanted)
        return self.ask(next(later), wanted)

    def answer(self, design: Design, wanted: Collection[str], input_format: InputFormat) -> Answers:
        if not knows_cov(self.abilities, design.cov):
            wanted = [name for name in wanted if not QUANTITIES[name].inferential]
        sheet = _Sheet(design, wanted)
        changed: tuple[str, ...] = ()
        questions = (
            _plain_questions(design)
            if input_format is PLAIN
            else [_presented(design, input_format)]
        )
        for index, question in enumerate(questions):
            starting(index)
            try:
                sheet.enter(index, self._ask(question, wanted, input_format))
            except BaseException as error:
                if isinstance(error, KeyboardInterrupt) and not in_worker():
                    raise
                return Answers(sheet.values, describe_error(error, index))
            if input_format is not PLAIN:
                changed = _changed(question, _presented(design, input_format))
        return Answers(sheet.values, changed_inputs=changed, unread=sheet.unread)

    def _ask(self, question: Question, wanted: Collection[str], input_format: InputFormat) -> Any:
        if input_format.earlier is None:
            return self.ask(question, wanted)
        earlier = _presented(input_format.earlier, input_format)
        return self.ask_twice(earlier, _in_memory_of(earlier, question), wanted)


def describe_error(error: BaseException, replicate: int) -> Failure:
    text = " ".join(str(error).split())[:_MOST_MESSAGE_CHARACTERS]
    if isinstance(error, Malformed):
        return Failure(FailureMode.MALFORMED, replicate, text)
    if isinstance(error, Reported):
        return Failure(error.mode, replicate, text, error.details)
    shown = traceback.TracebackException.from_exception(error)
    ours = str(Path(__file__).parent)
    shown.stack[:] = [frame for frame in shown.stack if not frame.filename.startswith(ours)]
    details = "".join(shown.format()).rstrip()
    if isinstance(error, SystemExit):
        return Failure(FailureMode.RAISED, replicate, f"called exit({text})", details)
    return Failure(FailureMode.RAISED, replicate, f"raised {type(error).__name__}: {text}", details)


class _Sheet:
    """Answers, copied in as they come: a subject may reuse the array that it returned."""

    def __init__(self, design: Design, wanted: Collection[str]) -> None:
        self.values: dict[str, Any] = {}
        self.unread: tuple[str, ...] = ()
        self._design = design
        self._shapes = {name: self._shape(name) for name in wanted}

    def enter(self, index: int, returned: Mapping[str, Any]) -> None:
        if index == 0:
            self.unread = tuple(str(name) for name in returned if name not in QUANTITIES)
        for name, shape in self._shapes.items():
            value = returned.get(name)
            if value is None:
                continue
            plain = type(value) is np.ndarray and value.dtype == float and value.shape == shape
            if not plain and (shape or not isinstance(value, float)):
                value = self._conform(name, value, shape)
                if value is None:
                    continue
            if name not in self.values:
                self.values[name] = np.full((self._design.size, *shape), np.nan)
            self.values[name][index] = value

    def _shape(self, name: str) -> tuple[int, ...]:
        if name == "predictions":
            return (0 if self._design.X_test is None else self._design.X_test.shape[1],)
        return (len(self._design.terms),) if QUANTITIES[name].per_term else ()

    def _conform(self, name: str, value: Any, shape: tuple[int, ...]) -> Any:
        numbers = as_numbers(value, name)
        size = int(np.prod(shape))
        if name == "vif" and self._design.intercept and numbers.size == size - 1:
            return np.append(np.nan, numbers)
        if numbers.size == size and numbers.squeeze().ndim <= 1:
            return numbers.reshape(shape)
        # A lone `p` or `t` on an object is a count of predictors or the like, not a p-value.
        if name in ("p", "t") and numbers.ndim == 0:
            return None
        expected = f"{size} numbers" if shape else "one number"
        if name == "coef" and self._design.intercept:
            expected += ", the intercept first"
        got = "one number" if numbers.ndim == 0 else f"shape {numbers.shape}"
        raise Malformed(f"returned {got} for {name}, where {expected} should be")


def as_numbers(value: Any, name: str) -> Any:
    try:
        if value is None or isinstance(value, str | bytes) or np.iscomplexobj(value):
            raise TypeError
        if np.ma.isMaskedArray(value):
            value = np.ma.filled(np.ma.asarray(value, float), np.nan)
        return np.asarray(value, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise Malformed(f"returned {value!r:.80} for {name}, where numbers should be") from None


def _plain_questions(design: Design) -> Iterator[Question]:
    def copies(array: Any) -> Any:
        if array is None:
            return repeat(None)
        return np.array(np.broadcast_to(array, (design.size, *array.shape[1:])), order="C")

    arrays = [copies(getattr(design, role)) for role in _ROLES]
    options = map(repeat, (design.intercept, design.cov, design.k, None))
    return map(Question._make, zip(*arrays, *options, strict=False))


def _presented(design: Design, input_format: InputFormat) -> Question:
    given = design.arrays
    arrays = [
        input_format.present(role, given[role][0]) if role in given else None for role in _ROLES
    ]
    return Question._make((*arrays, design.intercept, design.cov, design.k, input_format.batch))


def _in_memory_of(earlier: Question, later: Question) -> Iterator[Question]:
    """`later`, written over `earlier` once that has been used, to catch a cache keyed by id()."""
    reused: dict[str, Any] = {}
    for role in _ROLES:
        old, new = getattr(earlier, role), getattr(later, role)
        if isinstance(old, np.ndarray) and old.shape == np.shape(new) and old.flags.writeable:
            old[...] = new
            reused[role] = old
    yield later._replace(**reused)


def _changed(after: Question, before: Question) -> tuple[str, ...]:
    def same(role: str) -> bool:
        was, now = getattr(before, role), getattr(after, role)
        return was is None or np.array_equal(np.asarray(was), np.asarray(now), equal_nan=True)

    return tuple(role for role in _ROLES if not same(role))
