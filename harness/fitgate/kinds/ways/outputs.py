"""Make from a metric the one that scores several columns at once."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np

from fitgate.conformance.case_factory import CaseFactory
from fitgate.conformance.probe import Family, Level
from fitgate.core.design import Design
from fitgate.core.kind import Domain, Kind
from fitgate.core.outputs import OUTPUTS, joined, separate, with_output_count
from fitgate.core.quantities import Extent
from fitgate.core.windows import filled
from fitgate.kinds.ways.lifting import base_factory, diagnose_as_base, lifted
from fitgate.kinds.ways.output_referee import OutputsReferee
from fitgate.oracle import diagnosis
from fitgate.oracle.case import Case
from fitgate.oracle.causes import Cause
from fitgate.oracle.diagnosis import Inquiry
from fitgate_base.arrays import Floats
from fitgate_base.errors import InputError

MIXED_OUTPUTS = Cause(
    "mixed-outputs",
    "It is right when all the columns are the same. "
    "Score each column about its own mean, along the rows, and let every column count.",
)
_NOT_LIFTED = ("containers/column-vector", "missing/infinite")

family = Family("outputs", Level.BASIC)


@lru_cache(maxsize=64)
def with_outputs(base: Kind) -> Kind:
    if len(base.quantities) > 1:
        raise InputError(f"outputs is for a metric that is one number, and {base} has several")
    suited = (probe for probe in base.probes if not probe.id.startswith(_NOT_LIFTED))
    return Kind(
        base.name,
        with_output_count(base.call),
        [replace(base.quantities[0], extent=Extent.ANY)],
        OutputsReferee,
        probes=(*family.probes, *lifted(suited, _side_by_side)),
        diagnosis=(diagnosis.input_format, _one_output),
        domain=_Outputs(base.domain),
        address=base.address,
        base=base,
    )


def _count(factory: CaseFactory) -> int:
    return int(factory.subject.params[OUTPUTS.name])


def _side_by_side(factory: CaseFactory, cases: Callable[[], Iterable[Case]]) -> Iterator[Case]:
    """Each output is another draw of the same probe."""
    for first, *others in zip(*(cases() for _ in range(_count(factory))), strict=False):
        if all(other.design.n == first.design.n for other in others):
            design = joined([case.design for case in (first, *others)])
            earlier = first.input_format.earlier
            case = first.with_format(earlier=earlier and joined([earlier] * _count(factory)))
            yield replace(case, kind=factory.kind, design=design)


@family.probe("unlike")
def unlike(factory: CaseFactory) -> Iterator[Case]:
    """Columns that differ in level, spread and fit. One shape is square, to show a wrong axis."""
    count, single = _count(factory), base_factory(factory)
    for n in (12, 31, max(count, 2)):
        outputs = [single.tidy(n, noise=0.3 + 0.5 * j) for j in range(count)]
        for spread, level in ((3, 0), (0, 5), (3, 5)):
            changes = (partial(_moved, 1 + spread * j, level * j) for j in range(count))
            design = joined(
                [each.with_outcome(c) for each, c in zip(outputs, changes, strict=True)]
            )
            yield from map(factory.case, factory.variants(design))


def _moved(factor: float, shift: float, values: Floats) -> Floats:
    return factor * values + shift


def _one_output(inquiry: Inquiry) -> Cause | None:
    """Give the subject copies of one output at a time."""
    outputs = separate(inquiry.design)
    if inquiry.wrong.position is None:
        return Cause(None, "Return one number, or one for each column.")
    for output in outputs:
        if cause := diagnose_as_base(inquiry, output, lambda one: joined([one] * len(outputs))):
            return cause
    # A rounding error comes and goes with any change, so only a gross one is evidence.
    return MIXED_OUTPUTS if inquiry.wrong.digits < 4 else None


@dataclass(frozen=True)
class _Outputs(Domain):
    base: Domain

    def convert(self, design: Design, rng: np.random.Generator) -> Design:
        """The further outputs are the first with its rows moved round."""
        first, rows = self.base.convert(separate(design)[0], rng), np.arange(design.n)
        return joined([first.rows(np.roll(rows, j)) for j in range(int(design.params["outputs"]))])

    def objection(self, design: Design) -> str | None:
        if len(design.predictors) != 2 * (design.params[OUTPUTS.name] - 1):
            return f"it does not have {design.params[OUTPUTS.name]} outputs"
        return next(filter(None, map(self.base.objection, separate(filled(design)))), None)
