import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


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
