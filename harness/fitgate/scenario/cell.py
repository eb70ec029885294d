"""One cell of a scenario, ready to draw and fit."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from fitgate.design import Cov, Design
from fitgate.formula import Layout
from fitgate.subjects.subject import Subject
from fitgate_generators.block import Block
from fitgate_generators.generator import Generator


@dataclass(frozen=True, eq=False)
class CellModel:
    subject: Subject
    layout: Layout
    cov: Cov
    k: int | None

    def design(self, block: Block) -> Design:
        return self.layout.design(block, cov=self.cov, k=self.k)


@dataclass(frozen=True, eq=False)
class Cell:
    values: Mapping[str, Any]
    """Of the swept keys."""
    generator: Generator
    models: Mapping[str, CellModel]
    """A lone model has the empty name."""
    constants: Mapping[str, Any]
    """`n`, params and swept keys."""
