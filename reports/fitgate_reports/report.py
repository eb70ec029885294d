"""The public `Report`. Every run imports this, so the formats are imported on use."""

from os import PathLike
from pathlib import Path

lazy import pandas as pd

from fitgate_reports.results.run import Run
lazy from fitgate_reports.formats.frame import to_frame
lazy from fitgate_reports.formats.html.page import render_for_notebook
lazy from fitgate_reports.formats.terminal import explain
lazy from fitgate_reports.formats.wording import tally
lazy from fitgate_reports.output.folder import write


class Report(Run):
    """What `run` or `check` found. A notebook displays it as the HTML report.

    `checks` holds the result of each check, and `tables` the figures that `show` asked for.

    >>> import fitgate
    >>> scenario = {"data": {"generator": "linear", "n": 30}, "checks": [{"always": "r2 < 0"}]}
    >>> report = fitgate.run(scenario)
    >>> report.verdict, report.exit_code, report.counts["fail"]
    ('fail', 1, 1)
    """

    def to_frame(self) -> pd.DataFrame:
        """Return a DataFrame with a row for each check and each shown figure."""
        return to_frame(self)

    def write(self, folder: str | PathLike[str]) -> None:
        """Write every format and the counterexamples, replacing an earlier run's."""
        write(self, Path(folder))

    def assert_passed(self) -> None:
        """Raise AssertionError, with the failures spelled out, for any verdict but a pass."""
        __tracebackhide__ = True
        if self.verdict != "pass":
            raise AssertionError(explain(self))

    def __repr__(self) -> str:
        return f"<Report {self.verdict}: {tally(self)}>"

    def _repr_html_(self) -> str:
        return render_for_notebook(self)
