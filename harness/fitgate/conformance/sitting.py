"""What one probe saw, and how to put that in words."""

from dataclasses import dataclass, field

from fitgate.conformance.probe import Ladder, spelled
from fitgate.judge.case import Ruling
from fitgate.judge.mismatch import MOST_DIGITS
from fitgate.quantities import QUANTITIES
from fitgate_reports.evidence import Series
from fitgate_reports.text import counted


@dataclass
class Sitting:
    ladder: Ladder | None
    steps: dict[Ruling, float] = field(default_factory=dict)
    """Each ruling, with its step of the ladder if there is one."""
    wrong: set[str] = field(default_factory=set)
    declined: list[str] = field(default_factory=list)
    _right_somewhere: set[str] = field(default_factory=set)

    def add(self, ruling: Ruling, step: float) -> None:
        self.steps[ruling] = step
        self.wrong.update(ruling.faults)
        self._right_somewhere |= ruling.right_names

    @property
    def failures(self) -> list[Ruling]:
        return [ruling for ruling in self.steps if ruling.faults]

    @property
    def right(self) -> tuple[str, ...]:
        """The quantities that were returned, judged and never wrong."""
        return tuple(name for name in QUANTITIES if name in self._right_somewhere - self.wrong)

    @property
    def judged_anything(self) -> bool:
        return any(ruling.right_names or ruling.is_excused for ruling in self.steps)

    @property
    def reach(self) -> str:
        """How far up the ladder the subject was right, as a sentence."""
        if self.ladder is None:
            return ""
        steps = list(dict.fromkeys(self.steps.values()))
        before = steps[: steps.index(self.steps[self.failures[0]])]
        return f"Right for {self.ladder.as_far_as(before[-1])}." if before else ""

    @property
    def praise(self) -> str:
        digits = [found for ruling in self.steps for found in ruling.judgement.digits.values()]
        message = f"at least {int(min(digits))} digits right" if digits else "no wrong number"
        message += f" on {counted(len(self.steps), 'data set')}"
        if self.ladder:
            message += f", with {self.ladder.as_far_as([*self.steps.values()][-1])}"
        if refused := sum(ruling.answers.failure is not None for ruling in self.steps):
            message += f"; {refused} refused, as they may be"
        return message

    @property
    def digits_by_step(self) -> tuple[Series, ...]:
        digits: dict[float, float] = {}
        for ruling, step in self.steps.items():
            found = [ruling.digits] if ruling.faults else list(ruling.judgement.digits.values())
            if found:
                digits[step] = min(digits.get(step, MOST_DIGITS), *found)
        if self.ladder is None or len(digits) < 2:
            return ()
        steps = tuple(map(spelled, digits))
        return (Series(self.ladder.axis, "right digits", steps, tuple(digits.values())),)
