"""Exact least squares on a block of replicates."""

from copy import copy
from functools import cached_property

import numpy as np

from fitgate.core.design import Design
from fitgate.core.quantities import QUANTITIES
from fitgate.exact.conventions import Conventions
from fitgate.exact.fit import Fit, Shared
from fitgate.exact.limits import Workload
from fitgate.exact.system import System
from fitgate_base.arrays import Flags, Floats, Ints
from fitgate_base.errors import InputError, unknown

_AS_IN_R = Conventions()


class ExactLeastSquares:
    """The right answers for a design, each computed when first asked for.

    Coefficients, sums of squares, R² and predictions are those of the data as stored, rounded
    once. The rest have 13 digits or more. Work past `beyond_limit` raises InputError.

    With `shortcuts`, a fit of many columns is first tried in floats with a bound on its error.
    Where that proves 13 digits it stands, and then a last digit may differ from the exact one.
    """

    def __init__(
        self, design: Design, conventions: Conventions = _AS_IN_R, *, shortcuts: bool = True
    ) -> None:
        self.design = design
        self._systems = [System(design.replicate(index), shortcuts) for index in range(design.size)]
        self._shared = [Shared(system) for system in self._systems]
        self._workload = Workload(design, self._systems)
        self._set_conventions(conventions)

    def _set_conventions(self, conventions: Conventions) -> None:
        self.conventions = conventions
        self._fits = [Fit(shared, conventions) for shared in self._shared]
        self._values: dict[str, Floats] = {}

    def with_conventions(self, conventions: Conventions) -> ExactLeastSquares:
        """The same fit under other conventions. Nothing is solved again."""
        other = copy(self)
        other._set_conventions(conventions)
        return other

    @cached_property
    def errors(self) -> dict[int, str]:
        """Why a replicate has no single answer. Its values are NaN."""
        self._require_within_limit("coef")
        return {index: system.error for index, system in enumerate(self._systems) if system.error}

    @cached_property
    def rank(self) -> Ints:
        """Of the terms, over the rows that have weight. 0 for data that is not finite."""
        self._require_within_limit("coef")
        ranks = [system.rank if system.finite else 0 for system in self._systems]
        return np.array(ranks, dtype=np.intp)

    def value(self, name: str) -> Floats:
        """One of QUANTITIES: (replicates,), (replicates, terms) or (replicates, new rows)."""
        if name not in self._values:
            values = np.full((self.design.size, *self._shape(name)), np.nan)
            self._require_within_limit(name)
            for index, fit in enumerate(self._fits):
                if index in self.errors:
                    continue
                value = getattr(fit, name)()
                if name == "predictions":
                    value = _with_gaps(value, self.design.test_kept, index)
                values[index] = value
            self._values[name] = values
        return self._values[name]

    @cached_property
    def fitted(self) -> Floats:
        """The projection of y, which is defined even where the columns are dependent.

        Like `residuals`, it is zero in a row that its replicate lacks.
        """
        return self._project(minus_outcome=False)

    @cached_property
    def residuals(self) -> Floats:
        """y − fitted, unweighted, rounded once."""
        return 0.0 - self._project(minus_outcome=True)

    def predict(self, X_new: Floats) -> Floats:
        """(replicates, m) from (replicates or 1, m, p)."""
        self._require_within_limit("predictions", X_new.shape[1])
        rows = np.broadcast_to(X_new, (self.design.size, *X_new.shape[1:]))
        predictions = np.full(rows.shape[:2], np.nan)
        for index, system in enumerate(self._systems):
            if index not in self.errors:
                predictions[index] = system.predict(rows[index])
        return predictions

    def _project(self, minus_outcome: bool) -> Floats:
        self._require_within_limit("predictions", self.design.n)
        values = np.full(self.design.y.shape, np.nan)
        for index, system in enumerate(self._systems):
            if system.finite:
                X, y = system.design.X[0], system.design.y[0]
                found = system.predict(X, y if minus_outcome else None)
                values[index] = _with_gaps(found, self.design.kept, index)
        return values

    def _shape(self, name: str) -> tuple[int, ...]:
        if name not in QUANTITIES:
            raise InputError(unknown("quantity", name, QUANTITIES))
        if QUANTITIES[name].per_term:
            return (len(self.design.terms),)
        if not QUANTITIES[name].needs_test:
            return ()
        if self.design.X_test is None or (name != "predictions" and self.design.y_test is None):
            raise InputError(f"{name} needs a test set")
        return self.design.X_test.shape[1:2] if name == "predictions" else ()

    def _require_within_limit(self, name: str, new_rows: int | None = None) -> None:
        if reason := self._workload.refusal(name, new_rows):
            raise InputError(reason)


def _with_gaps(values: Floats, kept: Flags | None, index: int) -> Floats:
    """One replicate's values in the block's rows, with zero where the replicate lacks a row."""
    if kept is None:
        return values
    spread = np.zeros(kept.shape[1])
    spread[kept[index % len(kept)]] = values
    return spread
