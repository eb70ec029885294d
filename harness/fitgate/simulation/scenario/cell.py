"""One cell of a scenario, ready to draw and fit."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from fitgate.core.design import Cov, Design
from fitgate.formula import Layout
from fitgate.subjects.subject import Subject
from fitgate_base.data.block import Block
from fitgate_base.expressions.expression import Expression
from fitgate_generators.generator import Generator

_MOST_NUMBERS_FITTED = 4_000_000


@dataclass(frozen=True, eq=False)
class CellModel:
    subject: Subject
    layout: Layout
    cov: Cov
    params: Mapping[str, float]

    def design(self, block: Block) -> Design:
        return replace(self.layout.design(block, cov=self.cov), params=self.params)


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

    def piece(self, replicate: int) -> range:
        """The replicates whose design is built with this one's: its whole block, if that fits."""
        span, size = self.generator.span(replicate), self.most_at_once
        return span[(replicate - span.start) // size * size :][:size]

    @cached_property
    def most_at_once(self) -> int:
        """A category can make a design far wider than its data."""
        terms = max((len(model.layout.terms) for model in self.models.values()), default=1)
        rows = self.generator.shape[0] + (self.generator.test_n or 0)
        return max(_MOST_NUMBERS_FITTED // (terms * max(rows, terms)), 1)
