"""Which probes and laws a subject meets, and what the results do and do not vouch for."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from fitgate.conformance import certified
from fitgate.conformance.minimum import stated
from fitgate.conformance.probe import Level, Probe
from fitgate.conformance.probe_log import ProbeLog
from fitgate.conformance.probe_runner import ProbeRunner, RequireShape, summary
from fitgate.conformance.strd import Problem
from fitgate.core.call import Ability
from fitgate.core.kind import Kind
from fitgate.oracle.laws import Law
from fitgate.oracle.tolerance import Tolerance
from fitgate.subjects.subject import Subject, unread_remark
from fitgate_reports.results.records import CheckResult, Figure, Status

_MOST_ROWS_TELLING = 300
"""On longer data, t is too near the normal to tell which convention a subject follows."""
_MOST_LOSSES = 12
_MOST_LOST_IN_A_ROW = 3
_ONLY_ELSEWHERE = "It passed when run again: look for kept state or random draws."


@dataclass(frozen=True)
class Seen:
    """What probes have shown of the subject, besides their verdicts."""

    returned: tuple[str, ...] = ()
    unread: tuple[str, ...] = ()
    conventions: tuple[str, ...] = ()
    shortened: tuple[str, ...] = ()
    minimum: tuple[int, ...] = ()
    """The fewest rows that it takes, if it has such a limit."""

    @classmethod
    def of(cls, probe: Probe, log: ProbeLog, minimum: int) -> Seen:
        slow = f"{probe.id} tried only {log.cut_short}, because the subject is slow"
        telling = [each for each in log.steps if each.case.design.n <= _MOST_ROWS_TELLING]
        return cls().plus(
            cls(
                tuple(name for each in log.steps for name in each.answers.values),
                tuple(name for each in log.steps for name in each.answers.unread),
                tuple(words for each in telling for words in sorted(each.judgement.conventions)),
                (slow,) if log.cut_short else (),
                (minimum,) if minimum else (),
            )
        )

    def plus(self, more: Seen) -> Seen:
        pairs = zip(vars(self).values(), vars(more).values(), strict=True)
        return Seen(*(tuple(dict.fromkeys(old + new)) for old, new in pairs))


@dataclass(frozen=True)
class Outcome:
    result: CheckResult
    figures: tuple[Figure, ...] = ()
    seen: Seen = field(default_factory=Seen)


@dataclass(eq=False)
class Suite:
    """One subject's checks. Later ones refer to the findings of earlier ones."""

    subject: Subject
    level: Level
    tolerance: Tolerance
    seed: int
    require_shape: RequireShape | None
    strd: Path | None = None
    seen: Seen = field(default_factory=Seen)
    _lost_in_a_row: int = 0

    @cached_property
    def checks(self) -> dict[str, Probe | Law]:
        """By id, in the order in which they run."""
        free = self.subject.free
        return {name: c for name, c in self._offered.items() if c.needs is None or c.needs in free}

    def run(self, check_id: str, blank: CheckResult, screened: Outcome | None = None) -> Outcome:
        """`blank` says which check this is. `screened` is what `screen` gave for it elsewhere."""
        if screened and screened.result.status is not Status.FAIL:
            outcome = screened
            self._runner.passed[check_id] = screened.result.status is Status.PASS
        else:
            outcome = self._run_here(check_id, blank)
            if screened and outcome.result.status is not Status.FAIL:
                outcome = replace(screened, result=replace(screened.result, advice=_ONLY_ELSEWHERE))
        self.seen = self.seen.plus(outcome.seen)
        return outcome

    def screen(self, check_id: str, blank: CheckResult) -> Outcome:
        """Find out whether the check fails, without the cost of explaining it."""
        check = self.checks[check_id]
        if isinstance(check, Law):
            return Outcome(self._runner.law(check, blank, explain=False))
        log = self._runner.gather(check, stop_at_failure=True)
        return self._outcome(check, log, summary(blank, check, log))

    def may_run_apart(self, check_id: str) -> bool:
        """One process makes all the calls of the basic probes, so that kept state shows.

        A crossed probe stays too, since it needs the results of others.
        """
        check = self.checks[check_id]
        return isinstance(check, Law) or (check.level > Level.BASIC and not check.is_crossed)

    def fresh(self) -> Suite:
        """For another process. This one has made sure of the subject's shape."""
        subject = self._runner.caller.subject
        return Suite(subject, self.level, self.tolerance, self.seed, None, self.strd)

    @property
    def has_lost_calls(self) -> bool:
        """The subject has hung or died."""
        return self._runner.caller.losses > 0

    def _run_here(self, check_id: str, blank: CheckResult) -> Outcome:
        caller, check = self._runner.caller, self.checks[check_id]
        losses = caller.losses
        if losses >= _MOST_LOSSES or self._lost_in_a_row >= _MOST_LOST_IN_A_ROW:
            reason = "not run, because the subject keeps hanging or dying"
            return Outcome(replace(blank, status=Status.SKIP, message=reason))
        if isinstance(check, Law):
            outcome = Outcome(self._runner.law(check, blank))
        else:
            outcome = self._probe(check, blank)
        if outcome.result.status is not Status.SKIP:
            self._lost_in_a_row = self._lost_in_a_row + 1 if caller.losses > losses else 0
        return outcome

    @property
    def notes(self) -> Iterator[str]:
        seen, subject = self.seen, self.subject
        if len(seen.returned) > 1 or (seen.returned and subject.kind.call.options):
            yield f"judged: {', '.join(seen.returned)}"
        for minimum in seen.minimum:
            yield f"the subject {stated(minimum)}; the rows of shorter data sets were repeated"
        if seen.unread:
            yield unread_remark(seen.unread)
        if seen.conventions:
            yield f"where libraries differ, it keeps to this: {'; '.join(seen.conventions)}"
        needed = {check.needs for check in self._offered.values()}
        keywords = [name for name in subject.kind.call.keywords if name in needed]
        if lacking := [name for name in keywords if name not in subject.abilities]:
            yield f"not probed, as the subject has no such parameters: {', '.join(lacking)}"
        if fixed := [
            f"{name} = {subject.fixed[name]}" for name in keywords if name in subject.fixed
        ]:
            yield f"not probed, as they are fixed: {', '.join(fixed)}"
        if Ability.ARRAYS in needed and Ability.ARRAYS not in subject.abilities:
            yield "dtypes and containers are probed only in your own Python code"
        yield from seen.shortened

    def _probe(self, probe: Probe, blank: CheckResult) -> Outcome:
        log = self._runner.gather(probe)
        result = summary(blank, probe, log)
        if log.failures:
            result = self._runner.explain(result, probe, log)
        return self._outcome(probe, log, result)

    def _outcome(self, probe: Probe, log: ProbeLog, result: CheckResult) -> Outcome:
        problem = self._problems.get(probe)
        figures = [f for each in log.steps if problem for f in certified.figures(problem, each)]
        return Outcome(
            result, tuple(figures), Seen.of(probe, log, self._runner.caller.minimum_rows)
        )

    @cached_property
    def _runner(self) -> ProbeRunner:
        return ProbeRunner(self.subject, self.tolerance, self.seed, self.require_shape)

    @cached_property
    def _problems(self) -> dict[Probe, Problem]:
        return {} if self.strd is None else certified.read_problems(self.strd, self.subject.kind)

    @cached_property
    def _offered(self) -> dict[str, Probe | Law]:
        kind = self.subject.kind
        probes = [probe for probe in _in_order(kind) if probe.level <= self.level]
        by_id = {probe.id: probe for probe in (*probes, *self._problems)}
        return {**by_id, **{f"law/{law.name}": law for law in kind.laws}}


def _in_order(kind: Kind) -> list[Probe]:
    """Family by family, the plainest first, since their failures explain the rest."""
    families: dict[str, list[Probe]] = {"tidy": []}
    for probe in kind.probes:
        families.setdefault(probe.family, []).append(probe)
    ordered = sorted(filter(None, families.values()), key=lambda f: min(p.level for p in f))
    return [probe for family in ordered for probe in family]
