"""Find the sites while ordinary replicates are drawn; then push them while trials are."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np

from fitgate_base.arrays import Floats, Ints
from fitgate_base.expressions.expression import Lookup, evaluate
from fitgate_base.expressions.functions import CONDITIONS, Function
from fitgate_base.expressions.syntax import Call, Node, walk
from fitgate_generators.draws import DRAWS
from fitgate_generators.trials.plan import Plan
from fitgate_generators.trials.ranges import Ranges
from fitgate_generators.trials.sites import RARE, Finder, Site, Tails, rare_extreme, zero_crossing

_ENDS = 0, -1


class Pusher:
    """With no plan, it changes nothing and collects `sites`.

    Values are (replicate, row), or (column, replicate, row). A site is known by the order in
    which it is met, so both passes must draw the same things.
    """

    def __init__(self, plan: Plan | None = None) -> None:
        self.plan = plan
        self.sites: dict[Hashable, Site] = dict(plan.sites) if plan else {}
        self.weights = plan.chance.copy() if plan else np.empty(0)
        self._places = {key: place for place, key in enumerate(self.sites)}
        self.singled_out: list[Floats] = []
        self.denominators: dict[Hashable, Floats] = {}
        """The values of each part of a denominator that is not a site."""
        self._ranges = Ranges()
        self._met = 0
        self._weighed: set[Hashable] = set()

    def draw(self, values: Any, site: Site | None) -> Any:
        """Pass on a draw, which is a site unless that is None."""
        self._met += 1
        if self.plan is None and site:
            self.sites[self._met] = site
        return self._push(self._met, values, site) if site and self._met in self._places else values

    def evaluate(
        self,
        root: Node,
        lookup: Lookup,
        functions: Mapping[str, Function],
        parts: Iterable[tuple[Node, Finder]],
    ) -> Any:
        """`parts` are those of `root` that may be sites."""
        self._met += 1
        scope = self._met
        finders: dict[Hashable, dict[Finder, None]] = {}
        for node, finder in parts:
            finders.setdefault(_identity(node), {})[finder] = None
        groups = [n.arguments[0] for n in walk(root) if isinstance(n, Call) and n.function == "by"]

        def adjust(node: Node, values: Any) -> Any:
            if self.plan is None and (spread := _rows_apart(node, values, groups)) is not None:
                self.singled_out.append(spread)
            for finder in finders.get(identity := _identity(node), ()) if finders else ():
                values = self._part((scope, identity, finder), values, finder)
            if self.plan is None:
                possible = self._ranges.add(node, values, is_column=node is root)
                self._find_extremes(scope, node, values, possible)
            for key in ((scope, id(node), end) for end in _ENDS):
                if key in self._places:
                    values = self._push(key, values.copy(), self.sites[key])
            return values

        return evaluate(root, lookup, functions, adjust)

    def _part(self, key: Hashable, values: Any, finder: Finder) -> Any:
        if key in self._places:
            return self._push(key, values.copy(), self.sites[key])
        varies = _varies(values)
        if self.plan is None and varies and (site := finder(values)):
            self.sites[key] = site
        elif varies and finder is zero_crossing:
            self.denominators[key] = values
        return values

    def _find_extremes(self, scope: int, node: Node, values: Any, possible: Floats) -> None:
        """Draws and conditions have sites of their own."""
        is_plain = isinstance(node, Call) and node.function not in DRAWS | CONDITIONS
        for end in _ENDS if is_plain and len(possible) > 1 and _varies(values) else ():
            if site := rare_extreme(values, possible[end]):
                self.sites[scope, id(node), end] = site

    def _push(self, key: Hashable, values: Any, site: Site) -> Any:
        assert self.plan
        plan, place = self.plan, self._places[key]
        own = plan.pushed == place
        joined = ~own & plan.joining[:, place]
        trials = np.flatnonzero(own | joined)
        cells, slots = self._cells(values, trials)

        def at_cells(parameter: Any) -> Any:
            return np.broadcast_to(parameter, values.shape)[cells]

        if isinstance(site, Tails):
            parameters = map(at_cells, site.parameters)
            with np.errstate(all="ignore"):
                chance = plan.rarity[trials] / slots
                values[cells] = site.quantile(chance, plan.upper[trials], *parameters)
            return values
        values[cells] = at_cells(site.rare_value)
        if key not in self._weighed:
            self._weighed.add(key)
            stands_for = np.where(own[trials], slots, 1 / plan.join_chance[trials])
            self.weights[trials] *= at_cells(site.chance) * stands_for
        return values

    def _cells(self, values: Any, trials: Ints) -> tuple[tuple[Ints, ...], Floats]:
        """Where each trial pushes, and how many places in a replicate that one stands for."""
        assert self.plan
        rows, slots = self.plan.rows(values.shape[-1], trials)
        if values.ndim == 2:
            return (trials, rows), slots
        columns = (self.plan.column[trials] * len(values)).astype(int)
        return (columns, trials, rows), slots * len(values)


def _varies(values: Any) -> bool:
    return bool(np.ndim(values) == 2 and len(values) > 1 and values.dtype == float)


def _rows_apart(node: Node, values: Any, groups: list[Node]) -> Floats | None:
    """A spread over the few rows whose draws may count for more than the others', if any."""
    if any(node is labels for labels in groups):
        # `by` reads only the first row of each group.
        rows = np.zeros(np.shape(values)[-1:] or 1, bool)
        rows[np.unique(np.atleast_2d(values)[0], return_index=True)[1]] = True
    elif isinstance(node, Call) and node.function in CONDITIONS and np.shape(values)[:1] == (1,):
        rows = values[0] == (np.mean(values) < 0.5)
    else:
        return None
    return rows / rows.sum() if 0 < rows.mean() < RARE else None


def _identity(node: Node) -> Hashable:
    """Equal parts have equal values and are pushed together, unless each makes its own draw."""
    draws = any(isinstance(part, Call) and part.function in DRAWS for part in walk(node))
    return id(node) if draws else node
