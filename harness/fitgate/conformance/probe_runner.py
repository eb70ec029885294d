"""Run one probe, or one law, and say what came of it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from fitgate.conformance.case_factory import CaseFactory
from fitgate.conformance.pacing import Pace
from fitgate.conformance.probe import Level, Probe
from fitgate.conformance.probe_log import ProbeLog
from fitgate.oracle.caller import Caller
from fitgate.oracle.case import CRASH, INPUTS, Case, Evaluation
from fitgate.oracle.findings import Findings
from fitgate.oracle.law_search import Search
from fitgate.oracle.laws import NAMES, Law
from fitgate.simulation.checks.check import Label
from fitgate.simulation.scenario.options import Options
from fitgate.subjects.shape import require_shape
from fitgate.subjects.subject import FailureMode, Subject
from fitgate_generators.streams import stream, stream_key
from fitgate_reports.results.records import CheckResult, Status
from fitgate_reports.text import counted

_LAW_EXAMPLES = 15
_LAW_SHRINK_CALLS = 100
_PLAIN_DIGITS = 3
_PLAINEST = "tidy/shapes"
_REFUSAL = re.compile(
    r"HC\d|cluster|\bcov(_type)?\b|implemented|support|unknown|one of", re.IGNORECASE
)
"""What tells an option that was turned down from an accident on the way to it."""


def label(check_id: str) -> Label:
    family, _, name = check_id.partition("/")
    return Label(family, "property" if family == "law" else "probe", name, {})


class ProbeRunner:
    def __init__(self, subject: Subject, options: Options) -> None:
        self.caller = Caller(subject)
        self.notes: list[str] = []
        self.returned: dict[str, None] = {}
        self.unread: dict[str, None] = {}
        self._abilities = subject.abilities
        self._findings = Findings(self.caller)
        self._options = options
        self._shape_is_known = False

    def probe(self, probe: Probe) -> tuple[CheckResult, ProbeLog]:
        log = ProbeLog(probe.ladder)
        self._sit(probe, log)
        result = partial(label(probe.id).result, replicates=len(log.steps))
        if log.failures:
            return result(Status.FAIL, judged=log.right, **self._explain(probe, log)), log
        if log.declined:
            return result(Status.SKIP, f"declined: the subject {log.declined[0]}"), log
        if not log.judged_anything:
            return result(Status.SKIP, "nothing that it returns can be judged here"), log
        found = {"judged": log.right, "evidence": log.digits_by_step}
        return result(Status.PASS, log.pass_message, **found), log

    def law(self, law: Law, check_id: str) -> CheckResult:
        subject, tolerance = self.caller.subject, self._options.tolerance
        self._require_shape(None)
        search, seed = (
            Search(law, subject, tolerance),
            stream_key(self._options.seed or 0, law.name),
        )
        violation = search.run(seed, _LAW_EXAMPLES, shrink_calls=0)
        result = partial(label(check_id).result, replicates=search.tried)
        if violation is None and not search.tried:
            return result(Status.SKIP, "the subject returns nothing that this law covers")
        if violation is None:
            return result(Status.PASS, f"{law.statement}, on {counted(search.tried, 'data set')}")
        if violation.crash and violation.crash.fatal:
            self.caller.lost(violation.crash.mode)
        # A broken law means a wrong answer, and the referee can say which and why.
        for design in violation.designs:
            evaluation = self._put(self._factory(check_id, Level.BASIC).case(design, NAMES))
            if evaluation.faults:
                found = self._findings.explain(check_id, evaluation)
                seen = {"message": violation.describe()} if found["like"] else {}
                return result(Status.FAIL, **found | seen)
        violation = search.run(seed, _LAW_EXAMPLES, _LAW_SHRINK_CALLS) or violation
        saved = violation.save(subject, tolerance)
        return result(Status.FAIL, violation.describe(), counterexample=saved)

    def _put(self, case: Case) -> Evaluation:
        evaluation = self.caller.put(case)
        self._require_shape(evaluation)
        self.returned |= dict.fromkeys(evaluation.answers.values)
        self.unread |= dict.fromkeys(evaluation.answers.unread)
        return evaluation if self._findings.is_news(INPUTS) else evaluation.ignoring_inputs()

    def _require_shape(self, first: Evaluation | None) -> None:
        if not self._shape_is_known:
            # Only plain data can tell: on a column vector, say, any error is allowed.
            is_plain = first and (first.answers.failure is None or not first.case.may_raise)
            require_shape(self.caller.subject, first.answers if first and is_plain else None)
        self._shape_is_known = True

    def _sit(self, probe: Probe, log: ProbeLog) -> None:
        for step, case in self._cases(probe):
            # Settling a wrong value takes several exact solutions, and one old story is enough.
            stale = {fault for fault in log.wrong if not self._findings.is_news(fault)}
            names = tuple(name for name in case.names if name not in stale)
            if stale and not set(names) & set(log.right):
                return
            evaluation = self._put(replace(case, names=names))
            if evaluation.crash and self._declines(probe, evaluation):
                log.declined.append(evaluation.crash.message)
                continue
            log.add(evaluation, step)
            costly = probe.ladder and probe.ladder.paced
            if (evaluation.crash and evaluation.crash.fatal) or (costly and evaluation.faults):
                return

    def _declines(self, probe: Probe, evaluation: Evaluation) -> bool:
        if evaluation.crash is None or evaluation.crash.mode is not FailureMode.RAISED:
            return False
        if not probe.may_decline:
            return probe.level is Level.EXTREME
        return bool(_REFUSAL.search(evaluation.crash.message))

    def _cases(self, probe: Probe) -> Iterator[tuple[float, Case]]:
        ladder, pace = probe.ladder, Pace(self._options.timeout)
        if ladder is None:
            yield from ((0, case) for case in probe.cases(self._factory(probe.id, probe.level)))
            return
        for step in ladder.within(self._options.tolerance.precision):
            if ladder.paced and not pace.allows(step):
                reach = ladder.as_far_as(pace.timings[-1][0])
                self.notes.append(f"{probe.id} tried only {reach}, because the subject is slow")
                return
            slowest = 0.0
            # A new factory on the same stream, so that the data differs in the step alone.
            for case in probe.cases(self._factory(probe.id, probe.level), step):
                yield step, case
                slowest = max(slowest, self.caller.seconds)
            pace.timings.append((step, slowest))

    def _factory(self, name: str, level: Level) -> CaseFactory:
        tolerance = replace(self._options.tolerance, tails=level > Level.BASIC)
        rng = stream(stream_key(self._options.seed or 0, name))
        return CaseFactory(self.caller.subject.kind, self._abilities, tolerance, rng)

    def _explain(self, probe: Probe, log: ProbeLog) -> dict[str, Any]:
        """Tell of the first failure that is plain to the eye, or else of the worst."""
        news = [r for r in log.failures if any(map(self._findings.is_news, r.faults))]
        chosen = min(news or log.failures, key=lambda r: max(r.digits, _PLAIN_DIGITS))
        # A crash on one shape says nothing of the others.
        everywhere = log.wrong - {CRASH} if log.right else log.wrong
        found = self._findings.explain(
            probe.id, chosen, everywhere if probe.id == _PLAINEST else ()
        )
        found["evidence"] += log.digits_by_step
        if news:
            found["advice"] = f"{log.reach} {found['advice']}".strip()
        return found
