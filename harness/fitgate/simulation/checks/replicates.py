"""What a check must know of its replicates besides its own figure.

That is how many failed under `on_failure: count`, and whether a subject's answers to fixed data
ever varied.
"""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from fitgate.oracle.tolerance import ROUNDING
from fitgate.simulation.checks.batch import Batch, needs_of
from fitgate.simulation.intervals.binomial import binomial_interval
from fitgate.simulation.scenario.vocabulary import FAILED
from fitgate_base.arrays import Floats
from fitgate_base.expressions.syntax import Name
from fitgate_reports.results.records import Figure
from fitgate_reports.text import counted

_ENOUGH_FAILURES = 1600
"""A model that has failed on all of this many is not given more."""


@dataclass(frozen=True)
class Replicates:
    count: int
    failed: Mapping[str, int] = field(default_factory=dict)
    """For each model that counts its failures."""
    reasons: Mapping[str, str] = field(default_factory=dict)
    """Why each model failed the first time."""
    only_values: Floats | None = None
    """On fixed data: the value of each name, for as long as none has varied."""

    @classmethod
    def of(cls, batch: Batch, names: Collection[Name]) -> Replicates:
        failures = {m: batch.failures(m) for m in needs_of(names) if m in batch.counted}
        return cls(
            batch.size,
            {model: len(found) for model, found in failures.items()},
            {model: found[min(found)] for model, found in failures.items() if found},
            None if batch.random else _only_values(batch, names),
        )

    def merge(self, later: Self) -> Replicates:
        first, second = self.only_values, later.only_values
        same = first is not None and second is not None and _same(first, second)
        return Replicates(
            self.count + later.count,
            {model: count + later.failed[model] for model, count in self.failed.items()},
            {**later.reasons, **self.reasons},
            first if same else None,
        )

    @property
    def steady(self) -> bool:
        """The data is fixed, and every call gave the same answer."""
        return self.only_values is not None

    @property
    def distinct(self) -> int:
        """The replicates to report. Calls that only confirmed the first do not count."""
        return 1 if self.steady else self.count

    @property
    def all_failed(self) -> bool:
        return self.count >= _ENOUGH_FAILURES and self.count in self.failed.values()

    @property
    def remark(self) -> str:
        """To follow a check's message."""
        return "".join(
            f"; {model or 'the model'} failed on {count:,} of {counted(self.count, 'replicate')}"
            + (f" (on the first, it {self.reasons[model]})" if count else "")
            for model, count in self.failed.items()
        )

    def figures(self, cell: Mapping[str, Any], alpha: float) -> Iterator[Figure]:
        """Each model's rate of failure, which goes beside whatever is said of the model."""
        for model, count in self.failed.items():
            name, rate = f"{model}.{FAILED}" if model else FAILED, count / self.count
            if self.steady:
                yield Figure(cell, name, rate, replicates=1)
                continue
            interval = binomial_interval(count, self.count, alpha)
            error = math.sqrt(rate * (1 - rate) / self.count)
            yield Figure(cell, name, rate, interval, self.count, mcse=error, level=1 - alpha)


def _only_values(batch: Batch, names: Collection[Name]) -> Floats | None:
    if any(batch.answers(model).drew for model in needs_of(names)):
        return None
    values = np.array([np.broadcast_to(batch.value(name), batch.size) for name in names])
    values = values.reshape(len(names), batch.size)
    return values[:, 0] if _same(values, values[:, :1]) else None


def _same(first: Floats, second: Floats) -> bool:
    # The same sum can round differently at another place in memory.
    return bool(np.allclose(first, second, rtol=ROUNDING, atol=0, equal_nan=True))
