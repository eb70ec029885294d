"""The probes, in the order in which they run. The plainest come first: they explain the rest."""

from fitgate.conformance.probes import (
    calls,
    collinear,
    containers,
    degenerate,
    extreme,
    integers,
    missing,
    neighbours,
    noise,
    offset,
    options,
    scale,
    size,
    tidy,
)

_FILES = (
    tidy,
    options,
    neighbours,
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
PROBES = tuple(probe for file in _FILES for probe in file.family.probes)
