import json
import os

import pytest
from selenium import webdriver

FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)


class Browser(webdriver.Chrome):
    def open(self, path, width=1200, scheme="light"):
        """Load a file, and return the console's messages and the requests for anything else."""
        metrics = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        self.get("about:blank")
        self.noise()
        self.get(path.as_uri())
        return [each for each in self.noise() if each != path.as_uri()]

    def noise(self):
        """Console messages and requested addresses since the last call."""
        events = [json.loads(entry["message"])["message"] for entry in self.get_log("performance")]
        sent = [each["params"] for each in events if each["method"] == "Network.requestWillBeSent"]
        requests = [each["request"]["url"] for each in sent]
        return [entry["message"] for entry in self.get_log("browser")] + requests


@pytest.fixture(scope="session")
def browser(program):
    options = webdriver.ChromeOptions()
    # With both paths given, Selenium downloads nothing.
    options.binary_location = program("chromium")
    service = webdriver.ChromeService(program("chromedriver"))
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in (*FLAGS, "--no-sandbox") if as_root else FLAGS:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with Browser(options, service) as driver:
        yield driver
