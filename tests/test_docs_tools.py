"""The tools that keep the manual true."""

import runpy
from pathlib import Path

import pytest

from shown_output import missing_lines

PRINTED = "FAIL  covers.x is 0.71 [0.52,\n 0.86]\nFAILED  1 failed, 12 passed in 3.6 s (seed 0)\n"


def test_the_api_reference_is_current():
    script = runpy.run_path(str(Path(__file__).parents[1] / "docs/write_api.py"))
    written = script["PAGE"].read_text(encoding="utf-8")
    assert written == script["render"](), "run python docs/write_api.py"


@pytest.mark.parametrize(
    "shown",
    [
        "covers.x is 0.71 [0.52, 0.86]",
        "covers.x is 0.72",
        "covers.x is 0.7...",
        "...\nFAILED  1 failed, 12 passed in 0.4 s (seed 0)",
    ],
)
def test_wrapping_seconds_and_a_last_digit_may_differ(shown):
    assert missing_lines(shown, PRINTED) == []


@pytest.mark.parametrize(
    "shown", ["covers.x is 0.73", "covers.x is -0.71", "1 failed, 13 passed", "PASSED  1 failed"]
)
def test_other_numbers_and_words_may_not(shown):
    assert missing_lines(shown, PRINTED) == [shown]


def test_the_digits_of_a_rounding_error_may_differ():
    assert missing_lines("x is 0.4\ncause: cancellation", "x is 0.9\ncause: cancellation") == []
    assert missing_lines("correlation -8.8e-17", "correlation 0") == []
