"""What the command line and the pytest plugin cost before any work is done."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from timing import Row, at_most, best_seconds, process

_SMALL = """
data: {generator: linear, n: 40}
sweep: {noise.variance: [1, 4, 16]}
model: y ~ x
checks:
  - {trend: r2, over: noise.variance, is: decreasing}
  - {always: 0 <= r2 <= 1}
"""


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "small.yaml").write_text(_SMALL, encoding="utf-8")
        Path(folder, "test_nothing.py").write_text("def test(): pass", encoding="utf-8")
        works = {
            "help": process("-m", "fitgate", "--help"),
            "numpy": process("-c", "import numpy"),
            "small": process("-m", "fitgate", "run", "small.yaml", cwd=folder),
            "statsmodels": process("-c", "import statsmodels.api"),
            "plugin": process("-m", "pytest", cwd=folder),
            "no plugin": process("-m", "pytest", "-p", "no:fitgate", cwd=folder),
        }
        seconds = best_seconds(works, rounds=7)
    yield at_most("`fitgate --help`", 3, "× `import numpy`", seconds["help"] / seconds["numpy"])
    ratio = seconds["small"] / seconds["statsmodels"]
    yield at_most("a small scenario, with reports", 1, "× `import statsmodels.api`", ratio)
    added = 1e3 * (seconds["plugin"] - seconds["no plugin"])
    yield at_most("pytest with no scenario", 50, " ms added by the plugin", added)
