"""A run of one cell's replicates, as the checks see it."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from fitgate.core.design import Cov, Design
from fitgate.kinds.guess import require_shape
from fitgate.oracle import causes
from fitgate.oracle.case import Case
from fitgate.oracle.counterexample import counterexample, isolating, preview, save_design
from fitgate.oracle.pictures import scatter
from fitgate.oracle.tolerance import ROUNDING
from fitgate.simulation.checks.tally import Stop, Wrong
from fitgate.simulation.scenario import asking, counting
from fitgate.simulation.scenario.cell import Cell
from fitgate.simulation.scenario.vocabulary import FAILED, FIT, sample_value, spelling
from fitgate.subjects.estimators.data_sets import DataSets
from fitgate.subjects.estimators.results import listed
from fitgate.subjects.subject import Answers, Failure, FailureMode, Subject, ability_for, knows_cov
from fitgate_base.arrays import Flags, Floats
from fitgate_base.data.block import Block
from fitgate_base.expressions.expression import Expression, evaluate, names_in
from fitgate_base.expressions.syntax import Name, Node
from fitgate_reports.results.records import Counterexample, Severity, Status
from fitgate_reports.text import counted

Needs = Mapping[str, frozenset[str]]
"""Model → the quantities wanted of it."""


@dataclass(eq=False)
class Batch:
    block: Block
    designs: Mapping[str, Design]
    subjects: Mapping[str, Subject]
    constants: Mapping[str, Any]
    needs: Needs
    """Of all the checks together, so that a subject is asked once."""
    start: int = 0
    """How many replicates came before."""
    random: bool = True
    truth: Mapping[str, Expression] = field(default_factory=dict)
    """As the scenario states it. Only a counterexample needs it."""
    counted: Mapping[str, Sequence[Node]] = field(default_factory=dict)
    """For each model that counts its failures: what must be finite for it not to have failed."""
    _answers: dict[str, Answers] = field(default_factory=dict, init=False)
    _failures: dict[str, Mapping[int, str]] = field(default_factory=dict, init=False)

    @classmethod
    def of(
        cls, cell: Cell, block: Block, designs: Mapping[str, Design], needs: Needs, start: int
    ) -> Batch:
        """Whether a model has failed must not depend on which checks are still undecided."""
        counted = {m: cell.read_of(m) for m in needs if cell.models[m].counts_failures}
        whole = {m: cell.quantities_read(m) or [cell.models[m].subject.kind.main] for m in counted}
        return cls(
            block,
            {model: cell.numbered(model, designs[model], start) for model in needs},
            {model: cell.models[model].subject for model in needs},
            cell.constants,
            {**needs, **{model: frozenset(names) for model, names in whole.items()}},
            start,
            cell.generator.random,
            cell.truth,
            counted,
        )

    @property
    def size(self) -> int:
        return self.block.size

    def answers(self, model: str) -> Answers:
        if model not in self._answers:
            subject, design, wanted = self.subjects[model], self.designs[model], self.needs[model]
            if model in self.counted:
                found = counting.answer_each(subject, design, sorted(wanted - {FAILED}))
            else:
                found = asking.answer_checked(subject, design, sorted(wanted))
            self._answers[model] = found
        return self._answers[model]

    def failures(self, model: str) -> Mapping[int, str]:
        """For a model that counts them: the replicates on which it failed, and why."""
        if model not in self._failures:
            found: dict[int, str] = {}
            for what, undefined in self._undefined(model):
                reason = f"had no finite value for {what}"
                found |= dict.fromkeys(np.flatnonzero(undefined).tolist(), reason)
            self._failures[model] = found | dict(self.answers(model).failed or {})
        return self._failures[model]

    def without_failures(self, models: Iterable[str]) -> Flags:
        """The replicates on which none of `models` failed."""
        kept = np.ones(self.size, bool)
        for model in self.counted.keys() & models:
            kept[list(self.failures(model))] = False
        return kept

    def value(self, name: Name) -> Floats:
        """One number for each replicate. It is NaN where a model's failure was counted."""
        if name.path[0] != FIT or name.path[1] not in self.counted:
            return self._as_returned(name)
        kept = self.without_failures([name.path[1]])
        if name.path[2] == FAILED:
            return (~kept).astype(float)
        return np.where(kept, self._as_returned(name), np.nan)

    def names_returned(self, model: str) -> tuple[str, ...]:
        answers = self.answers(model)
        return tuple(name for name in answers.values if name not in answers.derived)

    def gives(self, name: Name) -> bool:
        """Whether there is such a value: a subject need not return every quantity."""
        return name.path[0] != FIT or not self._not_given(name.path[1], [name.path[2]])

    def _not_given(self, model: str, wanted: Iterable[str]) -> list[str]:
        answers = self.answers(model)
        if model not in self.counted:
            return sorted(name for name in wanted if name not in answers.values)
        # A subject that failed every time has not shown what it gives.
        lacking = {*wanted} - {*answers.values, FAILED}
        return [] if len(answers.failed or ()) == self.size else sorted(lacking)

    def _as_returned(self, name: Name) -> Floats:
        if name.path[0] != FIT:
            return np.broadcast_to(sample_value(name, self.block), self.size)
        _, model, quantity, *term = name.path
        if (values := self.answers(model).values.get(quantity)) is None:
            return np.full(self.size, np.nan)
        return values[:, self.designs[model].terms.index(term[0])] if term else values

    def _undefined(self, model: str) -> Iterator[tuple[str, Flags]]:
        if not self.counted[model]:
            for quantity, values in self.answers(model).values.items():
                yield quantity, np.asarray(~np.isfinite(values).reshape(len(values), -1).all(1))
        for node in self.counted[model]:
            if all(map(self.gives, names := names_in(node))):
                # `covers` has a value for an interval with an infinite end.
                for name in names:
                    values = self._as_returned(name)
                    yield spelling(name), ~np.isfinite(values) if name == node else np.isnan(values)

    def column(self, node: Node) -> Floats:
        """The value of `node` in each replicate, with NaN wherever there is none."""
        values, names = np.full(self.size, np.nan), names_in(node)
        models = list(needs_of(names))
        if any(asking.cannot_fit(self.subjects[model], self.designs[model]) for model in models):
            return values
        stopped = any(self.answers(m).failure for m in models if m in self.counted)
        if all(map(self.gives, names)) and not stopped:
            values[:] = evaluate(node, self.value)
        for failure in filter(None, (self.answers(model).failure for model in models)):
            values[failure.replicate :] = np.nan
        return values

    def rounding(self, name: Name) -> Floats:
        """How far from its true value rounding alone could have put each one."""
        scale: Any = 0.0
        if name.path[0] == FIT:
            _, model, quantity, *term = name.path
            design = self.designs[model]
            if quantity == FAILED or isinstance(design, DataSets):
                return np.asarray(ROUNDING * np.abs(self.value(name)))
            scale = asking.scale_of(self.subjects[model], design, quantity)
            if term:
                scale = scale[:, min(design.terms.index(term[0]), scale.shape[1] - 1)]
        elif name.path[0] == "data_corr":
            scale = 1.0
        elif name.path[0] == "data_mean":
            scale = np.sqrt(sample_value(Name(("data_var", name.path[1])), self.block))
        return np.asarray(ROUNDING * np.fmax(np.abs(self.value(name)), scale))

    def obstacle(self, needs: Needs, expression: Expression) -> Stop | None:
        """Why `expression` cannot be evaluated on every replicate, if it cannot."""
        for model, wanted in needs.items():
            subject, design = self.subjects[model], self.designs[model]
            if reason := asking.cannot_fit(subject, design):
                return Stop(unjudged_status(subject, design, wanted), reason)
            answers = self.answers(model)
            if failure := answers.failure:
                saved = self.save(failure.replicate, needs, expression, "finite")
                return self.failed(subject, failure, saved, design)
            if missing := self._not_given(model, wanted):
                reason = not_returned(subject, missing, design.cov)
                if isinstance(design, DataSets):
                    reason += f"; it returns {listed(answers.values)}"
                return Stop(unjudged_status(subject, design, missing), reason)
        return None

    def derived(self, needs: Needs) -> frozenset[str]:
        own = [model for model in needs if not self.subjects[model].vectorised]
        return frozenset(name for m in own for name in needs[m] & self.answers(m).derived)

    def failed(
        self,
        subject: Subject,
        failure: Failure,
        saved: Counterexample,
        design: Design,
        case: Case | None = None,
    ) -> Stop:
        """With the `case` that the subject failed on, its data will be shrunk."""
        index = failure.replicate
        if failure.mode is FailureMode.BAD_DATA:
            return self.stop(index, failure.message, counterexample=saved)
        has_formula = not isinstance(design, DataSets)
        if self.start + index == 0 and has_formula:
            require_shape(subject, Answers(failure=failure))
        stop = self.stop(
            index,
            f"{subject.label} {failure.message}",
            cause=None if subject.vectorised else causes.of_failure(failure).tag,
            severity=Severity(errors=(failure.error,)),
            details=failure.details or None,
            counterexample=isolating(saved, failure),
            evidence=scatter(design.replicate(index), {}) if has_formula else (),
        )
        if failure.mode is FailureMode.HUNG:
            return replace(stop, hung=subject)
        shrinks = case and not failure.fatal and not subject.is_built_in
        return replace(stop, wrong=Wrong(subject, replace(case))) if case and shrinks else stop

    def stop(self, index: int, message: str, **found: Any) -> Stop:
        """A failure at the replicate `index` of this batch, which is the first of its kind."""
        seen = self.start + index + 1
        if self.random or seen > 1:
            message += f" (1 of {counted(seen, 'replicate')} so far)"
        return Stop(Status.FAIL, message, {"replicates": seen, **found})

    def save(self, index: int, needs: Needs, expression: Expression, test: str) -> Counterexample:
        """The replicate `index`, with what `expression` needs to be evaluated again."""
        block = self.block.take(index, index + 1)
        designs = {model: self.designs[model].replicate(index) for model in needs}
        for model, design in designs.items():
            if isinstance(design, DataSets) and design.names is None and index:
                designs[model] = replace(design, names=self.names_returned(model) or None)
        names = (name for each in (expression, *self.truth.values()) for name in each.names)
        reads_columns = any(name.path[0].startswith("data_") for name in names)
        numeric = {name: c[0] for name, c in block.columns.items() if c.dtype == float}
        return counterexample(
            test,
            next(map(preview, designs.values())) if designs else counted(block.n, "row"),
            expression=expression.text,
            constants={k: v for k, v in self.constants.items() if isinstance(v, str | int | float)},
            truth=block.truth and vars(block.truth),
            stated_truth={term: stated.text for term, stated in self.truth.items()},
            counting=[model for model in needs if model in self.counted],
            columns=numeric if reads_columns or not designs else {},
            models={
                model: {"subject": self.subjects[model].record(), "data": save_design(design)}
                for model, design in designs.items()
            },
        )


def unjudged_status(subject: Subject, design: Design, names: Collection[str]) -> Status:
    """For a check that names quantities which the subject does not give.

    A scenario's own subject was meant to give them, so the check must not pass for green.
    """
    expected = any(asking.may_return(subject, design, name) for name in names)
    return Status.INCONCLUSIVE if expected and not subject.stands_in else Status.SKIP


def not_returned(subject: Subject, names: Collection[str], cov: Cov) -> str:
    quantities = subject.kind.by_name
    inferring = any(name in quantities and quantities[name].inferential for name in names)
    if inferring and not knows_cov(subject.abilities, cov):
        parameter = ability_for(cov)
        return (
            f"{subject.label} has no parameter named {parameter}, so it cannot be asked for {cov} "
            "errors; if it gives those anyway, leave cov out of the model"
        )
    return f"{subject.label} does not return {', '.join(names)}"


def needs_of(names: Collection[Name]) -> Needs:
    fits = [name.path for name in names if name.path[0] == FIT]
    return {path[1]: frozenset(other[2] for other in fits if other[1] == path[1]) for path in fits}
