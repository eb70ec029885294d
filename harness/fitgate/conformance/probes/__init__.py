"""The probes that kinds share, in the order in which they run: the plainest first."""

from collections.abc import Collection

from fitgate.conformance.probe import Group, Probe
from fitgate.conformance.probes import (
    calls,
    collinear,
    containers,
    crossed,
    degenerate,
    extreme,
    integers,
    missing,
    noise,
    offset,
    options,
    scale,
    size,
    streams,
    tidy,
)

_FILES = (
    tidy,
    options,
    calls,
    offset,
    scale,
    collinear,
    noise,
    integers,
    missing,
    degenerate,
    containers,
    size,
    extreme,
)


def select(*groups: Group, without: Collection[str] = ()) -> tuple[Probe, ...]:
    """The probes of these groups, but for those whose id begins with a text in `without`."""
    families = (*(file.family for file in _FILES), streams.family, streams.merges)
    every = (*(probe for family in families for probe in family.probes), *crossed.PROBES)
    return tuple(p for p in every if p.group in groups and not p.id.startswith(tuple(without)))
