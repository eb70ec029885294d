"""Tidy data for any kind of subject. Probes make it awkward, one way at a time."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fitgate.core.call import Ability, Data
from fitgate.core.design import Design
from fitgate.core.input_format import InputFormat
from fitgate.core.kind import Kind
from fitgate.oracle.case import Case
from fitgate.oracle.tolerance import Tolerance
from fitgate.subjects.subject import Subject
from fitgate_base.arrays import Floats, predictor_names
from fitgate_generators.linear.predictors import whiten

WITHOUT_INFERENCE = ("coef", "r2", "rmse", "mae", "sse", "predictions")
"""What a perfect fit still has."""
CORE = (*WITHOUT_INFERENCE, "se", "sigma", "adj_r2", "f", "nobs", "df_resid")

_NEW_ROWS = 5


@dataclass(frozen=True)
class CaseFactory:
    subject: Subject
    tolerance: Tolerance
    rng: np.random.Generator
    passes: Callable[[str], bool] = lambda prefix: False
    """Whether some probe's id begins with this text, and the subject passes all that do."""

    @property
    def kind(self) -> Kind:
        return self.subject.kind

    @property
    def abilities(self) -> frozenset[str]:
        return self.subject.free

    def tidy(
        self, n: int = 20, p: int = 2, *, noise: float = 0.7, variation: int | None = None
    ) -> Design:
        """Valid data for the kind. Each `variation` has other values of the kind's parameters."""
        params = self.subject.params
        if variation is not None:
            varied = (p for p in self.kind.call.params if p.values and p.name in self.abilities)
            params |= {each.name: each.values[variation % len(each.values)] for each in varied}
        design = replace(self.real_numbers(n, p, noise), params=params)
        return self.kind.domain.convert(design, self.rng)

    def real_numbers(self, n: int, p: int, noise: float) -> Design:
        """Columns near mean 0 and SD 1, mildly correlated: `p` of them if the kind takes that."""
        rng, data = self.rng, self.kind.call.data
        p = p if data is Data.MATRIX else 1
        # Made orthogonal first, so that no seed and no small n gives a badly conditioned draw.
        *free, errors = whiten(rng.standard_normal((p + 1, 1, max(n, p + 2))))[:, 0, :n]
        X = np.transpose(free) + 0.3 * np.mean(free, axis=0)[:, None]
        X = X * rng.uniform(0.7, 1.3, p) + self.signed(0.3, 0.9, p)
        y = self.signed(0.5, 1, 1) + X @ self.signed(0.4, 1, p) / np.sqrt(p)
        outcome, no_columns = (y + noise * errors)[None], np.empty((1, n, 0))
        if data is Data.SINGLE:
            return Design(no_columns, outcome, (), response="x")
        if data is Data.PREDICTIONS:
            predicted = 0.9 * y + self.signed(0.1, 0.3, 1)
            return Design(no_columns, outcome, (), predicted=predicted[None])
        new = X.mean(axis=0) + rng.standard_normal((_NEW_ROWS, p))
        return Design(X[None], outcome, predictor_names(p), X_test=new[None])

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

    def case(self, design: Design, names: tuple[str, ...] | None = None, **how: Any) -> Case:
        """`names` limits the quantities that are judged, and `how` sets the `InputFormat`."""
        own = self.subject.params
        pinned = {name: value for name, value in own.items() if name not in self.abilities}
        design = replace(design, params={**own, **design.params, **pinned})
        input_format = InputFormat(**how)
        if input_format.earlier:
            input_format = replace(input_format, earlier=self.case(input_format.earlier).design)
        judged = tuple(n for n in self.kind.probed_on(design) if names is None or n in names)
        return Case(self.kind, design, judged or (self.kind.main,), self.tolerance, input_format)


def whole_numbers(design: Design, low: float, high: float) -> Design:
    """The same pattern, stretched over the whole numbers from `low` to `high`."""

    def stretched(values: Floats, *guides: Floats | None) -> Floats:
        seen = np.concatenate([guide for guide in guides if guide is not None], axis=1)
        least, most = seen.min(axis=1, keepdims=True), seen.max(axis=1, keepdims=True)
        return np.asarray(np.round(low + (high - low) * (values - least) / (most - least)))

    whole = design.with_outcome(lambda y: stretched(y, design.y, design.predicted))
    return whole.with_columns(lambda X: stretched(X, design.X, design.X_test))


def with_first_column(design: Design, values: Floats) -> Design:
    """The rows in the order of their first column, and `values` in its place."""
    design = design.rows(np.argsort(design.X[0, :, 0]))
    old = design.X[0, :, 0]

    def replaced(X: Floats) -> Floats:
        X = X.copy()
        X[0, :, 0] = np.interp(X[0, :, 0], old, values)
        return X

    return design.with_columns(replaced)


def evenly_spaced(design: Design, start: float, step: float) -> Design:
    return with_first_column(design, start + step * np.arange(design.n))
