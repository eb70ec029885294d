"""Find the sites while ordinary replicates are drawn; then push them while trials are."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from fitgate_base.arrays import Column, Ints
from fitgate_base.expressions.expression import Lookup, evaluate
from fitgate_base.expressions.functions import MATHS, Function
from fitgate_base.expressions.syntax import Call, Node, walk
from fitgate_generators.draws import DRAWS
from fitgate_generators.trials.plan import Plan
from fitgate_generators.trials.sites import Branch, Finder, Site, Tails, candidates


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
        self._met = 0
        self._weighed: set[Hashable] = set()
        self._groups: list[Column] = []
        """The labels of each `by` that is being evaluated."""

    def draw(self, values: Any, site: Site | None) -> Any:
        """Pass on a draw, which is a site unless that is None."""
        self._met += 1
        if self.plan is None and site:
            self.sites[self._met] = site
        return self._push(self._met, values, site) if site and self._met in self._places else values

    def evaluate(
        self, root: Node, lookup: Lookup, functions: Mapping[str, Function] = MATHS
    ) -> Any:
        self._met += 1
        scope = self._met
        finders: dict[Hashable, dict[Finder, None]] = {}
        for node, finder in candidates(root):
            finders.setdefault(_identity(node), {})[finder] = None
        by_calls = [node for node in walk(root) if isinstance(node, Call) and node.function == "by"]

        def adjust(node: Node, values: Any) -> Any:
            if any(node is call for call in by_calls):
                self._groups.pop()
            for finder in finders.get(identity := _identity(node), ()):
                values = self._part((scope, identity, finder), values, finder)
            if any(node is call.arguments[0] for call in by_calls):
                self._groups.append(np.atleast_2d(values))
            return values

        return evaluate(root, lookup, functions, adjust)

    def _part(self, key: Hashable, values: Any, finder: Finder) -> Any:
        if key in self._places:
            return self._push(key, values.copy(), self.sites[key])
        varies = np.ndim(values) == 2 and len(values) > 1 and values.dtype == float
        if self.plan is None and varies and (site := finder(values)):
            self.sites[key] = site
        return values

    def _push(self, key: Hashable, values: Any, site: Site) -> Any:
        assert self.plan
        plan, place = self.plan, self._places[key]
        own = plan.pushed == place
        joined = ~own & (plan.joining[:, place] < plan.join_chance) & isinstance(site, Branch)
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
            self.weights[trials] *= at_cells(site.chance) * np.where(
                own[trials], slots, 1 / plan.join_chance
            )
            self.weights[~own & ~joined] /= 1 - plan.join_chance
        return values

    def _cells(self, values: Any, trials: Ints) -> tuple[tuple[Ints, ...], Any]:
        """Where each trial pushes, and how many places in a replicate that one stands for."""
        assert self.plan
        *columns, size, n = values.shape
        rows = (self.plan.row[trials] * n).astype(int)
        if columns:
            column = (self.plan.column[trials] * columns[0]).astype(int)
            return (column, trials, rows), n * columns[0]
        if not self._groups or n == 1:
            return (trials, rows), n
        # `by` reads only the first row of each group.
        labels = np.broadcast_to(self._groups[-1], (size, n))[trials]
        same = labels == np.take_along_axis(labels, rows[:, None], axis=1)
        same[np.arange(len(rows)), rows] = True
        return (trials, same.argmax(axis=1)), n / same.sum(axis=1)


def _identity(node: Node) -> Hashable:
    """Equal parts have equal values and are pushed together, unless each makes its own draw."""
    draws = any(isinstance(part, Call) and part.function in DRAWS for part in walk(node))
    return id(node) if draws else node
