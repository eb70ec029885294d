"""Give a scenario's wrong answer what `fitgate check` gives: a cause and a few rows."""

from collections import Counter
from dataclasses import replace

from fitgate.conformance.minimum import minimum_rows
from fitgate.oracle.caller import Caller
from fitgate.oracle.findings import Findings
from fitgate.oracle.with_cause import with_cause
from fitgate.simulation.checks.tally import Wrong
from fitgate_reports.results.records import CheckResult

_MOST_EXPLAINED = 12
"""For each subject. A sweep may fail in thousands of cells, and each takes many calls."""
_NOT_REPEATED = "Given this data set alone, it is right: look for kept state or random draws."


class Explainer:
    def __init__(self) -> None:
        self._findings: dict[str, Findings] = {}
        self._explained: Counter[str] = Counter()

    def explain(self, result: CheckResult, wrong: Wrong) -> CheckResult:
        # The subject may be a copy from another process, so it is known by its record.
        subject, key = wrong.subject, repr((wrong.subject.label, wrong.subject.record()))
        if self._explained[key] >= _MOST_EXPLAINED:
            return result
        self._explained[key] += 1
        findings = self._findings.setdefault(key, Findings(Caller(subject)))
        evaluation = findings.caller.put(wrong.case).ignoring_inputs()
        if evaluation.crash and evaluation.crash.is_value_error:
            # Or shrinking would end on data that is refused for its length.
            findings.caller.minimum_rows = min(minimum_rows(subject), wrong.case.design.n)
        if not evaluation.faults:
            return replace(result, advice=_NOT_REPEATED)
        return with_cause(findings, result, evaluation)
