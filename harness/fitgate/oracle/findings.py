"""Turn a failed evaluation into a finding: its cause, and the smallest data that shows it."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass, replace

from fitgate.oracle import causes
from fitgate.oracle.caller import Caller
from fitgate.oracle.case import INPUTS, Evaluation
from fitgate.oracle.causes import Cause
from fitgate.oracle.counterexample import of_evaluation
from fitgate.oracle.diagnosis import cause_of
from fitgate.oracle.inquiry import Inquiry
from fitgate.oracle.pictures import scatter_of
from fitgate.oracle.shrinking import crash_signature, shrink
from fitgate_reports.results.records import CheckResult

_MOST_RESTARTS = 3
_OF_THE_CALL = (causes.KEEPS_STATE, causes.MUTATES_INPUT)
"""These are one fault, whichever quantities they spoil."""


@dataclass(frozen=True)
class Finding:
    check_id: str
    """The check that met it first."""
    cause: Cause
    smallest: Evaluation

    @property
    def key(self) -> Hashable:
        """Equal for two failures that one example can stand for."""
        if self.cause in _OF_THE_CALL:
            return self.cause
        crash = self.smallest.crash
        return self.cause, crash_signature(crash) if crash else self.fault

    @property
    def fault(self) -> str:
        return self.smallest.faults[0]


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
        # A quantity that is wrong while the finding's own is right has a fault of its own.
        if finding is None or (
            finding.fault in evaluation.right_names and finding.cause not in _OF_THE_CALL
        ):
            faults, evaluation = evaluation.faults, evaluation.only(fault)
            finding = self._investigate(result.id, evaluation, faults)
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
            warnings=shown.answers.warnings,
        )

    def _note_everywhere(self, finding: Finding, fault: str, on_tidy_data: Collection[str]) -> None:
        names = list(on_tidy_data)
        if fault == INPUTS or finding.cause == causes.KEEPS_STATE:
            names.append(fault)
        for name in names:
            # Changed inputs are a fault of their own, unless they are the cause.
            if name != INPUTS or finding.cause == causes.MUTATES_INPUT:
                self._everywhere.setdefault(name, finding)

    def _investigate(
        self, check_id: str, evaluation: Evaluation, faults: Collection[str]
    ) -> Finding:
        """`faults` are all the quantities that were wrong on this data."""
        if remembered := self._with_an_earlier_call(evaluation):
            state = Finding(check_id, causes.KEEPS_STATE, remembered)
            return self._by_key.setdefault(state.key, state)
        cause, inquiry = self._diagnose(evaluation)
        finding = Finding(check_id, cause, evaluation)
        for key in (finding.key, *((cause, fault) for fault in faults if cause.tag)):
            if key in self._by_key:
                return self._by_key[key]
        return self._by_key.setdefault(finding.key, self._shrunk(finding, inquiry))

    def _shrunk(self, finding: Finding, inquiry: Inquiry | None) -> Finding:
        cause = finding.cause
        for smaller in reversed(shrink(self.caller, finding.smallest)[1:]):
            if self._shows(smaller, cause, inquiry):
                return replace(finding, smallest=smaller)
            # The same cause, with a description that is true of the smaller example.
            if cause.tag and (own := self._diagnose(smaller)[0]).tag == cause.tag:
                return Finding(finding.check_id, own, smaller)
        return finding

    def _diagnose(self, evaluation: Evaluation) -> tuple[Cause, Inquiry | None]:
        """A subject that differs from another has a cause only if it is the one that is wrong."""
        case = evaluation.case
        if case.peer and not evaluation.crash:
            evaluation = _without_peer(evaluation)
            if evaluation.case.referee.too_costly(case.names[0]):
                return causes.UNKNOWN, None
            if evaluation.is_right_about(case.names[0]):
                return Cause(None, "By exact arithmetic, the subject is right on this data."), None
        if not evaluation.faults:
            return causes.UNKNOWN, None
        inquiry = Inquiry(self.caller, evaluation)
        cause = cause_of(inquiry)
        if case.peer and not evaluation.crash:
            verdict = "By exact arithmetic, the subject is wrong on this data."
            cause = cause.advising(f"{verdict} {cause.advice}".strip())
        return cause, inquiry

    def _shows(self, smaller: Evaluation, cause: Cause, inquiry: Inquiry | None) -> bool:
        """Whether what is said of a failure is also true of this smaller example of it.

        The example never changes what is said: on a few round numbers, many formulas coincide.
        """
        if smaller.crash or inquiry is None:
            return True
        if relation := inquiry.relation_told:
            exactly = _without_peer(smaller)
            return exactly.faults[:1] == (inquiry.fault,) and relation.explains(exactly)
        if cause.tag is None:
            return True
        # Too few rows may hide the evidence for a cause. They must not point to another.
        return self._diagnose(smaller)[0].tag in (cause.tag, None)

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


def _without_peer(evaluation: Evaluation) -> Evaluation:
    case = evaluation.case
    return replace(evaluation, case=replace(case, peer=None)) if case.peer else evaluation
