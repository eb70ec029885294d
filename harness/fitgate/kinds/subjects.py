"""Turn what the user wrote or passed into a subject of some kind."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fitgate.core.design import Design
from fitgate.core.input_format import PLAIN, InputFormat
from fitgate.core.kind import Kind
from fitgate.core.outputs import with_output_count
from fitgate.core.windows import with_window
from fitgate.oracle.tolerance import Tolerance
from fitgate.subjects.builtin import BUILT_IN, EXACT, Builtin, answers_of
from fitgate.subjects.sources import source_of_object, source_of_text
from fitgate.subjects.subject import Answers, Subject
from fitgate.subjects.user import UserSubject
from fitgate_base.errors import InputError, at_key, unknown
from fitgate_base.process import DEFAULT_TIMEOUT

_FORMS = "name your own code as file.py:name, package.module:name, file.R:name or cmd:COMMAND"


@dataclass(frozen=True, eq=False)
class _Exact(Builtin):
    """The kind's referee, as a subject."""

    def answer(
        self, design: Design, wanted: Collection[str], input_format: InputFormat = PLAIN
    ) -> Answers:
        referee = self.kind.referee(self.kind, design, Tolerance())
        known = [name for name in wanted if name in self.kind.by_name]
        return answers_of(referee.errors, {name: referee.right(name) for name in known})


def make_subject(
    given: Any,
    kind: Kind,
    *,
    folder: Path = Path(),
    args: Mapping[str, Any] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Subject:
    """`given` is a built-in name, a reference to code, or the object itself. No code is run."""
    args = _checked(args or {}, kind)
    if not isinstance(given, str):
        return UserSubject(label_of(given), kind, source_of_object(given), args, timeout)
    if ":" in given:
        return UserSubject(given, kind, source_of_text(given, folder), args, timeout)
    if given not in BUILT_IN:
        raise InputError(f"{unknown('subject', given, BUILT_IN)}; {_FORMS}".replace("?;", "? Or"))
    if others := [name for name in args if name not in kind.defaults]:
        raise InputError(f"{given} takes no args such as {others[0]}")
    if given == EXACT:
        return _Exact(given, kind, args)
    if given not in kind.solvers:
        raise InputError(f"{given} has no code of the kind {kind}; {_FORMS}")
    return Builtin(given, kind, args)


def label_of(given: Any) -> str:
    if isinstance(given, str):
        return given
    return getattr(given, "__qualname__", type(given).__qualname__).rpartition("<locals>.")[2]


def _checked(args: Mapping[str, Any], kind: Kind) -> dict[str, Any]:
    """With the kind's own parameters under their own names, and in their ranges."""
    call = with_output_count(with_window(kind.call))
    params = {name: p for p in call.params for name in (p.name, *p.spellings)}
    checked: dict[str, Any] = {}
    for name, value in args.items():
        with at_key("args", name):
            param = params.get(name)
            checked |= {param.name: param.checked(value)} if param else {name: value}
    return checked
