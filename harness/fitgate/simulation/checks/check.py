"""What every kind of check is: settings that turn into claims about cells."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, ClassVar, Protocol

from pydantic import Field

from fitgate.simulation.checks.batch import Batch, Needs
from fitgate.simulation.checks.tally import Stop, Tally
from fitgate.simulation.scenario.cell import Cell
from fitgate.simulation.scenario.study import PreparedCell, Study
from fitgate.simulation.scenario.sweep import Point
from fitgate.subjects.subject import Subject
from fitgate_base.errors import InputError, unknown
from fitgate_base.expressions.expression import Expression
from fitgate_base.expressions.syntax import Node
from fitgate_base.settings import Settings
from fitgate_reports.results.records import CheckResult, Figure, Status
from fitgate_reports.text import cell_label, setting


class Observer(Protocol):
    """The part of a check that runs beside the data, in whichever process draws it."""

    @property
    def needs(self) -> Needs: ...

    def observe(self, batch: Batch) -> Tally | Stop: ...


@dataclass(frozen=True, eq=False)
class Watch:
    cell: Cell
    observer: Observer
    reads: Mapping[str, Node] = field(default_factory=dict)
    """The names that it reads of each replicate, by their spelling."""


@dataclass(frozen=True)
class Label:
    """Who a result is about. It never depends on a check's position in its file."""

    scenario: str
    kind: str
    title: str
    cell: Mapping[str, Any]
    detail: str = ""
    """Added to the title only where two checks would otherwise share an id."""

    @property
    def id(self) -> str:
        return f"{self.scenario}/{self.title}" + (f"[{cell_label(self.cell)}]" if self.cell else "")

    def extended(self, words: str) -> Label:
        return replace(self, title=f"{self.title} {words}".strip())

    def result(self, status: Status, message: str, **found: Any) -> CheckResult:
        return CheckResult(self.id, self.kind, status, message, self.scenario, self.cell, **found)


Outcome = Sequence[CheckResult | Figure]


@dataclass(eq=False)
class Claim(ABC):
    """One check in one place. It ends as one result, and perhaps some skips beside it."""

    label: Label
    watches: tuple[Watch, ...]
    looks: tuple[int, ...]
    """After how many replicates `decide` is called. At the last, it must decide."""
    hung: Subject | None = field(default=None, init=False)
    """Set by `decide` if it called a subject itself, and got no answer in time."""

    @abstractmethod
    def decide(self, tallies: Sequence[Any], look: int) -> Outcome | Stop | None:
        """From a tally for each watch. None asks for more replicates."""

    @property
    def subjects(self) -> list[Subject]:
        """Those whose own answers the claim rests on."""
        asked = (
            (watch.cell.models[model].subject, names)
            for watch in self.watches
            for model, names in watch.observer.needs.items()
        )
        # A model with a metric as its subject also has the quantities of the home-grown fit.
        return [subject for subject, names in asked if names & subject.kind.by_name.keys()]

    @property
    def notes(self) -> Iterable[str]:
        """Remarks for the report, once the claim is decided."""
        return ()


@dataclass(eq=False)
class Skipped(Claim):
    reason: str

    @classmethod
    def by_override(cls, label: Label, key: str) -> Skipped:
        return cls(
            label, (), (0,), f"--set {key} leaves this check without the cells that it needs"
        )

    def decide(self, tallies: Sequence[Any], look: int) -> Outcome:
        return [self.label.result(Status.SKIP, self.reason)]


class Check(Settings, ABC):
    kind: ClassVar[str]
    """The key that marks a mapping as this kind of check."""
    needs_data: ClassVar[bool] = True

    name: Annotated[str, Field(min_length=1, coerce_numbers_to_str=True)] | None = None
    """Stands in the check's id in place of its kind and expression."""
    where: dict[str, Any] = Field(default_factory=dict)
    """Only the cells with these values. A list allows any of its values."""

    @abstractmethod
    def claims_in(self, study: Study, point: Point, prepared: PreparedCell) -> Iterable[Claim]:
        """The claims about one cell."""

    def gather(self, study: Study, claims: list[Claim]) -> list[Claim]:
        """The check's claims, once every cell has given its own."""
        return claims

    @property
    def expressions(self) -> Iterable[Expression]:
        return (value for value in vars(self).values() if isinstance(value, Expression))

    def label(self, study: Study, what: object, cell: Mapping[str, Any], detail: str = "") -> Label:
        title = self.name or f"{self.kind} {' '.join(str(what).split())}"
        return Label(study.name, self.kind, title, cell, detail)

    def chosen(self, study: Study) -> list[Point]:
        """The cells that `where` picks. Each value that it names must be in the written sweep."""
        points = study.written_points
        for key, wanted in self.where.items():
            swept = [cell[key] for cell in map(study.settings_of, points) if key in cell]
            if not swept:
                keys = {name for point in points for name in point.values}
                raise InputError(f"where: {unknown('swept key', key, keys)}", key=("where", key))
            for value in _choices(wanted, swept):
                if not _among(value, swept):
                    listed = ", ".join(list(dict.fromkeys(map(setting, swept)))[:12])
                    message = f"where: no cell has {key} = {setting(value)}; the sweep has {listed}"
                    raise InputError(message, key=("where", key))
        if not any(self._picks(study.settings_of(point)) for point in points):
            raise InputError(f"where: no cell has {cell_label(self.where)}", key=("where",))
        return [point for point in study.points if self._picks(study.settings_of(point))]

    def _picks(self, values: Mapping[str, Any]) -> bool:
        return all(
            key in values and _among(values[key], _choices(wanted, [values[key]]))
            for key, wanted in self.where.items()
        )


def per_subject(claims: list[Claim]) -> list[Claim]:
    """For a check that draws its own data: cells differ only where the subject's args do."""
    distinct: dict[tuple[str, Subject], Claim] = {}
    for claim in claims:
        distinct.setdefault(
            (f"{claim.label.scenario}/{claim.label.title}", claim.subjects[0]), claim
        )
    counts = Counter(title for title, _ in distinct)
    for (title, _), claim in distinct.items():
        if counts[title] == 1:
            claim.label = replace(claim.label, cell={})
    return list(distinct.values())


def _choices(wanted: Any, swept: list[Any]) -> list[Any]:
    is_one = not isinstance(wanted, list) or (
        any(isinstance(value, list) for value in swept)
        and not any(isinstance(value, list) for value in wanted)
    )
    return [wanted] if is_one else wanted


def _among(value: Any, values: list[Any]) -> bool:
    return setting(value) in map(setting, values)
