"""A case under several conditions at once, and which of them a failure needs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any

from fitgate.conformance.case_factory import CaseFactory
from fitgate.conformance.conditions import COLLINEAR, PLAIN, Condition
from fitgate.oracle.case import Case, Evaluation


@dataclass(frozen=True, eq=False, kw_only=True)
class _Crossed(Case):
    conditions: Sequence[Condition]
    under: Callable[[Sequence[Condition]], Case]
    """Makes a case of the same size under other conditions."""


def crossed_case(
    factory: CaseFactory,
    conditions: Sequence[Condition],
    n: int,
    p: int,
    names: tuple[str, ...] | None = None,
) -> Case:
    """A condition that would make the data invalid for the kind is passed over."""
    design = factory.tidy(n, max(p, 2) if COLLINEAR in conditions else p)
    input_format: dict[str, Any] = {}
    for condition in conditions:
        changed = condition.change(factory, design)
        if changed is design or factory.case(changed).is_valid:
            design, input_format = changed, {**input_format, **condition.input_format}
    case = factory.case(design, names, **input_format)
    return _Crossed(
        **{part.name: getattr(case, part.name) for part in fields(case)},
        conditions=[each for each in conditions if each.name != PLAIN],
        under=partial(crossed_case, factory, n=n, p=p, names=names),
    )


def with_fewest_conditions(
    failed: Evaluation, evaluate: Callable[[Case], Evaluation]
) -> tuple[Evaluation, str]:
    """The same fault without the conditions that it does not need, and a sentence on the rest."""
    case = failed.case
    if not isinstance(case, _Crossed) or case.precedent or (failed.crash and failed.crash.fatal):
        return failed, ""
    needed = list(case.conditions)
    for condition in case.conditions:
        fewer = [each for each in needed if each is not condition]
        simpler = case.under(fewer)
        # A kind that is made from another changes each case after it is drawn.
        if simpler.kind is not case.kind:
            break
        evaluation = evaluate(replace(simpler, names=case.names))
        if failed.faults[0] in evaluation.faults:
            failed, needed = evaluation, fewer
    listed = ", ".join(condition.name for condition in needed)
    return failed, f"It fails with: {listed}." if needed else ""
