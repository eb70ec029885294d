"""The HTML report answers a reader's questions, in a real browser."""

import re
from dataclasses import replace
from pathlib import Path

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

import fitgate
from fitgate_reports.results.evidence import Line, Scatter, Series
from fitgate_reports.results.records import Changes, Figure, Table
from reports.samples import check, failure, green, large, red, report, study

LIBRARY = Path(__file__).parents[2] / "scenarios"
TEXTS = """return [...document.querySelectorAll(arguments[0])]
    .filter((each) => each.checkVisibility()).map((each) => each.innerText ?? each.textContent)"""
CLIPPED = """return [...document.querySelectorAll('.fitgate :not(svg, svg *)')]
    .filter((each) => each.clientWidth && each.scrollWidth > each.clientWidth + 1)
    .map((each) => each.outerHTML.slice(0, 80))"""


@pytest.fixture
def show(browser, tmp_path):
    """Open a report, and give a function from a selector to the visible texts."""

    def texts(selector):
        return [" ".join(text.split()) for text in browser.execute_script(TEXTS, selector)]

    def open_report(run, width=1200):
        run.write(tmp_path)
        assert browser.open(tmp_path / "report.html", width) == []
        return texts

    return open_report


def find(browser, selector):
    return browser.find_element(By.CSS_SELECTOR, selector)


def test_the_contents_lead_to_each_scenario_with_its_design_figures_and_checks(browser, show):
    wrong = {"data": {"generator": "linear", "n": 9}, "checks": [{"always": "r2 > 2"}]}
    texts = show(fitgate.run([wrong, LIBRARY / "known-answers/power-curve.yaml"], jobs=1))
    first, second = texts(".contents li")
    assert first == "✕fail scenario"
    assert second.startswith("✓pass power-curve How many rows give 80% power")
    browser.find_element(By.LINK_TEXT, "power-curve").click()
    assert "noncentral t" in texts(":target .description")[0]
    assert re.search(
        r"treated = row % 2.*y ~ treated.*5 cells vary n \(12", texts(":target .design")[0]
    )
    assert len(texts(":target .numbers tbody tr")) == len(texts(":target .checks tr")) == 5
    assert len(texts(":target .overview .values text")) == 5


def test_a_sweep_over_two_keys_is_a_grid_and_a_line_for_each_second_value(browser, show):
    texts = show(study())
    assert texts(".cells th") == ["growth=0", "growth=1", "n=20", "n=50", "n=200"]
    assert texts(".cells tbody tr:first-child td") == ["✓0.95", "✕0.8"]
    assert not texts(".checks tr")
    legend = ["growth=0", "growth=1", "allowed: 0.93 to 0.97", "bars: 99% intervals"]
    assert texts(".sweep figcaption span") == legend
    lines = browser.find_elements(By.CSS_SELECTOR, ".sweep figure > svg .line:not(.limit)")
    for aspect in ("stroke", "stroke-dasharray"):
        assert len({line.value_of_css_property(aspect) for line in lines}) == 2
    assert {"0.95", "0.8", "0.845"} <= set(texts(".sweep .values text"))


def test_lines_that_would_hide_each_other_are_drawn_as_one(show):
    heights = {1: 1, 2: 1.001, 3: 2}
    figures = (Figure({"n": n, "k": k}, "a", n * y) for n in range(4) for k, y in heights.items())
    texts = show(report(tables=(Table("t", tuple(figures)),)))
    assert texts("figcaption span") == ["k=1; k=2", "k=3"]


def test_performance_is_drawn(show):
    texts = show(study())
    assert {"bias", "coverage", "rejection"} <= set(texts("svg .title"))
    assert "model=robust" in texts("figcaption span")


def test_no_picture_is_drawn_of_a_dot_a_flat_line_or_two_lines_that_coincide(show):
    lines = (Line("subject", (0, 1), (0, 1.0001)), Line("exact", (0, 1), (0, 1)))
    useless = (
        Scatter("x", "y", (1,), (1,)),
        Scatter("x", "y", (0, 1), (0, 1), lines),
        Series("n", "r2", (1, 2), (1, 5)),
        Series("n", "r2", (1, 2, 3), (1, 1.1, 1), ((0, 2),) * 3),
    )
    flat = tuple(Figure({"n": n}, "bias", n / 100, (-1, 1)) for n in range(5))
    assert not show(report(failure(evidence=useless), tables=(Table("t", flat),)))("figure")


def test_an_axis_has_one_notation(show):
    figures = tuple(Figure({"offset": 10.0**k}, "error", k * 4e5) for k in (0, 3, 6, 9))
    texts = show(report(tables=(Table("t", figures),)))
    ticks = texts("svg g:not(.values) text:not(.title)")
    assert len(ticks) > 6
    assert all("e" in tick or tick == "0" for tick in ticks)


def test_new_known_and_fixed_failures_are_counted_and_kept_apart(show):
    known = (failure(f"s/old{n}", known=True, because="Callers centre x.") for n in range(2))
    changes = Changes(Path("b.json"), fixed=("s/a", "s/b", "s/c"))
    texts = show(
        report(
            failure("s/new"),
            *known,
            check("s/a"),
            changes=changes,
            suggested_accept=("- {check: s/new}",),
        )
    )
    assert texts(".changes li") == ["1 new", "2 known", "3 fixed"]
    assert texts("#new h3 code") == ["s/new"]
    assert "Callers centre x." in texts("#known")[0]
    assert "To tolerate these failures" in texts("#new summary")[0]
    assert texts("#fixed code") == ["s/a", "s/b", "s/c"]


def test_a_setting_is_searched_for_whole_and_the_filter_survives_back(browser, show):
    ids = ["s/a[n=20]", "s/a[n=200]", "s/a[n=20.5]", "s/a[test_n=20]", "s/a[n=20, k=1]"]
    texts = show(report(*map(check, ids), check("s/b[n=20]", "skip")))
    find(browser, "[value=skip]").click()
    find(browser, "#filter").send_keys("n=20")
    assert texts(".name code") == [ids[0], ids[-1]]
    for leave_and_return in (lambda: (browser.get("about:blank"), browser.back()), browser.refresh):
        leave_and_return()
        assert find(browser, "#filter").get_property("value") == "n=20"
        assert not find(browser, "[value=skip]").is_selected()
        assert texts(".name code") == [ids[0], ids[-1]]


@pytest.mark.parametrize("make", [green, red, study])
def test_nothing_is_clipped_on_a_phone(browser, show, make):
    show(make(), 375)
    browser.execute_script("document.querySelectorAll('details').forEach((d) => d.open = true)")
    assert browser.execute_script(CLIPPED) == []


def test_a_command_is_copied(browser, show, tmp_path):
    show(report(failure()))
    find(browser, ".copy").click()
    WebDriverWait(browser, 30).until(lambda _: find(browser, ".copy").text == "Copied")
    find(browser, "#filter").send_keys(Keys.CONTROL, "v")
    pasted = find(browser, "#filter").get_property("value")
    assert pasted == f"fitgate replay {tmp_path}/counterexamples/offset-timestamps.json"


def test_scrolling_areas_are_reached_by_tab(browser, show):
    show(replace(green(), checks=(failure(details="a frame\n" * 39),)))
    reached = set()
    for _ in range(6):
        ActionChains(browser).send_keys(Keys.TAB).perform()
        reached.add(browser.switch_to.active_element.get_attribute("class"))
    assert {"trace", "copy"} <= reached
    areas = browser.find_elements(By.CSS_SELECTOR, ".scrolls, .trace")
    assert {area.get_dom_attribute("tabindex") for area in areas} == {"0"}


def test_long_tables_are_folded(browser, show):
    texts = show(report(tables=(Table("t", tuple(Figure({"n": n}, "a", n) for n in range(99))),)))
    assert len(texts(".numbers tbody tr")) == 12
    find(browser, ".folding summary").click()
    assert len(texts(".numbers tbody tr")) == 99


def test_ten_thousand_checks_are_folded_and_can_be_filtered(browser, show):
    texts = show(large(10_000))
    assert len(texts(".name code")) == 12
    browser.execute_script("document.querySelector('#filter').value = 'n=9998'")
    find(browser, "#filter").send_keys(" ")
    assert texts(".name code") == ["grid/slope[n=9998]"]


def test_a_check_shows_where_the_subject_is_right(show):
    def one_pass(x, y):
        n, sx, sy = len(x), x.sum(), y.sum()
        slope = (n * (x * y).sum() - sx * sy) / (n * (x * x).sum() - sx * sx)
        return slope, (sy - slope * sx) / n

    run = fitgate.check(one_pass, "line", keep=["offset/x", "scale/large-x"], jobs=1)
    in_scenario = tuple(replace(c, id=f"lib/slope/{c.id}", scenario="lib") for c in run.checks)
    for each in (run, replace(run, checks=in_scenario)):
        texts = show(each)
        assert texts(".families tbody tr") == ["✕offset 1 failed cancellation", "✓scale 1 passed"]
        assert texts(".digits code") == ["offset/x", "scale/large-x"]
        assert texts(".digits .pass small")[0] == "1e2"
        assert texts(".digits .fail")[-1] == "1e9 0 ✕"
