"""The user's code as a subject. It runs in a worker, so nothing it does can stop the run."""

import random
import zlib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from fitgate.core.design import Design
from fitgate.core.input_format import PLAIN, InputFormat
from fitgate.core.kind import Kind
from fitgate.core.outputs import with_output_count
from fitgate.core.quantities import Quantity
from fitgate.core.windows import with_window
from fitgate.subjects.adapter import Interface, Malformed, Traits
from fitgate.subjects.sources import Loaded, Source
from fitgate.subjects.subject import Answers, Failure, FailureMode, Subject
from fitgate_base.errors import InputError
from fitgate_base.process import DEFAULT_TIMEOUT, worker


class WrongShape(InputError):
    """The subject cannot be of the kind that it was said to be."""


@dataclass(frozen=True, eq=False)
class UserSubject(Subject):
    label: str
    kind: Kind
    source: Source
    args: Mapping[str, Any] = field(default_factory=dict)
    """Values for its kind's parameters, and any other keyword arguments for the code."""
    timeout: float = DEFAULT_TIMEOUT
    isolated: bool = True
    """False runs it in this process, which lets a debugger in."""
    stands_in: bool = False

    @cached_property
    def traits(self) -> Traits:
        """Loads the code, so it raises `InputError` for a subject that cannot be loaded."""
        try:
            return self._call(_traits)
        except worker.Lost as lost:
            last = lost.output.rpartition("\n")[2]
            raise InputError(f"while loading, {self.label} {lost.reason}. {last}".strip()) from None

    @property
    def abilities(self) -> frozenset[str]:
        return self.traits.abilities

    @cached_property
    def fixed(self) -> Mapping[str, Any]:
        ours = self.kind.call.spellings
        return {**self.traits.fixed, **{ours[n]: v for n, v in self.args.items() if n in ours}}

    @property
    def is_built_in(self) -> bool:
        return False

    @property
    def identity(self) -> object:
        return self.traits.origin or self.source, self.args

    def answer(
        self, design: Design, wanted: Collection[str], input_format: InputFormat = PLAIN
    ) -> Answers:
        quantities = [self.kind.by_name[name] for name in wanted if name in self.kind.by_name]
        try:
            return self._call(
                _answer, design, quantities, None if input_format is PLAIN else input_format
            )
        except worker.Lost as lost:
            mode = FailureMode.HUNG if lost.hung else FailureMode.DIED
            return Answers(failure=Failure(mode, max(lost.index, 0), lost.reason, lost.output))

    def record(self) -> dict[str, Any]:
        settings = {"args": dict(self.args), "timeout": self.timeout}
        return {**super().record(), **self.source.record(), **settings}

    def restart(self) -> None:
        worker.stop(self.source.worker)

    def cpu_clock(self) -> Callable[[], float]:
        return worker.cpu_clock(self.source.worker) if self.isolated else super().cpu_clock()

    @cached_property
    def _code(self) -> _Code:
        # The kind's parameters travel with the data, and reach only a subject that has them.
        call = with_output_count(with_window(self.kind.call))
        ours, params = call.spellings, {param.name for param in call.params}
        args = {name: value for name, value in self.args.items() if ours.get(name) not in params}
        return _Code(self.label, self.source, Interface.of(self.kind), args)

    def _call[T](self, function: Callable[..., T], *arguments: Any) -> T:
        if not self.isolated:
            return function(self._code, *arguments)
        return worker.call(self.source.worker, self.timeout, function, self._code, *arguments)


class _Code(NamedTuple):
    """What a worker needs to load a subject."""

    label: str
    source: Source
    interface: Interface
    args: Mapping[str, Any]


_adapters: dict[object, Loaded] = {}


def _adapter(code: _Code) -> Loaded:
    key = code.source, code.interface, repr(code.args)
    if key not in _adapters:
        try:
            _adapters[key] = code.source.load(code.interface, code.args)
        except Malformed as error:
            raise WrongShape(f"{code.label} {error}") from None
        except InputError as error:
            message = error.message if error.file else f"{code.label}: {error.message}"
            raise InputError(message + worker.last_words(), error.file, error.line) from None
    return _adapters[key]


def _traits(code: _Code) -> Traits:
    return _adapter(code).traits


def _answer(
    code: _Code, design: Design, wanted: list[Quantity], input_format: InputFormat | None
) -> Answers:
    adapter = _adapter(code)
    if input_format and input_format.container == "labelled":
        import pandas  # noqa: F401  (or its import would count against the subject's timeout)
    # A subject that uses the global generators then repeats itself, whichever worker it is in.
    seed = zlib.crc32(design.y[0].tobytes(), (design.seed or 0) % 2**32)
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    return adapter.answer(design, wanted, input_format or PLAIN)
