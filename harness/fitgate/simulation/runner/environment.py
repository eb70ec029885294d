"""The versions that a report was made with."""

import platform
from functools import cache
from importlib.metadata import version

_PACKAGES = ("fitgate", "numpy", "scipy", "pandas", "statsmodels", "hypothesis")


@cache
def environment() -> dict[str, str]:
    system = {"python": platform.python_version(), "system": platform.system()}
    return {**{package: version(package) for package in _PACKAGES}, **system}
