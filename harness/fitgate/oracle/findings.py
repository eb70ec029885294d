"""Turn a failed evaluation into a finding: its cause, and the smallest data that shows it."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

from fitgate.oracle.caller import Caller
from fitgate.oracle.case import INPUTS, Evaluation
from fitgate.oracle.causes import Cause
from fitgate.oracle.counterexample import of_evaluation
from fitgate.oracle.diagnosis import diagnose
from fitgate.oracle.mismatch import FITTED
from fitgate.oracle.pictures import scatter_of
from fitgate.oracle.shrinking import shrink

_MOST_RESTARTS = 3


@dataclass(frozen=True)
class Finding:
    check_id: str
    """The check that met it first."""
    cause: Cause | None
    advice: str
    smallest: Evaluation


class Findings:
    """Each fault is diagnosed and shrunk once, however many probes meet it."""

    def __init__(self, caller: Caller) -> None:
        self._caller = caller
        self._by_story: dict[object, Finding] = {}
        self._on_tidy_data: dict[str, Finding] = {}
        """What is wrong even on tidy data explains its being wrong anywhere."""
        self._restarts = 0

    def is_news(self, fault: str) -> bool:
        return _quantity(fault) not in self._on_tidy_data

    def explain(
        self, check_id: str, evaluation: Evaluation, tidy: Collection[str] = ()
    ) -> dict[str, Any]:
        """The fields of the check's result. `tidy` lists faults just seen on the plainest data."""
        fault = next(filter(self.is_news, evaluation.faults), evaluation.faults[0])
        finding = self._on_tidy_data.get(_quantity(fault))
        if finding is None:
            evaluation = evaluation.only(fault)
            finding = self._investigate(check_id, evaluation)
        anywhere = fault == INPUTS or finding.cause is Cause.KEEPS_STATE
        for name in (*tidy, *[fault] * anywhere):
            # Changed inputs are a fault of their own, unless they are the cause.
            if name != INPUTS or finding.cause is Cause.MUTATES_INPUT:
                self._on_tidy_data.setdefault(name, finding)
        is_first = finding.check_id == check_id
        shown = finding.smallest if is_first else evaluation
        return {
            "message": shown.describe(),
            "value": shown.mismatches[0].got if shown.mismatches else None,
            "cause": finding.cause,
            "advice": finding.advice,
            "details": shown.crash.details if shown.crash else None,
            "counterexample": of_evaluation(finding.smallest, self._caller.subject, shrunk=True),
            "evidence": scatter_of(shown) if is_first else (),
            "like": None if is_first else finding.check_id,
        }

    def _investigate(self, check_id: str, evaluation: Evaluation) -> Finding:
        if remembered := self._with_an_earlier_call(evaluation):
            state = Finding(check_id, Cause.KEEPS_STATE, Cause.KEEPS_STATE.advice, remembered)
            return self._by_story.setdefault(Cause.KEEPS_STATE, state)
        finding = Finding(check_id, *diagnose(self._caller, evaluation), evaluation)
        if _story(finding) not in self._by_story:
            finding = self._shrunk(finding)
        return self._by_story.setdefault(_story(finding), finding)

    def _shrunk(self, finding: Finding) -> Finding:
        """The smallest example that has the same cause. One with no cause may yet show one."""
        for smaller in reversed(shrink(self._caller, finding.smallest)[1:]):
            if smaller.crash:
                return replace(finding, smallest=smaller)
            cause, advice = diagnose(self._caller, smaller)
            if cause is finding.cause:
                return replace(finding, smallest=smaller)
            if finding.cause is None:
                return Finding(finding.check_id, cause, advice, smaller)
        return finding

    def _with_an_earlier_call(self, evaluation: Evaluation) -> Evaluation | None:
        """If a fresh process gets the case right: a pair of calls that shows the state."""
        caller, case = self._caller, evaluation.case.with_format(earlier=None)
        fatal = evaluation.crash and evaluation.crash.fatal
        if fatal or evaluation.faults == (INPUTS,) or self._restarts >= _MOST_RESTARTS:
            return None
        earlier = dict.fromkeys(
            [evaluation.case.input_format.earlier, *caller.before.get(case.design, ())]
        )
        self._restarts += 1
        caller.restart()
        if evaluation.faults[0] in caller.put(case).faults:
            return None
        rows = slice(len(case.design.terms) + 2)
        pairs = [(design, case.design) for design in earlier if design is not None]
        smaller = [(before.rows(rows), after.rows(rows)) for before, after in pairs]
        for before, after in (*smaller[:2], *pairs):
            caller.restart()
            again = caller.put(replace(case, design=after).with_format(earlier=before))
            if again.faults:
                return again
        return evaluation


def _quantity(fault: str) -> str:
    return "coef" if fault == FITTED else fault


def _story(finding: Finding) -> object:
    """Equal for two failures that one example can stand for."""
    if crash := finding.smallest.crash:
        innermost_frame = crash.details.rpartition('File "')[2].partition("\n")[0]
        return crash.message.partition(":")[0], innermost_frame
    return finding.cause or (finding.smallest.faults[0], finding.advice)
