"""Run one probe, or one law, and say what came of it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from fitgate.conformance.case_factory import CaseFactory
from fitgate.conformance.crossing import with_fewest_conditions
from fitgate.conformance.minimum import is_below_minimum, minimum_rows, with_enough_rows
from fitgate.conformance.owed import options_of, owed_names, tidy_case
from fitgate.conformance.pacing import Pace
from fitgate.conformance.probe import Level, Probe
from fitgate.conformance.probe_log import ProbeLog
from fitgate.core.input_format import InputFormat
from fitgate.oracle.caller import Caller
from fitgate.oracle.case import CRASH, INPUTS, Case, Evaluation
from fitgate.oracle.findings import Findings
from fitgate.oracle.law_check import check_law
from fitgate.oracle.law_search import Search
from fitgate.oracle.laws import Law
from fitgate.oracle.tolerance import Tolerance
from fitgate.subjects.subject import Answers, Failure, FailureMode, Subject, ability_for
from fitgate_generators.streams import stream, stream_key
from fitgate_reports.results.records import CheckResult, Status

RequireShape = Callable[[Subject, Answers | None], object]
"""Raises `InputError` if a subject's first answers show it to be of another kind."""

_LAW_EXAMPLES = 15
_VISIBLE_DIGITS = 3
"""An error with more right digits than this is hard to see in a message."""
_PLAINEST = "tidy/shapes"


class ProbeRunner:
    def __init__(
        self, subject: Subject, tolerance: Tolerance, seed: int, require_shape: RequireShape | None
    ) -> None:
        self.caller, self._subject = Caller(subject), subject
        self._findings = Findings(self.caller)
        self._tolerance, self._seed = tolerance, seed
        self._require_shape = require_shape
        self._on_tidy_data: dict[object, Evaluation] = {}
        self.passed: dict[str, bool] = {}
        """By id, for the probes that have run: whether the subject passed."""

    def gather(self, probe: Probe, *, stop_at_failure: bool = False) -> ProbeLog:
        """Put the probe's cases to the subject."""
        log = ProbeLog(probe.ladder)
        for step, case in self._cases(probe, log):
            # Skip quantities already reported as wrong: confirming each costs several exact solves.
            reported = {fault for fault in log.wrong if not self._findings.is_new(fault)}
            names = tuple(name for name in case.names if name not in reported)
            if reported and not set(names) & set(log.right):
                break
            evaluation = self._evaluate(replace(case, names=names))
            if evaluation.crash and _declines(probe, evaluation):
                log.declined.append(evaluation.crash.message)
                continue
            evaluation = log.held_to_its_conventions(evaluation)
            log.add(evaluation, step)
            last = stop_at_failure or (probe.ladder and probe.ladder.paced)
            if (evaluation.crash and evaluation.crash.fatal) or (last and evaluation.faults):
                break
        self.passed[probe.id] = not (log.failures or log.declined)
        return log

    def explain(self, result: CheckResult, probe: Probe, log: ProbeLog) -> CheckResult:
        """Tell of the first failure that is plain to the eye, or else of the worst."""
        new = [each for each in log.failures if any(map(self._findings.is_new, each.faults))]
        chosen = min(new or log.failures, key=lambda each: max(each.digits, _VISIBLE_DIGITS))
        # A crash on one shape says nothing of the others.
        everywhere = log.wrong - {CRASH} if log.right else log.wrong
        if chosen.crash and chosen.crash.is_value_error:
            # Or shrinking would end on data that is refused for its length.
            self.caller.minimum_rows = minimum_rows(self._subject)
        chosen, together = with_fewest_conditions(chosen, self._evaluate)
        result = self._findings.explain(result, chosen, everywhere if probe.id == _PLAINEST else ())
        if not new:
            return result
        advice = log.reach, together, result.advice, _unpromised(probe, chosen)
        return replace(result, advice=" ".join(filter(None, advice)))

    def law(self, law: Law, blank: CheckResult, *, explain: bool = True) -> CheckResult:
        self._check_shape(None)
        minimum = partial(minimum_rows, self._subject)
        search = Search(law, self.caller.subject, replace(self._tolerance, basic=True), minimum)
        findings = self._findings if explain else None
        return check_law(blank, search, findings, self._seed, _LAW_EXAMPLES)

    def _evaluate(self, case: Case) -> Evaluation:
        evaluation = self._put(case)
        case, answers = evaluation.case, evaluation.answers
        if answers.failure and not evaluation.crash:
            # A refusal is right only from a subject that answers when nothing is unusual.
            plain = replace(case, input_format=InputFormat())
            control = self._put(plain) if case.input_format.is_unpromised else self._tidy(case)
            return control if control.crash else evaluation
        if not answers.failure and any(name not in answers.values for name in case.names):
            owed = owed_names(tuple(self._tidy(case).answers.values), case.design)
            if any(name in case.names and name not in answers.values for name in owed):
                return replace(evaluation, case=replace(case, owed=owed))
        return evaluation

    def _tidy(self, like: Case) -> Evaluation:
        options = options_of(like.design)
        if options not in self._on_tidy_data:
            case = tidy_case(self.caller.subject, like.design, like.tolerance)
            self._on_tidy_data[options] = self._put(case)
        return self._on_tidy_data[options]

    def _put(self, case: Case) -> Evaluation:
        caller = self.caller
        evaluation = caller.put(with_enough_rows(case, caller.minimum_rows))
        failure = evaluation.answers.failure
        if failure and not caller.minimum_rows and _is_too_short(self._subject, case, failure):
            caller.minimum_rows = minimum_rows(self._subject)
            return self._put(case)
        self._check_shape(evaluation)
        return evaluation if self._findings.is_new(INPUTS) else evaluation.ignoring_inputs()

    def _check_shape(self, first: Evaluation | None) -> None:
        require_shape, self._require_shape = self._require_shape, None
        if require_shape:
            # Only plain data can tell: on a column vector, say, any error is allowed.
            tells = first and (first.answers.failure is None or not first.case.may_raise)
            require_shape(self.caller.subject, first.answers if first and tells else None)

    def _cases(self, probe: Probe, log: ProbeLog) -> Iterator[tuple[float, Case]]:
        ladder = probe.ladder
        if ladder is None:
            yield from ((0, case) for case in probe.cases(self._factory(probe)) if case.is_valid)
            return
        caller = self.caller
        pace = Pace(caller.subject.timeout)
        for step in ladder.within(self._tolerance.precision):
            if ladder.paced and len(pace.sizes) == 1 and not pace.allows(step):
                pace = self._timed_again(probe, pace.sizes[0])
            if ladder.paced and not pace.allows(step):
                log.cut_short = ladder.as_far_as(pace.sizes[-1])
                return
            if ladder.paced:
                caller.cpu_clock = caller.subject.cpu_clock()
            cpu = wall = 0.0
            # A new factory on the same stream, so that the data differs in the step alone.
            for case in filter(lambda case: case.is_valid, probe.cases(self._factory(probe), step)):
                yield step, case
                cpu, wall = max(cpu, caller.cpu_seconds), max(wall, caller.seconds)
            pace.record(step, cpu, wall)

    def _timed_again(self, probe: Probe, step: float) -> Pace:
        """A subject's first call may import a library, which says nothing of its speed."""
        caller, pace = self.caller, Pace(self.caller.subject.timeout)
        cpu = wall = 0.0
        for case in probe.cases(self._factory(probe), step):
            caller.put(case)
            cpu, wall = max(cpu, caller.cpu_seconds), max(wall, caller.seconds)
        pace.record(step, cpu, wall)
        return pace

    def _factory(self, probe: Probe) -> CaseFactory:
        tolerance = replace(self._tolerance, basic=probe.level is Level.BASIC)
        rng = stream(stream_key(self._seed, probe.id))
        return CaseFactory(self.caller.subject, tolerance, rng, self._passes)

    def _passes(self, prefix: str) -> bool:
        """Runs the probes that were left out, so that no verdict depends on the selection."""
        subject = self.caller.subject
        probes = [
            probe
            for probe in subject.kind.probes
            if probe.id.startswith(prefix) and not probe.is_crossed
            if probe.needs is None or probe.needs in subject.free
        ]
        for probe in probes:
            if probe.id not in self.passed:
                self.gather(probe, stop_at_failure=True)
            if not self.passed[probe.id]:
                return False
        return bool(probes)


def summary(blank: CheckResult, probe: Probe, log: ProbeLog) -> CheckResult:
    """The probe's result. A failure has no cause or counterexample yet."""
    result = replace(blank, replicates=len(log.steps), warnings=log.warnings)
    if not log.failures and log.declined:
        return replace(
            result, status=Status.SKIP, message=f"declined: the subject {log.declined[0]}"
        )
    if not log.failures and not log.judged_anything:
        message = "nothing that it returns can be judged here"
        if probe.is_crossed and not log.steps:
            message = "not run, because the subject fails on such data even with nothing else"
        return replace(result, status=Status.SKIP, message=message)
    result = replace(result, judged=log.right, evidence=log.digits_by_step)
    if not log.failures:
        return replace(result, status=Status.PASS, message=log.pass_message)
    message = log.failures[0].describe()
    return replace(result, status=Status.FAIL, message=message, severity=log.severity)


def _is_too_short(subject: Subject, case: Case, failure: Failure) -> bool:
    designs = case.complete or case.design, case.input_format.earlier
    return any(design and is_below_minimum(subject, design, failure) for design in designs)


def _unpromised(probe: Probe, evaluation: Evaluation) -> str:
    if not evaluation.case.input_format.is_unpromised:
        return ""
    checks = "containers/" if probe.family == "containers" else probe.id
    return (
        "Subjects are promised only flat NumPy arrays of numbers, so raising an error on this "
        f"input would pass. If no caller ever sends it, opt out with --skip {checks}"
    )


def _declines(probe: Probe, evaluation: Evaluation) -> bool:
    """Whether an error says that the subject does not offer what the probe asks for."""
    crash, cov = evaluation.crash, evaluation.case.design.cov
    if crash is None or crash.mode is not FailureMode.RAISED:
        return False
    if not probe.may_decline:
        return probe.level is Level.EXTREME
    if "NotImplementedError" in crash.exceptions:
        return True
    option = rf"\b({cov}|{ability_for(cov)}|cov|cov_type|covariance)(s|ed|ing)?\b"
    return bool(crash.is_value_error and re.search(option, crash.message, re.IGNORECASE))
