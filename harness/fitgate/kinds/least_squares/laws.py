"""The laws of a least-squares fit."""

from dataclasses import replace

import numpy as np

from fitgate.core.call import Ability
from fitgate.core.design import Design
from fitgate.core.kind import Kind
from fitgate.oracle import laws
from fitgate.oracle.laws import Law, Trial, Values


def _weights_as_repeats(kind: Kind, design: Design, amount: float) -> Trial:
    counts = 1 + np.arange(design.n) % int(amount)

    def expect(before: Values, after: Values) -> Values:
        return {
            name: before[name] for name in ("coef", "predictions", "r2", "sse") if name in before
        }

    repeated = design.rows(np.repeat(np.arange(design.n), counts))
    return Trial(replace(design, weights=counts[None].astype(float)), expect, before=repeated)


def _noiseless_line(kind: Kind, design: Design, amount: float) -> Trial:
    slopes = amount * np.arange(1, len(design.predictors) + 1)
    right = {"coef": np.append(1.0, slopes), "r2": np.array(1.0)}
    if design.X_test is not None:
        right["predictions"] = 1 + design.X_test[0] @ slopes
    return Trial(replace(design, y=1 + design.X @ slopes), lambda before, after: right)


def _orthogonal_residuals(kind: Kind, design: Design, amount: float) -> Trial:
    def expect(before: Values, after: Values) -> Values:
        if "coef" not in after:
            return {}
        # Each coefficient, moved by as much of the residuals as lies along its own column.
        columns = np.insert(design.X[0], 0, 1.0, axis=1)
        residuals = design.y[0] - columns @ after["coef"]
        return {"coef": after["coef"] + residuals @ columns / (columns**2).sum(axis=0)}

    return Trial(design, expect)


def _added_column(kind: Kind, design: Design, amount: float) -> Trial:
    def expect(before: Values, after: Values) -> Values:
        return {"r2": np.maximum(before["r2"], after["r2"])} if "r2" in before else {}

    return Trial(
        design, expect, before=design.with_columns(lambda X: X[:, :, : X.shape[2] - 1 or 1])
    )


LINE_LAWS = (
    laws.ROW_ORDER,
    laws.SHIFT_X,
    laws.SHIFT_Y,
    laws.SCALE_X,
    laws.SCALE_Y,
    laws.REPEATED_ROWS,
    Law("noiseless-line", "a line is recovered exactly", _noiseless_line, (1, -2, 0.5)),
    Law("orthogonal-residuals", "residuals are orthogonal to X", _orthogonal_residuals),
)
WEIGHTS_AS_REPEATS = Law(
    "weights-as-repeats",
    "a weight of w counts as w copies of the row",
    _weights_as_repeats,
    (2, 3),
    Ability.WEIGHTS,
)
OLS_LAWS = (
    LINE_LAWS[0],
    laws.COLUMN_ORDER,
    *LINE_LAWS[1:],
    Law("added-column", "R² never falls when a column is added", _added_column, derived=("r2",)),
    WEIGHTS_AS_REPEATS,
)
