"""Ways to adapt the shared probes to iterative solvers."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from fitgate.conformance.case_factory import CaseFactory
from fitgate.conformance.probe import Group, Level, Probe
from fitgate.conformance.probes import select
from fitgate.oracle.case import Case


def shared(*ids: str) -> tuple[Probe, ...]:
    by_id = {probe.id: probe for probe in select(*Group)}
    return tuple(by_id[name] for name in ids)


def up_to(probe: Probe, last: float) -> Probe:
    """The probe without the steps of its ladder that are past `last`."""
    assert probe.ladder
    steps = tuple(step for step in probe.ladder.steps if step <= last)
    return replace(probe, ladder=replace(probe.ladder, steps=steps))


def at_full_precision(probes: Iterable[Probe]) -> Iterator[Probe]:
    """`basic` holds an iterative solver to two digits, so `real` asks again for all of them."""
    for probe in probes:
        name = probe.id.partition("/")[2]
        yield replace(probe, id=f"precision/{name}", level=Level.REAL)


def varied_shapes(factory: CaseFactory, shapes: Iterable[tuple[int, int]]) -> Iterator[Case]:
    """Each shape with other values of the kind's parameters, and under each option."""
    for variation, (n, p) in enumerate(shapes):
        yield from map(factory.case, factory.variants(factory.tidy(n, p, variation=variation)))
