"""Which site each trial pushes, in which row, and how far."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fitgate_base.arrays import Flags, Floats, Ints
from fitgate_generators.trials.sites import Branch, Site, without_lone_forcing

_FEWEST_PER_SITE = 32
_MOST_TRIALS = 1600
_DEPTH = 36
"""The rarest push is e to this power rarer than the mildest, about 4e15 times."""
_NEARLY_ALL = 0.8


@dataclass(frozen=True)
class Plan:
    """Each array has one entry for each trial."""

    sites: Mapping[Hashable, Site]
    pushed: Ints
    """The site, by its place in `sites`."""
    upper: Flags
    rarity: Floats
    """The chance beyond the pushed value, times how many such values a replicate has."""
    chance: Floats
    """Of the stretch of the tail that the trial stands for, in the same units. For a branch,
    the trial's share of it."""
    row: Floats
    """From 0 up to 1."""
    column: Floats
    """The same, for a draw that fills several columns."""
    joining: Flags
    """(trial, site). That branch is taken too, in the same row: rare branches may matter only
    together."""
    join_chance: Floats
    singled_out: Sequence[Floats]
    """Spreads over the rows, for those that the expressions treat apart from the others."""

    @classmethod
    def of(
        cls,
        sites: Mapping[Hashable, Site],
        singled_out: Sequence[Floats],
        wanted: int,
        rng: np.random.Generator,
    ) -> Plan:
        """About `wanted` trials, or more if there are many sites."""
        sites = without_lone_forcing(sites)
        count = len(sites)
        each = min(max(wanted, _FEWEST_PER_SITE * count), _MOST_TRIALS) // max(count, 1)
        levels = max(each // 2, 2)
        # Each trial takes the rare end of its stretch, so that a jump inside it is not missed.
        edges = 0.25 * np.exp(-_DEPTH * np.linspace(0, 1, levels + 1) ** 2)
        # The mildest come first, so that they are done if a subject hangs on an extreme one.
        level, upper, pushed = np.indices((levels, 2, count)).reshape(3, -1)
        is_branch = np.array([isinstance(site, Branch) for site in sites.values()], bool)
        chance = np.where(is_branch[pushed], 1 / (2 * levels), edges[level] - edges[level + 1])
        row, column = rng.random((2, len(pushed)))
        joins = np.array([isinstance(s, Branch) and s.joins for s in sites.values()], bool)
        few = min(0.2, 1 / max(joins.sum(), 1))
        join_chance = np.where(is_branch[pushed] & (upper == 1), _NEARLY_ALL, few)
        joining = (rng.random((len(pushed), count)) < join_chance[:, None]) & joins
        rarity = edges[level + 1]
        return cls(
            sites,
            pushed,
            upper == 1,
            rarity,
            chance,
            row,
            column,
            joining,
            join_chance,
            singled_out,
        )

    def __len__(self) -> int:
        return len(self.pushed)

    def rows(self, n: int, trials: Ints) -> tuple[Ints, Floats]:
        """The row that each of these trials pushes, and how many rows it stands for."""
        chances = np.full(n, 1 / n)
        if spreads := [spread for spread in self.singled_out if len(spread) == n]:
            chances = (chances + np.mean(spreads, axis=0)) / 2
        rows = np.searchsorted(np.cumsum(chances)[:-1], self.row[trials])
        return rows, 1 / chances[rows]

    def take(self, start: int, stop: int) -> Plan:
        arrays = {name: a for name, a in vars(self).items() if isinstance(a, np.ndarray)}
        return replace(self, **{name: array[start:stop] for name, array in arrays.items()})  # type: ignore[arg-type]
