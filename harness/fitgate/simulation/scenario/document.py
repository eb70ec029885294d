"""A scenario as plain data, and the line on which each part of it was written."""

import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

lazy from ruamel.yaml import YAML
lazy from ruamel.yaml.error import YAMLError

from fitgate_base.errors import InputError, Key
from fitgate_base.text_files import read_text

MAX_BYTES = 1_000_000
MAX_DEPTH = 20
MAX_VALUES = 1_000_000
"""Counting each alias as all that it stands for."""

_QUOTE_IT = "put the whole expression in quotes"


@dataclass(frozen=True)
class Document:
    content: Any
    path: Path | None = None
    lines: Mapping[Key, int] = field(default_factory=dict)

    @property
    def folder(self) -> Path:
        return self.path.parent if self.path else Path()

    @contextmanager
    def blame(self, *key: str | int) -> Iterator[None]:
        """Give errors raised inside the file and line of the part at `key`."""
        try:
            yield
        except InputError as error:
            raise self.place(error.under(*key)) from None

    def place(self, error: InputError) -> InputError:
        key = error.key
        if self.path is None:
            return InputError(error.message, error.file, error.line)
        if error.file == self.path:
            return error
        while key and key not in self.lines:
            key = key[:-1]
        return InputError(str(error), self.path, self.lines.get(key, 1))


def read_document(path: Path) -> Document:
    text = read_text(path, MAX_BYTES)
    try:
        content, lines = parse_yaml(text)
    except InputError as error:
        raise InputError(error.message, path, error.line) from None
    if content is None:
        raise InputError("the file is empty", path, 1)
    return Document(content, path, lines)


def parse_yaml(text: str) -> tuple[Any, dict[Key, int]]:
    # YAML's scanner takes seconds to get through a long run of opening brackets.
    if brackets := re.search(r"(?:[\[{] ?){200}", text):
        raise _too_deep(text.count("\n", 0, brackets.start()) + 1)
    yaml = YAML(typ="safe", pure=True)
    lines: dict[Key, int] = {}
    try:
        with warnings.catch_warnings(action="ignore"):
            if (root := yaml.compose(text)) is None:
                return None, lines
            _measure(root, 0, {})
            _note_lines(root, (), lines, in_flow=False)
            return yaml.constructor.construct_document(root), lines
    except InputError:
        raise
    except YAMLError as error:
        raise _syntax_error(error, text) from None
    except RecursionError:
        raise _too_deep(None) from None
    except (ValueError, TypeError, LookupError, AssertionError, AttributeError) as error:
        # What a tag such as !!int, or a date such as 2024-13-01, raises on being built.
        raise InputError(f"a value cannot be read: {error}") from None


def _children(node: Any) -> list[Any]:
    if node.id == "mapping":
        return [part for pair in node.value for part in pair]
    return list(node.value) if node.id == "sequence" else []


def _measure(node: Any, depth: int, sizes: dict[int, int]) -> int:
    """Refuse what is too deep or too large, without expanding any alias."""
    if depth > MAX_DEPTH:
        raise _too_deep(_line(node))
    if id(node) not in sizes:
        sizes[id(node)] = 1 + sum(_measure(child, depth + 1, sizes) for child in _children(node))
    if sizes[id(node)] > MAX_VALUES:
        message = f"a scenario may hold {MAX_VALUES:,} values, counting what aliases stand for"
        raise InputError(message, line=_line(node))
    return sizes[id(node)]


def _note_lines(node: Any, key: Key, lines: dict[Key, int], *, in_flow: bool) -> None:
    if len(key) > MAX_DEPTH:
        raise _too_deep(_line(node))
    lines.setdefault(key, _line(node))
    if node.id == "scalar":
        if in_flow and not node.style and node.value.count("(") > node.value.count(")"):
            message = f"YAML has split {node.value!r} at a comma; {_QUOTE_IT}"
            raise InputError(message, line=_line(node))
        if _is_argument(key) and not node.style:
            refuse_yes_or_no(node.value, _line(node))
        return
    for step, child in _steps(node, key, lines):
        _note_lines(child, (*key, step), lines, in_flow=bool(node.flow_style))


def _is_argument(key: Key) -> bool:
    """Whether `key` lies within the `args` of a model or a check."""
    within = key[2:] if key[:1] == ("models",) else key[1:]
    return "args" in within and key[0] in ("model", "models", "checks")


def refuse_yes_or_no(text: str, line: int | None = None) -> None:
    """YAML 1.2 reads these as text, and a subject would take the text "no" for true."""
    if text.lower() in ("yes", "no", "on", "off"):
        meant = "true" if text.lower() in ("yes", "on") else "false"
        message = f'{text} is text in YAML; write {meant}, or "{text}" in quotes to pass the text'
        raise InputError(message, line=line)


def _steps(node: Any, key: Key, lines: dict[Key, int]) -> Iterator[tuple[str | int, Any]]:
    if node.id == "sequence":
        yield from enumerate(node.value)
        return
    for name, child in node.value:
        if name.id != "scalar":
            raise InputError("a key must be a plain name", line=_line(name))
        if first := lines.get((*key, name.value)):
            message = f"duplicate key {name.value!r}; it is also on line {first}"
            raise InputError(message, line=_line(name))
        lines[*key, name.value] = _line(name)
        yield name.value, child


def _syntax_error(error: Any, text: str) -> InputError:
    if hasattr(error, "position"):
        line = text.count("\n", 0, error.position) + 1
        return InputError(f"not valid YAML: {error.reason}", line=line)
    mark = error.problem_mark or error.context_mark
    context = error.context or ""
    if error.context_mark and mark and error.context_mark.line != mark.line:
        context += f" from line {error.context_mark.line + 1}"
    problem = ", ".join(part for part in (context, error.problem) if part)
    if "\\t" in problem:
        problem += "; indent with spaces, not tabs"
    elif "flow" in problem or "'`'" in problem:
        problem += f"; close any open bracket, or {_QUOTE_IT}"
    return InputError(f"not valid YAML: {problem}", line=mark.line + 1 if mark else None)


def _too_deep(line: int | None) -> InputError:
    return InputError(f"a scenario may nest at most {MAX_DEPTH} levels", line=line)


def _line(node: Any) -> int:
    return int(node.start_mark.line) + 1
