"""A metric's data with several outputs.

The first output is in `y` and `predicted` as usual. Each further one is a pair of columns of `X`,
which a metric has no other use for, so that choosing rows and saving data need no special case.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fitgate.core.call import Call, Data, Param
from fitgate.core.design import Design

OUTPUTS = Param("outputs", 1, low=1, high=20, whole=True)


def with_output_count(call: Call) -> Call:
    """The call with the parameter `outputs`, if it is a metric's and has none of its own."""
    if call.data is not Data.PREDICTIONS or OUTPUTS.name in call.spellings:
        return call
    return replace(call, params=(*call.params, OUTPUTS))


def joined(outputs: Sequence[Design]) -> Design:
    """One design from two or more of one length. It has the weights of the first."""
    first, *others = outputs
    columns = [each.arrays[role] for each in others for role in ("y", "predicted")]
    names = (f"{role}{j + 2}" for j in range(len(others)) for role in ("y", "predicted"))
    design = replace(first, X=np.stack(columns, axis=2), predictors=tuple(names))
    return design.with_params(outputs=len(outputs))


def separate(design: Design) -> list[Design]:
    """A design of one output for each."""
    params = {name: value for name, value in design.params.items() if name != OUTPUTS.name}
    X, first = design.X, replace(design, X=design.X[:, :, :0], predictors=(), params=params)
    pairs = range(0, X.shape[2], 2)
    return [first, *(replace(first, y=X[:, :, j], predicted=X[:, :, j + 1]) for j in pairs)]


def as_given(design: Design) -> Design:
    """With the arrays that a subject gets: a column for each output, if there are several."""
    if OUTPUTS.name not in design.params or design.predicted is None or not design.predictors:
        return design
    outputs = separate(design)
    y, predicted = (np.stack([o.arrays[role] for o in outputs], 2) for role in ("y", "predicted"))
    return replace(outputs[0], y=y, predicted=predicted)
