"""What ridge and the GLMs share: a fitted linear predictor, and quantities found when asked for."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from fitgate.core.design import Design
from fitgate.regression.metrics import score
from fitgate.regression.moments import combine, inner
from fitgate.regression.problem import Batch
from fitgate_base.arrays import Floats, Ints
from fitgate_base.errors import InputError, unknown


@dataclass(eq=False)
class Predictor(Batch):
    """level + (x − shift)·slopes. Measuring x from near the data keeps digits far from zero."""

    shift: Floats
    level: Floats
    slopes: Floats

    @classmethod
    def of(cls, coef: Floats, intercept: bool) -> Predictor:
        slopes = coef[:, int(intercept) :]
        return cls(np.zeros(slopes.shape), coef[:, 0] if intercept else np.zeros(len(coef)), slopes)

    def at(self, X: Floats) -> Floats:
        """(replicates, m), for rows given as (replicates or 1, m, p)."""
        return combine(self.slopes, X.mT - self.shift[:, :, None]) + self.level[:, None]

    def coef(self, intercept: bool) -> Floats:
        if not intercept:
            return self.slopes
        return np.column_stack((self.level - inner(self.shift, self.slopes), self.slopes))


def weighted_design(design: Design) -> Design:
    """Rows that a replicate lacks get weight zero, and all rows of weight zero are blanked."""
    weights = design.weights
    if design.kept is not None:
        weights = np.where(design.kept, 1.0 if weights is None else weights, 0.0)
    if weights is None or weights.all():
        return replace(design, kept=None)
    return replace(
        design,
        kept=None,
        weights=weights,
        X=np.where(weights[:, :, None] != 0, design.X, 0.0),
        y=np.where(weights != 0, design.y, 0.0),
        offset=None if design.offset is None else np.where(weights != 0, design.offset, 0.0),
    )


def replicates(design: Design, which: Ints) -> Design:
    return replace(design, **{name: a[which] for name, a in design.arrays.items() if len(a) > 1})


class BlockFit:
    """A replicate that has no answer is in `errors`, with the reason, and its values are NaN.

    Each of `names` is worked out by the method of that name with a leading underscore.
    """

    names: ClassVar[tuple[str, ...]] = (
        *("coef", "nobs", "predictions", "test_r2", "test_rmse", "test_mae"),
    )

    def __init__(self, design: Design, predictor: Predictor, errors: Mapping[int, str]) -> None:
        self.design = design
        self.predictor = predictor
        self.errors = errors
        self._values: dict[str, Floats] = {}

    @np.errstate(all="ignore")
    def value(self, name: str) -> Floats:
        """(replicates,), (replicates, terms) or, for predictions, (replicates, m)."""
        if name not in self._values:
            if name not in self.names:
                raise InputError(unknown("quantity", name, self.names))
            values = getattr(self, f"_{name}")()
            if self.errors or len(values) != self.design.size:
                values = np.broadcast_to(values, (self.design.size, *values.shape[1:])).copy()
                values[list(self.errors)] = np.nan
            self._values[name] = values
        return self._values[name]

    def _mean(self, linear: Floats) -> Floats:
        return linear

    def _sum_over_rows(self, values: Floats) -> Floats:
        weights = self.design.weights
        return np.asarray(values.sum(axis=1) if weights is None else np.vecdot(values, weights))

    def _coef(self) -> Floats:
        return self.predictor.coef(self.design.intercept)

    def _nobs(self) -> Floats:
        if self.design.weights is None:
            return np.array([float(self.design.n)])
        return np.asarray(np.count_nonzero(self.design.weights, axis=1), float)

    def _predictions(self) -> Floats:
        if self.design.X_test is None:
            raise InputError("there are no test rows to predict")
        means, kept = self._mean(self.predictor.at(self.design.X_test)), self.design.test_kept
        return means if kept is None else np.where(kept, means, np.nan)

    def _test_r2(self) -> Floats:
        return self._test_score("r2")

    def _test_rmse(self) -> Floats:
        return self._test_score("rmse")

    def _test_mae(self) -> Floats:
        return self._test_score("mae")

    def _test_score(self, metric: str) -> Floats:
        if self.design.y_test is None:
            raise InputError(f"test_{metric} needs a test set")
        kept = self.design.test_kept
        counted = None if kept is None else kept.astype(float)
        return score(metric, self.design.y_test, self.value("predictions"), counted)
