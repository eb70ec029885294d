"""Which columns to read, and what they are for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto


class Role(Enum):
    NUMBER = auto()
    LABEL = auto()
    """Any text, or numbers if that loses nothing."""
    TEXT = auto()
    EITHER = auto()
    """Numbers or a category, whichever the column plainly holds."""

    @property
    def is_label(self) -> bool:
        return self in (Role.LABEL, Role.TEXT)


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
    texts: tuple[str, ...] = ()
    """Those that were text in the training rows. They stay text, so that `1.10` is not `1.1`."""
    complete: tuple[str, ...] | None = None
    """A row is resampled only if it has these. Default: every column that is read."""

    @classmethod
    def union(cls, requests: Sequence[ColumnRequest]) -> ColumnRequest:
        """One reading that serves them all. Any text will do only if it does for each."""
        names = _once(name for request in requests for name in request.names)
        return cls(
            names,
            _once(name for request in requests for name in request.numbers),
            tuple(n for n in names if all(n in r.labels for r in requests if n in r.names)),
            _once(n for request in requests for n in request.optional if n not in names),
            any(request.everything for request in requests),
        )

    def role(self, name: str) -> Role:
        if name in self.numbers:
            return Role.NUMBER
        if name in self.texts:
            return Role.TEXT
        return Role.LABEL if name in self.labels else Role.EITHER


def _once(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))
