"""Find the user's Python object from `file.py:name` or `package.module:name`."""

import copyreg
import hashlib
import importlib
import os
import sys
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any

from fitgate_base.errors import InputError, unknown

COPIES = "FITGATE_COPIES"


def split_reference(reference: str, folder: Path) -> tuple[Path | str, str]:
    """The file (resolved against `folder`) or module, and the name in it. Runs no code."""
    place, _, name = reference.rpartition(":")
    is_file = Path(place).suffix.lower() in (".py", ".r")
    if not name or not (is_file or all(map(str.isidentifier, place.split(".")))):
        raise InputError(f"{reference!r} should be path/file.py:name or package.module:name")
    if not is_file:
        return place, name
    path = folder / Path(place).expanduser()
    if not path.is_file():
        raise InputError(f"there is no file {str(path)!r}")
    return path.resolve(), name


def load_object(place: Path | str, name: str) -> Any:
    """Import `place` and return its attribute `name`, which may be dotted."""
    # Cached bytecode misses an edit of equal length made within the same second, so an earlier
    # run's copy of a sibling module could be checked in place of the file. We leave none behind.
    wrote_bytecode, sys.dont_write_bytecode = not sys.dont_write_bytecode, True
    try:
        found: Any = (
            _import_file(locate(place)) if isinstance(place, Path) else _import_module(place)
        )
    except (Exception, SystemExit) as error:
        raise blame(error, place, "cannot be imported:") from None
    finally:
        sys.dont_write_bytecode = not wrote_bytecode
    for part in name.split("."):
        if not hasattr(found, part):
            public = [known for known in dir(found) if not known.startswith("_")]
            raise InputError(f"in {place}: {unknown('name', part, public)}")
        found = getattr(found, part)
    return found


def locate(path: Path) -> Path:
    """Where `path` is on this machine. A cluster's worker has copies, in a folder of its own."""
    copies = os.environ.get(COPIES)
    return copy_of(path, copies) if copies and copy_of(path, copies).exists() else path


def copy_of(path: Path, copies: str) -> Path:
    return Path(copies, *path.parts[1:])


def pickle_paths_for_any_system() -> None:
    """Windows cannot unpickle a PosixPath, nor the others a WindowsPath. All can read `a/b`."""
    copyreg.pickle(type(Path()), lambda path: (Path, (path.as_posix(),)))


def import_root(path: Path) -> Path:
    """The folder that must be on Python's path for `path` to be imported."""
    root = path.parent
    while (root / "__init__.py").is_file() and root != root.parent:
        root = root.parent
    return root


def blame(error: BaseException, place: Path | str, what_happened: str) -> InputError:
    """An error in the user's code at `place`, as one of ours with its file and line."""
    if isinstance(error, SyntaxError):
        return InputError(f"{what_happened} {error.msg}", error.filename, error.lineno)
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == str(place)]
    message = f"{what_happened} {type(error).__name__}: {error}"
    return InputError(message, place, lines[-1] if lines else None)


def _import_module(name: str) -> ModuleType:
    _add_to_path(Path.cwd())
    return importlib.import_module(name)


def _import_file(path: Path) -> ModuleType:
    root = import_root(path)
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
            exec(compile(path.read_bytes(), path, "exec"), module.__dict__)
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _add_to_path(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
