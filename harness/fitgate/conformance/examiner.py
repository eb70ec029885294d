"""Run one probe, or one law, and say what came of it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from fitgate.conformance.bench import Bench
from fitgate.conformance.caller import Caller
from fitgate.conformance.findings import Findings
from fitgate.conformance.probe import Ladder, Level, Probe, spelled
from fitgate.judge.breach import Search
from fitgate.judge.case import CRASH, INPUTS, Case, Ruling
from fitgate.judge.laws import NAMES, Law
from fitgate.judge.mismatch import MOST_DIGITS
from fitgate.judge.tolerance import Tolerance
from fitgate.quantities import QUANTITIES
from fitgate.subjects.shape import require_shape
from fitgate.subjects.subject import Mishap, Subject
from fitgate_generators.streams import stream, stream_key
from fitgate_reports.evidence import Series
from fitgate_reports.results import CheckResult, Status
from fitgate_reports.text import counted

_MOST_SECONDS_A_CALL = 1.5
_LAW_EXAMPLES = 15
_LAW_SHRINK_CALLS = 100
_PLAIN_DIGITS = 3
_PLAINEST = "tidy/shapes"


@dataclass
class _Sitting:
    """What one probe has seen so far."""

    rulings: list[tuple[float | None, Ruling]] = field(default_factory=list)
    """Each with its step of the ladder."""
    declined: list[str] = field(default_factory=list)
    cut_short: bool = False

    @property
    def failures(self) -> list[Ruling]:
        return [ruling for _, ruling in self.rulings if ruling.faults]

    @property
    def wrong(self) -> set[str]:
        return {fault for ruling in self.failures for fault in ruling.faults}

    @property
    def right(self) -> tuple[str, ...]:
        """The quantities that were returned, judged and never wrong."""
        seen = {name for _, ruling in self.rulings for name in ruling.right_names} - self.wrong
        return tuple(name for name in QUANTITIES if name in seen)


class Examiner:
    def __init__(self, subject: Subject, tolerance: Tolerance, seed: int) -> None:
        self.caller = Caller(subject)
        self.notes: list[str] = []
        self._abilities = subject.abilities
        self._findings = Findings(self.caller)
        self._tolerance, self._seed = tolerance, seed
        self._answered = False

    def probe(self, probe: Probe) -> tuple[CheckResult, list[Ruling]]:
        def result(status: Status, message: str, **found: object) -> CheckResult:
            family, count = probe.id.partition("/")[0], len(sitting.rulings)
            return CheckResult(
                probe.id, "probe", status, message, family, replicates=count, **found
            )  # type: ignore[arg-type]

        sitting = _Sitting()
        if reason := probe.obstacle(self.caller.subject):
            return result(Status.SKIP, reason), []
        self._sit(probe, sitting)
        rulings = [ruling for _, ruling in sitting.rulings]
        series = _digits_by_step(probe.ladder, sitting) if probe.ladder else ()
        if sitting.failures:
            found = self._explain(probe, sitting)
            found["evidence"] += series
            return result(Status.FAIL, judged=sitting.right, **found), rulings
        if sitting.declined:
            return result(Status.SKIP, f"declined: the subject {sitting.declined[0]}"), rulings
        if not any(ruling.right_names or ruling.is_excused for ruling in rulings):
            return result(
                Status.SKIP, "nothing that the subject returns can be judged here"
            ), rulings
        return result(
            Status.PASS, self._praise(probe, sitting), judged=sitting.right, evidence=series
        ), rulings

    def law(self, law: Law, check_id: str) -> CheckResult:
        def result(status: Status, message: str, **found: object) -> CheckResult:
            return CheckResult(
                check_id, "property", status, message, "law", replicates=search.tried, **found
            )  # type: ignore[arg-type]

        subject, tolerance = self.caller.subject, self._tolerance
        search = Search(law, subject, tolerance)
        if not law.applies_to(subject):
            return result(Status.SKIP, f"the subject has no parameter named {law.needs}")
        breach = search.run(stream_key(self._seed, law.name), _LAW_EXAMPLES, shrink_calls=0)
        if breach is None:
            if not search.tried:
                return result(Status.SKIP, "the subject returns nothing that this law covers")
            return result(Status.PASS, f"{law.statement}, on {counted(search.tried, 'data set')}")
        if breach.crash and breach.crash.fatal:
            self.caller.lost(breach.crash.mishap)
        # A broken law means a wrong answer, and the referee can say which and why.
        names = tuple(name for name in QUANTITIES if name in NAMES)
        for design in breach.designs:
            case = Case(
                design, names if design.is_least_squares else (subject.kind.promise,), tolerance
            )
            if (ruling := self._put(case)).faults:
                found = self._findings.explain(check_id, ruling, plain=False)
                return result(
                    Status.FAIL, **found | ({"message": breach.describe()} if found["like"] else {})
                )
        breach = (
            search.run(stream_key(self._seed, law.name), _LAW_EXAMPLES, _LAW_SHRINK_CALLS) or breach
        )
        return result(
            Status.FAIL, breach.describe(), counterexample=breach.save(subject, tolerance)
        )

    def _put(self, case: Case) -> Ruling:
        ruling = self.caller.put(case)
        if not self._answered:
            require_shape(self.caller.subject, ruling.answers)
        self._answered = True
        return ruling if self._findings.is_news(INPUTS) else ruling.ignoring_inputs()

    def _sit(self, probe: Probe, sitting: _Sitting) -> None:
        for step, case in self._cases(probe, sitting):
            # Settling a wrong value takes several exact solutions, and one old story is enough.
            stale = {fault for fault in sitting.wrong if not self._findings.is_news(fault)}
            names = tuple(name for name in case.names if name not in stale)
            if CRASH in stale or not set(names) & set(sitting.right or names):
                return
            ruling = self._put(replace(case, names=names))
            refusal = (
                ruling.crash if ruling.crash and ruling.crash.mishap is Mishap.RAISED else None
            )
            if refusal and (
                probe.level is Level.EXTREME or (probe.may_decline and self._refuses(case))
            ):
                sitting.declined.append(refusal.message)
                continue
            sitting.rulings.append((step, ruling))
            paced = probe.ladder and probe.ladder.paced
            if (ruling.crash and ruling.crash.fatal) or (paced and ruling.faults):
                return

    def _refuses(self, case: Case) -> bool:
        """Whether the option is refused on tidy data too, so that the data is not to blame."""
        tidy = self._bench("option", Level.BASIC).tidy(case.design.n, len(case.design.predictors))
        design = replace(case.design, X=tidy.X, y=tidy.y, X_test=None)
        return self.caller.put(replace(case, design=design, names=("coef",))).crash is not None

    def _cases(self, probe: Probe, sitting: _Sitting) -> Iterator[tuple[float | None, Case]]:
        ladder, taken = probe.ladder, []
        for step in self._steps(ladder) if ladder else (None,):
            if ladder and ladder.paced and step and _would_be_slow(taken, step, self.caller):
                sitting.cut_short = True
                reach = ladder.right_as_far_as(taken[-1][0])
                self.notes.append(f"{probe.id} tried only {reach}, because the subject is slow")
                return
            slowest = 0.0
            for case in probe.cases_at(self._bench(probe.id, probe.level), step):
                yield step, case
                slowest = max(slowest, self.caller.seconds)
            taken.append((step or 0, slowest))

    def _steps(self, ladder: Ladder) -> list[float]:
        """Single precision has neither the digits nor the range for the far end."""
        if self._tolerance.precision == "float64" or isinstance(ladder.steps[0], int):
            return list(ladder.steps)
        return [step for step in ladder.steps if 1e-6 <= step <= 1e6]

    def _bench(self, name: str, level: Level) -> Bench:
        tolerance = replace(self._tolerance, tails=level > Level.BASIC)
        rng = stream(stream_key(self._seed, name))
        return Bench(self.caller.subject.kind, self._abilities, tolerance, rng)

    def _explain(self, probe: Probe, sitting: _Sitting) -> dict:  # type: ignore[type-arg]
        news = [r for r in sitting.failures if any(map(self._findings.is_news, r.faults))]
        plain = (r for r in news if not r.mismatches or r.mismatches[0].digits < _PLAIN_DIGITS)
        worst = min(
            news or sitting.failures, key=lambda r: r.mismatches[0].digits if r.mismatches else 0
        )
        chosen = next(plain, worst)
        is_plainest = probe.id == _PLAINEST and (CRASH not in chosen.faults or not sitting.right)
        found = self._findings.explain(probe.id, chosen, plain=is_plainest)
        if is_plainest:
            self._findings.spread(chosen, sitting.wrong - {CRASH})
        if probe.ladder and news:
            first_wrong = next(step for step, ruling in sitting.rulings if ruling.faults)
            if index := probe.ladder.steps.index(first_wrong):
                reach = probe.ladder.right_as_far_as(probe.ladder.steps[index - 1])
                found["advice"] = f"Right for {reach}. {found['advice']}".strip()
        return found

    def _praise(self, probe: Probe, sitting: _Sitting) -> str:
        rulings = [ruling for _, ruling in sitting.rulings]
        sets = counted(len(rulings), "data set")
        digits = [found for ruling in rulings for found in ruling.judgement.digits.values()]
        message = (
            f"at least {int(min(digits))} digits right on {sets}"
            if digits
            else f"no wrong number on {sets}"
        )
        if refused := sum(ruling.answers.failure is not None for ruling in rulings):
            message += f"; {refused} refused, as they may be"
        if probe.ladder and (last := sitting.rulings[-1][0]) is not None:
            message += f", with {probe.ladder.right_as_far_as(last)}"
        return message


def _would_be_slow(taken: list[tuple[float, float]], step: float, caller: Caller) -> bool:
    """Going by how the time has grown so far, and never assuming better than linear."""
    if not taken:
        return False
    size, seconds = taken[-1]
    power = 2.0
    if len(taken) > 1:
        power = math.log(seconds / taken[-2][1]) / math.log(size / taken[-2][0])
    limit = min(_MOST_SECONDS_A_CALL, getattr(caller.subject, "timeout", math.inf) / 8)
    # Time that grows as n² usually means memory that does too.
    limit /= 3 if power > 1.6 else 1
    return bool(seconds * (step / size) ** min(max(power, 1), 6) > limit)


def _digits_by_step(ladder: Ladder, sitting: _Sitting) -> tuple[Series, ...]:
    digits: dict[float, float] = {}
    for step, ruling in sitting.rulings:
        found = [m.digits for m in ruling.mismatches] or list(ruling.judgement.digits.values())
        if step is not None and (found or ruling.crash):
            digits[step] = min(digits.get(step, MOST_DIGITS), *found or [0.0])
    if len(digits) < 2:
        return ()
    return (
        Series(ladder.axis, "right digits", tuple(map(spelled, digits)), tuple(digits.values())),
    )
