import json
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fitgate_base.errors import InputError
from fitgate_reports.baseline.compare import read_baseline
from fitgate_reports.formats.terminal import render
from fitgate_reports.results.records import Figure, Move, Table
from reports.samples import check, failure, green, hostile, red, report

FORMAT_1 = Path(__file__).with_name("report-format-1.json")
STEADY = check("s/steady")


@pytest.fixture
def baseline(tmp_path):
    def save(run):
        run.write(tmp_path / "base")
        return read_baseline(tmp_path / "base" / "report.json")

    return save


@pytest.mark.parametrize(
    ("before", "now", "verdict"),
    [
        (failure(), failure(), "pass"),
        (failure(cause=None), failure(), "pass"),
        (failure(), failure(cause=None), "pass"),
        (failure(), failure(cause="overflow"), "pass"),
        (failure(), failure(cause="crash"), "fail"),
        (failure(), None, "pass"),
        (None, failure(), "fail"),
        (check(), check(status="fail"), "fail"),
        (check(), check(status="skip"), "fail"),
        (check(), None, "fail"),
        (check(), check(status="inconclusive"), "inconclusive"),
        (check(status="inconclusive"), check(status="fail"), "fail"),
        (check(status="skip"), check(status="fail"), "fail"),
        (check(status="skip"), None, "pass"),
        (check(judged=("coef", "se")), check(judged=("coef",)), "fail"),
        (check(judged=("coef",)), check(judged=("coef", "se")), "pass"),
    ],
)
def test_only_what_got_worse_fails_however_often_it_is_run(
    baseline, tmp_path, before, now, verdict
):
    run = report(*filter(None, [STEADY, now]))
    old = baseline(report(*filter(None, [STEADY, before])))
    for _ in range(3):
        judged = old.apply(run)
        assert judged.verdict == verdict
        judged.write(tmp_path / "base")
        assert json.loads(old.path.read_bytes())["verdict"] == verdict
        old = read_baseline(old.path)


def test_a_report_made_with_a_baseline_is_the_next_baseline(baseline, tmp_path):
    run = report(failure(), failure("new/one"), check("s/b", "skip"), check("s/c"))
    old = baseline(report(failure(), check("s/a"), check("s/b"), check("s/c", judged=("se",))))
    old.apply(run).write(tmp_path / "next")
    accepted = read_baseline(tmp_path / "next" / "report.json")
    assert accepted.apply(run).verdict == "pass"
    for lapsed in ("s/a", "s/b", "s/c"):
        others = (each for each in run.checks if each.id != lapsed)
        assert accepted.apply(report(*others, check(lapsed, "fail"))).verdict == "fail"


def test_in_place_a_fixed_failure_may_not_come_back(baseline):
    old = baseline(report(check(status="fail")))
    fixed = old.apply(report(check()))
    assert "FIXED  suite/a" in render(fixed, None)
    assert baseline(fixed).apply(report(check(status="fail"))).verdict == "fail"


def test_deselected_checks_are_neither_missed_nor_forgotten(baseline):
    whole = report(STEADY, check(), failure())
    part = baseline(whole).apply(report(STEADY, deselected=("suite/a", "offset/timestamps")))
    assert part.verdict == "pass"
    assert baseline(part).apply(whole).verdict == "pass"


def test_an_interrupted_run_misses_nothing_and_spares_its_baseline(baseline):
    cut_short = baseline(green()).apply(report(complete=False))
    assert cut_short.verdict == "incomplete"
    assert len(baseline(cut_short).outcomes) == 5


def test_dropping_the_wrong_quantity_is_not_a_fix(baseline):
    old = baseline(report(check(status="fail", judged=("coef", "se"))))
    changes = old.apply(report(check(judged=("coef",)))).changes
    assert (changes.fixed, changes.unjudged) == ((), ("suite/a",))


def test_figures_that_moved_by_more_than_their_error_are_listed(baseline):
    def run(value):
        return report(
            check("s/wide", value=value, interval=(value - 1, value + 1)),
            check("s/tight", value=value, interval=(value - 0.1, value + 0.1)),
            check("s/rounding", value=value * 1e-16, allowed=(-1, 1)),
            tables=(Table("t", (Figure({"coef": (1, 2.5)}, "r2", value),)),),
        )

    moved = baseline(run(1.0)).apply(run(2.0)).changes.moved
    assert moved == (Move("s/tight", 1, 2), Move("t/show r2[coef=[1, 2.5]]", 1, 2))


def test_a_baseline_from_another_suite_is_refused(baseline):
    old = baseline(green())
    with pytest.raises(InputError, match="shares no check"):
        old.require_overlap(["other/a"])
    with pytest.raises(InputError, match="shares no check"):
        old.apply(report(check("other/a")))


def test_hostile_ids_find_themselves(baseline):
    assert baseline(hostile()).apply(hostile()).verdict == "pass"


def test_the_first_format_still_opens():
    """Never regenerate this file: it stands for the baselines that users have committed."""
    old = read_baseline(FORMAT_1)
    assert old.outcomes["offset/timestamps"].cause == "cancellation"
    assert sum(each.known for each in old.apply(red()).checks) == 4


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not JSON"),
        (FORMAT_1.read_bytes()[:900], "line \\d+: the baseline is not JSON"),
        (b"\xff\xff\xff", "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b"[]", "written by fitgate"),
        (b'{"format": true}', "written by fitgate"),
        (b'{"format": 2}', "format 2"),
        (b'{"format": 1, "verdict": "pass"}', "checks"),
        (b'{"format": 1, "verdict": "pass", "checks": [{"id": "a", "status": "ok"}]}', "0.status"),
    ],
    ids=range(9),
)
def test_what_is_not_a_report_is_refused(tmp_path, content, message):
    (tmp_path / "b.json").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_baseline(tmp_path / "b.json")


def test_missing_huge_and_unfinished_baselines_are_refused(tmp_path, baseline):
    with pytest.raises(InputError, match="cannot read"):
        read_baseline(tmp_path / "absent.json")
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(33 * 2**20)
    with pytest.raises(InputError, match="at most 32 MiB"):
        read_baseline(tmp_path / "huge.json")
    with pytest.raises(InputError, match="interrupted"):
        baseline(replace(red(), complete=False))
    with pytest.raises(InputError, match="judged nothing"):
        baseline(report())


def places(node):
    keys = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    return [place for key in keys for place in [(node, key), *places(node[key])]]


@given(
    st.data(), st.sampled_from([None, True, -1, 10**400, float("nan"), "", "\udc80", [], [[]], {}])
)
def test_a_damaged_baseline_is_read_or_refused(tmp_path_factory, data, junk):
    document = json.loads(FORMAT_1.read_bytes())
    found = places(document)
    node, key = found[data.draw(st.integers(0, len(found) - 1))]
    node[key] = junk
    path = tmp_path_factory.getbasetemp() / "damaged.json"
    path.write_text(json.dumps(document))
    try:
        judged = read_baseline(path).apply(red())
    except InputError as error:
        assert error.file == path
    else:
        assert "seed 1" in render(judged, None)
