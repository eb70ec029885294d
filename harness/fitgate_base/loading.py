"""Find the user's Python object from `file.py:name` or `package.module:name`."""

import hashlib
import importlib
import sys
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any

from fitgate_base.errors import InputError, unknown


def split_reference(reference: str, folder: Path) -> tuple[Path | str, str]:
    """The file (resolved against `folder`) or module, and the name in it. Runs no code."""
    place, _, name = reference.rpartition(":")
    if not place or not name:
        raise InputError(f"{reference!r} should be file.py:name or package.module:name")
    if Path(place).suffix.lower() not in (".py", ".r"):
        return place, name
    path = folder / Path(place).expanduser()
    if not path.is_file():
        raise InputError(f"there is no file {str(path)!r}")
    return path.resolve(), name


def load_object(place: Path | str, name: str) -> Any:
    """Import `place` and return its attribute `name`, which may be dotted."""
    try:
        found: Any = _import_file(place) if isinstance(place, Path) else _import_module(place)
    except (Exception, SystemExit) as error:
        raise _import_failure(place, error) from None
    for part in name.split("."):
        if not hasattr(found, part):
            public = [known for known in dir(found) if not known.startswith("_")]
            raise InputError(f"in {place}: {unknown('name', part, public)}")
        found = getattr(found, part)
    return found


def _import_module(name: str) -> ModuleType:
    _add_to_path(Path.cwd())
    return importlib.import_module(name)


def _import_file(path: Path) -> ModuleType:
    root = path.parent
    while (root / "__init__.py").is_file() and root != root.parent:
        root = root.parent
    _add_to_path(root)
    if root != path.parent:
        # Relative imports work only under the module's real name.
        parts = path.relative_to(root).with_suffix("").parts
        return importlib.import_module(".".join(parts).removesuffix(".__init__"))
    # Under its own stem, a file called statistics.py would hide the standard module.
    name = f"_fitgate_user_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    if name not in sys.modules:
        module = ModuleType(name)
        module.__file__ = str(path)
        sys.modules[name] = module
        try:
            # Cached bytecode misses an edit of equal length made within the same second.
            exec(compile(path.read_bytes(), path, "exec"), module.__dict__)
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _add_to_path(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))


def _import_failure(place: Path | str, error: BaseException) -> InputError:
    if isinstance(error, SyntaxError):
        return InputError(f"cannot be imported: {error.msg}", error.filename, error.lineno)
    reason = f"{type(error).__name__}: {error}"
    frames = traceback.extract_tb(error.__traceback__)
    if lines := [frame.lineno for frame in frames if frame.filename == str(place)]:
        return InputError(f"cannot be imported: {reason}", place, lines[-1])
    return InputError(f"cannot import {place}: {reason}")
