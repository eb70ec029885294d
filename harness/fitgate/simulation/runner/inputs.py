"""The files and settings that a run's values depend on."""

import hashlib
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from importlib.machinery import PathFinder
from modulefinder import ModuleFinder
from pathlib import Path

import numpy as np

from fitgate.simulation.checks.check import Claim
from fitgate.simulation.runner.environment import environment
from fitgate.simulation.runner.plan import Plan
from fitgate.subjects.revision import AtRevision
from fitgate.subjects.sources import Command, Named, Pickled, Source
from fitgate.subjects.user import UserSubject
from fitgate_base.process.loading import import_root
from fitgate_generators.python import Python


def fingerprint(plan: Plan, claims: Sequence[Claim]) -> dict[str, str]:
    """What a message would call each input → a digest of it."""
    options = plan.studies[0].options
    documents = [study.document.content for study in plan.studies]
    objects = [s.content for s in _sources(claims) if isinstance(s, Pickled)]
    named = options.subject if isinstance(options.subject, str) else None
    settings = {
        "the version of fitgate or of a library": environment(),
        "the scenario": documents,
        "the seed": [study.seed for study in plan.studies],
        "--set": options.overrides,
        "--rtol, --precision or --timeout": (options.tolerance, options.timeout),
        "--subject or --as": (named, str(options.kind), options.args),
        "the choice of checks": [claim.label.id for claim in claims],
    }
    files = {*code_files(claims), *_module_files(claims), *data_files(claims)}
    return {
        **{what: _digest(value) for what, value in settings.items()},
        **{str(path): _digest_of_file(path) for path in sorted(files)},
        "the subject": _digest(objects),
        "the revision": _digest([s.commit for s in _sources(claims) if isinstance(s, AtRevision)]),
    }


def data_files(claims: Iterable[Claim]) -> set[Path]:
    cells = {watch.cell for claim in claims for watch in claim.watches}
    return {path.resolve() for path in {path for cell in cells for path in cell.generator.files}}


def code_files(claims: Sequence[Claim]) -> Iterator[Path]:
    """The files that the scenarios name as code, and the neighbours that those import."""
    for source in _sources(claims):
        if isinstance(source, Command):
            named = (source.folder / word for word in source.words if len(word) < 200)
            yield from (f for f in named if f.is_file() and f.is_relative_to(source.folder))
    for place in _places(claims):
        if isinstance(place, Path):
            yield place
            yield from _imported_neighbours(place)


def _sources(claims: Sequence[Claim]) -> list[Source]:
    subjects = (subject for claim in claims for subject in claim.subjects)
    return list(dict.fromkeys(s.source for s in subjects if isinstance(s, UserSubject)))


def _places(claims: Sequence[Claim]) -> set[Path | str]:
    generators = (watch.cell.generator for claim in claims for watch in claim.watches)
    places = {generator.code[0] for generator in generators if isinstance(generator, Python)}
    return places | {source.place for source in _sources(claims) if isinstance(source, Named)}


def _module_files(claims: Sequence[Claim]) -> Iterator[Path]:
    """The files of code that was named as a module, passed as an object, or defines a kind."""
    files = [_file_of(place) for place in _places(claims) if isinstance(place, str)]
    references = [s.reference for s in _sources(claims) if isinstance(s, Pickled)]
    references += {subject.kind.address for claim in claims for subject in claim.subjects}
    files += [Path(reference.rpartition(":")[0]) for reference in filter(None, references)]
    for path in filter(Path.is_file, filter(None, files)):
        yield path
        # Following an installed library's imports would read most of the environment.
        if not path.is_relative_to(sys.base_prefix) and "site-packages" not in path.parts:
            yield from _imported_neighbours(path)


def _file_of(module: str) -> Path | None:
    """Found without importing the module's package, which would run the user's code here."""
    folders, origin = [str(Path.cwd()), *sys.path], None
    for part in module.split("."):
        if (spec := PathFinder.find_spec(part, folders)) is None:
            return None
        folders, origin = list(spec.submodule_search_locations or ()), spec.origin
    return Path(origin) if origin else None


def _imported_neighbours(path: Path) -> Iterator[Path]:
    """The files beside `path`, or in its package, that it imports."""
    if path.suffix.lower() != ".py":
        return
    root = import_root(path)
    finder = ModuleFinder([str(root)])
    with suppress(ImportError, SyntaxError, AttributeError):
        finder.import_hook(".".join(path.relative_to(root).with_suffix("").parts))
    files = (getattr(module, "__file__", None) for module in finder.modules.values())
    yield from map(Path, filter(None, files))


def _digest(value: object) -> str:
    with np.printoptions(threshold=sys.maxsize, floatmode="unique"):
        # An object in a scenario from Python has another address in each process.
        text = re.sub(r" at 0x[0-9a-f]+", "", ascii(value))
    return hashlib.sha256(text.encode()).hexdigest()


def _digest_of_file(path: Path) -> str:
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
