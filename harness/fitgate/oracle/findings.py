"""Turn a failed evaluation into a finding: its cause, and the smallest data that shows it."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass, replace

from fitgate.oracle import causes
from fitgate.oracle.caller import Caller
from fitgate.oracle.case import INPUTS, Evaluation
from fitgate.oracle.causes import Cause
from fitgate.oracle.counterexample import of_evaluation
from fitgate.oracle.diagnosis import diagnose
from fitgate.oracle.pictures import scatter_of
from fitgate.oracle.shrinking import shrink
from fitgate_reports.results.records import CheckResult

_MOST_RESTARTS = 3


@dataclass(frozen=True)
class Finding:
    check_id: str
    """The check that met it first."""
    cause: Cause
    smallest: Evaluation

    @property
    def key(self) -> Hashable:
        """Equal for two failures that one example can stand for."""
        if crash := self.smallest.crash:
            innermost_frame = crash.details.rpartition('File "')[2].partition("\n")[0]
            return crash.message.partition(":")[0], innermost_frame
        return self.cause.tag or (self.smallest.faults[0], self.cause.advice)


class Findings:
    """One subject's faults. Each is diagnosed and shrunk once, however many checks meet it."""

    def __init__(self, caller: Caller) -> None:
        self.caller = caller
        self._by_key: dict[Hashable, Finding] = {}
        self._everywhere: dict[str, Finding] = {}
        """What is wrong even on tidy data explains its being wrong anywhere."""
        self._restarts = 0

    def is_new(self, fault: str) -> bool:
        return fault not in self._everywhere

    def explain(
        self, result: CheckResult, evaluation: Evaluation, on_tidy_data: Collection[str] = ()
    ) -> CheckResult:
        """`result`, with the message, cause and counterexample of the failed `evaluation`."""
        fault = next(filter(self.is_new, evaluation.faults), evaluation.faults[0])
        finding = self._everywhere.get(fault)
        if finding is None:
            evaluation = evaluation.only(fault)
            finding = self._investigate(result.id, evaluation)
        self._note_everywhere(finding, fault, on_tidy_data)
        is_first = finding.check_id == result.id
        shown = finding.smallest if is_first else evaluation
        return replace(
            result,
            message=shown.describe(),
            value=shown.mismatches[0].got if shown.mismatches else None,
            cause=finding.cause.tag,
            advice=finding.cause.advice,
            details=shown.crash.details if shown.crash else None,
            counterexample=of_evaluation(finding.smallest, self.caller.subject, shrunk=True),
            evidence=(*(scatter_of(shown) if is_first else ()), *result.evidence),
            like=None if is_first else finding.check_id,
            warnings=evaluation.answers.warnings,
        )

    def _note_everywhere(self, finding: Finding, fault: str, on_tidy_data: Collection[str]) -> None:
        names = list(on_tidy_data)
        if fault == INPUTS or finding.cause == causes.KEEPS_STATE:
            names.append(fault)
        for name in names:
            # Changed inputs are a fault of their own, unless they are the cause.
            if name != INPUTS or finding.cause == causes.MUTATES_INPUT:
                self._everywhere.setdefault(name, finding)

    def _investigate(self, check_id: str, evaluation: Evaluation) -> Finding:
        if remembered := self._with_an_earlier_call(evaluation):
            state = Finding(check_id, causes.KEEPS_STATE, remembered)
            return self._by_key.setdefault(causes.KEEPS_STATE.tag, state)
        finding = Finding(check_id, self._cause(evaluation), evaluation)
        if finding.key not in self._by_key:
            finding = self._shrunk(finding)
        return self._by_key.setdefault(finding.key, finding)

    def _cause(self, evaluation: Evaluation) -> Cause:
        """A subject that differs from another has a cause only if it is the one that is wrong."""
        case = evaluation.case
        if case.peer and not evaluation.crash:
            evaluation = replace(evaluation, case=replace(case, peer=None))
            if evaluation.case.referee.too_costly(case.names[0]):
                return causes.UNKNOWN
            if evaluation.is_right_about(case.names[0]):
                return Cause(None, "By exact arithmetic, the subject is right on this data.")
        return diagnose(self.caller, evaluation) if evaluation.faults else causes.UNKNOWN

    def _shrunk(self, finding: Finding) -> Finding:
        """The smallest example that has the same cause."""
        for smaller in reversed(shrink(self.caller, finding.smallest)[1:]):
            if smaller.crash:
                return replace(finding, smallest=smaller)
            cause = self._cause(smaller)
            if cause.tag == finding.cause.tag:
                return replace(finding, smallest=smaller)
            if finding.cause.tag is None:
                return Finding(finding.check_id, cause, smaller)
        return finding

    def _with_an_earlier_call(self, evaluation: Evaluation) -> Evaluation | None:
        """If a fresh process gets the case right: a pair of calls that shows the state."""
        caller, case = self.caller, evaluation.case.with_format(earlier=None)
        fatal = evaluation.crash and evaluation.crash.fatal
        if fatal or evaluation.faults == (INPUTS,) or self._restarts >= _MOST_RESTARTS:
            return None
        earlier = [evaluation.case.input_format.earlier, *caller.before.get(case.design, ())]
        pairs = [(design, case.design) for design in dict.fromkeys(earlier) if design is not None]
        self._restarts += 1
        caller.restart()
        if evaluation.faults[0] in caller.put(case).faults:
            return None
        rows = slice(len(case.design.terms) + 2)
        smaller = [(before.rows(rows), after.rows(rows)) for before, after in pairs]
        for before, after in (*smaller[:2], *pairs):
            caller.restart()
            again = caller.put(replace(case, design=after).with_format(earlier=before))
            if again.faults:
                return again
        return evaluation
