"""Make from any kind the one that gives its answer for each trailing window of a series."""

from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np

from fitgate.core.design import Design
from fitgate.core.kind import Domain, Kind
from fitgate.core.quantities import Extent
from fitgate.core.windows import filled, window_of, with_window
from fitgate.kinds.ways.window_diagnosis import STEPS
from fitgate.kinds.ways.window_probes import probes_for
from fitgate.kinds.ways.window_referee import WindowReferee

_BY_WINDOW = (Extent.ONE, Extent.TERMS, Extent.ANY)


@lru_cache(maxsize=64)
def windowed(base: Kind) -> Kind:
    own = (q for q in base.quantities if q.extent in _BY_WINDOW and not q.needs_test)
    quantities = {quantity.name: replace(quantity, extent=Extent.ANY) for quantity in own}
    return Kind(
        base.name,
        with_window(base.call),
        tuple(quantities.values()),
        WindowReferee,
        probes=probes_for(base),
        diagnosis=STEPS,
        domain=_Series(base.domain),
        probed=partial(_probed, base, frozenset(quantities)),
        address=base.address,
        base=base,
    )


def _probed(base: Kind, names: frozenset[str], series: Design) -> list[str]:
    first_window = series.rows(slice(window_of(series)))
    return [name for name in base.probed_on(first_window) if name in names]


@dataclass(frozen=True)
class _Series(Domain):
    """At least one window of the base kind's data, perhaps with gaps."""

    base: Domain

    def convert(self, design: Design, rng: np.random.Generator) -> Design:
        rows = np.arange(max(design.n, window_of(design) + 2)) % design.n
        return self.base.convert(design.rows(rows), rng)

    def objection(self, design: Design) -> str | None:
        if design.n < window_of(design):
            return f"there are fewer rows than the window of {window_of(design)}"
        return self.base.objection(filled(design) if design.size == 1 else design)
