"""Which columns to read, and what they are for."""

from dataclasses import dataclass
from enum import Enum, auto


class Role(Enum):
    NUMBER = auto()
    LABEL = auto()
    EITHER = auto()
    """Numbers or a category, whichever the column plainly holds."""


@dataclass(frozen=True)
class ColumnRequest:
    names: tuple[str, ...]
    """These must exist."""
    numbers: tuple[str, ...] = ()
    """Those used as numbers."""
    labels: tuple[str, ...] = ()
    """Those used only as categories or clusters, so that any text will do."""
    optional: tuple[str, ...] = ()
    """Read if present under exactly this name."""
    everything: bool = False
    """Also read every other column that has a name."""

    def role(self, name: str) -> Role:
        if name in self.numbers:
            return Role.NUMBER
        return Role.LABEL if name in self.labels else Role.EITHER
