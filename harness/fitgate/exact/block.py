"""What the referees of penalised and generalised linear fits share: a block, one fit at a time."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import ClassVar

import numpy as np
from flint import arb, arb_mat, ctx

from fitgate.core.design import Design
from fitgate.exact.gram import balls, counted_rows, with_ones
from fitgate.exact.metrics import score
from fitgate_base.arrays import Flags, Floats
from fitgate_base.errors import InputError, unknown

PRECISION = 256
"""Bits of ball arithmetic."""

_PER_TERM = ("coef", "se", "t", "p", "ci_low", "ci_high")
_ON_NEW_ROWS = ("predictions", "test_r2", "test_rmse", "test_mae")


class NoAnswerError(Exception):
    """One replicate has no single right answer. The message says why."""


class OneFit(ABC):
    """A solved replicate. Each quantity is a method of the same name."""

    design: Design
    coefficients: arb_mat
    """A column, intercept first."""

    @abstractmethod
    def mean(self, linear: arb) -> arb:
        """The prediction for a value of the linear predictor."""

    def coef(self) -> list[arb]:
        return self.coefficients.entries()

    def nobs(self) -> int:
        return self.design.n

    def predictions(self) -> list[arb]:
        assert self.design.X_test is not None
        return self.predict(self.design.X_test[0])

    def predict(self, X: Floats) -> list[arb]:
        linear = balls(with_ones(X, self.design.intercept)) * self.coefficients
        return [self.mean(value) for value in linear.entries()]

    def test_r2(self) -> Floats:
        return self._test_score("r2")

    def test_rmse(self) -> Floats:
        return self._test_score("rmse")

    def test_mae(self) -> Floats:
        return self._test_score("mae")

    def _test_score(self, metric: str) -> Floats:
        assert self.design.y_test is not None
        return score(metric, self.design.y_test[0], np.array(self.predictions(), dtype=float))


class ExactBlock[Fit: OneFit](ABC):
    """The right answers for a design, each worked out when first asked for."""

    names: ClassVar[tuple[str, ...]] = ("coef", "nobs", *_ON_NEW_ROWS)

    def __init__(self, design: Design) -> None:
        self.design = design
        self._values: dict[str, Floats] = {}

    @abstractmethod
    def _fit(self, design: Design) -> Fit:
        """Solve one replicate, whose values are finite and whose weights are above zero."""

    @cached_property
    def errors(self) -> dict[int, str]:
        """Why a replicate has no single answer. Its values are NaN."""
        return {index: fit for index, fit in enumerate(self._fits) if isinstance(fit, str)}

    def value(self, name: str) -> Floats:
        """One of `names`: (replicates,), (replicates, terms) or (replicates, new rows)."""
        if name not in self._values:
            values = np.full((self.design.size, *self._shape(name)), np.nan)
            with ctx.workprec(PRECISION):
                for index, fit in enumerate(self._fits):
                    if not isinstance(fit, str):
                        values[self._place(name, index)] = np.array(
                            getattr(fit, name)(), dtype=float
                        )
            self._values[name] = values
        return self._values[name]

    def _place(self, name: str, index: int) -> int | tuple[int, Flags]:
        """A replicate has no prediction for a test row that it lacks."""
        kept = self.design.test_kept
        if name != "predictions" or kept is None:
            return index
        return index, kept[index if len(kept) > 1 else 0]

    @cached_property
    def _fits(self) -> list[Fit | str]:
        with ctx.workprec(PRECISION):
            return [self._attempt(self.design.replicate(i)) for i in range(self.design.size)]

    def _attempt(self, replicate: Design) -> Fit | str:
        design = counted_rows(replicate)
        used = (design.X, design.y, design.weights, design.offset)
        if not all(np.isfinite(array).all() for array in used if array is not None):
            return "the data has a missing or infinite value"
        if not design.n:
            return "no row has any weight"
        try:
            return self._fit(design)
        except NoAnswerError as error:
            return str(error)

    def _shape(self, name: str) -> tuple[int, ...]:
        design = self.design
        if name not in self.names:
            raise InputError(unknown("quantity", name, self.names))
        if name not in _ON_NEW_ROWS:
            return (len(design.terms),) if name in _PER_TERM else ()
        if design.X_test is None or (name != "predictions" and design.y_test is None):
            raise InputError(f"{name} needs a test set")
        return design.X_test.shape[1:2] if name == "predictions" else ()
