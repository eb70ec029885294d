"""Pickle the user's object as the caller has it now, for another process.

Ordinary pickling stores a function's name, and the other process imports its module anew. That
loses any change made since the import: to the file, or to a module's variables.
"""

import sys
import sysconfig
from collections.abc import Iterator
from contextlib import ExitStack
from inspect import isfunction
from pathlib import Path
from types import ModuleType

lazy import cloudpickle

lazy from fitgate_base.process.pickler import dumps

_OURS = ("fitgate", "fitgate_base", "fitgate_generators", "fitgate_reports")
_INSTALLED = {"site-packages", "dist-packages"}


def dumps_as_it_is(target: object, *, with_local_modules: bool = True) -> bytes:
    """The code and variables that `target` uses go with it, but for installed libraries."""
    modules = list(_user_modules(target)) if with_local_modules else []
    already = cloudpickle.list_registry_pickle_by_value()
    with ExitStack() as registered:
        for module in modules:
            if module.__name__ not in already:
                cloudpickle.register_pickle_by_value(module)
                registered.callback(cloudpickle.unregister_pickle_by_value, module)
        return dumps(target, modules)


def _user_modules(target: object) -> Iterator[ModuleType]:
    """The Python modules that are not installed, and a function's own module even if it is."""
    own = target.__module__ if isfunction(target) else None
    standard = Path(sysconfig.get_path("stdlib"))
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if not isinstance(file, str) or not file.endswith(".py") or module.__name__ != name:
            continue
        if name == "__main__" or name.partition(".")[0] in _OURS:
            continue
        if any(folder in file for folder in _INSTALLED):
            if name == own:
                yield module
        elif not Path(file).is_relative_to(standard):
            yield module
