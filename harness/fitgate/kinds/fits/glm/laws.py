"""The laws of logistic and Poisson regression."""

from dataclasses import replace

import numpy as np

from fitgate.core.call import Ability
from fitgate.core.design import Design
from fitgate.core.kind import Kind
from fitgate.kinds.least_squares.laws import WEIGHTS_AS_REPEATS
from fitgate.oracle import laws
from fitgate.oracle.laws import Law, Trial, Values


def _swapped_classes(kind: Kind, design: Design, amount: float) -> Trial:
    def expect(before: Values, after: Values) -> Values:
        negated = {n: -v for n, v in before.items() if n in ("coef", "t")}
        complements = {n: 1 - v for n, v in before.items() if n == "predictions"}
        return {**before, **negated, **complements}

    return Trial(replace(design, y=1 - design.y), expect)


def _with_intercept_moved(design: Design, change: float) -> Trial:
    def expect(before: Values, after: Values) -> Values:
        return {"coef": np.append(before["coef"][0] + change, before["coef"][1:])}

    return Trial(design, expect)


def _scaled_counts(kind: Kind, design: Design, amount: float) -> Trial:
    return _with_intercept_moved(replace(design, y=amount * design.y), np.log(amount))


def _constant_offset(kind: Kind, design: Design, amount: float) -> Trial:
    after = replace(design, offset=np.full(design.y.shape, float(amount)), X_test=None)
    return _with_intercept_moved(after, -amount)


_OF_BOTH = (
    laws.ROW_ORDER,
    laws.COLUMN_ORDER,
    # Larger changes would take the data out of the range where any solver converges quickly.
    replace(laws.SHIFT_X, amounts=(1, -1)),
    replace(laws.SCALE_X, amounts=(2, 0.5)),
    laws.REPEATED_ROWS,
    WEIGHTS_AS_REPEATS,
    Law(
        "constant-offset",
        "a constant offset moves only the intercept",
        _constant_offset,
        (1, -0.5),
        Ability.OFFSET,
    ),
)
LOGISTIC_LAWS = (
    *_OF_BOTH,
    Law("swapped-classes", "swapping the classes negates the coefficients", _swapped_classes),
)
POISSON_LAWS = (
    *_OF_BOTH,
    Law("scaled-counts", "scaling the counts moves only the intercept", _scaled_counts, (2, 3)),
)
