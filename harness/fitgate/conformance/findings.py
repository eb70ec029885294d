"""Turn a failed ruling into a finding: its cause, and the smallest data that shows it."""

from dataclasses import dataclass, replace
from typing import Any

from fitgate.conformance.caller import Caller
from fitgate.conformance.diagnosis import diagnose
from fitgate.conformance.shrinking import shrink
from fitgate.judge.case import CRASH, INPUTS, Ruling
from fitgate.judge.causes import Cause
from fitgate.judge.counterexample import of_ruling
from fitgate.judge.mismatch import FITTED
from fitgate.judge.pictures import scatter

_MOST_RESTARTS = 3


@dataclass(frozen=True)
class Finding:
    check_id: str
    """The check that met it first."""
    cause: Cause | None
    advice: str
    smallest: Ruling


class Findings:
    """Each fault is diagnosed and shrunk once, however many probes meet it."""

    def __init__(self, caller: Caller) -> None:
        self._caller = caller
        self._by_cause: dict[object, Finding] = {}
        self._on_tidy_data: dict[str, Finding] = {}
        """What is wrong even on tidy data explains its being wrong anywhere."""
        self._restarts = 0

    def is_news(self, fault: str) -> bool:
        return _quantity(fault) not in self._on_tidy_data

    def explain(self, check_id: str, ruling: Ruling, *, plain: bool) -> dict[str, Any]:
        """The fields of the check's result. `plain` says that nothing about the data is unusual."""
        fault = next(filter(self.is_news, ruling.faults), ruling.faults[0])
        finding = self._on_tidy_data.get(_quantity(fault))
        if finding is None:
            ruling = ruling.only(fault)
            finding = self._investigate(check_id, ruling)
        if plain or fault == INPUTS or finding.cause is Cause.KEEPS_STATE:
            self._on_tidy_data.setdefault(fault, finding)
        shown = finding.smallest if finding.check_id == check_id else ruling
        design, values = finding.smallest.case.design, finding.smallest.answers.values
        lines = {}
        if "coef" in values and not finding.smallest.case.referee.unanswerable:
            lines = {
                "subject": values["coef"][0],
                "exact": finding.smallest.case.referee.right("coef")[0],
            }
        return {
            "message": shown.describe(),
            "value": shown.mismatches[0].got if shown.mismatches else None,
            "cause": finding.cause,
            "advice": finding.advice,
            "details": shown.crash.details if shown.crash else None,
            "counterexample": of_ruling(finding.smallest, self._caller.subject, shrunk=True),
            "evidence": scatter(design, lines) if finding.check_id == check_id else (),
            "like": None if finding.check_id == check_id else finding.check_id,
        }

    def spread(self, ruling: Ruling, wrong: set[str]) -> None:
        """Put the other quantities that are wrong on tidy data down to the same finding."""
        if finding := self._on_tidy_data.get(ruling.faults[0]):
            for fault in wrong:
                self._on_tidy_data.setdefault(fault, finding)

    def _investigate(self, check_id: str, ruling: Ruling) -> Finding:
        if remembered := self._needs_an_earlier_call(ruling):
            cause = Cause.KEEPS_STATE
            finding = Finding(check_id, cause, cause.advice, remembered)
            return self._by_cause.setdefault(cause, finding)
        cause, advice = diagnose(self._caller, ruling)
        if (known := self._by_cause.get(_story(cause, advice, ruling))) is not None:
            return known
        for smaller in reversed(shrink(self._caller, ruling)):
            again = (
                (cause, advice)
                if smaller is ruling or smaller.crash
                else diagnose(self._caller, smaller)
            )
            if cause in (None, again[0]):
                break
        finding = Finding(
            check_id, cause or again[0], advice if cause else again[1] or advice, smaller
        )
        return self._by_cause.setdefault(_story(finding.cause, finding.advice, ruling), finding)

    def _needs_an_earlier_call(self, ruling: Ruling) -> Ruling | None:
        """If a fresh process gets the case right: a pair of calls that shows the state."""
        caller, case = (
            self._caller,
            replace(ruling.case, manner=replace(ruling.case.manner, earlier=None)),
        )
        fatal = ruling.crash and ruling.crash.fatal
        if fatal or ruling.faults == (INPUTS,) or self._restarts >= _MOST_RESTARTS:
            return None
        earlier = dict.fromkeys([ruling.case.manner.earlier, *caller.before.get(case.design, ())])
        self._restarts += 1
        caller.restart()
        if ruling.faults[0] in caller.put(case).faults:
            return None
        rows = slice(len(case.design.terms) + 2)
        pairs = [(design, case.design) for design in earlier if design is not None]
        smaller = [(before.rows(rows), after.rows(rows)) for before, after in pairs]
        for before, after in (*smaller[:2], *pairs):
            caller.restart()
            again = caller.put(replace(case, design=after).with_manner(earlier=before))
            if again.faults:
                return again
        return ruling


def _quantity(fault: str) -> str:
    return "coef" if fault == FITTED else fault


def _story(cause: Cause | None, advice: str, ruling: Ruling) -> object:
    """Equal for two failures that one example can stand for."""
    if ruling.crash:
        return (
            CRASH,
            ruling.crash.message.partition(":")[0],
            ruling.crash.details.rpartition("File")[2][:200],
        )
    return cause or (ruling.faults[0], advice)
