"""What a run found, as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

from fitgate_reports.results.evidence import Evidence, Range
from fitgate_reports.results.severity import Severity as Severity
from fitgate_reports.results.subjects import SubjectName


class Status(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    INCONCLUSIVE = "inconclusive"
    SKIP = "skip"


class Lapse(StrEnum):
    """How a check that passed in the baseline came to judge less."""

    SKIPPED = "skipped"
    GONE = "gone"
    NARROWED = "narrowed"


@dataclass(frozen=True)
class Comparison:
    """One quantity as each party gave it."""

    quantity: str
    values: Mapping[str, float]
    """By who gave it: "subject", "statsmodels", "exact", or a second subject's name."""
    digits: Mapping[str, float] = field(default_factory=dict)
    """Right digits, by who gave it."""
    wrong: tuple[str, ...] = ()


@dataclass(frozen=True)
class Counterexample:
    """Data on which a check failed."""

    document: Mapping[str, Any]
    """Strict JSON: everything that `fitgate replay` needs."""
    preview: str
    """One line, such as "3 rows    x = 0, 1, 2    y = 1, 3, 2"."""
    shrunk: bool = False


@dataclass(frozen=True)
class CheckResult:
    id: str
    """Scenario, name and cell: "noise/slope is unbiased[variance=10]"."""
    kind: str
    status: Status
    message: str
    """One line: what was seen and what was expected."""
    scenario: str = ""
    cell: Mapping[str, Any] = field(default_factory=dict)
    value: float | None = None
    interval: Range | None = None
    allowed: Range | None = None
    replicates: int = 0
    cause: str | None = None
    advice: str | None = None
    """One line that follows the cause: where the subject is right, and what to change."""
    details: str | None = None
    """Several lines, such as the subject's traceback."""
    comparisons: tuple[Comparison, ...] = ()
    judged: tuple[str, ...] = ()
    """The quantities that were compared. A baseline notices when one goes missing."""
    derived: tuple[str, ...] = ()
    """Quantities that the subject did not return, worked out from those that it did."""
    evidence: tuple[Evidence, ...] = ()
    counterexample: Counterexample | None = None
    like: str | None = None
    """The id of an earlier result that shows the same fault."""
    known: bool = False
    """A baseline or an `accept` entry tolerates it, so it does not fail the run."""
    lapse: Lapse | None = None
    """Set when it fails only because it judges less than it did in the baseline."""
    severity: Severity | None = None
    because: str | None = None
    """The reason that an `accept` entry gives for tolerating this failure."""
    warnings: tuple[str, ...] = ()
    """What the subject warned of."""
    mcse: float | None = None
    """The Monte Carlo standard error of a simulated `value`."""
    level: float | None = None
    """The confidence level of `interval`, such as 0.95."""


@dataclass(frozen=True)
class Figure:
    """One shown expression in one cell. With no interval, nothing was random."""

    cell: Mapping[str, Any]
    expression: str
    value: float
    interval: Range | None = None
    replicates: int = 0
    mcse: float | None = None
    level: float | None = None
    derived: bool = False
    """It rests on a quantity that the subject did not return itself."""
    performance: str | None = None
    """In a `performance` table: the term. `expression` is then MODEL.bias or the like."""

    @property
    def name(self) -> str:
        """Unlike `expression`, it differs between the `performance` tables of two terms."""
        return f"{self.expression} of {self.performance}" if self.performance else self.expression


@dataclass(frozen=True)
class Table:
    """Figures that judge nothing: a scenario's `show`, or right digits per problem."""

    title: str
    figures: tuple[Figure, ...]

    @property
    def swept_keys(self) -> list[str]:
        return list(dict.fromkeys(key for figure in self.figures for key in figure.cell))


@dataclass(frozen=True)
class ScenarioSummary:
    """What a reader needs to know of a scenario without opening its file."""

    name: str
    description: str = ""
    design: str = ""
    """Its data, models and sweep, in a sentence."""


@dataclass(frozen=True)
class Outcome:
    """What a baseline remembers of one check."""

    id: str
    status: Status
    kind: str = ""
    cause: str | None = None
    value: float | None = None
    interval: tuple[float | None, float | None] | None = None
    judged: tuple[str, ...] = ()
    lapse: Lapse | None = None
    message: str = ""
    allowed: tuple[float | None, float | None] | None = None
    severity: Severity | None = None
    scenario: str = ""
    seed: int | None = None
    """The seed that the failure was measured on."""


@dataclass(frozen=True)
class Move:
    """A figure that differs from the baseline's by more than their errors."""

    id: str
    before: float
    after: float


@dataclass(frozen=True)
class Changes:
    """How a run differs from its baseline, beyond what fails it."""

    source: Path
    fixed: tuple[str, ...] = ()
    unjudged: tuple[str, ...] = ()
    """Failures of the baseline that are not fixed, only no longer looked at."""
    moved: tuple[Move, ...] = ()
    standing: tuple[Outcome, ...] = ()
    """The baseline with this run's gains and none of its losses."""
    subjects: tuple[SubjectName, ...] = ()
    """The code that `standing` is about."""
