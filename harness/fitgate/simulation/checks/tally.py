"""What is kept of a batch once its data is gone."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol, Self

from fitgate.oracle.case import Case
from fitgate.subjects.subject import Subject
from fitgate_reports.results.records import Figure, Status


class Tally(Protocol):
    def merge(self, later: Self) -> Self:
        """Both together. Batches are merged in order, so sums round the same on any machine."""


@dataclass(frozen=True)
class Wrong:
    """A case that a subject got wrong. The run's own process looks for the cause."""

    subject: Subject
    case: Case


@dataclass(frozen=True)
class Stop:
    """A batch that settles its check, whatever others hold."""

    status: Status
    message: str
    found: Mapping[str, Any] = field(default_factory=dict)
    """More fields of the result."""
    hung: Subject | None = None
    """The subject that gave no answer in time. It is not asked again in this run."""
    wrong: Wrong | None = None
    figures: tuple[Figure, ...] = ()
    """To be shown beside the result."""
