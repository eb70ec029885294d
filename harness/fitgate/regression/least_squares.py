"""Every quantity of a least-squares fit to a block of replicates, computed when asked for."""

from collections.abc import Mapping
from contextvars import copy_context

import numpy as np

from fitgate.core.design import Design
from fitgate.core.quantities import QUANTITIES
from fitgate.regression import goodness, inference, residual_tests
from fitgate.regression.model import Model
from fitgate_base.arrays import Floats
from fitgate_base.errors import InputError, unknown

_FORMULAS = goodness.FORMULAS | inference.FORMULAS | residual_tests.FORMULAS

# NumPy keeps its error settings in a context variable. On a small fit, entering `errstate` for each
# quantity would take a tenth of the time.
with np.errstate(all="ignore"):
    _QUIET = copy_context()


class LeastSquares:
    """A replicate that has no answer is in `errors`, with the reason, and its values are NaN."""

    def __init__(self, design: Design, imposed: Mapping[str, Floats] | None = None) -> None:
        """With an `imposed` coef, the quantities describe it in place of our own solution.

        An imposed se and df_resid then go into t, p and the intervals.
        """
        self._model = _QUIET.copy().run(Model, design, may_reorder=imposed is None)
        if imposed is not None:
            self._impose(imposed)
        self._kept = design.kept
        self._size = design.size
        self.errors: Mapping[int, str] = self._model.errors
        self._values: dict[str, Floats] = {}

    @np.errstate(all="ignore")
    def _impose(self, imposed: Mapping[str, Floats]) -> None:
        self._model.impose(imposed["coef"])
        if "se" in imposed:
            self._model.impose_value(inference.standard_errors, imposed["se"])
        self._model.imposed_df = imposed.get("df_resid")

    def value(self, name: str) -> Floats:
        """(replicates,), (replicates, terms) or, for predictions, (replicates, m)."""
        if name not in self._values:
            if name not in _FORMULAS:
                raise InputError(unknown("quantity", name, QUANTITIES))
            values = _QUIET.copy().run(_FORMULAS[name], self._model)
            if self._model.partitioned and QUANTITIES[name].per_term:
                values = self._model.in_design_order(values)
            self._values[name] = self._per_replicate(values)
        return self._values[name]

    @property
    @np.errstate(all="ignore")
    def residuals(self) -> Floats:
        """y − ŷ, unweighted. Zero in a row that its replicate lacks, as is `fitted`."""
        return self._per_replicate(
            self._on_kept_rows(self._model.in_y_units(self._model.residuals))
        )

    @property
    @np.errstate(all="ignore")
    def fitted(self) -> Floats:
        return self._per_replicate(self._on_kept_rows(self._model.predict(self._model.design.X)))

    @np.errstate(all="ignore")
    def predict(self, X_new: Floats) -> Floats:
        """(replicates, m), for new rows given as (replicates or 1, m, p)."""
        return self._per_replicate(self._model.predict(X_new))

    def _on_kept_rows(self, values: Floats) -> Floats:
        return values if self._kept is None else np.where(self._kept, values, 0.0)

    def _per_replicate(self, values: Floats) -> Floats:
        if self.errors or len(values) != self._size:
            values = np.broadcast_to(values, (self._size, *values.shape[1:])).copy()
            values[list(self.errors)] = np.nan
        return values
