"""What a subject is, and what it answers."""

import os
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import Any

from fitgate.core.call import Ability, Returns
from fitgate.core.design import Cov, Design
from fitgate.core.input_format import PLAIN, InputFormat
from fitgate.core.kind import Kind
from fitgate_base.arrays import Floats
from fitgate_base.process import DEFAULT_TIMEOUT

PROGRAM_ERROR = "error"
"""Stands for the exception's type when R or another program reports an error."""


class FailureMode(StrEnum):
    RAISED = "raised"
    MALFORMED = "malformed"
    HUNG = "hung"
    DIED = "died"
    BAD_DATA = "bad data"
    """The subject was never asked."""


@dataclass(frozen=True)
class Failure:
    """Why a replicate has no answer."""

    mode: FailureMode
    replicate: int
    message: str
    """Follows the subject's name in a sentence: "raised ValueError: …"."""
    details: str = ""
    exceptions: tuple[str, ...] = ()
    """The name of the exception's type, then those of its base classes."""
    on_purpose: bool = False
    """The subject raised the error itself, rather than ran into it."""

    @property
    def is_value_error(self) -> bool:
        """Other languages have one type of error for everything."""
        return not {"ValueError", PROGRAM_ERROR}.isdisjoint(self.exceptions)

    @property
    def is_refusal(self) -> bool:
        """The subject, or the solver that it calls, says that it will not take this data."""
        by_solver = re.search("singular|positive.definite", self.message, re.IGNORECASE)
        return self.is_value_error and (self.on_purpose or bool(by_solver))

    @property
    def fatal(self) -> bool:
        """The subject's process is gone."""
        return self.mode in (FailureMode.HUNG, FailureMode.DIED)

    @property
    def error(self) -> str:
        """The exception's type or, if there was none, the mode."""
        return self.exceptions[0] if self.exceptions else self.mode.value


@dataclass(frozen=True)
class Answers:
    values: Mapping[str, Floats] = field(default_factory=dict)
    """Each leads with the replicate axis. From a failure on, values mean nothing."""
    failure: Failure | None = None
    """The first one. A subject may stop there."""
    derived: frozenset[str] = frozenset()
    """Names in `values` that the subject did not itself return."""
    changed_inputs: tuple[str, ...] = ()
    unread: tuple[str, ...] = ()
    """Names that the subject returned and that mean nothing to us: perhaps misspelt."""
    warnings: tuple[str, ...] = ()
    """What the subject warned of, on any of the replicates."""
    failed: Mapping[int, str] | None = None
    """Set by a subject that went on after a failure: each replicate that failed, and why. The
    values of the others then stand."""
    drew: bool = False
    """It is known to use random numbers, so another call on the same data may differ."""

    def replicate(self, index: int) -> Answers:
        failure = self.failure if self.failure and self.failure.replicate == index else None
        values = {name: array[index : index + 1] for name, array in self.values.items()}
        return replace(self, values=values, failure=failure, failed=None)

    def first(self, count: int) -> Answers:
        """The replicates before any failure."""
        values = {name: array[:count] for name, array in self.values.items()}
        return replace(self, values=values, failure=None)

    def with_derived(self, derived: Mapping[str, Floats]) -> Answers:
        return replace(self, values={**self.values, **derived}, derived=frozenset(derived))


class Subject(ABC):
    label: str
    kind: Kind
    timeout: float = DEFAULT_TIMEOUT
    stands_in: bool = False
    """It was given for the whole run, so the scenario was not written with it in mind."""

    @abstractmethod
    def answer(
        self, design: Design, wanted: Collection[str], input_format: InputFormat = PLAIN
    ) -> Answers:
        """Those of the `wanted` quantities that the subject itself returns."""

    def answer_fully(self, design: Design, wanted: Collection[str]) -> Answers:
        """The subject's answers, and what follows from them."""
        derive = self.kind.derive
        return derive(self, design, wanted) if derive else self.answer(design, wanted)

    @property
    def abilities(self) -> frozenset[str]:
        """Each `Ability` that it has, and each parameter of its kind."""
        return frozenset(self.kind.call.keywords)

    @property
    def fixed(self) -> Mapping[str, Any]:
        """The options and parameters that the user has set. Probes leave them as they are."""
        return {}

    @property
    def free(self) -> frozenset[str]:
        """The abilities that probes may use."""
        return self.abilities.difference(self.fixed)

    @property
    def params(self) -> dict[str, float]:
        """A value for each parameter of its kind."""
        return {name: self.fixed.get(name, value) for name, value in self.kind.defaults.items()}

    @property
    def is_built_in(self) -> bool:
        return True

    @property
    def vectorised(self) -> bool:
        """It answers a whole block at once, so a block need not be split to share the work."""
        return False

    @property
    def identity(self) -> object:
        """Equal for two subjects that are the same code with the same arguments."""
        return self.label

    def record(self) -> dict[str, Any]:
        """What a counterexample stores to find this subject again."""
        address = self.kind.address
        found = {"reference": self.label, "kind": address or self.kind.name}
        if address and address.startswith(here := f"{Path.cwd()}{os.sep}"):
            # For a replay in another checkout.
            found["relative_kind"] = Path(address.removeprefix(here)).as_posix()
        return found

    def restart(self) -> None:  # noqa: B027
        """Forget all earlier calls."""

    def cpu_clock(self) -> Callable[[], float]:
        """A clock that runs only while the subject computes, however busy the machine is."""
        return time.process_time

    def cannot_fit(self, design: Design) -> str | None:
        """Why the subject cannot be asked about `design` at all, if so."""
        is_fit = self.kind.call.returns is not Returns.VALUE
        needed = {
            Ability.WEIGHTS: design.weights is not None,
            Ability.OFFSET: design.offset is not None,
            Ability.INTERCEPT: is_fit and not design.intercept,
        }
        lacking = (name for name, needs in needed.items() if needs and name not in self.abilities)
        return next((f"{self.label} has no parameter named {name}" for name in lacking), None)


def unread_remark(names: Sequence[str]) -> str:
    listed = ", ".join(names[:8]) + (", …" if len(names) > 8 else "")
    return f"not judged, since fitgate goes by the names se, t, p, ci_low, r2 and so on: {listed}"


def ability_for(cov: Cov) -> Ability:
    """The parameter that a subject must have to be asked for these standard errors."""
    return {Cov.CLUSTER: Ability.GROUPS, Cov.HAC: Ability.LAGS}.get(cov, Ability.COV)


def knows_cov(abilities: Collection[str], cov: Cov) -> bool:
    return cov is Cov.CLASSICAL or ability_for(cov) in abilities
