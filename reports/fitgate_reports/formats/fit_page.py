"""The page of plots for one fitted model."""

from statistics import NormalDist

import numpy as np

from fitgate_base.arrays import Floats, Ints
from fitgate_reports.charts.draw import scatter
from fitgate_reports.formats.html.templating import fill, whole_page
from fitgate_reports.results.evidence import Line, Scatter
from fitgate_reports.text import printable_lines

_MOST_POINTS = 2000
_EXTREMES = 10


def render_fit_page(
    *,
    title: str,
    summary: str,
    response: str,
    y: Floats,
    fitted: Floats,
    residuals: Floats,
    predictor: tuple[str, Floats] | None = None,
    weights: Floats | None = None,
) -> str:
    """Plot the data with its line, residuals against fitted values, and a normal Q-Q plot."""
    name, x = predictor or (f"fitted {response}", fitted)
    residual = "residual"
    if weights is not None:
        # Only the weighted residuals have equal variance under the model.
        residual, residuals = "weighted residual", np.sqrt(weights) * residuals
        x, y, fitted, residuals = (values[weights > 0] for values in (x, y, fitted, residuals))
    sample, extremes = _rows_to_draw(residuals, x)
    rows = np.concatenate([sample, extremes])
    along = rows[np.argsort(x[rows])]
    line = Line(
        "fit" if predictor else "observed = fitted", _floats(x[along]), _floats(fitted[along])
    )
    zero = Line("zero", _floats(np.sort(fitted[rows])), (0.0,) * len(rows))
    data = Scatter(name, response, _floats(x[rows]), _floats(y[rows]), (line,))
    errors = Scatter("fitted", residual, _floats(fitted[rows]), _floats(residuals[rows]), (zero,))
    charts = [
        scatter(
            data, "The data and the fit" if predictor else "Observed against fitted", len(extremes)
        ),
        scatter(errors, "Residuals against fitted", len(extremes)),
        scatter(_normal_quantiles(residuals, residual), "Normal Q-Q"),
    ]
    body = fill(
        "fit.html",
        title=title,
        summary=printable_lines(summary),
        charts=fill("charts.html", charts=charts),
        drawn=len(rows),
        rows=len(y),
    )
    return whole_page(f"{title} · fitgate", body)


def _rows_to_draw(*columns: Floats) -> tuple[Ints, Ints]:
    """A sample, and the extremes of each column: outliers are what these plots are for."""
    count = len(columns[0])
    if count <= _MOST_POINTS:
        return np.arange(count), np.arange(0)
    # Every nth row would hide a pattern that repeats with the same period.
    sample = np.random.default_rng(0).choice(count, _MOST_POINTS, replace=False)
    orders = (np.argpartition(column, [_EXTREMES, count - _EXTREMES]) for column in columns)
    ends = [end for order in orders for end in (order[:_EXTREMES], order[-_EXTREMES:])]
    return sample, np.setdiff1d(np.concatenate(ends), sample)


def _normal_quantiles(residuals: Floats, name: str) -> Scatter:
    ordered = np.sort(residuals[np.isfinite(residuals)])
    count = len(ordered)
    # Even ranks draw the middle; ranks that crowd towards each end draw the tails.
    steps = np.unique(np.geomspace(1, max(count, 1), _MOST_POINTS // 4).astype(np.intp))
    even = np.linspace(0, count - 1, min(count, _MOST_POINTS)).round().astype(np.intp)
    ranks = np.unique(np.concatenate([even, steps - 1, count - steps])) if count else even
    # The plotting positions of R's qqnorm.
    offset = 3 / 8 if count <= 10 else 1 / 2
    chances = _floats((ranks + 1 - offset) / (count + 1 - 2 * offset))
    normal = tuple(map(NormalDist().inv_cdf, chances))
    lines = (_through_quartiles(ordered, (normal[0], normal[-1])),) if count else ()
    return Scatter("normal quantile", name, normal, _floats(ordered[ranks]), lines)


def _through_quartiles(values: Floats, ends: tuple[float, float]) -> Line:
    low, high = _floats(np.quantile(values, [0.25, 0.75]))
    slope = (high - low) / (2 * NormalDist().inv_cdf(0.75))
    return Line(
        "normal, through the quartiles", ends, tuple((low + high) / 2 + slope * z for z in ends)
    )


def _floats(values: Floats) -> tuple[float, ...]:
    return tuple(values.astype(float).tolist())
