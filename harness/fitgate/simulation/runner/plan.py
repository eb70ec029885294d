"""Fix every check's id and meet every mistake in the input, before anything is fitted."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

from fitgate.kinds.guess import require_loadable
from fitgate.kinds.registry import DEFAULT_KIND
from fitgate.kinds.subjects import make_subject
from fitgate.simulation.checks.check import Check, Claim, Skipped
from fitgate.simulation.checks.performance import performance_claims
from fitgate.simulation.checks.registry import parse_check
from fitgate.simulation.checks.show import Display, Shown
from fitgate.simulation.scenario.accept import tolerated
from fitgate.simulation.scenario.document import Document, read_document
from fitgate.simulation.scenario.options import Options
from fitgate.simulation.scenario.settings import Performance
from fitgate.simulation.scenario.study import PreparedCell, Study
from fitgate.simulation.scenario.sweep import idle_params, settable
from fitgate.simulation.scenario.vocabulary import DATA_NAMES
from fitgate.subjects.user import WrongShape
from fitgate_base.errors import InputError, unknown
from fitgate_base.expressions.expression import Expression
from fitgate_reports.results.records import CheckResult
from fitgate_reports.results.subjects import SubjectName

MAX_CLAIMS = 100_000

Source = str | PathLike[str] | Mapping[str, Any]


@dataclass
class Plan:
    claims: list[Claim] = field(default_factory=list)
    studies: list[Study] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    owners: dict[str, Study] = field(default_factory=dict)
    """By the id of each claim."""

    @property
    def checks(self) -> list[Claim]:
        return [claim for claim in self.claims if not isinstance(claim, Display)]

    @property
    def subject_names(self) -> tuple[SubjectName, ...]:
        return tuple(name for study in self.studies for name in study.subject_names)

    def finished(self, claim: Claim, result: CheckResult) -> CheckResult:
        """The result with its scenario's seed, and as known if the scenario accepts it."""
        study = self.owners[claim.label.id]
        if result.severity:
            result = replace(result, severity=replace(result.severity, seed=study.seed))
        return tolerated(
            result, study.scenario.accept, other_seed=study.seed != study.scenario.seed
        )

    def uses_offered(self, claim: Claim) -> bool:
        """Whether the claim is about the subject that the run was given."""
        return any(subject.stands_in for subject in claim.subjects)


def make_plan(sources: Sequence[Source], options: Options) -> Plan:
    if not sources:
        raise InputError("there is no scenario to run")
    if options.subject is not None:
        _require_usable(options)
    plan = Plan(studies=[Study(document, options) for document in read_documents(sources)])
    require_overrides_used(plan.studies, options)
    for study in plan.studies:
        for claim in _claims(study, plan.notes):
            if (other := plan.owners.setdefault(claim.label.id, study)) is not study:
                clash = f"{other.document.path} has the check {claim.label.id!r} too"
                raise study.document.place(InputError(f"{clash}; give one a name", key=("name",)))
            plan.claims.append(claim)
    return plan


def require_subject_used(plan: Plan, claims: Iterable[Claim], options: Options) -> None:
    if options.subject is not None and not any(map(plan.uses_offered, claims)):
        raise InputError(
            f"no check uses --subject (as {options.kind or DEFAULT_KIND}): it stands in only for a "
            "model of its kind that names no subject, and a check must need what it returns"
        )


def require_overrides_used(studies: Sequence[Study], options: Options) -> None:
    for key in options.overrides:
        if not any(key in study.overrides for study in studies):
            known = [name for study in studies for name in settable(study.scenario)]
            raise InputError(f"--set: {unknown('key', key, known)}")


def read_documents(sources: Sequence[Source]) -> Iterator[Document]:
    seen = set()
    for source in sources:
        if isinstance(source, Mapping):
            yield Document(dict(source))
            continue
        for path in _scenario_files(Path(source)):
            if path.resolve() not in seen:
                seen.add(path.resolve())
                yield read_document(path)


def _scenario_files(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError("there is no such file or folder; `fitgate init` writes a starter", path)
    if not path.is_dir():
        return [path]
    found = [
        file
        for file in sorted(path.rglob("*"))
        if file.suffix.lower() in (".yaml", ".yml")
        and not file.is_dir()
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
    ]
    if not found:
        raise InputError("there is no .yaml or .yml file in or under this folder", path)
    return found


def _require_usable(options: Options) -> None:
    """Here, so that a mistake in --subject is not laid at a scenario's line."""
    subject = make_subject(
        options.subject, options.kind or DEFAULT_KIND, args=options.args, timeout=options.timeout
    )
    try:
        require_loadable(subject)
    except WrongShape:
        # A model's `as` or `args` may yet make it fit.
        return


def _claims(study: Study, notes: list[str]) -> list[Claim]:
    scenario, blame = study.scenario, study.document.blame
    checks: list[Check] = []
    chosen = []
    for index, written in enumerate(scenario.checks):
        with blame("checks", index):
            checks.append(parse_check(written))
            chosen.append({id(point) for point in checks[-1].chosen(study)})
    with blame():
        _require_work(study, sum(len(points) or 1 for points in chosen))
    for name in idle_params(scenario, study.points):
        notes.append(f"{study.name}: {name} is swept, but nothing uses it, so its cells are alike")
    needs_data = scenario.data or scenario.show or any(check.needs_data for check in checks)
    read = [*scenario.show, *scenario.truth.values(), *(e for c in checks for e in c.expressions)]
    columns = _columns_named(each for each in read if isinstance(each, Expression))
    by_check: list[list[Claim]] = [[] for _ in checks]
    shown: list[Claim] = []
    for point in study.points:
        prepared: Any = study.prepare(point, columns) if needs_data else None
        notes += prepared.notes if prepared else ()
        for index, check in enumerate(checks):
            if id(point) in chosen[index]:
                with blame("checks", index):
                    by_check[index] += check.claims_in(study, point, prepared)
        shown += _displays(study, prepared)
    for index, check in enumerate(checks):
        with blame("checks", index):
            by_check[index] = check.gather(study, by_check[index])
            if not chosen[index]:
                key = next(key for key in check.where if key in study.overrides)
                label = check.label(study, scenario.checks[index][check.kind], check.where)
                by_check[index] = [Skipped.by_override(label, key)]
    _tell_apart(study, by_check)
    _require_accepted_ids(study, [claim.label.id for claims in by_check for claim in claims])
    every = [*(claim for claims in by_check for claim in claims), *shown]
    for watch in (watch for claim in every for watch in claim.watches):
        watch.cell.reads.update(watch.reads)
    return every


def _displays(study: Study, prepared: PreparedCell) -> Iterator[Claim]:
    for index, entry in enumerate(dict.fromkeys(study.scenario.show)):
        with study.document.blame("show", index):
            if isinstance(entry, Performance):
                yield from performance_claims(entry.performance, study, prepared)
            else:
                yield Shown.of(entry, study, prepared)


def _require_accepted_ids(study: Study, ids: list[str]) -> None:
    """An entry for a check that is gone or misspelt would look as if it did something."""
    for index, entry in enumerate(study.scenario.accept):
        # --set takes cells out of a sweep.
        if not study.overrides and not any(entry.check in check_id for check_id in ids):
            message = f"accept: {entry.check!r} matches no check's id; `fitgate list` prints them"
            raise study.document.place(InputError(message, key=("accept", index, "check")))


def _require_work(study: Study, checks: int) -> None:
    count = checks + len(study.scenario.show) * len(study.points)
    if not count:
        raise InputError("the scenario has no checks and shows nothing", key=("checks",))
    if count > MAX_CLAIMS:
        message = f"a scenario may make {MAX_CLAIMS:,} checks (checks × cells), not {count:,}"
        raise InputError(message, key=("sweep",))


def _columns_named(expressions: Iterable[Expression]) -> list[str]:
    """Every column that data_mean and its like could mean. A column's name may hold dots."""
    paths = [n.path[1:] for e in expressions for n in e.names if n.path[0] in DATA_NAMES]
    sides = (
        side for path in paths for cut in range(len(path)) for side in (path[:cut], path[cut:])
    )
    return list(dict.fromkeys(".".join(side) for side in sides if side))


def _tell_apart(study: Study, by_check: list[list[Claim]]) -> None:
    counts = Counter(claim.label.id for claims in by_check for claim in claims)
    seen = set()
    for index, claims in enumerate(by_check):
        for claim in claims:
            if counts[claim.label.id] > 1:
                claim.label = claim.label.extended(claim.label.detail)
            if claim.label.id in seen:
                message = f"another check also has the id {claim.label.id!r}; give one a name"
                raise study.document.place(InputError(message, key=("checks", index)))
            seen.add(claim.label.id)
