"""Tidy data for any kind of subject. Probes make it awkward, one way at a time."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fitgate.core.design import Cov, Design
from fitgate.core.input_format import InputFormat
from fitgate.core.quantities import QUANTITIES
from fitgate.oracle.case import Case
from fitgate.oracle.tolerance import Tolerance
from fitgate.subjects.subject import Ability, Kind
from fitgate_base.arrays import Floats, predictor_names
from fitgate_generators.linear.predictors import whiten

WITHOUT_INFERENCE = ("coef", "r2", "rmse", "mae", "sse", "predictions")
"""What a perfect fit still has."""
CORE = (*WITHOUT_INFERENCE, "se", "sigma", "adj_r2", "f", "nobs", "df_resid")

_DIAGNOSTICS = ("vif", "breusch_pagan_p", "white_p", "jarque_bera_p", "durbin_watson")
_MOST_PREDICTORS_DIAGNOSED = 4
_NEW_ROWS = 5


@dataclass(frozen=True)
class CaseFactory:
    kind: Kind
    abilities: frozenset[Ability]
    tolerance: Tolerance
    rng: np.random.Generator

    def tidy(self, n: int = 20, p: int = 2, *, noise: float = 0.7, k: int = 3) -> Design:
        """Columns near mean 0 and SD 1, mildly correlated. A line has one, and a metric none."""
        rng, p = self.rng, p if self.kind in (Kind.OLS, Kind.KNN) else 1
        # Made orthogonal first, so that no seed and no small n gives a badly conditioned draw.
        *free, errors = whiten(rng.standard_normal((p + 1, 1, max(n, p + 2))))[:, 0, :n]
        X = np.transpose(free) + 0.3 * np.mean(free, axis=0)[:, None]
        X = X * rng.uniform(0.7, 1.3, p) + self.signed(0.3, 0.9, p)
        y = self.signed(0.5, 1, 1) + X @ self.signed(0.4, 1, p) / np.sqrt(p)
        if self.kind.is_metric:
            predicted = 0.9 * y + self.signed(0.1, 0.3, 1)
            return Design(
                np.empty((1, n, 0)), (y + noise * errors)[None], (), predicted=predicted[None]
            )
        new = X.mean(axis=0) + rng.standard_normal((_NEW_ROWS, p))
        design = Design(X[None], (y + noise * errors)[None], predictor_names(p), X_test=new[None])
        return replace(design, k=min(k, n)) if self.kind is Kind.KNN else design

    def signed(self, low: float, high: float, size: int) -> Floats:
        """Of either sign, and never near zero."""
        return np.asarray(self.rng.uniform(low, high, size) * self.rng.choice((-1, 1), size))

    def weighted(self, design: Design) -> Design:
        return replace(design, weights=self.rng.uniform(0.3, 4, design.y.shape))

    def variants(self, design: Design) -> list[Design]:
        """`design`, then the same under each option that the subject has."""
        found = [design]
        if Ability.WEIGHTS in self.abilities:
            found.append(self.weighted(design))
        if Ability.INTERCEPT in self.abilities:
            found.append(replace(design, intercept=False))
        return found

    def case(
        self, design: Design, names: tuple[str, ...] | None = None, **input_format: Any
    ) -> Case:
        judged = tuple(name for name in self._names(design) if names is None or name in names)
        return Case(
            design, judged or (self.kind.promise,), self.tolerance, InputFormat(**input_format)
        )

    def _names(self, design: Design) -> list[str]:
        if self.kind is not Kind.OLS:
            return [self.kind.promise]
        # Under weights, or with no intercept, libraries define the diagnostics in many ways.
        agreed = design.intercept and design.weights is None and design.cov is Cov.CLASSICAL
        p = len(design.predictors)
        agreed = agreed and p <= _MOST_PREDICTORS_DIAGNOSED and design.n > (p + 2) ** 2
        names = [name for name in QUANTITIES if not QUANTITIES[name].needs_test]
        names += [] if design.X_test is None else ["predictions"]
        return [name for name in names if agreed or name not in _DIAGNOSTICS]


def whole_numbers(design: Design, low: float, high: float) -> Design:
    """The same pattern, stretched over the whole numbers from `low` to `high`."""

    def stretched(values: Floats, *guides: Floats | None) -> Floats:
        seen = np.concatenate([guide for guide in guides if guide is not None], axis=1)
        least, most = seen.min(axis=1, keepdims=True), seen.max(axis=1, keepdims=True)
        return np.asarray(np.round(low + (high - low) * (values - least) / (most - least)))

    whole = design.with_outcome(lambda y: stretched(y, design.y, design.predicted))
    return whole.with_columns(lambda X: stretched(X, design.X, design.X_test))
