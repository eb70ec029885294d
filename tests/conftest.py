import json
import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")

if "PYTEST_XDIST_WORKER" in os.environ:
    # Every core already runs tests, so more threads or helper processes would only slow them.
    # The tests of running in parallel say how many jobs they want.
    os.environ.update(OPENBLAS_NUM_THREADS="1", LOKY_MAX_CPU_COUNT="1")


@pytest.fixture(scope="session")
def reference_data():
    """Public data sets that are not ours to ship."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("FITGATE_REFERENCE_DATA", default))
    if not folder.is_dir():
        pytest.skip("the reference data is not shipped; point FITGATE_REFERENCE_DATA at a copy")
    return folder


@pytest.fixture(scope="session")
def program():
    """Find an outside program. CI installs them all, so there a missing one is a failure."""

    def find(name):
        path = shutil.which(name)
        if path is None:
            stop = pytest.fail if os.environ.get("FITGATE_REQUIRE_PROGRAMS") else pytest.skip
            stop(f"{name} is not installed")
        return path

    return find


class Project:
    """A user's folder, and the command line run in it."""

    def __init__(self, folder):
        self.folder = folder

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    def python(self, *arguments, **settings):
        command = [sys.executable, *map(str, arguments)]
        outside = {k: v for k, v in os.environ.items() if not k.startswith(("PYTEST_", "GITHUB_"))}
        return subprocess.run(
            command,
            cwd=self.folder,
            capture_output=True,
            encoding="utf-8",
            env=outside | {"PYTHONUTF8": "1"} | settings.pop("env", {}),
            timeout=240,
            check=False,
            **settings,
        )

    def fitgate(self, *arguments, **settings):
        return self.python("-m", "fitgate", *arguments, **settings)

    def report(self):
        return json.loads((self.folder / "fitgate-report/report.json").read_text(encoding="utf-8"))


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Project(tmp_path)
