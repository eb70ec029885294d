import numpy as np
import pytest
from selenium.webdriver.common.by import By

import fitgate
from fitgate_reports.formats.fit_page import render_fit_page
from fitgate_reports.formats.html import page
from fitgate_reports.output.files import write_plots
from fitgate_reports.text import printable
from reports.samples import HOSTILE, green, hostile, large, red, report, study

VISIBLE_IDS = """return [...document.querySelectorAll('.checks .name code')]
    .filter((code) => code.checkVisibility()).map((code) => code.textContent)"""
OVERFLOW = "return document.documentElement.scrollWidth - document.documentElement.clientWidth"


def saved(run, folder):
    run.write(folder)
    return folder / "report.html"


@pytest.mark.parametrize("make", [green, red, hostile, report, study])
@pytest.mark.parametrize(("width", "scheme"), [(1200, "light"), (360, "dark")])
def test_a_page_is_silent_and_fits_the_screen(browser, tmp_path, make, width, scheme):
    assert browser.open(saved(make(), tmp_path), width, scheme) == []
    assert browser.execute_script(OVERFLOW) == 0
    background = browser.find_element(By.TAG_NAME, "body").value_of_css_property("background-color")
    assert ("255, 255, 255" in background) == (scheme == "light")


def test_the_browser_would_notice_an_error_and_a_request(browser, tmp_path):
    (tmp_path / "bad.html").write_text("<img src='absent.png'><script>missing()</script>")
    noise = browser.open(tmp_path / "bad.html")
    assert (tmp_path / "absent.png").as_uri() in noise
    assert any("missing is not defined" in each for each in noise)


def test_the_filter(browser, tmp_path):
    browser.open(saved(red(), tmp_path))
    assert browser.execute_script(VISIBLE_IDS)[0] == "noise/trend r2"
    browser.find_element(By.CSS_SELECTOR, "[value=pass]").click()
    assert len(browser.execute_script(VISIBLE_IDS)) == 6
    browser.find_element(By.ID, "filter").send_keys("Cancellation years")
    assert browser.execute_script(VISIBLE_IDS) == ["offset/years"]
    assert browser.find_element(By.TAG_NAME, "output").text == "1 of 10 shown"
    assert browser.noise() == []


def test_hostile_names_are_text(browser, tmp_path):
    browser.open(saved(hostile(), tmp_path))
    assert browser.execute_script(VISIBLE_IDS) == [printable(f"{t}/{t}") for t in HOSTILE]
    assert len(browser.find_elements(By.CSS_SELECTOR, "script, img")) == 1


def test_a_thousand_failures_with_pictures_stay_under_5_mb(tmp_path):
    text = page.render(large(failing_every=1), tmp_path)
    assert len(text.encode()) < 5_000_000
    assert "To keep this page small" in text


def test_a_notebook_keeps_its_own_styles(browser, tmp_path):
    styles = """return [...document.querySelectorAll('#host *')].map((element) => {
        const style = getComputedStyle(element);
        return [style.color, style.font, style.padding, style.display, style.boxSizing];
    })"""
    host = "<div id=host><h1>a</h1><pre class=fail>b</pre><table><td class=name>c</table></div>"
    seen = []
    for name, output in {"bare": "", "shown": hostile()._repr_html_()}.items():
        path = tmp_path / f"{name}.html"
        path.write_text(f"<!doctype html><meta charset=utf-8>{host}{output}", encoding="utf-8")
        assert browser.open(path) == []
        seen.append(browser.execute_script(styles))
    assert seen[0] == seen[1]
    assert browser.find_element(By.CSS_SELECTOR, ".fitgate h1").text.endswith("Failed")
    assert not browser.find_elements(By.CSS_SELECTOR, "script, img, .command")


def test_the_plots_of_a_fit(browser, tmp_path):
    x, noise = np.random.default_rng(0).normal(size=(2, 50))
    name, path = HOSTILE[1], tmp_path / "fit.html"
    texts = {"title": name, "summary": name, "response": name}
    write_plots(
        path, render_fit_page(**texts, y=x + noise, fitted=x, residuals=noise, predictor=(name, x))
    )
    assert browser.open(path, 360) == []
    assert browser.find_element(By.TAG_NAME, "h1").text == name
    assert len(browser.find_elements(By.CSS_SELECTOR, "figure > svg")) == 3
    assert browser.execute_script(OVERFLOW) == 0


def test_the_report_of_a_real_run(browser, tmp_path):
    scenario = {
        "data": {"generator": "ramp", "n": 20, "correlation": "pos"},
        "sweep": {"variance": [5, 10]},
        "checks": [
            {"trend": "r2", "over": "variance", "is": "increasing"},
            *({"name": name, "expect": "r2", "above": 0} for name in HOSTILE[:3]),
            {"agrees": "coef", "with": "exact"},
        ],
        "show": "rmse",
    }
    run = fitgate.run(scenario, subject=lambda X, y: fitgate.ols(X, y).coef * 1.01)
    assert browser.open(saved(run, tmp_path)) == []
    browser.find_element(By.ID, "filter").send_keys("trend")
    assert browser.execute_script(VISIBLE_IDS) == ["scenario/trend r2"]
    assert len(browser.find_elements(By.CSS_SELECTOR, "script, img")) == 1
    assert browser.noise() == []
