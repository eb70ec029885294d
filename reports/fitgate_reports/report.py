"""A whole run as plain data. Every run imports this, so the writers are imported on use."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from fitgate_reports.results.records import Changes, CheckResult, Status, Table

if TYPE_CHECKING:
    import pandas as pd

_EXIT_CODES = {"pass": 0, "fail": 1, "empty": 2, "inconclusive": 3, "incomplete": 130}


@dataclass(frozen=True, repr=False)
class Report:
    """What a run found."""

    checks: tuple[CheckResult, ...]
    tables: tuple[Table, ...] = ()
    seed: int = 0
    title: str = ""
    suites: tuple[str, ...] = ()
    """The scenarios, or families of probes, that the run held."""
    environment: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    deselected: tuple[str, ...] = ()
    """Ids left out on request. A baseline does not miss them."""
    complete: bool = True
    beside_the_point: bool = False
    """Whatever passed, the subject that the run was for was never judged."""
    seconds: float = 0
    changes: Changes | None = None
    """Set by `Baseline.apply`."""

    @property
    def verdict(self) -> str:
        """One of "pass", "fail", "inconclusive", "incomplete" and "empty" (nothing judged)."""
        if any(check.status == Status.FAIL and not check.known for check in self.checks):
            return "fail"
        if not self.complete:
            return "incomplete"
        counts = self.counts
        if counts["inconclusive"]:
            return "inconclusive"
        if self.beside_the_point:
            return "empty"
        only_shows = not self.checks and any(table.figures for table in self.tables)
        return "pass" if counts["pass"] or counts["fail"] or only_shows else "empty"

    @property
    def counts(self) -> dict[str, int]:
        """Checks by status. Known failures count as failures."""
        seen = Counter(check.status for check in self.checks)
        return {status.value: seen[status] for status in Status}

    @property
    def exit_code(self) -> int:
        return _EXIT_CODES[self.verdict]

    def to_frame(self) -> "pd.DataFrame":
        """A row per check or shown figure, and a column per swept key."""
        from fitgate_reports.formats.frame import to_frame

        return to_frame(self)

    def write(self, folder: str | PathLike[str]) -> None:
        """Write every format and the counterexamples, replacing an earlier run's."""
        from fitgate_reports.output.folder import write

        write(self, Path(folder))

    def assert_passed(self) -> None:
        """Raise AssertionError, with the failures spelled out, for any verdict but a pass."""
        __tracebackhide__ = True
        if self.verdict != "pass":
            from fitgate_reports.formats.terminal import explain

            raise AssertionError(explain(self))

    def __repr__(self) -> str:
        from fitgate_reports.formats.wording import tally

        return f"<Report {self.verdict}: {tally(self)}>"

    def _repr_html_(self) -> str:
        from fitgate_reports.formats.page import render_for_notebook

        return render_for_notebook(self)
