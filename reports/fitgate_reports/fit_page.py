"""The page of plots for one fitted model."""

from os import PathLike
from pathlib import Path
from statistics import NormalDist

import numpy as np

from fitgate_base.arrays import Floats, Ints
from fitgate_base.errors import InputError
from fitgate_reports.evidence import Line, Scatter
from fitgate_reports.files import write_atomically
from fitgate_reports.pictures.chart import Chart
from fitgate_reports.pictures.draw import scatter
from fitgate_reports.templating import fill, whole_page
from fitgate_reports.text import printable_lines

_MOST_POINTS = 2000
_EXTREMES = 25


def write_fit_page(
    path: str | PathLike[str],
    *,
    title: str,
    summary: str,
    response: str,
    y: Floats,
    fitted: Floats,
    residuals: Floats,
    predictor: tuple[str, Floats] | None = None,
) -> None:
    """Write the data with its line, residuals against fitted values, and a normal Q-Q plot."""
    rows = _rows_to_draw(residuals, predictor[1] if predictor else fitted)
    shown = (predictor[0], predictor[1][rows]) if predictor else None
    charts = [
        _fit(response, y[rows], fitted[rows], shown),
        _residuals(fitted[rows], residuals[rows]),
        _normal_quantiles(residuals),
    ]
    body = fill(
        "fit.html",
        title=title,
        summary=printable_lines(summary),
        charts=fill("charts.html", charts=charts),
        drawn=len(rows),
        rows=len(y),
    )
    _save(Path(path), whole_page(f"{title} · fitgate", body))


def _save(path: Path, page: str) -> None:
    try:
        if path.exists() and not path.is_file():
            raise InputError("cannot write the plots here: it is not a file", path)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, page)
    except OSError as error:
        raise InputError(f"cannot write the plots here: {error.strerror}", path) from None


def _rows_to_draw(*columns: Floats) -> Ints:
    """A sample, and the extremes of each column: outliers are what these plots are for."""
    count = len(columns[0])
    if count <= _MOST_POINTS:
        return np.arange(count)
    # Every nth row would hide a pattern that repeats with the same period.
    chosen = [np.random.default_rng(0).choice(count, _MOST_POINTS, replace=False)]
    for column in columns:
        order = np.argpartition(column, [_EXTREMES, count - _EXTREMES])
        chosen += [order[:_EXTREMES], order[-_EXTREMES:]]
    return np.unique(np.concatenate(chosen))


def _fit(response: str, y: Floats, fitted: Floats, predictor: tuple[str, Floats] | None) -> Chart:
    name, x = predictor or (f"fitted {response}", fitted)
    order = np.argsort(x)
    label = "fit" if predictor else "observed = fitted"
    line = Line(label, _floats(x[order]), _floats(fitted[order]))
    title = "The data and the fit" if predictor else "Observed against fitted"
    return scatter(Scatter(name, response, _floats(x), _floats(y), (line,)), title)


def _residuals(fitted: Floats, residuals: Floats) -> Chart:
    xs = _floats(np.sort(fitted[np.isfinite(fitted)]))
    zero = Line("zero", xs[:1] + xs[-1:], (0.0, 0.0))
    data = Scatter("fitted", "residual", _floats(fitted), _floats(residuals), (zero,))
    return scatter(data, "Residuals against fitted")


def _normal_quantiles(residuals: Floats) -> Chart:
    ordered = np.sort(residuals[np.isfinite(residuals)])
    count = len(ordered)
    # Ranks evenly spaced on the normal scale would do for the tails, but not for the middle.
    steps = np.unique(np.geomspace(1, max(count, 1), _MOST_POINTS // 4).astype(np.intp))
    even = np.linspace(0, count - 1, min(count, _MOST_POINTS)).round().astype(np.intp)
    ranks = np.unique(np.concatenate([even, steps - 1, count - steps])) if count else even
    # The plotting positions of R's qqnorm.
    offset = 3 / 8 if count <= 10 else 1 / 2
    chances = _floats((ranks + 1 - offset) / (count + 1 - 2 * offset))
    normal = tuple(map(NormalDist().inv_cdf, chances))
    lines = (_through_quartiles(ordered, (normal[0], normal[-1])),) if count else ()
    data = Scatter("normal quantile", "residual", normal, _floats(ordered[ranks]), lines)
    return scatter(data, "Normal Q-Q")


def _through_quartiles(values: Floats, ends: tuple[float, float]) -> Line:
    low, high = _floats(np.quantile(values, [0.25, 0.75]))
    slope = (high - low) / (2 * NormalDist().inv_cdf(0.75))
    return Line(
        "normal, through the quartiles", ends, tuple((low + high) / 2 + slope * z for z in ends)
    )


def _floats(values: Floats) -> tuple[float, ...]:
    return tuple(values.astype(float).tolist())
