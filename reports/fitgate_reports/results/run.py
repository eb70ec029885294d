"""A whole run as plain data, and its verdict."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from fitgate_reports.results.records import Changes, CheckResult, ScenarioSummary, Status, Table
from fitgate_reports.results.subjects import SubjectName

_EXIT_CODES = {"pass": 0, "fail": 1, "empty": 2, "inconclusive": 3, "incomplete": 130}


@dataclass(frozen=True, repr=False)
class Run:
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
    """Every check of `--subject` was skipped, so the other passes do not count."""
    seconds: float = 0
    changes: Changes | None = None
    """Set by `Baseline.apply`."""
    subjects: tuple[SubjectName, ...] = ()
    scenarios: tuple[ScenarioSummary, ...] = ()
    suggested_accept: tuple[str, ...] = ()
    """YAML for the `accept` entries that would tolerate the failures, one list item each."""

    @property
    def verdict(self) -> str:
        """One of "pass", "fail", "inconclusive", "incomplete" and "empty" (nothing judged)."""
        new = {check.status for check in self.checks if not check.known}
        if Status.FAIL in new:
            return "fail"
        if not self.complete:
            return "incomplete"
        if Status.INCONCLUSIVE in new:
            return "inconclusive"
        if self.beside_the_point:
            return "empty"
        only_shows = not self.checks and any(table.figures for table in self.tables)
        judged = any(check.status != Status.SKIP for check in self.checks)
        return "pass" if judged or only_shows else "empty"

    @property
    def counts(self) -> dict[str, int]:
        """The number of checks with each status. Known failures count as failures."""
        seen = Counter(check.status for check in self.checks)
        return {status.value: seen[status] for status in Status}

    @property
    def exit_code(self) -> int:
        """The code with which the command would exit."""
        return _EXIT_CODES[self.verdict]


def seed_of(scenario: str, seed: int, environment: Mapping[str, str]) -> int:
    """A report's `seed` is its first scenario's. Any that differs is listed in `environment`."""
    own = str(environment.get(f"seed of {scenario}"))
    return int(own) if own.isdecimal() else seed
