"""Valid data for a GLM, and how to draw some that has a finite estimate."""

from abc import ABC, abstractmethod
from dataclasses import replace
from itertools import count

import numpy as np
lazy from hypothesis import strategies as st
lazy from hypothesis.strategies import SearchStrategy

from fitgate.core.design import Design
from fitgate.core.kind import Domain, Kind
from fitgate.kinds.fits.experiments import orthogonal
from fitgate.regression.glm import Glm, Logistic, Poisson
from fitgate_base.arrays import Floats, predictor_names

_ROWS_PER_TERM = 12
_LARGEST_COEFFICIENT = 2.0


class Outcomes(Domain, ABC):
    solver: type[Glm]

    @abstractmethod
    def draw(self, linear: Floats, rng: np.random.Generator) -> Floats:
        """An outcome for each value of the linear predictor."""

    def objection(self, design: Design) -> str | None:
        family = self.solver.family
        return None if family.is_valid(design.y).all() else f"y must be {family.outcomes}"

    def convert(self, design: Design, rng: np.random.Generator) -> Design:
        """Too few rows would often be separated, so a short design is made longer."""
        if self.contains(design):
            return design
        if design.n < (fewest := _ROWS_PER_TERM * len(design.terms)):
            design = _with_new_rows(design, fewest + design.n % 7, rng)
        p = len(design.predictors)
        for attempt in count():
            effects = rng.uniform(0.4, 1, p + 1) * rng.choice((-1, 1), p + 1) / (1 + attempt / 10)
            centred = design.X - design.X.mean(axis=1, keepdims=True)
            drawn = self.redrawn(design, effects[0] + centred @ effects[1:] / np.sqrt(p or 1), rng)
            slopes = self.solver(drawn).value("coef")[0, 1:] * design.X[0].std(axis=0)
            if np.linalg.norm(slopes) < _LARGEST_COEFFICIENT:
                break
        return drawn

    def redrawn(self, design: Design, linear: Floats, rng: np.random.Generator) -> Design:
        """`design` with new outcomes, which are not separated."""
        while True:
            design = replace(design, y=self.draw(linear, rng))
            if not self.solver(design).errors:
                return design

    def examples(self) -> SearchStrategy[Design]:
        """For the laws. Columns are rounded to halves, so that an example is easy to read."""

        def example(p: int, seed: int) -> Design:
            rng = np.random.default_rng(seed)
            X = np.round(2 * rng.standard_normal((1, _ROWS_PER_TERM * (p + 1), p))) / 2
            blank = Design(X, np.full(X.shape[:2], -1.0), predictor_names(p), X_test=X[:, :2] + 1)
            return self.convert(blank, rng)

        return st.builds(example, st.integers(1, 3), st.integers(0, 1000))


class Binary(Outcomes):
    solver = Logistic

    def draw(self, linear: Floats, rng: np.random.Generator) -> Floats:
        return (rng.logistic(size=linear.shape) < linear).astype(float)


class Counts(Outcomes):
    solver = Poisson

    def draw(self, linear: Floats, rng: np.random.Generator) -> Floats:
        return np.asarray(rng.poisson(np.exp(linear)), float)


def outcomes_of(kind: Kind) -> Outcomes:
    assert isinstance(kind.domain, Outcomes)
    return kind.domain


def _with_new_rows(design: Design, n: int, rng: np.random.Generator) -> Design:
    """Mildly correlated columns with SDs near 1, and means near the old ones."""
    p = len(design.predictors)
    longer = replace(design, X=rng.standard_normal((1, n, p)), y=np.zeros((1, n)), X_test=None)
    free = orthogonal(longer).X
    mixed = (free + 0.3 * free.mean(axis=2, keepdims=True)) * rng.uniform(0.7, 1.1, p)
    return replace(longer, X=mixed + design.X.mean(axis=1, keepdims=True), X_test=design.X_test)
