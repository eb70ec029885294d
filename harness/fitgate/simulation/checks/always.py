"""`always`: a condition is true of every data set."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from fitgate.core.design import Design
from fitgate.kinds.subjects import make_subject
from fitgate.oracle.case import Case
from fitgate.oracle.tolerance import ROUNDING, Tolerance
from fitgate.simulation.checks.batch import Batch, Needs, needs_of
from fitgate.simulation.checks.check import Check, Claim, Outcome, Watch
from fitgate.simulation.checks.measure import (
    require_number,
    require_subject_matter,
    rounding_error,
)
from fitgate.simulation.checks.replicates import Replicates
from fitgate.simulation.checks.summaries import models_to_succeed, uses_summary
from fitgate.simulation.checks.tally import Stop, Wrong
from fitgate.simulation.scenario import asking
from fitgate.simulation.scenario.looks import FIRST_LOOK
from fitgate.simulation.scenario.study import PreparedCell, Study
from fitgate.simulation.scenario.sweep import Point
from fitgate.simulation.scenario.vocabulary import Vocabulary, spelling
from fitgate.subjects.builtin import EXACT
from fitgate.subjects.subject import Subject
from fitgate_base.errors import InputError, at_key
from fitgate_base.expressions.expression import Expression, evaluate, names_in
from fitgate_base.expressions.functions import COMPARISONS, CONDITIONS, OPERATORS
from fitgate_base.expressions.syntax import Call, Node
from fitgate_base.settings import ExpressionSetting
from fitgate_reports.results.records import Counterexample, Severity, Status
from fitgate_reports.text import counted, number

_OPPOSITES = {"<": ">=", ">": "<=", "!=": "==", "and": "or"}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}


class Always(Check):
    """A condition is true of every data set, allowing for rounding."""

    kind: ClassVar[str] = "always"

    always: ExpressionSetting
    """The condition, such as `0 <= r2 <= 1`."""

    def claims_in(self, study: Study, point: Point, prepared: PreparedCell) -> Iterable[Claim]:
        with at_key("always"):
            condition = Condition.of(self.always, prepared.vocabulary)
        tolerances = {model: study.tolerance(model) for model in condition.needs}
        looks = study.looks_in(prepared.cell, condition.needs, (study.count(FIRST_LOOK),))
        label = self.label(study, self.always, point.values, self.always.text)
        watch = Watch(prepared.cell, condition, prepared.vocabulary.reads(self.always))
        yield _Holds(label, (watch,), looks, condition, tolerances, study.scenario.error_rate)


@dataclass(frozen=True)
class Violations:
    count: int
    out_of: int
    """The replicates on which no failure was counted."""
    seen: Replicates
    derived: frozenset[str]
    first: tuple[str, Counterexample] | None = None
    index: int = 0
    """Of the first replicate on which the condition is false."""

    def merge(self, later: Self) -> Violations:
        return replace(
            self if self.first else later,
            count=self.count + later.count,
            out_of=self.out_of + later.out_of,
            seen=self.seen.merge(later.seen),
        )


@dataclass(frozen=True)
class Condition:
    expression: Expression
    root: Node
    without: tuple[str, ...]
    """The replicates on which any of these models failed are left out."""

    @classmethod
    def of(cls, expression: Expression, vocabulary: Vocabulary) -> Condition:
        root = vocabulary.settle(expression.root)
        if uses_summary(root):
            raise InputError("always looks at one data set at a time; for a summary, use expect")
        if not isinstance(root, Call) or root.function not in CONDITIONS:
            raise InputError(f"{expression} is a number, not a condition such as `r2 <= 1`")
        require_number(root, expression)
        require_subject_matter(expression, vocabulary)
        return cls(expression, root, models_to_succeed(names_in(root), names_in(root), vocabulary))

    @cached_property
    def needs(self) -> Needs:
        return needs_of(names_in(self.root))

    def observe(self, batch: Batch) -> Violations | Stop:
        if stop := batch.obstacle(self.needs, self.expression):
            return stop
        holds = np.broadcast_to(_truth(self.root, batch, negated=False), batch.size)
        kept = batch.without_failures(self.without)
        broken = np.flatnonzero(kept & (holds != 1))
        replicates = Replicates.of(batch, names_in(self.root))
        found = Violations(len(broken), int(kept.sum()), replicates, batch.derived(self.needs))
        if not len(broken):
            return found
        index = int(broken[0])
        seen = [
            f"{spelling(n)} is {number(batch.value(n)[index], 15)}" for n in names_in(self.root)
        ]
        saved = batch.save(index, self.needs, self.expression, "always")
        return replace(found, first=(", ".join(seen), saved), index=batch.start + index)


def _truth(node: Node, batch: Batch, *, negated: bool) -> Any:
    """1, 0 or NaN. Negations are pushed inwards, so that the allowance favours the condition."""
    if not isinstance(node, Call) or node.function not in CONDITIONS:
        falsehood = OPERATORS["not"](evaluate(node, batch.value))
        return falsehood if negated else OPERATORS["not"](falsehood)
    if node.function == "not":
        return _truth(node.arguments[0], batch, negated=not negated)
    symbol = _OPPOSITES[node.function] if negated else node.function
    if symbol not in COMPARISONS:
        return OPERATORS[symbol](*(_truth(side, batch, negated=negated) for side in node.arguments))
    plainly = evaluate(Call(symbol, node.arguments), batch.value)
    left, right = (evaluate(side, batch.value) for side in node.arguments)
    if symbol not in ("<=", ">=", "==") or isinstance(left, str) or not np.any(plainly == 0):
        return plainly
    slack = sum(rounding_error(side, batch.value, batch.rounding) for side in node.arguments)
    with np.errstate(all="ignore"):
        slack += ROUNDING * np.minimum(np.abs(left), np.abs(right))
        return np.where(np.abs(left - right) < slack, 1.0, plainly)


@dataclass(eq=False)
class _Holds(Claim):
    condition: Condition
    tolerances: Mapping[str, Tolerance]
    """By model."""
    error_rate: float

    def decide(self, tallies: Sequence[Violations], look: int) -> Outcome | Stop | None:
        (found,) = tallies
        if found.seen.steady:
            found = replace(found, count=min(found.count, 1), out_of=min(found.out_of, 1))
        elif look < self.looks[-1]:
            return None
        stop = self._verdict(found)
        more = {"replicates": found.seen.distinct, "derived": tuple(sorted(found.derived))}
        return replace(
            stop,
            message=stop.message + found.seen.remark,
            found={**stop.found, **more},
            figures=tuple(found.seen.figures(self.label.cell, self.error_rate)),
        )

    def _verdict(self, found: Violations) -> Stop:
        expression, sets = self.condition.expression, counted(found.out_of, "data set")
        if not found.out_of:
            return Stop(Status.INCONCLUSIVE, f"{expression} was never judged")
        if found.first is None:
            return Stop(Status.PASS, f"{expression} holds on {sets}")
        seen, saved = found.first
        message = f"{expression} fails on {found.count:,} of {sets}"
        message += f"; on the first, {seen}" if seen else ""
        severity = Severity(data_sets=found.count, out_of=found.out_of)
        more = {"counterexample": saved, "severity": severity}
        return Stop(Status.FAIL, message, more, wrong=self._wrong_answer(found.index))

    def _wrong_answer(self, index: int) -> Wrong | None:
        """The subject to blame, if the condition is true of the right answer to that replicate."""
        cell, needs = self.watches[0].cell, self.condition.needs
        subjects = {name: cell.models[name].subject for name in needs}
        if all(subject.vectorised for subject in subjects.values()):
            return None
        at = index - cell.span(index).start
        block = cell.block(index).take(at, at + 1)
        designs = {name: cell.models[name].design(block).replicate(0) for name in needs}
        batch = Batch.of(cell, block, designs, needs, index)
        for name, subject in subjects.items():
            case = self._case(subject, designs[name], name)
            if case is None or not case.put_to(subject).mismatches:
                continue
            exact = {**subjects, name: make_subject(EXACT, subject.kind)}
            found = self.condition.observe(replace(batch, subjects=exact))
            if isinstance(found, Violations) and not found.count:
                return Wrong(subject, replace(case))
        return None

    def _case(self, subject: Subject, design: Design, model: str) -> Case | None:
        kind = subject.kind
        if subject.vectorised or not kind.probes:
            return None
        design = asking.with_rows_to_predict(subject, asking.design_for(subject, design))
        read = {kind.main, *self.condition.needs[model]}
        if any(kind.by_name[name].inferential for name in read & kind.by_name.keys()):
            read.add("se")
        case = Case(
            kind, design, tuple(filter(read.__contains__, kind.by_name)), self.tolerances[model]
        )
        return None if any(map(case.referee.too_costly, case.names)) else case
