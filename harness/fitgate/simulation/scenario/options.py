"""What the command line, or a caller, lays over every scenario of a run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from fitgate.core.kind import Kind
from fitgate.oracle.tolerance import Tolerance
from fitgate_base.errors import InputError
from fitgate_base.process import DEFAULT_TIMEOUT


@dataclass(frozen=True)
class Options:
    seed: int | None = None
    subject: Any = None
    """For every model of its kind that names none."""
    kind: Kind | None = None
    overrides: Mapping[str, Any] = field(default_factory=dict)
    timeout: float = DEFAULT_TIMEOUT
    tolerance: Tolerance = field(default_factory=Tolerance)
    args: Mapping[str, Any] = field(default_factory=dict)
    """For `subject`."""
    short_ids: bool = False
    """Set by `fitgate check`, whose one scenario has no name to begin each id."""

    def __post_init__(self) -> None:
        if self.seed is not None and self.seed < 0:
            raise InputError(f"the seed must be 0 or more, but got {self.seed}")
        if not self.timeout > 0:
            raise InputError(f"the timeout must be above 0 seconds, but got {self.timeout}")
        if self.kind and self.subject is None:
            raise InputError(f"--as {self.kind} describes --subject, and there is none")
        if self.args and self.subject is None:
            raise InputError("--arg is for --subject, and there is none; a model takes `args:`")
