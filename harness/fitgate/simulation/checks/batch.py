"""A run of one cell's replicates, as the checks see it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from fitgate.core.call import Returns
from fitgate.core.design import Cov, Design
from fitgate.kinds.guess import require_shape
from fitgate.oracle import causes
from fitgate.oracle.case import Case
from fitgate.oracle.counterexample import counterexample, isolating, preview, save_design
from fitgate.oracle.pictures import scatter
from fitgate.oracle.tolerance import ROUNDING
from fitgate.simulation.checks.tally import Stop, Wrong
from fitgate.simulation.scenario import asking
from fitgate.simulation.scenario.vocabulary import FIT, sample_value
from fitgate.subjects.subject import Answers, Failure, FailureMode, Subject, ability_for, knows_cov
from fitgate_base.arrays import Floats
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
    _answers: dict[str, Answers] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return self.block.size

    def answers(self, model: str) -> Answers:
        if model not in self._answers:
            subject, design = self.subjects[model], self.designs[model]
            # The built-in solver notices such data itself, so it need not be looked for first.
            guarded = not (subject.vectorised and subject.kind.call.returns is not Returns.VALUE)
            broken = broken_data(design) if guarded else None
            answers = broken or asking.answer_fully(subject, design, sorted(self.needs[model]))
            self._answers[model] = (answers.failure and broken_data(design)) or answers
        return self._answers[model]

    def value(self, name: Name) -> Floats:
        """One number for each replicate."""
        if name.path[0] != FIT:
            return np.broadcast_to(sample_value(name, self.block), self.size)
        _, model, quantity, *term = name.path
        values = self.answers(model).values[quantity]
        return values[:, self.designs[model].terms.index(term[0])] if term else values

    def gives(self, name: Name) -> bool:
        """Whether there is such a value: a subject need not return every quantity."""
        return name.path[0] != FIT or name.path[2] in self.answers(name.path[1]).values

    def column(self, node: Node) -> Floats:
        """The value of `node` in each replicate, with NaN wherever there is none."""
        values, names = np.full(self.size, np.nan), names_in(node)
        models = list(needs_of(names))
        if any(asking.cannot_fit(self.subjects[model], self.designs[model]) for model in models):
            return values
        if all(map(self.gives, names)):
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
            if missing := sorted(wanted - answers.values.keys()):
                return Stop(
                    unjudged_status(subject, design, missing),
                    not_returned(subject, missing, design.cov),
                )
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
        if self.start + index == 0:
            require_shape(subject, Answers(failure=failure))
        stop = self.stop(
            index,
            f"{subject.label} {failure.message}",
            cause=None if subject.vectorised else causes.CRASH.tag,
            severity=Severity(errors=(failure.error,)),
            details=failure.details or None,
            counterexample=isolating(saved, failure),
            evidence=scatter(design.replicate(index), {}),
        )
        if failure.mode is FailureMode.HUNG:
            return replace(stop, hung=subject)
        shrinks = case and not failure.fatal and not subject.is_built_in
        return replace(stop, wrong=Wrong(subject, replace(case))) if case and shrinks else stop

    def stop(self, index: int, message: str, **found: Any) -> Stop:
        """A failure at the replicate `index` of this batch, which is the first of its kind."""
        seen = self.start + index + 1
        if self.random:
            message += f" (1 of {counted(seen, 'replicate')} so far)"
        return Stop(Status.FAIL, message, {"replicates": seen, **found})

    def save(self, index: int, needs: Needs, expression: Expression, test: str) -> Counterexample:
        """The replicate `index`, with what `expression` needs to be evaluated again."""
        block = self.block.take(index, index + 1)
        designs = {model: self.designs[model].replicate(index) for model in needs}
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
            columns=numeric if reads_columns or not designs else {},
            models={
                model: {"subject": self.subjects[model].record(), "data": save_design(design)}
                for model, design in designs.items()
            },
        )


def broken_data(design: Design) -> Answers | None:
    """A failure for the first replicate whose data is not finite, so that no subject is blamed."""
    arrays = [array for array in design.arrays.values() if array.dtype == float]
    with np.errstate(all="ignore"):
        if all(np.isfinite(array.sum()) for array in arrays):
            return None
    bad = [np.flatnonzero(~np.isfinite(a).all(axis=tuple(range(1, a.ndim)))) for a in arrays]
    first = min((int(found[0]) for found in bad if len(found)), default=None)
    if first is None:
        return None
    message = "the data has a value that is not finite, a negative weight or an unseen level"
    return Answers(failure=Failure(FailureMode.BAD_DATA, first, message))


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
