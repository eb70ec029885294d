"""One cell of a scenario, ready to draw and fit."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from fitgate.core.design import Cov, Design
from fitgate.formula import Layout
from fitgate.simulation.scenario.looks import FIRST_LOOK
from fitgate.simulation.scenario.vocabulary import FAILED, FIT
from fitgate.subjects.estimators.data_sets import DataSets
from fitgate.subjects.subject import Subject
from fitgate_base.data.block import Block
from fitgate_base.expressions.expression import Expression, names_in
from fitgate_base.expressions.syntax import Node
from fitgate_generators.generator import Generator
from fitgate_generators.streams import stream_key

_MOST_NUMBERS_FITTED = 4_000_000


@dataclass(frozen=True, eq=False)
class CellModel:
    subject: Subject
    layout: Layout | None
    """None for an estimator, which gets every column."""
    cov: Cov = Cov.CLASSICAL
    params: Mapping[str, float] = field(default_factory=dict)
    lags: int | None = None
    counts_failures: bool = False
    vectorised: bool = False
    """It answers many replicates in one call."""

    @property
    def width(self) -> int:
        return len(self.layout.terms) if self.layout else 1

    def design(self, block: Block) -> Design:
        if self.layout:
            design = self.layout.design(block, cov=self.cov)
            return replace(design, params=self.params, lags=self.lags)
        return DataSets.of(
            block.size,
            dict(block.columns),
            test=dict(block.test.columns) if block.test else None,
            vectorised=self.vectorised,
            keep_going=self.counts_failures,
        )


@dataclass(frozen=True, eq=False)
class Cell:
    values: Mapping[str, Any]
    """Of the swept keys."""
    generator: Generator
    models: Mapping[str, CellModel]
    """A lone model has the empty name."""
    constants: Mapping[str, Any]
    """`n`, params and swept keys."""
    truth: Mapping[str, Expression]
    """Term → its true coefficient, where the scenario states it."""
    reads: dict[str, Node] = field(default_factory=dict)
    """Every name that the scenario's checks read here, selected or not. The plan fills it in."""
    returned: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The names that each estimator returned on its first replicates. The run fills it in."""

    @property
    def varies(self) -> bool:
        """Even on fixed data, the user's code may draw random numbers."""
        own = (not model.subject.is_built_in for model in self.models.values())
        return self.generator.random or any(own)

    def span(self, replicate: int) -> range:
        """The replicates that are in one block with this one."""
        if self.generator.random:
            return self.generator.span(replicate)
        start = replicate - replicate % FIRST_LOOK
        return range(start, start + (FIRST_LOOK if self.varies else 1))

    def block(self, replicate: int) -> Block:
        if self.generator.random:
            return self.generator.block(replicate)
        return replace(self.generator.block(0), size=len(self.span(replicate)))

    def piece(self, replicate: int) -> range:
        """The replicates whose design is built with this one's: its whole block, if that fits."""
        span, size = self.span(replicate), self.most_at_once
        return span[(replicate - span.start) // size * size :][:size]

    @cached_property
    def most_at_once(self) -> int:
        """A category can make a design far wider than its data."""
        terms = max((model.width for model in self.models.values()), default=1)
        rows = self.generator.shape[0] + (self.generator.test_n or 0)
        return max(_MOST_NUMBERS_FITTED // (terms * max(rows, terms)), 1)

    def numbered(self, model: str, design: Design, start: int) -> Design:
        """The model's design for the replicates from `start`, with what its subject must know."""
        if isinstance(design, DataSets):
            reads = tuple(dict.fromkeys(self.quantities_read(model)))
            return replace(
                design, seed=self._seed + start, names=self.returned.get(model), reads=reads
            )
        # On random data, the data itself seeds the subject.
        return design if self.generator.random else replace(design, seed=self._seed + start)

    def read_of(self, model: str) -> list[Node]:
        """What is read of the model, apart from whether it failed."""
        return [
            node
            for node in self.reads.values()
            if any(n.path[:2] == (FIT, model) and n.path[2] != FAILED for n in names_in(node))
        ]

    def quantities_read(self, model: str) -> list[str]:
        names = (name for node in self.read_of(model) for name in names_in(node))
        return [name.path[2] for name in names if name.path[0] == FIT]

    @cached_property
    def _seed(self) -> int:
        return stream_key(self.generator.key, "subject")
