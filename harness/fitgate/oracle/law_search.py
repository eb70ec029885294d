"""Try a law on one data set, and search for data that breaks it."""

import random
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
lazy from unittest import mock

import numpy as np
lazy import hypothesis
lazy from hypothesis import configuration
lazy from hypothesis import strategies as st
lazy from hypothesis.internal.conjecture import providers
lazy from hypothesis.strategies import SearchStrategy

from fitgate.core.design import Design
from fitgate.oracle.case import Case
from fitgate.oracle.counterexample import (
    counterexample,
    isolating,
    preview,
    save_design,
    save_tolerance,
)
from fitgate.oracle.judging import worst
from fitgate.oracle.laws import Law, Values, names_in_laws
from fitgate.oracle.mismatch import Mismatch
from fitgate.oracle.tolerance import Tolerance, is_close
from fitgate.subjects.subject import Answers, Failure, FailureMode, Subject
from fitgate_reports.results.records import Counterexample
from fitgate_reports.results.severity import Severity
lazy from fitgate.oracle.examples import designs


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

    @property
    def severity(self) -> Severity:
        if isinstance(self.problem, Failure):
            return Severity(errors=(self.problem.error,))
        return Severity({self.problem.name: self.problem.digits})

    def describe(self) -> str:
        if isinstance(self.problem, Failure):
            return f"the subject {self.problem.message}"
        seen = replace(self.problem, authority="the law asks for").describe()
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
            tolerance=save_tolerance(tolerance),
            data=save_design(self.start),
        )
        return isolating(saved, self.crash)


@dataclass
class Search:
    """Looks for a violation of one law."""

    law: Law
    subject: Subject
    tolerance: Tolerance
    minimum_rows: Callable[[], int] = lambda: 0
    """Finds out how many rows the subject needs. It is called only once the subject refuses."""
    tried: int = 0
    """Data sets on which the law had something to say."""

    def attempt(self, start: Design, amount: float) -> Violation | None:
        kind = self.subject.kind
        trial = self.law.trial(kind, start, amount)
        designs = trial.before or start, trial.after
        if not all(map(kind.domain.contains, designs)):
            return None
        answers = []
        for design in designs:
            answers.append(self._ask(design))
            if failure := answers[-1].failure:
                if self._is_excused(failure, design, answers[0]):
                    return None
                repeats = start.repeats_for(self.minimum_rows()) if failure.is_value_error else 1
                if repeats > 1:
                    return self.attempt(start.repeated(repeats), amount)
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
                    if violation.crash and violation.crash.fatal:
                        left = 0
                verdicts[key] = violation is not None
            return verdicts.get(key, False)

        phases = [hypothesis.Phase.generate, *([hypothesis.Phase.shrink] if shrink_calls else [])]
        settings = hypothesis.settings(
            max_examples=examples,
            phases=phases,
            database=None,
            deadline=None,
            derandomize=False,
            verbosity=hypothesis.Verbosity.quiet,
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        data = st.tuples(self._examples(), st.sampled_from(self.law.amounts))
        with _undisturbed(), suppress(hypothesis.errors.NoSuchExample):
            hypothesis.find(data, breaks, settings=settings, random=random.Random(seed))
        return min(reversed(found), key=lambda violation: violation.start.X.size, default=None)

    def case(self, design: Design) -> Case:
        kind = self.subject.kind
        return Case(kind, design, names_in_laws(kind, design), self.tolerance)

    def _examples(self) -> SearchStrategy[Design]:
        subject, kind = self.subject, self.subject.kind
        pinned = {name: v for name, v in subject.params.items() if name not in subject.free}

        def valid(design: Design) -> Design:
            design = replace(design, params={**subject.params, **design.params})
            return kind.domain.convert(design, np.random.default_rng(0)).with_params(**pinned)

        return (kind.examples() if kind.examples else designs(kind.call.data)).map(valid)

    def _ask(self, design: Design) -> Answers:
        if self.law.derived:
            return self.subject.answer_fully(design, self.law.derived)
        return self.case(design).put_to(self.subject).answers

    def _compare(self, expected: Values, got: Values, design: Design) -> Mismatch | None:
        referee = self.case(design).referee
        for name, value in expected.items():
            want, have = np.broadcast_arrays(np.asarray(value)[None], got[name][None])
            # Both answers may be off by the tolerance.
            wrong = ~np.isnan(want) & ~is_close(have, want, 2 * referee.allowance(name, want))
            if wrong.any():
                return worst(referee, name, have, want, wrong)
        return None

    def _is_excused(self, failure: Failure, design: Design, first: Answers) -> bool:
        """Data that only lacks standard errors may be refused only by a subject that gives them."""
        case = self.case(design)
        if failure.mode is not FailureMode.RAISED or not case.may_raise:
            return False
        infers = any(case.kind.by_name[name].inferential for name in first.values)
        return infers or case.referee.has_no_single_answer(case.names)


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
