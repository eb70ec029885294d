"""Where the user's code comes from. A source is plain data until a worker loads it."""

import hashlib
import inspect
import pickle
import shlex
import sys
from collections.abc import Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from fitgate.core.call import Returns
from fitgate.subjects.adapter import Adapter, Interface
from fitgate.subjects.connection import r_command
from fitgate.subjects.estimators.calling import Estimator, PythonEstimator
from fitgate.subjects.estimators.programs import ProgramEstimator, REstimator
from fitgate.subjects.program import Program
from fitgate.subjects.python import adapt
from fitgate_base.errors import InputError
from fitgate_base.process.commands import split_command
from fitgate_base.process.loading import load_object, locate, split_reference
from fitgate_base.process.pickling import dumps_as_it_is

_COMMAND = "cmd:"

Loaded = Adapter | Estimator


@dataclass(frozen=True)
class Named:
    """`file.py:name`, `package.module:name` or `file.R:name`."""

    place: Path | str
    name: str

    @property
    def worker(self) -> Hashable:
        return self.place

    def record(self) -> dict[str, Any]:
        found = {"reference": f"{self.place}:{self.name}"}
        if isinstance(self.place, Path) and self.place.is_relative_to(Path.cwd()):
            # For a replay in another checkout.
            found["relative"] = f"{self.place.relative_to(Path.cwd()).as_posix()}:{self.name}"
        return found

    def load(self, interface: Interface, args: Mapping[str, Any]) -> Loaded:
        if isinstance(self.place, str) or self.place.suffix.lower() != ".r":
            return _python(load_object(self.place, self.name), interface, args)
        script = locate(self.place)
        command = r_command(script, self.name, interface.call)
        return (REstimator if _is_estimator(interface) else Program)(
            command, script.parent, interface, args
        )


@dataclass(frozen=True)
class Command:
    """`cmd:COMMAND`. It is split as a shell would split it, but no shell runs it."""

    words: tuple[str, ...]
    folder: Path

    @property
    def worker(self) -> Hashable:
        return self

    def record(self) -> dict[str, Any]:
        return {"reference": _COMMAND + shlex.join(self.words), "folder": str(self.folder)}

    def load(self, interface: Interface, args: Mapping[str, Any]) -> Loaded:
        return (ProgramEstimator if _is_estimator(interface) else Program)(
            self.words, locate(self.folder), interface, args
        )


@dataclass(frozen=True)
class Pickled:
    """An object that was passed from Python."""

    content: bytes = field(repr=False)
    reference: str | None
    """How to find it again from a shell, if there is a way."""

    @property
    def worker(self) -> Hashable:
        return hashlib.sha256(self.content).digest()

    def record(self) -> dict[str, Any]:
        return {"reference": self.reference}

    def load(self, interface: Interface, args: Mapping[str, Any]) -> Loaded:
        try:
            target = pickle.loads(self.content)
        except Exception as error:
            raise InputError(f"cannot be rebuilt in a worker process: {error!r}") from None
        return _python(target, interface, args)


class Source(Protocol):
    @property
    def worker(self) -> Hashable:
        """Sources for which this is equal share a worker process."""

    def record(self) -> dict[str, Any]:
        """What a counterexample stores to find the code again."""

    def load(self, interface: Interface, args: Mapping[str, Any]) -> Loaded: ...


def _python(target: Any, interface: Interface, args: Mapping[str, Any]) -> Loaded:
    if _is_estimator(interface):
        return PythonEstimator(target, args)
    return adapt(target, interface, args)


def _is_estimator(interface: Interface) -> bool:
    return interface.call.returns is Returns.NAMED


def source_of_text(reference: str, folder: Path) -> Source:
    if not reference.startswith(_COMMAND):
        return Named(*split_reference(reference, folder))
    return Command(split_command(reference.removeprefix(_COMMAND)), folder.resolve())


def source_of_object(target: Any) -> Pickled:
    try:
        return Pickled(dumps_as_it_is(target), reference_to(target))
    except Exception as error:
        raise InputError(
            f"the subject cannot be sent to a worker process ({error}); "
            "put it in a file and name it as file.py:name"
        ) from None


def reference_to(target: Any) -> str | None:
    """The `file.py:name` by which a shell command can find `target`, if there is one."""
    name = getattr(target, "__qualname__", "<")
    module = sys.modules.get(getattr(target, "__module__", ""))
    # Importing a script to replay it would run the script.
    if module is None or module.__name__ == "__main__" or getattr(module, name, None) is not target:
        return None
    with suppress(TypeError):
        return f"{inspect.getfile(module)}:{name}"
    return None
