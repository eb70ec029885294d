"""Reuse a base kind's probes and diagnosis for a kind that is made from it."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from fitgate.conformance.case_factory import CaseFactory
from fitgate.conformance.probe import Probe
from fitgate.core.design import Design
from fitgate.core.input_format import PLAIN, InputFormat
from fitgate.core.kind import Kind
from fitgate.oracle.caller import Caller
from fitgate.oracle.case import Case
from fitgate.oracle.causes import Cause
from fitgate.oracle.diagnosis import Inquiry, diagnose
from fitgate.subjects.subject import Answers, Subject

Lift = Callable[[CaseFactory, Callable[[], Iterable[Case]]], Iterable[Case]]
"""Makes the derived kind's cases. Each call of its second argument draws the base kind's anew."""


def base_of(kind: Kind) -> Kind:
    assert kind.base is not None
    return kind.base


def base_factory(factory: CaseFactory) -> CaseFactory:
    """Makes data as for a subject of the base kind that has the same abilities."""
    return replace(factory, subject=_AsBase(factory.subject))


def lifted(probes: Iterable[Probe], lift: Lift) -> list[Probe]:
    return [replace(probe, cases=partial(_lifted_cases, probe, lift)) for probe in probes]


def _lifted_cases(probe: Probe, lift: Lift, factory: CaseFactory, *step: float) -> Iterable[Case]:
    return lift(factory, lambda: probe.cases(base_factory(factory), *step))


def diagnose_as_base(
    inquiry: Inquiry, design: Design, embed: Callable[[Design], Design]
) -> Cause | None:
    """The cause that the base kind finds on `design`; None if the subject is right there.

    `embed` makes data for the subject whose answer is that of the base kind's data.
    """
    subject = _Embedded(inquiry.caller.subject, inquiry, embed)
    case = replace(inquiry.case, kind=subject.kind, design=design, names=(inquiry.fault,))
    caller = Caller(subject)
    evaluation = caller.put(case.with_format(earlier=None))
    return diagnose(caller, evaluation) if evaluation.faults else None


@dataclass(eq=False)
class _AsBase(Subject):
    """Stands for the subject where only its abilities and settings are read."""

    subject: Subject

    def __post_init__(self) -> None:
        self.label, self.kind = self.subject.label, base_of(self.subject.kind)

    @property
    def abilities(self) -> frozenset[str]:
        return self.subject.abilities

    @property
    def fixed(self) -> dict[str, Any]:
        return dict(self.subject.fixed)

    def answer(
        self, design: Design, wanted: Collection[str], input_format: InputFormat = PLAIN
    ) -> Answers:
        return Answers()


@dataclass(eq=False)
class _Embedded(_AsBase):
    inquiry: Inquiry
    embed: Callable[[Design], Design]

    def answer(
        self, design: Design, wanted: Collection[str], input_format: InputFormat = PLAIN
    ) -> Answers:
        inquiry, embedded = self.inquiry, self.embed(design)
        fixed = self.subject.fixed
        if any(fixed.get(name, value) != value for name, value in embedded.params.items()):
            return Answers()
        case = replace(inquiry.case, design=embedded, names=tuple(wanted))
        evaluation = inquiry.caller.put(replace(case, input_format=input_format))
        referee = Case(self.kind, design, case.names, case.tolerance).referee
        values = {}
        for name, got in evaluation.answers.values.items():
            right = referee.right(name)
            # A right answer may be in a form that the base kind lacks, such as a sum over outputs.
            if got.shape != evaluation.case.referee.right(name).shape and not evaluation.faults:
                values[name] = right
            elif got.size >= right.size:
                values[name] = got[:, : right.size].reshape(right.shape)
        return replace(evaluation.answers, values=values)
