"""Try a law on one data set, and search for data that breaks it."""

import random
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass

import numpy as np

from fitgate.core.design import Design
from fitgate.core.quantities import QUANTITIES
from fitgate.oracle.case import Case
from fitgate.oracle.counterexample import counterexample, isolating, preview, save_design
from fitgate.oracle.laws import NAMES, Law, Values
from fitgate.oracle.mismatch import Mismatch
from fitgate.oracle.scales import Scales
from fitgate.oracle.tolerance import Tolerance
from fitgate.subjects.derived import answer_fully
from fitgate.subjects.subject import Answers, Failure, FailureMode, Kind, Subject
from fitgate_reports.results.records import Counterexample


@dataclass(frozen=True)
class Violation:
    law: Law
    start: Design
    amount: float
    designs: tuple[Design, Design]
    """Before and after."""
    problem: Mismatch | Failure

    @property
    def crash(self) -> Failure | None:
        return self.problem if isinstance(self.problem, Failure) else None

    def describe(self) -> str:
        if isinstance(self.problem, Failure):
            return f"the subject {self.problem.message}"
        seen = self.problem.describe(self.designs[1], "the law asks for")
        return f"{self.law.statement}, but {seen}"

    def save(self, subject: Subject, tolerance: Tolerance) -> Counterexample:
        before, after = map(preview, self.designs)
        saved = counterexample(
            "law",
            before if before == after else f"{before}    then {after}",
            shrunk=True,
            seen=self.describe(),
            subject=subject.record(),
            law=self.law.name,
            amount=self.amount,
            tolerance=asdict(tolerance),
            data=save_design(self.start),
        )
        return isolating(saved, self.crash)


@dataclass
class Search:
    """Looks for a violation of one law."""

    law: Law
    subject: Subject
    tolerance: Tolerance
    tried: int = 0
    """Data sets on which the law had something to say."""

    def attempt(self, start: Design, amount: float) -> Violation | None:
        trial = self.law.trial(start, amount)
        designs = trial.before or start, trial.after
        answers = []
        for design in designs:
            answers.append(self._ask(design))
            if failure := answers[-1].failure:
                if _excused(failure, design, answers[0]):
                    return None
                self.tried += 1
                return Violation(self.law, start, amount, designs, failure)
        before, after = ({name: v[0] for name, v in each.values.items()} for each in answers)
        with np.errstate(all="ignore"):
            expected = {n: v for n, v in trial.expect(before, after).items() if n in after}
            self.tried += bool(expected)
            wrong = _not_finite(before, expected) or self._compare(expected, after, trial.after)
        return Violation(self.law, start, amount, designs, wrong) if wrong else None

    def run(self, seed: int, examples: int, shrink_calls: int) -> Violation | None:
        """The smallest violation that Hypothesis finds."""
        import hypothesis
        from hypothesis import strategies as st

        from fitgate import strategies

        found: list[Violation] = []
        verdicts: dict[str, bool] = {}
        left = shrink_calls

        def breaks(drawn: tuple[Design, float]) -> bool:
            nonlocal left
            key = repr((save_design(drawn[0]), drawn[1]))
            if key not in verdicts and not (found and left <= 0):
                violation = self.attempt(*drawn)
                left -= bool(found)
                if violation:
                    found.append(violation)
                    # Each further hang would cost a whole timeout.
                    left *= not (violation.crash and violation.crash.fatal)
                verdicts[key] = violation is not None
            return verdicts.get(key, False)

        phases = [hypothesis.Phase.generate, hypothesis.Phase.shrink][: 1 + bool(shrink_calls)]
        settings = hypothesis.settings(
            max_examples=examples,
            phases=phases,
            database=None,
            deadline=None,
            derandomize=False,
            verbosity=hypothesis.Verbosity.quiet,
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        data = st.tuples(strategies.designs(self.subject.kind), st.sampled_from(self.law.amounts))
        with _undisturbed(), suppress(hypothesis.errors.NoSuchExample):
            hypothesis.find(data, breaks, settings=settings, random=random.Random(seed))
        return min(reversed(found), key=lambda violation: violation.start.X.size, default=None)

    def _ask(self, design: Design) -> Answers:
        kind = self.subject.kind
        if self.law.name == "added-column":
            return answer_fully(self.subject, design, ["r2"])
        return self.subject.answer(design, NAMES if kind is Kind.OLS else [kind.promise])

    def _compare(self, expected: Values, got: Values, design: Design) -> Mismatch | None:
        scales = Scales(design)
        for name, value in expected.items():
            want, have = np.broadcast_arrays(value, got[name])
            scale = scales.of(name)[0]
            # Both answers may be off by the tolerance.
            allowed = 2 * self.tolerance.allowance(name, want, scale)
            wrong = ~np.isnan(want) & ~(np.abs(have - want) <= allowed)
            if wrong.any():
                at = int(np.flatnonzero(wrong)[-1])
                size = np.maximum(np.abs(want), scale).flat[at]
                values = (float(value) for value in (have.flat[at], want.flat[at], size))
                return Mismatch(name, at if have.ndim else None, *values)
        return None


def _excused(failure: Failure, design: Design, first: Answers) -> bool:
    """A subject that reports inference may refuse a perfect fit, which has none."""
    infers = any(QUANTITIES[name].inferential for name in first.values)
    return infers and failure.mode is FailureMode.RAISED and Case(design, NAMES).may_raise


def _not_finite(before: Values, expected: Values) -> Failure | None:
    """NaN in the first answer would otherwise expect nothing of the second."""
    for name in expected:
        if name in before and not np.isfinite(before[name]).all():
            return Failure(FailureMode.RAISED, 0, f"returned {before[name].tolist()} for {name}")
    return None


@contextmanager
def _undisturbed() -> Iterator[None]:
    """Make a search depend on its seed alone, and leave nothing in the user's folder.

    Hypothesis mixes in numbers from whatever local modules are imported, and caches them in the
    working folder. It has no setting for either.
    """
    from unittest import mock

    from hypothesis import configuration
    from hypothesis.internal.conjecture import providers

    none: dict[str, object] = {
        "_get_local_constants": getattr(providers, "Constants", None),
        "CONSTANTS_CACHE": {},
    }
    with (
        tempfile.TemporaryDirectory(prefix="fitgate-") as folder,
        mock.patch.dict(vars(providers), none),
        mock.patch.dict(vars(configuration)),
    ):
        configuration.set_hypothesis_home_dir(folder)
        yield
