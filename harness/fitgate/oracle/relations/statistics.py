"""Numbers that a wrong value may be made of, each with the words for it. Plain floats suffice."""

from collections.abc import Callable, Iterator, Mapping
from itertools import product
from typing import Any

import numpy as np

from fitgate.core.call import Data, Returns
from fitgate.core.design import Design
from fitgate.core.quantities import Unit
from fitgate.oracle.referee import Referee
from fitgate_base.arrays import Floats

Named = Iterator[tuple[str, Any]]

_AVERAGES: Mapping[str, Callable[[Floats], Any]] = {
    "the mean of {}": np.mean,
    "the sum of {}": np.sum,
    "the median of {}": np.median,
    "the largest of {}": np.max,
    "the smallest of {}": np.min,
    "the position of the largest of {}": np.argmax,
    "the first of {}": lambda v: v[0],
    "the last of {}": lambda v: v[-1],
    "the SD of {} (÷ n)": np.std,
    "the SD of {} (÷ (n − 1))": lambda v: np.std(v, ddof=1),
}
_SUMMARIES: Mapping[str, Callable[[Floats], Any]] = {
    **_AVERAGES,
    "the absolute value of the mean of {}": lambda v: abs(v.mean()),
    "the variance of {} (÷ n)": np.var,
    "the variance of {} (÷ (n − 1))": lambda v: np.var(v, ddof=1),
    "the middle one of {}, unsorted": lambda v: v[len(v) // 2],
    "the range of {}": np.ptp,
    "the midpoint of the range of {}": lambda v: (v.max() + v.min()) / 2,
    "the interquartile range of {}": lambda v: np.ptp(np.percentile(v, [25, 75])),
    "the sum of squares of {} about the mean": lambda v: np.var(v) * len(v),
    "the sum of squares of {} about the median": lambda v: np.sum((v - np.median(v)) ** 2),
    "the sum of squares of {} about the first value": lambda v: np.sum((v - v[0]) ** 2),
    "the mean absolute deviation of {}": lambda v: np.abs(v - v.mean()).mean(),
    "the mean absolute deviation of {} from the median": lambda v: np.abs(v - np.median(v)).mean(),
    "the median absolute deviation of {}": lambda v: np.median(np.abs(v - np.median(v))),
    "the sum of squared successive differences of {}": lambda v: np.sum(np.diff(v) ** 2),
}


def statistics_of(referee: Referee, name: str) -> Named:
    """The kind's other quantities come first, since their names are the reader's own."""
    design, kind = referee.design, referee.kind
    yield from _other_quantities(referee, name)
    if design.y.ndim != 2 or design.n < 2:
        return
    x_name = "x" if kind.call.data is Data.PAIR else "the first predictor"
    if kind.call.data is Data.PAIR:
        yield from _of_a_pair(x_name, design.X[0, :, 0], design.y[0])
    yield from _summaries(design.response, design.y[0], design)
    coef = referee.right("coef")[0] if kind.call.returns is not Returns.VALUE else None
    if coef is not None and coef.shape == (len(design.terms),):
        yield from _of_a_fit(design, coef, kind.by_name[name].per_term)
        fitted = _columns(design, design.X) @ coef
        yield from _of_predictions(design, fitted, "residuals", "fitted values")
    elif design.predicted is not None:
        yield from _of_predictions(design, design.predicted[0], "errors", "predictions")
    if design.predictors:
        yield from _summaries(x_name, design.X[0, :, 0], design)


def _other_quantities(referee: Referee, name: str) -> Named:
    kind = referee.kind
    is_tail = kind.by_name[name].unit is Unit.PROBABILITY
    for other in kind.probed_on(referee.design):
        # Tests of the residuals are slow to work out exactly, and only p-values look like them.
        skipped = kind.by_name[other].unit is Unit.PROBABILITY and not is_tail
        if other != name and not skipped and not referee.too_costly(other):
            values = referee.right(other)[0]
            yield f"the right {other}", values
            if kind.by_name[other].per_term:
                yield f"the right {other} of the first term", values[0]
                yield f"the right {other} of the last term", values[-1]


def _summaries(words: str, values: Floats, design: Design) -> Named:
    yield from ((form.format(words), summary(values)) for form, summary in _SUMMARIES.items())
    yield from _averages(f"the squares of {words}", values**2, design)
    yield from _averages(f"the absolute values of {words}", np.abs(values), design)


def _averages(words: str, values: Floats, design: Design) -> Named:
    yield from ((form.format(words), average(values)) for form, average in _AVERAGES.items())
    if design.weights is not None:
        weights = design.weights[0]
        yield f"the weighted sum of {words}", weights @ values
        yield f"the sum of {words} times the squared weights", weights**2 @ values


def _of_predictions(design: Design, fitted: Floats, errors_are: str, fitted_are: str) -> Named:
    y = design.y[0]
    errors = y - fitted
    yield from ((f"the {errors_are}", errors), (f"the {fitted_are}", fitted), ("y", y))
    yield from _summaries(f"the {errors_are}", errors, design)
    variants = {
        f"the {errors_are} as shares of y, unsigned": np.abs(errors / y),
        f"the {errors_are} as shares of y, squared": (errors / y) ** 2,
        f"the {errors_are} as shares of the {fitted_are}, unsigned": np.abs(errors / fitted),
        f"the positive parts of the {errors_are}": np.maximum(errors, 0),
        f"the negative parts of the {errors_are}": np.maximum(-errors, 0),
        f"the roots of the unsigned {errors_are}": np.sqrt(np.abs(errors)),
        f"the unsigned cubes of the {errors_are}": np.abs(errors) ** 3,
        f"the fourth powers of the {errors_are}": errors**4,
        "y² − ŷ²": y**2 - fitted**2,
        "|y² − ŷ²|": np.abs(y**2 - fitted**2),
        "|y| − |ŷ|": np.abs(y) - np.abs(fitted),
        "(log y − log ŷ)²": np.log(y / fitted) ** 2,
        "(y + ŷ)²": (y + fitted) ** 2,
        "y − ŷ²": y - fitted**2,
        "(ŷ − ȳ)²": (fitted - y.mean()) ** 2,
        "(y − mean(ŷ))²": (y - fitted.mean()) ** 2,
    }
    for words, values in variants.items():
        for form in ("the mean of {}", "the sum of {}", "the median of {}", "the largest of {}"):
            yield form.format(words), _AVERAGES[form](values)
    yield from _of_a_pair(f"the {fitted_are}", fitted, y)
    yield from _summaries(f"the {fitted_are}", fitted, design)


def _of_a_pair(words: str, x: Floats, y: Floats) -> Named:
    yield f"the correlation of {words} with y", _correlation(x, y)
    yield f"the rank correlation of {words} with y", _correlation(*np.argsort(np.argsort([x, y])))
    yield f"the covariance of {words} with y (÷ n)", (x - x.mean()) @ (y - y.mean()) / len(y)
    yield f"the uncentred sum of products of {words} with y", x @ y
    yield f"the cosine between {words} and y", x @ y / np.sqrt((x @ x) * (y @ y))
    yield f"the slope of y on {words}", _correlation(x, y) * y.std() / x.std()
    about_medians = (x - np.median(x)) @ (y - np.median(y))
    yield f"the sum of products of {words} with y about their medians", about_medians


def _of_a_fit(design: Design, coef: Floats, per_term: bool) -> Named:
    X, y, first = design.X[0], design.y[0], int(design.intercept)
    if design.X_test is not None and not per_term:
        new = design.X_test[0]
        yield "the predictions without the intercept", new @ coef[first:]
        yield (
            "the predictions from the slopes in reverse order",
            new @ coef[first:][::-1] + coef[:first].sum(),
        )
        yield "the slopes times the means of the predictors", X.mean(axis=0) @ coef[first:]
    if not per_term or not design.predictors:
        return
    diagonal = (_columns(design, design.X) ** 2).sum(axis=0)
    yield "the diagonal of XᵀX", diagonal
    if np.isfinite(diagonal).all():
        plain = np.linalg.lstsq(_columns(design, design.X), y)[0]
        yield "what unweighted, unpenalised least squares gives", plain
    yield "Xᵀy", y @ _columns(design, design.X)
    for words, values in _of_each_predictor(X, y):
        yield words, np.append(np.full(first, np.nan), values)
    yield "the slopes times the means of the predictors", X.mean(axis=0) @ coef[first:]
    points: dict[str, Callable[..., Any]] = {
        "mean": np.mean,
        "median": np.median,
        "sum": np.sum,
        "smallest value": np.min,
    }
    points["first value"] = lambda values, axis: values[0]
    for (of_y, at_y), (of_x, at_x) in product(points.items(), repeat=2):
        height = at_y(y, axis=0) - at_x(X, axis=0) @ coef[first:]
        yield f"the {of_y} of y minus the slopes times the {of_x} of x", height
    yield (
        "the mean of y plus the slopes times the mean of x",
        y.mean() + X.mean(axis=0) @ coef[first:],
    )
    yield "the mean of y minus the mean of x, without the slopes", y.mean() - X.mean(axis=0).sum()
    yield "the median of y minus the slopes times x", np.median(y - X @ coef[first:])


def _of_each_predictor(X: Floats, y: Floats) -> Named:
    centred, ends = X - X.mean(axis=0), (X.argmin(axis=0), X.argmax(axis=0))
    products, squares = (y - y.mean()) @ centred, (centred**2).sum(axis=0)
    yield "the slope of y on that predictor alone, as if fitted one at a time", products / squares
    yield "that predictor's correlation with y", products / np.sqrt(squares * y.var() * len(y))
    yield "that predictor's covariance with y (÷ n)", products / len(y)
    yield "that predictor's SD (÷ n)", X.std(axis=0)
    yield "that predictor's SD (÷ (n − 1))", X.std(axis=0, ddof=1)
    yield "that predictor's sum of squares about its mean", squares
    yield "that predictor's uncentred sum of squares", (X**2).sum(axis=0)
    yield "that predictor's uncentred sum of products with y", y @ X
    yield "that predictor's mean", X.mean(axis=0)
    yield "that predictor's range", np.ptp(X, axis=0)
    yield "that predictor's mean absolute deviation", np.abs(centred).mean(axis=0)
    yield "the slope from the first row to the last", (y[-1] - y[0]) / (X[-1] - X[0])
    yield (
        "the slope from the lowest x to the highest",
        (y[ends[1]] - y[ends[0]]) / np.ptp(X, axis=0),
    )
    yield "the mean slope between successive rows", (np.diff(y) / np.diff(X.T)).mean(axis=1)
    for words, x_centre, y_centre in (
        ("the medians", np.median(X, axis=0), np.median(y)),
        ("the median of x", np.median(X, axis=0), y.mean()),
        ("the first row", X[0], y[0]),
    ):
        if np.isfinite(X - x_centre).all():
            slopes = np.linalg.lstsq(X - x_centre, y - y_centre)[0]
            yield f"what comes of centring on {words}, not on the means", slopes


def _columns(design: Design, X: Floats) -> Floats:
    return np.insert(X[0], 0, 1.0, axis=1) if design.intercept else np.asarray(X[0])


def _correlation(x: Floats, y: Floats) -> float:
    return float(np.mean((x - x.mean()) * (y - y.mean())) / (x.std() * y.std()))
