"""How far a run has come, and the hooks by which that is kept."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from fitgate.simulation.checks.check import Claim, Outcome
from fitgate.simulation.scenario.cell import Cell
from fitgate.simulation.scenario.vocabulary import FAILED, FIT, spelling
from fitgate_base.arrays import Floats
from fitgate_base.expressions.expression import names_in
from fitgate_base.expressions.syntax import Name, Node


@dataclass(eq=False)
class ClaimState:
    claim: Claim
    tallies: list[Any]
    """One for each of the claim's watches."""
    looks_taken: int = 0
    outcome: Outcome | None = None

    @property
    def look(self) -> int:
        return self.claim.looks[self.looks_taken]


class RunState:
    def __init__(self, claims: Sequence[Claim]) -> None:
        self.claims = [ClaimState(claim, [None] * len(claim.watches)) for claim in claims]
        self.seen = {watch.cell: 0 for claim in claims for watch in claim.watches}
        """How many of each cell's replicates are in the tallies of its undecided claims."""

    @property
    def waiting(self) -> list[ClaimState]:
        return [state for state in self.claims if state.outcome is None]

    @property
    def outcomes(self) -> list[tuple[Claim, Outcome]]:
        """Of the claims that are decided so far, in the order given."""
        return [(s.claim, s.outcome) for s in self.claims if s.outcome is not None]

    def reads(self) -> dict[Cell, dict[str, Node]]:
        """For each cell, the names that its claims read of each replicate."""
        found: dict[Cell, dict[str, Node]] = defaultdict(dict)
        for watch in (watch for state in self.claims for watch in state.claim.watches):
            for name, node in watch.reads.items():
                found[watch.cell][name] = node
                parts = [*names_in(node), *_failed_of(watch.cell, node)]
                found[watch.cell] |= {spelling(part): part for part in parts}
        return found


def _failed_of(cell: Cell, node: Node) -> list[Name]:
    models = (name.path[1] for name in names_in(node) if name.path[0] == FIT)
    return [Name((FIT, model, FAILED)) for model in models if cell.models[model].counts_failures]


class Recorder:
    """Is told of each step of a run. This one keeps nothing."""

    def columns(self, cell: Cell) -> Mapping[str, Node]:
        """The names whose values `drawn` is to be given."""
        return {}

    def drawn(self, cell: Cell, replicates: range, columns: Mapping[str, Floats]) -> None:
        """These replicates are about to be merged into the tallies."""

    def merged(self) -> None:
        """The tallies and the counts of replicates are in step again."""

    def decided(self, state: ClaimState) -> None:
        """The claim has its outcome."""
