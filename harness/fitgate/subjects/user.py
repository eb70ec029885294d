"""The user's code as a subject. It runs in a worker, so nothing it does can stop the run."""

import random
import warnings
import zlib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from fitgate.core.design import Design
from fitgate.core.input_format import PLAIN, InputFormat
from fitgate.subjects.adapter import Adapter, Malformed
from fitgate.subjects.sources import Source
from fitgate.subjects.subject import Ability, Answers, Failure, FailureMode, Kind, Subject
from fitgate_base.errors import InputError
from fitgate_base.process import worker

T = TypeVar("T")


class WrongShape(InputError):
    """The subject cannot be of the kind that it was said to be."""


@dataclass(frozen=True, eq=False)
class UserSubject(Subject):
    label: str
    kind: Kind
    source: Source
    args: Mapping[str, Any] = field(default_factory=dict)
    timeout: float = worker.DEFAULT_TIMEOUT
    isolated: bool = True
    """False runs it in this process, which lets a debugger in."""

    @cached_property
    def abilities(self) -> frozenset[Ability]:
        """Loads the code, so it raises `InputError` for a subject that cannot be loaded."""
        try:
            return self._call(_abilities)
        except worker.Lost as lost:
            last = lost.output.rpartition("\n")[2]
            raise InputError(f"while loading, {self.label} {lost.reason}. {last}".strip()) from None

    @cached_property
    def identity(self) -> object:
        return self._call(_origin) or self.source, self.args

    def answer(
        self, design: Design, wanted: Collection[str], input_format: InputFormat = PLAIN
    ) -> Answers:
        try:
            return self._call(
                _answer, design, tuple(wanted), None if input_format is PLAIN else input_format
            )
        except worker.Lost as lost:
            mode = FailureMode.HUNG if lost.hung else FailureMode.DIED
            return Answers(failure=Failure(mode, max(lost.index, 0), lost.reason, lost.output))

    def record(self) -> dict[str, Any]:
        settings = {"kind": self.kind.value, "args": dict(self.args), "timeout": self.timeout}
        return {**self.source.record(), **settings}

    def restart(self) -> None:
        worker.stop(self.source.worker)

    def as_kind(self, kind: Kind) -> "UserSubject":
        return replace(self, kind=kind)

    def _call(self, function: Callable[..., T], *arguments: Any) -> T:
        if not self.isolated:
            return function(self, *arguments)
        return worker.call(self.source.worker, self.timeout, function, self, *arguments)


_adapters: dict[object, Adapter] = {}


def _adapter(subject: UserSubject) -> Adapter:
    key = subject.source, subject.kind, repr(subject.args)
    if key not in _adapters:
        try:
            _adapters[key] = subject.source.load(subject.kind, subject.args)
        except Malformed as error:
            raise WrongShape(f"{subject.label} {error}") from None
        except InputError as error:
            message = error.message if error.file else f"{subject.label}: {error.message}"
            raise InputError(message + worker.last_words(), error.file, error.line) from None
    return _adapters[key]


def _abilities(subject: UserSubject) -> frozenset[Ability]:
    return _adapter(subject).abilities


def _origin(subject: UserSubject) -> object:
    return _adapter(subject).origin


def _answer(
    subject: UserSubject, design: Design, wanted: tuple[str, ...], input_format: InputFormat | None
) -> Answers:
    adapter = _adapter(subject)
    if input_format and input_format.container == "labelled":
        import pandas  # noqa: F401  (or its import would count against the subject's timeout)
    # A subject that uses the global generators then repeats itself, whichever worker it is in.
    seed = zlib.crc32(design.y[0].tobytes())
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    with warnings.catch_warnings(action="ignore"):
        return adapter.answer(design, wanted, input_format or PLAIN)
