"""Write docs/api.md from the docstrings of the public names."""

import inspect
import re
from collections.abc import Iterator
from dataclasses import is_dataclass
from enum import Enum
from pathlib import Path
from types import ModuleType

import fitgate
from fitgate import strategies

PAGE = Path(__file__).with_name("api.md")
OPENING = """# API reference

`python docs/write_api.py` writes this page from the docstrings. [Commands](commands.md) explains
the options of `run` and `check`, and [architecture](architecture.md#adding-a-kind) shows how to
write a `Kind`.
The functions in `fitgate.strategies` are Hypothesis strategies for your own tests."""

# The other classes are built from their fields, and their methods are for fitgate's own use.
WITH_MEMBERS = (fitgate.Fit, fitgate.Report)


def render() -> str:
    return "\n\n".join([OPENING, *sections(fitgate), *sections(strategies)]) + "\n"


def sections(module: ModuleType) -> Iterator[str]:
    """Functions come first, then classes."""
    for name in sorted(module.__all__, key=lambda name: (name[0].isupper(), name)):
        public = getattr(module, name)
        yield f"## {module.__name__}.{name}"
        if inspect.isfunction(public) or (is_dataclass(public) and public not in WITH_MEMBERS):
            yield f"`{name}{parameters(public)}`"
        yield re.sub(r"(?ms)^>>> .*", r"```pycon\n\g<0>\n```", inspect.cleandoc(public.__doc__))
        if public in WITH_MEMBERS:
            yield "\n".join(["| member | meaning |", "|---|---|", *member_rows(public)])
        elif isinstance(public, type) and issubclass(public, Enum):
            yield "Its members are " + ", ".join(f"`{each.name}`" for each in public) + "."


def parameters(function: object) -> str:
    """The signature without `self`, and without types, which would bury the names."""
    every = inspect.signature(function).parameters.values()
    bare = [each.replace(annotation=each.empty) for each in every if each.name != "self"]
    return re.sub(r"<(\w+\.\w+): [^>]*>", r"\1", str(inspect.Signature(bare)))


def member_rows(owner: type) -> Iterator[str]:
    for name, member in inspect.getmembers(owner):
        is_method = inspect.isfunction(member)
        if not name.startswith("_") and (is_method or isinstance(member, property)):
            call = parameters(member) if is_method else ""
            meaning = " ".join(member.__doc__.split()).replace("|", r"\|")
            yield f"| `{name}{call}` | {meaning} |"


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
