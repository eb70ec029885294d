"""`agrees`: the subject's values are right, or are the same as another subject's."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, WithJsonSchema, model_validator

from fitgate.core.design import Design
from fitgate.core.quantities import QUANTITIES
from fitgate.exact import beyond_limit
from fitgate.simulation.checks.agreement import Agreement
from fitgate.simulation.checks.batch import not_returned
from fitgate.simulation.checks.check import Check, Claim, Outcome, Watch
from fitgate.simulation.checks.paired import Paired
from fitgate.simulation.checks.refereed import Refereed
from fitgate.simulation.scenario.looks import FIRST_LOOK
from fitgate.simulation.scenario.study import PreparedCell, Study
from fitgate.simulation.scenario.sweep import Point
from fitgate.simulation.scenario.vocabulary import NO_MODEL, require_available
from fitgate.subjects.reference import Statsmodels
from fitgate.subjects.registry import BUILT_IN
from fitgate.subjects.subject import Subject
from fitgate.subjects.user import UserSubject
from fitgate_base.errors import InputError, at_key, unknown
from fitgate_base.settings import Number, one_or_many
from fitgate_reports.results.records import Status
from fitgate_reports.text import counted

_ALL = "all"


class Agrees(Check):
    """The subject's values are right on every data set."""

    kind: ClassVar[str] = "agrees"

    agrees: Annotated[tuple[str, ...], Field(min_length=1), one_or_many(str)]
    """Names such as coef, se and r2; or `all` that the subject returns."""
    other: Annotated[Any, WithJsonSchema({"type": "string"})] = Field("statsmodels", alias="with")
    """statsmodels or exact, where exact arithmetic referees; or a second subject of yours."""
    within: Annotated[Number, Field(gt=0, lt=1)] | None = None
    """A relative tolerance. Default: one that follows the problem."""

    @model_validator(mode="after")
    def _known_names(self) -> Self:
        for index, name in enumerate(self.agrees):
            if name not in QUANTITIES and self.agrees != (_ALL,):
                raise InputError(unknown("quantity", name, QUANTITIES), key=("agrees", index))
        return self

    def claims_in(self, study: Study, point: Point, prepared: PreparedCell) -> Iterable[Claim]:
        cell = prepared.cell
        if not cell.models:
            raise InputError(NO_MODEL, key=("agrees",))
        against = self.other if isinstance(self.other, str) else "another subject"
        label = self.label(study, ", ".join(self.agrees), point.values, f"with {against}")
        looks = (study.count(FIRST_LOOK) if cell.generator.random else 1,)
        designs = prepared.vocabulary.designs
        with at_key("agrees"):
            names = self._names(designs.values())
        for (model, design), own in zip(designs.items(), names, strict=True):
            observer = self._observer(study, model, cell.models[model].subject, design, own)
            titled = label.extended(f"({model})") if model else label
            named = () if self.agrees == (_ALL,) else self.agrees
            yield _Agreed(titled, (Watch(cell, observer),), looks, observer, named)

    def _names(self, designs: Iterable[Design]) -> list[tuple[str, ...]]:
        """For each model, the names that it has at all. A name that none has is a mistake."""
        wanted = [name for name in QUANTITIES if name in self.agrees or self.agrees == (_ALL,)]
        found, reasons = [], {}
        for design in designs:
            own = []
            for name in wanted:
                try:
                    require_available(name, design)
                    own.append(name)
                except InputError as error:
                    reasons[name] = error
            found.append(tuple(own))
        for name in self.agrees:
            if name != _ALL and not any(name in own for own in found):
                raise reasons[name]
        return found

    def _observer(
        self, study: Study, model: str, subject: Subject, design: Design, names: tuple[str, ...]
    ) -> Paired | Refereed:
        tolerance = study.options.tolerance
        tolerance = replace(tolerance, rtol=self.within or tolerance.rtol)
        refereed = isinstance(self.other, str) and self.other in BUILT_IN
        other = self._other(study, subject)
        same = other.identity == subject.identity
        if (same and self.other != "statsmodels") or (refereed and subject.label == "exact"):
            raise InputError(f"{subject.label} would be compared with itself", key=("with",))
        if not refereed:
            return Paired(model, subject, other, names, tolerance)
        fits = design.k is None and not subject.kind.is_metric
        if fits and (limit := beyond_limit(design.replicate(0))):
            if same or other.label == "exact":
                raise InputError(f"{limit}; use with: statsmodels", key=("with",))
            return Paired(model, subject, other, names, tolerance, f"no referee: {limit}")
        peer = None if same or other.label == "exact" or design.k else other
        return Refereed(model, subject, peer, names, tolerance)

    def _other(self, study: Study, subject: Subject) -> Subject:
        """It gets the model's args too, if it is other code and has such parameters."""
        if self.other == "statsmodels":
            return Statsmodels(subject.kind)
        if isinstance(subject, UserSubject) and subject.args:
            with suppress(InputError):
                other = study.resolver.named(self.other, subject.kind, subject.args)
                if other.identity != subject.identity:
                    return other
        try:
            return study.resolver.named(self.other, subject.kind, {})
        except InputError as error:
            raise InputError(str(error), key=("with",)) from None


@dataclass(eq=False)
class _Agreed(Claim):
    observer: Paired | Refereed
    named: tuple[str, ...]
    """What the user asked for by name, and must be told of if it was not judged."""

    @property
    def subjects(self) -> list[Subject]:
        observer = self.observer
        return [observer.subject, *([observer.other] if isinstance(observer, Paired) else [])]

    def decide(self, tallies: Sequence[Agreement], look: int) -> Outcome:
        (found,) = tallies
        skips = {
            name: self._why_not(name, found) for name in self.named if name not in found.digits
        }
        if not found.digits:
            reasons = "; ".join(dict.fromkeys(skips.values())) or self._why_not("any value", found)
            return [self.label.result(Status.INCONCLUSIVE if found.vague else Status.SKIP, reasons)]
        judged = tuple(name for name in QUANTITIES if name in found.digits)
        listed = ", ".join(judged) if len(judged) <= 6 else f"{len(judged)} quantities"
        digits = int(min(found.digits.values()))
        sets = counted(look, "data set")
        message = f"{listed}: at least {digits} digits {self.observer.standard} on {sets}"
        status = Status.PASS
        if unsure := [name for name in judged if name in found.vague]:
            message += f"; on some, {_too_sensitive(', '.join(unsure))}"
            status = Status.INCONCLUSIVE if set(unsure) & {*self.named, "coef"} else status
        result = self.label.result(
            status,
            "; ".join([message, *found.remarks]),
            replicates=look,
            judged=judged,
            comparisons=tuple(found.comparisons.values()),
        )
        skipped = (
            self.label.extended(f"({n})").result(Status.SKIP, why) for n, why in skips.items()
        )
        return [result, *skipped]

    def _why_not(self, name: str, found: Agreement) -> str:
        if name in found.vague:
            return _too_sensitive(name)
        if name in found.returned:
            return found.obstacles.get(name, f"{name} has no single right value on this data")
        if name in QUANTITIES and name not in self.observer.names:
            return f"this model has no {name}"
        hint = "; judge it by its predictions" if name.startswith("test_") else ""
        cov = self.watches[0].cell.models[self.observer.model].cov
        return not_returned(self.observer.subject, [name], cov) + hint


def _too_sensitive(names: str) -> str:
    return f"{names} cannot be judged: rounding the data's last digit could change the answer"
