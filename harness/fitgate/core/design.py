"""What a subject is asked: a formula applied to a block of replicates."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from fitgate_base.arrays import Flags, Floats, Ints, predictor_names

INTERCEPT = "Intercept"


class Cov(StrEnum):
    """How standard errors are estimated."""

    CLASSICAL = "classical"
    HC0 = "HC0"
    HC1 = "HC1"
    HC2 = "HC2"
    HC3 = "HC3"
    CLUSTER = "cluster"
    HAC = "HAC"


ROW_ARRAYS = ("X", "y", "weights", "groups", "predicted", "offset", "kept")
"""The arrays of a design that have one entry for each training row."""
TEST_ARRAYS = ("X_test", "y_test", "test_kept")
"""Those that have one entry for each test row."""
ARRAYS = (*ROW_ARRAYS, *TEST_ARRAYS)


@dataclass(frozen=True, eq=False)
class Design:
    """Arrays lead with the replicate axis. All but `y` have length 1 there if they never vary.

    Arrays may have any strides, and nobody writes to them.
    """

    X: Floats
    """(replicates, n, p), without a column of ones. p may be 0."""
    y: Floats
    """(replicates, n)"""
    predictors: tuple[str, ...]
    """The names of the p columns."""
    response: str = "y"
    intercept: bool = True
    weights: Floats | None = None
    """(replicates, n), none negative."""
    cov: Cov = Cov.CLASSICAL
    groups: Ints | None = None
    """(replicates, n) cluster codes from 0. Not every code need occur."""
    X_test: Floats | None = None
    """(replicates, m, p): new rows to predict."""
    y_test: Floats | None = None
    predicted: Floats | None = None
    """(replicates, n). Set when the task is to score these against `y`, not to fit."""
    lags: int | None = None
    """For Newey–West errors: how many rows back the noise may be correlated."""
    kept: Flags | None = None
    """(replicates, n). Set when replicates lack different rows; the others hold zeros."""
    test_kept: Flags | None = None
    """(replicates, m). The same for the test rows: only these are scored."""
    offset: Floats | None = None
    """(replicates, n): a known term of a GLM's linear predictor."""
    params: Mapping[str, float] = field(default_factory=dict)
    """The numbers that the right answer depends on besides the data, such as `alpha`."""
    seed: int | None = None
    """For a subject's own random draws on the first replicate. The others count up from it."""

    @property
    def size(self) -> int:
        return len(self.y)

    @property
    def n(self) -> int:
        return int(self.y.shape[1])

    @property
    def rows_counted(self) -> int:
        """In the first replicate: the rows whose weight is not zero."""
        return self.n if self.weights is None else int((self.weights[0] != 0).sum())

    @property
    def terms(self) -> tuple[str, ...]:
        return (INTERCEPT, *self.predictors) if self.intercept else self.predictors

    @property
    def arrays(self) -> dict[str, Any]:
        return {name: array for name in ARRAYS if (array := getattr(self, name)) is not None}

    def take(self, start: int, stop: int) -> Design:
        """The replicates from `start` up to `stop`."""
        varying = {name: array[start:stop] for name, array in self.arrays.items() if len(array) > 1}
        return replace(self, **varying, seed=None if self.seed is None else self.seed + start)

    def replicate(self, index: int) -> Design:
        """One replicate, without the rows that it lacks."""
        one = self.take(index, index + 1)
        if (scored := one.test_kept) is not None:
            picked = {
                name: a[:, scored[0]] for name, a in one.arrays.items() if name in TEST_ARRAYS
            }
            one = replace(replace(one, **picked), test_kept=None)
        return one if one.kept is None else replace(one.rows(one.kept[0]), kept=None)

    def rows(self, chosen: Any) -> Design:
        """The same design on the training rows that `chosen` indexes."""
        picked = {name: a[:, chosen] for name, a in self.arrays.items() if name in ROW_ARRAYS}
        return replace(self, **picked)

    def repeats_for(self, rows: int) -> int:
        """How many copies of the first replicate make at least that many rows that count."""
        return max(-(-rows // max(self.rows_counted, 1)), 1)

    def repeated(self, copies: int) -> Design:
        return self.rows(list(range(self.n)) * copies) if copies > 1 else self

    def with_params(self, **changes: float) -> Design:
        return replace(self, params={**self.params, **changes})

    def with_columns(self, change: Callable[[Floats], Floats]) -> Design:
        """The same change made to the training rows' predictors and the test rows'."""
        X, X_test = change(self.X), None if self.X_test is None else change(self.X_test)
        same = X.shape[2] == len(self.predictors)
        names = self.predictors if same else predictor_names(X.shape[2])
        return replace(self, X=X, X_test=X_test, predictors=names)

    def with_outcome(self, change: Callable[[Floats], Floats]) -> Design:
        """The same change made to y and to the predictions that are scored against it."""
        predicted = None if self.predicted is None else change(self.predicted)
        return replace(self, y=change(self.y), predicted=predicted)
