"""`accept`: failures that are tolerated, each with its reason and how bad it may be."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from fitgate.oracle.causes import CRASH
from fitgate_base.settings import Number, Settings
from fitgate_reports.results.records import CheckResult, Status
from fitgate_reports.results.severity import Severity

_DIGITS_BETWEEN_SEEDS = 3
"""How much the same fault's right digits vary from one seed to another."""
_Text = Annotated[str, Field(pattern=r"\S")]


class Accept(Settings):
    """Failures that are known, and do not fail the run."""

    check: _Text
    """Text that their ids hold."""
    because: _Text
    """Why they are tolerated. Reports show it."""
    cause: _Text | None = None
    """Only failures of this cause. Default: any but a crash."""
    advice: _Text | None = None
    """Only failures whose advice holds this text. It tells apart faults that have no cause."""
    right_up_to: Annotated[Number, Field(gt=0)] | None = None
    """Where the data gets harder step by step: the step that must still be right, such as 1e3."""
    digits: Annotated[Number, Field(ge=0, le=16)] | None = None
    """How many digits of each wrong value must still be right."""

    def covers(self, result: CheckResult) -> bool:
        same_cause = self.cause == result.cause if self.cause else result.cause != CRASH.tag
        same_advice = (self.advice or "") in (result.advice or "")
        return self.check in result.id and same_cause and same_advice

    def shortfall(self, severity: Severity, *, other_seed: bool) -> str | None:
        """How a failure is worse than this entry allows. Another seed's data may be harder."""
        reached = severity.wrong_from if other_seed else severity.right_up_to
        on_a_ladder = self.right_up_to and severity.steps_right is not None
        if on_a_ladder and self.right_up_to and _hardness(reached) < _hardness(self.right_up_to):
            return f"it must be right as far as {_number(self.right_up_to)}"
        fewest = min(severity.digits.values(), default=math.inf)
        if self.digits and fewest < self.digits - (_DIGITS_BETWEEN_SEEDS if other_seed else 0):
            return f"it must have {self.digits:g} right digits, and has {fewest:.1f}"
        return None


def tolerated(result: CheckResult, entries: Sequence[Accept], *, other_seed: bool) -> CheckResult:
    """`result`, marked as known if an entry covers it and none that does asks for more."""
    covering = [entry for entry in entries if entry.covers(result)]
    if result.status is not Status.FAIL or not covering:
        return result
    severity = result.severity or Severity()
    reasons = [entry.shortfall(severity, other_seed=other_seed) for entry in covering]
    # One probe can meet a wrong value and a crash, and is named for only one of them.
    if _crashed(result) and not any(e.cause == CRASH.tag and e.check in result.id for e in entries):
        reasons.append(f"it also crashed, with {severity.errors[0]}")
    if reason := next(filter(None, reasons), None):
        return replace(result, message=f"{result.message} (worse than accepted: {reason})")
    return replace(result, known=True, because=covering[0].because)


def suggested(failures: Iterable[tuple[str, str, CheckResult]]) -> Iterator[str]:
    """The entries that would tolerate failed probes, each given after its model's part of its id.

    The second part is the rest of the id. A fault on tidy data shows in most probes, and one
    entry stands for them all.
    """
    groups: dict[tuple[str, str | None, str], dict[str, CheckResult]] = defaultdict(dict)
    descriptions: dict[str, str] = {}
    for prefix, probe, result in failures:
        if probe.startswith("tidy/") and result.advice and not result.cause:
            descriptions.setdefault(prefix, result.advice.partition(". ")[0])
        said = descriptions.get(prefix, "")
        said = said if not result.cause and said in (result.advice or "") else ""
        groups[prefix, result.cause, said][probe] = result
        if _crashed(result):
            groups[prefix, CRASH.tag, ""][probe] = result
    for (prefix, cause, said), results in groups.items():
        # With the slash before it, a model's name matches no longer name that ends the same.
        model = f"/{prefix}" if prefix else ""
        if len(results) > 1 and any(probe.startswith("tidy/") for probe in results):
            yield _entry(model or "/", cause, said, list(results.values()))
        else:
            yield from (_entry(model + name, cause, said, [each]) for name, each in results.items())


def _entry(check: str, cause: str | None, said: str, results: list[CheckResult]) -> str:
    severities = [result.severity or Severity() for result in results]
    parts = {"check": check if re.fullmatch(r"[\w/-]+", check) else json.dumps(check)}
    if cause:
        parts["cause"] = cause
    if said:
        parts["advice"] = json.dumps(said, ensure_ascii=False)
    if len(severities) == 1 and severities[0].right_up_to:
        parts["right_up_to"] = _number(severities[0].right_up_to)
    fewest = min((found for each in severities for found in each.digits.values()), default=0)
    # Less one, since another machine rounds differently.
    if fewest >= 2:
        parts["digits"] = str(int(fewest) - 1)
    keys = ", ".join(f"{key}: {value}" for key, value in parts.items())
    unbounded = len(parts) == 1 and len(results) > 1
    warning = "  # This forgives any wrong value." if unbounded else ""
    return f"- {{{keys}, because: Say why.}}{warning}"


def _crashed(result: CheckResult) -> bool:
    """It has a wrong value's cause, and also failed to answer somewhere."""
    severity = result.severity
    return bool(severity and severity.errors and severity.digits)


def _hardness(step: float | None) -> float:
    """Ladders lead away from 1, whether up to large offsets or down to small scales."""
    return -1.0 if step is None else round(abs(math.log10(step)), 9)


def _number(step: float) -> str:
    power = round(math.log10(step))
    return f"1e{power}" if abs(power) > 1 and step == float(f"1e{power}") else f"{step:.15g}"
