"""What a subject is, and what it answers."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import Any

from fitgate.core.design import Cov, Design
from fitgate.core.input_format import PLAIN, InputFormat
from fitgate.core.quantities import METRICS
from fitgate_base.arrays import Floats


class Kind(StrEnum):
    """What a subject is given and what it returns."""

    OLS = "ols"
    LINE = "line"
    R2 = "r2"
    RMSE = "rmse"
    MSE = "mse"
    SSE = "sse"
    MAE = "mae"
    KNN = "knn"

    @property
    def is_metric(self) -> bool:
        return self in METRICS

    @property
    def promise(self) -> str:
        """The one quantity that every subject of this kind returns."""
        return self.value if self.is_metric else "predictions" if self is Kind.KNN else "coef"

    def suits(self, design: Design) -> bool:
        """Whether `design` is a question for a subject of this kind."""
        if self.is_metric:
            return design.predicted is not None
        if self is Kind.KNN:
            return design.predicted is None and design.k is not None
        return design.is_least_squares and (self is Kind.OLS or len(design.predictors) == 1)


class Ability(StrEnum):
    WEIGHTS = "weights"
    INTERCEPT = "intercept"
    """It can leave the intercept out."""
    COV = "cov"
    GROUPS = "groups"
    ARRAYS = "arrays"
    """It is handed Python objects, so dtypes, layouts and containers reach it."""
    BATCHES = "batches"


OPTIONS = frozenset((Ability.WEIGHTS, Ability.INTERCEPT, Ability.COV, Ability.GROUPS))
"""The abilities that a parameter of the same name declares."""


class FailureMode(Enum):
    RAISED = auto()
    MALFORMED = auto()
    HUNG = auto()
    DIED = auto()
    BAD_DATA = auto()
    """The subject was never asked."""


@dataclass(frozen=True)
class Failure:
    """Why a replicate has no answer."""

    mode: FailureMode
    replicate: int
    message: str
    """Reads on from the subject's name: "raised ValueError: …"."""
    details: str = ""

    @property
    def fatal(self) -> bool:
        """It took the subject's process with it."""
        return self.mode in (FailureMode.HUNG, FailureMode.DIED)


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

    def replicate(self, index: int) -> "Answers":
        failure = self.failure if self.failure and self.failure.replicate == index else None
        values = {name: array[index : index + 1] for name, array in self.values.items()}
        return Answers(values, failure, self.derived, self.changed_inputs)


class Subject(ABC):
    label: str
    kind: Kind

    @abstractmethod
    def answer(
        self, design: Design, wanted: Collection[str], input_format: InputFormat = PLAIN
    ) -> Answers:
        """Those of the `wanted` quantities that the subject itself returns."""

    @property
    def abilities(self) -> frozenset[Ability]:
        return OPTIONS if self.kind is Kind.OLS else frozenset()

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
        return {"reference": self.label, "kind": self.kind.value}

    def restart(self) -> None:  # noqa: B027
        """Forget all earlier calls."""

    def cannot_fit(self, design: Design) -> str | None:
        """Why the subject cannot be asked about `design` at all, if so."""
        if self.kind not in (Kind.OLS, Kind.LINE):
            return None
        if design.weights is not None and Ability.WEIGHTS not in self.abilities:
            return f"{self.label} has no parameter named weights"
        if not design.intercept and Ability.INTERCEPT not in self.abilities:
            return f"{self.label} has no parameter named intercept"
        return None


def unread_remark(names: Sequence[str]) -> str:
    listed = ", ".join(names[:8]) + ", …" * (len(names) > 8)
    return f"not judged, since fitgate goes by the names se, t, p, ci_low, r2 and so on: {listed}"


def knows_cov(abilities: Collection[Ability], cov: Cov) -> bool:
    needed = Ability.GROUPS if cov is Cov.CLUSTER else Ability.COV
    return cov is Cov.CLASSICAL or needed in abilities
