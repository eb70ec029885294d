"""`show` and `performance` tables, in each format."""

import pytest

from fitgate_reports.formats import markdown
from fitgate_reports.formats.terminal import render
from fitgate_reports.results.records import Figure, Table
from reports.samples import check, report, study


def squeezed(text):
    return [" ".join(line.split()) for line in text.splitlines()]


@pytest.mark.parametrize("width", [40, 80, 120])
@pytest.mark.parametrize("cells", [1, 30])
@pytest.mark.parametrize("name", ["r2", "mean(abs(ols.coef.x), given=ols.p.x < 0.05) / " * 3])
def test_a_wide_table_fits_the_terminal_and_loses_no_figure(width, cells, name):
    values = {(n, k): 1000 + 20 * n + k for n in range(cells) for k in range(14)}
    figures = (Figure({"n": n}, f"{name}{k}", v, (v - 1, v + 1)) for (n, k), v in values.items())
    table = render(report(tables=(Table("t", tuple(figures)),)), None, width).partition("PASSED")[0]
    assert max(map(len, table.splitlines())) <= width
    assert all(f"{v}.0 [{v - 1}.0, {v + 1}.0]" in table for v in values.values())


def test_performance_has_a_row_per_cell_and_model_with_the_failed_rate_beside_it():
    lines = squeezed(render(study(), None, 200))
    at = lines.index("SHOW study: performance for x")
    measures = "bias empirical_se model_se rmse coverage rejection"
    assert lines[at + 1] == f"n model {measures} failed"
    assert lines[at + 3].startswith("20 robust 0.1000 (0.0030) 0.2236 (0.0030)")
    assert lines[at + 3].endswith("0.0200 (0.0020)")
    assert lines[at + 8].endswith("Each row has 4,000 replicates.")
    assert "| `20` | `robust` | `0.1000 (0.0030)` |" in markdown.render(study(), None)


def test_levels_derived_figures_and_failed_rates_are_explained():
    lines = squeezed(render(study(), None, 200))
    assert lines[1] == "n robust.r2 robust.failed ols.r2 replicates"
    assert lines[2].startswith("20 0.500 [0.490, 0.510]* 0.020")
    for text in ("\n".join(lines), markdown.render(study(), None), study()._repr_html_()):
        assert "99.9999% confidence" in text
        assert "99% interval" in text
        assert "derived from" in text


def test_the_frame_has_performance_and_leaves_a_swept_key_its_name():
    row = study().to_frame().query("expression == 'robust.bias' and n == 20").iloc[0]
    assert (row.value, row.mcse, row.performance) == (0.1, 0.003, "x")
    frame = report(check(cell={"level": 3}, level=0.99)).to_frame()
    assert frame.loc[0, ["level", "result.level"]].tolist() == [3, 0.99]
