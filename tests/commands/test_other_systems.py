"""What can be simulated here of Windows, of mixed clusters and of GitHub. None was run for real."""

import json
import pickle
import shlex
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from ruamel.yaml import YAML

from fitgate.cli.setup_commands import init
from fitgate_base.errors import InputError
from fitgate_base.process.commands import runnable, split_command
from fitgate_base.process.loading import pickle_paths_for_any_system


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setenv("PATHEXT", ".cmd")
    api = SimpleNamespace(NeedCurrentDirectoryForExePath=lambda name: False)
    monkeypatch.setattr(shutil, "_winapi", api, raising=False)


def test_a_windows_command_keeps_its_backslashes_and_loses_its_quotes(windows):
    words = split_command(r""""C:\Program Files\node.exe" tools\fit.js --by="O'Neil" '#1' """)
    assert words == (r"C:\Program Files\node.exe", r"tools\fit.js", "--by=O'Neil", "#1")
    assert split_command(shlex.join(words)) == words


def test_elsewhere_a_backslash_escapes():
    assert split_command(r"node my\ fit.js #1") == ("node", "my fit.js", "#1")


def test_windows_finds_batch_files_on_the_path_and_beside_the_scenario(
    windows, tmp_path, monkeypatch
):
    for name in ("bin/npx.cmd", "study/tools/fit.cmd", "study/here.cmd"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch(0o700)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    study = tmp_path / "study"
    assert runnable(["npx", "fit"], study) == [str(tmp_path / "bin/npx.cmd"), "fit"]
    assert runnable(["tools/fit"], study) == [str(study / "tools/fit.cmd")]
    assert runnable(["here.cmd"], study) == [str(study / "here.cmd")]
    with pytest.raises(InputError, match="no such program"):
        runnable(["tools/npx"], study)
    with pytest.raises(InputError, match="shell syntax"):
        runnable(["npx", "R&D"], study)


def test_a_worker_does_not_print_through_the_consoles_streams(project):
    log = project.write("log", "")
    code = """if True:
        import pathlib, sys
        from fitgate_base.process.worker import print_to

        class Console:
            def write(self, text): raise OSError(6, "The handle is invalid")

        sys.stdout = sys.stderr = Console()
        print_to(pathlib.Path("log"))
        print("R\\u00b2")
        print("\\u03c3", file=sys.stderr)
    """
    assert project.python("-c", code).returncode == 0
    assert log.read_text(encoding="utf-8") == "R²\nσ\n"


def test_a_pickled_path_names_no_system(tmp_path):
    pickle_paths_for_any_system()
    sent = pickle.dumps(tmp_path)
    assert type(tmp_path).__name__.encode() not in sent and pickle.loads(sent) == tmp_path


@pytest.mark.parametrize(
    ("given", "record", "expected"),
    [
        ("wheels/fitgate.whl", {}, "wheels/fitgate.whl"),
        (None, {"url": "file:///home/me/fitgate"}, ""),
        (
            None,
            {"url": "https://example.org/f.git", "vcs_info": {"vcs": "git", "commit_id": "c0de"}},
            "git+https://example.org/f.git@c0de",
        ),
    ],
)
def test_the_starter_job_needs_no_repository_variable(
    project, monkeypatch, capsys, given, record, expected
):
    installed = SimpleNamespace(read_text=lambda name: json.dumps(record))
    monkeypatch.setattr("fitgate.cli.setup_commands.distribution", lambda name: installed)
    init(Path(), given)
    text = Path(".github/workflows/fitgate.yml").read_text(encoding="utf-8")
    steps = YAML(typ="safe").load(text)["jobs"]["fitgate"]["steps"]
    assert [step["env"] for step in steps if "env" in step] == [{"FITGATE_SOURCE": expected}]
    assert "${{" not in text and ("to do" in capsys.readouterr().out) == (not expected)
