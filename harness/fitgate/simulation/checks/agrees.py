"""`agrees`: the subject's values are right, or are the same as another subject's."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Annotated, Any, ClassVar

from pydantic import Field, WithJsonSchema

from fitgate.core.design import Design
from fitgate.core.quantities import QUANTITIES
from fitgate.kinds.estimator import NO_RIGHT_ANSWER
from fitgate.kinds.guess import require_loadable
from fitgate.simulation.checks.agreement import Agreement
from fitgate.simulation.checks.batch import not_returned, unjudged_status
from fitgate.simulation.checks.check import Check, Claim, Outcome, Watch
from fitgate.simulation.checks.comparing import Comparer
from fitgate.simulation.scenario import asking
from fitgate.simulation.scenario.looks import FIRST_LOOK
from fitgate.simulation.scenario.study import PreparedCell, Study
from fitgate.simulation.scenario.sweep import Point
from fitgate.simulation.scenario.vocabulary import NO_MODEL, Vocabulary
from fitgate.subjects import revision
from fitgate.subjects.builtin import BUILT_IN, EXACT, LIBRARY, Builtin
from fitgate.subjects.subject import Subject
from fitgate.subjects.user import UserSubject
from fitgate_base.errors import InputError, at_key, unknown
from fitgate_base.settings import Number, one_or_many
from fitgate_reports.results.records import CheckResult, Status
from fitgate_reports.text import counted

_ALL = "all"


class Agrees(Check):
    """The subject's values are right on every data set."""

    kind: ClassVar[str] = "agrees"

    agrees: Annotated[tuple[str, ...], Field(min_length=1), one_or_many(str)]
    """Names such as coef, se and r2; or `all` that the subject returns."""
    other: Annotated[Any, WithJsonSchema({"type": "string"})] = Field("statsmodels", alias="with")
    """statsmodels or exact, where exact arithmetic referees; git:REVISION; or another subject."""
    within: Annotated[Number, Field(gt=0, lt=1)] | None = None
    """The error allowed, as a share of the right value. Default: one that follows the problem."""

    def claims_in(self, study: Study, point: Point, prepared: PreparedCell) -> Iterable[Claim]:
        cell, vocabulary = prepared.cell, prepared.vocabulary
        if not cell.models:
            raise InputError(NO_MODEL, key=("agrees",))
        against = self.other if isinstance(self.other, str) else "another subject"
        label = self.label(study, ", ".join(self.agrees), point.values, f"with {against}")
        if vocabulary.estimators == vocabulary.models:
            raise InputError(NO_RIGHT_ANSWER, key=("agrees",))
        with at_key("agrees"):
            names = self._names(vocabulary)
        for model, design in vocabulary.designs.items():
            if model in vocabulary.estimators:
                continue
            on_fixed_data = study.count(1) if model in vocabulary.may_draw else 1
            looks = (study.count(FIRST_LOOK) if cell.generator.random else on_fixed_data,)
            comparer = self._comparer(
                study, model, cell.models[model].subject, design, names[model]
            )
            titled = label.extended(f"({model})") if model else label
            named = () if self.agrees == (_ALL,) else self.agrees
            yield _Agreed(titled, (Watch(cell, comparer),), looks, comparer, design, named)

    def _names(self, vocabulary: Vocabulary) -> dict[str, tuple[str, ...]]:
        """For each model, the names that it has at all. A name that none has is a mistake."""
        found = {
            model: tuple(
                name
                for name in vocabulary.quantities[model]
                if self.agrees == (_ALL,) or name in self.agrees
                if not vocabulary.why_unavailable(model, name)
            )
            for model in vocabulary.designs
        }
        known = {name for each in (QUANTITIES, *vocabulary.quantities.values()) for name in each}
        for index, name in enumerate(self.agrees):
            if name not in known and self.agrees != (_ALL,):
                raise InputError(unknown("quantity", name, sorted(known)), key=(index,))
            if name != _ALL and not any(name in own for own in found.values()):
                raise InputError(vocabulary.why_unavailable([*found][-1], name) or "")
        return found

    def _comparer(
        self, study: Study, model: str, subject: Subject, design: Design, names: tuple[str, ...]
    ) -> Comparer:
        kind, tolerance = subject.kind, replace(study.tolerance(model), within=self.within)
        comparer = Comparer(model, subject, names, tolerance)
        refereed = isinstance(self.other, str) and self.other in BUILT_IN
        other = self._other(study, subject)
        same = other is not None and other.identity == subject.identity
        if (same and self.other != LIBRARY) or (refereed and subject.identity == EXACT):
            raise InputError(f"{subject.label} would be compared with itself", key=("with",))
        if not refereed:
            return replace(comparer, peer=other)
        library = None if same or self.other == EXACT else other
        sample = asking.design_for(subject, design.replicate(0))
        if limit := kind.referee(kind, sample, tolerance).too_costly(kind.main):
            if library is None:
                raise InputError(f"{limit}; use with: statsmodels", key=("with",))
            return replace(comparer, peer=library, remark=f"no referee: {limit}")
        return replace(comparer, library=library)

    def _other(self, study: Study, subject: Subject) -> Subject | None:
        """It gets the model's args too, if it is other code and has such parameters."""
        kind = subject.kind
        if self.other == LIBRARY:
            return Builtin(LIBRARY, kind) if LIBRARY in kind.solvers else None
        if isinstance(self.other, str) and self.other.startswith(revision.PREFIX):
            with at_key("with"):
                return _at_revision(subject, self.other.removeprefix(revision.PREFIX))
        if isinstance(subject, UserSubject) and subject.args:
            with suppress(InputError):
                other = study.resolver.named(self.other, kind, subject.args)
                if other.identity != subject.identity:
                    return other
        try:
            return study.resolver.named(self.other, kind, {})
        except InputError as error:
            raise InputError(str(error), key=("with",)) from None


@lru_cache(maxsize=32)
def _at_revision(subject: Subject, name: str) -> Subject:
    """Kept, since each cell of a sweep asks for it."""
    earlier = revision.at_revision(subject, name)
    require_loadable(earlier)
    return earlier


@dataclass(eq=False)
class _Agreed(Claim):
    comparer: Comparer
    design: Design
    named: tuple[str, ...]
    """What the user asked for by name, and must be told of if it was not judged."""

    @property
    def subjects(self) -> list[Subject]:
        return [subject for subject in (self.comparer.subject, self.comparer.peer) if subject]

    def decide(self, tallies: Sequence[Agreement], look: int) -> Outcome:
        (found,) = tallies
        if 2 * found.passed_over > look:
            return [self.label.result(Status.INCONCLUSIVE, _mostly_unanswerable(found, look))]
        unjudged = {
            name: self._why_not(name, found) for name in self.named if name not in found.digits
        }
        if not found.digits:
            each = list(unjudged.values()) or [self._why_not("any value", found)]
            undecided = found.vague or any(status is Status.INCONCLUSIVE for status, _ in each)
            reasons = "; ".join(dict.fromkeys(reason for _, reason in each))
            return [self.label.result(Status.INCONCLUSIVE if undecided else Status.SKIP, reasons)]
        beside = (self.label.extended(f"({name})").result(*why) for name, why in unjudged.items())
        return [self._judged(found, look), *beside]

    def _judged(self, found: Agreement, look: int) -> CheckResult:
        judged = tuple(name for name in self.comparer.names if name in found.digits)
        listed = ", ".join(judged) if len(judged) <= 6 else f"{len(judged)} quantities"
        peer, sets = self.comparer.peer, counted(look - found.passed_over, "data set")
        standard = f"the same as {peer.label}" if peer else "right"
        parts = [
            f"{listed}: at least {int(min(found.digits.values()))} digits {standard} on {sets}"
        ]
        if found.passed_over:
            parts.append(f"{found.passed_over:,} more had no right answer")
        status = Status.PASS
        if unsure := [name for name in judged if name in found.vague]:
            parts.append(f"on some, {_too_sensitive(', '.join(unsure))}")
            if set(unsure) & {*self.named, self.comparer.subject.kind.main}:
                status = Status.INCONCLUSIVE
        return self.label.result(
            status,
            "; ".join([*parts, *found.remarks]),
            replicates=look,
            judged=judged,
            comparisons=tuple(found.comparisons.values()),
            warnings=found.warnings,
        )

    def _why_not(self, name: str, found: Agreement) -> tuple[Status, str]:
        subject = self.comparer.subject
        if name in found.vague:
            return Status.INCONCLUSIVE, _too_sensitive(name)
        if name in self.named and name not in self.comparer.names:
            return Status.SKIP, f"this model has no {name}"
        status = unjudged_status(subject, self.design, [name] if self.named else [])
        if found.obstacle:
            return status, found.obstacle
        if name in found.returned:
            undefined = f"{name} has no single right value on this data"
            return (
                (status, found.obstacles[name])
                if name in found.obstacles
                else (Status.SKIP, undefined)
            )
        hint = "; judge it by its predictions" if name.startswith("test_") else ""
        return status, not_returned(subject, [name], self.design.cov) + hint


def _mostly_unanswerable(found: Agreement, look: int) -> str:
    message = f"{found.passed_over:,} of {counted(look, 'data set')} had no single right answer"
    return f"{message}; on the first, {found.refusal}" if found.refusal else message


def _too_sensitive(names: str) -> str:
    return f"{names} cannot be judged: rounding the data's last digit could change the answer"
