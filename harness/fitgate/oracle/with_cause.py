"""Explain a failure of a law or a scenario's check by the wrong answer behind it."""

from dataclasses import replace

from fitgate.oracle.case import Evaluation
from fitgate.oracle.findings import Findings
from fitgate_reports.results.records import CheckResult


def with_cause(findings: Findings, result: CheckResult, evaluation: Evaluation) -> CheckResult:
    """Add a cause and the smallest data to a result that has a message of its own."""
    found = findings.explain(replace(result, evidence=()), evaluation)
    smallest = None if found.like else f"On the smallest data, {found.message}."
    return replace(
        found,
        message=result.message,
        value=result.value,
        details=result.details or found.details or smallest,
        evidence=result.evidence or found.evidence,
    )
