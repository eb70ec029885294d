import io
import math
import shlex
import sys
from pathlib import Path

import pytest

from fitgate_reports.formats.console import spell_missing_symbols
from fitgate_reports.formats.terminal import print_report, render
from fitgate_reports.formats.wording import describe
from fitgate_reports.text import estimate
from reports.samples import check, failure, green, hostile, red, report


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_a_failure_says_what_why_on_which_data_and_how_to_repeat_it():
    assert describe(failure(), Path("fitgate-report")).splitlines() == [
        "FAIL  offset/timestamps   slope is inf; the exact answer is 1",
        "      cause: cancellation. Right while x stays below 1e6. "
        "Subtract the means before multiplying.",
        "      smallest data: 3 rows    x = 1700000000, 1700000001, 1700000002    y = 0, 1, 2",
        "      again: fitgate replay fitgate-report/counterexamples/offset-timestamps.json",
    ]


@pytest.mark.parametrize("folder", ["my reports", "it's $HOME", "-x"])
def test_replay_command_survives_a_shell(folder):
    *_, path = shlex.split(describe(failure(), Path(folder)).partition("again: ")[2])
    assert Path(path) == Path(folder, "counterexamples", "offset-timestamps.json")
    assert not path.startswith("-")


@pytest.mark.parametrize(
    ("folder", "written"),
    [
        ("C:/out", "C:/out/{}"),
        ("it's R&D", '"it\'s R&D/{}"'),
        ("a,b", '"a,b/{}"'),
        ("%TEMP%", '""^%"TEMP"^%"/{}"'),
    ],
)
def test_replay_command_is_quoted_for_windows(monkeypatch, folder, written):
    monkeypatch.setattr(sys, "platform", "win32")
    command = describe(failure(), Path(folder)).partition("again: fitgate replay ")[2]
    assert command == written.format("counterexamples/offset-timestamps.json")


def test_a_cp437_console_keeps_the_symbols_that_it_has_and_gets_spellings_of_the_rest(project):
    arguments = ("check", "fitgate", "--level", "n − 1 × R² …")
    done = project.python(
        "-m", "fitgate", *arguments, env={"PYTHONIOENCODING": "cp437"}, errors="surrogateescape"
    )
    assert "n - 1 x R² ..." in done.stderr.encode(errors="surrogateescape").decode("cp437")


def test_warnings_and_accept_entries_follow_the_failure():
    run = report(failure(warnings=("overflow",)), suggested_accept=("- {check: offset/}",))
    text = render(run, None)
    assert text.index("Wrong, but it warned: overflow") < text.index(
        "accept:\n  - {check: offset/}"
    )


def test_green_is_one_line():
    run = report(*(check(f"s/{n}") for n in range(50)))
    assert render(run, None) == "PASSED  50 passed (seed 0)"


def test_green_still_shows_tables_notes_skips_and_a_wrong_reference():
    text = render(green(), None)
    assert "5 20 2.610 [2.532, 2.688] 0.1118 [0.1084, 0.1152] 4,000" in " ".join(text.split())
    assert "3 rows with a missing value" in text
    assert "SKIP  noise/agrees se   the subject does not return se" in text
    assert "statsmodels is wrong where the subject is right: noise/agrees" in text


def test_red_gives_one_finding_per_cause_with_comparisons_and_details():
    text = render(red(), None)
    assert text.count("cause: cancellation") == 1
    assert "offset/years" in text
    assert "subject inf (wrong, 0 digits right)" in text
    assert "| ZeroDivisionError" in text


def test_the_same_failure_in_200_cells_takes_a_few_lines():
    cells = [check(f's/coef["x"][n={n}]', "fail", cell={"n": n}) for n in range(200)]
    text = render(report(*cells, check("s/other", "fail")), None)
    assert len(text.splitlines()) < 20
    assert "199 more cells" in text
    assert "FAIL  s/other" in text


def test_a_long_traceback_keeps_its_end():
    text = describe(failure(details="frame\n" * 5000 + "RecursionError"))
    assert len(text.splitlines()) < 50
    assert "RecursionError" in text


@pytest.mark.parametrize(
    ("value", "interval", "text"),
    [
        (0.9471, (0.9422, 0.952), "0.9471 [0.9422, 0.9520]"),
        (-1e-9, (-0.008, 0.008), "0.0000 [-0.0080, 0.0080]"),
        (1.7e9, (1.7e9 - 2, 1.7e9 + 2), "1700000000.0 [1699999998.0, 1700000002.0]"),
        (2e-30, (1e-30, math.inf), "2e-30 [1e-30, inf]"),
        (math.nan, None, "nan"),
    ],
)
def test_estimates_show_the_digits_that_their_error_supports(value, interval, text):
    assert estimate(value, interval) == text


@pytest.mark.parametrize(
    ("stream", "no_color", "coloured"),
    [(Terminal, "", True), (Terminal, "1", False), (io.StringIO, "", False)],
)
def test_colour_only_on_a_terminal_that_wants_it(monkeypatch, stream, no_color, coloured):
    monkeypatch.setattr(sys, "stdout", stream())
    for name, value in {"NO_COLOR": no_color, "TERM": "xterm", "COLUMNS": "30"}.items():
        monkeypatch.setenv(name, value)
    print_report(report(failure(message="[red]x[/blue]")), Path("out"))
    text = sys.stdout.getvalue()
    assert ("\x1b" in text) == coloured
    assert "[red]x[/blue]" in text
    assert "fitgate replay out/counterexamples/offset-timestamps.json" in text


def test_hostile_names_reach_an_ascii_stream_as_text(monkeypatch):
    raw = io.BytesIO()
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(raw, encoding="ascii", newline="\n"))
    spell_missing_symbols(sys.stdout)
    print_report(hostile(), Path("résultats"))
    text = raw.getvalue().decode("ascii")
    assert text.replace("\n", "").isprintable()
    assert r"\x1b[31m" in text
    assert r"lone \udc80" in text
