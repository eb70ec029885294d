"""The laws of a penalised fit."""

from dataclasses import replace

import numpy as np

from fitgate.core.design import Design
from fitgate.core.kind import Kind
from fitgate.exact import ExactLeastSquares
from fitgate.kinds.least_squares.laws import WEIGHTS_AS_REPEATS
from fitgate.oracle import laws
from fitgate.oracle.laws import Law, Trial, Values
from fitgate_base.arrays import Floats


def _no_penalty(kind: Kind, design: Design, amount: float) -> Trial:
    right = {"coef": ExactLeastSquares(design).value("coef")[0]}
    return Trial(design.with_params(alpha=0.0), lambda before, after: right)


def _penalty_falls(kind: Kind, design: Design, amount: float) -> Trial:
    share = design.params.get("l1_ratio", 0.0)

    def norm(slopes: Floats) -> float:
        return float(share * np.abs(slopes).sum() + (1 - share) * slopes @ slopes / 2)

    def expect(before: Values, after: Values) -> Values:
        """The new slopes, scaled down if need be until their norm is about the old one."""
        old, new = norm(before["coef"][1:]), norm(after["coef"][1:])
        factor = np.sqrt(old / new) if new > old else 1.0
        return {"coef": np.append(np.nan, factor * after["coef"][1:])}

    return Trial(design.with_params(alpha=amount * design.params["alpha"]), expect)


def _negated_y(kind: Kind, design: Design, amount: float) -> Trial:
    def expect(before: Values, after: Values) -> Values:
        return {name: value if name == "r2" else -value for name, value in before.items()}

    return Trial(replace(design, y=-design.y), expect)


_OF_BOTH = (
    laws.ROW_ORDER,
    laws.COLUMN_ORDER,
    replace(laws.SHIFT_X, amounts=(1, -1)),
    laws.SHIFT_Y,
    WEIGHTS_AS_REPEATS,
    Law("negated-y", "negating y negates the fit", _negated_y),
    Law("no-penalty", "an alpha of 0 gives least squares", _no_penalty, needs="alpha"),
    Law("norm-falls", "the penalised norm falls as alpha grows", _penalty_falls, (2, 10), "alpha"),
)
RIDGE_LAWS = (*_OF_BOTH, laws.SCALE_Y)
LASSO_LAWS = (*_OF_BOTH, laws.REPEATED_ROWS)
