"""How long Chromium takes to open and filter a report of 10,000 checks."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from selenium import webdriver

import fitgate
from timing import Row, at_most, best_seconds

_SCENARIO = {
    "data": {"generator": "linear"},
    "sweep": {"n": range(10, 110), "intercept": range(100)},
    "replicates": 20,
    "checks": [{"expect": "coef.Intercept", "below": 90}],
}
_FILTER = """
const [text, done] = arguments, search = document.querySelector("#filter");
search.value = text;
search.dispatchEvent(new Event("input", {bubbles: true}));
requestAnimationFrame(() => setTimeout(() => done(document.querySelector("output").value)));
"""


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, _chromium() as browser:
        fitgate.run(_SCENARIO, jobs=1).write(folder)

        def open_and_filter(text: str, matches: int) -> None:
            browser.get("about:blank")
            browser.get(Path(folder, "report.html").as_uri())
            assert browser.execute_async_script(_FILTER, text) == f"{matches} of 10000 shown"

        works = {
            "100": lambda: open_and_filter("n=20", 100),
            "all": lambda: open_and_filter("expect", 10_000),
        }
        for matches, seconds in best_seconds(works).items():
            yield at_most(f"open a report of 10,000 checks, and find {matches}", 2, " s", seconds)


def _chromium() -> webdriver.Chrome:
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    options.add_argument("--headless")
    options.add_argument("--disable-background-networking")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    return webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))
