"""An expression as a figure of the whole simulation: summaries, and a function of them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from fitgate.simulation.checks.batch import Batch, Needs, needs_of
from fitgate.simulation.checks.replicates import Replicates
from fitgate.simulation.checks.summaries import Splitter, Summary, outcomes_of, uses_summary
from fitgate.simulation.checks.tally import Stop
from fitgate.simulation.intervals.sample import INPUTS_KEPT, Moments, Ordered, Sample, Trials
from fitgate.simulation.scenario.vocabulary import RESERVED, Vocabulary
from fitgate_base.arrays import Flags, Floats
from fitgate_base.errors import InputError
from fitgate_base.expressions.expression import Expression, evaluate, names_in
from fitgate_base.expressions.syntax import Call, Name, Node, substitute
from fitgate_generators.trials.sites import candidates

_VALUES_KEPT = 2000
"""For the histogram."""


@dataclass(frozen=True)
class Measure:
    expression: Expression
    root: Node
    """Its only names are the positions of the summaries."""
    summaries: tuple[Summary, ...]
    random: bool
    reads: Mapping[str, Node] = field(default_factory=dict, compare=False)
    """The names in it that have a value for each replicate, by their spelling."""

    @classmethod
    def of(cls, expression: Expression, vocabulary: Vocabulary) -> Measure:
        root = vocabulary.settle(expression.root)
        if not uses_summary(root) and names_in(root):
            root = Call("mean", (root,))
        splitter = Splitter(vocabulary, root)
        root, summaries = splitter.split(root), tuple(splitter.found)
        for node in filter(None, (root, *(part for s in summaries for part in (s.of, s.given)))):
            require_number(node, expression)
        return cls(expression, root, summaries, splitter.random, vocabulary.reads(expression))

    @cached_property
    def names(self) -> tuple[Name, ...]:
        return tuple(dict.fromkeys(name for summary in self.summaries for name in summary.names))

    @cached_property
    def needs(self) -> Needs:
        return needs_of(self.names)

    def at(self, values: Floats, node: Node | None = None) -> Floats:
        """The figure, given each summary's value along the first axis."""
        figure = evaluate(node or self.root, lambda name: values[int(name.path[0])])
        return np.broadcast_to(figure, values.shape[1:])

    def minus(self, earlier: Measure) -> Measure:
        """The step from `earlier`, whose summaries come second."""
        offset = len(self.summaries)
        moved = substitute(earlier.root, lambda name: Name((str(int(name.path[0]) + offset),)))
        summaries = self.summaries + earlier.summaries
        random = self.random or earlier.random
        return Measure(self.expression, Call("-", (self.root, moved)), summaries, random)

    def observe(self, batch: Batch) -> Sample | Stop:
        if stop := batch.obstacle(self.needs, self.expression):
            return stop
        columns = [summary_column(summary, batch) for summary in self.summaries]
        if stop := self._not_finite(columns, batch):
            return stop
        parts: list[Moments | Ordered] = [
            (Ordered if s.statistic == "quantile" else Moments).of(values, batch.start, kept)
            for s, (values, kept) in zip(self.summaries, columns, strict=True)
        ]
        room = max(_VALUES_KEPT - batch.start, 0)
        early = columns[0][0][:room][columns[0][1][:room]] if columns else np.empty(0)
        # Only the first batch's is kept, so the others need not pay for it.
        rounding = [0.0 if batch.start else _rounding(s.of, batch) for s in self.summaries]
        trials = [
            _trials(s, batch, kept) for s, (_, kept) in zip(self.summaries, columns, strict=True)
        ]
        seen, derived = Replicates.of(batch, self.names), batch.derived(self.needs)
        return Sample(seen, parts, trials, np.array(rounding), early, derived)

    def _not_finite(self, columns: list[tuple[Floats, Flags]], batch: Batch) -> Stop | None:
        faults = ((kept & ~np.isfinite(values), values) for values, kept in columns)
        bad = [(int(flags.argmax()), values) for flags, values in faults if flags.any()]
        if not bad:
            return None
        index, column = min(bad, key=lambda found: found[0])
        saved = batch.save(index, self.needs, self.expression, "finite")
        message = f"{self.expression} is not finite: a value in it is {column[index]}"
        return batch.stop(index, message, counterexample=saved)


def summary_column(summary: Summary, batch: Batch) -> tuple[Floats, Flags]:
    """A value for each replicate, and which of them the summary keeps."""
    values = np.broadcast_to(evaluate(summary.of, batch.value), batch.size)
    kept = batch.without_failures(summary.without)
    if summary.given:
        holds = evaluate(summary.given, batch.value)
        # A condition that is not a number must not count as a quiet "no".
        values, kept = np.where(np.isnan(holds), np.nan, values), kept & (holds != 0)
    return values, kept


def _trials(summary: Summary, batch: Batch, kept: Flags) -> Trials:
    if not (summary.needs_trials and any(candidates(summary.of))):
        return Trials(batch.size, np.empty((0, 0)))
    inputs = [np.broadcast_to(batch.value(name), batch.size)[kept] for name in summary.names]
    return Trials(batch.size, np.array(inputs)[:, :INPUTS_KEPT].copy())


def require_number(node: Node, expression: Expression) -> None:
    """Meet any unknown function or wrong argument now, not in the middle of a run."""
    if np.asarray(evaluate(node, lambda name: np.ones(2))).dtype.kind != "f":
        raise InputError(f"{expression} is text, not a number")


def require_subject_matter(expression: Expression, vocabulary: Vocabulary) -> None:
    known = {*RESERVED, *vocabulary.models, "n"}
    if not (vocabulary.reads(expression) or any(n.path[0] in known for n in expression.names)):
        raise InputError(f"{expression} says nothing of the data or the fit, so it judges nothing")


def cell_value(expression: Expression, vocabulary: Vocabulary) -> float:
    """The value of an expression that must be the same in every replicate, such as a bound."""
    root = vocabulary.settle(expression.root)
    if names_in(root) or uses_summary(root):
        raise InputError(
            f"{expression} is not a constant of the cell; move it into the judged expression"
        )
    require_number(root, expression)
    value = float(evaluate(root, lambda name: None))
    if np.isnan(value):
        raise InputError(f"{expression} is not a number")
    return value


def rounding_error(
    node: Node, value: Callable[[Name], Any], rounding: Callable[[Name], Any]
) -> Any:
    """How far `node` moves when each name in it moves by its own rounding."""
    centre = evaluate(node, value)
    total: Any = 0.0
    for moved in names_in(node):
        with np.errstate(all="ignore"):
            nudged = {moved: value(moved) + rounding(moved)}
            shift = evaluate(node, lambda name: nudged.get(name, value(name))) - centre  # noqa: B023
        total = total + np.nan_to_num(np.abs(shift), posinf=0.0)
    return total


def _rounding(node: Node, batch: Batch) -> float:
    if outcomes_of(node) is not None:
        return 0.0
    return float(np.median(rounding_error(node, batch.value, batch.rounding)))
