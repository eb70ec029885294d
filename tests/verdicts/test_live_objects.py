"""A subject that is passed from Python is checked as the caller has it, however it is written."""

import importlib
import subprocess
import sys

import pytest

import fitgate

SETTINGS = """
    from functools import cache, singledispatch
    import lab.metrics
    DDOF = 0

    def count(y):
        return len(y) - DDOF

    @singledispatch
    def count_any(y):
        return len(y) - DDOF

    @cache
    def count_of(n):
        return n - DDOF
"""
# Each is a line at the top of the module, a line in the function, and the divisor.
ROUTES = {
    "a cycle of imports": ("import lab.settings", "pass", "lab.settings.count(y)"),
    "a lazy module": ("lazy from lab import settings", "pass", "settings.count(y)"),
    "a lazy function": ("lazy from lab.settings import count", "pass", "count(y)"),
    "an import in the function": ("", "import lab.settings", "lab.settings.count(y)"),
    "a relative one": ("", "from . import settings", "settings.count(y)"),
    "one of a variable": ("", "from .settings import DDOF", "(len(y) - DDOF)"),
    "one by name": ("from importlib import *", "s = import_module('lab.settings')", "s.count(y)"),
    "a generic function": ("from lab.settings import count_any", "pass", "count_any(y)"),
    "a cached function": ("from lab.settings import count_of", "pass", "count_of(len(y))"),
}


@pytest.fixture
def package(project, monkeypatch):
    def load(top, inside, divisor):
        project.write("lab/__init__.py", "")
        project.write("lab/settings.py", SETTINGS)
        body = f"    {inside}\n    return ((y - guess) ** 2).sum() / {divisor}"
        project.write("lab/metrics.py", f"{top}\ndef mse(y, guess):\n{body}\n")
        monkeypatch.syspath_prepend(project.folder)
        return importlib.import_module("lab.metrics").mse, importlib.import_module("lab.settings")

    yield load
    for name in ("lab", "lab.metrics", "lab.settings"):
        sys.modules.pop(name, None)


def verdict(mse):
    return fitgate.check(mse, "mse", keep="tidy/signs").verdict


@pytest.mark.parametrize("route", ROUTES)
def test_a_changed_setting_counts_however_it_is_reached(package, route):
    mse, settings = package(*ROUTES[route])
    assert verdict(mse) == "pass"
    settings.DDOF = 1
    assert verdict(mse) == "fail"


@pytest.mark.parametrize(("before", "during", "expected"), [(1, 0, "pass"), (0, 1, "fail")])
def test_a_function_sees_what_the_subject_sets_in_its_module(package, before, during, expected):
    top, _, divisor = ROUTES["a lazy module"]
    mse, settings = package(top, f"settings.DDOF = {during}", divisor)
    settings.DDOF = before
    assert verdict(mse) == expected


def test_a_lazy_import_of_an_absent_package_fails_only_where_it_is_used(package):
    inside = "try: no_such_package.mean\n    except ModuleNotFoundError: pass"
    mse, _ = package("lazy import no_such_package", inside, "len(y)")
    assert verdict(mse) == "pass"


def test_a_proxy_that_the_subject_never_uses_is_left_alone(package):
    proxy = "class Proxy:\n    __class__ = property(lambda self: 1 / 0)\nunused = Proxy()"
    mse, _ = package(proxy, "pass", "len(y)")
    assert verdict(mse) == "pass"


TYPED = """
    from typing import TYPE_CHECKING
    import fitgate
    if TYPE_CHECKING:
        from numpy.random import Generator
        from numpy.typing import NDArray

    def mean(x: NDArray) -> float:
        return x.mean()

    class Mean:
        def __call__(self, x: NDArray) -> float:
            return x.mean()

    @fitgate.definition(x="positive")
    def textbook(x: NDArray) -> float:
        return x.sum() / len(x)

    def draw(rng: Generator, n: int = 9) -> dict[str, NDArray]:
        return {"x": rng.normal(size=n), "y": rng.normal(size=n)}
"""


def test_annotations_may_name_what_only_a_type_checker_imports(project, monkeypatch):
    project.write("typed_code.py", TYPED)
    monkeypatch.syspath_prepend(project.folder)
    typed = importlib.import_module("typed_code")
    for subject, kind in [
        ("typed_code.py:mean", "typed_code.py:textbook"),
        (typed.mean, typed.textbook),
        (typed.Mean(), "mean"),
    ]:
        fitgate.check(subject, kind, keep="tidy/signs").assert_passed()
    data = {"generator": "python", "function": "typed_code.py:draw"}
    fitgate.run({"data": data, "model": "y ~ x", "checks": [{"always": "r2 <= 1"}]}).assert_passed()


SCRIPT = """
    from dataclasses import dataclass
    from functools import cache
    from typing import TYPE_CHECKING
    import fitgate
    if TYPE_CHECKING:
        from numpy.typing import NDArray

    type Values = NDArray
    ALL = sentinel("ALL")

    @dataclass
    class Errors[T]:
        values: NDArray

    @cache
    def divisor(n, used=ALL):
        return (n if used is ALL else used) - DDOF

    def mse(y: Values, guess: Values) -> float:
        return (Errors(y - guess).values ** 2).sum() / divisor(len(y))

    for DDOF in (0, 1):
        print(fitgate.check(mse, "mse", keep="tidy/signs").verdict)
"""


def test_a_script_may_use_type_aliases_generics_and_caches(project):
    script = project.write("script.py", SCRIPT)
    assert subprocess.check_output([sys.executable, script], text=True).split() == ["pass", "fail"]
