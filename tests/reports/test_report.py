import subprocess
import sys

import pytest

from fitgate_reports.results.records import Figure, Table
from reports.samples import check, failure, green, hostile, report

SHOWN = (Table("t", (Figure({}, "r2", 0.5),)),)


@pytest.mark.parametrize(
    ("statuses", "fields", "verdict", "code"),
    [
        ("pass skip", {}, "pass", 0),
        ("pass inconclusive fail", {}, "fail", 1),
        ("pass inconclusive", {}, "inconclusive", 3),
        ("inconclusive", {}, "inconclusive", 3),
        ("pass", {"complete": False}, "incomplete", 130),
        ("fail", {"complete": False}, "fail", 1),
        ("", {}, "empty", 2),
        ("skip", {}, "empty", 2),
        ("skip", {"tables": SHOWN}, "empty", 2),
        ("", {"tables": (Table("t", ()),)}, "empty", 2),
        ("", {"tables": SHOWN}, "pass", 0),
    ],
)
def test_verdict(statuses, fields, verdict, code):
    run = report(*(check(f"s/{each}", each) for each in statuses.split()), **fields)
    assert (run.verdict, run.exit_code) == (verdict, code)
    if verdict == "pass":
        run.assert_passed()
    else:
        with pytest.raises(AssertionError):
            run.assert_passed()


def test_assertion_shows_the_data_but_no_file_that_was_not_written():
    with pytest.raises(AssertionError) as raised:
        report(failure()).assert_passed()
    assert "FAIL  offset/timestamps   slope is inf" in str(raised.value)
    assert "smallest data: 3 rows" in str(raised.value)
    assert "replay" not in str(raised.value)


def test_repr_is_short():
    assert repr(green()) == "<Report pass: 4 passed, 1 skipped>"


def test_frame_has_a_row_per_check_and_figure():
    frame = green().to_frame()
    assert len(frame) == 5 + 20
    row = frame[frame.id == "noise/expect r2[variance=10]"].iloc[0]
    assert (row.expression, row.variance, row.low, row.high) == ("expect r2", 10, 0.9422, 0.952)
    rmse = frame.query("kind == 'show' and expression == 'rmse' and n == 20 and variance == 5")
    assert rmse.value.tolist() == pytest.approx([2.61])


def test_frame_keeps_a_swept_key_that_has_a_columns_name():
    frame = report(check(value=0.5, cell={"value": 7, "cell.value": 8})).to_frame()
    assert frame.loc[0, ["value", "cell.cell.value", "cell.value"]].tolist() == [0.5, 7, 8]


def test_frame_of_nothing_and_of_hostile_names():
    assert "status" in report().to_frame()
    assert "=1+1" in hostile().to_frame().message.tolist()


def test_importing_loads_no_heavy_library():
    code = "import sys, fitgate_reports.report, fitgate_reports.output.folder; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"jinja2", "rich", "pandas", "numpy", "pydantic"} & set(loaded)
