"""What an estimator is asked."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fitgate.core.design import Design
from fitgate.subjects.subject import Failure, FailureMode
from fitgate_base.arrays import Column
from fitgate_base.errors import InputError

Columns = Mapping[str, Column]
"""Each is (replicates, n), or (1, n) if it is the same in every replicate."""


@dataclass(frozen=True, eq=False, kw_only=True)
class DataSets(Design):
    """A design with no formula. `X` and `y` have no rows, and only count the replicates."""

    columns: Columns
    test: Columns | None = None
    vectorised: bool = False
    """The estimator takes all the replicates in one call."""
    keep_going: bool = False
    """An error fails one replicate, and the others are still wanted."""
    names: tuple[str, ...] | None = None
    """What the estimator returned on earlier replicates, such as "coef.x"."""
    reads: tuple[str, ...] = ()
    """The names that the scenario reads. A fitted model works out no others."""

    @classmethod
    def of(cls, size: int, columns: Columns, **settings: Any) -> DataSets:
        return cls(np.empty((1, 0, 0)), np.empty((size, 0)), (), columns=columns, **settings)

    @property
    def n(self) -> int:
        return int(next(iter(self.columns.values())).shape[1])

    def take(self, start: int, stop: int) -> DataSets:
        def cut(columns: Columns) -> Columns:
            return {name: c[start:stop] if len(c) > 1 else c for name, c in columns.items()}

        taken = super().take(start, stop)
        assert isinstance(taken, DataSets)
        return replace(taken, columns=cut(self.columns), test=self.test and cut(self.test))

    def counts(self, failure: Failure) -> bool:
        return self.keep_going and failure.mode is FailureMode.RAISED

    def saved(self) -> dict[str, Any]:
        """The first replicate, for a counterexample."""
        return {
            **_saved_columns("columns", self.columns),
            **_saved_columns("test", self.test or {}),
            "vectorised": self.vectorised,
            "names": self.names,
            "reads": self.reads,
            # Other readers of JSON would round so long a number.
            "seed": str(self.seed or 0),
        }

    @classmethod
    def load(cls, saved: Mapping[str, Any]) -> DataSets:
        return cls.of(
            1,
            _loaded_columns("columns", saved),
            test=_loaded_columns("test", saved) if saved["test"] else None,
            vectorised=bool(saved["vectorised"]),
            names=None if saved["names"] is None else tuple(map(str, saved["names"])),
            reads=tuple(map(str, saved["reads"])),
            seed=abs(int(saved["seed"])),
        )


def _saved_columns(key: str, columns: Columns) -> dict[str, Any]:
    text = [name for name, column in columns.items() if column.dtype != float]
    return {key: {name: column[0] for name, column in columns.items()}, f"text_{key}": text}


def _loaded_columns(key: str, saved: Mapping[str, Any]) -> Columns:
    columns = {
        name: np.array(values, str if name in saved[f"text_{key}"] else float).reshape(1, -1)
        for name, values in saved[key].items()
    }
    if len({column.size for column in columns.values()}) != 1:
        raise InputError("its columns differ in length")
    return columns
