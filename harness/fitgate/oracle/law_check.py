"""Check one law of one subject, and explain a violation."""

from dataclasses import replace

from fitgate.oracle import causes
from fitgate.oracle.case import INPUTS
from fitgate.oracle.findings import Findings
from fitgate.oracle.law_search import Search, Violation
from fitgate.oracle.with_cause import with_cause
from fitgate_generators.streams import stream_key
from fitgate_reports.results.records import CheckResult, Status
from fitgate_reports.text import counted

_SHRINK_CALLS = 100


def check_law(
    blank: CheckResult, search: Search, findings: Findings | None, seed: int, examples: int
) -> CheckResult:
    """`blank` says which check this is. Without `findings`, a violation is not explained."""
    law, tolerance = search.law, search.tolerance
    violation = search.run(stream_key(seed, law.name), examples, shrink_calls=0)
    result = replace(blank, replicates=search.tried)
    if violation is None and not search.tried:
        message = "the subject returns nothing that this law covers"
        return replace(result, status=Status.SKIP, message=message)
    if violation is None:
        message = f"{law.statement}, on {counted(search.tried, 'data set')}"
        return replace(result, status=Status.PASS, message=message)
    result = replace(result, status=Status.FAIL, severity=violation.severity)
    if findings is None:
        return replace(result, message=violation.describe())
    if explained := _as_a_wrong_answer(result, violation, search, findings):
        return explained
    violation = search.run(stream_key(seed, law.name), examples, _SHRINK_CALLS) or violation
    return replace(
        result,
        message=violation.describe(),
        cause=causes.of_failure(violation.crash).tag if violation.crash else None,
        details=violation.crash.details if violation.crash else None,
        counterexample=violation.save(search.subject, tolerance),
    )


def _as_a_wrong_answer(
    result: CheckResult, violation: Violation, search: Search, findings: Findings
) -> CheckResult | None:
    """A broken law means a wrong answer, and the referee can say which and why."""
    if violation.crash and violation.crash.fatal:
        findings.caller.lost(violation.crash.mode)
    if violation.crash and violation.crash.is_value_error:
        findings.caller.minimum_rows = search.minimum_rows()
    search = replace(search, tolerance=replace(search.tolerance, basic=True))
    for design in violation.designs:
        evaluation = findings.caller.put(search.case(design))
        if not findings.is_new(INPUTS):
            evaluation = evaluation.ignoring_inputs()
        if evaluation.faults:
            return with_cause(findings, replace(result, message=violation.describe()), evaluation)
    return None
