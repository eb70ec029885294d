"""What one probe saw, and how to put that in words."""

from dataclasses import dataclass, field, replace

from fitgate.conformance.probe import Ladder, spelled
from fitgate.oracle.case import Evaluation
from fitgate.oracle.mismatch import MOST_DIGITS
from fitgate_reports.results.evidence import Series
from fitgate_reports.results.severity import Severity
from fitgate_reports.text import counted

_MOST_WARNINGS = 5


@dataclass
class ProbeLog:
    ladder: Ladder | None
    steps: dict[Evaluation, float] = field(default_factory=dict)
    """Each evaluation, with its step of the ladder if there is one."""
    wrong: set[str] = field(default_factory=set)
    declined: list[str] = field(default_factory=list)
    cut_short: str = ""
    """How far a paced ladder was climbed, if not to its end."""
    _right_somewhere: set[str] = field(default_factory=set)

    def held_to_its_conventions(self, evaluation: Evaluation) -> Evaluation:
        """Joined to an earlier evaluation that followed another convention, if there is one."""
        for earlier in self.steps:
            differs = earlier.judgement.conventions != evaluation.judgement.conventions
            both_right = not (earlier.faults or evaluation.faults)
            if differs and both_right and evaluation.contradiction(earlier):
                case = replace(evaluation.case, precedent=earlier.case)
                return replace(evaluation, case=case, precedent=earlier)
        return evaluation

    def add(self, evaluation: Evaluation, step: float) -> None:
        self.steps[evaluation] = step
        self.wrong.update(evaluation.faults)
        self._right_somewhere |= evaluation.right_names

    @property
    def failures(self) -> list[Evaluation]:
        return [evaluation for evaluation in self.steps if evaluation.faults]

    @property
    def right(self) -> tuple[str, ...]:
        """The quantities that were returned, judged and never wrong."""
        order = next((each.case.kind.by_name for each in self.steps), ())
        return tuple(name for name in order if name in self._right_somewhere - self.wrong)

    @property
    def warnings(self) -> tuple[str, ...]:
        said = (text for each in self.steps for text in each.answers.warnings)
        return tuple(dict.fromkeys(said))[:_MOST_WARNINGS]

    @property
    def severity(self) -> Severity:
        """It must not depend on which other probes ran, though they can cut this one short."""
        digits: dict[str, float] = {}
        for each in self.failures:
            for name, found in each.severity.digits.items():
                digits[name] = min(found, digits.get(name, found))
        # A quantity that is wrong from the start may be asked for only that once.
        digits |= next(iter(self.steps)).severity.digits
        errors = tuple(dict.fromkeys(each.crash.error for each in self.failures if each.crash))
        if self.ladder is None:
            return Severity(digits, errors)
        right, wrong_from = self._steps_right, self.steps[self.failures[0]]
        return Severity(digits, errors, len(right), right[-1] if right else None, wrong_from)

    @property
    def _steps_right(self) -> list[float]:
        steps = list(dict.fromkeys(self.steps.values()))
        return steps[: steps.index(self.steps[self.failures[0]])]

    @property
    def judged_anything(self) -> bool:
        return any(evaluation.right_names or evaluation.is_excused for evaluation in self.steps)

    @property
    def reach(self) -> str:
        """How far up the ladder the subject was right, as a sentence."""
        if self.ladder is None or not self._steps_right:
            return ""
        return f"Right for {self.ladder.as_far_as(self._steps_right[-1])}."

    @property
    def pass_message(self) -> str:
        digits = [
            found for evaluation in self.steps for found in evaluation.judgement.digits.values()
        ]
        message = f"at least {int(min(digits))} digits right" if digits else "no wrong number"
        message += f" on {counted(len(self.steps), 'data set')}"
        if self.ladder:
            message += f", with {self.ladder.as_far_as([*self.steps.values()][-1])}"
        if self.cut_short:
            message += " only, because the subject is slow"
        if refused := sum(evaluation.answers.failure is not None for evaluation in self.steps):
            message += f"; {refused} refused, as they may be"
        return message

    @property
    def digits_by_step(self) -> tuple[Series, ...]:
        digits: dict[float, float] = {}
        for evaluation, step in self.steps.items():
            found = (
                [evaluation.digits]
                if evaluation.faults
                else list(evaluation.judgement.digits.values())
            )
            if found:
                digits[step] = min(digits.get(step, MOST_DIGITS), *found)
        if self.ladder is None or len(digits) < 2:
            return ()
        steps = tuple(map(spelled, digits))
        failed = {self.steps[evaluation] for evaluation in self.failures}
        wrong = tuple(at for at, step in enumerate(digits) if step in failed)
        right = tuple(digits.values())
        return (Series(self.ladder.axis, "right digits", steps, right, wrong=wrong),)
