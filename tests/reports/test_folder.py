import json
import re
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from fitgate_base.errors import InputError
from fitgate_reports.output import folder
from fitgate_reports.results.counterexamples import relative_path
from reports.samples import check, green, hostile, red, report

REPORTS = {"report.json", "junit.xml", "report.md", "report.html"}


def files(root):
    return {path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file()}


def begin(out):
    with folder.reserved(out):
        pass


def test_a_second_run_on_one_folder_is_refused_and_erases_nothing(project):
    with folder.reserved(Path("out")) as write:
        write(red())
        with pytest.raises(InputError, match="another run"):
            green().write("out")
        done = project.fitgate("check", "fitgate", "--out", "out")
        assert (done.returncode, "another run" in done.stderr) == (2, True)
    assert json.loads(Path("out/report.json").read_bytes())["verdict"] == "fail"
    green().write("out")


@pytest.mark.parametrize(
    ("arguments", "left"),
    [
        ("run --out out --sede 1", set()),
        ("check --seed=x --out=out", set()),
        ("run --out out --baselin out/report.json", {"report.json"}),
        ("run --out out --baseline=out/report.json --sede", {"report.json"}),
        ("run --out out --help", REPORTS),
    ],
)
def test_a_misspelt_option_leaves_no_old_verdict_but_the_baseline(project, arguments, left):
    green().write("out")
    project.write("out/mine.txt", "mine")
    project.fitgate(*arguments.split())
    assert files(Path("out")) == left | {"mine.txt"}


def test_sigterm_during_the_imports_leaves_no_old_verdict(project):
    green().write("fitgate-report")
    project.write("typer.py", "import signal\nsignal.raise_signal(signal.SIGTERM)")
    assert project.python("-m", "fitgate", "run").returncode != 0
    assert not files(Path("fitgate-report"))


def test_begin_clears_all_that_a_run_wrote(tmp_path):
    red().write(tmp_path)
    assert files(tmp_path) > REPORTS
    begin(tmp_path)
    assert not files(tmp_path)


def test_a_rerun_removes_stale_counterexamples_but_not_the_users_files(tmp_path):
    red().write(tmp_path)
    saved = tmp_path / "counterexamples"
    (saved / "copy.json").write_bytes((saved / "offset-timestamps.json").read_bytes())
    (saved / "offset-years.json").write_text("edited")
    (tmp_path / "notes.txt").write_text("mine")
    green().write(tmp_path)
    mine = {"notes.txt", "counterexamples/copy.json", "counterexamples/offset-years.json"}
    assert files(tmp_path) == REPORTS | mine


def test_a_users_file_under_one_of_our_names_is_kept(tmp_path):
    (tmp_path / "report.md").write_text("my thesis")
    begin(tmp_path)
    assert (tmp_path / "report.md").read_text() == "my thesis"
    green().write(tmp_path)
    green().write(tmp_path)
    assert files(tmp_path) == REPORTS | {"report.md.1.bak"}
    assert (tmp_path / "report.md.1.bak").read_text() == "my thesis"


def test_nothing_outside_the_folder_is_touched(tmp_path):
    out, outside = tmp_path / "deep" / "out", tmp_path / "outside.json"
    outside.write_text("mine")
    red().write(out)
    for name in ("report.html", "counterexamples/offset-years.json", ".counterexamples.sha256"):
        (out / name).unlink()
        (out / name).symlink_to(outside)
    old = json.loads((out / "report.json").read_text())
    old["checks"][0]["counterexample"] = "../../outside.json"
    (out / "report.json").write_text(json.dumps(old))
    red().write(out)
    hostile().write(out)
    assert outside.read_text() == "mine"
    assert {name for name in files(tmp_path) if not name.startswith("deep/out/")} == {outside.name}


def test_a_linked_counterexamples_folder_is_refused_with_no_green_report_left(tmp_path):
    out = tmp_path / "out"
    green().write(out)
    (out / "counterexamples").rmdir()
    (out / "counterexamples").symlink_to(tmp_path)
    with pytest.raises(InputError, match="link"):
        red().write(out)
    assert not files(tmp_path)


@pytest.mark.parametrize("name", ["file", "file/below"])
def test_a_folder_that_cannot_be_written_is_refused_early(tmp_path, name):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(InputError, match="cannot write reports"):
        begin(tmp_path / name)


def test_a_failed_write_leaves_no_partial_file(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "replace", full)
    with pytest.raises(InputError, match="No space"):
        green().write(tmp_path)
    assert not files(tmp_path)


@pytest.mark.parametrize("run", [report(check(), complete=False), report()])
def test_a_baseline_in_the_folder_outlives_a_run_without_a_verdict(tmp_path, run):
    green().write(tmp_path)
    baseline = tmp_path / "report.json"
    before = baseline.read_bytes()
    with folder.reserved(tmp_path, keep=baseline) as write:
        assert files(tmp_path) == {"report.json"}
        write(run)
    assert baseline.read_bytes() == before
    assert re.search("INCOMPLETE|NOTHING JUDGED", (tmp_path / "report.md").read_text("utf-8"))


@given(st.lists(st.text("aA-/._ é\\:", max_size=6) | st.text(), unique=True))
@example(["a-b/c", "a/b-c", "A/b-c", "a/b/c", "CON", "", "x/" + "y" * 300, "x/" + "y" * 301])
def test_counterexample_names_are_safe_and_distinct(ids):
    paths = [relative_path(each) for each in ids]
    assert len(set(paths)) == len(ids)
    # The hyphen also rules out the names that Windows reserves.
    safe = r"counterexamples/[a-z0-9_]{1,60}-[a-z0-9_-]{1,72}\.json"
    assert all(re.fullmatch(safe, path) for path in paths)
