"""What import-linter cannot see of the design."""

import re
from pathlib import Path

import grimp

from fitgate.kinds.registry import KINDS

ROOT = Path(__file__).parents[2]
SOURCES = [
    path
    for folder in ("harness", "generators", "reports")
    for path in (ROOT / folder).rglob("*")
    if path.suffix in (".py", ".R", ".html")
]


def mentioning(pattern):
    found = (path for path in SOURCES if re.search(pattern, path.read_text(encoding="utf-8")))
    return {path.relative_to(ROOT).as_posix() for path in found}


def test_nearest_neighbours_are_known_only_to_their_own_files_and_the_public_names():
    files = mentioning(r"\bknn\b|k-NN|n_neighbors|\.neighbours\b|nearest.neighbour")
    others = {path for path in files if "neighbours" not in path}
    assert others <= {
        "harness/fitgate/__init__.py",
        "harness/fitgate/fitting/arrays.py",
        "harness/fitgate/strategies.py",
    }


def test_no_code_outside_the_kinds_asks_which_kind_it_has():
    names = "|".join(KINDS)
    asking = mentioning(rf"KINDS\[|kind(\.name)? (==|!=|in|not in) \(?\"({names})\"")
    assert {path for path in asking if "/kinds/" not in path} == set()


def test_no_module_imports_itself_by_way_of_others():
    packages = ("fitgate", "fitgate_base", "fitgate_generators", "fitgate_reports")
    graph = grimp.build_graph(*packages, exclude_type_checking_imports=True, cache_dir=None)
    for module in graph.modules:
        for other in graph.find_modules_directly_imported_by(module):
            assert not graph.chain_exists(other, module), (module, other)
