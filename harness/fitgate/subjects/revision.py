"""`git:REVISION`: a subject as it stood at a commit of its repository.

The worker copies the commit into a folder of its own, through an index of its own, so the
repository's working tree and index are never touched.
"""

import os
import subprocess
import sys
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from fitgate.subjects.adapter import Interface
from fitgate.subjects.sources import Command, Loaded, Named, Pickled, source_of_text
from fitgate.subjects.user import UserSubject
from fitgate_base.errors import InputError
from fitgate_base.process import worker

PREFIX = "git:"

_INSTALLED = {"site-packages", "dist-packages"}


def at_revision(subject: object, revision: str) -> UserSubject:
    """The same subject, with the same arguments, from another commit."""
    source = subject.source if isinstance(subject, UserSubject) else None
    if isinstance(source, Pickled) and source.reference:
        source = source_of_text(source.reference, Path())
    if not isinstance(subject, UserSubject) or not isinstance(source, Named | Command):
        raise InputError(f"{PREFIX}{revision} needs a subject that is named in a file of yours")
    root = Path(_git(_folder_of(source), "rev-parse", "--show-toplevel")).resolve()
    try:
        commit = _git(root, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    except InputError:
        raise InputError(
            f"the repository {root} has no revision {revision!r}; in CI, it may need fetching"
        ) from None
    earlier = AtRevision(source, root, commit)
    return replace(subject, label=PREFIX + revision, source=earlier, isolated=True, stands_in=False)


@dataclass(frozen=True)
class AtRevision:
    source: Named | Command
    root: Path
    commit: str

    @property
    def worker(self) -> Hashable:
        return self

    def record(self) -> dict[str, Any]:
        return {**self.source.record(), "revision": self.commit}

    def load(self, interface: Interface, args: Mapping[str, Any]) -> Loaded:
        scratch = worker.own_folder()
        assert scratch, "swapping the imports is safe only in a worker"
        copy = _Copy(self.root, scratch / self.commit)
        if not copy.folder.exists():
            index = {"GIT_INDEX_FILE": f"{copy.folder}.index"}
            _git(self.root, "read-tree", "--no-sparse-checkout", self.commit, **index)
            _git(self.root, "checkout-index", "--all", f"--prefix={copy.folder}{os.sep}", **index)
            sys.path[:0] = [str(copy.of(p)) for p in map(Path, (".", *sys.path)) if copy.has(p)]
            sys.meta_path.insert(0, copy)
        return self._in(copy).load(interface, args)

    def _in(self, copy: _Copy) -> Named | Command:
        source = self.source
        if isinstance(source, Command):
            inside = {w for w in source.words if Path(w).is_absolute() and copy.has(Path(w))}
            words = tuple(str(copy.of(Path(w))) if w in inside else w for w in source.words)
            return Command(words, copy.of(source.folder))
        if isinstance(source.place, str):
            return source
        if not copy.of(source.place).is_file():
            raise InputError(f"{source.place.relative_to(self.root)} is not in that revision")
        return Named(copy.of(source.place), source.name)


@dataclass(frozen=True)
class _Copy:
    """The commit's files. As an import hook, it swaps them in for the working tree's.

    Without it, a package that is installed in editable mode would still be today's.
    """

    root: Path
    folder: Path

    def has(self, path: Path) -> bool:
        path = path.resolve()
        # A virtual environment often lies inside the repository.
        theirs = _INSTALLED.intersection(path.parts) or path.is_relative_to(sys.prefix)
        return path.is_relative_to(self.root) and (
            not theirs or self.root.is_relative_to(sys.prefix)
        )

    def of(self, path: Path) -> Path:
        return self.folder / path.resolve().relative_to(self.root)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        others = (finder for finder in sys.meta_path if finder is not self)
        spec = next(filter(None, (finder.find_spec(name, path) for finder in others)), None)
        if (
            spec is None
            or not spec.origin
            or not spec.has_location
            or not self.has(Path(spec.origin))
        ):
            return spec
        file = self.of(Path(spec.origin))
        home = file.parent.parent if spec.submodule_search_locations else file.parent
        if earlier := PathFinder.find_spec(name, [str(home)]):
            return earlier
        raise ModuleNotFoundError(f"{name} is not in that revision", name=name)


def _folder_of(source: Named | Command) -> Path:
    if isinstance(source, Command):
        return source.folder
    if isinstance(source.place, Path):
        return source.place.parent
    package = source.place.partition(".")[0]
    spec = PathFinder.find_spec(package, [str(Path.cwd())]) or find_spec(package)
    places = [*(spec.submodule_search_locations or ()), spec.origin] if spec else []
    found = Path(next(filter(None, places), "site-packages"))
    if _INSTALLED.intersection(found.parts):
        raise InputError(f"{package} is an installed copy; name its file in the repository")
    return found if found.is_dir() else found.parent


def _git(folder: Path, *arguments: str, **environment: str) -> str:
    try:
        done = subprocess.run(
            ["git", "-C", str(folder), *arguments],
            env={**os.environ, **environment},
            capture_output=True,
            check=False,
        )
    except OSError as error:
        raise InputError(f"cannot run git: {error.strerror}") from None
    if done.returncode:
        raise InputError(f"in {folder}, git says: {os.fsdecode(done.stderr).strip()}")
    return os.fsdecode(done.stdout).rstrip("\r\n")
