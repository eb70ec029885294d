import math
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fitgate_base.errors import InputError
from fitgate_reports.charts.axes import linear, swept
from fitgate_reports.charts.curves import curves
from fitgate_reports.charts.draw import draw
from fitgate_reports.charts.gauge import gauge
from fitgate_reports.formats.fit_page import render_fit_page
from fitgate_reports.output.files import write_plots
from fitgate_reports.results.evidence import Histogram, Line, Scatter, Series
from fitgate_reports.results.records import Figure, Table
from fitgate_reports.text import estimate
from reports.samples import STAMPS, check, green

FLOATS = st.floats() | st.sampled_from([*STAMPS, 1.0, 1 + 2**-52, 1e300, -1.7e308, 5e-324])


def points(path):
    return np.array(re.findall(r"[ML]([^ ]+) ([^a-zA-Z]+)", path), dtype=float)


def mark(page, chart, style):
    figure = page.split("<figure>")[chart + 1]
    return points(re.search(rf'class="{style}[^"]*" d="([^"]*)"', figure)[1])


@given(st.lists(st.tuples(FLOATS, FLOATS, FLOATS), max_size=5))
def test_any_numbers_are_drawn_inside_the_frame(rows):
    x, y, z = (tuple(row[index] for row in rows) for index in range(3))
    intervals = tuple(zip(y, z, strict=True))
    figures = (Figure({"k": k}, "e", v, i) for k, v, i in zip(x, y, intervals, strict=True))
    charts = [
        draw(Series("x", "y", x, y, intervals, z)),
        draw(Scatter("x", "y", x, y, (Line("l", x, z),))),
        draw(Histogram("x", x, (3,) * (len(x) - 1))),
        *curves(Table("t", tuple(figures))),
    ]
    for chart in charts:
        assert all(0 <= place <= 1 for place, _ in chart.x.ticks + chart.y.ticks)
        for _, path in chart.marks:
            assert not re.search("nan|inf", path)
            assert ((points(path) >= 0) & (points(path) <= [chart.WIDTH, chart.HEIGHT])).all()
    for value, interval in zip(x, intervals, strict=True):
        assert estimate(value, interval)
        at = gauge(check(value=value, interval=interval, allowed=interval))
        assert at is None or 0 <= at.value <= 100


def test_timestamps_are_counted_from_a_round_one():
    axis = linear("x", STAMPS)
    assert axis.label == "x − 1.7e9"
    assert [text for _, text in axis.ticks] == ["0", "0.5", "1", "1.5", "2"]
    assert axis.ticks[2][0] == pytest.approx(axis.scale(STAMPS[1]))


def test_swept_values_that_would_bunch_up_are_spaced_evenly():
    assert swept("n", [10, 20, 40])[1] == [10, 20, 40]
    axis, places = swept("offset", [0.0, 1e3, 1e6, 1e9])
    assert places == [0, 1, 2, 3]
    assert [text for _, text in axis.ticks] == ["0", "1e3", "1e6", "1e9"]


def test_what_cannot_be_drawn_is_named():
    lines = (Line("a", (0, 1), (1e30, 2e30)), Line("b", (0, 1), (math.inf, math.nan)))
    chart = draw(Scatter("x", "y", (0, 1, 2), (0, 1, math.nan), lines))
    assert [label for _, label in chart.legend] == ["a (off the chart)", "b (not finite)"]
    assert (chart.undrawn, chart.y.scale.high) == (1, 1)


def test_a_table_gets_a_chart_per_expression_and_a_line_per_other_setting():
    charts = curves(green().tables[0])
    assert [(each.x.label, each.y.label) for each in charts] == [
        ("variance", "rmse"),
        ("variance", "sd(coef.x)"),
    ]
    assert [label for _, label in charts[0].legend] == ["n=20", "n=40"]


def test_a_gauge_puts_a_failing_interval_outside_an_open_range():
    at = gauge(check(value=0.5, interval=(0.4, 0.6), allowed=(0.8, math.inf)))
    assert at.interval[0] < at.value < sum(at.interval) < at.allowed[0]
    assert sum(at.allowed) == pytest.approx(100)


def fit_page(path, x, residuals, named=True):
    fields = {"title": "y ~ x", "summary": "a <b>\n1  2", "response": "y"}
    predictor = ("x", x) if named else None
    data = {"y": x + residuals, "fitted": x, "residuals": residuals, "predictor": predictor}
    write_plots(path, render_fit_page(**fields, **data))
    return path.read_text(encoding="utf-8")


def test_a_long_fit_is_thinned_but_keeps_its_outlier(tmp_path):
    x, residuals = np.random.default_rng(0).normal(size=(2, 300_000))
    residuals[123] = 1000
    page = fit_page(tmp_path / "fit.html", x, residuals)
    assert len(page) < 300_000
    assert "300,000 rows, thinned to" in page
    assert mark(page, 1, "dot extreme")[:, 1].min() < 15 < mark(page, 1, "dot data")[:, 1].min()


def test_normal_residuals_lie_along_the_q_q_line(tmp_path):
    from scipy.special import ndtri

    residuals = 3 * ndtri((np.arange(200) + 0.5) / 200)[::-1]
    page = fit_page(tmp_path / "fit.html", np.arange(200.0), residuals, named=False)
    dots, line = mark(page, 2, "dot data"), mark(page, 2, "line")
    assert dots[:, 1] == pytest.approx(np.interp(dots[:, 0], *line.T), abs=1)
    assert "Observed against fitted" in page
    assert "a &lt;b&gt;\n1  2" in page
    assert "thinned" not in page


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("values", [[], [1.0], [0.0] * 3, [math.nan, 1e300, -1e300]])
def test_degenerate_fits_still_get_three_plots(tmp_path, values):
    page = fit_page(tmp_path / "new" / "fit.html", np.array(values), np.array(values))
    assert page.count("<figure>") == 3


def test_plots_are_not_written_over_a_folder(tmp_path):
    with pytest.raises(InputError, match="cannot write the plots"):
        fit_page(tmp_path, np.ones(3), np.ones(3))
