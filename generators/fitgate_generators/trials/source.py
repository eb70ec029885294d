"""Trial replicates of a generator's data, and of an expression's own parts."""

from collections.abc import Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fitgate_base.arrays import Floats
from fitgate_base.data.block import Block
from fitgate_base.errors import InputError
from fitgate_base.expressions.expression import evaluate, names_in
from fitgate_base.expressions.functions import MATHS
from fitgate_base.expressions.syntax import Name, Node
from fitgate_generators.generator import Generator
from fitgate_generators.streams import stream, stream_key
from fitgate_generators.trials.plan import Plan
from fitgate_generators.trials.pusher import Pusher
from fitgate_generators.trials.sampler import TrialSampler
from fitgate_generators.trials.sites import (
    Site,
    both_signs,
    candidates,
    distant_zero,
    zero_crossing,
)

_SURVEY_ROWS = 20_000
_SURVEY_REPLICATES = 200
_EXPRESSION_TRIALS = 800


@dataclass(frozen=True, eq=False)
class TrialSource:
    """It has streams of its own, so the real replicates are the same with or without it."""

    generator: Generator
    wanted: int

    def __len__(self) -> int:
        return len(self._plan)

    def block(self, start: int, stop: int) -> tuple[Block, Floats]:
        """Those trials and their weights. Raises `InputError` if a push gives impossible data."""
        pusher = Pusher(self._plan.take(start, stop))
        sampler = TrialSampler(stream(self._key, start + 1), pusher)
        with np.errstate(all="ignore"):
            return self.generator.draw(sampler, stop - start), pusher.weights

    @cached_property
    def _plan(self) -> Plan:
        survey, rng = Pusher(), stream(self._key)
        if self.generator.declares_draws:
            self._survey(survey, self._survey_size, rng)
        plan = Plan.of(survey.sites, survey.singled_out, self.wanted, rng)
        if distant := self._distant_zeros(survey.denominators, plan, rng):
            return Plan.of(survey.sites | distant, survey.singled_out, self.wanted, rng)
        return plan

    def _distant_zeros(
        self, denominators: Mapping[Hashable, Floats], plan: Plan, rng: np.random.Generator
    ) -> dict[Hashable, Site]:
        """Sites for the denominators that change sign only when a draw is pushed.

        Such a push steps over zero, and so misses the huge quotients on the way.
        """
        one_signed = {key: v for key, v in denominators.items() if not both_signs(v)}
        sites: dict[Hashable, Site] = {}
        for start in range(0, len(plan) if one_signed else 0, self._survey_size):
            part = plan.take(start, start + self._survey_size)
            self._survey(pusher := Pusher(part), len(part), rng)
            for key, pushed in pusher.denominators.items():
                if key in one_signed and both_signs(pushed):
                    with np.errstate(all="ignore"):
                        if site := distant_zero(one_signed[key]):
                            sites[key] = site
        return sites

    def _survey(self, pusher: Pusher, size: int, rng: np.random.Generator) -> None:
        # Whoever draws this data in earnest will meet the same error. What was found stands.
        with suppress(InputError), np.errstate(all="ignore"):
            self.generator.draw(TrialSampler(rng, pusher), size)

    @property
    def _survey_size(self) -> int:
        return int(np.clip(_SURVEY_ROWS // self.generator.shape[0], 2, _SURVEY_REPLICATES))

    @cached_property
    def _key(self) -> int:
        return stream_key(self.generator.key, "trials")


def expression_trials(
    root: Node, real: Mapping[Name, Floats], extreme: Mapping[Name, Floats]
) -> tuple[Floats, Floats]:
    """The values of `root` with its own parts pushed, and their weights.

    `real` holds each name's value in some real replicates, which are used over and over.
    `extreme` holds its value in the trials of the data.
    """

    def changes_sign(node: Node) -> bool:
        return both_signs(evaluate(node, lambda name: np.append(real[name], extreme[name])))

    parts = [
        (node, distant_zero if finder is zero_crossing and changes_sign(node) else finder)
        for node, finder in candidates(root)
        if names_in(node)
    ]
    survey = Pusher()
    survey.evaluate(root, lambda name: real[name][:, None], MATHS, parts)
    plan = Plan.of(survey.sites, (), _EXPRESSION_TRIALS, stream(0))
    if not plan:
        return np.empty(0), np.empty(0)
    pusher = Pusher(plan)
    pushed = pusher.evaluate(root, lambda name: np.resize(real[name], (len(plan), 1)), MATHS, parts)
    return pushed[:, 0], pusher.weights
