"""The result of one fit, whether home-grown or exact."""

import html
import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
lazy import pandas as pd

from fitgate.core.design import Cov, Design
from fitgate.core.quantities import QUANTITIES, Quantity, Unit
from fitgate.fitting.dominant_rows import RESIDUAL_TESTS, exact_if_dominated
from fitgate.fitting.summary import summarise
from fitgate.regression.inputs import new_rows
from fitgate_base.arrays import Floats
from fitgate_base.errors import InputError


class Solution(Protocol):
    """A solved block. Arrays lead with the replicate axis."""

    @property
    def errors(self) -> Mapping[int, str]: ...
    @property
    def residuals(self) -> Floats: ...
    @property
    def fitted(self) -> Floats: ...
    def value(self, name: str, /) -> Floats: ...
    def predict(self, X_new: Floats, /) -> Floats: ...


class Fit:
    """A fitted linear model, as `ols`, `exact_ols` and `fit` return it.

    Each quantity is an attribute, computed when first read. `coef`, `se`, `t`, `p`, `ci_low`,
    `ci_high` and `vif` are arrays in the order of `terms`. `r2`, `rmse` and the rest are numbers.

    >>> import fitgate
    >>> line = fitgate.ols([1, 2, 3, 4, 5], [1, 3, 2, 5, 4])
    >>> line.terms, round(line.r2, 6), line.predict([6]).round(6)
    (('Intercept', 'x'), 0.64, array([5.4]))
    """

    def __init__(
        self,
        design: Design,
        solution: Solution,
        *,
        formula: str | None = None,
        dropped: int = 0,
        encode: Callable[[Any], Floats] | None = None,
        is_exact: bool = False,
    ) -> None:
        if solution.errors:
            raise InputError(solution.errors[0])
        self.formula = formula
        self.dropped = dropped
        """How many rows were left out for missing values."""
        self._design = design
        self._solution = solution
        self._encode = encode
        self._is_exact = is_exact
        # This is settled now, since the caller may change a large array before reading the errors.
        self._for_robust_errors = None if design.cov is Cov.CLASSICAL else self._exact

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    @cached_property
    def _exact(self) -> Solution | None:
        """For the quantities that floats lose on this data, if there are any."""
        return None if self._is_exact else exact_if_dominated(self._design)

    def _has(self, name: str) -> bool:
        needed = self._design.X_test if name == "predictions" else self._design.y_test
        return needed is not None or not QUANTITIES[name].needs_test

    @property
    def terms(self) -> tuple[str, ...]:
        """The name of each coefficient, with `Intercept` first."""
        return self._design.terms

    @property
    def residuals(self) -> Floats:
        """y − ŷ, unweighted."""
        return np.array(self._solution.residuals[0])

    @property
    def fitted(self) -> Floats:
        """ŷ for each row that was used."""
        return np.array(self._solution.fitted[0])

    @property
    def resid_quartiles(self) -> Floats:
        """The least, the quartiles and the greatest of √w·e, as R prints them."""
        residuals = self.residuals
        with np.errstate(all="ignore"):
            if self._design.weights is not None:
                weights = self._design.weights[0]
                residuals = (np.sqrt(weights) * residuals)[weights > 0]
            return np.quantile(residuals, [0, 0.25, 0.5, 0.75, 1])

    def predict(self, new: Any) -> Floats:
        """One prediction for each new row; NaN for a row with a missing value."""
        if self._encode is None:
            rows = new_rows(new, "the new data", self._design.predictors)
        else:
            rows = self._encode(new)
        complete = np.isfinite(rows).all(axis=1)
        result = np.full(len(rows), np.nan)
        if complete.any():
            result[complete] = self._solution.predict(rows[None, complete])[0]
        return result

    def to_frame(self) -> pd.DataFrame:
        """The coefficient table, one row for each term."""
        columns = {name: getattr(self, name) for name, q in QUANTITIES.items() if q.per_term}
        return pd.DataFrame(columns, index=pd.Index(self.terms, name="term"))

    def to_dict(self) -> dict[str, Any]:
        """Every quantity as strict JSON: lists in the order of `terms`, None where not finite."""
        names = [*filter(self._has, QUANTITIES), "resid_quartiles", "dropped"]
        return {"terms": list(self.terms)} | {name: _plain(getattr(self, name)) for name in names}

    def summary(self) -> str:
        """The regression table and the residual tests, as text."""
        return _Text(summarise(self, self._design))

    def __repr__(self) -> str:
        shown = [f"{term!r}: {coef:.6g}" for term, coef in zip(self.terms, self.coef, strict=True)]
        coef = ", ".join(shown if len(shown) <= 8 else [*shown[:7], "…"])
        return f"Fit(coef={{{coef}}}, r2={self.r2:.6g}, rmse={self.rmse:.6g}, nobs={self.nobs})"

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self.summary())}</pre>"


def _attribute(quantity: Quantity) -> property:
    name, scalar = quantity.name, int if quantity.unit is Unit.COUNT else float
    is_test = name in RESIDUAL_TESTS

    def read(fit: Fit) -> Any:
        if quantity.needs_test and not fit._has(name):
            raise AttributeError(f"{name} needs a test set, and this fit has none")
        value = fit._solution.value(name)[0]
        if exact := fit._exact if is_test else quantity.inferential and fit._for_robust_errors:
            # It declines what would take too long.
            with suppress(InputError):
                value = exact.value(name)[0]
        return value.copy() if value.ndim else scalar(value)

    return property(read, doc=quantity.meaning)


for _quantity in QUANTITIES.values():
    setattr(Fit, _quantity.name, _attribute(_quantity))


class _Text(str):
    """Shows its lines, not their escapes, at a prompt."""

    def __repr__(self) -> str:
        return str(self)


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return [_plain(item) for item in value.tolist()]
    return value if math.isfinite(value) else None
