"""Relations in which the wrong value is the right answer to slightly different data."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from fitgate.core.call import Data, Param, Returns
from fitgate.core.design import Cov, Design
from fitgate.core.kind import Kind
from fitgate.oracle import causes
from fitgate.oracle.causes import UNKNOWN, Cause
from fitgate.oracle.relations.sample import Part, Relation, Sample
from fitgate_base.arrays import Floats
from fitgate_base.errors import InputError

Change = Callable[[Design], Design]
Changes = Iterator[tuple[str, Change, Cause]]
_OfArray = Callable[[Floats], Any]

_MOST_ROWS_PAIRED = 300
_OF_VALUES: Mapping[str, _OfArray] = {
    "centred": lambda v: v - v.mean(axis=1, keepdims=True),
    "standardised": lambda v: (v - v.mean(axis=1, keepdims=True)) / v.std(axis=1, keepdims=True),
    "scaled to run from 0 to 1": lambda v: (
        (v - v.min(axis=1, keepdims=True)) / np.ptp(v, axis=1, keepdims=True)
    ),
    "divided by the SD": lambda v: v / v.std(axis=1, keepdims=True),
    "held between the 5th and 95th percentiles": lambda v: np.clip(
        v, *np.percentile(v, [5, 95], axis=1, keepdims=True)
    ),
    "held between the 1st and 99th percentiles": lambda v: np.clip(
        v, *np.percentile(v, [1, 99], axis=1, keepdims=True)
    ),
    "negated": np.negative,
    "unsigned": np.abs,
    "squared": np.square,
    "raised to 0 where negative": lambda v: np.maximum(v, 0),
    "held between 0 and 1": lambda v: np.clip(v, 0, 1),
    "rounded to whole numbers": np.round,
    "cut to whole numbers": np.trunc,
    "sorted": lambda v: np.sort(v, axis=1),
    "in reverse order": lambda v: v[:, ::-1],
    "one row late": lambda v: np.roll(v, 1, axis=1),
    "one row early": lambda v: np.roll(v, -1, axis=1),
    "replaced by ranks": lambda v: np.argsort(np.argsort(v, axis=1), axis=1) + 1.0,
    "replaced by row numbers": lambda v: np.ones_like(v).cumsum(axis=1) - 1,
}
_OF_WEIGHTS: Mapping[str, _OfArray] = {
    "ignored": np.ones_like,
    "squared": np.square,
    "replaced by their roots": np.sqrt,
    "inverted": np.reciprocal,
    "scaled to add up to 1": lambda w: w / w.sum(),
    "scaled to a mean of 1": lambda w: w / w.mean(),
    "cut to whole numbers": np.trunc,
    "in reverse order": lambda w: w[:, ::-1],
}
_ROWS = {
    "without the first row": slice(1, None),
    "without the last row": slice(-1),
    "without the first and last rows": slice(1, -1),
    "for every other row": slice(None, None, 2),
}
_OF_A_NUMBER: Mapping[str, Callable[[float, int], float]] = {
    "{} + 1": lambda value, n: value + 1,
    "{} − 1": lambda value, n: value - 1,
    "2 × {}": lambda value, n: 2 * value,
    "{} / 2": lambda value, n: value / 2,
    "{} × n": lambda value, n: value * n,
    "{} / n": lambda value, n: value / n,
    "{}²": lambda value, n: value**2,
    "√{}": lambda value, n: abs(value) ** 0.5,
    "1 − {}": lambda value, n: 1 - value,
    "1 / {}": lambda value, n: 1 / value if value else 0,
}


def right_for_other_data(samples: Sequence[Sample], part: Part) -> Iterator[Relation]:
    kind, design = samples[0].referee.kind, samples[0].design
    for family in (_options, _params, _rows, _arrays, _columns):
        for words, change, cause in family(kind, design):
            gives = partial(_right_answer, words, change)
            yield Relation(part, f"is the right answer {words}", gives, cause)


def _right_answer(words: str, change: Change, sample: Sample) -> Floats:
    """An empty array if the changed data has no answer."""
    if words not in sample.on_other_data:
        try:
            answer = _solve(sample, change(sample.design))
        except InputError, ValueError, ArithmeticError:
            # A parameter has left its range, or a user's definition refuses the data.
            answer = np.empty(0)
        sample.on_other_data[words] = answer
    return sample.on_other_data[words]


def _solve(sample: Sample, design: Design) -> Floats:
    finite = all(np.isfinite(array).all() for array in design.arrays.values())
    counted = design.rows_counted >= len(design.terms)
    if not (finite and counted and sample.referee.kind.domain.contains(design)):
        return np.empty(0)
    referee = sample.referee.on(design)
    if referee.too_costly(sample.name) or referee.errors:
        return np.empty(0)
    values = referee.right(sample.name).ravel()
    if not sample.quantity.per_term or len(design.terms) == len(sample.design.terms):
        return values
    by_term = dict(zip(design.terms, values, strict=True))
    return np.array([by_term.get(term, 0.0) for term in sample.design.terms])


def _options(kind: Kind, design: Design) -> Changes:
    if design.weights is not None:
        for words, change in _OF_WEIGHTS.items():
            yield f"with the weights {words}", partial(_with, ("weights",), change), causes.WEIGHTS
        for words, power in (("weight", 1), ("weight's root", 0.5)):
            yield (
                f"with each y times its {words}, and no weights",
                partial(_weights_in_y, power),
                causes.WEIGHTS,
            )
    if design.offset is not None:
        yield "without the offset", partial(replace, offset=None), UNKNOWN
    if kind.call.returns is not Returns.VALUE:
        words = "without an intercept" if design.intercept else "with an intercept"
        yield words, partial(replace, intercept=not design.intercept), causes.INTERCEPT
    if Cov.CLASSICAL is not design.cov or "cov" in kind.call.options:
        for cov in (Cov.CLASSICAL, Cov.HC0, Cov.HC1, Cov.HC2, Cov.HC3):
            yield f"with {cov} errors", partial(replace, cov=cov, groups=None, lags=None), UNKNOWN
    if lags := design.lags:
        yield "with one lag fewer", partial(replace, lags=lags - 1), UNKNOWN
        yield "with one lag more", partial(replace, lags=lags + 1), UNKNOWN


def _params(kind: Kind, design: Design) -> Changes:
    for param in (each for each in kind.call.params if each.name in design.params):
        for form, change in _OF_A_NUMBER.items():
            words = f"with {form.format(param.name)} in place of {param.name}"
            yield words, partial(_with_param, param, change), UNKNOWN
        for value in dict.fromkeys((param.default, 0, *param.values)):
            fixed = partial(_with_param, param, partial(_fixed, value))
            yield f"for {param.name} = {value:g}", fixed, UNKNOWN


def _rows(kind: Kind, design: Design) -> Changes:
    for words, chosen in _ROWS.items():
        yield words, partial(Design.rows, chosen=chosen), causes.DROPPED_ROWS
    yield "for the first half of the rows", lambda d: d.rows(slice(d.n // 2)), causes.DROPPED_ROWS
    yield "with the first row counted twice", lambda d: d.rows([0, *range(d.n)]), UNKNOWN
    yield "with the last row counted twice", lambda d: d.rows([*range(d.n), -1]), UNKNOWN
    yield "with every row counted twice", lambda d: d.rows([*range(d.n)] * 2), UNKNOWN
    yield "with a row of zeros added", _with_a_row_of_zeros, UNKNOWN


def _arrays(kind: Kind, design: Design) -> Changes:
    arrays: dict[str, tuple[str, ...]] = {design.response: ("y",)}
    if design.predicted is not None:
        arrays |= {"the predictions": ("predicted",), "both inputs": ("y", "predicted")}
    elif design.predictors:
        arrays |= {"x": ("X",), "x and y": ("X", "y")}
    if design.X_test is not None and kind.main == "predictions":
        arrays |= {"the new rows": ("X_test",)}
    for words, change in _OF_VALUES.items():
        for called, names in arrays.items():
            yield f"with {called} {words}", partial(_with, names, change), UNKNOWN
    if design.predicted is not None:
        yield "with every y paired with every prediction", _all_pairs, causes.BROADCASTING
    if design.predicted is not None or kind.call.data is Data.PAIR:
        yield "with the two inputs swapped", _swapped, causes.SWAPPED_ARGUMENTS
        for step, words in ((1, "next"), (-1, "previous")):
            yield f"with each y paired with the {words} row", partial(_misaligned, step), UNKNOWN


def _columns(kind: Kind, design: Design) -> Changes:
    if len(design.predictors) > 1:
        kept = {"without the last": slice(-1), "without the first": slice(1, None)}
        for words, chosen in {**kept, "for only the first": slice(1)}.items():
            yield f"{words} predictor", partial(_with_columns, chosen), UNKNOWN
        yield "with X read in the wrong memory order", _in_column_order, UNKNOWN


def _with(names: tuple[str, ...], change: _OfArray, design: Design) -> Design:
    return replace(design, **{name: change(getattr(design, name)) for name in names})


def _weights_in_y(power: float, design: Design) -> Design:
    return replace(design, y=(design.y.T * design.arrays["weights"].T ** power).T, weights=None)


def _with_param(param: Param, change: Callable[[float, int], float], design: Design) -> Design:
    value = param.checked(change(design.params[param.name], design.n))
    return design.with_params(**{param.name: value})


def _fixed(value: float, old: float, n: int) -> float:
    return value


def _with_a_row_of_zeros(design: Design) -> Design:
    longer, kept = design.rows([*range(design.n), 0]), np.arange(design.n + 1) < design.n
    return replace(
        longer.with_outcome(lambda y: (y.swapaxes(1, -1) * kept).swapaxes(1, -1)),
        X=longer.X * kept[:, None],
    )


def _swapped(design: Design) -> Design:
    if design.predicted is not None:
        return replace(design, y=design.predicted, predicted=design.y)
    return replace(design, X=design.y[:, :, None], y=design.X[:, :, 0])


def _all_pairs(design: Design) -> Design:
    if design.n > _MOST_ROWS_PAIRED:
        return design
    ours, theirs = np.indices((design.n, design.n)).reshape(2, -1)
    return replace(design.rows(theirs), y=design.y[:, ours])


def _misaligned(step: int, design: Design) -> Design:
    ours, theirs = (slice(-1), slice(1, None))[::step]
    return replace(design.rows(theirs), y=design.y[:, ours])


def _with_columns(chosen: slice, design: Design) -> Design:
    return replace(
        design.with_columns(lambda X: X[:, :, chosen]), predictors=design.predictors[chosen]
    )


def _in_column_order(design: Design) -> Design:
    return replace(design, X=design.X.swapaxes(1, 2).reshape(design.X.shape))
