"""Every example in the manual runs, in order, in one folder for each page.

A block whose first line is a comment with a file's name is written to that file. Other Python
blocks are run. In a console block each command must print the lines under it. The examples
of the API reference come from docstrings, and run as doctests.
"""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import fitgate
from catalogue import CAUSES, LAWS
from fitgate.core.quantities import QUANTITIES
from shown_output import missing_lines

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def run_command(project, command):
    program, *arguments = shlex.split(command)
    if program == "cp":
        shutil.copy(*arguments)
        return ""
    done = project.python("-m", program, *arguments)
    return done.stdout + done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, project):
    blocks = [token for token in MarkdownIt().parse(text_of(page)) if token.type == "fence"]
    commands = "".join(block.content for block in blocks if block.info == "console")
    for block in blocks:
        if named := re.match(r"# (\S+\.\w+)\n", block.content):
            path = project.write(named[1], block.content[named.end() :])
            if block.info == "yaml" and path.parent == project.folder and named[1] not in commands:
                fitgate.run(path).assert_passed()
        elif block.info == "python":
            done = project.python(project.write("example.py", block.content))
            assert done.returncode == 0, done.stderr
        elif block.info == "console":
            for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n|\n)*)", block.content, re.M):
                printed = run_command(project, command)
                assert missing_lines(shown, printed) == [], f"$ {command}\n{printed}"
        else:
            assert block.info == ("pycon" if page.name == "api.md" else "sh"), (
                "a block that nothing tests"
            )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text_of(page)):
        linked = page.parent / target if target else page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(linked), re.M)
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]


def test_the_reference_names_everything():
    for pages, names in (
        (["check", "fits"], [*CAUSES, *LAWS]),
        (["scenarios"], QUANTITIES.keys() - {"predictions"}),
    ):
        text = "".join(text_of(f"docs/{page}.md") for page in pages)
        assert [name for name in names if f"`{name}`" not in text] == []
